"""Searching."""

from __future__ import annotations

import numpy as np

from ...._core.lattice import SCALAR_RANK
from ...._core.types import Native, Scalar
from ..backend import backend, declare, portable
from .manipulation import as_intp
from .ranges import QUIET

declare.native(np, "count_nonzero isin nonzero unique_all unique_counts unique_inverse")
declare.convert("count_nonzero", result=np.asanyarray)  # a Python int before NumPy 2.3
declare.own_arguments("count_nonzero", "axis keepdims")


@declare.override
def searchsorted(
    x1: Native, x2: Native | Scalar, /, side: str = "left", sorter: Native | None = None
) -> Native:
    # NumPy would give a Python scalar its default dtype, not that of the array.
    if type(x2) in SCALAR_RANK and getattr(x1, "dtype", None) in backend.dtypes.names:
        # A number beyond the range goes where an infinity does.
        x1, x2 = QUIET.copy().run(portable.comparable, x1, x2)
    if sorter is not None:
        sorter = as_intp(sorter)
    if type(x1) is np.ndarray and type(x2) is np.ndarray:
        return x1.searchsorted(x2, side, sorter)
    return np.searchsorted(x1, x2, side, sorter)
