"""Manipulation. Where Dask would return its argument, these return a new array object."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np

from ..._core.shapes import along, as_shape, normalize_axes, normalize_axis, require_possible
from ..._core.shapes import broadcast_shapes as _broadcast_shapes
from ..._core.types import Axes, Native, Shape
from ..._formulas.portable import Portable
from ..numpy.namespace import xp as eager
from .backend import as_dask, backend
from .blocks import along_whole, blockwise, elementwise, on_cores
from .chunks import (
    WHOLE,
    align,
    from_tasks,
    known,
    pick_blocks,
    shape_of,
    task_name,
    tidy,
)
from .indexing import sliced

_xp, _portable = backend.xp, Portable(backend)


def broadcast_shapes(*shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
    """The shape that these broadcast to. None, or Dask's NaN, is an unknown size."""
    return _broadcast_shapes(*[tuple(map(known, shape)) for shape in shapes])


def _broadcast_block(position: int, *blocks: Any) -> Any:
    return np.broadcast_arrays(*blocks)[position]


def broadcast_arrays(*arrays: Native, **kwargs: Any) -> tuple[Native, ...]:
    """The arrays, broadcast to one shape."""
    if kwargs:
        return tuple(da.broadcast_arrays(*arrays, **kwargs))
    arrays = tuple(map(as_dask, arrays))
    shapes = [shape_of(x) for x in arrays]
    shape = _broadcast_shapes(*shapes)
    if not any(None in one for one in shapes):
        return tuple([broadcast_to(x, shape) for x in arrays])
    return tuple(
        elementwise(functools.partial(_broadcast_block, i), *arrays, dtype=x.dtype)
        for i, x in enumerate(arrays)
    )


def _stretch(shape: tuple[int | None, ...], block: Any) -> Any:
    return np.broadcast_to(block, [block.shape[a] if n is None else n for a, n in enumerate(shape)])


def broadcast_to(x: Native, /, shape: tuple[Any, ...], *args: Any, **kwargs: Any) -> Native:
    """Broadcast to a shape. An unknown size in it stands for the one that `x` has there."""
    if args or kwargs:
        return da.broadcast_to(x, shape, *args, **kwargs)
    x = as_dask(x)
    shape = tuple(map(known, shape if isinstance(shape, Sequence) else (shape,)))
    as_shape([size for size in shape if size is not None])
    error = ValueError(f"An array of shape {shape_of(x)} cannot be broadcast to {shape}.")
    if len(shape) < x.ndim:
        raise error
    x = expand_dims(x, tuple(range(len(shape) - x.ndim)))
    sizes = {
        a: new for a, (old, new) in enumerate(zip(shape_of(x), shape, strict=True)) if old != new
    }
    if any(new is None or known(x.shape[a]) not in (1, None) for a, new in sizes.items()):
        raise error
    return along_whole(functools.partial(_stretch, tuple(map(sizes.get, range(x.ndim)))), x, sizes)


def _same_across(axis: int, block: Any, other: Any) -> Any:
    if any(
        n != m for a, (n, m) in enumerate(zip(block.shape, other.shape, strict=True)) if a != axis
    ):
        raise ValueError("The arrays to join turned out to differ in size.")
    return block


def concat(arrays: Sequence[Native], /, axis: int | None = 0, *args: Any, **kwargs: Any) -> Native:
    """Join arrays along an axis, or flattened."""
    if args or kwargs:
        return da.concatenate(arrays, axis, *args, **kwargs)
    if not len(arrays):
        raise ValueError("Need at least one array to join.")
    arrays = _portable.promote(*map(as_dask, arrays))
    if axis is None:
        arrays, axis = [reshape(x, (-1,)) for x in arrays], 0
    ndim, shapes = arrays[0].ndim, [shape_of(x) for x in arrays]
    axis = normalize_axis(axis, ndim)
    others = [a for a in range(ndim) if a != axis]
    if {*map(len, shapes)} != {ndim} or any(
        len({s[a] for s in shapes} - {None}) > 1 for a in others
    ):
        raise ValueError(f"Arrays of shapes {shapes} cannot be joined along axis {axis}.")

    def labels(label: Any) -> list[Any]:
        return [label if a == axis else a for a in range(ndim)]

    arrays, _ = align([(x, labels(f"own{i}")) for i, x in enumerate(arrays)], exact=others)
    if any(shape[a] is None for shape in shapes for a in others):
        # Nothing else would notice blocks that do not line up.
        check, first = functools.partial(_same_across, axis), pick_blocks(arrays[0], axis, [0])
        arrays = [
            blockwise(check, range(ndim), (x, range(ndim)), (first, labels(WHOLE)), dtype=x.dtype)
            for x in arrays
        ]
    name, tasks, chunks = (
        task_name("concat", axis, [x.name for x in arrays]),
        {},
        [*arrays[0].chunks],
    )
    chunks[axis] = ()
    for x in arrays:
        for index in np.ndindex(x.numblocks):
            moved = (*index[:axis], index[axis] + len(chunks[axis]), *index[axis + 1 :])
            tasks[name, *moved] = (x.name, *index)
        chunks[axis] += x.chunks[axis]
    return tidy(from_tasks(name, tasks, chunks, arrays[0].dtype, *arrays))


