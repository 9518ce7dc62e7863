"""Sorting, searching and set functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import mlx.core as mx

from ..._core.naming import named
from ..._core.shapes import normalize_axis
from ..._core.types import Native, Scalar
from ..._formulas.sets import SetFunctions
from .backend import backend
from .manipulation import flip, take

_sets = SetFunctions(backend)

isin = _sets.isin
unique_all = _sets.unique_all
unique_counts = _sets.unique_counts
unique_inverse = _sets.unique_inverse
unique_values = _sets.unique_values


def argsort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Native:
    """The indices that sort along an axis. The sort is always stable."""
    axis, x = normalize_axis(axis, x.ndim), mx.stop_gradient(x)
    if x.size == 0:
        return mx.zeros(x.shape, mx.int64)
    if not descending:
        return mx.argsort(x, axis).astype(mx.int64)
    # Reversing both before and after keeps ties in their order.
    return x.shape[axis] - 1 - flip(argsort(flip(x, axis=axis), axis=axis), axis=axis)


def sort(x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Native:
    """Sort along an axis. The sort is always stable."""
    axis = normalize_axis(axis, x.ndim)
    if x.size == 0:
        return x.astype(x.dtype)
    return flip(mx.sort(flip(x, axis=axis), axis), axis=axis) if descending else mx.sort(x, axis)


def _place_of_extreme(name: str) -> Callable[..., Native]:
    own = getattr(mx, name)

    def function(x: Native, /, *, axis: int | None = None, keepdims: bool = False) -> Native:
        axis = None if axis is None else normalize_axis(axis, x.ndim)
        if x.size == 0 and axis is not None and x.shape[axis]:  # MLX raises
            return mx.zeros(mx.sum(x, axis, keepdims).shape, mx.int64)
        return own(mx.stop_gradient(x), axis, keepdims).astype(mx.int64)

    return named(name, function)


argmax = _place_of_extreme("argmax")
argmin = _place_of_extreme("argmin")


def nonzero(x: Native, /) -> tuple[Native, ...]:
    """The indices of the elements that are not zero. This evaluates `x`."""
    if x.ndim == 0:
        raise ValueError("nonzero() needs at least one dimension.")
    chosen = mx.flatten(mx.stop_gradient(x).astype(mx.bool_)).astype(mx.int32)
    count = backend.evaluated("nonzero(), a unique function or a mask", mx.sum(chosen))
    if count == 0:
        return tuple([mx.zeros(0, mx.int64) for _ in x.shape])
    flat = mx.searchsorted(mx.cumsum(chosen), mx.arange(count), side="right").astype(mx.int64)
    indices = []
    for size in x.shape[:0:-1]:
        flat, index = flat // size, flat % size
        indices.append(index)
    return (flat, *indices[::-1])


def _bisect(ordered: Native, values: Native, side: str) -> Native:
    def precedes(a: Native, b: Native) -> Native:
        return mx.logical_or(a < b, mx.logical_and(mx.isnan(b), ~mx.isnan(a)))

    count = mx.zeros(values.shape, mx.int64)
    for power in reversed(range(ordered.size.bit_length())):
        trial = count + mx.minimum(2**power, ordered.size - count)
        last = mx.take(ordered, trial - 1)
        is_before = precedes(last, values) if side == "left" else ~precedes(values, last)
        count = mx.where(is_before, trial, count)
    return count


def _search_from(side: str) -> Callable[[Native, Native], Native]:
    @mx.custom_function
    def search(ordered: Native, values: Native) -> Native:
        return mx.searchsorted(ordered, values, side=side).astype(mx.int64)

    @search.vmap
    def search_each(arrays: Any, axes: Any) -> tuple[Native, int]:
        # MLX's own cannot be mapped over the sorted array.
        return mx.vmap(lambda *one: _bisect(*one, side), tuple(axes))(*arrays), 0  # type: ignore[call-arg]

    return search


_SEARCHES = {side: _search_from(side) for side in ("left", "right")}


def searchsorted(
    x1: Native,
    x2: Native | Scalar,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: Native | None = None,
) -> Native:
    """Where the elements of `x2` would go in the sorted array `x1`."""
    if side not in _SEARCHES:
        raise ValueError(f"searchsorted() needs side 'left' or 'right', not {side!r}.")
    if x1.ndim != 1:
        raise ValueError(f"searchsorted() searches a 1-d array, not a {x1.ndim}-d one.")
    x1, x2 = _sets.comparable(x1 if sorter is None else take(x1, sorter), x2)
    if x1.size == 0 or x2.size == 0:
        return mx.zeros(x2.shape, mx.int64)
    return _SEARCHES[side](mx.stop_gradient(x1), mx.stop_gradient(x2))
