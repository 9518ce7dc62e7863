"""Sorting, searching and sets, all from ONNX's TopK."""

from __future__ import annotations

import math

import ndonnx as ndx

from .._portable.sets import SetFunctions
from .._shapes import normalize_axis
from .._types import Native, Scalar
from ._backend import backend, dtypes
from ._graph import cast, constant, declared, node, op, shape_array, sizes, sort_key

_sets = SetFunctions(backend)
_xp = backend.xp

isin = _sets.isin
unique_all = _sets.unique_all
unique_counts = _sets.unique_counts
unique_inverse = _sets.unique_inverse
unique_values = _sets.unique_values


def _ascending(key: Native, axis: int) -> Native:
    """The stable order of numbers that are not NaN."""
    _, order = node(op.top_k, key, shape_array([sizes(key)[axis]]), axis=axis, largest=0)
    return declared(order, key.shape)


def _reordered(x: Native, order: Native, axis: int) -> Native:
    return node(op.gather_elements, x, order, axis=axis)


def argsort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Native:
    """The indices that sort an array. NaN counts as the largest value."""
    axis, key = normalize_axis(axis, x.ndim), sort_key(x)
    if 0 in x.shape:
        return _xp.zeros_like(x, dtype=ndx.int64)
    if x.dtype not in dtypes.real_floating:
        return _ascending(_xp.bitwise_invert(key) if descending else key, axis)
    is_nan = _xp.isnan(key)
    key = _xp.where(is_nan, math.inf, key)
    order = _ascending(_xp.negative(key) if descending else key, axis)
    is_last = cast(~is_nan if descending else is_nan, ndx.int32)
    return _reordered(order, _ascending(_reordered(is_last, order, axis), axis), axis)


def sort(x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Native:
    """A sorted copy."""
    order = argsort(x, axis=axis, descending=descending)
    return _reordered(x, order, normalize_axis(axis, x.ndim))


def searchsorted(
    x1: Native, x2: Native | Scalar, /, *, side: str = "left", sorter: Native | None = None
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted() needs side 'left' or 'right', not {side!r}.")
    if x1.ndim != 1:
        raise ValueError(f"searchsorted() searches a 1-d array, not a {x1.ndim}-d one.")
    # Sort both together, and count the elements of `x1` that come before each value. That also
    # does the work of `sorter`. Of equal elements, those that are joined first stay first.
    pool, wanted = _sets.comparable(x1, x2)
    flat = _xp.reshape(wanted, (-1,))
    step = 1 if side == "left" else -1
    order = argsort(_xp.concat([flat, pool][::step]))
    marks = [_xp.zeros_like(flat, dtype=ndx.int64), _xp.ones_like(pool, dtype=ndx.int64)]
    before = _xp.cumulative_sum(_reordered(_xp.concat(marks[::step]), order, 0))
    places = _xp.add(_xp.arange(sizes(flat)[0]), 0 if side == "left" else sizes(pool)[0])
    found = node(op.gather, before, node(op.gather, argsort(order), places))
    return backend.reshape_like(found, wanted)


def nonzero(x: Native, /) -> tuple[Native, ...]:
    """The indices of the elements that are not zero, as one array for each axis."""
    if x.ndim == 0:
        raise ValueError("nonzero() needs at least one dimension.")
    found = node(op.non_zero, cast(x, ndx.bool))
    return tuple([node(op.gather, found, constant(axis)) for axis in range(x.ndim)])
