"""Reductions."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from ..._assembly.fast_paths import reduction
from ..._core.shapes import normalize_axes, reduced_count
from ..._core.types import Axes, DType, Native
from .backend import BYTES, EVERY, as_default_floating, declare, dtypes, on_parts, portable
from .keywords import Function, quick, take_own_keywords, with_own_keywords
from .private import is_compiling, is_forward
from .unsigned import SIGNED, in_order, on_bits

AxisTuple = tuple[int, ...]

_REAL_FLOATING, _NOT_UNSIGNED = dtypes.real_floating, EVERY - dtypes.unsigned
# PyTorch makes unsigned totals int64, and rounds some running totals to half precision.
# https://github.com/data-apis/array-api-compat/issues/298
_ACCUMULATE_WELL = _NOT_UNSIGNED - dtypes.half
_SUBTRACT_WELL = dtypes.among("real floating", "signed integer")


def over_axes(own: Function, x: Native, axes: AxisTuple, keepdims: bool, **kwargs: Any) -> Native:
    """Call a reduction. PyTorch takes an empty tuple of axes to mean all of them."""
    if not axes:
        return own(x.unsqueeze(-1), dim=(-1,), keepdim=True, **kwargs).squeeze(-1)
    return own(x, dim=axes, keepdim=keepdims, **kwargs)


def with_any_keywords(name: str, own: Function) -> Function:
    """A reduction as defined, or PyTorch's for keywords that only that has."""

    def own_over_axes(
        x: Native, axis: Axes = None, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        return over_axes(own, x, normalize_axes(axis, x.ndim), keepdims, **kwargs)

    return with_own_keywords(name, own_over_axes)


def _of_truth(own: Function) -> Function:
    return lambda x, axes, keepdims: over_axes(own, x.bool(), axes, keepdims)


def _extremum(own: Function) -> Function:
    def kernel(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        if x.dtype in BYTES and is_compiling():
            return over_axes(own, x.int(), axes, keepdims).to(x.dtype)
        return in_order(lambda x: over_axes(own, x, axes, keepdims), x)

    return kernel


declare.kernels(
    _all=_of_truth(torch.all),
    _any=_of_truth(torch.any),
    _count_nonzero=_of_truth(torch.sum),
    _max=_extremum(torch.amax),
    _min=_extremum(torch.amin),
)
declare.overrides(
    **{name: with_any_keywords(name, getattr(torch, name)) for name in ("all", "any")},
    max=with_any_keywords("max", torch.amax),
    min=with_any_keywords("min", torch.amin),
)
# A method is quicker to call than the function. For uint8, the first two would give uint8.
declare.fast_path("all", reduction, Tensor.all, _NOT_UNSIGNED)
declare.fast_path("any", reduction, Tensor.any, _NOT_UNSIGNED)
declare.fast_path("max", reduction, Tensor.amax, _NOT_UNSIGNED - BYTES)
declare.fast_path("min", reduction, Tensor.amin, _NOT_UNSIGNED - BYTES)
declare.fast_path("mean", reduction, Tensor.mean, _REAL_FLOATING)
declare.fast_path("prod", reduction, Tensor.prod, _ACCUMULATE_WELL, takes_tuples=False)
declare.fast_path("sum", reduction, Tensor.sum, _ACCUMULATE_WELL)

# Sums and products


def _accumulate(own: Function, x: Native, dtype: DType) -> Native:
    """Call `own(x, dtype)` with dtypes for which PyTorch has kernels."""
    if dtype in SIGNED:
        return on_bits(lambda x: own(x, x.dtype), x.to(dtype))
    return own(x.to(dtype) if x.dtype in SIGNED or x.is_complex() else x, dtype)


def _product(x: Native, dim: AxisTuple, keepdim: bool, dtype: DType) -> Native:
    """torch.prod takes one axis only."""
    for axis in sorted(dim, reverse=True):
        x = torch.prod(x, axis, keepdim, dtype=dtype)
    return x


def _accumulation(own: Function) -> Function:
    def kernel(x: Native, dtype: DType, axes: AxisTuple, keepdims: bool) -> Native:
        return _accumulate(lambda x, to: over_axes(own, x, axes, keepdims, dtype=to), x, dtype)

    return kernel


declare.kernels(_prod=_accumulation(_product), _sum=_accumulation(torch.sum))
take_own_keywords(prod=None, sum=None)

_default_cumulative_prod = declare.default("_cumulative_prod")


def _cumulative(name: str, own: Function) -> None:
    general, is_product = with_own_keywords(name), name == "cumulative_prod"
    initial = int(is_product)

    def kernel(x: Native, dtype: DType, axis: int) -> Native:
        if is_product and is_forward():  # at a zero, PyTorch's rule is wrong when nested
            return _default_cumulative_prod(x, dtype, axis)
        return _accumulate(lambda x, to: own(x, axis, dtype=to), x, dtype)

    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
        **kwargs: Any,
    ) -> Native:
        is_plain = dtype is None and not kwargs and x.dtype in _ACCUMULATE_WELL
        if is_plain and not (is_product and is_forward()):
            if axis is None and x.ndim == 1:
                return pad(own(x, 0), (1, 0), value=initial) if include_initial else own(x, 0)
            if type(axis) is int and x.ndim and not include_initial:
                return own(x, axis)
        return general(x, axis=axis, dtype=dtype, include_initial=include_initial, **kwargs)

    declare.kernels(**{f"_{name}": kernel})
    declare.overrides(**{name: function})


_cumulative("cumulative_prod", torch.cumprod)
_cumulative("cumulative_sum", torch.cumsum)


@quick
def diff(
    x: Native, /, *, axis: int = -1, n: int = 1, prepend: Any = None, append: Any = None
) -> Native | None:
    is_plain = type(n) is int and n == 1 and prepend is None and append is None
    return x.diff(1, axis) if is_plain and x.dtype in _SUBTRACT_WELL else None


# Moments


_any_mean = with_any_keywords("mean", torch.mean)


@declare.override
def mean(x: Native, /, *, axis: Axes = None, keepdims: bool = False, **kwargs: Any) -> Native:
    is_tensor = isinstance(x, Tensor) and "dtype" not in kwargs
    return _any_mean(
        as_default_floating(x) if is_tensor else x, axis=axis, keepdims=keepdims, **kwargs
    )


@declare.kernel
def _mean(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    if x.is_complex():  # dividing by a complex count would spread one part's NaN
        return torch.complex(_mean(x.real, axes, keepdims), _mean(x.imag, axes, keepdims))
    return over_axes(torch.mean, x, axes, keepdims)


def _spread(name: str) -> None:
    own, general = getattr(torch, name), with_own_keywords(name)
    direct = _REAL_FLOATING if name == "var" else _REAL_FLOATING - {torch.float64}

    def kernel(x: Native, axes: AxisTuple, correction: float, keepdims: bool) -> Native:
        # Without degrees of freedom PyTorch warns, even of an empty result, and gives infinity.
        if x.numel() == 0 or reduced_count(x.shape, axes) <= correction:
            return over_axes(torch.sum, x.abs(), axes, keepdims) * math.nan
        if name == "var" or (x.dtype is torch.float32 and x.is_cpu and not is_compiling()):
            return over_axes(own, x, axes, keepdims, correction=correction)
        # The squares can leave the range. Only that one kernel takes them in a wider dtype.
        unit = portable.power_of_two(over_axes(torch.sum, x.detach().abs(), axes, True))
        scaled = on_parts(lambda parts: parts / unit[..., None], x) if x.is_complex() else x / unit
        spread = over_axes(own, scaled, axes, keepdims, correction=correction)
        return spread * unit.view_as(spread)

    def function(
        x: Native,
        /,
        *,
        axis: Axes = None,
        correction: float = 0.0,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        is_direct = x.dtype in direct and (name == "var" or (x.is_cpu and not is_compiling()))
        if is_direct and not kwargs and (size := x.numel()) > correction:
            if axis is None and not keepdims:
                return own(x, correction=correction)
            if type(axis) is int and size and x.shape[axis] > correction:
                return own(x, axis, correction=correction, keepdim=keepdims)
            if type(axis) is tuple and axis and x.ndim and correction == 0:
                return own(x, axis, correction=0, keepdim=keepdims)
        x = as_default_floating(x)
        return general(x, axis=axis, correction=correction, keepdims=keepdims, **kwargs)

    declare.kernels(**{f"_{name}": kernel})
    declare.overrides(**{name: function})


_spread("std")
_spread("var")
