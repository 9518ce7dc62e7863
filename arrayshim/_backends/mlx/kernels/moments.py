"""Sums of squares. Those of single precision are in range in double, so they need no scaling."""

from __future__ import annotations

import math

import mlx.core as mx

from ...._core.shapes import reduced_count
from ...._core.types import Native
from ..backend import backend, declare, portable
from ..support.tracing import counted, is_shapeless, is_traced

_own_var, _own_std, _own_norm = map(declare.default, ("_var", "_std", "_vector_norm"))


def _can_widen(x: Native) -> bool:
    return x.dtype in (mx.float32, mx.complex64) and backend.has_float64()


def _widened_squares(x: Native, axes: tuple[int, ...], keepdims: bool, centred: bool) -> Native:
    if x.dtype == mx.complex64:
        parts = mx.real(x), mx.imag(x)
        return mx.add(*[_widened_squares(part, axes, keepdims, centred) for part in parts])
    x = x.astype(mx.float64)
    return mx.sum(mx.square(x - mx.mean(x, axes, True) if centred else x), axes, keepdims)


def _root(squares: Native) -> Native:
    return (portable.root if is_traced(squares) else mx.sqrt)(squares).astype(mx.float32)


def _widened_var(x: Native, axes: tuple[int, ...], correction: float, keepdims: bool) -> Native:
    if is_shapeless():
        count = counted(x, axes, keepdims).astype(mx.float64)
        freedom = mx.where(count > correction, count - correction, math.nan)
    else:
        number = reduced_count(x.shape, axes) - correction
        freedom = backend.scalar(number if number > 0 else math.nan, mx.float64)
    return _widened_squares(x, axes, keepdims, True) / freedom


@declare.kernel
def _var(x: Native, axes: tuple[int, ...], correction: float, keepdims: bool) -> Native:
    if not _can_widen(x):
        return _own_var(x, axes, correction, keepdims)
    return _widened_var(x, axes, correction, keepdims).astype(mx.float32)


@declare.kernel
def _std(x: Native, axes: tuple[int, ...], correction: float, keepdims: bool) -> Native:
    if not _can_widen(x):
        return _own_std(x, axes, correction, keepdims)
    return _root(_widened_var(x, axes, correction, keepdims))


@declare.kernel
def _vector_norm(x: Native, axes: tuple[int, ...], keepdims: bool, ord: float) -> Native:
    if ord != 2 or not _can_widen(x):
        return _own_norm(x, axes, keepdims, ord)
    return _root(_widened_squares(x, axes, keepdims, False))
