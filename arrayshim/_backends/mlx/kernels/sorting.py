"""Sorting and searching. MLX's indices are uint32, and its sorts are always stable."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._core.types import Native
from ..backend import backend, declare

_xp = backend.xp


@declare.kernel
def _argsort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    if x.size == 0:
        return mx.zeros(x.shape, mx.int64)
    if not descending:
        return mx.argsort(mx.stop_gradient(x), axis).astype(mx.int64)
    # Reversing both before and after keeps ties in their order.
    order = _argsort(_xp.flip(x, axis=axis), axis, False, stable)
    return x.shape[axis] - 1 - _xp.flip(order, axis=axis)


@declare.kernel
def _sort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    if x.size == 0:
        return x.astype(x.dtype)
    if not descending:
        return mx.sort(x, axis)
    return _xp.flip(mx.sort(_xp.flip(x, axis=axis), axis), axis=axis)


@declare.kernel
def _nonzero(x: Native) -> tuple[Native, ...]:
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


@declare.kernel
def _searchsorted(x1: Native, x2: Native, side: str) -> Native:
    if x1.size == 0 or x2.size == 0:
        return mx.zeros(x2.shape, mx.int64)
    return _SEARCHES[side](mx.stop_gradient(x1), mx.stop_gradient(x2))
