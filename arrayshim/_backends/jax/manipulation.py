"""Manipulation, indexing and searching."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..._core.lattice import SCALAR_RANK
from ..._core.shapes import broadcast_shapes as _broadcast_shapes
from ..._core.shapes import normalize_axes, require_possible
from ..._core.types import Native, Scalar, Shape
from ..._formulas.products import Products, TensorAxes
from ..._formulas.sets import SetFunctions
from .backend import as_index, backend

_products, _sets = Products(backend), SetFunctions(backend)


def broadcast_shapes(*shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
    """The shape that these broadcast to. None is a dimension of unknown size."""
    has_unknown = any(size is None for s in shapes if isinstance(s, Sequence) for size in s)
    return _broadcast_shapes(*shapes) if has_unknown else jnp.broadcast_shapes(*shapes)


def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    """Broadcast arrays against each other."""
    return tuple(jnp.broadcast_arrays(*arrays))


def broadcast_to(x: Native, /, shape: Shape, **kwargs: Any) -> Native:
    """Broadcast an array to a shape."""
    require_possible(shape)
    return jnp.broadcast_to(x, shape, **kwargs)


def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Insert axes of size 1."""
    if type(axis) is int and axis in (0, -1):  # which every array has room for
        return jnp.expand_dims(x, axis)
    count = len(axis) if isinstance(axis, Sequence) else 1
    return jnp.expand_dims(x, normalize_axes(axis, jnp.ndim(x) + count))  # for its IndexError


def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    """Reorder the axes."""
    if type(axes) is tuple and axes and min(axes) >= 0:
        return jnp.permute_dims(x, axes)
    return jnp.transpose(x, axes)  # slower, but it takes negative axes


def repeat(x: Native, /, repeats: int | Native, axis: int | None = None, **kwargs: Any) -> Native:
    """Repeat each element along an axis, or of the flattened array."""
    require_possible((*jnp.shape(x), repeats))
    # JAX reads the counts anyway unless it is told the total, but lets negative ones through.
    if not kwargs and not isinstance(repeats, jax.core.Tracer) and np.any(np.asarray(repeats) < 0):
        raise ValueError("repeat() cannot take a negative count.")
    return jnp.repeat(x, as_index(repeats), axis, **kwargs)


def tile(x: Native, repetitions: tuple[int, ...], /) -> Native:
    """Repeat the whole array along each axis."""
    counts = repetitions if isinstance(repetitions, Sequence) else (repetitions,)
    require_possible((*jnp.shape(x), *counts))
    if any(isinstance(count, int) and count < 0 for count in counts):
        raise ValueError("tile() cannot take a negative count.")
    return jnp.tile(x, repetitions)


def take(
    x: Native, /, indices: Native, axis: int | None = None, *args: Any, **kwargs: Any
) -> Native:
    """Select elements along an axis."""
    return jnp.take(x, as_index(indices), axis, *args, **kwargs)


def take_along_axis(
    x: Native, /, indices: Native, axis: int = -1, *args: Any, **kwargs: Any
) -> Native:
    """Select elements along an axis, with indices for each position of the other axes."""
    return jnp.take_along_axis(x, as_index(indices), axis, *args, **kwargs)


def searchsorted(
    x1: Native,
    x2: Native | Scalar,
    /,
    side: str = "left",
    sorter: Native | None = None,
    **kwargs: Any,
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    if type(x2) in SCALAR_RANK:
        x1, x2 = _sets.comparable(x1, x2)
    return as_index(jnp.searchsorted(x1, x2, side, as_index(sorter), **kwargs))  # JAX gives int32


def isin(
    x1: Native | int,
    x2: Native | int,
    /,
    assume_unique: bool = False,
    invert: bool = False,
    **kwargs: Any,
) -> Native:
    """Whether each element of `x1` occurs in `x2`."""
    return jnp.isin(*_sets.comparable(x1, x2), assume_unique, invert, **kwargs)


def tensordot(x1: Native, x2: Native, /, axes: TensorAxes = 2, **kwargs: Any) -> Native:
    """Contract two arrays over pairs of axes."""
    return jnp.tensordot(x1, x2, _products.contracted_axes(x1, x2, axes), **kwargs)