def stack(arrays: Sequence[Native], /, axis: int = 0, *args: Any, **kwargs: Any) -> Native:
    """Join arrays along a new axis."""
    if args or kwargs:
        return da.stack(arrays, axis, *args, **kwargs)
    return concat([expand_dims(x, operator.index(axis)) for x in arrays], axis)


def unstack(x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
    """Split into the arrays along an axis, whose size must be known."""
    x = as_dask(x)
    axis = normalize_axis(axis, x.ndim)
    if (size := known(x.shape[axis])) is None:
        raise ValueError(
            f"unstack() needs the size of axis {axis}, which is unknown. "
            "Call compute_chunk_sizes() on the Dask array first."
        )
    x = tidy(x)
    return tuple([x[along(axis, i)] for i in range(size)])


def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    """Insert axes of size 1."""
    x = as_dask(x)
    ndim = x.ndim + (len(axis) if isinstance(axis, Sequence) else 1)
    if not (axes := normalize_axes(axis, ndim)):
        return x.copy()
    kernel = functools.partial(np.expand_dims, axis=axes)
    kept = [a for a in range(ndim) if a not in axes]
    return blockwise(
        kernel, range(ndim), (x, kept), dtype=x.dtype, chunks=dict.fromkeys(axes, (1,))
    )


def squeeze(x: Native, /, axis: Axes = None) -> Native:
    """Remove axes of size 1."""
    x = as_dask(x)
    if axis is None:
        axis = tuple([a for a, size in enumerate(x.shape) if size == 1])
    if not (axes := normalize_axes(axis, x.ndim)):
        return x.copy()
    if any(known(x.shape[a]) not in (1, None) for a in axes):
        raise ValueError(f"squeeze() needs size 1 along {axes}, but the shape is {shape_of(x)}.")
    labels = [WHOLE if a in axes else a for a in range(x.ndim)]
    kept = [a for a in labels if a is not WHOLE]
    return blockwise(functools.partial(np.squeeze, axis=axes), kept, (x, labels), dtype=x.dtype)


def flip(x: Native, /, axis: Axes = None) -> Native:
    """Reverse the order along some axes."""
    x = as_dask(x)
    return sliced(x, dict.fromkeys(normalize_axes(axis, x.ndim), slice(None, None, -1)))


def permute_dims(x: Native, /, axes: tuple[int, ...]) -> Native:
    """Reorder the axes."""
    x = as_dask(x)
    if len(axes := normalize_axes(axes, x.ndim)) != x.ndim:
        raise ValueError(f"permute_dims() needs all {x.ndim} axes, not {axes}.")
    kernel = functools.partial(np.transpose, axes=axes)
    return blockwise(kernel, axes, (x, range(x.ndim)), dtype=x.dtype)


def matrix_transpose(x: Native, /) -> Native:
    """Swap the last two axes."""
    return moveaxis(x, -2, -1)


def moveaxis(
    x: Native, /, source: int | tuple[int, ...], destination: int | tuple[int, ...]
) -> Native:
    """Move some axes to new positions."""
    x = as_dask(x)
    sources, destinations = normalize_axes(source, x.ndim), normalize_axes(destination, x.ndim)
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for position, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(position, axis)
    return permute_dims(x, tuple(order))


def repeat(x: Native, /, repeats: int | Native, axis: int | None = None) -> Native:
    """Repeat each element along an axis, or of the flattened array."""
    x, axis = (reshape(x, (-1,)), 0) if axis is None else (tidy(as_dask(x)), axis)
    axis, labels = normalize_axis(axis, x.ndim), range(x.ndim)
    if isinstance(repeats, int | np.integer):
        count = as_shape(int(repeats))[0]
        require_possible((*x.shape, count))
        chunks = {axis: tuple([size * count if count else 0 for size in x.chunks[axis]])}
        kernel = functools.partial(np.repeat, repeats=count, axis=axis)
        return tidy(blockwise(kernel, labels, (x, labels), dtype=x.dtype, chunks=chunks))
    counts = reshape(repeats, (-1,))
    if counts.dtype not in backend.dtypes.integral:
        raise TypeError(f"repeat() needs integer counts, not {counts.dtype}.")
    exact = [axis] if x.shape[axis] == 1 else []  # only the counts may broadcast
    kernel, operands = functools.partial(eager.repeat, axis=axis), [(x, labels), (counts, [axis])]
    return blockwise(kernel, labels, *operands, dtype=x.dtype, chunks={axis: np.nan}, exact=exact)


def _reshape_rows(row: tuple[int, ...], count: int, block: Any) -> Any:
    return block.reshape(len(block) * count, *row)


def _reshape_unknown(x: Native, shape: tuple[int, ...]) -> Native:
    own = shape_of(x)
    kernel = functools.partial(eager.reshape, shape=shape)
    if shape[:1] == (-1,):
        row = math.prod(shape[1:])
        if None not in own[1:] and math.prod(own[1:]) % row == 0:
            kernel = functools.partial(_reshape_rows, shape[1:], math.prod(own[1:]) // row)
        if kernel.func is _reshape_rows or row == 1:  # each block gives whole rows
            chunks = {0: np.nan} | {a: (size,) for a, size in enumerate(shape) if a}
            rows = (x, [0] + [WHOLE] * (x.ndim - 1))
            return blockwise(kernel, range(len(shape)), rows, dtype=x.dtype, chunks=chunks)
    return on_cores(kernel, [(x, x.ndim)], ([None if n == -1 else n for n in shape], x.dtype))[0]


def reshape(x: Native, /, shape: Shape, *, copy: bool | None = None, **kwargs: Any) -> Native:
    """Give the same elements a new shape. An unknown size in it counts as -1."""
    x = tidy(as_dask(x))
    sizes = shape if isinstance(shape, Sequence) else (shape,)
    shape = tuple([-1 if known(size) is None else operator.index(size) for size in sizes])
    if shape.count(-1) > 1 or min(shape, default=0) < -1 or {0, -1} <= set(shape):
        raise ValueError(f"reshape() cannot work out the shape {shape}.")
    if None in shape_of(x):
        return _reshape_unknown(x, shape)
    shape = np.broadcast_to(False, x.shape).reshape(shape).shape  # takes no memory
    if shape == x.shape:
        return x.copy()
    if x.size == 0:
        return _xp.empty(shape, dtype=x.dtype)
    if x.npartitions == 1:
        kernel = functools.partial(eager.reshape, shape=shape)
        return on_cores(kernel, [(x, x.ndim)], (shape, x.dtype))[0]
    # Dask mishandles axes of size 1, and can only merge or split the others.
    x, plain = squeeze(x), tuple([size for size in shape if size != 1])
    try:
        x = da.reshape(x, plain, **kwargs)
    except NotImplementedError:
        x = da.reshape(da.reshape(x, (-1,)), plain, **kwargs)
    return expand_dims(x, tuple([axis for axis, size in enumerate(shape) if size == 1]))


def roll(x: Native, /, shift: int | tuple[int, ...], axis: Axes = None) -> Native:
    """Shift elements cyclically."""
    x = as_dask(x)
    shape = shape_of(x)
    if axis is None and None in shape:
        return along_whole(functools.partial(np.roll, shift=shift), x, dict(enumerate(shape)))
    if axis is None:
        return reshape(roll(reshape(x, (-1,)), shift, 0), shape)
    axes = axis if isinstance(axis, Sequence) else (axis,)
    shifts = shift if isinstance(shift, Sequence) else (shift,) * len(axes)
    for by, one in zip(shifts, axes, strict=True):
        one = normalize_axis(one, x.ndim)
        if not shape[one] or x.numblocks[one] == 1:
            x = along_whole(functools.partial(np.roll, shift=by, axis=one), x, {one: shape[one]})
        else:
            cut = -by % shape[one]
            x = concat([sliced(x, {one: part}) for part in (slice(cut, None), slice(cut))], one)
    return x.copy()


def tile(x: Native, repetitions: tuple[int, ...], /) -> Native:
    """Repeat the whole array along each axis."""
    x, counts = tidy(as_dask(x)), as_shape(repetitions)
    require_possible((*x.shape, *counts))
    x = expand_dims(x, tuple(range(len(counts) - x.ndim)))
    for axis, count in enumerate(counts, x.ndim - len(counts)):
        if count == 0:
            x = sliced(x, {axis: slice(0, 0)})
        elif x.numblocks[axis] > 1:
            x = concat([x] * count, axis)
        elif count > 1:
            kernel = functools.partial(
                np.tile, reps=[count if a == axis else 1 for a in range(x.ndim)]
            )
            x = along_whole(kernel, x, {axis: known(x.shape[axis] * count)})
    return x
