"""Reductions and differences."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._core.shapes import along, reduced_count
from ...._core.types import Axes, DType, Native
from ..backend import backend, declare, dtypes
from ..support.summation import RUN, tree_sum
from ..support.tracing import counted, is_shapeless


def _of_truth(own: Callable[..., Native], dtype: DType) -> Callable[..., Native]:
    def kernel(x: Native, axes: Axes = None, keepdims: bool = False) -> Native:
        return own(mx.stop_gradient(x).astype(mx.bool_), axes, keepdims).astype(dtype)

    return kernel


def _place_of_extreme(own: Callable[..., Native]) -> Callable[..., Native]:
    def kernel(x: Native, axis: int | None = None, keepdims: bool = False) -> Native:
        if x.size == 0:  # MLX raises, even if the axis has elements
            return mx.zeros(mx.sum(x, axis, keepdims).shape, mx.int64)
        return own(mx.stop_gradient(x), axis, keepdims).astype(mx.int64)

    return kernel


# These also take None for every axis, or a single one.
REDUCTIONS = {
    "all": _of_truth(mx.all, mx.bool_),
    "any": _of_truth(mx.any, mx.bool_),
    "argmax": _place_of_extreme(mx.argmax),
    "argmin": _place_of_extreme(mx.argmin),
    "count_nonzero": _of_truth(mx.sum, mx.int64),
    "max": mx.max,
    "min": mx.min,
}
declare.kernels(**{f"_{name}": kernel for name, kernel in REDUCTIONS.items()})


def _shapeless_sum(x: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
    """In double precision, since the graph may be run at any size."""
    if x.dtype == mx.float32 and backend.has_float64():
        return mx.sum(x.astype(mx.float64), axes, keepdims).astype(x.dtype)
    if x.dtype != mx.complex64:
        return mx.sum(x, axes, keepdims)
    real, imag = [_shapeless_sum(part(x), axes, keepdims) for part in (mx.real, mx.imag)]
    # Such a graph can join parts only by a product, which is not right for an infinity.
    return mx.where(mx.isfinite(imag), real + 1j * imag, mx.sum(x, axes, keepdims))


@declare.kernel
def _sum(x: Native, dtype: DType, axes: tuple[int, ...], keepdims: bool) -> Native:
    x = x.astype(dtype)
    if not mx.issubdtype(dtype, mx.inexact):
        return mx.sum(x, axes, keepdims).astype(dtype)  # MLX widens small integers
    if is_shapeless():
        return _shapeless_sum(x, axes, keepdims)
    if x.size < 2 * RUN:
        return mx.sum(x, axes, keepdims)
    for axis in sorted(axes):
        x = tree_sum(x, axis)
    return x if keepdims else mx.squeeze(x, axes)


@declare.kernel
def _diff(x: Native, axis: int, n: int) -> Native:
    # The default's slices are fitted to the axis, which takes longer than the subtraction.
    difference = backend.xp.not_equal if x.dtype == mx.bool_ else mx.subtract
    for _ in range(n):
        x = difference(x[along(axis, slice(1, None))], x[along(axis, slice(-1))])
    return x


@declare.kernel
def _count_reduced(x: Native, axes: tuple[int, ...], keepdims: bool) -> Any:
    if is_shapeless():
        return counted(x, axes, keepdims).astype(dtypes.real_of(x.dtype))
    return reduced_count(x.shape, axes)


def _as_floats(x: Any) -> Any:
    """As MLX's own `mean` does, for 64-bit integers too."""
    return x.astype(mx.float32) if isinstance(x, mx.array) and x.dtype not in dtypes.inexact else x


declare.convert("mean", x=_as_floats)
