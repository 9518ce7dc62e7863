"""Sending each element to the one block that can answer for it.

Pairing every block of questions with every block of a table takes a task for each pair. Here the
questions travel through a few stages instead, and so do the answers on their way back.

A parcel is a tuple of arrays with a row for each item. The first holds the items' addresses.
Pickled graphs name the functions of this module, as they do those of `tasks`.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np

from ...._core.types import DType, Native
from .. import tasks
from .blocks import Kernel, along_whole, blockwise, positions
from .chunks import from_tasks, known, task_name, unknown_blocks

FAN_IN = 8  # the parcels that one task opens; a power of two

_Parcel = tuple[Any, ...]
_Graph = dict[Any, Any]


def has_many_pairs(questions: Native, x: Native, axis: int) -> bool:
    """Whether stages take fewer tasks than pairing the blocks would."""
    return min(questions.npartitions, x.numblocks[axis]) > FAN_IN


def block_ends(x: Native, axis: int) -> Native:
    """Where each block ends along an axis of a tidy array, in one block."""
    if known(x.shape[axis]) is not None:
        return da.from_array(np.cumsum(x.chunks[axis], dtype=np.int64), chunks=-1)
    count = functools.partial(tasks.block_count, (0,))
    sizes = blockwise(count, [0], (positions(x, axis), [0]), dtype=np.int64, chunks={0: 1})
    return along_whole(np.cumsum, sizes, {0: x.numblocks[axis]})


# On blocks


def _collect(modulus: int, residue: int, *parcels: _Parcel) -> _Parcel:
    parts = []
    for parcel in parcels:
        chosen = np.flatnonzero(parcel[0] & (modulus - 1) == residue)
        parts.append([column.take(chosen, 0) for column in parcel])
    return tuple([tasks.joined(columns, 0) for columns in zip(*parts, strict=True)])


def _ask(locate: Kernel, sender: int, block: Any, *guides: Any) -> tuple[_Parcel, Any]:
    """The distinct questions, so that a common one floods no block, and each element's place."""
    is_ordered = block.dtype.kind != "c"  # complex NaNs differ in their order
    questions, places = np.unique(np.asarray(block), return_inverse=True, equal_nan=is_ordered)
    senders, slots = np.full(len(questions), sender), np.arange(len(questions))
    return (locate(questions, *guides), questions, senders, slots), places.reshape(block.shape)


def _reply(
    answer: Kernel, axis: int, number: int, parcel: _Parcel, block: Any, *guides: Any
) -> _Parcel:
    _, questions, senders, slots = parcel
    return senders, slots, np.moveaxis(answer(number, block, questions, *guides), axis, 0)


def _unpack(axis: int, parcel: _Parcel, places: Any) -> Any:
    _, slots, answers = parcel
    order = np.empty_like(slots)
    order[slots] = np.arange(len(slots))
    return np.moveaxis(answers, 0, axis).take(order[places], axis)


# Graphs


def delivered(graph: _Graph, name: str, parcels: Sequence[Any], receivers: int) -> list[Any]:
    """The key of each receiver's parcel, having added the stages to the graph.

    Each stage merges groups of senders, and sorts their items by one more digit of the address.
    """
    groups, modulus = [[parcel] for parcel in parcels], 1
    while len(groups) > 1 or modulus < receivers:
        finer, merged = modulus * FAN_IN, []
        for start in range(0, len(groups), FAN_IN):
            keys = [(name, finer, start, residue) for residue in range(min(finer, receivers))]
            for residue, key in enumerate(keys):
                sources = [group[residue % modulus] for group in groups[start : start + FAN_IN]]
                graph[key] = (functools.partial(_collect, finer, residue), *sources)
            merged.append(keys)
        groups, modulus = merged, finer
    return groups[0]


def _sent(
    graph: _Graph, name: str, locate: Kernel, x: Native, receivers: int, guides: Sequence[Any]
) -> tuple[list[Any], list[Any]]:
    """The keys of the parcels that arrive, and those of each block's places."""
    parcels, places = [], []
    for i, index in enumerate(np.ndindex(x.numblocks)):
        graph[f"ask-{name}", i] = (functools.partial(_ask, locate, i), (x.name, *index), *guides)
        parcels.append((f"parcel-{name}", i))
        places.append((f"places-{name}", i))
        graph[parcels[i]] = (operator.itemgetter(0), (f"ask-{name}", i))
        graph[places[i]] = (operator.itemgetter(1), (f"ask-{name}", i))
    return delivered(graph, f"send-{name}", parcels, receivers), places


def regrouped(locate: Kernel, x: Native, count: int) -> Native:
    """Each block's distinct values, in the one of `count` new blocks that `locate` names."""
    name, graph = task_name("regroup", locate, x.name, count), _Graph()
    for number, key in enumerate(_sent(graph, name, locate, x, count, ())[0]):
        graph[name, number] = (operator.itemgetter(1), key)
    return from_tasks(name, graph, [unknown_blocks(count)], x.dtype, x)


def answered(
    locate: Kernel,
    answer: Kernel,
    questions: Native,
    x: Native,
    axis: int,
    dtype: DType,
    *guides: Native,
) -> Native:
    """An array like `x`, with the axes of `questions` in the place of `axis`.

    `locate(questions, *guides)` numbers the block along that axis that each question is for, and
    `answer(number, block, questions, *guides)` gives the answers along it. A guide is a 1-d array
    of one block.
    """
    sources, graph = (x, questions, *guides), _Graph()
    name = task_name("answer", locate, answer, axis, [source.name for source in sources])
    shared = [(guide.name, 0) for guide in guides]
    asked, places = _sent(graph, name, locate, questions, x.numblocks[axis], shared)
    unpack = functools.partial(_unpack, axis)
    for lane, rest in enumerate(np.ndindex(x.numblocks[:axis] + x.numblocks[axis + 1 :])):
        before, after = rest[:axis], rest[axis:]
        replies = [(f"reply-{name}", lane, number) for number in range(len(asked))]
        for number, key in enumerate(replies):
            reply = functools.partial(_reply, answer, axis, number)
            graph[key] = (reply, asked[number], (x.name, *before, number, *after), *shared)
        returned = delivered(graph, f"return{lane}-{name}", replies, len(places))
        for i, index in enumerate(np.ndindex(questions.numblocks)):
            graph[name, *before, *index, *after] = (unpack, returned[i], places[i])
    chunks = [*x.chunks[:axis], *questions.chunks, *x.chunks[axis + 1 :]]
    return from_tasks(name, graph, chunks, dtype, *sources)
