"""Products, by Dask's method: multiply each pair of blocks, then add up with a tree reduction.

Dask's own `matmul` and `tensordot` refuse most unknown sizes and widen small integers.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...._core.types import Native
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import declare, dtypes, portable, xp
from ..support.blocks import blockwise, trailing
from ..support.chunks import Labels


def _contract(
    multiply: Callable[..., Any],
    result: Labels,
    x1: Native,
    labels1: Labels,
    x2: Native,
    labels2: Labels,
) -> Native:
    dtype = x1.dtype
    if dtype in dtypes.half:
        x1, x2 = xp.astype(x1, np.float32), xp.astype(x2, np.float32)
    summed: Sequence[Any] = [label for label in labels1 if label not in result]
    kernel = functools.partial(tasks._partial_product, multiply, len(summed))
    operands, chunks = [(x1, labels1), (x2, labels2)], dict.fromkeys(summed, 1)
    parts = blockwise(
        kernel, [*summed, *result], *operands, dtype=x1.dtype, chunks=chunks, exact=summed
    )
    axes = tuple(range(len(summed)))
    if all(parts.numblocks[axis] == 1 for axis in axes):
        return portable.cast(xp.squeeze(parts, axes), dtype)
    return portable.cast(xp.sum(parts, axis=axes, dtype=parts.dtype), dtype)


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    rows, columns = ["row"] * (x1.ndim > 1), ["column"] * (x2.ndim > 1)
    labels1 = [*trailing(x1.ndim - 2), *rows, "inner"]
    labels2 = [*trailing(x2.ndim - 2), "inner", *columns]
    result = [*trailing(max(x1.ndim, x2.ndim) - 2), *rows, *columns]
    return _contract(eager.matmul, result, x1, labels1, x2, labels2)


declare.own_arguments("tensordot", "axes")


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]) -> Native:
    labels2 = [axes1[axes2.index(a)] if a in axes2 else x1.ndim + a for a in range(x2.ndim)]
    result = [label for label in [*range(x1.ndim), *labels2] if label not in axes1]
    multiply = functools.partial(eager.tensordot, axes=(axes1, axes2))
    return _contract(multiply, result, x1, range(x1.ndim), x2, labels2)


@declare.kernel
def _vecdot(x1: Native, x2: Native) -> Native:
    result = trailing(max(x1.ndim, x2.ndim))[:-1]
    return _contract(eager.vecdot, result, x1, trailing(x1.ndim), x2, trailing(x2.ndim))
