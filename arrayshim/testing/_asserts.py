"""`assert_close` and `assert_equal`."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._core.dispatch import array_namespace, is_array_api_obj, type_name
from .._core.lattice import COMPONENT
from .._tools.interchange import to_numpy
from .._tools.predicates import device

_RTOL = {"bfloat16": 2e-2, "float16": 2e-3, "float32": 1e-5, "float64": 1e-10}
_SHOWN = 5


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float = 0.0,
    check_namespace: bool = True,
    check_dtype: bool = True,
    check_device: bool = True,
) -> None:
    """Assert the same namespace, dtype, shape and device, and values within a tolerance.

    Each element must satisfy `abs(actual - expected) <= atol + rtol * abs(expected)`, where `rtol`
    defaults by dtype. NaN matches NaN. `expected` may also be a Python number or nested lists of
    them, which fix only the shape and the values.
    """
    __tracebackhide__ = True
    if fault := _difference(
        actual, expected, rtol, atol, check_namespace, check_dtype, check_device
    ):
        raise AssertionError(fault)


def assert_equal(
    actual: Any,
    expected: Any,
    *,
    check_namespace: bool = True,
    check_dtype: bool = True,
    check_device: bool = True,
) -> None:
    """As `assert_close`, with no tolerance."""
    __tracebackhide__ = True
    if fault := _difference(actual, expected, 0, 0, check_namespace, check_dtype, check_device):
        raise AssertionError(fault)


def _difference(
    actual: Any,
    expected: Any,
    rtol: float | None,
    atol: float,
    check_namespace: bool,
    check_dtype: bool,
    check_device: bool,
) -> str | None:
    if not is_array_api_obj(actual):
        return f"Not an array: got {type_name(actual)}."
    if not is_array_api_obj(expected):
        host = to_numpy(actual)
        return host_difference(host, _literal(expected, host.dtype), rtol, atol, False)
    got, wanted = array_namespace(actual).__name__, array_namespace(expected).__name__
    if check_namespace and got != wanted:
        return f"Namespaces differ: got {got}, expected {wanted}."
    if check_device and got == wanted and device(actual) != device(expected):
        return f"Devices differ: got {device(actual)}, expected {device(expected)}."
    return host_difference(to_numpy(actual), to_numpy(expected), rtol, atol, check_dtype)


def _literal(values: Any, dtype: Any) -> Any:
    """Python numbers, rounded as they would be in an array of this dtype."""
    host = np.asarray(values)
    if host.dtype.kind not in "biufc":
        raise TypeError(f"Expected an array, or numbers that fit in one, not {values!r}.")
    if not default_rtol(dtype):
        exact = np.asarray(values, dtype=object)  # NumPy makes floats of [1, 2**63]
        return exact if host.dtype.kind == "f" and dtype == np.uint64 else host
    if host.dtype.kind == "c" and dtype.kind != "c":
        return host
    with np.errstate(over="ignore"):
        rounded = host.astype(dtype)
    return rounded if (np.isfinite(rounded) == np.isfinite(host)).all() else host


def default_rtol(*dtypes: Any) -> float:
    """That of the least precise dtype. It is 0 for integers."""
    return max(_RTOL.get(COMPONENT.get(dtype.name, dtype.name), 0.0) for dtype in dtypes)


def host_difference(
    actual: Any, expected: Any, rtol: float | None, atol: float, check_dtype: bool
) -> str | None:
    """How two NumPy arrays differ, with a summary on the first line."""
    if not (atol >= 0 and (rtol is None or rtol >= 0)):
        raise ValueError(f"Tolerances must be at least 0, but rtol={rtol} and atol={atol}.")
    if check_dtype and actual.dtype.name != expected.dtype.name:
        return f"Dtypes differ: got {actual.dtype.name}, expected {expected.dtype.name}."
    if actual.shape != expected.shape:
        return f"Shapes differ: got {actual.shape}, expected {expected.shape}."
    if not np.array_equal(*[np.ma.getmaskarray(x) for x in (actual, expected)]):
        return "Masks differ."
    actual, expected = np.ma.filled(actual, 0), np.ma.filled(expected, 0)
    rtol = default_rtol(actual.dtype, expected.dtype) if rtol is None else rtol
    flat = [np.asarray(x).reshape(-1) for x in (actual, expected)]
    (wrong,) = np.nonzero(~_matches(flat[0], flat[1], rtol, atol))
    if not wrong.size:
        return None
    tolerance = f" (rtol={rtol:g}, atol={atol:g})" if rtol or atol else ""
    lines = [f"Values differ in {wrong.size} of {actual.size} elements{tolerance}:"]
    for position in wrong[:_SHOWN]:
        index = [int(i) for i in np.unravel_index(position, actual.shape)]
        lines.append(f"  at {index}: got {flat[0][position]!s}, expected {flat[1][position]!s}")
    if wrong.size > _SHOWN:
        lines.append(f"  and {wrong.size - _SHOWN} more")
    return "\n".join(lines)


def _matches(actual: Any, expected: Any, rtol: float, atol: float) -> Any:
    if not default_rtol(actual.dtype, expected.dtype):
        if not rtol and not atol:
            return actual == expected
        a, e = actual.astype(object), expected.astype(object)  # Python's integers do not wrap
        return abs(a - e) <= atol + rtol * abs(e)
    a, e = [
        x.astype(complex if x.dtype.kind == "c" else float) if x.itemsize <= 8 else x
        for x in (actual, expected)
    ]
    with np.errstate(all="ignore"):
        is_near = np.isfinite(a) & np.isfinite(e) & (abs(a - e) <= atol + abs(rtol * e))
    return is_near | (a == e) | (np.isnan(a) & np.isnan(e))
