"""Scatters and counts across chunks, in memory that grows with neither's product."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from ...._core.types import Native
from ...._formulas.scatter import COMBINATIONS
from ..backend import xp
from ..kernels.reduction import tree
from ..support.blocks import blockwise
from ..support.chunks import WHOLE, align, from_tasks, known, task_name, tidy
from ..support.exchange import FAN_IN, block_ends, delivered
from ..tasks import worst
from . import tasks
from .declared import declare


def _by_tables(x: Native, positions: Native, values: Native, operation: str) -> Native:
    """Each block of updates fills a table of its own, which is no longer than the block."""
    ufunc, labels = getattr(np, COMBINATIONS[operation]), list(range(1, x.ndim))
    start = worst(ufunc, x.dtype) if ufunc.identity is None else ufunc.identity
    fill = functools.partial(tasks.neutral_scattered, operation, start, x.shape[0])
    operands = (positions, ["update"]), (values, ["update", *labels])
    tables = blockwise(
        fill, ["update", 0, *labels], *operands, dtype=x.dtype, chunks={"update": 1, 0: x.shape[:1]}
    )
    return getattr(xp, ufunc.__name__)(x, xp.squeeze(tree(ufunc, tables, (0,), x.dtype), axis=0))


def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    x, rows = tidy(x), known(x.shape[0])
    is_short = rows is not None and x.numblocks[0] == 1 and rows <= max(max(positions.chunks[0]), 1)
    if operation != "set" and is_short:
        return _by_tables(x, positions, values, operation)
    return _by_delivery(x, positions, values, operation)


def _sums(x: Native, positions: Native, values: Native) -> Native:
    """The tables of several blocks could overflow in single precision, or drift."""
    wide = np.promote_types(x.dtype, np.float64)
    if wide == x.dtype or positions.numblocks[0] == 1:
        return _scatter(x, positions, values, "add")
    return _scatter(x.astype(wide), positions, values.astype(wide), "add").astype(x.dtype)


def _by_delivery(x: Native, positions: Native, values: Native, operation: str) -> Native:
    """Each update travels to the block that it is for. They arrive in their order."""
    x, labels = tidy(x), list(range(1, x.ndim))
    operands: Any = [(x, [0, *labels]), (positions, ["update"]), (values, ["update", *labels])]
    (x, positions, values), _ = align(operands, exact=[0, "update", *labels])
    ends = block_ends(x, 0)
    name = task_name("scatter", operation, x.name, positions.name, values.name)
    graph: dict[Any, Any] = {}
    for lane, rest in enumerate(np.ndindex(x.numblocks[1:])):
        parcels = [(f"parcel-{name}", lane, i) for i in range(positions.numblocks[0])]
        for i, key in enumerate(parcels):
            graph[key] = (
                tasks.by_destination,
                (ends.name, 0),
                (positions.name, i),
                (values.name, i, *rest),
            )
        for number, key in enumerate(
            delivered(graph, f"send{lane}-{name}", parcels, x.numblocks[0])
        ):
            apply = functools.partial(tasks.scattered, operation, number)
            graph[name, number, *rest] = (apply, (ends.name, 0), (x.name, number, *rest), key)
    return from_tasks(name, graph, x.chunks, x.dtype, x, positions, values, ends)


declare.kernels(_scatter_inside=_scatter, _scatter_dropping=_scatter)
# NumPy's kernel keeps a product in range, once it has all of a row's factors.
declare.kernels(
    _sums_in_range=lambda x, positions, values, are_inside: _sums(x, positions, values),
    _products_in_range=lambda x, positions, values, operation, are_inside: _by_delivery(
        x, positions, values, operation
    ),
)


@declare.kernel
def _open_bincount(x: Native, weights: Native | None, minlength: int) -> Native:
    arrays, _ = align([(one, [0]) for one in (x, weights) if one is not None], exact=[0])
    name = task_name("bincount", minlength, [one.name for one in arrays])
    count = functools.partial(tasks.counted, minlength)
    level = [(count, *[(one.name, i) for one in arrays]) for i in range(arrays[0].numblocks[0])]
    graph: dict[Any, Any] = {}
    while len(level) > 1:
        keys = [(f"part-{name}", len(level), i) for i in range(len(level))]
        graph.update(zip(keys, level, strict=True))
        level = [(tasks.added_up, *keys[i : i + FAN_IN]) for i in range(0, len(keys), FAN_IN)]
    graph[name, 0] = level[0]
    return from_tasks(
        name, graph, [(math.nan,)], np.int64 if weights is None else weights.dtype, *arrays
    )


@declare.kernel
def _histogram(x: Native, edges: Native, weights: Native | None, are_even: bool) -> Native:
    operands: Any = [(edges, [WHOLE]), *[(one, [0]) for one in (x, weights) if one is not None]]
    dtype = np.int64 if weights is None else weights.dtype
    chunks: Any = {0: 1, 1: (edges.shape[0] - 1,)}
    counts = blockwise(
        functools.partial(tasks.histogram, are_even), [0, 1], *operands, dtype=dtype, chunks=chunks
    )
    return xp.sum(counts, axis=0)
