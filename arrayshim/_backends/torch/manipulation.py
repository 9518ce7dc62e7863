"""Manipulation and indexing functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ..._assembly.fast_paths import with_option
from ..._core.shapes import along, broadcast_shapes, normalize_axis, require_possible
from ..._core.types import Axes, Native, Shape, Size
from .backend import PLAIN, backend, checked, declare
from .keywords import quick, with_own_keywords
from .private import are_transforms_active
from .unsigned import on_bits

# PyTorch's module `__getattr__` makes each look-up slow.
_own_cat, _own_stack = torch.cat, torch.stack
_own_reshape = torch.reshape
_any_concat, _any_stack, _any_take = map(with_own_keywords, ("concat", "stack", "take"))

declare.kernels(
    _broadcast_to=Tensor.expand,
    _concat=torch.cat,
    _flip=lambda x, axes: on_bits(torch.flip, x, axes),
    _moveaxis=torch.movedim,  # torch.moveaxis has no rule for vmap
    _permute_dims=torch.permute,
    _repeat=lambda x, count, axis: on_bits(torch.repeat_interleave, x, count, axis),
    _roll=lambda x, shift, axis: on_bits(torch.roll, x, shift, axis),
    _squeeze=lambda x, axes: x.squeeze(axes) if axes else x,
    _stack=torch.stack,
    _tile=lambda x, counts: on_bits(torch.tile, x, counts),
    _unstack=lambda x, axis, count: x.unbind(axis),
)
declare.fast_path("broadcast_to", with_option, Tensor.expand, option="shape", kind=tuple)
declare.fast_path("expand_dims", with_option, Tensor.unsqueeze, option="axis", kind=int)
declare.fast_path("permute_dims", with_option, torch.permute, option="axes", kind=tuple)


@declare.override
def broadcast_arrays(*arrays: Native) -> tuple[Native, ...]:
    return tuple(torch.broadcast_tensors(*arrays))


@declare.override
def concat(arrays: Sequence[Native], /, *, axis: int | None = 0, **kwargs: Any) -> Native:
    # Dynamo cannot catch an operator's error.
    if not (kwargs or is_dynamo_compiling()):
        try:
            if axis is None:
                return _own_cat([Tensor.flatten(x) for x in arrays])
            return _own_cat(arrays, axis) if axis else _own_cat(arrays)
        except Exception:  # PyTorch promotes as the lattice does, but not the unsigned dtypes
            pass
    return _any_concat(arrays, axis=axis, **kwargs)


@declare.override
def stack(arrays: Sequence[Native], /, axis: int = 0, **kwargs: Any) -> Native:
    if not (kwargs or is_dynamo_compiling()):  # as in `concat`
        try:
            return _own_stack(arrays) if axis == 0 else _own_stack(arrays, axis)
        except Exception:
            pass
    return _any_stack(arrays, axis=axis, **kwargs)


@declare.kernel
def _expand_dims(x: Native, axes: list[int]) -> Native:
    for axis in axes:
        x = x.unsqueeze(axis)
    return x


@declare.override
def flip(x: Native, /, *, axis: Axes = None) -> Native:
    if getattr(x, "dtype", None) in PLAIN:
        if axis is None and x.ndim == 1:
            return x.flip(0)
        if type(axis) is int and -x.ndim <= axis < x.ndim:
            return x.flip(axis)
    return checked.flip(x, axis=axis)


@declare.override
def moveaxis(
    x: Native, /, source: int | tuple[int, ...], destination: int | tuple[int, ...]
) -> Native:
    if type(source) is type(destination) is int and isinstance(x, Tensor):
        ndim = x.ndim
        if -ndim <= source < ndim and -ndim <= destination < ndim:
            return x.movedim(source, destination)
    return checked.moveaxis(x, source, destination)  # the two may come by keyword


@declare.kernel
def _reshape(x: Native, sizes: tuple[Size, ...], copy: bool | None) -> Native:
    """Only `copy=False` comes this way."""
    try:
        return x.view(sizes)
    except RuntimeError as error:
        raise ValueError(f"Cannot reshape {tuple(x.shape)} to {sizes} without a copy.") from error


@declare.override
def reshape(x: Native, /, shape: Shape, *, copy: bool | None = None) -> Native:
    if copy is not None and not copy:
        return checked.reshape(x, shape, copy=copy)
    try:
        if copy:
            return Tensor.clone(x, memory_format=torch.contiguous_format).view(shape)
        return _own_reshape(x, shape) if type(shape) is tuple else Tensor.reshape(x, shape)
    except Exception as error:
        declare.explain("reshape", error, x, shape)
        raise


@declare.override
def roll(x: Native, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Native:
    if type(shift) is int and getattr(x, "dtype", None) in PLAIN:
        if axis is None:
            return x.roll(shift)
        if type(axis) is int and -x.ndim <= axis < x.ndim:
            return x.roll(shift, axis)
    return checked.roll(x, shift, axis=axis)


@declare.kernel
def _repeat_by_counts(x: Native, counts: Native, axis: int) -> Native:
    counts = counts.long().expand(x.shape[axis])
    if backend.has_values(counts):  # PyTorch's sum of them wraps, and it then writes out of bounds
        require_possible(int(counts.abs().sum(dtype=torch.float32)))
    return on_bits(torch.repeat_interleave, x, counts, axis)


@quick
def repeat(x: Native, repeats: Native | int, /, *, axis: int | None = None) -> Native | None:
    if x.dtype not in PLAIN or not x.ndim:
        return None
    if type(repeats) is int:
        most = repeats
    elif repeats.dtype is torch.int64 and x.is_cpu:  # type: ignore[union-attr]
        most = repeats.max().item()  # type: ignore[union-attr]
    else:  # only the CPU's kernel raises for a negative count
        return None
    return x.repeat_interleave(repeats, axis) if 0 <= most < 2**16 else None


@quick
def tile(x: Native, repetitions: tuple[int, ...], /) -> Native | None:
    return x.tile(repetitions) if x.dtype in PLAIN and x.numel() else None


@quick
def squeeze(x: Native, /, axis: int | tuple[int, ...]) -> Native | None:
    return Tensor.squeeze(x, axis) if x.shape[axis] == 1 else None


@quick
def unstack(x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
    return x.unbind(axis)


@declare.kernel
def _take(x: Native, indices: Native, axis: int) -> Native:
    # Unlike index_select, indexing counts negative indices from the end.
    return on_bits(Tensor.__getitem__, x, along(axis, indices.long()) if axis else indices.long())


@declare.override
def take(x: Native, indices: Native, /, *, axis: int | None = None, **kwargs: Any) -> Native:
    is_plain = not (axis or kwargs) and x.ndim == 1 and x.dtype in PLAIN
    if is_plain and indices.dtype is torch.int64:
        # `take` is the quicker, but has no rule for vmap, and on CUDA no repeatable gradient.
        if x.is_cpu and not are_transforms_active():
            return x.take(indices)
        return x[indices]
    if type(axis) is int and not kwargs and indices.dtype is torch.int64:
        return _take(x, indices, normalize_axis(axis, x.ndim))
    return _any_take(x, indices, axis=axis, **kwargs)


@declare.kernel
def _take_along_axis(x: Native, indices: Native, axis: int) -> Native:
    # take_along_dim wraps an index that is out of range, whereas gather raises.
    indices = indices.long()
    indices = torch.where(indices < 0, indices + x.shape[axis], indices)
    others = [(*shape[:axis], 1, *shape[axis + 1 :]) for shape in (x.shape, indices.shape)]
    if others[0] == others[1]:
        return on_bits(torch.gather, x, axis, indices)
    shape = [-1 if i == axis else n for i, n in enumerate(broadcast_shapes(*others))]
    return on_bits(torch.gather, x.expand(shape), axis, indices.expand(shape))
