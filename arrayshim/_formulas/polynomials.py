"""Evaluating the polynomials of `coefficients`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._core.types import Native
from .portable import Portable

Fit = Mapping[str, tuple[float, Sequence[float]]]


def horner(coefficients: Sequence[float], x: Native) -> Native:
    result = x * coefficients[0] + coefficients[1]
    for coefficient in coefficients[2:]:
        result *= x  # in place, where the library can
        result += coefficient
    return result


def fitted(on: Portable, fit: Fit, x: Native) -> Native:
    centre, coefficients = fit[on.dtypes.names[on.dtypes.real_of(x.dtype)]]
    return horner(coefficients, x - centre if centre else x)
