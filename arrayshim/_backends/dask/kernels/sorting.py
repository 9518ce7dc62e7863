"""Sorting, searching and sets."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from dask.array.utils import meta_from_array

from ...._core.lattice import SCALAR_RANK
from ...._core.types import DType, Native
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import as_array, backend, checked, declare, dtypes, xp
from ..support.blocks import along_whole, blockwise, on_cores, positions
from ..support.chunks import WHOLE, merged, rechunked, shape_of, tidy
from ..support.exchange import answered, block_ends, has_many_pairs, regrouped
from ..support.selection import as_indices

_INDEX = np.dtype(np.int64)


def _ordered(
    name: str, dtype: DType | None, x: Native, axis: int, descending: bool, stable: bool
) -> Native:
    options: dict[str, Any] = {"axis": axis, "descending": descending, "stable": stable}
    if not isinstance(meta_from_array(x), np.ndarray | np.generic):  # chunks of another library
        import array_api_compat.dask.array as compat

        return getattr(compat, name)(x, **options)
    x, shape = tidy(x), shape_of(x)
    result = along_whole(
        functools.partial(getattr(eager, name), **options), x, {axis: shape[axis]}, dtype
    )
    return rechunked(result, {a: x.chunks[a] for a, size in enumerate(shape) if size})


declare.kernels(
    _argsort=functools.partial(_ordered, "argsort", _INDEX),
    _sort=functools.partial(_ordered, "sort", None),
)


@declare.kernel
def _nonzero(x: Native) -> tuple[Native, ...]:
    operands = (positions(x, 0), [0]), (x, [0] + [WHOLE] * (x.ndim - 1))
    kernels = [functools.partial(tasks._select_indices, axis) for axis in range(x.ndim)]
    return tuple([blockwise(k, [0], *operands, dtype=_INDEX, chunks={0: np.nan}) for k in kernels])


def _operand(x: Any) -> Any:
    """One of NumPy's scalars counts as an array, and so keeps its precision."""
    return x if type(x) in SCALAR_RANK else as_array(x)


def _against_each_block(kernel: Any, wanted: Native, pool: Native, dtype: DType) -> Native:
    """The answers from each block of the 1-d `pool`, along a new first axis."""
    labels = range(1, wanted.ndim + 1)
    operands = (wanted, labels), (pool, [0])
    return blockwise(kernel, [0, *labels], *operands, dtype=dtype, chunks={0: 1})


declare.own_arguments("searchsorted", "side sorter")
declare.convert(
    "searchsorted", x2=_operand, sorter=lambda x: None if x is None else as_indices(xp, as_array(x))
)


@declare.kernel
def _searchsorted(x1: Native, x2: Native, side: str) -> Native:
    # https://github.com/dask/dask/issues/7696
    x1, x2 = tidy(x1), tidy(x2)
    if has_many_pairs(x2, x1, 0):
        lasts = blockwise(tasks._last, [0], (x1, [0]), dtype=x1.dtype, chunks={0: np.nan})
        locate = functools.partial(tasks._first_to_reach, side)
        place = functools.partial(tasks._place, side)
        return answered(locate, place, x2, x1, 0, _INDEX, block_ends(x1, 0), merged(lasts, [0]))
    counts = _against_each_block(functools.partial(tasks._count_before, side), x2, x1, _INDEX)
    return xp.sum(counts, axis=0)


@declare.override
def isin(
    x1: Native | int,
    x2: Native | int,
    /,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Native:
    # NumPy's two hints go unused.
    x1, x2 = _operand(x1), _operand(x2)
    if not (backend.owns(x1) and backend.owns(x2)):
        return checked.isin(x1, x2, invert=invert)
    found = _isin(x1, x2)  # promoting int64 with uint64 would round them
    return xp.logical_not(found) if invert else found


@declare.kernel
def _isin(x1: Native, x2: Native) -> Native:
    x1, x2 = tidy(x1), tidy(xp.reshape(x2, (-1,)))
    if not (has_many_pairs(x1, x2, 0) and x1.dtype in dtypes.names and x2.dtype in dtypes.names):
        return xp.any(_against_each_block(tasks._occurs, x1, x2, np.bool_), axis=0)
    count = max(x1.npartitions, x2.npartitions)
    bucket = functools.partial(tasks._bucket, count)
    return answered(bucket, tasks._occurs_in, x1, regrouped(bucket, x2, count), 0, np.bool_)


def _distinct_by_block(kernel: Any, x: Native, dtype: DType) -> Native:
    flat = xp.reshape(x, (-1,))
    return blockwise(kernel, [0], (flat, [0]), dtype=dtype, chunks={0: np.nan})


@declare.kernel
def _unique_values(x: Native) -> Native:
    candidates = _distinct_by_block(eager.unique_values, x, x.dtype)
    return along_whole(eager.unique_values, candidates, {0: None})


@declare.kernel
def _unique_counts(x: Native) -> Sequence[Native]:
    candidates = _distinct_by_block(eager.unique_values, x, x.dtype)
    operands = [(candidates, 1), (_distinct_by_block(tasks._block_counts, x, _INDEX), 1)]
    return on_cores(tasks._add_counts, operands, ([None], x.dtype), ([None], _INDEX))


@declare.kernel
def _unique_all(x: Native) -> Sequence[Native]:
    results = ([None], x.dtype), ([None], _INDEX), (shape_of(x), _INDEX), ([None], _INDEX)
    return on_cores(eager.unique_all, [(x, x.ndim)], *results)


@declare.kernel
def _unique_inverse(x: Native) -> Sequence[Native]:
    values, _, inverse, _ = _unique_all(x)
    return values, inverse
