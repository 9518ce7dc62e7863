"""Manipulation and selection, for shapes that may have unknown dimensions."""

from __future__ import annotations

from ...._core.shapes import known
from ...._core.types import Native, Size
from ..backend import declare, indexing
from ..support.graph import constant, declared, node, op, shape_array, sizes

Sizes = tuple[Size, ...]

declare.kernels(_take_along_axis=indexing.take_along_axis)


@declare.kernel
def _broadcast_to(x: Native, sizes: Sizes) -> Native:
    return declared(node(op.expand, x, shape_array(sizes)), known(sizes))


@declare.kernel
def _broadcast_arrays(arrays: list[Native], shape: Sizes) -> tuple[Native, ...]:
    if None not in shape:
        return tuple([_broadcast_to(x, shape) for x in arrays])
    common = arrays[0]
    for x in arrays[1:]:
        common = node(op.expand, common, node(op.shape, x))
    return tuple([declared(node(op.expand, x, node(op.shape, common)), shape) for x in arrays])


@declare.kernel
def _concat(arrays: list[Native], axis: int) -> Native:
    return node(op.concat, arrays, axis=axis)


@declare.kernel
def _unstack(x: Native, axis: int, count: int) -> tuple[Native, ...]:
    return tuple([node(op.gather, x, constant(i), axis=axis) for i in range(count)])


@declare.kernel
def _expand_dims(x: Native, axes: list[int]) -> Native:
    return node(op.unsqueeze, x, constant(axes)) if axes else x.copy()


@declare.kernel
def _squeeze(x: Native, axes: tuple[int, ...]) -> Native:
    return node(op.squeeze, x, constant(sorted(axes))) if axes else x.copy()


@declare.kernel
def _permute_dims(x: Native, axes: tuple[int, ...]) -> Native:
    return x.copy() if axes == tuple(range(x.ndim)) else node(op.transpose, x, perm=axes)


@declare.kernel
def _reshape(x: Native, sizes: Sizes, copy: bool | None) -> Native:
    result = node(op.reshape, x, shape_array(sizes), allowzero=1)
    return declared(result, [None if n == -1 else n for n in known(sizes)])


@declare.kernel
def _tile(x: Native, counts: Sizes) -> Native:
    return x.copy() if set(known(counts)) <= {1} else node(op.tile, x, shape_array(counts))


@declare.kernel
def _take(x: Native, indices: Native, axis: int) -> Native:
    return node(op.gather, x, indexing.positions(indices, sizes(x)[axis]), axis=axis)
