"""The steps of a blocked reduction. They keep the reduced axes, and allow for empty blocks."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
import numpy as np

from ...._core.types import DType, Native
from .. import tasks
from ..support.blocks import blockwise
from ..support.chunks import meta_like, shape_of


def in_steps(
    step: Callable[..., Any], x: Native, axes: tuple[int, ...], dtype: DType, name: str
) -> Native:
    """Dask's tree reduction: `step(block, axis=, keepdims=)` on blocks, and then on its results."""
    meta = meta_like(x, x.ndim, dtype)
    return da.reduction(x, step, step, axis=axes, keepdims=True, dtype=dtype, name=name, meta=meta)


def tree(ufunc: Any, x: Native, axes: tuple[int, ...], dtype: DType, **options: Any) -> Native:
    step = functools.partial(tasks._reduce, ufunc, {"dtype": dtype, **options})
    return in_steps(step, x, axes, dtype, ufunc.__name__)


def per_block(
    kernel: Callable[..., Any],
    x: Native,
    axes: tuple[int, ...],
    kinds: Sequence[DType],
    *others: Any,
) -> list[Native]:
    """`kernel(axes, block, ...)` gives summaries of these dtypes, each of size 1 along the axes.

    They come from one task, because Dask would hold each block until the last of several had run.
    """
    kernel, labels, chunks = functools.partial(kernel, axes), range(x.ndim), dict.fromkeys(axes, 1)
    tuples = blockwise(kernel, labels, (x, labels), *others, dtype=kinds[0], chunks=chunks)
    return [
        blockwise(operator.itemgetter(i), labels, (tuples, labels), dtype=dtype)
        for i, dtype in enumerate(kinds)
    ]


def count(x: Native, axes: tuple[int, ...]) -> int | Native:
    """How many elements go into each result: an array if that is unknown."""
    sizes = [shape_of(x)[axis] for axis in axes]
    if None not in sizes:
        return math.prod(sizes)
    kernel, labels = functools.partial(tasks.block_count, axes), range(x.ndim)
    counts = blockwise(kernel, labels, (x, labels), dtype=np.int64, chunks=dict.fromkeys(axes, 1))
    return tree(np.add, counts, axes, np.int64)
