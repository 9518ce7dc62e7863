"""Reductions and products. ndonnx's own branch on the size, which not every runtime can."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import ndonnx as ndx

from ..._core.naming import named
from ..._core.shapes import along, broadcast_shapes, normalize_axes, normalize_axis, required_axis
from ..._core.types import Axes, DType, Native
from ..._formulas.products import Products
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes
from .graph import LONGEST, cast, constant, declared, from_sort_key, node, op, sort_key, widened

_statistics, _products = Statistics(backend), Products(backend)
_xp = backend.xp

diff = _statistics.diff
mean = _statistics.mean
std = _statistics.std
var = _statistics.var
tensordot = _products.tensordot
vecdot = _products.vecdot


def _reduce(operator: Callable[..., Any], x: Native, axis: Axes, keepdims: bool) -> Native:
    axes = normalize_axes(axis, x.ndim)
    return node(operator, x, constant(axes), keepdims=int(keepdims)) if axes else x.copy()


def _accumulate(kernel: Callable[[Native], Native], x: Native, dtype: DType | None) -> Native:
    x = cast(x, dtypes.accumulated(x.dtype) if dtype is None else dtype)
    return _statistics.in_float32(kernel, x) if x.dtype in dtypes.half else widened(kernel)(x)


def _total(name: str, operator: Callable[..., Any]) -> Callable[..., Native]:
    def function(
        x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
    ) -> Native:
        return _accumulate(partial(_reduce, operator, axis=axis, keepdims=keepdims), x, dtype)

    return named(name, function)


prod = _total("prod", op.reduce_prod)
sum = _total("sum", op.reduce_sum)


def count_nonzero(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """How many elements are not zero."""
    return sum(cast(x, ndx.bool), axis=axis, keepdims=keepdims)


def any(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """Whether some element is true."""
    return _xp.not_equal(count_nonzero(x, axis=axis, keepdims=keepdims), 0)


def all(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """Whether every element is true."""
    return _xp.equal(count_nonzero(_xp.logical_not(x), axis=axis, keepdims=keepdims), 0)


def _require_elements(name: str, x: Native, axis: Axes) -> None:
    if 0 in [x.shape[one] for one in normalize_axes(axis, x.ndim)]:
        raise ValueError(f"{name}() of no elements is undefined.")


def _extreme(name: str, operator: Callable[..., Any]) -> Callable[..., Native]:
    def function(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        _require_elements(name, x, axis)
        result = from_sort_key(_reduce(operator, sort_key(x), axis, keepdims), x.dtype)
        if x.dtype not in dtypes.real_floating:
            return result
        # ONNX leaves open what a NaN does.
        return _xp.where(any(_xp.isnan(x), axis=axis, keepdims=keepdims), math.nan, result)

    return named(name, function)


max = _extreme("max", op.reduce_max)
min = _extreme("min", op.reduce_min)


def _arg_extreme(name: str, operator: Callable[..., Any]) -> Callable[..., Native]:
    def function(x: Native, /, *, axis: int | None = None, keepdims: bool = False) -> Native:
        _require_elements(name, x, axis)
        if axis is not None:
            axis = normalize_axis(axis, x.ndim)
            return node(operator, sort_key(x), axis=axis, keepdims=int(keepdims))
        found = function(_xp.reshape(x, (-1,)), axis=0)
        return _xp.reshape(found, (1,) * x.ndim) if keepdims else found

    return named(name, function)


argmax = _arg_extreme("argmax", op.arg_max)
argmin = _arg_extreme("argmin", op.arg_min)


def _running_sum(x: Native, axis: int) -> Native:
    return node(op.cumsum, x, constant(axis))


def _running_product(x: Native, axis: int) -> Native:
    """ONNX has no operator for it. Each pass doubles how many factors an element holds."""
    shape, distance = x.shape, 1
    while distance < (LONGEST if shape[axis] is None else shape[axis]):
        head, tail = x[along(axis, slice(distance))], x[along(axis, slice(distance, None))]
        tail = _xp.multiply(x[along(axis, slice(-distance))], tail)
        x, distance = _xp.concat([head, tail], axis=axis), 2 * distance
    return declared(x.copy(), shape)


def _cumulative(name: str, running: Callable[..., Native], initial: int) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        axis = required_axis(axis, x.ndim)
        result = _accumulate(partial(running, axis=axis), x, dtype)
        return _statistics.with_initial(result, axis, initial) if include_initial else result

    return named(name, function)


cumulative_prod = _cumulative("cumulative_prod", _running_product, 1)
cumulative_sum = _cumulative("cumulative_sum", _running_sum, 0)


def matmul(x1: Native, x2: Native, /) -> Native:
    """The matrix product."""
    if x1.ndim == 0 or x2.ndim == 0:
        raise ValueError("matmul() needs arrays of at least one dimension.")
    _products.require_same_size("matmul", x1.shape[-1], x2.shape[-2 if x2.ndim > 1 else 0])
    broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
    return widened(partial(node, op.matmul))(*_products.promote(x1, x2))
