"""The steps of a blocked reduction. They keep the reduced axes, and allow for empty blocks."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
import numpy as np

from ..._core.types import DType, Native
from .backend import backend, dtypes
from .blocks import blockwise
from .chunks import shape_of

_xp = backend.xp


def _reduce(ufunc: Any, options: dict[str, Any], block: Any, axis: Any, keepdims: bool) -> Any:
    return ufunc.reduce(block, axis=axis, keepdims=keepdims, **options)


def tree(ufunc: Any, x: Native, axes: tuple[int, ...], dtype: DType, **options: Any) -> Native:
    """Dask's tree reduction."""
    step = functools.partial(_reduce, ufunc, {"dtype": dtype, **options})
    return da.reduction(x, step, step, axis=axes, keepdims=True, dtype=dtype, name=ufunc.__name__)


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


def block_count(axes: tuple[int, ...], block: Any) -> Any:
    shape = [1 if axis in axes else size for axis, size in enumerate(block.shape)]
    return np.full(shape, math.prod([block.shape[a] for a in axes]), np.int64)


def count(x: Native, axes: tuple[int, ...]) -> int | Native:
    """How many elements go into each result: an array if that is unknown."""
    sizes = [shape_of(x)[axis] for axis in axes]
    if None not in sizes:
        return math.prod(sizes)
    kernel, labels = functools.partial(block_count, axes), range(x.ndim)
    counts = blockwise(kernel, labels, (x, labels), dtype=np.int64, chunks=dict.fromkeys(axes, 1))
    return tree(np.add, counts, axes, np.int64)


def worst(ufunc: Any, dtype: DType) -> Any:
    """The value that `maximum` or `minimum` prefers to no other."""
    if dtype in dtypes.integral:
        low, high = dtypes.iinfo(dtype).min, dtypes.iinfo(dtype).max
    else:
        low, high = (False, True) if dtype.kind == "b" else (-math.inf, math.inf)
    return low if ufunc is np.maximum else high
