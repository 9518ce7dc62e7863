"""Manipulation and indexing functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch._C import _are_functorch_transforms_active
from torch.compiler import is_dynamo_compiling

from ..._core.shapes import along, normalize_axes, normalize_axis, required_axis
from ..._core.shapes import broadcast_shapes as broadcast_shapes
from ..._core.types import Axes, Native, Shape
from ..._formulas.portable import Portable
from .backend import backend, dtypes, with_keywords
from .unsigned import SIGNED, on_bits

_portable = Portable(backend)
# PyTorch's module `__getattr__` makes each look-up slow.
_cat, _permute, _reshape, _stack = torch.cat, torch.permute, torch.reshape, torch.stack


def _promoted(arrays: Sequence[Native]) -> Sequence[Native]:
    if not arrays:
        raise ValueError("At least one array is needed to join.")
    dtype = arrays[0].dtype
    for x in arrays[1:]:
        if x.dtype is not dtype:
            return _portable.promote(*arrays)
    return arrays


def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    """Broadcast arrays against each other."""
    return tuple(torch.broadcast_tensors(*arrays))


def broadcast_to(x: Native, /, shape: Shape) -> Native:
    """Broadcast an array to a shape."""
    return x.expand(shape)


def concat(arrays: Sequence[Native], /, *, axis: int | None = 0, **kwargs: Any) -> Native:
    """Join arrays along an existing axis, or flattened."""
    if axis is None:
        arrays, axis = [x.reshape(-1) for x in arrays], 0
    if not (kwargs or is_dynamo_compiling()):  # which cannot catch an operator's error
        try:
            return _cat(arrays, axis) if axis else _cat(arrays)
        except RuntimeError:  # PyTorch promotes as the lattice does, but not the unsigned dtypes
            pass
    return _cat(_promoted(arrays), axis, **kwargs)


def stack(arrays: Sequence[Native], /, axis: int = 0, **kwargs: Any) -> Native:
    """Join arrays along a new axis."""
    if not (kwargs or is_dynamo_compiling()):  # as in `concat`
        try:
            return _stack(arrays) if axis == 0 else _stack(arrays, axis)
        except RuntimeError:
            pass
    return _stack(_promoted(arrays), kwargs.pop("dim", axis), **kwargs)


def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Insert axes of size 1."""
    if type(axis) is int:
        return x.unsqueeze(axis) if axis else x[None]
    count = len(axis) if isinstance(axis, Sequence) else 1
    for one in sorted(normalize_axes(axis, x.ndim + count)):
        x = x.unsqueeze(one)
    return x


def flip(x: Native, /, *, axis: Axes = None) -> Native:
    """Reverse the order of elements along some axes."""
    if axis is None and x.ndim == 1 and x.dtype not in SIGNED:
        return x.flip(0)
    return on_bits(torch.flip, x, normalize_axes(axis, x.ndim))


def moveaxis(
    x: Native, /, source: int | tuple[int, ...], destination: int | tuple[int, ...]
) -> Native:
    """Move axes to new positions."""
    # torch.moveaxis has no rule for vmap.
    return x.movedim(normalize_axes(source, x.ndim), normalize_axes(destination, x.ndim))


def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    """Reorder the axes."""
    return _permute(x, axes)


def repeat(x: Native, repeats: int | Native, /, *, axis: int | None = None) -> Native:
    """Repeat each element along an axis, or of the flattened array."""
    if isinstance(repeats, Tensor):
        repeats = repeats.to(torch.int64)
    axis = None if axis is None else normalize_axis(axis, x.ndim)
    return on_bits(torch.repeat_interleave, x, repeats, axis)


def reshape(x: Native, /, shape: Shape, *, copy: bool | None = None) -> Native:
    """Give the same elements a new shape."""
    if copy is None:
        return _reshape(x, shape) if type(shape) is tuple else x.reshape(shape)
    if copy:
        return x.clone(memory_format=torch.contiguous_format).view(shape)
    try:
        return x.view(shape)
    except RuntimeError as error:
        raise ValueError(f"Cannot reshape {tuple(x.shape)} to {shape} without a copy.") from error


def roll(x: Native, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Native:
    """Shift elements cyclically."""
    if axis is None:
        return on_bits(torch.roll, x, shift)
    axes = [normalize_axis(a, x.ndim) for a in (axis if isinstance(axis, Sequence) else [axis])]
    shifts = shift if isinstance(shift, Sequence) else [shift] * len(axes)
    return on_bits(torch.roll, x, shifts, axes) if axes else x.clone()


def squeeze(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Remove axes of size 1."""
    axes = normalize_axes(axis, x.ndim)
    for one in axes:
        if x.shape[one] != 1:  # PyTorch ignores such an axis
            raise ValueError(f"squeeze() cannot remove axis {one}, of size {x.shape[one]}.")
    return x.squeeze(axes) if axes else x


def tile(x: Native, repetitions: tuple[int, ...], /) -> Native:
    """Repeat the whole array along each axis."""
    return on_bits(torch.tile, x, repetitions)


def unstack(x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
    """Split an array into its slices along an axis."""
    return x.unbind(normalize_axis(axis, x.ndim))


def _require_integers(function: str, indices: Native) -> Native:
    if indices.dtype not in dtypes.integral:
        raise TypeError(f"{function}() needs integer indices, not {indices.dtype}.")
    return indices if indices.dtype is torch.int64 else indices.to(torch.int64)


def take(x: Native, indices: Native, /, *, axis: int | None = None, **kwargs: Any) -> Native:
    """Select elements along an axis."""
    if kwargs:
        return with_keywords(lambda *xs: take(*xs, axis=axis), torch.take, x, indices, **kwargs)
    if not axis and x.ndim == 1 and indices.dtype is torch.int64 and x.dtype not in SIGNED:
        # `take` is the quicker, but has no rule for vmap, and on CUDA no repeatable gradient.
        return (
            x.take(indices) if x.is_cpu and not _are_functorch_transforms_active() else x[indices]
        )
    axis, indices = required_axis(axis, x.ndim), _require_integers("take", indices)
    # Unlike index_select, indexing counts negative indices from the end.
    return on_bits(Tensor.__getitem__, x, along(axis, indices) if axis else indices)


def take_along_axis(x: Native, indices: Native, /, *, axis: int = -1) -> Native:
    """Select elements along an axis, with indices for each position of the other axes."""
    if indices.ndim != x.ndim:
        raise ValueError(f"take_along_axis() needs {x.ndim}-d indices, not {indices.ndim}-d.")
    axis, indices = normalize_axis(axis, x.ndim), _require_integers("take_along_axis", indices)
    # take_along_dim wraps an index that is out of range, whereas gather raises.
    indices = torch.where(indices < 0, indices + x.shape[axis], indices)
    others = [(*a.shape[:axis], 1, *a.shape[axis + 1 :]) for a in (x, indices)]
    shape = [-1 if i == axis else n for i, n in enumerate(broadcast_shapes(*others))]
    return on_bits(torch.gather, x.expand(shape), axis, indices.expand(shape))
