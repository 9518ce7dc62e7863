"""Means and spreads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ...._core.shapes import normalize_axes
from ...._core.types import Axes, Native
from ...._formulas.complex import ComplexFunctions
from ..backend import backend, checked, declare, dtypes, portable
from .ranges import FEW, FLOORS, WATCHED, doubtful, rows_at, watching
from .statistics import accumulates_in_half, if_kept
from .summation import LONG, may_drift, term_count, total, without_drift

_complex = ComplexFunctions(backend)
_HALF, _FULL = dtypes.half, dtypes.among("float32", "float64")
_add, _sqrt = np.add.reduce, np.sqrt


def _mean(x: Native, axis: Axes, keepdims: bool) -> Native:
    if type(x) is ndarray and may_drift(x, axis):
        return total(x, axis, None, keepdims) / term_count(x.shape, axis)
    return without_drift(np.mean, x, axis, **if_kept(keepdims))


@declare.override
def mean(
    x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
) -> Native:
    if args:
        return np.mean(x, axis, *args, **if_kept(keepdims), **kwargs)
    if kwargs:
        return without_drift(np.mean, x, axis, **if_kept(keepdims), **kwargs)
    if type(x) is ndarray and x.dtype in _FULL and (size := x.size):
        sums = (
            _add(x, axis, None, None, keepdims) if size <= LONG else total(x, axis, None, keepdims)
        )
        return sums / (size if axis is None else size // sums.size)
    dtype = getattr(x, "dtype", None)
    if dtype in _HALF:
        return portable.in_float32(_mean, x, axis=axis, keepdims=keepdims)
    result = _mean(x, axis, keepdims)
    if type(x) is ndarray and dtype in dtypes.complex and not np.isfinite(result).all():
        # NumPy's complex division by the count spreads one part's NaN to the other.
        return _complex.by_parts(_mean, x, axis=axis, keepdims=keepdims)
    return result


def _variance(x: Native, axis: Axes, count: int, correction: float, keepdims: bool) -> Native:
    """NumPy's own steps, and so its own result unless that would drift."""
    if count <= LONG:
        deviations = x - _add(x, axis, None, None, True) / count
        deviations *= deviations
        return _add(deviations, axis, None, None, keepdims) / (count - correction)
    deviations = x - total(x, axis, None, True) / count
    if x.dtype.kind == "c":
        deviations = np.abs(deviations)
    deviations *= deviations
    return total(deviations, axis, None, keepdims) / (count - correction)


def _in_range(
    result: Native, again: Callable[[Native], Native], degree: int, x: Native, axis: Axes
) -> Native:
    """`result`, or if squares may have left the range, that of `again` on scaled values."""
    floor = FLOORS[x.dtype]
    is_masked = hasattr(x, "mask")
    found = np.asarray(np.ma.filled(result, np.inf) if is_masked else result)  # it masks overflow
    if (where := doubtful(found, floor ** (degree / 2))) is None:
        return result
    values = np.asarray(np.ma.filled(x, 0) if is_masked else x)
    axes = normalize_axes(axis, x.ndim)
    peaks = rows_at(values, axes, where).max(1)
    # Values of an ordinary size that have almost no spread have none.
    is_constant = (found[where] < 1) & ((peaks == 0) | (peaks > floor**0.25))
    if (is_constant | np.isnan(peaks)).all():
        return result
    units = np.ones(found.shape, peaks.dtype)
    units[where] = portable.power_of_two(peaks)
    shape = [1 if a in axes else size for a, size in enumerate(x.shape)]
    with np.errstate(under="ignore"):
        result = again(x * (1 / units).reshape(shape)) * units
    return result * units if degree == 2 else result


def _spread(name: str) -> Callable[..., Native]:
    own, is_root = getattr(np, name), name == "std"
    degree = 1 if is_root else 2

    def plain(x: Native, axis: Axes, count: int, correction: float, keepdims: bool) -> Native:
        is_usual = x.dtype in _FULL and correction in (0, 1)
        if type(x) is ndarray and (is_usual or may_drift(x, axis)):
            variance = _variance(x, axis, count, float(correction), keepdims)
            return _sqrt(variance) if is_root else variance
        return without_drift(own, x, axis, ddof=correction, **if_kept(keepdims))

    def function(
        x: Native,
        /,
        *,
        axis: Axes = None,
        correction: float = 0.0,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if type(x) is ndarray and 0 < x.size <= FEW and x.dtype in _FULL and not kwargs:
            count = x.size if axis is None else term_count(x.shape, axis)
            if type(correction) in (int, float) and correction in (0, 1) and count > correction:
                try:
                    variance = WATCHED.copy().run(_variance, x, axis, count, correction, keepdims)
                    return _sqrt(variance) if is_root else variance
                except FloatingPointError:
                    pass
        if accumulates_in_half(x, None, kwargs) and "dtype" not in kwargs:
            options = {"axis": axis, "correction": correction, "keepdims": keepdims, **kwargs}
            return portable.in_float32(function, x, **options)
        x = np.asarray(x) if isinstance(x, list | tuple) else x
        if not kwargs and (correction or getattr(x, "dtype", None) in FLOORS):
            count = term_count(np.shape(x), axis)
            if correction and count <= correction:  # NumPy gives infinity, for NaN
                return getattr(checked, name)(
                    x, axis=axis, correction=correction, keepdims=keepdims
                )
            if isinstance(x, ndarray) and x.dtype in FLOORS and x.size and x.ndim:
                steps = axis, count, correction, keepdims
                result, is_sound = watching(plain, x, *steps)
                if is_sound and type(x) is ndarray:  # a subclass may have its own error state
                    return result
                return _in_range(result, lambda scaled: plain(scaled, *steps), degree, x, axis)
        return without_drift(own, x, axis, **{"ddof": correction, **if_kept(keepdims), **kwargs})

    return function


declare.overrides(std=_spread("std"), var=_spread("var"))
