"""Searching, sorting and sets."""

from __future__ import annotations

from math import inf
from typing import Any

import torch
from torch import Tensor

from ...._core.types import Native
from ..backend import BYTES, FULL, PLAIN, WHOLE, backend, checked, declare
from ..private import is_compiling
from ..support.unsigned import bits, in_order, on_bits, ordered
from .keywords import take_keywords
from .sizes import exceeds

_SEARCHABLE = (PLAIN & WHOLE) - {torch.bool}
_LONG_TABLE, _PROBES = 2**15, 256


def _arg_extremum(name: str) -> None:
    own = getattr(Tensor, name)

    def kernel(x: Native, axis: int | None, keepdims: bool) -> Native:
        x = x.to(torch.uint8) if x.dtype is torch.bool else ordered(x)
        x = x.int() if x.dtype in BYTES and is_compiling() else x
        if axis is None:
            return own(x).reshape([1] * x.ndim) if keepdims else own(x)
        return own(x, axis, keepdims)

    declare.kernels(**{f"_{name}": kernel})
    take_keywords(name, "axis keepdims")


_arg_extremum("argmax")
_arg_extremum("argmin")


@declare.kernel
def _nonzero(x: Native) -> tuple[Native, ...]:
    return torch.nonzero(bits(x), as_tuple=True)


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


# It also searches a stack of tables.
declare.native(torch, "searchsorted", unless=lambda x1, x2, **_: getattr(x1, "ndim", 1) <= 1)


@declare.kernel
def _where(condition: Native, x1: Native, x2: Native) -> Native:
    return on_bits(lambda first: torch.where(condition, first, bits(x2)), x1)


@declare.kernel
def _argsort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    # https://github.com/data-apis/array-api-compat/issues/354
    return torch.argsort(ordered(x), stable=stable, dim=axis, descending=descending)


@declare.kernel
def _sort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    return in_order(lambda x: x.sort(stable=stable, dim=axis, descending=descending)[0], x)


def _own_sort(x: Native, axis: int = -1, stable: bool = True, **kwargs: Any) -> Native:
    """PyTorch's `out` is a pair, for the values and their indices."""
    return torch.sort(x, **{"dim": axis, "stable": stable, **kwargs})[0]


declare.own_arguments("sort", aliases={"dim": "axis"}, own=lambda name: _own_sort)
take_keywords("argsort nonzero")
_default_unique_values = declare.default("_unique_values")


@declare.kernel
def _unique_values(x: Native) -> Native:
    # torch.unique has no derivative and no complex kernel.
    if x.dtype not in WHOLE:
        return _default_unique_values(x)
    return torch.unique(x) if x.dtype in PLAIN else in_order(torch.unique, x)


def _isin_with_hint(*args: Any, assume_unique: bool = False, **kwargs: Any) -> Native:
    return checked.isin(*args, **kwargs)  # torch.isin lacks some dtypes and a rule for vmap


take_keywords("isin", own=_isin_with_hint)
