"""Manipulation, indexing, searching, sorting and sets."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..._core.lattice import SCALAR_RANK
from ..._core.shapes import normalize_axes, require_possible
from ..._core.types import Native, Shape
from .backend import as_index, backend, declare, portable
from .signs import INT32, require_signed_fit

_BOOL = np.dtype(bool)
_SHORT = 128  # up to here, comparing every pair is quicker than sorting

declare.native(
    jnp,
    """argmax argmin argsort count_nonzero flip nonzero roll sort squeeze unique_all
    unique_counts unique_inverse unique_values unstack""",
)
declare.native(jnp, "expand_dims")
declare.kernels(_tile=lambda x, counts: jnp.tile(x, counts))


# Shapes and axes


@declare.override
def reshape(
    a: Native, shape: Shape, order: str = "C", *, copy: bool | None = None, **kwargs: Any
) -> Native:
    is_plain = not kwargs and isinstance(a, jax.Array)
    result = a.reshape(shape, order=order) if is_plain else jnp.reshape(a, shape, order, **kwargs)
    if copy and (not is_plain or result.shape == a.shape):  # JAX ignores `copy`
        return jnp.array(result, copy=True)
    return result


def _joining(name: str) -> None:
    own = getattr(jnp, name)

    def function(arrays: Sequence[Native], axis: Any = 0, *args: Any, **kwargs: Any) -> Native:
        result = own(arrays, axis, *args, **kwargs) if args else own(arrays, axis=axis, **kwargs)
        if result.dtype is INT32 and not args and kwargs.get("dtype") is None:
            require_signed_fit(arrays if isinstance(arrays, list | tuple) else ())
        return result

    declare.overrides(**{name: function})


_joining("concat")
_joining("stack")


@declare.override
def broadcast_shapes(*shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
    if any(size is None for s in shapes if isinstance(s, Sequence) for size in s):
        return declare.checked.broadcast_shapes(*shapes)
    return jnp.broadcast_shapes(*shapes)


@declare.override
def broadcast_to(x: Native, /, shape: Shape, **kwargs: Any) -> Native:
    require_possible(shape)
    return jnp.broadcast_to(x, shape, **kwargs)


@declare.override
def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    return tuple(jnp.broadcast_arrays(*arrays))


@declare.override
def moveaxis(a: Native, source: Any, destination: Any) -> Native:
    moved = jnp.moveaxis(a, source, destination)
    if type(destination) is not int:  # JAX takes one that is named twice
        normalize_axes(backend.as_sizes(destination), moved.ndim)
    return moved


@declare.override
def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    if type(axes) is tuple and axes and min(axes) >= 0:
        return jnp.permute_dims(x, axes)
    return jnp.transpose(x, axes)  # slower, but it takes negative axes


@declare.override
def repeat(x: Native, /, repeats: int | Native, axis: int | None = None, **kwargs: Any) -> Native:
    require_possible((*jnp.shape(x), repeats))
    # JAX reads the counts anyway unless it is told the total, but lets negative ones through.
    # They are read on the host, since under jit a comparison of constants is traced too.
    if not kwargs and backend.has_values(repeats) and not backend.symbolic_type(repeats):
        counts = np.asarray(repeats)
        if np.any(counts < 0):
            raise ValueError("It cannot take a negative count.")
        if counts.ndim:
            require_possible((jnp.size(x), int(counts.sum(dtype=float) // max(counts.size, 1))))
    return jnp.repeat(x, as_index(repeats), axis, **kwargs)


# Indexing and searching


@declare.override
def take(
    x: Native, /, indices: Native, axis: int | None = None, *args: Any, **kwargs: Any
) -> Native:
    if getattr(indices, "dtype", None) is _BOOL:  # JAX takes them for zeros and ones
        return declare.checked.take(x, indices, axis=axis)
    return jnp.take(x, as_index(indices), axis, *args, **kwargs)


@declare.override
def take_along_axis(
    x: Native, /, indices: Native, axis: int = -1, *args: Any, **kwargs: Any
) -> Native:
    return jnp.take_along_axis(x, as_index(indices), axis, *args, **kwargs)


def _require_comparable(x1: Any, x2: Any) -> None:
    if (
        getattr(x1, "dtype", None) is not getattr(x2, "dtype", None)
        and jnp.result_type(x1, x2) == INT32
    ):
        require_signed_fit((x1, x2))


@declare.override
def searchsorted(
    x1: Native, x2: Any, /, side: Any = "left", sorter: Native | None = None, **kwargs: Any
) -> Native:
    if sorter is not None and jnp.shape(sorter) != jnp.shape(x1):  # JAX does not compare them
        return declare.checked.searchsorted(x1, x2, side=side, sorter=sorter)
    pair = portable.comparable(x1, x2) if type(x2) in SCALAR_RANK else (x1, x2)
    _require_comparable(*pair)
    if type(getattr(x1, "size", 0)) is not int:  # a bisection has to know how long it takes
        kwargs.setdefault("method", "sort")
    # JAX gives int32.
    return as_index(jnp.searchsorted(pair[0], pair[1], side, as_index(sorter), **kwargs))


@functools.partial(jax.jit, static_argnums=2)
def _is_in_sorted(x: Native, pool: Native, invert: bool) -> Native:
    pool = jnp.sort(pool, axis=None)
    nearest = jnp.take(pool, backend.xp.searchsorted(pool, x), mode="clip")
    return nearest != x if invert else nearest == x


@declare.override
def isin(
    x1: Native | int,
    x2: Native | int,
    /,
    assume_unique: bool = False,
    invert: bool = False,
    **kwargs: Any,
) -> Native:
    first, second = portable.comparable(x1, x2)
    if first.dtype is INT32:
        require_signed_fit((x1, x2))
    is_short = any(type(n) is int and n <= _SHORT for n in (second.size, first.size))
    # JAX's searchsorted takes no symbolic length.
    if "method" not in kwargs and not is_short and type(second.size) is int:
        return _is_in_sorted(first, second, bool(invert))  # JAX's default is quadratic
    return jnp.isin(first, second, assume_unique, invert, **kwargs)
