"""Reductions and products."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import array_api_compat.cupy as compat
import cupy as cp

from ..._core.naming import named
from ..._core.types import Axes, Native
from ..._formulas.complex import ComplexFunctions
from ..._formulas.products import Products, TensorAxes
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes

_statistics, _complex, _products = Statistics(backend), ComplexFunctions(backend), Products(backend)


def accumulating_in_float32(name: str, own: Callable[..., Native]) -> Callable[..., Native]:
    def function(x: Native, /, *args: Any, **kwargs: Any) -> Native:
        dtype = kwargs.get("dtype")
        is_half = (x.dtype if dtype is None else dtype) in dtypes.half
        if not is_half or len(args) > 1 or kwargs.get("out") is not None:
            return own(x, *args, **kwargs)
        kwargs.pop("dtype", None)
        return _statistics.in_float32(lambda wide: own(wide, *args, **kwargs), x, dtype)

    function.__wrapped__ = own  # type: ignore[attr-defined]
    return named(name, function)


cumulative_prod = accumulating_in_float32("cumulative_prod", compat.cumulative_prod)
cumulative_sum = accumulating_in_float32("cumulative_sum", compat.cumulative_sum)
prod = accumulating_in_float32("prod", cp.prod)
std = accumulating_in_float32("std", compat.std)
sum = accumulating_in_float32("sum", cp.sum)
var = accumulating_in_float32("var", compat.var)


def mean(x: Native, /, axis: Axes = None, *, keepdims: bool = False, **kwargs: Any) -> Native:
    """The arithmetic mean."""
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
        # CuPy starts `max` and `min` from an infinity, but these two from CUB's finite limit
        # (cupy/cupy#7424), and of several NaNs it finds any one.
        found = (x == extreme(x, axis, keepdims=True)) | cp.isnan(x)
        return cp.argmax(found, axis, keepdims=keepdims, **kwargs)

    return named(name, function)


argmax = _arg_reduction("argmax", cp.max)
argmin = _arg_reduction("argmin", cp.min)


def tensordot(x1: Native, x2: Native, /, axes: TensorAxes = 2) -> Native:
    """Contract two arrays over pairs of axes."""
    # CuPy takes a negative count for 0, and for a 0-d operand refuses axes=([], []).
    return cp.tensordot(x1, x2, _products.contracted_axes(x1, x2, axes))


vecdot = _products.vecdot
