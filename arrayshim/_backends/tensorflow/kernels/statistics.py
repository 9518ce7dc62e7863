"""Reductions."""

from __future__ import annotations

import math
from collections.abc import Callable

import tensorflow as tf

from ...._core.types import DType, Native, Size
from ...._formulas.scans import running
from ..backend import backend, declare, dtypes, portable, xp
from ..private import RELEASE
from ..support.gradients import gradient_of, recorded_order, with_gradient
from ..support.shape import around, reshaped, sizes_of, vector
from ..support.tensors import is_compiling, opaque, ops, refuse, require_of_sizes
from .sums import cumulative_sum, in_double, steady_sum, sum_drifts

Reduce = Callable[..., Native]
AxisTuple = tuple[int, ...]

_FULL = dtypes.among("float32", "float64")
_BLOCK = 1024
_mean_from_sum, _scaled_std = declare.default("_mean"), declare.default("_std")
_variance = declare.default("_var")
_DIVIDES_BY_ZERO = RELEASE < (2, 22)  # in the gradient of Cumprod, which is then 0 at a zero


def _reduce(op: Reduce, x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    given = axes[0] if len(axes) == 1 else tf.constant(axes, tf.int32)  # a scalar is cached
    return op(input=x, axis=given, keep_dims=keepdims)


def _truth(op: Reduce) -> Reduce:
    return lambda x, axes, keepdims: _reduce(op, portable.cast(x, tf.bool), axes, keepdims)


@declare.kernel
def _count_reduced(x: Native, axes: AxisTuple, keepdims: bool) -> Size:
    sizes = sizes_of(x)
    count = math.prod([sizes[axis] for axis in axes])
    return count if type(count) is int else xp.astype(count, dtypes.real_of(x.dtype))


@declare.kernel
def _mean(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    # Mean spreads a NaN from one part of a complex number to the other.
    if x.dtype in dtypes.complex or sum_drifts(x, axes):
        return _mean_from_sum(x, axes, keepdims)
    return _reduce(ops.Mean, x, axes, keepdims)


@declare.kernel
def _std(x: Native, axes: AxisTuple, correction: float, keepdims: bool) -> Native:
    if x.dtype != tf.float32 or is_compiling():
        return _scaled_std(x, axes, correction, keepdims)
    variance = _variance(in_double(x), axes, correction, keepdims)  # quicker than scaling
    return ops.Cast(x=portable.root(variance), DstT=x.dtype)


def _unmoved(x: Native) -> Native:
    """The graph optimiser would turn `max(-x)` into `-min(x)`, though the least integer wraps."""
    return opaque(x) if x.dtype in dtypes.integral and not is_compiling() else x


def _with_elements(x: Native, axes: AxisTuple) -> Native:
    """`x`, checked when the graph runs to have no empty axis among those of unknown size."""
    if not (unknown := [axis for axis in axes if x.shape[axis] is None]):
        return x
    sizes, error = sizes_of(x), ValueError("It has no result for an axis of size 0.")
    return require_of_sizes(vector([sizes[axis] for axis in unknown]) > 0, error, x)


def _extremum(op: Reduce, for_bool: Reduce) -> Reduce:
    def kernel(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        if x.dtype in dtypes.complex:
            refuse(x)
        if not (is_eager := tf.executing_eagerly()):
            x = _with_elements(_unmoved(x), axes)
        result = _reduce(for_bool if x.dtype == tf.bool else op, x, axes, keepdims)
        if is_eager or x.dtype not in dtypes.real_floating:
            return result
        has_nan = _reduce(ops.Any, ops.IsNan(x=x), axes, keepdims)  # XLA skips NaN
        return xp.where(has_nan, math.nan, result)

    return kernel


_max, _min = _extremum(ops.Max, ops.Any), _extremum(ops.Min, ops.All)


def _arg_extremum(op: Reduce, extremum: Reduce) -> Reduce:
    def search(lines: Native) -> Native:
        """Along the middle one of three axes."""
        if lines.dtype in dtypes.integral:
            return op(input=_unmoved(lines), dimension=1)
        # ArgMax skips NaN, and takes -inf for the lowest finite number.
        is_extreme = ops.Equal(x=lines, y=extremum(lines, (1,), True))
        is_extreme = ops.LogicalOr(x=is_extreme, y=ops.NotEqual(x=lines, y=lines))
        # Only the kernel for floats is vectorised.
        return ops.ArgMax(input=ops.Cast(x=is_extreme, DstT=tf.float32), dimension=1)

    def search_by_blocks(x: Native, size: int) -> Native:
        """One pass over a long array finds the block, so that only that has to be searched."""
        flat = reshaped(x, (size,))

        def part(start: Size, length: int) -> Native:
            return ops.Slice(input=flat, begin=vector([start]), size=vector([length]))

        whole = reshaped(part(0, size - size % _BLOCK), (-1, _BLOCK))
        last = reshaped(part(size - _BLOCK, _BLOCK), (1, _BLOCK))
        peaks = tf.concat([extremum(blocks, (1,), False) for blocks in (whole, last)], 0)
        block = reshaped(search(reshaped(peaks, (1, -1, 1))), ())
        start = ops.Minimum(x=ops.Mul(x=block, y=_BLOCK), y=size - _BLOCK)
        return ops.AddV2(x=start, y=search(reshaped(part(start, _BLOCK), (1, _BLOCK, 1))))

    def kernel(x: Native, axis: int | None, keepdims: bool) -> Native:
        sizes = sizes_of(x)
        axes, size = range(len(sizes)) if axis is None else [axis], math.prod(sizes)
        if len(axes) < len(sizes):
            found = search(around(x, *axes))
        elif tf.executing_eagerly() and size >= 512 * _BLOCK and x.dtype in _FULL:
            found = search_by_blocks(x, size)
        else:
            found = search(reshaped(x, (1, size, 1)))
        kept = [1 if i in axes else n for i, n in enumerate(sizes) if keepdims or i not in axes]
        return reshaped(found, kept)

    return kernel


def _accumulate(function: Reduce, x: Native, dtype: DType) -> Native:
    x = portable.cast(x, dtype)
    if dtype == tf.bool:
        return portable.cast(function(portable.cast(x, tf.int64)), dtype)
    return function(x)


@declare.kernel
def _sum(x: Native, dtype: DType, axes: AxisTuple, keepdims: bool) -> Native:
    def add(x: Native) -> Native:
        if sum_drifts(x, axes):
            return steady_sum(x, axes, keepdims)
        return _reduce(ops.Sum, x, axes, keepdims)

    return _accumulate(add, x, dtype)


@declare.kernel
def _prod(x: Native, dtype: DType, axes: AxisTuple, keepdims: bool) -> Native:
    def own(x: Native) -> Native:
        return _reduce(ops.Prod, x, axes, keepdims)

    def by_multiplying(x: Native) -> Native:
        for axis in axes:
            products = running(portable, xp.multiply, _with_initial(x, axis, 1), axis)
            x = portable.part(products, axis, slice(-1, None))
        return x if keepdims else xp.squeeze(x, axis=axes)

    # The second derivative is that of Cumprod: see there.
    if dtype in dtypes.complex or (dtype in dtypes.inexact and _DIVIDES_BY_ZERO):
        return _accumulate(with_gradient(own, gradient_of(by_multiplying), from_order=2), x, dtype)
    return _accumulate(own, x, dtype)


@declare.kernel
def _with_initial(x: Native, axis: int, initial: int) -> Native:
    sizes, value = sizes_of(x), backend.scalar(initial, x.dtype, x)
    first = ops.Fill(dims=vector((*sizes[:axis], 1, *sizes[axis + 1 :])), value=value)
    return ops.ConcatV2(values=[first, x], axis=axis)


def _cumulative(op: Reduce) -> Reduce:
    def kernel(x: Native, dtype: DType, axis: int) -> Native:
        def scan(x: Native) -> Native:
            if x.dtype in dtypes.inexact or tf.executing_eagerly():
                return op(x=x, axis=axis)
            return tf.cast(op(x=tf.cast(x, tf.int64), axis=axis), x.dtype)  # all that XLA takes

        return _accumulate(scan, x, dtype)

    return kernel


def _cumprod(x: Native, axis: int) -> Native:
    if x.dtype not in dtypes.inexact or (tf.executing_eagerly() and not recorded_order(x)):
        return ops.Cumprod(x=x, axis=axis)
    # TensorFlow's gradient leaves out a conjugation, and has the wrong derivative at two zeros.
    gradient = gradient_of(lambda x: running(portable, xp.multiply, x, axis))
    from_order = 1 if x.dtype.is_complex or _DIVIDES_BY_ZERO else 2
    return with_gradient(lambda x: ops.Cumprod(x=x, axis=axis), gradient, from_order=from_order)(x)


declare.kernels(
    _all=_truth(ops.All),
    _any=_truth(ops.Any),
    _argmax=_arg_extremum(ops.ArgMax, _max),
    _argmin=_arg_extremum(ops.ArgMin, _min),
    _cumulative_prod=_cumulative(_cumprod),
    _cumulative_sum=_cumulative(cumulative_sum),
    _max=_max,
    _min=_min,
)
