"""Sorting, searching and sets."""

from __future__ import annotations

import math

import ndonnx as ndx

from ..._core.shapes import normalize_axis
from ..._core.types import Native, Scalar
from ..._formulas.searching import Searching
from ..._formulas.sets import SetFunctions
from .backend import backend, dtypes
from .graph import LONGEST, cast, constant, declared, node, op, shape_array, sizes, sort_key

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
    # A second sort parts NaN from infinity. Its keys are distinct, since OpenVINO's TopK is not
    # stable and would otherwise undo the first.
    size = sizes(x)[axis]
    places = _xp.expand_dims(_xp.arange(size), tuple(range(1, x.ndim - axis)))
    is_last = _reordered(~is_nan if descending else is_nan, order, axis)
    return _reordered(order, _ascending(_xp.where(is_last, places + size, places), axis), axis)


def sort(x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Native:
    """A sorted copy."""
    order = argsort(x, axis=axis, descending=descending)
    return _reordered(x, order, normalize_axis(axis, x.ndim))


def _bisect(pool: Native, wanted: Native, side: str) -> Native:
    """Count the elements that come first, one binary digit at a time."""
    (size,) = sizes(pool)
    comes_first = _xp.less if side == "left" else _xp.less_equal
    padded = _xp.concat([_xp.zeros(1, dtype=pool.dtype), pool])
    count = _xp.zeros_like(wanted, dtype=ndx.int64)
    for digit in reversed(range((size if isinstance(size, int) else LONGEST).bit_length())):
        more = _xp.minimum(_xp.add(count, 2**digit), size)
        count = _xp.where(comes_first(node(op.gather, padded, more), wanted), more, count)
    return count


def searchsorted(
    x1: Native, x2: Native | Scalar, /, *, side: str = "left", sorter: Native | None = None
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    return Searching(backend).searchsorted_with(_bisect, x1, x2, side, sorter)


def nonzero(x: Native, /) -> tuple[Native, ...]:
    """The indices of the elements that are not zero, as one array for each axis."""
    if x.ndim == 0:
        raise ValueError("nonzero() needs at least one dimension.")
    found = node(op.non_zero, cast(x, ndx.bool))
    return tuple([node(op.gather, found, constant(axis)) for axis in range(x.ndim)])
