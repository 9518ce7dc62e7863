"""Sorting, searching and sets."""

from __future__ import annotations

import math

import tensorflow as tf

from ..._core.shapes import normalize_axis
from ..._core.types import Native, Scalar
from ..._formulas.floating import FloatBits
from ..._formulas.searching import Searching
from ..._formulas.sets import SetFunctions
from .backend import backend, dtypes
from .shape import MAX_SLICE_RANK, reshaped, shape_of, sizes_of
from .tensors import on_tensors, ops

_searching, _sets, _bits = Searching(backend), SetFunctions(backend), FloatBits(backend, tf.bitcast)

isin = on_tensors(_sets.isin, array_first=False)
unique_all = on_tensors(_sets.unique_all)
unique_counts = on_tensors(_sets.unique_counts)
unique_inverse = on_tensors(_sets.unique_inverse)
unique_values = on_tensors(_sets.unique_values)


def _keys(x: Native) -> Native:
    """Integers in the order of `x`, with NaN last and the two zeros equal."""
    xp = backend.xp
    if x.dtype in dtypes.complex:
        raise TypeError("Complex numbers have no order to sort by.")
    if x.dtype not in dtypes.real_floating:  # TopK lacks bool, and under XLA uint16
        return xp.astype(x, tf.int32) if x.dtype in (tf.bool, tf.uint16) else x
    bits = _bits.bits(x)
    largest = dtypes.iinfo(bits.dtype).max
    size = xp.bitwise_and(bits, largest)
    return xp.where(xp.isnan(x), largest, xp.where(xp.less(bits, 0), xp.negative(size), size))


def _sorted(x: Native, axis: int, descending: bool, *, values: bool) -> Native:
    xp, axis = backend.xp, normalize_axis(axis, len(shape_of(x)))
    x = xp.moveaxis(x, axis, -1)
    *batch, size = sizes_of(x)
    rows = reshaped(x, (math.prod(batch), size))
    # TopK is TensorFlow's only sort: stable and descending, but a NaN disorders the rest.
    keys = _keys(rows)
    order = ops.TopKV2(input=keys if descending else ops.Invert(x=keys), k=tf.cast(size, tf.int32))
    result = tf.gather(rows, order[1], batch_dims=1) if values else tf.cast(order[1], tf.int64)
    return xp.moveaxis(reshaped(result, (*batch, size)), -1, axis)


@on_tensors
def sort(x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Native:
    """A sorted copy."""
    return _sorted(x, axis, descending, values=True)


@on_tensors
def argsort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Native:
    """The indices that sort an array."""
    return _sorted(x, axis, descending, values=False)


@on_tensors
def nonzero(x: Native, /) -> tuple[Native, ...]:
    """The indices of the elements that are not zero, one array for each axis."""
    sizes, mask = sizes_of(x), _sets.cast(x, tf.bool)
    if not sizes:
        raise ValueError("nonzero() needs an array of at least one dimension.")
    if len(sizes) <= MAX_SLICE_RANK:
        return tuple(tf.unstack(ops.Where(condition=mask), len(sizes), axis=1))
    (flat,) = nonzero(reshaped(mask, (math.prod(sizes),)))
    return tuple([flat // math.prod(sizes[axis + 1 :]) % size for axis, size in enumerate(sizes)])


def _search(x1: Native, x2: Native, side: str) -> Native:
    op = ops.LowerBound if side == "left" else ops.UpperBound
    if x1.dtype == tf.bool:
        x1, x2 = tf.cast(x1, tf.int8), tf.cast(x2, tf.int8)
    line, values = [reshaped(x, (1, math.prod(sizes_of(x)))) for x in (x1, x2)]
    return backend.reshape_like(op(sorted_inputs=line, values=values, out_type=tf.int64), x2)


@on_tensors
def searchsorted(
    x1: Native, x2: Native | Scalar, /, *, side: str = "left", sorter: Native | None = None
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    return _searching.searchsorted_with(_search, x1, x2, side, sorter)
