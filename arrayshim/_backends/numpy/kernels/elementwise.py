"""The ufuncs that depart from the standard. Values are at hand, so a mend runs only if needed."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ...._assembly.own_arguments import CLIP_ALIASES
from ...._core.types import Native, Scalar
from ...._formulas.complex import ComplexFunctions
from ..backend import backend, checked, declare, dtypes

_complex = ComplexFunctions(backend)
_COMPLEX, _REAL_FLOATING = dtypes.complex, dtypes.real_floating
_NAN = complex(np.nan, np.nan)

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


def _with_ufunc_keywords(name: str) -> Callable[..., Native]:
    """Apply `out=`, `where=`, `dtype=` and the like to a mended ufunc's result."""
    ufunc = getattr(np, name)

    def function(*args: Any, **kwargs: Any) -> Native:
        operands, dtype = args[: ufunc.nin], kwargs.get("dtype")
        inputs = operands if dtype is None else [np.asanyarray(x, dtype) for x in operands]
        with np.errstate(all="ignore"):  # the ufunc warns below, for the elements it is given
            values = getattr(backend.xp, name)(*inputs)  # first, since `out` may be an operand
        result = ufunc(*args, **kwargs)
        if not isinstance(result, np.ndarray):
            return values
        np.copyto(result, values, casting="unsafe", where=kwargs.get("where", True))
        return result

    return function


def _for_complex(name: str, mend: Callable[[Native, Native], Native]) -> None:
    ufunc = getattr(np, name)

    def function(x: Native, /) -> Native:
        result = ufunc(x)
        return mend(result, np.asarray(x)) if getattr(result, "dtype", None) in _COMPLEX else result

    declare.overrides(**{name: function})


def _at_special_values(mend: Callable[[Native], Native]) -> Callable[[Native, Native], Native]:
    return lambda result, z: _patched(result, ~np.isfinite(z) | (z == 0), mend, z)


def _near_zero(result: Native, z: Native) -> Native:
    # NumPy's log1p rounds 1 + z, which loses a small real part of the result.
    # https://github.com/numpy/numpy/issues/24416
    values = np.asarray(result)
    with np.errstate(all="ignore"):
        small = np.log1p(z.real * (z.real + 2) + z.imag * z.imag) / 2
    values.real = np.where(np.abs(values.real) < 0.5, small, values.real)
    return values[()] if isinstance(result, np.generic) else result


# expm1 has NaN for most infinite input, and tanh(inf + bj) takes its zero's sign from sin(2b).
# Some builds lose the imaginary part of acosh(NaN j).
# https://github.com/numpy/numpy/issues/21746
for _name in ("acosh", "expm1", "tan", "tanh"):
    _cases = functools.partial(_complex.with_special_cases, _name, getattr(np, _name))
    _for_complex(_name, _at_special_values(_cases))
_for_complex("log1p", _near_zero)
# NumPy lets an infinite part outweigh a NaN one.
_for_complex("sign", _at_special_values(lambda z: np.where(np.isnan(z), _NAN, np.sign(z))))


def _is_infinite(x: Native | Scalar) -> Native:
    values = np.asarray(x)
    return np.isinf(values) if values.dtype in _REAL_FLOATING else np.False_


@declare.override
def floor_divide(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    infinite = _is_infinite(x1) | _is_infinite(x2)
    if not infinite.any():
        return np.floor_divide(x1, x2)
    with np.errstate(invalid="ignore"):  # NumPy follows Python at infinities, and gives NaN
        result = np.floor_divide(x1, x2)
    return _patched(result, infinite, lambda a, b: np.floor(a / b), x1, x2)


@declare.override
def pow(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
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


declare.own_arguments("acosh expm1 floor_divide log1p pow sign tan tanh", own=_with_ufunc_keywords)


def _clip_as_ufunc(x: Native, /, min: Any = None, max: Any = None, **kwargs: Any) -> Native:
    result = checked.clip(x, min, max)  # NumPy would promote `x` to the dtype of the bounds
    return np.maximum(result, result, **kwargs)


declare.own_arguments("clip", aliases=CLIP_ALIASES, own=lambda name: _clip_as_ufunc)


@declare.kernel
def _clip(x: Native, low: Any, high: Any) -> Native:
    if low is None and high is None:
        return x.copy()
    result = x.clip(low, high)
    return result if result.dtype == x.dtype else result.astype(x.dtype)


def _has_integer(condition: Native, x1: Any = None, x2: Any = None) -> bool:
    """NumPy's `where` wraps a Python integer that is out of range, though its ufuncs raise."""
    number, array = (x2, x1) if type(x2) is int else (x1, x2)
    return type(number) is int and not dtypes.fits(number, getattr(array, "dtype", None))


declare.native(np, "where", unless=_has_integer)
declare.kernels(_where=np.where)
