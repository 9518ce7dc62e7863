"""Reductions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ...._core.types import Axes, DType, Native
from ..backend import checked, declare, dtypes, portable
from .summation import LONG, may_drift, running_sum, total, without_drift

_HALF, _DOUBLE = dtypes.half, dtypes.among("int64", "float64", "complex128")

declare.native(np, "all any argmax argmin diff max min")


def accumulates_in_half(x: Native, dtype: DType | None, kwargs: dict[str, Any]) -> bool:
    result = getattr(x, "dtype", None) if dtype is None else dtype
    return result in _HALF and "out" not in kwargs


def if_kept(keepdims: bool) -> dict[str, bool]:
    """Some subclasses' methods do not know `keepdims`, so it is passed only if set."""
    return {"keepdims": True} if keepdims else {}


def _accumulation(name: str, ufunc: Any) -> Callable[..., Native]:
    own, reduce, is_sum = getattr(np, name), ufunc.reduce, ufunc is np.add

    def function(
        x: Native,
        /,
        axis: Axes = None,
        dtype: DType | None = None,
        *args: Any,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if type(x) is ndarray and dtype is None and not (args or kwargs) and x.dtype not in _HALF:
            if x.size <= LONG or not is_sum:
                return reduce(x, axis, None, None, keepdims)
            return total(x, axis, None, keepdims)
        if type(x) is ndarray and dtype in _DOUBLE and not (args or kwargs):
            return reduce(x, axis, dtype, None, keepdims)
        if args:
            return own(x, axis, dtype, *args, **if_kept(keepdims), **kwargs)
        if accumulates_in_half(x, dtype, kwargs):
            return portable.in_float32(function, x, dtype, axis=axis, keepdims=keepdims, **kwargs)
        if not is_sum:
            return own(x, axis, dtype, **if_kept(keepdims), **kwargs)
        if not kwargs and may_drift(x, axis, dtype) and type(x) is ndarray:
            return total(x, axis, dtype, keepdims)
        is_own_dtype = may_drift(x, axis) and dtype is not None and x.dtype == dtype
        dtype = None if is_own_dtype and "out" not in kwargs else dtype
        return without_drift(own, x, axis, dtype=dtype, **if_kept(keepdims), **kwargs)

    return function


declare.overrides(prod=_accumulation("prod", np.multiply), sum=_accumulation("sum", np.add))


def _cumulative(name: str, ufunc: Any) -> Callable[..., Native]:
    own, accumulate = getattr(np, name), ufunc.accumulate

    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
        **kwargs: Any,
    ) -> Native:
        is_plain = type(x) is ndarray and x.ndim == 1 and not (include_initial or kwargs)
        if is_plain and dtype is None and len(x) <= LONG and x.dtype not in _HALF:
            return accumulate(x, axis or 0)
        if accumulates_in_half(x, dtype, kwargs):
            options = {"axis": axis, "include_initial": include_initial}
            return portable.in_float32(function, x, dtype, **options)
        if ufunc is np.add and not kwargs and may_drift(x, axis, dtype):
            return checked.cumulative_sum(
                x, axis=axis, dtype=dtype, include_initial=include_initial
            )
        if is_plain:
            return accumulate(x, axis or 0, dtype)
        return own(x, axis=axis, dtype=dtype, include_initial=include_initial, **kwargs)

    return function


declare.overrides(
    cumulative_prod=_cumulative("cumulative_prod", np.multiply),
    cumulative_sum=_cumulative("cumulative_sum", np.add),
)
declare.kernels(_cumulative_sum=lambda x, dtype, axis: running_sum(x, axis, dtype)[0])
