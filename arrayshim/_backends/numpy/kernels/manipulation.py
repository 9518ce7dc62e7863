"""Manipulation and indexing."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..backend import declare, dtypes

_UINT64 = dtypes.among("uint64")


def as_intp(indices: Any) -> Any:
    """NumPy refuses uint64 for some indices and counts. Elsewhere the largest turn negative."""
    if getattr(indices, "dtype", None) not in _UINT64:
        return indices
    return np.minimum(indices, np.iinfo(np.intp).max).astype(np.intp)


def _whole(numbers: Any) -> Any:
    """NumPy drops the fraction of a Python float."""
    values = np.asarray(numbers)
    if values.dtype.kind == "f" and (values != np.trunc(values)).any():
        raise TypeError(f"Counts and shifts must be integers, not {numbers}.")
    return as_intp(numbers)


def _as_indices(indices: Any) -> Any:
    """NumPy would cast booleans and floats."""
    if (array := np.asanyarray(indices)).size and array.dtype.kind not in "iu":
        raise TypeError(f"The indices must be integers, not {array.dtype}.")
    return as_intp(array) if array.size else indices


declare.native(
    np, "broadcast_arrays broadcast_to concat expand_dims flip matrix_transpose moveaxis"
)
declare.native(np, "permute_dims repeat reshape squeeze stack take tile unstack")
# NumPy fails on a 0-d array with no axes.
declare.native(
    np, "roll", "axis", unless=lambda *_, axis=None, **__: type(axis) is tuple and not axis
)
declare.native(
    np, "take_along_axis", "axis", unless=lambda *_, **options: not options
)  # before 2.3
declare.kernels(_take_along_axis=lambda x, indices, axis: np.take_along_axis(x, indices, axis))
declare.convert("repeat", repeats=_whole)
declare.convert("roll", shift=_whole)
declare.convert("take", indices=_as_indices)
declare.convert("take_along_axis", x=np.asanyarray, indices=_as_indices)
declare.convert("unstack", x=lambda x: np.asanyarray(x) if isinstance(x, list | tuple) else x)
