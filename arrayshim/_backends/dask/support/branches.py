"""A branch that stays lazy, and whose tasks do nothing unless it is taken."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from dask.task_spec import Task, TaskRef

from ...._core.control_flow import Arrays
from ...._core.types import Native
from .. import tasks
from ..private import convert_legacy_graph
from .chunks import from_tasks, task_name


class _Keys:
    """Those of some tasks, and of the blocks of some arrays, which would take long to list."""

    def __init__(self, own: dict[Any, Any], layers: set[str]) -> None:
        self.own, self.layers = own, layers

    def __contains__(self, key: Any) -> bool:
        return key in self.own or (key[0] if type(key) is tuple and key else key) in self.layers


def skipped_unless(is_open: Native, results: Arrays, given: Arrays) -> Arrays:
    """The results, or zeros. The tasks that lead from the given arrays to them are the branch."""
    before = {name for x in (is_open, *given) for name in x.dask.layers}
    layers = {name: layer for y in results for name, layer in y.dask.layers.items()}
    graph = {k: task for name in layers.keys() - before for k, task in layers[name].items()}
    token, flag = task_name("if", is_open.name), TaskRef((is_open.name,))

    def renamed(key: Any) -> Any:
        if key not in graph:
            return key
        return (f"{token}-{key[0]}", *key[1:]) if type(key) is tuple else f"{token}-{key}"

    guarded = {}
    for key, task in convert_legacy_graph(graph, _Keys(graph, before)).items():
        needs = list(task.dependencies)
        run = functools.partial(tasks.run_if, task, needs)
        guarded[renamed(key)] = Task(renamed(key), run, flag, *[TaskRef(renamed(k)) for k in needs])

    def or_zeros(y: Native) -> Native:
        if y.name in before or math.isnan(sum(y.shape)):
            return y
        name, ends = task_name("branch", token, y.name), {}
        for index in np.ndindex(y.numblocks):
            shape = tuple([sizes[i] for sizes, i in zip(y.chunks, index, strict=True)])
            fill = functools.partial(tasks.or_zeros, shape, y.dtype)
            ends[name, *index] = Task((name, *index), fill, TaskRef(renamed((y.name, *index))))
        return from_tasks(name, guarded | ends, y.chunks, y.dtype, is_open, *given)

    return [or_zeros(y) for y in results]
