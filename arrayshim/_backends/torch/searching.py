"""Searching, sorting and sets."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..._core.types import Native, Scalar
from .backend import FLOAT32_MAX, FULL, PLAIN, WHOLE, checked, declare, portable
from .keywords import widen, widened
from .unsigned import bits, in_order, on_bits, ordered

_BOOL, _own_where = torch.bool, torch.where  # PyTorch's module `__getattr__` slows each look-up
_ORDERED = PLAIN - {_BOOL}


def _arg_extremum(name: str) -> None:
    own, general = getattr(Tensor, name), widened(name)

    def kernel(x: Native, axis: int | None, keepdims: bool) -> Native:
        x = x.to(torch.uint8) if x.dtype is _BOOL else ordered(x)
        if axis is None:
            return own(x).reshape([1] * x.ndim) if keepdims else own(x)
        return own(x, axis, keepdims)

    def function(
        x: Native, /, axis: int | None = None, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        try:
            if x.dtype in _ORDERED and not kwargs:
                if axis is None and not keepdims:
                    return own(x)
                if type(axis) is int and x.ndim:
                    return own(x, axis, keepdims)
        except Exception as error:
            declare.explain(name, error, x, axis=axis)
            raise
        return general(x, axis=axis, keepdims=keepdims, **kwargs)

    declare.kernels(**{f"_{name}": kernel})
    declare.overrides(**{name: function})


_arg_extremum("argmax")
_arg_extremum("argmin")


@declare.kernel
def _nonzero(x: Native) -> tuple[Native, ...]:
    return torch.nonzero(bits(x), as_tuple=True)


@declare.kernel
def _search_numbers(x1: Native, x2: Native, side: str) -> Native:
    # With a NaN in `x1`, PyTorch misplaces even ordinary values.
    return torch.searchsorted(ordered(x1).contiguous(), ordered(x2).contiguous(), side=side)


@declare.override
def searchsorted(
    x1: Native,
    x2: Native | Scalar,
    /,
    *,
    side: Any = "left",
    sorter: Native | None = None,
    **kwargs: Any,
) -> Native:
    if not kwargs and getattr(x1, "ndim", 1) <= 1:
        return checked.searchsorted(x1, x2, side=side, sorter=sorter)
    if side != "left":  # PyTorch refuses "left" beside its own `right=True`
        kwargs["side"] = side
    return torch.searchsorted(x1, x2, sorter=sorter, **kwargs)


@declare.kernel
def _where(condition: Native, x1: Native, x2: Native) -> Native:
    return on_bits(lambda first: torch.where(condition, first, bits(x2)), x1)


@declare.override
def where(condition: Native, x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    try:
        if condition.dtype is _BOOL:
            dtype = getattr(x1, "dtype", None)
            if type(x2) is float:
                if dtype in FULL and -FLOAT32_MAX <= x2 <= FLOAT32_MAX:
                    return _own_where(condition, x1, x2)
            elif dtype in PLAIN and dtype is getattr(x2, "dtype", None):
                return _own_where(condition, x1, x2)
            if isinstance(x1, Tensor) or isinstance(x2, Tensor):
                return _where(condition, *portable.promote(x1, x2))
    except Exception as error:
        declare.explain("where", error, condition, x1, x2)
        raise
    return checked.where(condition, x1, x2)


@declare.kernel
def _argsort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    return torch.argsort(ordered(x), stable=stable, dim=axis, descending=descending)


@declare.kernel
def _sort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    return in_order(lambda x: x.sort(stable=stable, dim=axis, descending=descending)[0], x)


@declare.override
def sort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    try:
        if axis == -1 and x.dtype in PLAIN and x.ndim and not descending and not kwargs:
            return x.sort(stable=stable)[0]
    except Exception as error:
        declare.explain("sort", error, x)
        raise
    if kwargs:  # PyTorch's `out` is a pair, for the values and their indices
        return torch.sort(x, dim=axis, descending=descending, stable=stable, **kwargs)[0]
    return checked.sort(x, axis=axis, descending=descending, stable=stable)


_default_unique_values = declare.default("_unique_values")


@declare.kernel
def _unique_values(x: Native) -> Native:
    # torch.unique has no derivative and no complex kernel.
    if x.dtype not in WHOLE:
        return _default_unique_values(x)
    return torch.unique(x) if x.dtype in PLAIN else in_order(torch.unique, x)


def _isin_with_hint(*args: Any, assume_unique: bool = False, **kwargs: Any) -> Native:
    return checked.isin(*args, **kwargs)  # torch.isin lacks some dtypes and a rule for vmap


widen(argsort=None, isin=_isin_with_hint)
