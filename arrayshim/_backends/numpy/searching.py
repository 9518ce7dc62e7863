"""Searching."""

from __future__ import annotations

import numpy as np

from ..._core.lattice import SCALAR_RANK
from ..._core.types import Axes, Native, Scalar
from ..._formulas.portable import Portable
from .backend import backend
from .manipulation import as_intp

_portable = Portable(backend)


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
