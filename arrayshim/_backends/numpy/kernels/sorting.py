"""Stable results from NumPy's unstable sort, which is vectorised and several times faster.

The two differ only among elements that compare equal, so those are told apart or put right. The
stable sort still wins on input that is nearly in order, which a small sample reveals.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ...._core.types import Native
from ..backend import declare

# NumPy's stable sort of smaller integers is a radix sort, and already fast.
_VECTORISED = frozenset(map(np.dtype, ["int32", "int64", "uint32", "uint64", "float32", "float64"]))
_SAMPLE_SIZE = 128
MIN_LENGTH = 16 * _SAMPLE_SIZE  # below this, the sample costs more than it can save


def _sample(x: Native, size: int = _SAMPLE_SIZE) -> Native:
    """Evenly spaced elements of the first row."""
    return x[(0,) * (x.ndim - 1)][:: x.shape[-1] // size]


def _has_few_runs(sample: Native) -> bool:
    rises, falls = (sample[1:] > sample[:-1]).sum(), (sample[1:] < sample[:-1]).sum()
    return min(rises, falls) <= _SAMPLE_SIZE // 16


def _has_few_values(sample: Native) -> bool:
    ordered = np.sort(sample)
    return (ordered[1:] > ordered[:-1]).sum() < sample.size * 3 // 4


def _is_long(x: Native, axis: int) -> bool:
    is_plain = x.size >= MIN_LENGTH and x.dtype in _VECTORISED
    return is_plain and -x.ndim <= axis < x.ndim and x.shape[axis] >= MIN_LENGTH


def _stable_sort(x: Native, axis: int) -> Native:
    result = x.copy("K")
    if not _is_long(x, axis) or _has_few_runs(_sample(x.swapaxes(axis, -1))):
        result.sort(axis, "stable")
        return result
    result.sort(axis)
    if x.dtype.kind == "f":
        # Only zeros and NaNs are equal yet distinguishable. Rows keep their counts of each.
        rows, sorted_rows = x.swapaxes(axis, -1), result.swapaxes(axis, -1)
        if (zeros := sorted_rows == 0).any():
            sorted_rows[zeros] = rows[rows == 0]
        if np.isnan(sorted_rows[..., -1]).any():
            sorted_rows[np.isnan(sorted_rows)] = rows[np.isnan(rows)]
    return result


def _ranks(rows: Native, width: int) -> Native:
    """uint64 keys of `width` bits that never fall as the values rise, and tie where those do."""
    if rows.dtype.kind == "f":
        with np.errstate(invalid="ignore"):  # of a signalling NaN
            rows = np.add(rows, 0.0, order="C")  # -0 becomes +0
        rows[np.isnan(rows)] = np.nan  # without a sign, it comes last
        rows = rows.view(f"i{rows.itemsize}")
        rows ^= (rows >> (8 * rows.itemsize - 1)) & np.iinfo(rows.dtype).max
    least, greatest = rows.min(), rows.max()
    keys = rows.astype(np.uint64, order="C")
    keys -= least.astype(np.uint64)
    keys >>= max((int(greatest) - int(least)).bit_length() - width, 0)
    return keys


def _stable_argsort(x: Native, axis: int) -> Native:
    if not _is_long(x, axis):
        return x.argsort(axis, "stable")
    rows = x.swapaxes(axis, -1)
    length, sample = rows.shape[-1], _sample(rows)
    index_bits = (length - 1).bit_length()
    if _has_few_runs(sample) or _has_few_values(_ranks(sample, 64 - index_bits)):
        return x.argsort(axis, "stable")

    # With its index in the low bits of each key, a plain sort gives the order and breaks the ties.
    keys = _ranks(rows, 64 - index_bits)
    keys <<= index_bits
    keys |= np.arange(length, dtype=np.uint64)
    keys.sort()
    order = (keys & (2**index_bits - 1)).view(np.int64)
    if 8 * x.itemsize + index_bits > 64:  # values that differ in their last bits may have tied
        keys >>= index_bits
        tied = np.zeros(keys.shape, bool)
        np.equal(keys[..., 1:], keys[..., :-1], out=tied[..., 1:])
        tied[..., :-1] |= tied[..., 1:]
        *row, _ = places = tied.nonzero()
        indices = order[places]
        order[places] = indices[np.lexsort((rows[(*row, indices)], *row[::-1]))]
    return order.astype(np.intp, copy=False).swapaxes(axis, -1)


def _ordering(own: Callable[..., Native], stably: Callable[..., Native]) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        *,
        axis: int = -1,
        descending: bool = False,
        stable: bool = True,
        **kwargs: Any,
    ) -> Native:
        if descending:
            result = np.flip(function(np.flip(x, axis), axis=axis, stable=stable, **kwargs), axis)
            return result if own is np.sort else np.size(result, axis) - 1 - result
        if type(x) is ndarray and stable and not kwargs and axis is not None:
            return stably(x, axis)
        return own(x, axis, **{"kind": "stable" if stable else None, **kwargs})

    return function


declare.overrides(
    argsort=_ordering(np.argsort, _stable_argsort), sort=_ordering(np.sort, _stable_sort)
)


def _occurring(flat: Native, least: Native, span: int) -> Native:
    """The distinct integers, marked off in a table of their whole range."""
    occurs = np.zeros(span + 1, bool)
    occurs[np.subtract(flat, least, dtype=np.intp, casting="unsafe")] = True
    return np.flatnonzero(occurs).astype(flat.dtype) + least


@declare.kernel
def _unique_values(x: Native) -> Native:
    if type(x) is not ndarray or x.dtype not in _VECTORISED:
        return np.unique(x, equal_nan=False)  # np.unique_values does not sort
    if x.size >= 16 * MIN_LENGTH and x.dtype.kind != "f":
        flat = x.reshape(-1)
        least = flat.min()
        if (span := int(flat.max()) - int(least)) < flat.size:
            return _occurring(flat, least, span)
        # NumPy hashes integers, which is far slower than sorting unless there are few values.
        if _has_few_values(_sample(flat, MIN_LENGTH)):
            return np.unique(flat)
    ordered = x.flatten()
    ordered.sort()
    begins = np.empty(ordered.size, bool)
    begins[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:])
    return ordered[begins]
