"""Manipulation, sorting and searching."""

from __future__ import annotations

from typing import Any

import array_api_compat.cupy as compat
import cupy as cp

from ..._core.shapes import broadcast_shapes as broadcast_shapes
from ..._core.types import Native, Scalar, Shape
from ..._formulas.portable import Portable
from .backend import backend

_portable = Portable(backend)


def repeat(x: Native, repeats: int | Native, /, axis: int | None = None) -> Native:
    """Repeat each element along an axis, or of the flattened array."""
    if isinstance(repeats, cp.ndarray) and repeats.dtype == cp.uint64:  # refused as unsafe
        repeats = repeats.astype(cp.intp)
    return x.repeat(repeats, axis)


def reshape(x: Native, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Native:
    """Give the same elements a new shape."""
    return cp.reshape(x, shape, order, copy=copy)


def sort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    """A sorted copy."""
    # array-api-compat only flips the result, which reverses the order of 0.0 and -0.0.
    source = cp.flip(x, axis) if descending else x
    return compat.sort(source, axis=axis, descending=descending, stable=stable, **kwargs)


# The kernels of these two compare by the rules of C, under which -1 exceeds an unsigned 0.


def searchsorted(
    x1: Native, x2: Native | Scalar, /, side: str = "left", sorter: Native | None = None
) -> Native:
    """Where the values `x2` belong in the sorted array `x1`."""
    if side not in ("left", "right"):  # CuPy takes anything else for "left"
        raise ValueError(f"searchsorted() needs side 'left' or 'right', not {side!r}.")
    return cp.searchsorted(*_portable.comparable(x1, x2), side, sorter)


def isin(x1: Native | int, x2: Native | int, /, *, invert: bool = False, **kwargs: Any) -> Native:
    """Whether each element of `x1` occurs in `x2`."""
    return cp.isin(*_portable.comparable(x1, x2), invert=invert, **kwargs)
