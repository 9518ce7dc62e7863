"""Variances in one pass, from each block's count, mean and scatter.

Dask's own is NaN if a block is empty, and its squares leave the range. Pickled graphs name the
functions of this module, as they do those of `tasks`.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.core import flatten

from ...._core.types import Native
from ...numpy.kernels.ranges import FLOORS, doubtful
from .. import tasks
from ..support.chunks import meta_like

_Axes = tuple[int, ...]
_FLOOR = FLOORS[np.dtype(np.float64)]


class _Summary(NamedTuple):
    number: Any
    centre: Any
    scatter: Any  # the summed squares of the deviations, which are in units of 2**exponent
    exponent: Any


def _exponent(size: Any) -> Any:
    """That of a power of two near each size, whose reciprocal is in range too."""
    return np.frexp(size)[1].clip(-1022, 1022)


@np.errstate(all="ignore")
def _summarise(block: Any, axis: _Axes, keepdims: bool) -> _Summary:
    number, centre, scatter = tasks._block_moments(axis, block)
    exponent = np.zeros(number.shape, np.intc)
    if block.dtype == centre.dtype and doubtful(scatter, _FLOOR) is not None:
        exponent = _exponent(np.abs(block).max(axis, keepdims=True, initial=0))
        _, centre, scatter = tasks._block_moments(axis, block * np.ldexp(1.0, -exponent))
        centre = centre * np.ldexp(1.0, exponent)
    return _Summary(number, centre, scatter, exponent)


@np.errstate(all="ignore")
def _combine(parts: Any, axis: _Axes, keepdims: bool) -> _Summary:
    fields = zip(*flatten([parts]), strict=True)
    numbers, centres, scatters, exponents = map(np.stack, fields)
    number = numbers.sum(0)
    weights = np.ldexp(numbers.astype(np.float64), -_exponent(number))  # exact, and below 1
    centre = (centres * weights).sum(0) / np.where(number, weights.sum(0), 1)
    offsets = np.where(numbers, np.abs(centres - centre), 0)
    spreads = np.ldexp(np.sqrt(scatters / numbers.clip(1)), exponents)
    exponent = _exponent(np.maximum(spreads, offsets).max(0))
    within = np.ldexp(scatters, 2 * (exponents - exponent))
    between = np.square(np.ldexp(offsets, -exponent)) * numbers
    return _Summary(number, centre, (within + between).sum(0), exponent)


def _finish(correction: float, is_root: bool, parts: Any, axis: _Axes, keepdims: bool) -> Any:
    number, _, scatter, exponent = _combine(parts, axis, keepdims)
    variance = scatter / np.where(number > correction, number - correction, np.nan)
    return np.ldexp(np.sqrt(variance), exponent) if is_root else np.ldexp(variance, 2 * exponent)


def spread(x: Native, axes: _Axes, correction: float, is_root: bool) -> Native:
    """The variance or its root, in double precision. It keeps the axes."""
    return da.reduction(
        x,
        _summarise,
        functools.partial(_finish, float(correction), is_root),
        combine=_combine,
        axis=axes,
        keepdims=True,
        concatenate=False,
        dtype=np.float64,
        name="spread",
        meta=meta_like(x, x.ndim, np.float64),
    )
