"""Manipulation, indexing, sorting, searching and sets."""

from __future__ import annotations

from typing import Any

import array_api_compat.cupy as compat
import cupy as cp

from ..._core.types import Native, Shape
from .backend import declare, portable

declare.native(
    compat,
    """argsort broadcast_arrays broadcast_to concat count_nonzero expand_dims flip moveaxis nonzero
    permute_dims roll squeeze stack take take_along_axis tile unique_all unique_counts
    unique_inverse unique_values unstack""",
)


@declare.override
def repeat(x: Native, repeats: int | Native, /, axis: int | None = None) -> Native:
    if isinstance(repeats, cp.ndarray) and repeats.dtype == cp.uint64:  # refused as unsafe
        repeats = repeats.astype(cp.intp)
    return x.repeat(repeats, axis)


@declare.override
def reshape(x: Native, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Native:
    return cp.reshape(x, shape, order, copy=copy)  # which calls the shape `newshape`


@declare.override
def sort(
    x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True, **kwargs: Any
) -> Native:
    # array-api-compat only flips the result, which reverses the order of 0.0 and -0.0.
    source = cp.flip(x, axis) if descending else x
    return compat.sort(source, axis=axis, descending=descending, stable=stable, **kwargs)


# These two need operands of one dtype: CuPy compares by the rules of C, under which -1 exceeds an
# unsigned 0.


declare.own_arguments("searchsorted", "side sorter")


@declare.kernel
def _searchsorted(x1: Native, x2: Native, side: str) -> Native:
    return cp.searchsorted(x1, x2, side)


@declare.override
def isin(x1: Native | int, x2: Native | int, /, *, invert: bool = False, **kwargs: Any) -> Native:
    return cp.isin(*portable.comparable(x1, x2), invert=invert, **kwargs)
