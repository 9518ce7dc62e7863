"""Manipulation and indexing, for shapes that may have unknown dimensions."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import ndonnx as ndx

from ..._core.shapes import along, as_shape, normalize_axes, normalize_axis, required_axis
from ..._core.shapes import broadcast_shapes as broadcast_shapes
from ..._core.types import Axes, Native
from ..._formulas.manipulation import (
    Manipulation,
    inserted_axes,
    resolved_shape,
    shifts_and_axes,
    squeezed_axes,
)
from .backend import backend, dtypes, indexing
from .graph import cast, constant, declared, has_values, known, node, op, shape_array, sizes

_manipulation = Manipulation(backend)
_xp = backend.xp

matrix_transpose = _manipulation.matrix_transpose
moveaxis = _manipulation.moveaxis
take_along_axis = indexing.take_along_axis


def _requested(shape: Any) -> tuple[Any, ...]:
    """A shape argument, as integers and 0-d arrays without values."""
    shape = shape if isinstance(shape, Sequence) else (shape,)
    if any(n is None for n in shape):
        raise ValueError(
            f"The shape {shape} has an unknown dimension. "
            "Use -1 in reshape(), a *_like() function or broadcast_arrays()."
        )
    return tuple([n if backend.owns(n) and not has_values(n) else operator.index(n) for n in shape])


def broadcast_to(x: Native, /, shape: tuple[int, ...]) -> Native:
    """Repeat `x` to fill a shape."""
    shape = _requested(shape)
    target = known(shape)
    as_shape([n for n in target if n is not None])
    # ONNX would also broadcast the shape to `x`.
    pairs = zip(x.shape[::-1], target[::-1], strict=False)
    if x.ndim > len(shape) or any(n not in (1, None, m) and m is not None for n, m in pairs):
        raise ValueError(f"An array of shape {x.shape} cannot be broadcast to {target}.")
    return declared(node(op.expand, x, shape_array(shape)), target)


def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    """The arrays, each in their common shape."""
    shape = broadcast_shapes(*[x.shape for x in arrays])
    if None not in shape:
        return tuple([broadcast_to(x, shape) for x in arrays])  # type: ignore[arg-type]
    common = arrays[0]
    for x in arrays[1:]:
        common = node(op.expand, common, node(op.shape, x))
    return tuple([declared(node(op.expand, x, node(op.shape, common)), shape) for x in arrays])


def concat(arrays: Sequence[Native], /, *, axis: int | None = 0) -> Native:
    """Join arrays along an existing axis."""
    if not arrays:
        raise ValueError("concat() needs at least one array.")
    arrays = _manipulation.promote(*arrays)
    if axis is None:
        arrays, axis = [reshape(x, (-1,)) for x in arrays], 0
    return node(op.concat, list(arrays), axis=normalize_axis(axis, arrays[0].ndim))


def stack(arrays: Sequence[Native], /, *, axis: int = 0) -> Native:
    """Join arrays along a new axis."""
    return concat([expand_dims(x, axis) for x in arrays], axis=axis)


def unstack(x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
    """The slices along an axis."""
    axis = normalize_axis(axis, x.ndim)
    if x.shape[axis] is None:
        raise ValueError(f"unstack() needs to know the size of axis {axis}.")
    return tuple([node(op.gather, x, constant(i), axis=axis) for i in range(x.shape[axis])])


def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Insert axes of size 1."""
    axes = inserted_axes(x.ndim, axis)
    return node(op.unsqueeze, x, constant(axes)) if axes else x.copy()


def squeeze(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Remove axes of size 1."""
    axes = squeezed_axes(x.shape, axis)
    return node(op.squeeze, x, constant(sorted(axes))) if axes else x.copy()


def flip(x: Native, /, *, axis: Axes = None) -> Native:
    """Reverse the order along some axes."""
    axes = normalize_axes(axis, x.ndim)
    return indexing.sliced(
        x, tuple([slice(None, None, -1 if i in axes else None) for i in range(x.ndim)])
    )


def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    """Reorder the axes."""
    axes = normalize_axes(axes, x.ndim)
    if len(axes) != x.ndim:
        raise ValueError(f"permute_dims() needs {x.ndim} axes, not {len(axes)}.")
    return node(op.transpose, x, perm=axes) if axes else x.copy()


def reshape(x: Native, /, shape: tuple[int, ...], *, copy: bool | None = None) -> Native:
    """Give the same elements a new shape."""
    shape = _requested(shape)
    if None not in x.shape and None not in known(shape):
        shape = resolved_shape(x.shape, shape)
    result = node(op.reshape, x, shape_array(shape), allowzero=1)
    return declared(result, [None if n == -1 else n for n in known(shape)])


def take(x: Native, indices: Native, /, *, axis: int | None = None) -> Native:
    """Select elements along an axis."""
    axis = required_axis(axis, x.ndim)
    return node(op.gather, x, indexing.positions(indices, sizes(x)[axis]), axis=axis)


def repeat(x: Native, repeats: int | Native, /, *, axis: int | None = None) -> Native:
    """Repeat each element along an axis, or of the flattened array."""
    if axis is None:
        x, axis = reshape(x, (-1,)), 0
    axis = normalize_axis(axis, x.ndim)
    size = sizes(x)[axis]
    if not backend.owns(repeats):
        (repeats,) = as_shape(repeats)
        positions = _xp.floor_divide(_xp.arange(size * repeats), max(repeats, 1))
        return node(op.gather, x, positions, axis=axis)
    if repeats.dtype not in dtypes.integral:  # type: ignore[union-attr]
        raise TypeError("repeat() needs integer counts.")
    counts = broadcast_to(cast(repeats, ndx.int64), (size,))
    if has_values(counts) and (counts.unwrap_numpy() < 0).any():
        raise ValueError("repeat() needs counts of 0 or more.")
    places = _xp.arange(_xp.sum(counts))
    positions = _xp.searchsorted(_xp.cumulative_sum(counts), places, side="right")
    return node(op.gather, x, positions, axis=axis)


def roll(x: Native, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Native:
    """Shift elements cyclically."""
    if axis is None:
        return backend.reshape_like(roll(reshape(x, (-1,)), shift, axis=0), x)
    result = x.copy()
    for count, one in zip(*shifts_and_axes(shift, axis, x.ndim), strict=True):
        size = sizes(x)[one]
        if backend.owns(size):
            positions = _xp.remainder(_xp.subtract(_xp.arange(size), count), size)
            result = node(op.gather, result, positions, axis=one)
        elif cut := -count % (size or 1):
            parts = result[along(one, slice(cut, None))], result[along(one, slice(cut))]
            result = concat(parts, axis=one)
    return result


def tile(x: Native, repetitions: tuple[int, ...], /) -> Native:
    """Repeat the whole array along each axis."""
    counts = (*[1] * (x.ndim - len(repetitions)), *as_shape(repetitions))
    x = expand_dims(x, tuple(range(len(counts) - x.ndim)))
    return node(op.tile, x, constant(counts)) if math.prod(counts) != 1 else x
