"""Products, by Dask's method: multiply each pair of blocks, then add up with a tree reduction.

Dask's own `matmul` and `tensordot` refuse most unknown sizes and widen small integers.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._core.types import Native
from ..._formulas.products import Products, TensorAxes
from .backend import as_dask, backend, dtypes
from .blocks import blockwise, trailing
from .chunks import Labels, shape_of

_xp, _products = backend.xp, Products(backend)


def _partial_product(multiply: Callable[..., Any], added: int, block1: Any, block2: Any) -> Any:
    return np.expand_dims(multiply(block1, block2), tuple(range(added)))


def _contract(
    multiply: Callable[..., Any],
    result: Labels,
    x1: Native,
    labels1: Labels,
    x2: Native,
    labels2: Labels,
) -> Native:
    x1, x2 = _products.promote(x1, x2)
    dtype = x1.dtype
    if dtype in dtypes.half:
        x1, x2 = _xp.astype(x1, np.float32), _xp.astype(x2, np.float32)
    summed: Sequence[Any] = [label for label in labels1 if label not in result]
    kernel = functools.partial(_partial_product, multiply, len(summed))
    operands, chunks = [(x1, labels1), (x2, labels2)], dict.fromkeys(summed, 1)
    parts = blockwise(
        kernel, [*summed, *result], *operands, dtype=x1.dtype, chunks=chunks, exact=summed
    )
    axes = tuple(range(len(summed)))
    if all(parts.numblocks[axis] == 1 for axis in axes):
        return _products.cast(_xp.squeeze(parts, axes), dtype)
    return _products.cast(_xp.sum(parts, axis=axes, dtype=parts.dtype), dtype)


def matmul(x1: Native, x2: Native, /) -> Native:
    """The matrix product."""
    x1, x2 = as_dask(x1), as_dask(x2)
    if x1.ndim == 0 or x2.ndim == 0:
        raise ValueError("matmul() needs arrays of at least one dimension.")
    _products.require_same_size("matmul", shape_of(x1)[-1], shape_of(x2)[-min(x2.ndim, 2)])
    rows, columns = ["row"] * (x1.ndim > 1), ["column"] * (x2.ndim > 1)
    labels1 = [*trailing(x1.ndim - 2), *rows, "inner"]
    labels2 = [*trailing(x2.ndim - 2), "inner", *columns]
    result = [*trailing(max(x1.ndim, x2.ndim) - 2), *rows, *columns]
    return _contract(np.matmul, result, x1, labels1, x2, labels2)


def tensordot(x1: Native, x2: Native, /, axes: TensorAxes = 2) -> Native:
    """Contract two arrays over pairs of axes."""
    x1, x2 = as_dask(x1), as_dask(x2)
    axes1, axes2 = _products.contracted_axes(x1, x2, axes)
    labels2 = [axes1[axes2.index(a)] if a in axes2 else x1.ndim + a for a in range(x2.ndim)]
    result = [label for label in [*range(x1.ndim), *labels2] if label not in axes1]
    multiply = functools.partial(np.tensordot, axes=(axes1, axes2))
    return _contract(multiply, result, x1, range(x1.ndim), x2, labels2)


def vecdot(x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
    """The dot products of the conjugate of `x1` with `x2`, along an axis."""
    x1, x2 = _products.vectors_last("vecdot", as_dask(x1), as_dask(x2), axis)
    result = trailing(max(x1.ndim, x2.ndim))[:-1]
    return _contract(np.vecdot, result, x1, trailing(x1.ndim), x2, trailing(x2.ndim))
