"""Products. BLAS lets a long single-precision sum drift, so it gets that sum in parts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ...._core.shapes import along
from ...._core.types import Native, Shape
from ..backend import declare, dtypes
from .summation import LONG, SINGLE, double

_HALF = dtypes.half
_SHORT_FLOATS = SINGLE | _HALF
# BLAS keeps partial sums of its own: many for broad matrices and for a pair of vectors whose
# elements are adjacent, but as few as four for such rows of a narrow matrix, as in NumPy 2.5.
_MANY_SUMS, _FEW_SUMS, _BROAD = 16, 4, 32
_by_matmul = declare.default("_tensordot")


def _may_drift(x1: Any, x2: Any, axis: int = -1) -> bool:
    if type(x1) is type(x2) is ndarray and x1.dtype in _HALF and x1.dtype == x2.dtype:
        return True  # a product of bfloat16 would also come out as float32
    if not (isinstance(x1, ndarray) and x1.size > LONG and isinstance(x2, ndarray)):
        return False
    is_either = x1.dtype in _SHORT_FLOATS or x2.dtype in _SHORT_FLOATS
    return is_either and x2.size > LONG and _common(x1, x2) in _SHORT_FLOATS


def _common(x1: Native, x2: Native) -> Any:
    return np.multiply.resolve_dtypes((x1.dtype, x2.dtype, None))[2]


def _in_parts(
    product: Callable[..., Native], x1: Native, axis1: int, x2: Native, axis2: int, sides: Shape
) -> Native:
    """`product`, which sums over these two axes, and gives matrices with these sides."""
    length = x1.shape[axis1]
    is_adjacent = x1.strides[axis1] == x1.itemsize and x2.strides[axis2] == x2.itemsize
    if min(sides) >= _BROAD or (is_adjacent and max(sides) == 1):
        sums = _MANY_SUMS
    else:
        sums = _FEW_SUMS if is_adjacent else 1
    if x1.dtype.kind == "c" or x2.dtype.kind == "c":  # its kernels keep fewer
        sums = max(sums // 4, 1)
    step = LONG if x1.dtype in _HALF else LONG * sums
    if length <= step or length != x2.shape[axis2]:
        result = product(x1, x2)
        return result.astype(x1.dtype) if x1.dtype in _HALF and x1.dtype == x2.dtype else result
    dtype = _common(x1, x2)
    options = {"dtype": np.float32} if dtype in _HALF else {}
    total = -np.zeros((), double(dtype))
    for start in range(0, length, step):
        part = slice(start, start + step)
        total = total + product(x1[along(axis1, part)], x2[along(axis2, part)], **options)
    return total.astype(dtype)


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    sides = x1.shape[-2] if x1.ndim > 1 else 1, x2.shape[-1] if x2.ndim > 1 else 1
    return _in_parts(np.matmul, x1, x1.ndim - 1, x2, max(x2.ndim - 2, 0), sides)


@declare.kernel
def _vecdot(x1: Native, x2: Native) -> Native:
    return _in_parts(np.vecdot, x1, x1.ndim - 1, x2, x2.ndim - 1, (1, 1))


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: Shape, axes2: Shape) -> Native:
    return _by_matmul(np.asarray(x1), np.asarray(x2), axes1, axes2)


declare.native(np, "matmul vecdot", unless=_may_drift)
declare.native(  # NumPy takes a negative count for 0
    np,
    "tensordot",
    "axes",
    unless=lambda x1, x2, axes=2: (isinstance(axes, int) and axes < 0) or _may_drift(x1, x2),
)
