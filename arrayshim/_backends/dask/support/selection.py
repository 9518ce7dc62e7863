"""Reading and assigning with every kind of key, including along axes of unknown size.

The backend is built on this module, and so hands it the namespace as `xp`.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping
from typing import Any

import dask.array as da
import numpy as np

from ...._core.shapes import broadcast_shapes
from ...._core.types import Native
from .. import tasks
from .blocks import along_whole, blockwise, elementwise, positions, size_along
from .chunks import WHOLE, known, one_block, pick_blocks, shape_of, tidy
from .exchange import answered, block_ends, has_many_pairs

_Key = tuple[Any, ...]
_ALL = slice(None)


def _is_mask(part: Any) -> bool:
    return isinstance(part, da.Array) and part.dtype == bool


def _length(part: slice, size: int | None) -> int | None:
    if size is None:
        return 0 if part.stop == 0 and (part.step or 1) > 0 else None
    return len(range(size)[part])


def _in_bounds(part: slice, size: int) -> slice:
    """Dask misreads bounds beyond either end when the step is negative."""
    chosen = range(size)[part]
    if not chosen:
        return slice(0, 0)
    return slice(chosen.start, chosen.stop if chosen.stop >= 0 else None, chosen.step)


def sliced(x: Native, slices: Mapping[int, slice]) -> Native:
    """Slice some axes. One of unknown size becomes a single block."""
    x, shape = tidy(x), shape_of(x)
    slices = {axis: part for axis, part in slices.items() if part != _ALL}
    across = {a: part for a, part in slices.items() if shape[a] and x.numblocks[a] > 1}
    if across:
        x = x[
            tuple([_in_bounds(across[a], n) if a in across else _ALL for a, n in enumerate(shape)])
        ]
    sizes = {a: _length(part, shape[a]) for a, part in slices.items() if a not in across}
    if not sizes:
        return x.copy()
    for axis in [axis for axis, size in sizes.items() if size == 0 and x.numblocks[axis] > 1]:
        x = pick_blocks(x, axis, [0])
    key = tuple([slices[axis] if axis in sizes else _ALL for axis in range(x.ndim)])
    return along_whole(operator.itemgetter(key), x, sizes)


def _masked(x: Native, mask: Native, axis: int) -> Native:
    """The elements come in row-major order, so all but the mask's first axis are needed whole."""
    rest = range(axis + 1, axis + mask.ndim)
    labels = [WHOLE if a in rest else a for a in range(x.ndim)]
    operands = (x, labels), (mask, labels[axis : axis + mask.ndim])
    kept = [a for a in labels if a is not WHOLE]
    kernel = functools.partial(tasks._select, axis)
    return blockwise(kernel, kept, *operands, dtype=x.dtype, chunks={axis: np.nan}, exact=[axis])


class _Selection:
    """A key as it applies to blocks that are whole along each axis that it indexes."""

    def __init__(self, xp: Any, x: Native, key: _Key) -> None:
        key = tuple([p for part in key for p in (xp.nonzero(part) if _is_mask(part) else [part])])
        self.arrays = [as_indices(xp, part) for part in key if isinstance(part, da.Array)]
        # In the key for a block, an ellipsis marks the place of each array.
        self.template = tuple([... if isinstance(part, da.Array) else part for part in key])
        self.source: list[Any] = []  # the labels of x
        self.result: list[Any] = []  # the labels of x[key]; the arrays' axes are negative
        self.sizes: dict[Any, int | None] = {}  # by label
        for position, part in enumerate(self.template):
            axis = len(self.source)
            if part is not None:
                self.source.append(axis if part == _ALL else WHOLE)
            if part is None or isinstance(part, slice):
                label = axis if part == _ALL else f"new{position}"
                self.result.append(label)
                self.sizes[label] = 1 if part is None else _length(part, known(x.shape[axis]))
        if self.arrays:
            try:
                shape = broadcast_shapes(*map(shape_of, self.arrays))
            except ValueError as error:
                raise IndexError(str(error)) from None
            at = [i for i, part in enumerate(self.template) if part is ... or type(part) is int]
            start = at[0] if at[-1] - at[0] < len(at) else 0  # NumPy puts separated ones first
            self.result[start:start] = range(-len(shape), 0)
            self.sizes.update(enumerate(shape, -len(shape)))


def _without_scalar_masks(xp: Any, x: Native, key: _Key) -> tuple[Native, _Key, tuple[int, ...]]:
    """Turn each 0-d mask into a 1-d one on a new axis. Also gives those axes."""
    added, axis, parts = [], 0, []
    for part in key:
        if _is_mask(part) and part.ndim == 0:
            added.append(axis)
            part = xp.expand_dims(part, 0)
        parts.append(part)
        axis += part.ndim if _is_mask(part) else part is not None
    return xp.expand_dims(x, tuple(added)), tuple(parts), tuple(added)


def _narrowed(x: Native, key: _Key) -> tuple[Native, _Key]:
    """Apply the slices and cut down to the integers' blocks, and give what is left of the key."""
    slices, rest, axis = {}, [], 0
    for part in key:
        if isinstance(part, slice):
            slices[axis], part = part, _ALL
        elif type(part) is int and x.numblocks[axis] > 1 and known(x.shape[axis]):
            slices[axis], part = slice(part, part + 1 or None), 0
        rest.append(part)
        axis += part.ndim if _is_mask(part) else part is not None
    return sliced(x, slices), tuple(rest)


