"""Manipulation and indexing functions. Tensors are immutable, so a result may share memory."""

from __future__ import annotations

import tensorflow as tf

from ...._core.types import Native, Size
from ..backend import backend, declare
from ..support.gradients import copied
from ..support.shape import (
    MAX_SLICE_RANK,
    broadcast,
    broadcast_together,
    repeated,
    reshaped,
    shape_of,
    sizes_of,
    vector,
)
from ..support.tensors import ops

AxisTuple = tuple[int, ...]

_flip_by_slicing, _moveaxis_by_permuting = declare.default("_flip"), declare.default("_moveaxis")

declare.kernels(
    _broadcast_arrays=lambda arrays, shape: broadcast_together(*arrays),
    _broadcast_to=broadcast,
    _concat=lambda arrays, axis: tf.concat(arrays, axis),
    _permute_dims=lambda x, axes: ops.Transpose(x=x, perm=tf.constant(axes, tf.int32)),
    _repeat=lambda x, count, axis: repeated(x, axis, count, each=True),
    _reshape=lambda x, sizes, copy: reshaped(copied(x) if copy else x, sizes),
    _stack=lambda arrays, axis: ops.Pack(values=arrays, axis=axis),
    _take_along_axis=backend.indexing.take_along_axis,
    _unstack=lambda x, axis, count: tuple(tf.unstack(x, axis=axis)) if count else (),
)


@declare.kernel
def _expand_dims(x: Native, axes: list[int]) -> Native:
    for axis in axes:
        x = ops.ExpandDims(input=x, axis=axis)
    return x


@declare.kernel
def _squeeze(x: Native, axes: AxisTuple) -> Native:
    return ops.Squeeze(input=x, axis=list(axes)) if axes else x  # none would mean all


@declare.kernel
def _moveaxis(x: Native, sources: AxisTuple, destinations: AxisTuple) -> Native:
    return x if sources == destinations else _moveaxis_by_permuting(x, sources, destinations)


@declare.kernel
def _flip(x: Native, axes: AxisTuple) -> Native:
    if x.ndim > MAX_SLICE_RANK:
        return _flip_by_slicing(x, axes)
    return ops.ReverseV2(tensor=x, axis=tf.constant(axes, tf.int32))


@declare.kernel
def _roll(x: Native, shift: Size, axis: int) -> Native:
    if (size := shape_of(x)[axis]) == 0:
        return x
    return ops.Roll(input=x, shift=vector([shift if size is None else shift % size]), axis=[axis])


@declare.kernel
def _tile(x: Native, counts: tuple[Size, ...]) -> Native:
    for axis, count in enumerate(counts):
        if type(count) is not int or count != 1:
            x = repeated(x, axis, count, each=False)
    return x


@declare.kernel
def _take(x: Native, indices: Native, axis: int) -> Native:
    sizes = sizes_of(x)
    positions = backend.indexing.positions(indices, sizes[axis])
    # The reshape costs nothing, and makes the gradient a tensor instead of `tf.IndexedSlices`.
    return ops.GatherV2(params=reshaped(x, sizes), indices=positions, axis=axis)
