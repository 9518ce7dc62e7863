"""Python's `round`, to a number of digits."""

from __future__ import annotations

import operator

from ..._core.backend import Backend
from ..._core.types import Native


def to_digits(backend: Backend, x: Native, digits: int) -> Native:
    """Ties go to the even digit. A negative number of digits rounds to tens, hundreds and so on."""
    xp, dtypes, digits = backend.xp, backend.dtypes, operator.index(digits)
    if x.dtype in dtypes.half:
        return xp.astype(to_digits(backend, xp.astype(x, xp.float32), digits), x.dtype)
    if x.dtype in dtypes.inexact:
        power = min(10 ** min(abs(digits), 308), dtypes.finfo(x.dtype).max) * 1.0
        scale, unscale = (xp.multiply, xp.divide) if digits >= 0 else (xp.divide, xp.multiply)
        rounded = unscale(xp.round(scale(x, power)), power)
        return xp.where(xp.isfinite(rounded), rounded, x)  # too large to have such digits
    if digits >= 0 or x.dtype not in dtypes.integral:
        return xp.asarray(x, copy=True)
    if not dtypes.fits(power := 10 ** min(-digits, 20), x.dtype):
        return xp.zeros_like(x)
    times, left = xp.floor_divide(x, power), xp.remainder(x, power)
    goes_up = xp.greater(xp.add(left, xp.bitwise_and(times, 1)), power // 2)
    return xp.multiply(xp.add(times, xp.astype(goes_up, x.dtype)), power)
