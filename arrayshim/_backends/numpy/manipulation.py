"""Manipulation. For a plain ndarray, its methods skip the cost of NumPy's Python wrappers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from ..._core.shapes import broadcast_shapes as broadcast_shapes
from ..._core.types import Axes, Native, Shape


def as_intp(indices: Any) -> Any:
    """NumPy refuses uint64 for some indices and counts, as an unsafe cast."""
    return indices.astype(np.intp) if getattr(indices, "dtype", None) == np.uint64 else indices


def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Insert axes of size 1."""
    if type(x) is ndarray and type(axis) is int and -x.ndim - 1 <= axis <= x.ndim:
        shape = list(x.shape)
        shape.insert(axis % (x.ndim + 1), 1)
        return x.reshape(shape)
    return np.expand_dims(x, axis)


def flip(x: Native, /, axis: Axes = None) -> Native:
    """Reverse the order of elements along some axes."""
    return x[::-1] if type(x) is ndarray and axis is None and x.ndim == 1 else np.flip(x, axis)


def matrix_transpose(x: Native, /) -> Native:
    """Swap the last two axes."""
    return x.mT if type(x) is ndarray else np.matrix_transpose(x)


def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    """Reorder the axes."""
    return x.transpose(axes) if type(x) is ndarray else np.transpose(x, axes)


def repeat(x: Native, /, repeats: int | Native, axis: int | None = None) -> Native:
    """Repeat each element along an axis, or of the flattened array."""
    if type(repeats) is not int:
        repeats = as_intp(repeats)
    return x.repeat(repeats, axis) if type(x) is ndarray else np.repeat(x, repeats, axis)


def reshape(x: Native, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Native:
    """Give the same elements a new shape."""
    if type(x) is ndarray and copy is None and order == "C":
        return x.reshape(shape)
    return np.reshape(x, shape, order=order, copy=copy)


def roll(x: Native, /, shift: int | tuple[int, ...], axis: Axes = None) -> Native:
    """Shift elements cyclically."""
    # NumPy fails on a 0-d array with no axes.
    return x.copy() if type(axis) is tuple and not axis else np.roll(x, shift, axis)


def squeeze(x: Native, /, axis: Axes = None) -> Native:
    """Remove axes of size 1."""
    return x.squeeze(axis) if type(x) is ndarray else np.squeeze(x, axis)


def stack(arrays: Sequence[Native], /, axis: int = 0, *args: Any, **kwargs: Any) -> Native:
    """Join arrays along a new axis."""
    if axis == 0 and not (args or kwargs) and type(arrays) in (list, tuple) and arrays:
        first = arrays[0]
        for x in arrays:
            if type(x) is not ndarray or x.shape != first.shape or x.dtype is not first.dtype:
                break
        else:
            return np.concatenate(arrays, None).reshape(len(arrays), *first.shape)
    return np.stack(arrays, axis, *args, **kwargs)


def take(
    x: Native, /, indices: Native, axis: int | None = None, *args: Any, **kwargs: Any
) -> Native:
    """Select elements along an axis."""
    if type(x) is ndarray and not (args or kwargs):
        return x.take(indices, axis)
    return np.take(x, indices, axis, *args, **kwargs)


def take_along_axis(x: Native, /, indices: Native, axis: int = -1) -> Native:
    """Select elements along an axis, with indices for each position of the other axes."""
    return np.take_along_axis(x, indices, axis)  # `axis` has no default before NumPy 2.3
