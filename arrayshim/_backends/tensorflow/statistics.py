"""Reductions."""

from __future__ import annotations

import math
from collections.abc import Callable

import tensorflow as tf

from ..._core.types import DType, Native, Size
from .backend import declare, dtypes, portable, xp
from .shape import around, reshaped, sizes_of, vector
from .tensors import ops, refuse

Reduce = Callable[..., Native]
AxisTuple = tuple[int, ...]

_FULL = dtypes.among("float32", "float64")
_BLOCK = 1024
_mean_by_parts = declare.default("_mean")


def _reduce(op: Reduce, x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    given = axes[0] if len(axes) == 1 else tf.constant(axes, tf.int32)  # a scalar is cached
    return op(input=x, axis=given, keep_dims=keepdims)


def _truth(op: Reduce) -> Reduce:
    return lambda x, axes, keepdims: _reduce(op, portable.cast(x, tf.bool), axes, keepdims)


@declare.kernel
def _mean(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    if x.dtype in dtypes.complex:  # Mean spreads a NaN from one part to the other
        return _mean_by_parts(x, axes, keepdims)
    return _reduce(ops.Mean, x, axes, keepdims)


def _extremum(op: Reduce, for_bool: Reduce) -> Reduce:
    def kernel(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        if x.dtype in dtypes.complex:
            refuse(x)
        result = _reduce(for_bool if x.dtype == tf.bool else op, x, axes, keepdims)
        if tf.executing_eagerly() or x.dtype not in dtypes.real_floating:
            return result
        has_nan = _reduce(ops.Any, ops.IsNan(x=x), axes, keepdims)  # XLA skips NaN
        return xp.where(has_nan, math.nan, result)

    return kernel


_max, _min = _extremum(ops.Max, ops.Any), _extremum(ops.Min, ops.All)


def _arg_extremum(op: Reduce, extremum: Reduce) -> Reduce:
    def search(lines: Native) -> Native:
        """Along the middle one of three axes."""
        if lines.dtype in dtypes.integral:
            return op(input=lines, dimension=1)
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


def _accumulation(op: Reduce) -> Reduce:
    def kernel(x: Native, dtype: DType, axes: AxisTuple, keepdims: bool) -> Native:
        return _accumulate(lambda x: _reduce(op, x, axes, keepdims), x, dtype)

    return kernel


def _cumulative(op: Reduce) -> Reduce:
    def kernel(x: Native, dtype: DType, axis: int) -> Native:
        def scan(x: Native) -> Native:
            if x.dtype in dtypes.inexact or tf.executing_eagerly():
                return op(x=x, axis=axis)
            return tf.cast(op(x=tf.cast(x, tf.int64), axis=axis), x.dtype)  # all that XLA takes

        return _accumulate(scan, x, dtype)

    return kernel


def _cumprod(x: Native, axis: int) -> Native:
    if x.dtype not in dtypes.complex:
        return ops.Cumprod(x=x, axis=axis)

    @tf.custom_gradient
    def with_gradient(z: Native) -> tuple[Native, Reduce]:
        def gradient(upstream: Native) -> Native:
            # TensorFlow's own leaves out the conjugation that a complex gradient needs.
            with tf.GradientTape() as tape:
                tape.watch(z)
                result = ops.Cumprod(x=z, axis=axis)
            return tf.math.conj(tape.gradient(result, z, tf.math.conj(upstream)))

        return ops.Cumprod(x=z, axis=axis), gradient

    return with_gradient(x)


declare.kernels(
    _all=_truth(ops.All),
    _any=_truth(ops.Any),
    _argmax=_arg_extremum(ops.ArgMax, _max),
    _argmin=_arg_extremum(ops.ArgMin, _min),
    _cumulative_prod=_cumulative(_cumprod),
    _cumulative_sum=_cumulative(ops.Cumsum),
    _max=_max,
    _min=_min,
    _prod=_accumulation(ops.Prod),
    _sum=_accumulation(ops.Sum),
)