def read(xp: Any, x: Native, key: _Key) -> Native:
    """`x[key]`, for a key that covers every axis."""
    x, key = _narrowed(*_without_scalar_masks(xp, x, key)[:2])
    others = [(i, part) for i, part in enumerate(key) if not isinstance(part, slice)]
    if not others:
        return x
    axis, part = others[0]
    if len(others) == 1 and isinstance(part, da.Array):
        if _is_mask(part):
            return _masked(x, part, axis)
        if part.ndim == 1:
            return taken(xp, x, part, axis)
        if part.ndim == 0:
            return xp.squeeze(taken(xp, x, xp.expand_dims(part, 0), axis), axis)
    return _gather(xp, x, key)


def _gather(xp: Any, x: Native, key: _Key) -> Native:
    chosen = _Selection(xp, x, key)
    operands = [(x, chosen.source), *[(a, range(-a.ndim, 0)) for a in chosen.arrays]]
    chunks = {label: one_block(n) for label, n in chosen.sizes.items() if type(label) is str}
    kernel = functools.partial(tasks._get, chosen.template)
    return blockwise(kernel, chosen.result, *operands, dtype=x.dtype, chunks=chunks)


def assigned(xp: Any, x: Native, key: _Key, value: Native) -> Native:
    """A new array that equals `x` after `x[key] = value`."""
    x, key, added = _without_scalar_masks(xp, tidy(x), key)
    chosen = _Selection(xp, x, key)
    shape = tuple([chosen.sizes[label] for label in chosen.result])
    value = xp.squeeze(value, tuple(range(value.ndim - len(shape))))
    for size, wanted in zip(shape_of(value)[::-1], shape[::-1], strict=False):
        if None not in (size, wanted) and size not in (1, wanted):
            raise ValueError(f"A value of shape {shape_of(value)} does not fit in shape {shape}.")
    if x.npartitions > 1 and not chosen.arrays and None not in shape_of(x):
        return _assigned_by_blocks(xp, x, key, xp.broadcast_to(value, shape))

    labels = [label if label in chosen.source else WHOLE for label in chosen.result]
    operands = [(x, chosen.source), (value, labels[len(labels) - value.ndim :])]
    operands += [(array, [WHOLE] * array.ndim) for array in chosen.arrays]
    chunks = {a: one_block(n) for a, n in enumerate(shape_of(x)) if chosen.source[a] is WHOLE}
    kernel = functools.partial(tasks._set, chosen.template)
    exact = [axis for axis, size in enumerate(x.shape) if size == 1]  # only `value` may broadcast
    result = blockwise(kernel, range(x.ndim), *operands, dtype=x.dtype, chunks=chunks, exact=exact)
    return xp.squeeze(result, added)


def _assigned_by_blocks(xp: Any, x: Native, key: _Key, value: Native) -> Native:
    """Dask's own assignment, which is safe for rising slices and a value of their shape."""
    result = x.copy()
    if value.size:
        parts = [part for part in key if part is not None]
        spans = [
            range(size)[part if isinstance(part, slice) else slice(part, part + 1 or None)]
            for part, size in zip(parts, x.shape, strict=True)
        ]
        value = xp.reshape(value, tuple(map(len, spans)))
        value = xp.flip(value, tuple([axis for axis, span in enumerate(spans) if span.step < 0]))
        rising = [span if span.step > 0 else span[::-1] for span in spans]
        result[tuple([slice(span[0], span[-1] + 1, span.step) for span in rising])] = value
    return result


def as_indices(xp: Any, indices: Native) -> Native:
    if indices.dtype.kind not in "iu" and indices.size != 0:
        raise IndexError(f"Indices must be integers, not {indices.dtype}.")
    if indices.dtype == np.uint64:  # the cast would make the largest negative
        indices = xp.minimum(indices, np.iinfo(np.int64).max)
    return xp.astype(indices, np.int64, copy=False)


def _take_by_blocks(xp: Any, x: Native, indices: Native, axis: int) -> Native:
    """Each block of `x` answers its share of each block of indices.

    Dask's own needs known sizes, and gives some element for an index that is out of bounds.
    """
    size = xp.asarray(size_along(xp, x, axis))
    indices = elementwise(tasks._from_start, indices, size, dtype=np.int64)
    if has_many_pairs(indices, x, axis):
        take = functools.partial(tasks._take_own, axis)
        return answered(tasks._holder, take, tidy(indices), x, axis, x.dtype, block_ends(x, axis))
    places, labels = positions(x, axis), list(range(x.ndim))
    asked, shares = ((indices, ["index"]), (places, [axis])), {"index": 1, axis: np.nan}
    requests = blockwise(tasks._requests, ["index", axis], *asked, dtype=np.int64, chunks=shares)
    answer = functools.partial(tasks._answers, axis)
    answers = blockwise(
        answer, ["index", *labels], *asked, (x, labels), dtype=x.dtype, chunks=shares
    )
    return blockwise(
        functools.partial(tasks._in_order, axis),
        ["index" if a == axis else a for a in labels],
        (requests, ["index", WHOLE]),
        (answers, ["index", *[WHOLE if a == axis else a for a in labels]]),
        dtype=x.dtype,
        chunks={"index": indices.chunks[0]},
    )


def taken(xp: Any, x: Native, indices: Native, axis: int) -> Native:
    x, indices = tidy(x), as_indices(xp, indices)
    if indices.ndim == 1 and x.numblocks[axis] > 1:
        return _take_by_blocks(xp, x, indices, axis)
    return _gather(xp, x, tuple([indices if a == axis else _ALL for a in range(x.ndim)]))
