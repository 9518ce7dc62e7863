"""Manipulation, indexing, searching, sorting and sets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from ..._core.lattice import SCALAR_RANK
from ..._core.shapes import normalize_axes, require_possible
from ..._core.types import Native, Shape
from .backend import as_index, backend, declare, portable

_BOOL = np.dtype(bool)

declare.native(
    jnp,
    """argmax argmin argsort concat count_nonzero flip nonzero reshape roll sort squeeze stack
    unique_all unique_counts unique_inverse unique_values unstack""",
)
declare.kernels(_tile=lambda x, counts: jnp.tile(x, counts))


# Shapes and axes


@declare.override
def broadcast_shapes(*shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
    if any(size is None for s in shapes if isinstance(s, Sequence) for size in s):
        return declare.checked.broadcast_shapes(*shapes)
    try:
        return jnp.broadcast_shapes(*shapes)
    except Exception as error:
        declare.explain("broadcast_shapes", error, *shapes)
        raise


@declare.override
def broadcast_to(x: Native, /, shape: Shape, **kwargs: Any) -> Native:
    try:
        require_possible(shape)
        return jnp.broadcast_to(x, shape, **kwargs)
    except Exception as error:
        declare.explain("broadcast_to", error, x, shape)
        raise


@declare.override
def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    try:
        return tuple(jnp.broadcast_arrays(*arrays))
    except Exception as error:
        declare.explain("broadcast_arrays", error, *arrays)
        raise


@declare.override
def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    try:
        return jnp.expand_dims(x, axis)
    except Exception as error:
        declare.explain("expand_dims", error, x, axis)
        raise


@declare.override
def moveaxis(a: Native, source: Any, destination: Any) -> Native:
    try:
        moved = jnp.moveaxis(a, source, destination)
        if type(destination) is not int:  # JAX takes one that is named twice
            normalize_axes(backend.as_sizes(destination), moved.ndim)
    except Exception as error:
        declare.explain("moveaxis", error, a, source, destination)
        raise
    return moved


@declare.override
def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    try:
        if type(axes) is tuple and axes and min(axes) >= 0:
            return jnp.permute_dims(x, axes)
        return jnp.transpose(x, axes)  # slower, but it takes negative axes
    except Exception as error:
        declare.explain("permute_dims", error, x, axes)
        raise


@declare.override
def repeat(x: Native, /, repeats: int | Native, axis: int | None = None, **kwargs: Any) -> Native:
    try:
        require_possible((*jnp.shape(x), repeats))
        # JAX reads the counts anyway unless it is told the total, but lets negative ones through.
        # They are read on the host, since under jit a comparison of constants is traced too.
        if not kwargs and backend.has_values(repeats) and np.any(np.asarray(repeats) < 0):
            raise ValueError("It cannot take a negative count.")
        return jnp.repeat(x, as_index(repeats), axis, **kwargs)
    except Exception as error:
        declare.explain("repeat", error, x, repeats, axis=axis)
        raise


# Indexing and searching


@declare.override
def take(
    x: Native, /, indices: Native, axis: int | None = None, *args: Any, **kwargs: Any
) -> Native:
    if getattr(indices, "dtype", None) is _BOOL:  # JAX takes them for zeros and ones
        return declare.checked.take(x, indices, axis=axis)
    try:
        return jnp.take(x, as_index(indices), axis, *args, **kwargs)
    except Exception as error:
        declare.explain("take", error, x, indices, axis=axis)
        raise


@declare.override
def take_along_axis(
    x: Native, /, indices: Native, axis: int = -1, *args: Any, **kwargs: Any
) -> Native:
    try:
        return jnp.take_along_axis(x, as_index(indices), axis, *args, **kwargs)
    except Exception as error:
        declare.explain("take_along_axis", error, x, indices, axis=axis)
        raise


@declare.override
def searchsorted(
    x1: Native, x2: Any, /, side: Any = "left", sorter: Native | None = None, **kwargs: Any
) -> Native:
    if sorter is not None and jnp.shape(sorter) != jnp.shape(x1):  # JAX does not compare them
        return declare.checked.searchsorted(x1, x2, side=side, sorter=sorter)
    try:
        pair = portable.comparable(x1, x2) if type(x2) in SCALAR_RANK else (x1, x2)
        # JAX gives int32.
        return as_index(jnp.searchsorted(pair[0], pair[1], side, as_index(sorter), **kwargs))
    except Exception as error:
        declare.explain("searchsorted", error, x1, x2, side=side, sorter=sorter)
        raise


@declare.override
def isin(
    x1: Native | int,
    x2: Native | int,
    /,
    assume_unique: bool = False,
    invert: bool = False,
    **kwargs: Any,
) -> Native:
    try:
        first, second = portable.comparable(x1, x2)
        return jnp.isin(first, second, assume_unique, invert, **kwargs)
    except Exception as error:
        declare.explain("isin", error, x1, x2)
        raise
