"""Reductions and cumulative functions."""

from __future__ import annotations

from collections.abc import Callable

import mlx.core as mx

from ..._core.naming import named
from ..._core.shapes import along, normalize_axes, required_axis
from ..._core.types import Axes, DType, Native
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes

_statistics = Statistics(backend)
_RUN = 32  # the most floating-point terms that are added one after another

diff = _statistics.diff
std = _statistics.std
var = _statistics.var


def mean(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """The arithmetic mean along some axes."""
    x = x if x.dtype in dtypes.inexact else x.astype(mx.float32)  # as MLX's own does
    return _statistics.mean(x, axis=axis, keepdims=keepdims)


def _reduction(name: str) -> Callable[..., Native]:
    own = getattr(mx, name)

    def function(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        return own(x, normalize_axes(axis, x.ndim), keepdims)

    return named(name, function)


max = _reduction("max")
min = _reduction("min")


def _of_truth(name: str, own: Callable[..., Native], dtype: DType) -> Callable[..., Native]:
    def function(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        truth = mx.stop_gradient(x).astype(mx.bool_)
        return own(truth, normalize_axes(axis, x.ndim), keepdims).astype(dtype)

    return named(name, function)


all = _of_truth("all", mx.all, mx.bool_)
any = _of_truth("any", mx.any, mx.bool_)
count_nonzero = _of_truth("count_nonzero", mx.sum, mx.int64)


def _tree_sum(x: Native, axis: int) -> Native:
    """Sum in runs, and then sum those. MLX's running total is out by 1% at a million terms."""
    runs, rest = divmod(x.shape[axis], _RUN)
    if runs < 2:
        return mx.sum(x, axis, keepdims=True)
    head = x[along(axis, slice(runs * _RUN))] if rest else x
    total = _tree_sum(mx.sum(mx.unflatten(head, axis, (_RUN, runs)), axis), axis)
    return total + mx.sum(x[along(axis, slice(-rest, None))], axis, True) if rest else total


def _sum(x: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
    if x.size < 2 * _RUN or x.dtype not in dtypes.inexact:
        return mx.sum(x, axes, keepdims)
    for axis in sorted(axes):
        x = _tree_sum(x, axis)
    return x if keepdims else mx.squeeze(x, axes)


def _terms(x: Native, dtype: DType | None) -> tuple[Native, DType]:
    """`x` in the dtype to accumulate in, and the dtype of the result."""
    dtype = dtypes.accumulated(x.dtype) if dtype is None else dtypes.requested(dtype)
    x = x.astype(dtype)
    return x.astype(mx.float32) if dtype in dtypes.half else x, dtype


def _accumulation(name: str, own: Callable[..., Native]) -> Callable[..., Native]:
    def function(
        x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
    ) -> Native:
        x, dtype = _terms(x, dtype)
        return own(x, normalize_axes(axis, x.ndim), keepdims).astype(dtype)

    return named(name, function)


prod = _accumulation("prod", mx.prod)
sum = _accumulation("sum", _sum)


def _cumsum(x: Native, axis: int) -> Native:
    """On the CPU, MLX's float32 total drifts as that of its `sum` does."""
    if x.dtype == mx.complex64:
        return backend.complex(_cumsum(mx.real(x), axis), _cumsum(mx.imag(x), axis))
    return mx.cumsum(
        x.astype(mx.float64) if x.dtype == mx.float32 and backend.has_float64() else x, axis
    )


def _cumulative(name: str, own: Callable[..., Native], initial: int) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        x, dtype = _terms(x if x.ndim else x[None], dtype)
        axis = required_axis(axis, x.ndim)
        result = (own(x, axis) if x.size else x).astype(dtype)
        return _statistics.with_initial(result, axis, initial) if include_initial else result

    return named(name, function)


cumulative_prod = _cumulative("cumulative_prod", mx.cumprod, 1)
cumulative_sum = _cumulative("cumulative_sum", _cumsum, 0)
