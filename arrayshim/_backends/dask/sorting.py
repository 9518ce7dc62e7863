"""Sorting, searching and sets."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.lattice import SCALAR_RANK
from ..._core.naming import named
from ..._core.shapes import normalize_axis
from ..._core.types import (
    DType,
    Native,
    Scalar,
    UniqueAllResult,
    UniqueCountsResult,
    UniqueInverseResult,
)
from ..._formulas.portable import Portable
from ..numpy.namespace import xp as eager
from .backend import as_dask, backend
from .blocks import along_whole, blockwise, on_cores, positions
from .chunks import WHOLE, rechunked, shape_of, tidy

_xp, _portable = backend.xp, Portable(backend)
_INDEX = np.dtype(np.int64)


def _ordering(name: str, dtype: DType | None) -> Callable[..., Native]:
    def function(
        x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True
    ) -> Native:
        x = as_dask(x)
        if not isinstance(x._meta, np.ndarray | np.generic):  # chunks of another library
            import array_api_compat.dask.array as compat

            return getattr(compat, name)(x, axis=axis, descending=descending, stable=stable)
        x = tidy(x)
        axis, shape = normalize_axis(axis, x.ndim), shape_of(x)
        own = getattr(eager, name)
        kernel = functools.partial(own, axis=axis, descending=descending, stable=stable)
        result = along_whole(kernel, x, {axis: shape[axis]}, dtype)
        return rechunked(result, {a: x.chunks[a] for a, size in enumerate(shape) if size})

    return named(name, function)


argsort = _ordering("argsort", _INDEX)
sort = _ordering("sort", None)


def _select_indices(axis: int, rows: Any, block: Any) -> Any:
    found = np.nonzero(block)[axis]
    return rows[found] if axis == 0 else found


def nonzero(x: Native, /) -> tuple[Native, ...]:
    """The indices of the elements that are not zero."""
    x = as_dask(x)
    if x.ndim == 0:
        raise ValueError("nonzero() needs at least one dimension.")
    operands = (positions(x, 0), [0]), (x, [0] + [WHOLE] * (x.ndim - 1))
    kernels = [functools.partial(_select_indices, axis) for axis in range(x.ndim)]
    return tuple([blockwise(k, [0], *operands, dtype=_INDEX, chunks={0: np.nan}) for k in kernels])


def _operands(x1: Native | Scalar, x2: Native | Scalar) -> list[Native]:
    given = [x if type(x) in SCALAR_RANK else as_dask(x) for x in (x1, x2)]
    return given if all(map(backend.owns, given)) else _portable.comparable(*given)


def _against_each_block(kernel: Any, wanted: Native, pool: Native, dtype: DType) -> Native:
    """The answers from each block of the 1-d `pool`, along a new first axis."""
    labels = range(1, wanted.ndim + 1)
    operands = (wanted, labels), (pool, [0])
    return blockwise(kernel, [0, *labels], *operands, dtype=dtype, chunks={0: 1})


def _count_before(side: str, wanted: Any, pool: Any) -> Any:
    return np.searchsorted(pool, wanted, side)[None]


def searchsorted(
    x1: Native, x2: Native | Scalar, /, side: str = "left", sorter: Native | None = None
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted() needs side 'left' or 'right', not {side!r}.")
    x1, x2 = _operands(x1, x2)
    if x1.ndim != 1:
        raise ValueError(f"searchsorted() searches a 1-d array, not a {x1.ndim}-d one.")
    if sorter is not None:
        x1 = _xp.take(x1, sorter)
    counts = _against_each_block(functools.partial(_count_before, side), x2, x1, _INDEX)
    return _xp.sum(counts, axis=0)


def _occurs(wanted: Any, pool: Any) -> Any:
    return np.isin(wanted, pool)[None]


def isin(
    x1: Native | int,
    x2: Native | int,
    /,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Native:
    """Whether each element of `x1` occurs in `x2`. NumPy's two hints go unused."""
    x1, x2 = _operands(x1, x2)
    found = _xp.any(_against_each_block(_occurs, x1, _xp.reshape(x2, (-1,)), np.bool_), axis=0)
    return _xp.logical_not(found) if invert else found


def _distinct_by_block(kernel: Any, x: Native, dtype: DType) -> Native:
    flat = _xp.reshape(x, (-1,))
    return blockwise(kernel, [0], (flat, [0]), dtype=dtype, chunks={0: np.nan})


def unique_values(x: Native, /) -> Native:
    """The sorted distinct values."""
    x = as_dask(x)
    candidates = _distinct_by_block(eager.unique_values, x, x.dtype)
    return along_whole(eager.unique_values, candidates, {0: None})


def _block_counts(block: Any) -> Any:
    return eager.unique_counts(block).counts


def _add_counts(candidates: Any, counts: Any) -> tuple[Any, Any]:
    values, inverse = eager.unique_inverse(candidates)
    totals = np.zeros(len(values), _INDEX)
    np.add.at(totals, inverse, counts)
    return values, totals


def unique_counts(x: Native, /) -> UniqueCountsResult:
    """The sorted distinct values, and how often each occurs."""
    x = as_dask(x)
    candidates = _distinct_by_block(eager.unique_values, x, x.dtype)
    operands = [(candidates, 1), (_distinct_by_block(_block_counts, x, _INDEX), 1)]
    return UniqueCountsResult(*on_cores(_add_counts, operands, ([None], x.dtype), ([None], _INDEX)))


def unique_all(x: Native, /) -> UniqueAllResult:
    """The sorted distinct values, where each first occurs, the inverse, and the counts."""
    x = as_dask(x)
    results = ([None], x.dtype), ([None], _INDEX), (shape_of(x), _INDEX), ([None], _INDEX)
    return UniqueAllResult(*on_cores(eager.unique_all, [(x, x.ndim)], *results))


def unique_inverse(x: Native, /) -> UniqueInverseResult:
    """The sorted distinct values, and the indices into them that rebuild `x`."""
    values, _, inverse, _ = unique_all(x)
    return UniqueInverseResult(values, inverse)
