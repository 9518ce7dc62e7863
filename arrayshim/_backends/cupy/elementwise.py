"""The ufuncs that depart from the standard. A mend is chosen by dtype, never by value."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import cupy as cp

from ..._core.naming import named, with_methods_of
from ..._core.types import Native, Scalar
from ..._formulas.complex import ComplexFunctions
from ..._formulas.elementwise import Elementwise
from .backend import backend, dtypes

_complex, _elementwise = ComplexFunctions(backend), Elementwise(backend)


def _mended(name: str, kinds: frozenset[Any], mend: Callable[..., Native]) -> Any:
    """CuPy's ufunc, replaced by `mend` for operands that promote to one of these dtypes."""
    ufunc = getattr(cp, name)

    def function(*args: Any, **kwargs: Any) -> Native:
        operands = args[: ufunc.nin]
        has_array = any(isinstance(x, cp.ndarray) for x in operands)
        if not has_array or dtypes.result_type(*operands) not in kinds:
            return ufunc(*args, **kwargs)
        operands = tuple(_elementwise.promote(*operands))
        if len(args) == ufunc.nin and not kwargs:
            return mend(*operands)
        if kwargs.get("dtype") is not None:
            operands = tuple([x.astype(kwargs["dtype"]) for x in operands])
        values = mend(*operands)  # first, since `out` may be an operand
        result = ufunc(*args, **kwargs)
        cp.copyto(result, values, casting="unsafe")
        return result

    return with_methods_of(ufunc, named(name, function))


def _with_special_cases(name: str) -> Any:
    mend = functools.partial(_complex.with_special_cases, name, getattr(cp, name))
    return _mended(name, dtypes.complex, mend)


# CuPy's complex functions miss cases at infinities, NaN and signed zeros.
acos = _with_special_cases("acos")
acosh = _with_special_cases("acosh")
asin = _with_special_cases("asin")
asinh = _with_special_cases("asinh")
atan = _with_special_cases("atan")
atanh = _with_special_cases("atanh")
cos = _with_special_cases("cos")
cosh = _with_special_cases("cosh")
exp = _with_special_cases("exp")
expm1 = _with_special_cases("expm1")
log = _with_special_cases("log")
log10 = _with_special_cases("log10")
log1p = _with_special_cases("log1p")
log2 = _with_special_cases("log2")
sin = _with_special_cases("sin")
sinh = _with_special_cases("sinh")
sqrt = _with_special_cases("sqrt")
tan = _with_special_cases("tan")
tanh = _with_special_cases("tanh")
sign = _mended("sign", dtypes.complex, _complex.sign)


def _remainder(x1: Native, x2: Native) -> Native:
    """CuPy computes x1 - floor(x1 / x2) * x2, which is inexact, and NaN for an infinite x2."""
    truncated = cp.fmod(x1, x2)
    wrong_side = (truncated != 0) & (cp.signbit(truncated) != cp.signbit(x2))
    return cp.copysign(where(wrong_side, truncated + x2, truncated), x2)


def _nextafter(x1: Native, x2: Native) -> Native:
    """From one zero towards the other, the answer is the other."""
    return where(x1 == x2, x2, cp.nextafter(x1, x2))


remainder = _mended("remainder", dtypes.real_floating, _remainder)
nextafter = _mended("nextafter", dtypes.real_floating, _nextafter)


def _comparison(name: str) -> Any:
    ufunc = getattr(cp, name)

    def function(x1: Native | Scalar, x2: Native | Scalar, /, *args: Any, **kwargs: Any) -> Native:
        # CuPy has no loop for a Python integer beyond 64 bits.
        if any(type(x) is int and abs(x) >= 2**63 for x in (x1, x2)):
            x1, x2 = _elementwise.comparable(x1, x2)
        return ufunc(x1, x2, *args, **kwargs)

    return with_methods_of(ufunc, named(name, function))


equal = _comparison("equal")
greater = _comparison("greater")
greater_equal = _comparison("greater_equal")
less = _comparison("less")
less_equal = _comparison("less_equal")
not_equal = _comparison("not_equal")


def clip(
    x: Native,
    /,
    min: Native | Scalar | None = None,
    max: Native | Scalar | None = None,
    *,
    out: Native | None = None,
) -> Native:
    """Limit the elements of `x` to a range, keeping its dtype."""
    # CuPy's own ignores a NaN bound, and array-api-compat's synchronises on a mask.
    result = _elementwise.clip(x, min, max)
    if out is None:
        return result
    cp.copyto(out, result)
    return out


def where(condition: Native, x1: Native | Scalar = None, x2: Native | Scalar = None, /) -> Native:
    """Choose from `x1` where the condition holds, and from `x2` elsewhere."""
    result = cp.where(condition, x1, x2)
    if any(getattr(x, "dtype", None) in dtypes.half for x in (x1, x2)):
        return result.astype(dtypes.result_type(x1, x2), copy=False)  # it has no bfloat16 loop
    return result
