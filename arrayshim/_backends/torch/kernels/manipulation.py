"""Manipulation and indexing functions."""

from __future__ import annotations

import torch
from torch import Tensor

from ...._core.shapes import along, broadcast_shapes, require_possible
from ...._core.types import Native, Size
from ..backend import backend, declare
from ..support.unsigned import on_bits
from .keywords import take_keywords

declare.kernels(
    _broadcast_arrays=lambda arrays, shape: tuple(torch.broadcast_tensors(*arrays)),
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
take_keywords("concat moveaxis repeat squeeze take tile unstack")
take_keywords("stack", "axis")


@declare.kernel
def _expand_dims(x: Native, axes: list[int]) -> Native:
    for axis in axes:
        x = x.unsqueeze(axis)
    return x


@declare.kernel
def _reshape(x: Native, sizes: tuple[Size, ...], copy: bool | None) -> Native:
    if copy is None:
        return x.reshape(sizes)
    try:
        return (x.clone(memory_format=torch.contiguous_format) if copy else x).view(sizes)
    except RuntimeError as error:
        raise ValueError(f"Cannot reshape {tuple(x.shape)} to {sizes} without a copy.") from error


@declare.kernel
def _repeat_by_counts(x: Native, counts: Native, axis: int) -> Native:
    counts = counts.long().expand(x.shape[axis])
    if backend.has_values(counts):  # PyTorch's sum of them wraps, and it then writes out of bounds
        require_possible(int(counts.abs().sum(dtype=torch.float32)))
    return on_bits(torch.repeat_interleave, x, counts, axis)


@declare.kernel
def _take(x: Native, indices: Native, axis: int) -> Native:
    # Unlike index_select, indexing counts negative indices from the end.
    return on_bits(Tensor.__getitem__, x, along(axis, indices.long()) if axis else indices.long())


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
