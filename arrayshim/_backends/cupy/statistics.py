"""Reductions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import array_api_compat.cupy as compat
import cupy as cp

from ..._core.types import Axes, Native
from ..._formulas.complex import ComplexFunctions
from .backend import backend, declare, dtypes, portable

_complex = ComplexFunctions(backend)

declare.native(compat, "all any diff max min")


def accumulating_in_float32(own: Callable[..., Native]) -> Callable[..., Native]:
    def function(x: Native, /, *args: Any, **kwargs: Any) -> Native:
        dtype = kwargs.get("dtype")
        is_half = (x.dtype if dtype is None else dtype) in dtypes.half
        if not is_half or len(args) > 1 or kwargs.get("out") is not None:
            return own(x, *args, **kwargs)
        kwargs.pop("dtype", None)
        return portable.in_float32(lambda wide: own(wide, *args, **kwargs), x, dtype)

    function.__wrapped__ = own  # type: ignore[attr-defined]
    return function


declare.overrides(
    cumulative_prod=accumulating_in_float32(compat.cumulative_prod),
    cumulative_sum=accumulating_in_float32(compat.cumulative_sum),
    prod=accumulating_in_float32(cp.prod),
    sum=accumulating_in_float32(cp.sum),
    var=accumulating_in_float32(compat.var),
)


_own_std = accumulating_in_float32(compat.std)


@declare.override
def std(
    x: Native,
    /,
    *,
    axis: Axes = None,
    correction: float = 0.0,
    keepdims: bool = False,
    **kwargs: Any,
) -> Native:
    # CuPy takes the root of the variance, which leaves the range long before the root does.
    own = _own_std if kwargs or x.dtype not in dtypes.inexact else declare.checked.std
    return own(x, axis=axis, correction=correction, keepdims=keepdims, **kwargs)


@declare.override
def mean(x: Native, /, axis: Axes = None, *, keepdims: bool = False, **kwargs: Any) -> Native:
    if x.dtype in dtypes.complex and not kwargs:
        # A complex division by the count spreads one part's NaN to the other.
        return _complex.by_parts(cp.mean, x, axis=axis, keepdims=keepdims)
    return cp.mean(x, axis, keepdims=keepdims, **kwargs)


def _arg_reduction(name: str, extreme: Callable[..., Native]) -> Callable[..., Native]:
    own = getattr(cp, name)

    def function(
        x: Native, /, axis: int | None = None, *, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if x.dtype not in dtypes.real_floating:
            return own(x, axis, keepdims=keepdims, **kwargs)
        # CuPy starts `max` and `min` from an infinity, but these two from CUB's finite limit,
        # and of several NaNs it finds any one.
        # https://github.com/cupy/cupy/issues/7424
        found = (x == extreme(x, axis, keepdims=True)) | cp.isnan(x)
        return cp.argmax(found, axis, keepdims=keepdims, **kwargs)

    return function


declare.overrides(argmax=_arg_reduction("argmax", cp.max), argmin=_arg_reduction("argmin", cp.min))
