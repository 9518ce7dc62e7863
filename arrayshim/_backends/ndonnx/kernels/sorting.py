"""Sorting and finding."""

from __future__ import annotations

import math

import ndonnx as ndx

from ...._core.types import Native
from ..backend import backend, declare, dtypes
from ..support.graph import cast, constant, declared, node, op, shape_array, sizes, sort_key

_xp = backend.xp


def _ascending(key: Native, axis: int) -> Native:
    """The stable order of numbers that are not NaN."""
    _, order = node(op.top_k, key, shape_array([sizes(key)[axis]]), axis=axis, largest=0)
    return declared(order, key.shape)


def _reordered(x: Native, order: Native, axis: int) -> Native:
    return node(op.gather_elements, x, order, axis=axis)


@declare.kernel
def _argsort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    key = sort_key(x)
    if 0 in x.shape:
        return _xp.zeros_like(x, dtype=ndx.int64)
    if x.dtype not in dtypes.real_floating:
        return _ascending(_xp.bitwise_invert(key) if descending else key, axis)
    is_nan = _xp.isnan(key)
    key = _xp.where(is_nan, math.inf, key)
    order = _ascending(_xp.negative(key) if descending else key, axis)
    # A second sort parts NaN from infinity. Its keys are distinct, since OpenVINO's TopK is not
    # stable and would otherwise undo the first.
    size = sizes(x)[axis]
    places = _xp.expand_dims(_xp.arange(size), tuple(range(1, x.ndim - axis)))
    is_last = _reordered(~is_nan if descending else is_nan, order, axis)
    return _reordered(order, _ascending(_xp.where(is_last, places + size, places), axis), axis)


@declare.kernel
def _sort(x: Native, axis: int, descending: bool, stable: bool) -> Native:
    return _reordered(x, _argsort(x, axis, descending, stable), axis)


@declare.kernel
def _nonzero(x: Native) -> tuple[Native, ...]:
    found = node(op.non_zero, cast(x, ndx.bool))
    return tuple([node(op.gather, found, constant(axis)) for axis in range(x.ndim)])
