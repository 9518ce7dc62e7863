"""Sorting, searching and sets."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._lattice import SCALAR_RANK
from .._portable import Portable
from .._types import Axes, Native, Scalar
from ._backend import backend
from ._manipulation import as_intp

_portable = Portable(backend)


def sort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    """A sorted copy."""
    kwargs.setdefault("kind", "stable" if stable else None)
    if descending:
        return np.flip(np.sort(np.flip(x, axis), axis, **kwargs), axis)
    return np.sort(x, axis, **kwargs)


def argsort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    """The indices that sort an array."""
    kwargs.setdefault("kind", "stable" if stable else None)
    if descending:
        order = np.flip(np.argsort(np.flip(x, axis), axis, **kwargs), axis)
        return order.shape[axis] - 1 - order
    return np.argsort(x, axis, **kwargs)


def unique_values(x: Native, /) -> Native:
    """The sorted distinct values."""
    return np.unique(x, equal_nan=False)  # np.unique_values does not sort


def count_nonzero(x: Native, /, axis: Axes = None, keepdims: bool = False) -> Native:
    """How many elements are not zero."""
    if axis is None and not keepdims:
        return np.asarray(np.count_nonzero(x))  # a Python int before NumPy 2.3
    return np.count_nonzero(x, axis, keepdims=keepdims)


def searchsorted(
    x1: Native, x2: Native | Scalar, /, side: str = "left", sorter: Native | None = None
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    # NumPy would give a Python scalar its default dtype, not that of the array.
    if type(x2) in SCALAR_RANK and getattr(x1, "dtype", None) in backend.dtypes.names:
        x1, x2 = _portable.comparable(x1, x2)
    if sorter is not None:
        sorter = as_intp(sorter)
    if type(x1) is np.ndarray and type(x2) is np.ndarray:
        return x1.searchsorted(x2, side, sorter)
    return np.searchsorted(x1, x2, side, sorter)
