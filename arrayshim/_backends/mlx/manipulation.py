"""Manipulation and indexing functions."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import mlx.core as mx

from ..._core.shapes import as_shape, normalize_axes, normalize_axis, required_axis
from ..._core.shapes import broadcast_shapes as broadcast_shapes
from ..._core.types import Axes, Native, Shape
from ..._formulas.manipulation import (
    Manipulation,
    inserted_axes,
    resolved_shape,
    shifts_and_axes,
    squeezed_axes,
)
from .backend import backend, dtypes
from .creation import affordable
from .rules import with_new_axes

_manipulation, _indexing = Manipulation(backend), backend.indexing

matrix_transpose = _manipulation.matrix_transpose
moveaxis = _manipulation.moveaxis


def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    """The arrays, broadcast to one shape."""
    shape = broadcast_shapes(*[x.shape for x in arrays])
    return tuple([broadcast_to(x, shape) for x in arrays])  # type: ignore[arg-type]


def broadcast_to(x: Native, /, shape: Shape) -> Native:
    """Broadcast to a shape."""
    return mx.broadcast_to(x, as_shape(shape))


def _promoted(function: str, arrays: Sequence[Native]) -> list[Native]:
    if not arrays:
        raise ValueError(f"{function}() needs at least one array.")
    return _manipulation.promote(*arrays)


def concat(arrays: Sequence[Native], /, *, axis: int | None = 0) -> Native:
    """Join arrays along an existing axis."""
    arrays = _promoted("concat", arrays)
    if axis is None:
        return mx.concatenate([mx.flatten(x) for x in arrays])
    return mx.concatenate(arrays, normalize_axis(axis, arrays[0].ndim))


def stack(arrays: Sequence[Native], /, *, axis: int = 0) -> Native:
    """Join arrays along a new axis."""
    arrays = _promoted("stack", arrays)
    return mx.stack(arrays, normalize_axis(axis, arrays[0].ndim + 1))


def unstack(x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
    """Split along an axis, which the parts lose."""
    rows = mx.moveaxis(x, normalize_axis(axis, x.ndim), 0)
    return tuple([rows[i] for i in range(rows.shape[0])])


def expand_dims(x: Native, /, axis: int | tuple[int, ...] = 0) -> Native:
    """Insert axes of size 1."""
    return with_new_axes(x, inserted_axes(x.ndim, axis))


def squeeze(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Remove axes of size 1."""
    return mx.squeeze(x, squeezed_axes(x.shape, axis))


def flip(x: Native, /, *, axis: Axes = None) -> Native:
    """Reverse the order of elements along some axes."""
    axes = normalize_axes(axis, x.ndim)
    return _indexing.sliced(
        x, tuple([slice(None, None, -1 if one in axes else 1) for one in range(x.ndim)])
    )


def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    """Reorder the axes."""
    return mx.transpose(x, normalize_axes(axes, x.ndim))


def reshape(x: Native, /, shape: Shape, *, copy: bool | None = None) -> Native:
    """Change the shape. MLX has no views, so the result is independent whatever `copy` is."""
    return mx.reshape(x, resolved_shape(x.shape, shape))


def roll(x: Native, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Native:
    """Shift elements along some axes, bringing those that fall off round to the start."""
    if axis is None:
        return roll(mx.flatten(x), shift, axis=0).reshape(x.shape)
    result = x.astype(x.dtype)
    for steps, one in zip(*shifts_and_axes(shift, axis, x.ndim), strict=True):
        if x.size:
            result = mx.roll(result, operator.index(steps) % x.shape[one], one)
    return result


def tile(x: Native, repetitions: tuple[int, ...], /) -> Native:
    """Repeat the whole array along each axis."""
    counts = as_shape(repetitions)
    ndim = max(x.ndim, len(counts))
    sizes, counts = [(1,) * (ndim - len(shape)) + shape for shape in (x.shape, counts)]
    shape = affordable([size * count for size, count in zip(sizes, counts, strict=True)], x.dtype)
    return mx.zeros(shape, x.dtype) if 0 in shape else mx.tile(x.reshape(sizes), counts)


def repeat(x: Native, repeats: int | Native, /, *, axis: int | None = None) -> Native:
    """Repeat each element. An array of `repeats` is evaluated."""
    if axis is None:
        x, axis = mx.flatten(x), 0
    axis = normalize_axis(axis, x.ndim)
    before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    if not isinstance(repeats, mx.array):
        (count,) = as_shape(repeats)
        shape = affordable((*before, size * count, *after), x.dtype)
        return mx.zeros(shape, x.dtype) if 0 in shape else mx.repeat(x, count, axis)
    if repeats.dtype not in dtypes.integral:
        raise TypeError(f"repeat() needs integer counts, not {repeats.dtype}.")
    repeats = mx.broadcast_to(mx.stop_gradient(repeats), (size,))
    counts = backend.evaluated("repeat() with an array of counts", repeats)
    if min(counts, default=0) < 0:
        raise ValueError("repeat() cannot take a negative count.")
    shape = affordable((*before, sum(counts), *after), x.dtype)
    if 0 in shape:
        return mx.zeros(shape, x.dtype)
    ends = mx.cumsum(repeats.astype(mx.int32))
    return mx.take(x, mx.searchsorted(ends, backend.xp.arange(shape[axis]), side="right"), axis)


def take(x: Native, indices: Native, /, *, axis: int | None = None) -> Native:
    """Select along an axis. An index out of range gives the nearest element."""
    axis = required_axis(axis, x.ndim)
    indices = _indexing.checked(indices, x.shape[axis])
    if x.size == 0 or indices.size == 0:
        return mx.zeros((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]), x.dtype)
    return mx.take(x, indices, axis)


def take_along_axis(x: Native, indices: Native, /, *, axis: int = -1) -> Native:
    """Select along an axis, with indices for each position of the other axes."""
    axis = normalize_axis(axis, x.ndim)
    return mx.take_along_axis(x, _indexing.checked(indices, x.shape[axis]), axis)
