"""Long sums in single precision.

NumPy adds pairwise only along the axis that is innermost in memory. Along any other, and in a
running sum, it adds one term at a time, so that the rounding errors can pile up.

See https://github.com/numpy/numpy/issues/29772
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ...._core.shapes import along, normalize_axes
from ...._core.types import Axes, DType, Native, Shape
from ...._formulas.blocks import Blocks
from ..backend import backend, dtypes

LONG = 4096  # so many terms, added one at a time, stay within 1e-4
SINGLE = dtypes.among("float32", "complex64")
_FOLDS = 32
SLAB_SIZE = 2**15  # elements that stay in the cache
_add, _blocks = np.add.reduce, Blocks(backend)


def double(dtype: DType) -> DType:
    return np.promote_types(dtype, np.float64)


def term_count(shape: Shape, axis: Axes) -> int:
    """How many elements go into each result. A bad axis gets NumPy's own error."""
    if axis is None:
        return math.prod(shape)
    if type(axis) is int:
        return shape[normalize_axis_index(axis, len(shape))]
    return math.prod([shape[one] for one in normalize_axis_tuple(axis, len(shape))])


def may_drift(x: Any, axis: Axes, dtype: DType | None = None) -> bool:
    """Whether a sum of `x`, in this dtype or else its own, is long and of single precision."""
    if not isinstance(x, np.ndarray) or x.size <= LONG:
        return False
    is_single = (x.dtype if dtype is None else np.dtype(dtype)) in SINGLE
    return is_single and term_count(x.shape, axis) > LONG


def _is_pairwise(x: Native, axes: tuple[int, ...]) -> bool:
    """Whether the terms of each sum lie side by side."""
    if x.flags.c_contiguous:
        return all(n == 1 or a in axes for a, n in enumerate(x.shape) if a > min(axes))
    return x.flags.f_contiguous and _is_pairwise(x.T, tuple([x.ndim - 1 - a for a in axes]))


def _shortened(x: Native, axis: int, dtype: DType) -> Native:
    """Fewer terms with the same sum along an axis, found by short sums."""
    if x.shape[axis] <= LONG:
        return _add(x, axis, dtype, None, True)
    return _blocks.folded(
        lambda rows, axis: _add(rows, axis, dtype), x, axis, x.shape[axis] // _FOLDS
    )


def total(x: Native, axis: Axes, dtype: DType | None, keepdims: bool) -> Native:
    """`add.reduce` of a plain ndarray."""
    if (axis is None and dtype is None and x.flags.forc) or not may_drift(x, axis, dtype):
        return _add(x, axis, dtype, None, keepdims)
    axes = normalize_axes(axis, x.ndim)
    dtype = np.dtype(x.dtype if dtype is None else dtype).type
    if x.dtype == dtype and _is_pairwise(x, axes):
        return _add(x, axis, None, None, keepdims)
    terms = _shortened(x, max(axes, key=x.shape.__getitem__), dtype)
    return _add(terms, axes, double(dtype), None, keepdims).astype(dtype)


def without_drift(own: Callable[..., Native], x: Any, axis: Axes, **options: Any) -> Native:
    """NumPy's own `sum`, `mean`, `var` or `std`, which knows subclasses and every keyword."""
    is_open = options.get("dtype") is None and options.get("out") is None
    if not (is_open and may_drift(x, axis)):
        return own(x, axis, **options)
    result = own(x, axis, **{**options, "dtype": double(x.dtype)})
    if own in (np.std, np.var):
        result, x = result.real, x.real
    is_masked_constant = result is np.ma.masked
    return result if is_masked_constant else result.astype(x.dtype.type)


def running_sum(x: Native, axis: int, dtype: DType, carry: Any = None) -> tuple[Native, Native]:
    """The running sums from `carry` on, and the last in double precision, to carry further.

    Each is rounded only once, so those of terms without a sign never fall.
    """
    result = np.empty_like(x, dtype)
    others = math.prod(x.shape[:axis] + x.shape[axis + 1 :])
    step = max(SLAB_SIZE // max(others, 1), 256)
    for start in range(0, x.shape[axis], step):
        part = along(axis, slice(start, start + step))
        slab = x[part].astype(dtype, copy=False).astype(double(dtype))
        if carry is not None:
            slab[along(axis, slice(1))] += carry
        result[part] = slab = np.add.accumulate(slab, axis)
        carry = slab[along(axis, slice(-1, None))].copy()
    return result, carry
