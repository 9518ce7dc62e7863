"""`arrayshim.random` on Dask. A block needs only the key, and where it starts."""

from __future__ import annotations

import functools
import itertools
import math

import dask.array as da
import numpy as np

from ...._core.types import Native
from ..support.blocks import on_cores
from ..support.chunks import from_tasks, merged, task_name
from . import tasks
from .declared import declare


def _stretches(shape: tuple[int, ...], dtype: np.dtype) -> list[tuple[int, ...]]:
    """Chunks of Dask's usual size, each of which is one stretch of the flattened array."""
    room = da.core.normalize_chunks("auto", (max(math.prod(shape), 1),), dtype=dtype)[0][0]
    steps = [max(room // max(math.prod(shape[axis + 1 :]), 1), 1) for axis in range(len(shape))]
    return list(da.core.normalize_chunks(tuple(steps), shape))


@declare.kernel
def _bits(key: Native, shape: tuple[int, ...], width: int) -> Native:
    key, dtype = merged(key, [0]), np.dtype(f"uint{width}")
    chunks = _stretches(shape, dtype)
    name, graph = task_name("bits", key.name, chunks, width), {}
    starts = [[0, *itertools.accumulate(sizes)] for sizes in chunks]
    for index in np.ndindex(*map(len, chunks)):
        start = sum(starts[axis][i] * math.prod(shape[axis + 1 :]) for axis, i in enumerate(index))
        own = tuple([sizes[i] for sizes, i in zip(chunks, index, strict=True)])
        graph[name, *index] = (functools.partial(tasks.words, start, own, width), (key.name, 0))
    return from_tasks(name, graph, chunks, dtype, key)


@declare.kernel
def _word_pairs(key: Native, shape: tuple[int, ...]) -> tuple[Native, Native]:
    both = _bits(key, shape, 64)
    return (both >> 32).astype(np.uint32), both.astype(np.uint32)


@declare.kernel
def _searched(key: Native, weights: Native, shape: tuple[int, ...]) -> Native:
    if weights.ndim == 1:
        return declare.default("_searched")(key, weights, shape)
    # As one task, since each step of the search would be a shuffle of its own.
    search = functools.partial(tasks.call_kernel, "_searched", (shape,))
    return on_cores(search, [(key, 1), (weights, weights.ndim)], (shape, np.dtype(np.int64)))[0]


@declare.kernel
def _hash(key: Native, high: int, low: Native) -> tuple[Native, Native]:
    kind = [len(low)], np.dtype(np.uint32)
    a, b = on_cores(functools.partial(tasks.hashed, high), [(key, 1), (low, 1)], kind, kind)
    return a, b
