"""Manipulation. Where Dask would return its argument, these return a new array object."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import dask.array as da
import numpy as np

from ...._assembly.own_arguments import own_keywords
from ...._core.shapes import along
from ...._core.types import Axes, Native, Size
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import as_array, backend, checked, declare, xp
from ..support.blocks import along_whole, blockwise, elementwise, on_cores
from ..support.chunks import WHOLE, align, from_tasks, known, pick_blocks, shape_of, task_name, tidy
from ..support.selection import sliced

Sizes = tuple[Size, ...]
_roll_by_slices = declare.default("_roll")

declare.own_arguments("broadcast_arrays broadcast_to", own=functools.partial(getattr, da))
declare.own_arguments("concat", "axis", own=lambda name: da.concatenate)
declare.own_arguments("stack", "axis", own=lambda name: da.stack)
declare.own_arguments("flip repeat", "axis")
declare.own_arguments("moveaxis", own=lambda name: da.moveaxis)


# Broadcasting


@declare.override
def broadcast_shapes(*shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
    return checked.broadcast_shapes(*[tuple(map(known, shape)) for shape in shapes])


@declare.kernel
def _broadcast_arrays(arrays: list[Native], shape: Sizes) -> tuple[Native, ...]:
    if not any(None in shape_of(x) for x in arrays):
        return tuple([_broadcast_to(x, shape) for x in arrays])
    return tuple(
        elementwise(functools.partial(tasks._broadcast_block, i), *arrays, dtype=x.dtype)
        for i, x in enumerate(arrays)
    )


@declare.kernel
def _broadcast_to(x: Native, sizes: Sizes) -> Native:
    x = _expand_dims(x, list(range(len(sizes) - x.ndim)))
    pairs = enumerate(zip(shape_of(x), sizes, strict=True))
    changed = {axis: new for axis, (old, new) in pairs if old != new}
    if None in changed.values():
        raise ValueError("An unknown size can only stand for one that the array has there.")
    kernel = functools.partial(tasks._stretch, tuple(map(changed.get, range(x.ndim))))
    return along_whole(kernel, x, changed)


# Joining and splitting


@declare.kernel
def _concat(arrays: list[Native], axis: int) -> Native:
    ndim = arrays[0].ndim
    others = [a for a in range(ndim) if a != axis]
    is_unsure = any(known(x.shape[a]) is None for x in arrays for a in others)

    def labels(label: Any) -> list[Any]:
        return [label if a == axis else a for a in range(ndim)]

    arrays, _ = align([(x, labels(f"own{i}")) for i, x in enumerate(arrays)], exact=others)
    if is_unsure:
        # Nothing else would notice blocks that do not line up.
        check, first = (
            functools.partial(tasks._same_across, axis),
            pick_blocks(arrays[0], axis, [0]),
        )
        arrays = [
            blockwise(check, range(ndim), (x, range(ndim)), (first, labels(WHOLE)), dtype=x.dtype)
            for x in arrays
        ]
    name, graph = task_name("concat", axis, [x.name for x in arrays]), {}
    chunks = [*arrays[0].chunks]
    chunks[axis] = ()
    for x in arrays:
        for index in np.ndindex(x.numblocks):
            moved = (*index[:axis], index[axis] + len(chunks[axis]), *index[axis + 1 :])
            graph[name, *moved] = (x.name, *index)
        chunks[axis] += x.chunks[axis]
    return tidy(from_tasks(name, graph, chunks, arrays[0].dtype, *arrays))


@declare.kernel
def _unstack(x: Native, axis: int, count: int) -> tuple[Native, ...]:
    x = tidy(x)
    return tuple([x[along(axis, i)] for i in range(count)])


# Axes


@declare.kernel
def _expand_dims(x: Native, axes: list[int]) -> Native:
    if not axes:
        return x.copy()
    kernel, labels = functools.partial(np.expand_dims, axis=tuple(axes)), range(x.ndim + len(axes))
    kept = [a for a in labels if a not in axes]
    return blockwise(kernel, labels, (x, kept), dtype=x.dtype, chunks=dict.fromkeys(axes, (1,)))


def _ones(sizes: Sizes) -> tuple[int, ...]:
    return tuple([axis for axis, size in enumerate(sizes) if size == 1])


@declare.override
def squeeze(x: Native, /, axis: Axes = None) -> Native:
    x = as_array(x)
    return checked.squeeze(x, _ones(x.shape) if axis is None else axis)


@declare.kernel
def _squeeze(x: Native, axes: tuple[int, ...]) -> Native:
    if not axes:
        return x.copy()
    labels = [WHOLE if a in axes else a for a in range(x.ndim)]
    kept = [a for a in labels if a is not WHOLE]
    return blockwise(functools.partial(np.squeeze, axis=axes), kept, (x, labels), dtype=x.dtype)


@declare.kernel
def _permute_dims(x: Native, axes: tuple[int, ...]) -> Native:
    kernel = functools.partial(np.transpose, axes=axes)
    return blockwise(kernel, axes, (x, range(x.ndim)), dtype=x.dtype)


declare.own_arguments("reshape", to_kernels=True)
declare.convert(
    "reshape", shape=lambda s: tuple([-1 if n is None else n for n in backend.as_sizes(s)])
)


def _reshape_unknown(x: Native, shape: tuple[int, ...]) -> Native:
    own = shape_of(x)
    kernel = functools.partial(eager.reshape, shape=shape)
    if shape[:1] == (-1,):
        row = math.prod(shape[1:])
        if None not in own[1:] and math.prod(own[1:]) % row == 0:
            kernel = functools.partial(tasks._reshape_rows, shape[1:], math.prod(own[1:]) // row)
        if kernel.func is tasks._reshape_rows or row == 1:  # each block gives whole rows
            chunks = {0: np.nan} | {a: (size,) for a, size in enumerate(shape) if a}
            rows = (x, [0] + [WHOLE] * (x.ndim - 1))
            return blockwise(kernel, range(len(shape)), rows, dtype=x.dtype, chunks=chunks)
    return on_cores(kernel, [(x, x.ndim)], ([None if n == -1 else n for n in shape], x.dtype))[0]


@declare.kernel
def _reshape(x: Native, sizes: Sizes, copy: bool | None) -> Native:
    x = tidy(x)
    if None in shape_of(x):
        return _reshape_unknown(x, sizes)
    if sizes == x.shape:
        return x.copy()
    if x.size == 0:
        return xp.empty(sizes, dtype=x.dtype)
    if x.npartitions == 1:
        kernel = functools.partial(eager.reshape, shape=sizes)
        return on_cores(kernel, [(x, x.ndim)], (sizes, x.dtype))[0]
    # Dask mishandles axes of size 1, and can only merge or split the others.
    x, plain = xp.squeeze(x, _ones(x.shape)), tuple([size for size in sizes if size != 1])
    try:
        x = da.reshape(x, plain, **own_keywords())
    except NotImplementedError:
        x = da.reshape(da.reshape(x, (-1,)), plain, **own_keywords())
    return xp.expand_dims(x, _ones(sizes))


# Order and repetition


@declare.kernel
def _flip(x: Native, axes: tuple[int, ...]) -> Native:
    return sliced(x, dict.fromkeys(axes, slice(None, None, -1)))


@declare.override
def roll(x: Native, /, shift: int | tuple[int, ...], axis: Axes = None) -> Native:
    x = as_array(x)
    if axis is None and None in (shape := shape_of(x)):  # flattening would lose that shape
        return along_whole(functools.partial(np.roll, shift=shift), x, dict(enumerate(shape)))
    return checked.roll(x, shift, axis=axis)


@declare.kernel
def _roll(x: Native, shift: Size, axis: int) -> Native:
    size, shift = known(x.shape[axis]), operator.index(shift)
    if size and x.numblocks[axis] > 1:
        return _roll_by_slices(x, shift, axis)
    return along_whole(functools.partial(np.roll, shift=shift, axis=axis), x, {axis: size})


@declare.kernel
def _repeat(x: Native, count: Size, axis: int) -> Native:
    x, labels, count = tidy(x), range(x.ndim), operator.index(count)
    chunks = {axis: tuple([size * count if count else 0 for size in x.chunks[axis]])}
    kernel = functools.partial(np.repeat, repeats=count, axis=axis)
    return tidy(blockwise(kernel, labels, (x, labels), dtype=x.dtype, chunks=chunks))


@declare.kernel
def _repeat_by_counts(x: Native, counts: Native, axis: int) -> Native:
    labels = range(x.ndim)
    exact = [axis] if x.shape[axis] == 1 else []  # only the counts may broadcast
    operands = (x, labels), (counts if counts.ndim else xp.reshape(counts, (1,)), [axis])
    kernel = functools.partial(eager.repeat, axis=axis)
    return blockwise(kernel, labels, *operands, dtype=x.dtype, chunks={axis: np.nan}, exact=exact)


@declare.kernel
def _tile(x: Native, counts: Sizes) -> Native:
    x = tidy(x).copy()
    for axis, count in enumerate(counts):
        if count == 0:
            x = sliced(x, {axis: slice(0, 0)})
        elif count != 1 and x.numblocks[axis] > 1:
            x = _concat([x] * count, axis)
        elif count > 1:
            kernel = functools.partial(
                np.tile, reps=[count if a == axis else 1 for a in range(x.ndim)]
            )
            x = along_whole(kernel, x, {axis: known(x.shape[axis] * count)})
    return x
