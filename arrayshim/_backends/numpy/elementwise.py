"""The ufuncs that depart from the standard. Values are at hand, so a mend runs only if needed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.naming import named, with_methods_of
from ..._core.types import Native, Scalar
from ..._formulas.complex import ComplexFunctions
from ..._formulas.elementwise import Elementwise
from .backend import backend, dtypes, with_ufunc_keywords

_complex, _elementwise = ComplexFunctions(backend), Elementwise(backend)
_COMPLEX, _REAL_FLOATING = dtypes.complex, dtypes.real_floating
_where = np.where  # NumPy's module `__getattr__` makes each look-up slow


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


def _mend_complex(name: str, ufunc: Any, mend: Callable[[Native], Native]) -> Any:
    def function(x: Native, /, *args: Any, **kwargs: Any) -> Native:
        if args or kwargs:
            return with_ufunc_keywords(function, ufunc, (x,), *args, **kwargs)
        result = ufunc(x)
        if getattr(result, "dtype", None) not in _COMPLEX:
            return result
        z = np.asarray(x)
        return _patched(result, ~np.isfinite(z) | (z == 0), mend, z)

    return with_methods_of(ufunc, named(name, function))


def _with_special_cases(name: str, ufunc: Any) -> Any:
    return _mend_complex(name, ufunc, lambda z: _complex.with_special_cases(name, ufunc, z))


# expm1 has NaN for most infinite input, and tanh(inf + bj) takes its zero's sign from sin(2b).
# Some builds lose the imaginary part of acosh(NaN j).
acosh = _with_special_cases("acosh", np.acosh)
expm1 = _with_special_cases("expm1", np.expm1)
tan = _with_special_cases("tan", np.tan)
tanh = _with_special_cases("tanh", np.tanh)
# NumPy lets an infinite part outweigh a NaN one.
sign = _mend_complex(
    "sign", np.sign, lambda z: np.where(np.isnan(z), complex(np.nan, np.nan), np.sign(z))
)


def _is_infinite(x: Native | Scalar) -> Native:
    values = np.asarray(x)
    return np.isinf(values) if values.dtype in _REAL_FLOATING else np.False_


def _floor_divide(x1: Native | Scalar, x2: Native | Scalar, /, *args: Any, **kwargs: Any) -> Native:
    """Divide, rounding towards negative infinity."""
    if args or kwargs:
        return with_ufunc_keywords(floor_divide, np.floor_divide, (x1, x2), *args, **kwargs)
    infinite = _is_infinite(x1) | _is_infinite(x2)
    if not infinite.any():
        return np.floor_divide(x1, x2)
    with np.errstate(invalid="ignore"):  # NumPy follows Python at infinities, and gives NaN
        result = np.floor_divide(x1, x2)
    return _patched(result, infinite, lambda a, b: np.floor(a / b), x1, x2)


def _pow(x1: Native | Scalar, x2: Native | Scalar, /, *args: Any, **kwargs: Any) -> Native:
    """Raise `x1` to the power `x2`."""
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


floor_divide = with_methods_of(np.floor_divide, named("floor_divide", _floor_divide))
pow = with_methods_of(np.power, named("pow", _pow))


def clip(
    x: Native,
    /,
    min: Native | Scalar | None = None,
    max: Native | Scalar | None = None,
    **kwargs: Any,
) -> Native:
    """Limit the elements of `x` to a range, keeping its dtype."""
    # NumPy would promote `x` to the dtype of the bounds.
    if not (type(min) is type(max) is float and x.dtype in _REAL_FLOATING):
        min, max = [np.asarray(b) if isinstance(b, list | tuple) else b for b in (min, max)]
        min = _elementwise.clip_bound(x, min, lower=True)
        max = _elementwise.clip_bound(x, max, lower=False)
        if min is None and max is None and not kwargs:
            return x.copy()
    result = x.clip(min, max, **kwargs)
    return result if result.dtype == x.dtype or kwargs else result.astype(x.dtype)


def where(condition: Native, x1: Native | Scalar = None, x2: Native | Scalar = None, /) -> Native:
    """Choose from `x1` where the condition holds, and from `x2` elsewhere."""
    # NumPy wraps a Python integer that is out of range here, though its ufuncs raise.
    if type(x2) is int:
        dtypes.require_fit(x2, getattr(x1, "dtype", None))
    elif type(x1) is int:
        dtypes.require_fit(x1, getattr(x2, "dtype", None))
    elif x1 is None and x2 is None:
        return np.where(condition)
    return _where(condition, x1, x2)
