"""Reductions."""

from __future__ import annotations

import math
from typing import Any

import torch

from ...._core.shapes import normalize_axes, reduced_count
from ...._core.types import Axes, DType, Native
from ..backend import BYTES, as_default_floating, declare, on_parts, portable
from ..private import is_compiling, is_forward
from ..support.unsigned import SIGNED, in_order, on_bits
from .keywords import Function, take_keywords

AxisTuple = tuple[int, ...]


def over_axes(own: Function, x: Native, axes: AxisTuple, keepdims: bool, **kwargs: Any) -> Native:
    """Call a reduction. PyTorch takes an empty tuple of axes to mean all of them."""
    if not axes:
        return own(x.unsqueeze(-1), dim=(-1,), keepdim=True, **kwargs).squeeze(-1)
    return own(x, dim=axes, keepdim=keepdims, **kwargs)


def take_reductions_keywords(name: str, own: Function) -> None:
    def own_over_axes(
        x: Native, axis: Axes = None, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        return over_axes(own, x, normalize_axes(axis, x.ndim), keepdims, **kwargs)

    take_keywords(name, own=own_over_axes)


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
take_keywords("all any cumulative_prod cumulative_sum diff max min prod sum")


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
_default_cumulative_prod = declare.default("_cumulative_prod")


@declare.kernel
def _cumulative_sum(x: Native, dtype: DType, axis: int) -> Native:
    return _accumulate(lambda x, to: x.cumsum(axis, dtype=to), x, dtype)


@declare.kernel
def _cumulative_prod(x: Native, dtype: DType, axis: int) -> Native:
    if is_forward():  # at a zero, PyTorch's rule is wrong when nested
        return _default_cumulative_prod(x, dtype, axis)
    return _accumulate(lambda x, to: x.cumprod(axis, dtype=to), x, dtype)


# Moments


@declare.kernel
def _mean(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    if x.is_complex():  # dividing by a complex count would spread one part's NaN
        return torch.complex(_mean(x.real, axes, keepdims), _mean(x.imag, axes, keepdims))
    return over_axes(torch.mean, x, axes, keepdims)


def _spread(own: Function) -> Function:
    def kernel(x: Native, axes: AxisTuple, correction: float, keepdims: bool) -> Native:
        # Without degrees of freedom PyTorch warns, even of an empty result, and gives infinity.
        if x.numel() == 0 or reduced_count(x.shape, axes) <= correction:
            return over_axes(torch.sum, x.abs(), axes, keepdims) * math.nan
        if own is torch.var or (x.dtype is torch.float32 and x.is_cpu and not is_compiling()):
            return over_axes(own, x, axes, keepdims, correction=correction)
        # The squares can leave the range. Only that one kernel takes them in a wider dtype.
        unit = portable.power_of_two(over_axes(torch.sum, x.detach().abs(), axes, True))
        scaled = on_parts(lambda parts: parts / unit[..., None], x) if x.is_complex() else x / unit
        spread = over_axes(own, scaled, axes, keepdims, correction=correction)
        return spread * unit.view_as(spread)

    return kernel


declare.kernels(_std=_spread(torch.std), _var=_spread(torch.var))
declare.convert("mean std var", x=as_default_floating)
take_reductions_keywords("mean", torch.mean)
take_keywords("std var")
