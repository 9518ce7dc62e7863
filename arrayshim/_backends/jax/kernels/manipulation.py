"""Manipulation, indexing, searching, sorting and sets."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ...._core.lattice import SCALAR_RANK
from ...._core.shapes import require_possible
from ...._core.types import Native
from ..backend import as_index, backend, declare, portable, possible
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


# JAX ignores `copy`.
declare.native(jnp, "reshape", unless=lambda *_, copy=None, **__: copy)
declare.kernels(_reshape=lambda x, sizes, copy: jnp.array(x.reshape(sizes), copy=True))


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


declare.native(jnp, "broadcast_arrays broadcast_to")
declare.convert("broadcast_arrays", result=tuple)
declare.convert("broadcast_to", shape=possible)
declare.native(
    jnp,
    "broadcast_shapes",
    unless=lambda *shapes: any(n is None for s in shapes if isinstance(s, Sequence) for n in s),
)
# JAX takes a destination that is named twice, and no negative axis in `permute_dims`.
declare.native(jnp, "moveaxis", unless=lambda x, source, destination: type(destination) is not int)
declare.kernels(_permute_dims=lambda x, axes: jnp.permute_dims(x, axes))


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


# JAX takes booleans for zeros and ones.
declare.native(
    jnp, "take", "axis", unless=lambda x, i, axis=None: getattr(i, "dtype", None) is _BOOL
)
declare.native(jnp, "take_along_axis", "axis", unless=lambda x, i, **options: not options)
declare.kernels(_take_along_axis=lambda x, indices, axis: jnp.take_along_axis(x, indices, axis))
declare.convert("take take_along_axis", indices=as_index)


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
