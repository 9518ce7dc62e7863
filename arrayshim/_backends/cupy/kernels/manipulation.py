"""Manipulation, indexing, sorting, searching and sets."""

from __future__ import annotations

import array_api_compat.cupy as compat
import cupy as cp

from ...._assembly.own_arguments import own_keywords
from ...._core.types import Native, Shape
from ..backend import declare

declare.native(
    compat,
    """argsort broadcast_arrays broadcast_to concat count_nonzero expand_dims flip moveaxis nonzero
    permute_dims roll squeeze stack take take_along_axis tile unique_all unique_counts
    unique_inverse unique_values unstack""",
)


declare.native(cp, "repeat")
declare.convert(  # uint64 is refused as unsafe
    "repeat", repeats=lambda n: n.astype(cp.intp) if getattr(n, "dtype", 0) == cp.uint64 else n
)


@declare.override
def reshape(x: Native, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Native:
    return cp.reshape(x, shape, order, copy=copy)  # which calls the shape `newshape`


# array-api-compat only flips the result, which reverses the order of 0.0 and -0.0.
declare.native(compat, "sort", unless=lambda x, descending=False, **_: descending)


# These two need operands of one dtype: CuPy compares by the rules of C, under which -1 exceeds an
# unsigned 0.


declare.own_arguments("searchsorted", "side sorter")


declare.own_arguments("isin", to_kernels=True)
declare.kernels(
    _isin=lambda x1, x2: cp.isin(x1, x2, **own_keywords()),
    _searchsorted=lambda x1, x2, side: cp.searchsorted(x1, x2, side),
)
