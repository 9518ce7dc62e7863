"""`assert_close` and `assert_equal`."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._core.dispatch import array_namespace, is_array_api_obj, type_name
from .._tools.interchange import to_numpy
from .._tools.predicates import device
from ._comparison import (
    EXACT_IN_FLOAT64,
    backend_of_array,
    default_rtol,
    host_difference,
    is_integral,
    misdeclaration,
)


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
    if is_array_api_obj(expected):
        got, wanted = array_namespace(actual).__name__, array_namespace(expected).__name__
        if check_namespace and got != wanted:
            return f"Namespaces differ: got {got}, expected {wanted}."
        is_one_library = backend_of_array(actual).library == backend_of_array(expected).library
        if check_device and is_one_library and device(actual) != device(expected):
            return f"Devices differ: got {device(actual)}, expected {device(expected)}."
        if fault := misdeclaration(expected, check_dtype):
            return f"In the expected array: {fault}"
    if fault := misdeclaration(actual, check_dtype):
        return fault
    host = to_numpy(actual)
    if is_array_api_obj(expected):
        right = to_numpy(expected)
    else:
        right, check_dtype = _literal(expected, host.dtype), False
    return host_difference(host, right, rtol, atol, check_dtype, is_whole=is_integral(host))


def _literal(values: Any, dtype: Any) -> Any:
    """Python numbers, rounded as they would be in an array of this dtype."""
    host = np.asarray(values)
    if host.dtype.kind not in "biufc":
        raise TypeError(f"Expected an array, or numbers that fit in one, not {values!r}.")
    if not default_rtol(dtype):
        # NumPy rounds the integers of [1, 2**63] and of [1.0, 2**62 + 1].
        is_rounded = host.dtype.kind in "fc" and (abs(host) >= EXACT_IN_FLOAT64).any()
        return np.asarray(values, dtype=object) if is_rounded else host
    if host.dtype.kind == "c" and dtype.kind != "c":
        return host
    with np.errstate(over="ignore"):
        rounded = host.astype(dtype)
    return rounded if (np.isfinite(rounded) == np.isfinite(host)).all() else host
