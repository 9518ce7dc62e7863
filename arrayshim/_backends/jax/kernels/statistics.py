"""Reductions. JAX takes their options by position too, and has more of them."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.core import Tracer

from ...._core.shapes import normalize_axes
from ...._core.types import Axes, DType, Native
from ...._formulas.complex import ComplexFunctions
from ..backend import backend, declare, dtypes, portable, static_axes
from .fusion import FUSED_SIZE, TILE_WIDTH, fenced_on_cpu, with_nan_of

_complex = ComplexFunctions(backend)
_HALF, _COMPLEX = dtypes.half, dtypes.complex

declare.native(jnp, "diff var")


def _addends(x: Native, axis: Any) -> Native:
    """A traced array, fenced where its sum could take in a wide product of the caller's own."""
    if type(x.size) is int and x.size < FUSED_SIZE:
        return x
    summed = normalize_axes(static_axes(axis), x.ndim)
    kept = math.prod([n for one, n in enumerate(x.shape) if one not in summed])
    is_wide = type(kept) is not int or kept > TILE_WIDTH
    return fenced_on_cpu(x) if is_wide or x.ndim > 6 else x  # with so many axes, it can crash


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
            return portable.in_float32(own, x, dtype, axis=axis, keepdims=keepdims, **kwargs)
        if isinstance(x, Tracer):
            x = _addends(x, axis)
        return own(x, axis, dtype, keepdims=keepdims, **kwargs)

    return function


def _scan(own: Callable[..., Native]) -> Callable[..., Native]:
    """JAX's own `cumulative_prod` widens no small integer."""
    return jax.jit(
        lambda x, dtype, axis: own(x.astype(dtype), axis=axis, dtype=dtype), static_argnums=(1, 2)
    )


declare.native(jnp, "all any")
# JAX looks at the real part only.
declare.convert("all any", x=lambda x: x != 0 if getattr(x, "dtype", None) in _COMPLEX else x)


def _extreme(name: str) -> Callable[..., Native]:
    own = getattr(jnp, name)

    def keeping_nan(x: Native, axis: Any, keepdims: bool, **options: Any) -> Native:
        result = own(x, axis, keepdims=keepdims, **options)
        if result.dtype not in dtypes.real_floating:
            return result
        sizes = lax.stop_gradient(jnp.abs(x))  # their sum is NaN only if one of them is
        total = jnp.sum(sizes, axis, keepdims=keepdims, where=options.get("where"))
        return with_nan_of(result, total)

    mended = jax.jit(keeping_nan, static_argnums=(1, 2))
    plain = jax.jit(lambda x, axis, keepdims: own(x, axis, None, keepdims), static_argnums=(1, 2))

    def function(
        a: Native,
        axis: Axes = None,
        out: None = None,
        keepdims: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Native:
        if args or kwargs or out is not None:
            kwargs.update(zip(("initial", "where"), args, strict=False))
            return keeping_nan(a, axis, keepdims, out=out, **kwargs)
        is_small = not isinstance(a, Tracer) and getattr(a, "size", 1) < FUSED_SIZE
        return (plain if is_small else mended)(a, static_axes(axis), keepdims)

    return function


declare.kernels(
    _cumulative_prod=_scan(jnp.cumulative_prod), _cumulative_sum=_scan(jnp.cumulative_sum)
)
declare.overrides(
    **{name: _accumulation(name) for name in ("prod", "sum")},
    **{name: _extreme(name) for name in ("max", "min")},
)


@declare.override
def mean(
    x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
) -> Native:
    if args:
        return jnp.mean(x, axis, *args, **({"keepdims": True} if keepdims else {}), **kwargs)
    if getattr(x, "dtype", None) in _COMPLEX and not kwargs:
        # Dividing by a complex count would spread one part's NaN to the other.
        return _complex.by_parts(jnp.mean, x, axis=axis, keepdims=keepdims)
    if isinstance(x, Tracer):
        x = _addends(x, axis)
    return jnp.mean(x, axis, keepdims=keepdims, **kwargs)


@functools.partial(jax.jit, static_argnums=(1, 2))
def _deviation(x: Native, axis: Axes, keepdims: bool, correction: Any) -> Native:
    """JAX takes the root of the variance, which leaves the range long before the root does."""
    if getattr(x, "dtype", None) not in dtypes.inexact:
        return jnp.std(x, axis, correction=correction, keepdims=keepdims)
    if x.dtype in _HALF:
        return _deviation(x.astype("float32"), axis, keepdims, correction).astype(x.dtype)
    axes = normalize_axes(axis, x.ndim)
    count = jnp.asarray(math.prod([x.shape[one] for one in axes])).astype(dtypes.real_of(x.dtype))
    freedom = count - jnp.astype(correction, count.dtype)
    deviations = x - jnp.mean(x, axes, keepdims=True)
    return portable.length(deviations, axes, keepdims, jnp.where(freedom > 0, freedom, jnp.nan))


@declare.override
def std(
    a: Native,
    axis: Axes = None,
    dtype: DType | None = None,
    out: None = None,
    ddof: int = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
    **kwargs: Any,
) -> Native:
    is_twice = correction is not None and (type(ddof) is not int or ddof != 0)
    if kwargs or is_twice or dtype is not None or out is not None:
        return jnp.std(a, axis, dtype, out, ddof, keepdims, correction=correction, **kwargs)
    return _deviation(a, static_axes(axis), keepdims, ddof if correction is None else correction)
