"""Products. BLAS lets a long single-precision sum drift, so it gets that sum in parts."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ..._core.naming import with_methods_of
from ..._core.shapes import along
from ..._core.types import Native, Shape, TensorAxes
from .backend import checked, declare, dtypes
from .summation import LONG, SINGLE, double

_HALF = dtypes.half
_SHORT_FLOATS = SINGLE | _HALF
# BLAS keeps partial sums of its own: many for broad matrices and for a pair of vectors whose
# elements are adjacent, but as few as four for such rows of a narrow matrix, as in NumPy 2.5.
_MANY_SUMS, _FEW_SUMS, _BROAD = 16, 4, 32
_matmul, _vecdot = np.matmul, np.vecdot


def _may_drift(x1: Any, x2: Any) -> bool:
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
        return product(x1, x2)
    dtype = _common(x1, x2)
    options = {"dtype": np.float32} if dtype in _HALF else {}
    total = -np.zeros((), double(dtype))
    for start in range(0, length, step):
        part = slice(start, start + step)
        total = total + product(x1[along(axis1, part)], x2[along(axis2, part)], **options)
    return total.astype(dtype)


@declare.override
def matmul(x1: Native, x2: Native, /, *args: Any, **kwargs: Any) -> Native:
    if args or kwargs:
        return _matmul(x1, x2, *args, **kwargs)
    if (type(x1) is ndarray and x1.size <= LONG) or not _may_drift(x1, x2):
        return _matmul(x1, x2)
    sides = x1.shape[-2] if x1.ndim > 1 else 1, x2.shape[-1] if x2.ndim > 1 else 1
    return _in_parts(_matmul, x1, x1.ndim - 1, x2, max(x2.ndim - 2, 0), sides)


@declare.override
def vecdot(x1: Native, x2: Native, /, *args: Any, axis: int = -1, **kwargs: Any) -> Native:
    if args or kwargs:
        return _vecdot(x1, x2, *args, **kwargs, **({} if "axes" in kwargs else {"axis": axis}))
    if type(x1) is ndarray and x1.size <= LONG and axis == -1:
        return _vecdot(x1, x2)
    if not _may_drift(x1, x2) or not all(-x.ndim <= axis < x.ndim for x in (x1, x2)):
        return _vecdot(x1, x2, axis=axis)
    x1, x2 = [x if axis == -1 else np.moveaxis(x, axis, -1) for x in (x1, x2)]
    return _in_parts(_vecdot, x1, x1.ndim - 1, x2, x2.ndim - 1, (1, 1))


with_methods_of(np.matmul, matmul)
with_methods_of(np.vecdot, vecdot)


@declare.override
def tensordot(x1: Native, x2: Native, /, axes: TensorAxes = 2) -> Native:
    if isinstance(axes, int) and axes < 0:  # NumPy takes it for 0
        return checked.tensordot(x1, x2, axes=axes)
    try:
        if _may_drift(x1, x2):
            given: Any = axes
            pair: Any = [np.ravel(one).tolist() for one in given] if np.iterable(axes) else None
            summed = pair[0] if pair else range(-given, 0)
            if math.prod([x1.shape[axis] for axis in summed]) > LONG:
                product = checked.tensordot(np.asarray(x1), np.asarray(x2), axes=pair or axes)
                return np.asarray(product, _common(x1, x2))
        return np.tensordot(x1, x2, axes)
    except Exception as error:
        declare.explain("tensordot", error, x1, x2, axes=axes)
        raise
