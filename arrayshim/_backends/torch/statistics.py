"""Reductions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..._core.naming import named
from ..._core.shapes import normalize_axes, normalize_axis, reduced_count, required_axis
from ..._core.types import Axes, DType, Native
from ..._formulas.complex import ComplexFunctions
from ..._formulas.statistics import Statistics
from .backend import FULL, backend, dtypes, with_keywords
from .unsigned import SIGNED, bits, in_order, on_bits, ordered

Reduce = Callable[..., Native]

_statistics, _complex = Statistics(backend), ComplexFunctions(backend)
_PLAIN = frozenset(dtypes.names) - dtypes.unsigned
_UNORDERED = frozenset([*SIGNED, torch.bool])

diff = _statistics.diff


def over_axes(own: Reduce, x: Native, axis: Axes, keepdims: bool, **kwargs: Any) -> Native:
    """Call a reduction. PyTorch takes an empty tuple of axes to mean all of them."""
    axes = normalize_axes(axis, x.ndim)
    if not axes:
        return own(x.unsqueeze(-1), dim=(-1,), keepdim=False, **kwargs)
    return own(x, dim=axes, keepdim=keepdims, **kwargs)


def _reduction(name: str, own: Reduce, direct: frozenset[DType], general: Reduce) -> Reduce:
    """`own` serves the `direct` dtypes over one axis or all of them, and `general` the rest."""
    method = getattr(Tensor, own.__name__)  # quicker to call than the function

    def function(
        x: Native, /, *, axis: Axes = None, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if kwargs:
            return with_keywords(
                lambda x: function(x, axis=axis, keepdims=keepdims),
                lambda x, **kwargs: over_axes(own, x, axis, keepdims, **kwargs),
                x,
                **kwargs,
            )
        if x.dtype in direct:
            if axis is None and not keepdims:
                return method(x)
            if type(axis) is int and x.ndim:
                return method(x, axis, keepdims)
        return general(x, axis, keepdims)

    return named(name, function)


def _truth(name: str) -> Reduce:
    own = getattr(torch, name)  # for uint8 it returns uint8
    return _reduction(name, own, _PLAIN, lambda x, *args: over_axes(own, bits(x) != 0, *args))


def _extremum(name: str, own: Reduce) -> Reduce:
    def general(x: Native, axis: Axes, keepdims: bool) -> Native:
        return in_order(lambda x: over_axes(own, x, axis, keepdims), x)

    return _reduction(name, own, _PLAIN, general)


def _as_floating(x: Native) -> Native:
    return x if x.is_floating_point() or x.is_complex() else x.to(dtypes.default(float))


def _mean(x: Native, axis: Axes, keepdims: bool) -> Native:
    if x.dtype in dtypes.complex:  # dividing by a complex count would spread one part's NaN
        return _complex.by_parts(mean, x, axis=axis, keepdims=keepdims)
    return over_axes(torch.mean, _as_floating(x), axis, keepdims)


all = _truth("all")
any = _truth("any")
max = _extremum("max", torch.amax)
min = _extremum("min", torch.amin)
mean = _reduction("mean", torch.mean, dtypes.real_floating, _mean)


def _arg_extremum(name: str) -> Reduce:
    own = getattr(Tensor, name)

    def function(
        x: Native, /, axis: int | None = None, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if x.dtype in _UNORDERED:
            x = x.to(torch.uint8) if x.dtype is torch.bool else ordered(x)
        if kwargs:
            return getattr(torch, name)(x, **{"dim": axis, "keepdim": keepdims, **kwargs})
        if axis is None:
            return own(x).reshape([1] * x.ndim) if keepdims else own(x)
        return own(x, normalize_axis(axis, x.ndim), keepdims)

    return named(name, function)


argmax = _arg_extremum("argmax")
argmin = _arg_extremum("argmin")


def count_nonzero(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """How many elements are not zero."""
    return sum(x if x.dtype is torch.bool else bits(x) != 0, axis=axis, keepdims=keepdims)


def _accumulate(own: Reduce, x: Native, dtype: DType | None) -> Native:
    """Call `own(x, dtype)` in the standard's dtype. PyTorch makes unsigned totals int64."""
    if dtype is None:
        dtype = dtypes.accumulated(x.dtype) if x.dtype in dtypes.names else x.dtype
    if dtype in dtypes.half:
        return _statistics.in_float32(lambda x: own(x, x.dtype), x, dtype)
    if dtype in SIGNED:
        return on_bits(lambda x: own(x, x.dtype), x.to(dtype))
    return own(x.to(dtype) if x.dtype in SIGNED or x.is_complex() else x, dtype)


def _prod(x: Native, dim: tuple[int, ...], keepdim: bool, dtype: DType) -> Native:
    """torch.prod takes one axis only."""
    for axis in sorted(dim, reverse=True):
        x = torch.prod(x, axis, keepdim, dtype=dtype)
    return x


def _accumulation(name: str, over_several: Reduce) -> Reduce:
    own, method = getattr(torch, name), getattr(Tensor, name)

    def function(
        x: Native,
        /,
        *,
        axis: Axes = None,
        dtype: DType | None = None,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if dtype is None and not kwargs and x.dtype in FULL:
            if axis is None and not keepdims:
                return method(x)
            if type(axis) is int and x.ndim:
                return method(x, axis, keepdims)

        def general(x: Native) -> Native:
            return _accumulate(
                lambda x, dtype: over_axes(over_several, x, axis, keepdims, dtype=dtype), x, dtype
            )

        return with_keywords(general, own, x, **kwargs) if kwargs else general(x)

    return named(name, function)


prod = _accumulation("prod", _prod)
sum = _accumulation("sum", torch.sum)


def _cumulative(name: str, own: Reduce, initial: int) -> Reduce:
    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
        **kwargs: Any,
    ) -> Native:
        if kwargs:
            options: dict[str, Any] = {"axis": axis, "include_initial": include_initial}
            return with_keywords(lambda x: function(x, dtype=dtype, **options), own, x, **kwargs)
        dim = 0 if axis is None and x.ndim == 1 else required_axis(axis, x.ndim)
        if dtype is None and x.dtype in FULL:
            result = own(x, dim)
        else:
            result = _accumulate(lambda x, dtype: own(x, dim, dtype=dtype), x, dtype)
        return _statistics.with_initial(result, dim, initial) if include_initial else result

    return named(name, function)


cumulative_prod = _cumulative("cumulative_prod", torch.cumprod, 1)
cumulative_sum = _cumulative("cumulative_sum", torch.cumsum, 0)


def _spread(name: str) -> Reduce:
    own = getattr(torch, name)

    def function(
        x: Native,
        /,
        *,
        axis: Axes = None,
        correction: float = 0.0,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if axis is None and not (keepdims or kwargs) and x.dtype in FULL and x.numel() > correction:
            return own(x, correction=correction)
        x = _as_floating(x)
        if reduced_count(x.shape, axis) <= correction:
            return _statistics.undefined_variance(x, axis, keepdims)
        if axis is None and not keepdims:
            return own(x, correction=correction, **kwargs)
        if x.numel() == 0:  # PyTorch warns of degrees of freedom, though there is no result
            return _statistics.undefined_variance(x, axis, keepdims)
        return over_axes(own, x, axis, keepdims, correction=correction, **kwargs)

    return named(name, function)


std = _spread("std")
var = _spread("var")
