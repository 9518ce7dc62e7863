"""The steps of a blocked reduction. They keep the reduced axes, and allow for empty blocks."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ..._types import DType, Native
from ._backend import backend, dtypes
from ._blocks import blockwise
from ._chunks import from_tasks, shape_of, task_name

_xp = backend.xp


def _reduce(ufunc: Any, options: dict[str, Any], block: Any, axis: Any, keepdims: bool) -> Any:
    return ufunc.reduce(block, axis=axis, keepdims=keepdims, **options)


def tree(ufunc: Any, x: Native, axes: tuple[int, ...], dtype: DType, **options: Any) -> Native:
    """Dask's tree reduction."""
    step = functools.partial(_reduce, ufunc, {"dtype": dtype, **options})
    return da.reduction(x, step, step, axis=axes, keepdims=True, dtype=dtype, name=ufunc.__name__)


def per_block(
    kernel: Callable[..., Any], x: Native, axes: tuple[int, ...], dtype: DType, *others: Any
) -> Native:
    """`kernel(axes, block, ...)`, which leaves one element of each block along these axes."""
    kernel, labels = functools.partial(kernel, axes), range(x.ndim)
    chunks = dict.fromkeys(axes, 1)
    result = blockwise(kernel, labels, (x, labels), *others, dtype=dtype, chunks=chunks)
    # Dask would fuse this step with later ones, and so hold all of `x` until they can run.
    name = task_name("summary", result.name)
    aliases = {(name, *index): (result.name, *index) for index in np.ndindex(result.numblocks)}
    return from_tasks(name, aliases, result.chunks, dtype, result)


def kept_shape(axes: tuple[int, ...], block: Any) -> list[int]:
    return [1 if axis in axes else size for axis, size in enumerate(block.shape)]


def block_count(axes: tuple[int, ...], block: Any) -> Any:
    return np.full(kept_shape(axes, block), math.prod([block.shape[a] for a in axes]), np.int64)


def count(x: Native, axes: tuple[int, ...]) -> int | Native:
    """How many elements go into each result: an array if that is unknown."""
    sizes = [shape_of(x)[axis] for axis in axes]
    if None not in sizes:
        return math.prod(sizes)
    return tree(np.add, per_block(block_count, x, axes, np.int64), axes, np.int64)


def worst(ufunc: Any, dtype: DType) -> Any:
    """The value that `maximum` or `minimum` prefers to no other."""
    if dtype in dtypes.integral:
        low, high = dtypes.iinfo(dtype).min, dtypes.iinfo(dtype).max
    else:
        low, high = (False, True) if dtype.kind == "b" else (-math.inf, math.inf)
    return low if ufunc is np.maximum else high
