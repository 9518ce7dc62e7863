"""Reductions. ndonnx's own branch on the size, which not every runtime can."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ...._core.types import DType, Native
from ..backend import backend, declare, dtypes
from ..support.graph import (
    Kernel,
    cast,
    constant,
    from_sort_key,
    in_wide_integers,
    node,
    op,
    sort_key,
    without_drift,
)

Operator = Callable[..., Any]

_xp = backend.xp


def _reduce(x: Native, operator: Operator, axes: tuple[int, ...], keepdims: bool) -> Native:
    return node(operator, x, constant(axes), keepdims=int(keepdims)) if axes else x.copy()


@declare.kernel
def _sum(x: Native, dtype: DType, axes: tuple[int, ...], keepdims: bool) -> Native:
    add = partial(_reduce, operator=op.reduce_sum, axes=axes, keepdims=keepdims)
    return without_drift(add, [x.shape[axis] for axis in axes], cast(x, dtype))


@declare.kernel
def _prod(x: Native, dtype: DType, axes: tuple[int, ...], keepdims: bool) -> Native:
    return in_wide_integers(_reduce)(
        cast(x, dtype), operator=op.reduce_prod, axes=axes, keepdims=keepdims
    )


def _extreme(operator: Operator) -> Kernel:
    def kernel(x: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
        result = from_sort_key(_reduce(sort_key(x), operator, axes, keepdims), x.dtype)
        if x.dtype not in dtypes.real_floating:
            return result
        # ONNX leaves open what a NaN does.
        return _xp.where(_xp.any(_xp.isnan(x), axis=axes, keepdims=keepdims), math.nan, result)

    return kernel


def _place_of_extreme(operator: Operator) -> Kernel:
    def kernel(x: Native, axis: int | None, keepdims: bool) -> Native:
        if axis is not None:
            return node(operator, sort_key(x), axis=axis, keepdims=int(keepdims))
        found = kernel(_xp.reshape(x, (-1,)), 0, False)
        return _xp.reshape(found, (1,) * x.ndim) if keepdims else found

    return kernel


declare.kernels(
    _max=_extreme(op.reduce_max),
    _min=_extreme(op.reduce_min),
    _argmax=_place_of_extreme(op.arg_max),
    _argmin=_place_of_extreme(op.arg_min),
)


@declare.kernel
def _cumulative_sum(x: Native, dtype: DType, axis: int) -> Native:
    def add(wide: Native) -> Native:
        return node(op.cumsum, wide, constant(axis))

    return without_drift(add, [x.shape[axis]], cast(x, dtype))
