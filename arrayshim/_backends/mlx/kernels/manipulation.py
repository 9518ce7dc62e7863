"""Manipulation and selection."""

from __future__ import annotations

from typing import Any

import mlx.core as mx

from ...._core.shapes import as_shape, broadcast_shapes
from ...._core.types import Native, Shape
from ..backend import backend, declare
from ..support.guards import after_broadcasting
from ..support.rules import with_new_axes
from ..support.summation import LONGEST_RUN, gradient_would_drift, spread
from ..support.tracing import pinned_if_shapeless

_indexing = backend.indexing

declare.kernels(
    _broadcast_to=mx.broadcast_to,
    _concat=mx.concatenate,
    _permute_dims=mx.transpose,
    _squeeze=mx.squeeze,
    _stack=mx.stack,
)


@declare.kernel
def _where(condition: Native, x1: Native, x2: Native) -> Native:
    if (result := mx.where(condition, x1, x2)).size <= LONGEST_RUN:
        return result
    return after_broadcasting(mx.where, result, condition, x1, x2)


def _summable(x: Native, broadcast: Native) -> Native:
    return spread(x, broadcast.shape) if gradient_would_drift(x, broadcast) else broadcast


# These two take NumPy's arrays too, as MLX's own do.


@declare.override
def broadcast_to(x: Native, /, shape: Shape) -> Native:
    return _summable(x, mx.broadcast_to(x, as_shape(shape)))


@declare.override
def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    if len(arrays) > 1 and all(type(x) is mx.array for x in arrays):
        # This holds no size in a shapeless graph.
        return tuple(map(_summable, arrays, mx.broadcast_arrays(*arrays)))
    shape: Any = broadcast_shapes(*[x.shape for x in arrays])
    return tuple([mx.broadcast_to(x, shape) for x in arrays])


@declare.kernel
def _unstack(x: Native, axis: int, count: int) -> tuple[Native, ...]:
    if x.size and count > 1:  # the gradient of each slice would have the size of the whole
        return tuple([part.squeeze(axis) for part in mx.split(x, count, axis)])
    return tuple([mx.moveaxis(x, axis, 0)[i] for i in range(count)])


@declare.kernel
def _expand_dims(x: Native, axes: list[int]) -> Native:
    return with_new_axes(x, axes) if axes else x.astype(x.dtype)


@declare.kernel
def _reshape(x: Native, sizes: Shape, copy: bool | None) -> Native:
    return mx.reshape(x, sizes)  # MLX has no views, so this is independent whatever `copy` is


@declare.kernel
def _flip(x: Native, axes: tuple[int, ...]) -> Native:
    return mx.flip(x, axes) if x.size and axes else x.astype(x.dtype)


@declare.kernel
def _roll(x: Native, shift: int, axis: int) -> Native:
    # MLX takes only a 32-bit shift.
    return mx.roll(x, shift % x.shape[axis], axis) if x.size else x.astype(x.dtype)


# MLX's repetitions and gathers cannot be trusted with an empty operand or result.


def _zeros_along(x: Native, axis: int, *sizes: int) -> Native:
    return mx.zeros((*x.shape[:axis], *sizes, *x.shape[axis + 1 :]), x.dtype)


@declare.kernel
def _tile(x: Native, counts: Shape) -> Native:
    shape = [size * count for size, count in zip(x.shape, counts, strict=True)]
    return mx.zeros(shape, x.dtype) if 0 in shape else mx.tile(x, counts)


@declare.kernel
def _repeat(x: Native, count: int, axis: int) -> Native:
    if x.size == 0 or count == 0:
        return _zeros_along(x, axis, x.shape[axis] * count)
    return mx.repeat(x, count, axis)


@declare.kernel
def _repeat_by_counts(x: Native, counts: Native, axis: int) -> Native:
    counts = mx.broadcast_to(mx.stop_gradient(counts), (x.shape[axis],))
    numbers = backend.evaluated("repeat() with an array of counts", counts)
    if min(numbers, default=0) < 0:  # the definition cannot tell, as it evaluates nothing
        raise ValueError("repeat() cannot take a negative count.")
    total = sum(numbers)
    backend.require_room((*x.shape[:axis], total, *x.shape[axis + 1 :]), x.dtype)
    if x.size == 0 or total == 0:
        return _zeros_along(x, axis, total)
    ends = mx.cumsum(counts.astype(mx.int32))
    return mx.take(x, mx.searchsorted(ends, backend.xp.arange(total), side="right"), axis)


@declare.kernel
def _take(x: Native, indices: Native, axis: int) -> Native:
    if x.ndim > 1:  # a gather holds the sizes of the other axes
        x, size = pinned_if_shapeless(x), x.shape[axis]
    else:
        size = backend.size_as_operand(x, axis)
    indices = _indexing.checked(indices, size)
    if x.size == 0 or indices.size == 0:
        return _zeros_along(x, axis, *indices.shape)
    return _indexing.gather(x, indices) if x.ndim == 1 else mx.take(x, indices, axis)


@declare.kernel
def _take_along_axis(x: Native, indices: Native, axis: int) -> Native:
    return mx.take_along_axis(x, _indexing.checked(indices, backend.size_as_operand(x, axis)), axis)
