"""How arrays are cut into blocks, and how to make two arrays' blocks correspond.

Dask's own algorithms mishandle empty blocks, and either refuse unknown sizes or trust them to
match. So empty blocks are dropped where they are known, and the rest is done here.
"""

from __future__ import annotations

import functools
import itertools
import math
import pickle
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array
from dask.blockwise import Blockwise
from dask.highlevelgraph import HighLevelGraph

from ...._core.types import DType, Native
from .. import tasks

Chunks = tuple[Any, ...]  # the block sizes along one axis, with NaN for unknown
Labels = Sequence[Hashable]  # a name for each axis, as in einsum
WHOLE = None  # the label of an axis that has to be in one block
_SELECTIONS = ("getitem", "select")  # how the layers that apply masks are named: Dask's, and ours


def known(size: Any) -> int | None:
    return None if size is None or size != size else int(size)


def shape_of(x: Native) -> tuple[Any, ...]:
    return tuple([known(size) for size in x.shape])


def one_block(size: int | None) -> Chunks:
    return (np.nan if size is None else size,)


def unknown_blocks(count: int) -> Chunks:
    return (np.nan,) * count


def automatic(shape: tuple[int, ...], dtype: DType, chunks: Any = "auto") -> tuple[Chunks, ...]:
    # Dask divides by zero when it chooses chunks for an empty array.
    if 0 in shape and chunks == "auto":
        chunks = -1
    return da.core.normalize_chunks(chunks, shape, dtype=np.dtype(dtype))


def task_name(prefix: str, *inputs: Any) -> str:
    # Dask's own tokens confuse NaN with -NaN.
    return f"{prefix.strip('_')}-{dask.base.tokenize(pickle.dumps(inputs))}"


def meta_like(x: Native, ndim: int, dtype: DType) -> Any:
    """An array without elements, from which Dask learns the type and dtype of the blocks."""
    return np.zeros_like(meta_from_array(x), dtype, shape=(0,) * ndim)


def from_tasks(
    name: str, graph: dict[Any, Any], chunks: Sequence[Chunks], dtype: DType, *sources: Native
) -> Native:
    layers = HighLevelGraph.from_collections(name, graph, dependencies=sources)
    meta = meta_like(sources[0], len(chunks), dtype)
    return da.Array(layers, name, tuple(chunks), meta=meta)


def with_chunks(x: Native, changes: Mapping[int, Chunks]) -> Native:
    """The same blocks under a corrected description of their sizes."""
    chunks = tuple([changes.get(axis, own) for axis, own in enumerate(x.chunks)])
    return da.Array(x.dask, x.name, chunks, meta=x)


def pick_blocks(x: Native, axis: int, numbers: list[int]) -> Native:
    return x.blocks[(*[slice(None)] * axis, numbers)]


def tidy(x: Native) -> Native:
    """Without the blocks that are known to be empty, apart from one on an axis of size 0."""
    for axis, chunks in enumerate(x.chunks):
        if len(chunks) > 1 and 0 in chunks:
            x = pick_blocks(x, axis, [i for i, size in enumerate(chunks) if size != 0] or [0])
    return x


def rechunked(x: Native, changes: Mapping[int, Chunks]) -> Native:
    """A tidy array with new chunks along some axes of known size."""
    changes = {axis: new for axis, new in changes.items() if new != x.chunks[axis]}
    if not changes:
        return x
    if None not in shape_of(x):
        return x.rechunk(changes)
    return x.rechunk(changes, method="tasks")  # the peer-to-peer method needs every size


def _nested_keys(x: Native, index: tuple[int, ...], axes: Sequence[int]) -> Any:
    if not axes:
        return (x.name, *index)
    axis = axes[0]
    return [
        _nested_keys(x, (*index[:axis], i, *index[axis + 1 :]), axes[1:])
        for i in range(x.numblocks[axis])
    ]


