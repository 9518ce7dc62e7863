"""How two NumPy arrays differ, and whether an array is what it says it is."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .._core.backend import Backend
from .._core.dispatch import array_namespace
from .._core.foreign import backend_of
from .._core.lattice import COMPONENT
from .._layers.api import unwrap

_RTOL = {"bfloat16": 2e-2, "float16": 2e-3, "float32": 1e-5, "float64": 1e-10}
_SHOWN = 5
EXACT_IN_FLOAT64 = 2**53


def backend_of_array(x: Any) -> Backend:
    return backend_of(array_namespace(x))


def default_rtol(*dtypes: Any) -> float:
    """That of the least precise dtype. It is 0 for integers."""
    return max(_RTOL.get(COMPONENT.get(dtype.name, dtype.name), 0.0) for dtype in dtypes)


def is_integral(x: Any) -> bool:
    return x.dtype.kind in "biuO"  # Python's integers may need objects


def misdeclaration(x: Any, check_dtype: bool) -> str | None:
    """How a lazy array, once computed, belies its dtype or shape. Joining its pieces hides that."""
    native = unwrap(x)
    for shape, piece in backend_of_array(native).computed_pieces(native):
        if check_dtype and piece.dtype.name != native.dtype.name:
            return f"Dtypes differ: declared {native.dtype.name}, computed {piece.dtype.name}."
        if len(shape) != piece.ndim or any(
            declared not in (None, size) for declared, size in zip(shape, piece.shape, strict=True)
        ):
            return f"Shapes differ: declared a chunk of {shape}, computed {piece.shape}."
    return None


def host_difference(
    actual: Any,
    expected: Any,
    rtol: float | None,
    atol: float,
    check_dtype: bool,
    *,
    is_whole: bool = False,
) -> str | None:
    """How two NumPy arrays differ, with a summary on the first line.

    If the answer `is_whole`, the default `rtol` of a float does not reach the next integer.
    """
    if not (atol >= 0 and (rtol is None or rtol >= 0)):
        raise ValueError(f"Tolerances must be at least 0, but rtol={rtol} and atol={atol}.")
    if check_dtype and actual.dtype.name != expected.dtype.name:
        return f"Dtypes differ: got {actual.dtype.name}, expected {expected.dtype.name}."
    if actual.shape != expected.shape:
        return f"Shapes differ: got {actual.shape}, expected {expected.shape}."
    if not np.array_equal(*[np.ma.getmaskarray(x) for x in (actual, expected)]):
        return "Masks differ."
    ours, right = [np.asarray(np.ma.filled(x, 0)).reshape(-1) for x in (actual, expected)]
    is_capped = is_whole and rtol is None
    rtol = default_rtol(actual.dtype, expected.dtype) if rtol is None else rtol
    matches = _matches(ours, right, rtol, atol)
    if is_capped and rtol:
        matches &= _matches(ours, right, 0, atol + 0.5)
    (wrong,) = np.nonzero(~matches)
    if not wrong.size:
        return None
    tolerance = f" (rtol={rtol:g}, atol={atol:g})" if (rtol and not is_capped) or atol else ""
    lines = [f"Values differ in {wrong.size} of {actual.size} elements{tolerance}:"]
    for position in wrong[:_SHOWN]:
        index = [int(i) for i in np.unravel_index(position, actual.shape)]
        lines.append(f"  at {index}: got {ours[position]!s}, expected {right[position]!s}")
    if wrong.size > _SHOWN:
        lines.append(f"  and {wrong.size - _SHOWN} more")
    return "\n".join(lines)


def _matches(actual: Any, expected: Any, rtol: float, atol: float) -> Any:
    kinds = {actual.dtype.kind, expected.dtype.kind}
    if kinds & set("mMSTU") or (kinds <= set("biu") and not rtol and not atol):
        return actual == expected
    a, e = _widened(actual), _widened(expected)
    with np.errstate(all="ignore"):
        is_near = np.isfinite(a) & np.isfinite(e) & (abs(a - e) <= atol + abs(rtol * e))
    matches = is_near | (a == e) | (np.isnan(a) & np.isnan(e))
    is_rounded = np.zeros(a.shape, bool)
    for given, widened in ((actual, a), (expected, e)):
        if is_integral(given):
            is_rounded |= abs(widened) >= EXACT_IN_FLOAT64
    for i in np.flatnonzero(is_rounded & np.isfinite(a) & np.isfinite(e)):
        gap = _real_part(actual.item(i)) - _real_part(expected.item(i))
        distance = math.hypot(gap, (a[i] - e[i]).imag)
        matches[i] = distance <= atol + rtol * abs(e[i])
    return matches


def _widened(x: Any) -> Any:
    if x.dtype.kind == "O":
        return x.astype(complex)
    return x.astype(complex if x.dtype.kind == "c" else float) if x.itemsize <= 8 else x


def _real_part(number: Any) -> Fraction:
    real = number.real
    return (
        Fraction(int(real)) if isinstance(real, np.integer) else Fraction(*real.as_integer_ratio())
    )
