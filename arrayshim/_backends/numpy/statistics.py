"""Reductions. For a plain ndarray, `ufunc.reduce` skips the cost of NumPy's Python wrappers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ..._core.shapes import reduced_count
from ..._core.types import Axes, DType, Native, TensorAxes
from ..._formulas.complex import ComplexFunctions
from .backend import backend, checked, declare, dtypes, portable

_complex = ComplexFunctions(backend)
_HALF, _FULL = dtypes.half, dtypes.among("float32", "float64")
_add = np.add.reduce

declare.native(np, "diff matmul vecdot")


def _accumulates_in_half(x: Native, dtype: DType | None, kwargs: dict[str, Any]) -> bool:
    result = getattr(x, "dtype", None) if dtype is None else dtype
    return result in _HALF and "out" not in kwargs


def _reduction(name: str, ufunc: Any) -> Callable[..., Native]:
    own, reduce = getattr(np, name), ufunc.reduce
    dtype = np.bool_ if name in ("all", "any") else None

    def function(
        x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if type(x) is ndarray and not (args or kwargs):
            return reduce(x, axis, dtype, None, keepdims)
        return own(x, axis, *args, **_if_kept(keepdims), **kwargs)

    return function


def _if_kept(keepdims: bool) -> dict[str, bool]:
    """Some subclasses' methods do not know `keepdims`, so it is passed only if set."""
    return {"keepdims": True} if keepdims else {}


declare.overrides(
    all=_reduction("all", np.logical_and),
    any=_reduction("any", np.logical_or),
    max=_reduction("max", np.maximum),
    min=_reduction("min", np.minimum),
)


def _arg_reduction(name: str) -> Callable[..., Native]:
    own, method = getattr(np, name), getattr(ndarray, name)

    def function(
        x: Native, /, axis: int | None = None, *args: Any, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if type(x) is ndarray and not (keepdims or args or kwargs):
            return method(x, axis)
        return own(x, axis, *args, **_if_kept(keepdims), **kwargs)

    return function


declare.overrides(argmax=_arg_reduction("argmax"), argmin=_arg_reduction("argmin"))


def _accumulation(name: str, ufunc: Any) -> Callable[..., Native]:
    own, reduce = getattr(np, name), ufunc.reduce

    def function(
        x: Native,
        /,
        axis: Axes = None,
        dtype: DType | None = None,
        *args: Any,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if args:
            return own(x, axis, dtype, *args, **_if_kept(keepdims), **kwargs)
        if type(x) is ndarray and dtype is None and not kwargs and x.dtype not in _HALF:
            return reduce(x, axis, None, None, keepdims)
        if _accumulates_in_half(x, dtype, kwargs):
            return portable.in_float32(own, x, dtype, axis=axis, **_if_kept(keepdims), **kwargs)
        return own(x, axis, dtype, **_if_kept(keepdims), **kwargs)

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
        if _accumulates_in_half(x, dtype, kwargs):
            return portable.in_float32(own, x, dtype, axis=axis, include_initial=include_initial)
        if type(x) is ndarray and x.ndim == 1 and not include_initial and not kwargs:
            return accumulate(x, axis or 0, dtype)
        return own(x, axis=axis, dtype=dtype, include_initial=include_initial, **kwargs)

    return function


declare.overrides(
    cumulative_prod=_cumulative("cumulative_prod", np.multiply),
    cumulative_sum=_cumulative("cumulative_sum", np.add),
)


@declare.override
def mean(
    x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
) -> Native:
    dtype = getattr(x, "dtype", None)
    if not (args or kwargs):
        if type(x) is ndarray and dtype in _FULL and x.size:
            total = _add(x, axis, None, None, keepdims)
            count = x.size // total.size
            if count < 2**24:  # exact in float32
                return total / count
        elif dtype in _HALF:
            return portable.in_float32(np.mean, x, axis=axis, **_if_kept(keepdims))
        elif type(x) is ndarray and dtype in dtypes.complex:
            # NumPy's complex division by the count spreads one part's NaN to the other.
            result = np.mean(x, axis, keepdims=keepdims)
            if np.isfinite(result).all():
                return result
            return _complex.by_parts(np.mean, x, axis=axis, keepdims=keepdims)
    return np.mean(x, axis, *args, **_if_kept(keepdims), **kwargs)


def _spread(name: str) -> Callable[..., Native]:
    own = getattr(np, name)

    def function(
        x: Native,
        /,
        *,
        axis: Axes = None,
        correction: float = 0.0,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if type(x) is ndarray and x.dtype in _FULL and not kwargs and 0 < x.size < 2**24:
            # NumPy's own steps, and so its own result.
            total = _add(x, axis, None, None, True)
            count = x.size // total.size
            if count > correction and type(correction) in (int, float) and correction in (0, 1):
                deviations = x - total / count
                deviations *= deviations
                variance = _add(deviations, axis, None, None, keepdims) / (count - correction)
                return np.sqrt(variance) if name == "std" else variance
        options = {"axis": axis, "ddof": correction, **_if_kept(keepdims), **kwargs}
        if correction and not kwargs and reduced_count(np.shape(x), axis) <= correction:
            # NumPy gives infinity, for NaN.
            return getattr(checked, name)(x, axis=axis, correction=correction, keepdims=keepdims)
        if _accumulates_in_half(x, kwargs.get("dtype"), kwargs) and "dtype" not in kwargs:
            return portable.in_float32(own, x, **options)
        return own(x, **options)

    return function


declare.overrides(std=_spread("std"), var=_spread("var"))


@declare.override
def tensordot(x1: Native, x2: Native, /, axes: TensorAxes = 2) -> Native:
    if isinstance(axes, int) and axes < 0:  # NumPy takes it for 0
        return checked.tensordot(x1, x2, axes=axes)
    try:
        return np.tensordot(x1, x2, axes)
    except Exception as error:
        declare.explain("tensordot", error, x1, x2, axes=axes)
        raise
