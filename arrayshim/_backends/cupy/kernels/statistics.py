"""Reductions."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import array_api_compat.cupy as compat
import cupy as cp

from ...._core.types import DType, Native
from ..backend import declare, dtypes


def _among(chosen: Collection[DType]) -> Callable[..., bool]:
    def test(x: Any, dtype: DType | None = None, **options: Any) -> bool:
        return (getattr(x, "dtype", None) if dtype is None else dtype) in chosen

    return test


def _first_of(extreme: Callable[..., Native]) -> Callable[..., Native]:
    def kernel(x: Native, axis: int | None, keepdims: bool) -> Native:
        found = (x == extreme(x, axis, keepdims=True)) | cp.isnan(x)
        return cp.argmax(found, axis, keepdims=keepdims)

    return kernel


declare.native(compat, "all any diff max min")
# The definitions accumulate half precision in float32.
declare.native(compat, "cumulative_prod cumulative_sum var", unless=_among(dtypes.half))
declare.native(cp, "prod sum", "axis dtype", unless=_among(dtypes.half))
# CuPy takes the root of the variance, which leaves the range long before the root does.
declare.native(compat, "std", unless=_among(dtypes.inexact))
# A complex division by the count spreads one part's NaN to the other.
declare.native(cp, "mean", "axis", unless=_among(dtypes.complex))
# CuPy starts `max` and `min` from an infinity, but these two from CUB's finite limit, and of
# several NaNs it finds any one. https://github.com/cupy/cupy/issues/7424
declare.native(cp, "argmax argmin", "axis", unless=_among(dtypes.real_floating))
declare.kernels(
    _argmax=_first_of(cp.max),
    _argmin=_first_of(cp.min),
    _cumulative_prod=lambda x, dtype, axis: cp.cumprod(x, axis, dtype),
    _cumulative_sum=lambda x, dtype, axis: cp.cumsum(x, axis, dtype),
    _prod=lambda x, dtype, axes, keepdims: cp.prod(x, axes, dtype, keepdims=keepdims),
    _sum=lambda x, dtype, axes, keepdims: cp.sum(x, axes, dtype, keepdims=keepdims),
)
