"""Reductions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from ..._core.naming import named
from ..._core.types import Axes, DType, Native
from ..._formulas.complex import ComplexFunctions
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes

_statistics, _complex = Statistics(backend), ComplexFunctions(backend)
_HALF = dtypes.half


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
        if dtype in _HALF:  # JAX widens the accumulator only if no dtype is given
            return _statistics.in_float32(own, x, dtype, axis=axis, keepdims=keepdims, **kwargs)
        return own(x, axis, dtype, keepdims=keepdims, **kwargs)

    return named(name, function)


prod = _accumulation("prod")
sum = _accumulation("sum")


def _cumulative(name: str) -> Callable[..., Native]:
    own = getattr(jnp, name)

    @functools.partial(jax.jit, static_argnums=(1, 2, 3))
    def jitted(x: Native, axis: int | None, dtype: DType | None, include_initial: bool) -> Native:
        if dtype is None:  # cumulative_prod does not widen small integers
            dtype = dtypes.accumulated(x.dtype)
        if dtype in _HALF:
            return _statistics.in_float32(own, x, dtype, axis=axis, include_initial=include_initial)
        return own(jnp.astype(x, dtype), axis=axis, dtype=dtype, include_initial=include_initial)

    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        return jitted(x, axis, dtype, include_initial)

    return named(name, function)


cumulative_prod = _cumulative("cumulative_prod")
cumulative_sum = _cumulative("cumulative_sum")


def mean(
    x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
) -> Native:
    """The arithmetic mean."""
    if args:
        return jnp.mean(x, axis, *args, **({"keepdims": True} if keepdims else {}), **kwargs)
    if getattr(x, "dtype", None) in dtypes.complex and not kwargs:
        # Dividing by a complex count would spread one part's NaN to the other.
        return _complex.by_parts(jnp.mean, x, axis=axis, keepdims=keepdims)
    return jnp.mean(x, axis, keepdims=keepdims, **kwargs)


def _truth(name: str) -> Callable[..., Native]:
    own = getattr(jnp, name)

    def function(
        x: Native, /, axis: Axes = None, out: None = None, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if getattr(x, "dtype", None) in dtypes.complex:  # JAX looks at the real part only
            x = x != 0
        return own(x, axis, out, keepdims, **kwargs)

    return named(name, function)


all = _truth("all")
any = _truth("any")
