"""Selecting elements by arrays of indices."""

from __future__ import annotations

import functools
from typing import Any

from ..._core.types import (
    Native,
)
from ..numpy.namespace import xp as eager
from .backend import as_array, checked, declare, xp
from .blocks import blockwise
from .chunks import (
    WHOLE,
)
from .selection import as_indices, taken


def _with_indices(name: str, x: Native, indices: Any, axis: int | None) -> Native:
    """As in indexing, an empty list will do, and other dtypes also raise IndexError."""
    indices = as_indices(xp, as_array(indices))
    return getattr(checked, name)(x, indices, axis=axis)


@declare.override
def take(x: Native, /, indices: Native, axis: int | None = None) -> Native:
    return _with_indices("take", x, indices, axis)


@declare.override
def take_along_axis(x: Native, indices: Native, /, axis: int = -1) -> Native:
    return _with_indices("take_along_axis", x, indices, axis)


declare.kernels(_take=functools.partial(taken, xp))


@declare.kernel
def _take_along_axis(x: Native, indices: Native, axis: int) -> Native:
    # https://github.com/dask/dask/issues/3663
    labels = range(x.ndim)
    operands = (x, [WHOLE if a == axis else a for a in labels]), (indices, labels)
    kernel = functools.partial(eager.take_along_axis, axis=axis)
    return blockwise(kernel, labels, *operands, dtype=x.dtype)
