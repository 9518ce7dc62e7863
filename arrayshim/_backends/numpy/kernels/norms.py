"""Norms that neither drift, nor overflow or underflow where the answer fits."""

from __future__ import annotations

from math import inf
from numbers import Real
from typing import Any

import numpy as np
from numpy import ndarray

from ...._core.shapes import normalize_axes
from ...._core.types import Axes, Native
from ..backend import checked, declare, dtypes, portable
from .linalg import finite
from .ranges import FEW, FLOORS, QUIET, WATCHED, doubtful, rows_at, watching
from .summation import LONG, may_drift, total

_FULL = dtypes.among("float32", "float64")
_add, _sqrt = np.add.reduce, np.sqrt


def _length(x: Native, axis: Axes, keepdims: bool) -> Native:
    return _sqrt(_add(x * x, axis, None, None, keepdims))


def _by_powers(x: Native, axis: Axes, keepdims: bool, ord: float) -> Native:
    """NumPy's own steps, but for its way of adding."""
    if ord == 2:
        squares = (x.conj() * x).real if x.dtype.kind == "c" else x * x
        return np.sqrt(total(np.asarray(squares), axis, None, keepdims))
    sizes = np.abs(x)
    if ord == 1:
        return total(sizes, axis, None, keepdims)
    sizes **= ord
    return total(sizes, axis, None, keepdims) ** (1 / ord)


def _by_scaling(sizes: Native, ord: float) -> Native:
    """The norm of each row of magnitudes, in units of the one that weighs most."""
    unit = sizes.max(1) if ord > 0 else sizes.min(1)
    is_open = (unit > 0) & (unit < inf)  # in any other row, that one is the norm
    if is_open.any():
        with np.errstate(all="ignore"):
            norms = _by_powers(sizes[is_open] / unit[is_open, None], 1, False, ord)
        unit[is_open] *= norms
    return unit


def _in_range(norm: Native, x: Native, axis: Axes, ord: float) -> Native:
    """`norm`, computed again wherever its powers may have left the range."""
    bound = FLOORS[x.dtype] ** (1 / max(abs(ord), 1))
    # Negative powers underflow for a large norm, and an overflow makes it 0.
    where = (
        doubtful(norm, bound) if ord > 0 else doubtful(np.where(norm < 1 / bound, norm, 0), bound)
    )
    if where is None or not x.size:
        return norm
    norm = np.array(norm)
    norm[where] = _by_scaling(rows_at(x, normalize_axes(axis, x.ndim), where), ord)
    return norm[()]


def _euclidean(x: Native, axis: Axes, keepdims: bool) -> Native:
    norm, is_sound = watching(_by_powers, x, axis, keepdims, 2)
    return norm if is_sound else _in_range(norm, x, axis, 2)


@declare.override
def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    if type(x) is ndarray and x.size <= FEW and x.dtype in _FULL and type(axis) is not tuple:
        try:
            if ord == 2:
                return WATCHED.copy().run(_length, x, axis, keepdims)
            if ord == 1:
                return _add(abs(x), axis, None, None, keepdims)
        except FloatingPointError:
            pass
    if getattr(x, "dtype", None) in dtypes.half:
        return portable.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
    values = np.asarray(x)
    values = values.astype(float) if values.dtype.kind in "biu" else values
    if values.dtype not in FLOORS or not isinstance(ord, Real) or ord in (0, inf, -inf):
        return np.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
    if ord == 2 and not isinstance(axis, list):
        return _euclidean(values, axis, keepdims)
    if may_drift(values, axis):
        norm = QUIET.copy().run(_by_powers, values, axis, keepdims, float(ord))
    else:
        with np.errstate(all="ignore"):
            norm = np.linalg.vector_norm(values, axis=axis, keepdims=keepdims, ord=ord)
    return _in_range(norm, values, axis, float(ord))


@declare.override
def matrix_norm(x: Native, /, *, keepdims: bool = False, ord: Any = "fro") -> Native:
    if getattr(x, "dtype", None) in dtypes.half:
        return portable.in_float32(matrix_norm, x, keepdims=keepdims, ord=ord)
    values = np.asarray(x)
    if ord == "fro" and type(x) is ndarray and x.size <= FEW and x.ndim > 1 and x.dtype in _FULL:
        try:
            return WATCHED.copy().run(_length, x, (-2, -1), keepdims)
        except FloatingPointError:
            pass
    if ord in (2, -2, "nuc"):
        finite(x)
    elif values.ndim >= 2 and values.dtype in FLOORS:
        if ord in ("fro", "f", None):
            return _euclidean(values, (-2, -1), keepdims)
        if values.size > LONG and may_drift(values, -2 if ord in (1, -1) else -1):
            return checked.linalg.matrix_norm(values, keepdims=keepdims, ord=ord)
    return np.linalg.matrix_norm(x, keepdims=keepdims, ord=ord)
