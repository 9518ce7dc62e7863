"""Reductions. JAX takes their options by position too, and has more of them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from ..._core.types import Axes, DType, Native
from ..._formulas.complex import ComplexFunctions
from .backend import backend, declare, dtypes, portable

_complex = ComplexFunctions(backend)
_HALF, _COMPLEX = dtypes.half, dtypes.complex

declare.native(jnp, "diff max min std var")


def _accumulation(name: str) -> Callable[..., Native]:
    own = getattr(jnp, name)

    def function(
        x: Native,
        /,
        axis: Axes = None,
        dtype: DType | None = None,
        out: None = None,
        keepdims: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Native:
        if args or out is not None:
            return own(x, axis, dtype, out, keepdims, *args, **kwargs)
        try:
            if dtype in _HALF:  # JAX widens the accumulator only if no dtype is given
                return portable.in_float32(own, x, dtype, axis=axis, keepdims=keepdims, **kwargs)
            return own(x, axis, dtype, keepdims=keepdims, **kwargs)
        except Exception as error:
            declare.explain(name, error, x, axis=axis, dtype=dtype)
            raise

    return function


def _cumulative(name: str) -> Callable[..., Native]:
    """The definition as one jitted call. JAX's own `cumulative_prod` widens no small integer."""

    @functools.partial(jax.jit, static_argnums=(1, 2, 3))
    def jitted(x: Native, axis: int | None, dtype: DType | None, include_initial: bool) -> Native:
        checked = getattr(declare.checked, name)
        return checked(x, axis=axis, dtype=dtype, include_initial=include_initial)

    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        return jitted(x, axis, dtype, include_initial)

    return function


def _scan(own: Callable[..., Native]) -> Callable[..., Native]:
    return lambda x, dtype, axis: own(jnp.astype(x, dtype), axis=axis, dtype=dtype)


def _truth(name: str) -> Callable[..., Native]:
    own = getattr(jnp, name)

    def function(
        x: Native, /, axis: Axes = None, out: None = None, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        try:
            if getattr(x, "dtype", None) in _COMPLEX:  # JAX looks at the real part only
                return own(x != 0, axis, out, keepdims, **kwargs)
            return own(x, axis, out, keepdims, **kwargs)
        except Exception as error:
            declare.explain(name, error, x, axis=axis)
            raise

    return function


declare.kernels(
    _cumulative_prod=_scan(jnp.cumulative_prod), _cumulative_sum=_scan(jnp.cumulative_sum)
)
declare.overrides(
    **{name: _accumulation(name) for name in ("prod", "sum")},
    **{name: _cumulative(name) for name in ("cumulative_prod", "cumulative_sum")},
    **{name: _truth(name) for name in ("all", "any")},
)


@declare.override
def mean(
    x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
) -> Native:
    if args:
        return jnp.mean(x, axis, *args, **({"keepdims": True} if keepdims else {}), **kwargs)
    try:
        if getattr(x, "dtype", None) in _COMPLEX and not kwargs:
            # Dividing by a complex count would spread one part's NaN to the other.
            return _complex.by_parts(jnp.mean, x, axis=axis, keepdims=keepdims)
        return jnp.mean(x, axis, keepdims=keepdims, **kwargs)
    except Exception as error:
        declare.explain("mean", error, x, axis=axis)
        raise
