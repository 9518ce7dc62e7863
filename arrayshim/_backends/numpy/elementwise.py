"""The ufuncs that depart from the standard. Values are at hand, so a mend runs only if needed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.naming import either, with_methods_of
from ..._core.types import Native, Scalar
from ..._formulas.complex import ComplexFunctions
from .backend import backend, checked, declare, dtypes, with_ufunc_keywords

_complex = ComplexFunctions(backend)
_COMPLEX, _REAL_FLOATING = dtypes.complex, dtypes.real_floating
_log1p, _where = np.log1p, np.where  # NumPy's module `__getattr__` makes each look-up slow

declare.native(np, "abs acos asin asinh atan atanh bitwise_invert ceil conj cos cosh exp floor")
declare.native(np, "isfinite isinf isnan log log10 log2 logical_not negative positive real")
declare.native(np, "imag reciprocal round signbit sin sinh sqrt square trunc")
declare.native(np, "add atan2 copysign divide hypot logaddexp maximum minimum multiply")
declare.native(np, "nextafter remainder subtract")
declare.native(np, "equal greater greater_equal less less_equal not_equal")
declare.native(np, "bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor")
declare.native(np, "logical_and logical_or logical_xor")


def _patched(result: Native, where: Native, mend: Callable[..., Native], *operands: Any) -> Native:
    """`result`, with the elements at `where` recomputed."""
    if not np.any(where):
        return result
    is_scalar = isinstance(result, np.generic)
    result = np.asanyarray(result)
    where = np.broadcast_to(np.asarray(where), result.shape)
    chosen = [np.broadcast_to(np.asarray(x), result.shape)[where] for x in operands]
    with np.errstate(all="ignore"):
        np.asarray(result)[where] = mend(*[x.astype(result.dtype) for x in chosen])
    return result[()] if is_scalar else result


def _mend_complex(ufunc: Any, mend: Callable[[Native], Native]) -> Any:
    def function(x: Native, /, *args: Any, **kwargs: Any) -> Native:
        if args or kwargs:
            return with_ufunc_keywords(function, ufunc, (x,), *args, **kwargs)
        result = ufunc(x)
        if getattr(result, "dtype", None) not in _COMPLEX:
            return result
        z = np.asarray(x)
        return _patched(result, ~np.isfinite(z) | (z == 0), mend, z)

    return with_methods_of(ufunc, function)


def _with_special_cases(name: str, ufunc: Any) -> Any:
    return _mend_complex(ufunc, lambda z: _complex.with_special_cases(name, ufunc, z))


# expm1 has NaN for most infinite input, and tanh(inf + bj) takes its zero's sign from sin(2b).
# Some builds lose the imaginary part of acosh(NaN j).
# https://github.com/numpy/numpy/issues/21746
declare.overrides(
    acosh=_with_special_cases("acosh", np.acosh),
    expm1=_with_special_cases("expm1", np.expm1),
    tan=_with_special_cases("tan", np.tan),
    tanh=_with_special_cases("tanh", np.tanh),
)
# NumPy lets an infinite part outweigh a NaN one.
declare.overrides(
    sign=_mend_complex(
        np.sign, lambda z: np.where(np.isnan(z), complex(np.nan, np.nan), np.sign(z))
    )
)


@declare.override
def log1p(x: Native, /, *args: Any, **kwargs: Any) -> Native:
    if args or kwargs:
        return with_ufunc_keywords(log1p, np.log1p, (x,), *args, **kwargs)
    result = _log1p(x)
    if getattr(result, "dtype", None) not in _COMPLEX:
        return result
    # NumPy rounds 1 + z, which loses a small real part of the result.
    # https://github.com/numpy/numpy/issues/24416
    z, values = np.asarray(x), np.asarray(result)
    with np.errstate(all="ignore"):
        small = np.log1p(z.real * (z.real + 2) + z.imag * z.imag) / 2
    values.real = np.where(np.abs(values.real) < 0.5, small, values.real)
    return values[()] if isinstance(result, np.generic) else result


def _is_infinite(x: Native | Scalar) -> Native:
    values = np.asarray(x)
    return np.isinf(values) if values.dtype in _REAL_FLOATING else np.False_


@declare.override
def floor_divide(x1: Native | Scalar, x2: Native | Scalar, /, *args: Any, **kwargs: Any) -> Native:
    if args or kwargs:
        return with_ufunc_keywords(floor_divide, np.floor_divide, (x1, x2), *args, **kwargs)
    infinite = _is_infinite(x1) | _is_infinite(x2)
    if not infinite.any():
        return np.floor_divide(x1, x2)
    with np.errstate(invalid="ignore"):  # NumPy follows Python at infinities, and gives NaN
        result = np.floor_divide(x1, x2)
    return _patched(result, infinite, lambda a, b: np.floor(a / b), x1, x2)


@declare.override
def pow(x1: Native | Scalar, x2: Native | Scalar, /, *args: Any, **kwargs: Any) -> Native:
    if args or kwargs:
        return with_ufunc_keywords(pow, np.power, (x1, x2), *args, **kwargs)
    if type(x2) is int or (type(x2) is float and x2 != 0.5):
        return np.power(x1, x2)
    # NumPy takes a square root for a broadcast exponent of 0.5, which differs at -0 and -inf.
    result, exponent = np.power(x1, x2), np.asarray(x2)
    is_broadcast = exponent.size < max(2, np.size(result)) or not all(exponent.strides)
    if not is_broadcast or getattr(result, "dtype", None) not in _REAL_FLOATING:
        return result
    negative = np.signbit(np.asarray(x1))
    if not negative.any():
        return result
    differs = negative & (np.equal(x1, 0) | np.isinf(x1)) & (exponent == 0.5)
    return _patched(result, differs, np.abs, x1)


with_methods_of(np.floor_divide, floor_divide)
with_methods_of(np.log1p, log1p)
with_methods_of(np.power, pow)


@declare.override
def clip(
    x: Native,
    /,
    min: Native | Scalar | None = None,
    max: Native | Scalar | None = None,
    **kwargs: Any,
) -> Native:
    if type(min) is type(max) is float and type(x) is np.ndarray and x.dtype in _REAL_FLOATING:
        return _clip(x, min, max) if not kwargs else x.clip(min, max, **kwargs)
    if kwargs:
        a_min, a_max = kwargs.pop("a_min", None), kwargs.pop("a_max", None)
        min, max = either("min", min, "a_min", a_min), either("max", max, "a_max", a_max)
    result = checked.clip(x, min, max)  # NumPy would promote `x` to the dtype of the bounds
    return np.maximum(result, result, **kwargs) if kwargs else result  # a ufunc, for its keywords


@declare.kernel
def _clip(x: Native, low: Any, high: Any) -> Native:
    if low is None and high is None:
        return x.copy()
    result = x.clip(low, high)
    return result if result.dtype == x.dtype else result.astype(x.dtype)


@declare.override
def where(condition: Native, x1: Native | Scalar = None, x2: Native | Scalar = None, /) -> Native:
    # NumPy wraps a Python integer that is out of range here, though its ufuncs raise.
    if type(x2) is int:
        dtypes.require_fit(x2, getattr(x1, "dtype", None))
    elif type(x1) is int:
        dtypes.require_fit(x1, getattr(x2, "dtype", None))
    elif x1 is None and x2 is None:
        return np.where(condition)
    return _where(condition, x1, x2)
