"""Selecting elements by arrays of indices."""

from __future__ import annotations

import functools

from ...._core.types import Native
from ...numpy.namespace import xp as eager
from ..backend import as_array, declare, xp
from ..support.blocks import blockwise
from ..support.chunks import WHOLE
from ..support.selection import as_indices, taken

declare.own_arguments("take take_along_axis", "axis")
# As in indexing, an empty list will do, and other dtypes also raise IndexError.
declare.convert("take take_along_axis", indices=lambda indices: as_indices(xp, as_array(indices)))
declare.kernels(_take=functools.partial(taken, xp))


@declare.kernel
def _take_along_axis(x: Native, indices: Native, axis: int) -> Native:
    # https://github.com/dask/dask/issues/3663
    labels = range(x.ndim)
    operands = (x, [WHOLE if a == axis else a for a in labels]), (indices, labels)
    kernel = functools.partial(eager.take_along_axis, axis=axis)
    return blockwise(kernel, labels, *operands, dtype=x.dtype)
