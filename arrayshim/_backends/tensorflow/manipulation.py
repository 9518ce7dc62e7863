"""Manipulation and indexing functions."""

from __future__ import annotations

import math
from collections.abc import Sequence

import tensorflow as tf

from ..._core.shapes import broadcast_shapes as broadcast_shapes
from ..._core.shapes import normalize_axes, normalize_axis, required_axis
from ..._core.types import Axes, Native, Shape
from ..._formulas.manipulation import (
    Manipulation,
    inserted_axes,
    resolved_shape,
    shifts_and_axes,
    squeezed_axes,
)
from .backend import backend, dtypes
from .shape import (
    MAX_SLICE_RANK,
    as_size,
    as_sizes,
    broadcast,
    broadcast_together,
    known,
    new_sizes,
    repeated,
    reshaped,
    shape_of,
    sizes_of,
    vector,
)
from .tensors import on_tensors, ops, require, tensor

_manipulation = Manipulation(backend)

moveaxis = on_tensors(_manipulation.moveaxis)
take_along_axis = on_tensors(backend.indexing.take_along_axis)


def _flat(x: Native) -> Native:
    return reshaped(x, (math.prod(sizes_of(x)),))


def _promoted(arrays: Sequence[Native]) -> list[Native]:
    tensors = [tensor(x) for x in arrays]
    if not tensors:
        raise ValueError("At least one array is needed to join.")
    return tensors if len({x.dtype for x in tensors}) == 1 else _manipulation.promote(*tensors)


@on_tensors
def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    """Broadcast arrays against each other."""
    return broadcast_together(*arrays)


@on_tensors
def broadcast_to(x: Native, /, shape: Shape) -> Native:
    """Broadcast an array to a shape."""
    return broadcast(x, new_sizes(shape))


def concat(arrays: Sequence[Native], /, *, axis: int | None = 0) -> Native:
    """Join arrays along an existing axis, or flattened."""
    tensors = _promoted(arrays)
    if axis is None:
        tensors, axis = [_flat(x) for x in tensors], 0
    return tf.concat(tensors, normalize_axis(axis, len(shape_of(tensors[0]))))


def stack(arrays: Sequence[Native], /, *, axis: int = 0) -> Native:
    """Join arrays along a new axis."""
    tensors = _promoted(arrays)
    return ops.Pack(values=tensors, axis=normalize_axis(axis, len(shape_of(tensors[0])) + 1))


concat = on_tensors(concat, array_first=False)
stack = on_tensors(stack, array_first=False)


@on_tensors
def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Insert axes of size 1."""
    for one in inserted_axes(len(shape_of(x)), axis):
        x = ops.ExpandDims(input=x, axis=one)
    return x


@on_tensors
def flip(x: Native, /, *, axis: Axes = None) -> Native:
    """Reverse the order of elements along some axes."""
    ndim = len(shape_of(x))
    axes = normalize_axes(axis, ndim)
    if ndim <= MAX_SLICE_RANK:
        return ops.ReverseV2(tensor=x, axis=tf.constant(axes, tf.int32))
    steps = [-1 if one in axes else None for one in range(ndim)]
    return backend.get_item(x, tuple([slice(None, None, step) for step in steps]))


@on_tensors
def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    """Reorder the axes."""
    order = normalize_axes(axes, len(shape_of(x)))
    return ops.Transpose(x=x, perm=tf.constant(order, tf.int32))


def _gather(x: Native, positions: Native, axis: int) -> Native:
    # The reshape costs nothing, and makes the gradient a tensor instead of `tf.IndexedSlices`.
    return ops.GatherV2(params=reshaped(x, sizes_of(x)), indices=positions, axis=axis)


@on_tensors
def repeat(x: Native, repeats: int | Native, /, *, axis: int | None = None) -> Native:
    """Repeat each element along an axis, or of the flattened array."""
    x, axis = (_flat(x), 0) if axis is None else (x, normalize_axis(axis, len(shape_of(x))))
    if not backend.owns(repeats):
        return repeated(x, axis, *new_sizes(repeats), each=True)
    if repeats.dtype not in dtypes.integral:  # type: ignore[union-attr]
        raise TypeError(f"repeat() needs integer counts, not {repeats.dtype}.")  # type: ignore[union-attr]
    size = sizes_of(x)[axis]
    counts = broadcast(tf.cast(repeats, tf.int64), (size,))
    counts = require(counts >= 0, ValueError("repeat() needs counts of 0 or more."), counts)
    places = backend.xp.arange(tf.reduce_sum(counts))
    return _gather(x, tf.searchsorted(tf.cumsum(counts), places, "right", tf.int64), axis)


@on_tensors
def reshape(x: Native, /, shape: Shape, *, copy: bool | None = None) -> Native:
    """Give the same elements a new shape. Nothing can write to a tensor, so none is copied."""
    before, sizes = shape_of(x), as_sizes(shape)
    if None not in before and None not in known(sizes):
        sizes = resolved_shape(before, sizes)  # type: ignore[arg-type]
    return reshaped(x, sizes)


@on_tensors
def roll(x: Native, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Native:
    """Shift elements cyclically."""
    if axis is None:
        return backend.reshape_like(roll(_flat(x), shift, axis=0), x)
    shape = shape_of(x)
    for step, one in zip(*shifts_and_axes(shift, axis, len(shape)), strict=True):
        if shape[one] != 0:
            step = as_size(step) if shape[one] is None else as_size(step) % shape[one]
            x = ops.Roll(input=x, shift=vector([step]), axis=[one])
    return x


@on_tensors
def squeeze(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Remove axes of size 1."""
    axes = squeezed_axes(shape_of(x), axis)
    return ops.Squeeze(input=x, axis=list(axes)) if axes else x  # none would mean all


@on_tensors
def take(x: Native, indices: Native, /, *, axis: int | None = None) -> Native:
    """Select elements along an axis."""
    sizes = sizes_of(x)
    axis = required_axis(axis, len(sizes))
    return _gather(x, backend.indexing.positions(tensor(indices), sizes[axis]), axis)


@on_tensors
def tile(x: Native, repetitions: tuple[int, ...], /) -> Native:
    """Repeat the whole array along each axis."""
    sizes, counts = sizes_of(x), new_sizes(repetitions)
    sizes = (*[1] * (len(counts) - len(sizes)), *sizes)
    x = reshaped(x, sizes)
    for axis, count in enumerate(counts, len(sizes) - len(counts)):
        if type(count) is not int or count != 1:
            x = repeated(x, axis, count, each=False)
    return x


@on_tensors
def unstack(x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
    """Split an array into its slices along an axis."""
    shape = shape_of(x)
    axis = normalize_axis(axis, len(shape))
    if shape[axis] is None:
        raise ValueError(f"unstack() needs to know the size of axis {axis} while tracing.")
    return tuple(tf.unstack(x, axis=axis)) if shape[axis] else ()
