"""Searching, sorting and sets."""

from __future__ import annotations

from math import inf
from typing import Any

import torch
from torch import Tensor

from ..._assembly.fast_paths import reduction
from ..._core.types import Native, Scalar
from .backend import (
    BYTES,
    FLOAT32_MAX,
    FULL,
    PLAIN,
    WHOLE,
    backend,
    checked,
    declare,
    dtypes,
    portable,
)
from .keywords import quick, take_own_keywords, with_own_keywords
from .private import is_compiling
from .sizes import exceeds
from .unsigned import bits, in_order, on_bits, ordered

_BOOL, _own_where = torch.bool, torch.where  # PyTorch's module `__getattr__` slows each look-up
_ORDERED = PLAIN - {_BOOL}
_SEARCHABLE = _ORDERED & WHOLE
_REAL = dtypes.among("real")
_LONG_TABLE, _PROBES = 2**15, 256


def _arg_extremum(name: str) -> None:
    own = getattr(Tensor, name)

    def kernel(x: Native, axis: int | None, keepdims: bool) -> Native:
        x = x.to(torch.uint8) if x.dtype is _BOOL else ordered(x)
        x = x.int() if x.dtype in BYTES and is_compiling() else x
        if axis is None:
            return own(x).reshape([1] * x.ndim) if keepdims else own(x)
        return own(x, axis, keepdims)

    declare.kernels(**{f"_{name}": kernel})
    take_own_keywords(**{name: None})
    declare.own_arguments(name, "axis keepdims", own=with_own_keywords)
    declare.fast_path(name, reduction, own, PLAIN - BYTES, takes_tuples=False)


_arg_extremum("argmax")
_arg_extremum("argmin")


@declare.kernel
def _nonzero(x: Native) -> tuple[Native, ...]:
    return torch.nonzero(bits(x), as_tuple=True)


@quick
def nonzero(x: Native, /) -> tuple[Native, ...] | None:
    return x.nonzero(as_tuple=True) if x.dtype in PLAIN and x.ndim else None


def _search_by_probes(table: Native, values: Native, side: str, fan: int) -> Native:
    """Narrow each value's range `fan` times over at each step, reading no other elements."""
    last, step = len(table) - 1, 1
    while step * fan <= last + 1:
        step *= fan
    found = torch.zeros((), dtype=torch.int64, device=table.device)
    values = ordered(values).unsqueeze(-1)
    while step:
        places = found + torch.arange(step - 1, step * fan - 1, step, device=table.device)
        seen = ordered(on_bits(Tensor.__getitem__, table, places.clamp_max(last)))
        if side == "left":
            precedes = (seen == seen) & ~(seen >= values)
        else:
            precedes = (seen <= values) | (values != values)
        found, step = found.add(precedes.sum(-1, keepdim=True), alpha=step), step // fan
    return found.squeeze(-1).clamp_max(last + 1)


def _is_without_nan(table: Native) -> bool:
    """Whether a sorted table of floats is known to hold none. One would come last."""
    is_cheap = table.dtype in FULL and table.is_cpu and backend.has_values(table) and len(table)
    return bool(is_cheap) and (last := table[-1].item()) == last


@declare.kernel
def _searchsorted(x1: Native, x2: Native, side: str) -> Native:
    if x1.is_contiguous() and (x1.dtype in _SEARCHABLE or _is_without_nan(x1)):
        return torch.searchsorted(x1, x2.contiguous(), side=side)
    # Any other table has to be rewritten first, which for a few values is not worth the pass.
    count = x2.numel()
    if type(count) is type(x1.shape[0]) is int and exceeds(len(x1), _LONG_TABLE + _PROBES * count):
        return _search_by_probes(x1, x2, side, max(_PROBES // (count or 1), 4))
    if not x1.is_floating_point():
        return torch.searchsorted(ordered(x1).contiguous(), ordered(x2).contiguous(), side=side)
    # With a NaN in the table, PyTorch misplaces even ordinary values.
    table = x1.detach().nan_to_num(inf, inf, -inf).contiguous()
    found = torch.searchsorted(table, x2.contiguous(), side=side)
    return torch.where(x2.isnan() if side == "left" else x2 == inf, (x1 == x1).sum(), found)


@declare.override
def searchsorted(
    x1: Native,
    x2: Any,
    /,
    *,
    side: Any = "left",
    sorter: Native | None = None,
    **kwargs: Any,
) -> Native:
    is_plain = type(x1) is type(x2) is Tensor and x1.dtype is x2.dtype and x1.dtype in _REAL
    if is_plain and x1.ndim == 1 and sorter is None and side in ("left", "right") and not kwargs:
        return _searchsorted(x1, x2, side)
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
            dtype = x1.dtype if isinstance(x1, Tensor) else None
            if isinstance(x2, Tensor):
                if dtype is x2.dtype and dtype in PLAIN:
                    return _own_where(condition, x1, x2)
                if type(x1) is float and x2.dtype in FULL and -FLOAT32_MAX <= x1 <= FLOAT32_MAX:
                    return _own_where(condition, x1, x2)
            elif type(x2) is float and -FLOAT32_MAX <= x2 <= FLOAT32_MAX:
                if dtype in FULL or (type(x1) is float and -FLOAT32_MAX <= x1 <= FLOAT32_MAX):
                    return _own_where(condition, x1, x2)
            elif type(x2) is int and dtype in _ORDERED and 0 <= x2 < 128:
                return _own_where(condition, x1, x2)
            if isinstance(x1, Tensor) or isinstance(x2, Tensor):
                return _where(condition, *portable.promote(x1, x2))
    except Exception as error:
        declare.explain("where", error, condition, x1, x2)
        raise
    return checked.where(condition, x1, x2)


@declare.kernel
def _argsort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    # https://github.com/data-apis/array-api-compat/issues/354
    return torch.argsort(ordered(x), stable=stable, dim=axis, descending=descending)


@quick
def argsort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Native | None:
    is_plain = x.dtype in PLAIN and x.ndim
    return x.argsort(stable=stable, dim=axis, descending=descending) if is_plain else None


@declare.kernel
def _sort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    return in_order(lambda x: x.sort(stable=stable, dim=axis, descending=descending)[0], x)


@declare.override
def sort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    try:
        if x.dtype in PLAIN and x.ndim and not kwargs:
            if axis == -1 and not descending:
                return x.sort(stable=stable)[0]
            if type(axis) is int:
                return x.sort(stable=stable, dim=axis, descending=bool(descending))[0]
    except Exception as error:
        declare.explain("sort", error, x, axis=axis)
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


take_own_keywords(isin=_isin_with_hint)
