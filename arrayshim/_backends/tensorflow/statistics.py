"""Reductions."""

from __future__ import annotations

import math
from collections.abc import Callable

import tensorflow as tf

from ..._core.naming import named
from ..._core.shapes import normalize_axes, normalize_axis, required_axis
from ..._core.types import Axes, DType, Native
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes
from .shape import Size, around, reshaped, shape_of, sizes_of, vector
from .tensors import on_tensors, ops

Reduce = Callable[..., Native]

_statistics = Statistics(backend)
_FULL = dtypes.among("float32", "float64")
_BLOCK = 1024

diff = on_tensors(_statistics.diff)
std = on_tensors(_statistics.std)
var = on_tensors(_statistics.var)


def _reduce(op: Reduce, x: Native, axis: Axes, keepdims: bool) -> Native:
    axes = normalize_axes(axis, len(shape_of(x)))
    given = axes[0] if len(axes) == 1 else tf.constant(axes, tf.int32)  # a scalar is cached
    return op(input=x, axis=given, keep_dims=bool(keepdims))


def _truth(name: str, op: Reduce) -> Reduce:
    def function(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        return _reduce(op, _statistics.cast(x, tf.bool), axis, keepdims)

    return on_tensors(named(name, function))


all = _truth("all", ops.All)
any = _truth("any", ops.Any)


@on_tensors
def count_nonzero(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """How many elements are not zero."""
    return sum(_statistics.cast(x, tf.bool), axis=axis, keepdims=keepdims)


@on_tensors
def mean(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """The arithmetic mean along some axes."""
    if x.dtype in _FULL:
        return _reduce(ops.Mean, x, axis, keepdims)
    return _statistics.mean(x, axis=axis, keepdims=keepdims)


def _require_elements(name: str, x: Native, axis: Axes) -> None:
    shape = shape_of(x)
    if 0 in [shape[one] for one in normalize_axes(axis, len(shape))]:  # TensorFlow gives -inf
        raise ValueError(f"{name}() of no elements is undefined.")


def _extremum(name: str, op: Reduce, for_bool: Reduce) -> Reduce:
    def function(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        _require_elements(name, x, axis)
        if x.dtype in dtypes.complex:
            raise TypeError(f"{name}() cannot order complex numbers.")
        result = _reduce(for_bool if x.dtype == tf.bool else op, x, axis, keepdims)
        if tf.executing_eagerly() or x.dtype not in dtypes.real_floating:
            return result
        has_nan = _reduce(ops.Any, ops.IsNan(x=x), axis, keepdims)  # XLA skips NaN
        return backend.xp.where(has_nan, math.nan, result)

    return on_tensors(named(name, function))


max = _extremum("max", ops.Max, ops.Any)
min = _extremum("min", ops.Min, ops.All)


def _arg_extremum(name: str, op: Reduce, extremum: Reduce) -> Reduce:
    def search(lines: Native) -> Native:
        """Along the middle one of three axes."""
        if lines.dtype in dtypes.integral:
            return op(input=lines, dimension=1)
        # ArgMax skips NaN, and takes -inf for the lowest finite number.
        is_extreme = ops.Equal(x=lines, y=extremum(lines, axis=1, keepdims=True))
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
        peaks = tf.concat([extremum(blocks, axis=1) for blocks in (whole, last)], 0)
        block = reshaped(search(reshaped(peaks, (1, -1, 1))), ())
        start = ops.Minimum(x=ops.Mul(x=block, y=_BLOCK), y=size - _BLOCK)
        return ops.AddV2(x=start, y=search(reshaped(part(start, _BLOCK), (1, _BLOCK, 1))))

    def function(x: Native, /, *, axis: int | None = None, keepdims: bool = False) -> Native:
        _require_elements(name, x, axis)
        sizes = sizes_of(x)
        axis = None if axis is None else normalize_axis(axis, len(sizes))
        axes, size = normalize_axes(axis, len(sizes)), math.prod(sizes)
        if len(axes) < len(sizes):
            found = search(around(x, *axes))
        elif tf.executing_eagerly() and size >= 512 * _BLOCK and x.dtype in _FULL:
            found = search_by_blocks(x, size)
        else:
            found = search(reshaped(x, (1, size, 1)))
        kept = [1 if i in axes else n for i, n in enumerate(sizes) if keepdims or i not in axes]
        return reshaped(found, kept)

    return on_tensors(named(name, function))


argmax = _arg_extremum("argmax", ops.ArgMax, max)
argmin = _arg_extremum("argmin", ops.ArgMin, min)


def _accumulate(function: Reduce, x: Native, dtype: DType | None) -> Native:
    dtype = dtypes.accumulated(x.dtype) if dtype is None else dtype
    if dtype in dtypes.half:
        return _statistics.in_float32(function, x, dtype)
    if dtype == tf.bool:
        return _statistics.cast(
            function(_statistics.cast(_statistics.cast(x, dtype), tf.int64)), dtype
        )
    return function(_statistics.cast(x, dtype))


def _accumulation(name: str, op: Reduce) -> Reduce:
    def function(
        x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
    ) -> Native:
        return _accumulate(lambda x: _reduce(op, x, axis, keepdims), x, dtype)

    return on_tensors(named(name, function))


prod = _accumulation("prod", ops.Prod)
sum = _accumulation("sum", ops.Sum)


def _cumulative(name: str, op: Reduce, initial: int) -> Reduce:
    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        sizes = sizes_of(x)
        along = required_axis(axis, len(sizes))
        if include_initial:
            first = (*sizes[:along], 1, *sizes[along + 1 :])
            x = tf.concat([backend.xp.full(first, initial, dtype=x.dtype), x], along)

        def scan(x: Native) -> Native:
            if x.dtype in dtypes.inexact or tf.executing_eagerly():
                return op(x=x, axis=along)
            return tf.cast(op(x=tf.cast(x, tf.int64), axis=along), x.dtype)  # all that XLA takes

        return _accumulate(scan, x, dtype)

    return on_tensors(named(name, function))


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


cumulative_prod = _cumulative("cumulative_prod", _cumprod, 1)
cumulative_sum = _cumulative("cumulative_sum", ops.Cumsum, 0)
