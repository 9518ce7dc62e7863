"""Telling from a sum of powers whether its terms stayed in range.

Norms and spreads are computed the plain way first, without warnings, and again on scaled values
only if the result is in doubt.
"""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any

import numpy as np

from ...._core.types import Native
from ..backend import dtypes
from .summation import LONG

# By dtype, the least sum to which an underflow in its terms makes no difference.
FLOORS = {
    dtype: float(np.finfo(dtype).smallest_normal / np.finfo(dtype).eps)
    for dtype in dtypes.among("float32", "float64", "complex64", "complex128")
}

# NumPy keeps its error state in a context variable. `QUIET.copy().run(...)` costs a fraction of
# `errstate`, which would show in a call on a few elements.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")
# For a few elements, it costs less to have the processor report what left the range.
WATCHED = contextvars.Context()
WATCHED.run(np.seterr, all="ignore", over="raise", under="raise")


def _reports_underflow() -> bool:
    """WebAssembly, for one, does not."""
    try:
        WATCHED.run(np.square, np.full(1, 1e-300))
    except FloatingPointError:
        return True
    return False


_IS_REPORTED = _reports_underflow()
FEW = LONG if _IS_REPORTED else -1


def watching(compute: Callable[..., Native], *args: Any) -> tuple[Native, bool]:
    """The result of sums and products, and whether all their steps are known to be in range."""
    events = []
    with np.errstate(all="ignore", over="call", under="call", call=lambda *e: events.append(e)):
        return compute(*args), _IS_REPORTED and not events


def doubtful(result: Native, floor: float) -> Native | None:
    """Where a result is too small, infinite or NaN, and None if it is nowhere."""
    if not result.ndim:
        return None if floor <= float(result) < np.inf else np.True_
    is_sound = (result >= floor) & (result < np.inf)
    return None if is_sound.all() else ~is_sound


def rows_at(x: Native, axes: tuple[int, ...], where: Native) -> Native:
    """The magnitudes of the elements behind some results of a reduction, a row for each."""
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    rows = x.transpose(*kept, *axes)[where.reshape([x.shape[axis] for axis in kept])]
    return np.abs(rows).reshape(len(rows), -1)