def merged(x: Native, axes: Iterable[int]) -> Native:
    """With one block along these axes. Others are cut finer only if blocks would grow too big."""
    x, whole = tidy(x), sorted(axes)
    split = tuple([axis for axis in whole if x.numblocks[axis] > 1])
    if not split:
        return x
    shape = shape_of(x)
    chunks = [one_block(shape[a]) if a in split else own for a, own in enumerate(x.chunks)]
    limit = dask.utils.parse_bytes(dask.config.get("array.chunk-size"))
    if None not in shape and math.prod(map(max, chunks)) * x.itemsize > limit:
        return x.rechunk({axis: -1 if axis in whole else "auto" for axis in range(x.ndim)})
    name, join = task_name("merge", x.name, split), functools.partial(tasks._join, split)
    graph = {
        (name, *index): (join, _nested_keys(x, index, split))
        for index in np.ndindex(*map(len, chunks))
    }
    return from_tasks(name, graph, chunks, x.dtype, x)


def _masks_behind(x: Native, axis: int) -> set[str]:
    """The names of the masks that may have made this axis unknown, traced through the graph."""
    masks: set[str] = set()
    pending: list[tuple[str, int | None]] = [(x.name, axis)]  # None stands for any axis
    seen = set()
    while pending:
        name, at = step = pending.pop()
        if step in seen or name not in x.dask.layers:
            continue
        seen.add(step)
        layer = x.dask.layers[name]
        if not isinstance(layer, Blockwise):
            pending += [(source, None) for source in x.dask.dependencies[name]]
            continue
        label = None if at is None else layer.output_indices[at]
        sources = [
            (source, None if at is None else labels.index(label))
            for source, labels in layer.indices
            if labels is not None and (at is None or label in labels)
        ]
        if name.startswith(_SELECTIONS) and len(sources) > 1:
            masks.update([source for source, _ in sources[1:]])
            sources = sources[:1] if at is None else []
        pending += sources
    return masks


def _may_pair(axes: Sequence[tuple[Native, int]]) -> bool:
    """Whether these axes of unknown size seem to be cut alike. Their tasks make sure."""
    if len({tuple(map(known, x.chunks[axis])) for x, axis in axes}) > 1:
        return False
    masks = [found for x, axis in axes if (found := _masks_behind(x, axis))]
    return not masks or bool(set.intersection(*masks))


def _common_chunks(axes: Sequence[tuple[Native, int]]) -> Chunks:
    if len(axes) == 1:
        return axes[0][0].chunks[axes[0][1]]
    sizes = {known(x.shape[axis]) for x, axis in axes}
    if len(sizes - {None}) > 1:
        shapes = " and ".join([str(shape_of(x)) for x, _ in axes])
        raise ValueError(f"The shapes {shapes} do not match.")
    if None not in sizes:
        ends = sorted({end for x, axis in axes for end in itertools.accumulate(x.chunks[axis])})
        return tuple([end - start for start, end in itertools.pairwise([0, *ends])])
    if _may_pair(axes):
        return axes[0][0].chunks[axes[0][1]]
    return one_block(next(iter(sizes - {None}), None))


def align(
    operands: Sequence[tuple[Native, Labels]], exact: Labels = ()
) -> tuple[list[Native], dict[Any, Chunks]]:
    """The arrays, cut alike along axes with one label, and each label's chunks.

    An axis of size 1 is left to broadcast, unless its label is among the `exact` ones.
    """

    def shared_axes(x: Native, labels: Labels) -> dict[int, Hashable]:
        return {
            axis: label
            for axis, label in enumerate(labels)
            if label is not WHOLE and (x.chunks[axis] != (1,) or label in exact)
        }

    arrays = [merged(x, [a for a, label in enumerate(ls) if label is WHOLE]) for x, ls in operands]
    users: dict[Any, list[tuple[Native, int]]] = {label: [] for _, ls in operands for label in ls}
    for x, (_, labels) in zip(arrays, operands, strict=True):
        for axis, label in shared_axes(x, labels).items():
            users[label].append((x, axis))
    common = {label: _common_chunks(axes) if axes else (1,) for label, axes in users.items()}

    def conform(x: Native, labels: Labels) -> Native:
        wanted = {axis: common[label] for axis, label in shared_axes(x, labels).items()}
        unknown = [axis for axis in wanted if known(x.shape[axis] + sum(wanted[axis])) is None]
        x = merged(x, [axis for axis in unknown if len(wanted[axis]) == 1])
        return rechunked(x, {axis: new for axis, new in wanted.items() if axis not in unknown})

    return [conform(x, ls) for x, (_, ls) in zip(arrays, operands, strict=True)], common
