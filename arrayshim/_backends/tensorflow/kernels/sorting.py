"""Sorting and searching."""

from __future__ import annotations

import math

import tensorflow as tf

from ...._core.types import Native, Size
from ...._formulas.floating import FloatBits
from ..backend import backend, declare, dtypes, portable, xp
from ..support.shape import MAX_SLICE_RANK, reshaped, sizes_of
from ..support.tensors import ops, refuse

_bits = FloatBits(backend, tf.bitcast)


def _keys(x: Native) -> Native:
    """Integers in the order of `x`, with NaN last and the two zeros equal."""
    if x.dtype in dtypes.complex:
        refuse(x)
    if x.dtype not in dtypes.real_floating:  # TopK lacks bool, and under XLA uint16
        return xp.astype(x, tf.int32) if x.dtype in (tf.bool, tf.uint16) else x
    bits = _bits.bits(x)
    largest = dtypes.iinfo(bits.dtype).max
    size = xp.bitwise_and(bits, largest)
    return xp.where(xp.isnan(x), largest, xp.where(xp.less(bits, 0), xp.negative(size), size))


def in_order(x: Native, axis: int, descending: bool, *, values: bool, count: Size = None) -> Native:
    """The elements in order, or their indices: all, or the first `count`."""
    x = xp.moveaxis(x, axis, -1)
    *batch, size = sizes_of(x)
    rows, size = reshaped(x, (math.prod(batch), size)), size if count is None else count
    # TopK is TensorFlow's only sort: stable and descending, but a NaN disorders the rest.
    keys = _keys(rows)
    order = ops.TopKV2(input=keys if descending else ops.Invert(x=keys), k=tf.cast(size, tf.int32))
    result = tf.gather(rows, order[1], batch_dims=1) if values else tf.cast(order[1], tf.int64)
    return xp.moveaxis(reshaped(result, (*batch, size)), -1, axis)


declare.kernels(
    _sort=lambda x, axis, descending, stable: in_order(x, axis, descending, values=True),
    _argsort=lambda x, axis, descending, stable: in_order(x, axis, descending, values=False),
)


@declare.kernel
def _nonzero(x: Native) -> tuple[Native, ...]:
    sizes, mask = sizes_of(x), portable.cast(x, tf.bool)
    if len(sizes) <= MAX_SLICE_RANK:
        return tuple(tf.unstack(ops.Where(condition=mask), len(sizes), axis=1))
    (flat,) = _nonzero(reshaped(mask, (math.prod(sizes),)))
    return tuple([flat // math.prod(sizes[axis + 1 :]) % size for axis, size in enumerate(sizes)])


@declare.kernel
def _search_numbers(x1: Native, x2: Native, side: str) -> Native:
    op = ops.LowerBound if side == "left" else ops.UpperBound
    if x1.dtype == tf.bool:
        x1, x2 = tf.cast(x1, tf.int8), tf.cast(x2, tf.int8)
    line, values = [reshaped(x, (1, math.prod(sizes_of(x)))) for x in (x1, x2)]
    return backend.reshape_like(op(sorted_inputs=line, values=values, out_type=tf.int64), x2)
