"""Ways to apply a NumPy function to blocks. Each gives a new array object and computes nothing."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.layers import ArrayChunkShapeDep

from ...._core.types import DType, Native
from .. import tasks
from .chunks import (
    WHOLE,
    Chunks,
    Labels,
    align,
    from_tasks,
    known,
    meta_like,
    one_block,
    task_name,
    tidy,
)

Kernel = Callable[..., Any]


def blockwise(
    kernel: Kernel,
    result: Labels,
    *operands: tuple[Native, Labels],
    dtype: DType,
    chunks: Mapping[Any, Chunks | int] | None = None,
    exact: Labels = (),
    name: str | None = None,
) -> Native:
    """Call `kernel` on corresponding blocks of (array, labels) operands, as einsum pairs them.

    `chunks` gives those of a new label, or one size for all the blocks of an operand's label.
    Axes with an `exact` label do not broadcast.
    """
    arrays, common = align(operands, exact)
    arguments: list[Any] = []
    unknown: dict[Hashable, list[tuple[int, int]]] = {}
    for i, (x, (_, labels)) in enumerate(zip(arrays, operands, strict=True)):
        arguments += [x, [f"{i}/{a}" if ax is WHOLE else str(ax) for a, ax in enumerate(labels)]]
        for axis, label in enumerate(labels):
            if x.numblocks[axis] > 1 and known(x.shape[axis]) is None:
                unknown.setdefault(label, []).append((i, axis))
    paired = [group for group in unknown.values() if len(group) > 1]
    run = functools.partial(tasks._run, kernel, len(arrays), paired)
    sizes = dict(common)
    for label, new in (chunks or {}).items():
        sizes[label] = new if isinstance(new, tuple) else (new,) * len(common[label])
    identity = [value.name if isinstance(value, da.Array) else value for value in arguments]
    name = name or getattr(getattr(kernel, "func", kernel), "__name__", "apply")
    if new_labels := [label for label in result if label not in common]:
        # Not `new_axes=`: when Dask fuses layers, that overrides the blocks of a broadcast axis.
        placeholder = ArrayChunkShapeDep(((1,),) * len(new_labels))
        arguments += [placeholder, list(map(str, new_labels))]
    return da.blockwise(
        run,
        [str(label) for label in result],
        *arguments,
        name=task_name(name, run, list(result), identity),
        align_arrays=False,
        adjust_chunks={str(label): sizes[label] for label in result},
        meta=meta_like(arrays[0], len(result), dtype),
    )


def trailing(ndim: int) -> list[Any]:
    """Labels that pair axes from the last, as broadcasting does."""
    return list(range(-ndim, 0))


def elementwise(kernel: Kernel, *arrays: Native, dtype: DType, name: str | None = None) -> Native:
    result = trailing(max([x.ndim for x in arrays]))
    operands = [(x, trailing(x.ndim)) for x in arrays]
    return blockwise(kernel, result, *operands, dtype=dtype, name=name)


def along_whole(
    kernel: Kernel, x: Native, sizes: Mapping[int, int | None], dtype: DType = None
) -> Native:
    """For a kernel that needs some axes whole, and gives them these sizes."""
    labels = [WHOLE if axis in sizes else axis for axis in range(x.ndim)]
    chunks = {axis: one_block(size) for axis, size in sizes.items()}
    dtype = x.dtype if dtype is None else dtype
    return blockwise(kernel, range(x.ndim), (x, labels), dtype=dtype, chunks=chunks)


def on_cores(
    kernel: Kernel,
    operands: Sequence[tuple[Native, int]],
    *results: tuple[Sequence[int | None], DType],
) -> list[Native]:
    """For a kernel that needs the last few axes of each operand whole, and broadcasts the others.

    Each result is described by the shape of its own last axes, and its dtype.
    """
    batch = trailing(max([x.ndim - core for x, core in operands]))
    labelled = [(x, trailing(x.ndim - core) + [WHOLE] * core) for x, core in operands]

    def shaped(kernel: Kernel, sources: Any, core: Sequence[int | None], dtype: DType) -> Native:
        chunks = {axis: one_block(size) for axis, size in enumerate(core)}
        return blockwise(kernel, [*batch, *chunks], *sources, dtype=dtype, chunks=chunks)

    if len(results) == 1:
        return [shaped(kernel, labelled, *results[0])]
    tuples = [(shaped(kernel, labelled, (), results[0][1]), batch)]  # its blocks hold every result
    return [shaped(operator.itemgetter(i), tuples, *result) for i, result in enumerate(results)]


def positions(x: Native, axis: int) -> Native:
    """0, 1, 2, ... along an axis of `x`, cut as `x` is, even if the sizes are unknown."""
    x = tidy(x)
    if (size := known(x.shape[axis])) is not None:
        return da.arange(size, chunks=(x.chunks[axis],), dtype=np.int64)
    name = task_name("positions", x.name, axis)
    advance = functools.partial(tasks._next_positions, axis)
    graph: dict[Any, Any] = {}
    before: Any = (range, 0)
    for i in range(x.numblocks[axis]):
        block = (x.name, *[i if a == axis else 0 for a in range(x.ndim)])
        graph[f"range-{name}", i] = (advance, block, before)
        before = (f"range-{name}", i)
        graph[name, i] = (tasks._as_array, before)
    return from_tasks(name, graph, [x.chunks[axis]], np.int64, x)


def size_along(xp: Any, x: Native, axis: int) -> int | Native:
    """The size of an axis, as a 0-d array if it is unknown."""
    size = known(x.shape[axis])
    return xp.sum(xp.ones_like(positions(x, axis % x.ndim))) if size is None else size
