"""Sorting, searching and sets."""

from __future__ import annotations

from typing import Any

import torch

from ..._core.shapes import normalize_axis
from ..._core.types import Native, Scalar
from ..._formulas.searching import Searching
from ..._formulas.sets import SetFunctions
from .backend import backend, dtypes
from .unsigned import SIGNED, bits, in_order, ordered

_searching, _sets = Searching(backend), SetFunctions(backend)

unique_all = _sets.unique_all
unique_counts = _sets.unique_counts
unique_inverse = _sets.unique_inverse


def unique_values(x: Native, /) -> Native:
    """The sorted distinct values."""
    # torch.unique has no derivative and no complex kernel.
    if x.dtype in dtypes.inexact:
        return _sets.unique_values(x)
    return in_order(torch.unique, x) if x.dtype in SIGNED else torch.unique(x)


def isin(x1: Native | int, x2: Native | int, /, *, invert: bool = False, **kwargs: Any) -> Native:
    """Whether each element of `x1` occurs in `x2`."""
    # torch.isin lacks some dtypes and a rule for vmap. Its `assume_unique` is only a hint.
    if kwargs.keys() - {"assume_unique"}:
        return torch.isin(x1, x2, invert=invert, **kwargs)
    return _sets.isin(x1, x2, invert=invert)


def sort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    """A sorted copy."""
    if x.dtype in SIGNED:
        return in_order(sort, x, axis=axis, descending=descending, stable=stable, **kwargs)
    if axis == -1 and x.ndim and not descending and not kwargs:
        return x.sort(stable=stable)[0]
    axis = normalize_axis(axis, x.ndim)
    return torch.sort(x, stable=stable, dim=axis, descending=descending, **kwargs)[0]


def argsort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    """The indices that sort an array."""
    axis = normalize_axis(axis, x.ndim)
    return torch.argsort(ordered(x), stable=stable, dim=axis, descending=descending, **kwargs)


def nonzero(x: Native, /) -> tuple[Native, ...]:
    """The indices of the elements that are not zero, one array for each axis."""
    if x.ndim == 0:
        raise ValueError("nonzero() needs an array of at least one dimension.")
    return torch.nonzero(bits(x), as_tuple=True)


def _search(x1: Native, x2: Native, side: str) -> Native:
    return torch.searchsorted(ordered(x1).contiguous(), ordered(x2).contiguous(), side=side)


def searchsorted(
    x1: Native,
    x2: Native | Scalar,
    /,
    *,
    side: str = "left",
    sorter: Native | None = None,
    **kwargs: Any,
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    if kwargs or x1.ndim > 1:  # beyond the standard
        if side != "left":
            kwargs["side"] = side
        return torch.searchsorted(x1, x2, sorter=sorter, **kwargs)
    # With a NaN in `x1`, PyTorch misplaces even ordinary values.
    return _searching.searchsorted_with(_search, x1, x2, side, sorter)
