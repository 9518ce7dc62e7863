"""Stable results from NumPy's unstable sort, which is vectorised and several times faster.

The two differ only among elements that compare equal, and those are put right afterwards. The
stable sort still wins on input that is nearly in order, which a small sample reveals.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import ndarray

from .._types import Native
from ._backend import dtypes

# NumPy's stable sort of smaller integers is a radix sort, and already fast.
_VECTORISED = dtypes.among("int32", "int64", "uint32", "uint64", "float32", "float64")
_SAMPLE_SIZE = 128
_MIN_LENGTH = 16 * _SAMPLE_SIZE  # below this, the sample costs more than it can save


def _sample(x: Native) -> Native:
    """Evenly spaced elements of the first row."""
    return x[(0,) * (x.ndim - 1)][:: x.shape[-1] // _SAMPLE_SIZE]


def _has_few_runs(sample: Native) -> bool:
    rises, falls = (sample[1:] > sample[:-1]).sum(), (sample[1:] < sample[:-1]).sum()
    return min(rises, falls) <= _SAMPLE_SIZE // 16


def _has_few_values(sample: Native) -> bool:
    ordered = np.sort(sample)
    return (ordered[1:] > ordered[:-1]).sum() < _SAMPLE_SIZE * 3 // 4


def _is_long(x: Native, axis: int) -> bool:
    is_plain = x.size >= _MIN_LENGTH and x.dtype in _VECTORISED
    return is_plain and -x.ndim <= axis < x.ndim and x.shape[axis] >= _MIN_LENGTH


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


def _stable_argsort(x: Native, axis: int) -> Native:
    if not _is_long(x, axis) or x.size >= 2**31:  # the keys below must fit in int64
        return x.argsort(axis, "stable")
    rows = x.swapaxes(axis, -1)
    sample = _sample(rows)
    if _has_few_runs(sample) or _has_few_values(sample):
        return x.argsort(axis, "stable")

    order = np.ascontiguousarray(rows.argsort())
    ordered = rows.take(order) if x.ndim == 1 else np.take_along_axis(rows, order, -1)
    repeats = np.zeros(order.shape, bool)  # whether each element equals the one before
    np.equal(ordered[..., 1:], ordered[..., :-1], out=repeats[..., 1:])
    if x.dtype.kind == "f" and np.isnan(ordered[..., -1]).any():
        repeats[..., 1:] |= np.isnan(ordered[..., :-1])
    if repeats.any():
        # Sort just the tied positions, by a key of (run of equal values, original index).
        repeats, flat = repeats.reshape(-1), order.reshape(-1)
        tied = np.flatnonzero(repeats | np.roll(repeats, -1))
        runs = np.cumsum(~repeats[tied], dtype=np.int64) << 32
        flat[tied] = np.sort(runs | flat[tied]) & (2**32 - 1)
    return order.swapaxes(axis, -1)


def sort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    """A sorted copy."""
    if descending:
        return np.flip(sort(np.flip(x, axis), axis=axis, stable=stable, **kwargs), axis)
    if type(x) is ndarray and stable and not kwargs and axis is not None:
        return _stable_sort(x, axis)
    return np.sort(x, axis, **{"kind": "stable" if stable else None, **kwargs})


def argsort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    """The indices that sort an array."""
    if descending:
        order = np.flip(argsort(np.flip(x, axis), axis=axis, stable=stable, **kwargs), axis)
        return (order.size if axis is None else order.shape[axis]) - 1 - order
    if type(x) is ndarray and stable and not kwargs and axis is not None:
        return _stable_argsort(x, axis)
    return np.argsort(x, axis, **{"kind": "stable" if stable else None, **kwargs})


def unique_values(x: Native, /) -> Native:
    """The sorted distinct values."""
    # NumPy hashes integers, which is far slower than sorting unless there are few values.
    if type(x) is not ndarray or x.dtype not in _VECTORISED:
        return np.unique(x, equal_nan=False)  # np.unique_values does not sort
    ordered = x.flatten()
    ordered.sort()
    begins = np.empty(ordered.size, bool)
    begins[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:])
    return ordered[begins]
