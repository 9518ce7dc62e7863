"""Indexing that stays within an array's memory, which MLX's own does not check.

A caller's indices have been checked, unless a transform hides their values. A read out of range
then gives the nearest element, and a write out of range is dropped.
"""

from __future__ import annotations

import contextlib
from typing import Any

import mlx.core as mx

from ...._core.shapes import along
from ...._core.types import Native
from ...._formulas.indexing import Indexing, Key
from .rules import with_new_axes
from .tracing import is_inside_transform, pinned_if_shapeless

_WHOLE = slice(None)


def _fitted(part: Any, size: int) -> Any:
    """MLX takes only 32-bit bounds, and miscounts when they lie beyond the axis."""
    if type(part) is not slice or (part.start is part.stop is None and part.step in (None, -1)):
        return part
    chosen = range(*part.indices(size))
    if len(chosen) < 2:
        return slice(chosen[0], chosen[0] + 1) if chosen else slice(0, 0)
    stop = chosen[-1] + (1 if chosen.step > 0 else -1)
    return slice(chosen[0], None if stop < 0 else stop, chosen.step)


def _fitted_key(x: Native, key: Key) -> Key:
    """The key without its Nones."""
    sizes = iter(x.shape)
    return tuple([_fitted(part, next(sizes)) for part in key if part is not None])


class MlxIndexing(Indexing):
    def sliced(self, x: Native, key: Key) -> Native:
        new_axes = key.count(None)
        if new_axes + key.count(_WHOLE) == len(key):
            result = x.astype(x.dtype)
        else:
            result = pinned_if_shapeless(x)[_fitted_key(x, key)]
        if not new_axes:
            return result
        kept = [part for part in key if not isinstance(part, int)]
        return with_new_axes(result, [axis for axis, part in enumerate(kept) if part is None])

    def in_range(self, indices: Native, size: Any) -> Native:
        if type(size) is not int:  # a shapeless graph counts it
            return mx.clip(indices, -size, size - 1)
        if size == 0 and indices.size:
            raise IndexError("An axis of size 0 has no element to index.")
        return mx.clip(indices, -size, max(size - 1, 0))

    def checked(self, indices: Native, size: Any) -> Native:
        if indices.dtype == mx.int64 or indices.dtype == mx.int32:
            return self.in_range(mx.stop_gradient(indices).astype(mx.int64), size)
        return super().checked(mx.stop_gradient(indices), size)

    def get_item(self, x: Native, key: Key) -> Native:
        if [1 for part in key if isinstance(part, mx.array)]:
            return super().get_item(pinned_if_shapeless(x), key)
        return self.sliced(x, key)

    def gather(self, x: Native, positions: Native) -> Native:
        self.backend.require_room((*positions.shape, *x.shape[1:]), x.dtype)
        if x.size == 0 or positions.size == 0:
            return mx.zeros((*positions.shape, *x.shape[1:]), x.dtype)
        if x.ndim == positions.ndim == 1 and not is_inside_transform():
            return mx.take_along_axis(x, positions, axis=0)  # which is several times as fast
        return mx.take(x, positions, axis=0)

    def scatter(self, x: Native, positions: Native, values: Native) -> Native:
        if positions.size == 0:
            return x
        # MLX scatters 8-byte elements on the CPU only.
        with mx.stream(mx.cpu) if x.itemsize == 8 else contextlib.nullcontext():
            return mx.put_along_axis(x, positions, values, axis=0)

    def set_item(self, x: Native, key: Key, value: Native) -> Native:
        self.backend.require_room(x.shape, x.dtype)
        x = pinned_if_shapeless(x)
        if not any(isinstance(part, mx.array) for part in key):
            return self._set_slice(x, key, value)
        # Each axis that has an index array gets a spare last place, for the writes out of range.
        whole = tuple([slice(size) for size in x.shape])
        parts, axis = [], 0
        for part in key:
            is_array = isinstance(part, mx.array)
            is_mask = is_array and part.dtype == mx.bool_
            if is_array and not is_mask:
                size, xp = x.shape[axis], self.xp
                fits = xp.greater_equal(part, -size) & xp.less(part, size)
                part = mx.where(fits, self.positions(part, size), size)
                spare = x[along(axis, slice(1))] if size else mx.sum(x, axis, keepdims=True)
                x = mx.concatenate([x, spare.astype(x.dtype)], axis)
            parts.append(part)
            axis += part.ndim if is_mask else part is not None
        result = super().set_item(x, tuple(parts), value)
        return self.sliced(result, whole)

    def _set_slice(self, x: Native, key: Key, value: Native) -> Native:
        shape = self.sliced(x, key).shape
        if value.ndim > len(shape):  # NumPy drops leading axes of size 1
            value = mx.squeeze(value, list(range(value.ndim - len(shape))))
        value = mx.broadcast_to(value, shape)
        if value.size == 0:
            return x
        if x.ndim == 0:
            return value.reshape(())
        result, fitted = x.astype(x.dtype), _fitted_key(x, key)
        result[fitted] = value.reshape(x[fitted].shape)
        return result
