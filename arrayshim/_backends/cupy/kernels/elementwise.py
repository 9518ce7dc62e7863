"""The ufuncs that depart from the standard. A mend is chosen by dtype, never by value."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import array_api_compat.cupy as compat
import cupy as cp

from ...._assembly.own_arguments import CLIP_ALIASES
from ...._core.types import Native
from ...._formulas.transcendental import Transcendental
from ..backend import backend, declare, dtypes, portable

_complex = Transcendental(backend)
# CuPy's complex functions miss cases at infinities, NaN and signed zeros.
_WITH_SPECIAL_CASES = """acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2
    sin sinh sqrt tan tanh"""
_COMPARISONS = "equal greater greater_equal less less_equal not_equal"

declare.native(
    compat,
    """abs add atan2 bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift
    bitwise_xor ceil conj copysign divide floor hypot imag isfinite isinf isnan
    logaddexp logical_and logical_not logical_or logical_xor maximum minimum multiply negative
    positive pow real reciprocal round signbit square subtract trunc""",
)


def _mended(name: str, kinds: frozenset[Any], mend: Callable[..., Native]) -> Any:
    """CuPy's ufunc, replaced by `mend` for operands that promote to one of these dtypes."""
    ufunc = getattr(cp, name)

    def function(*args: Any, **kwargs: Any) -> Native:
        operands = args[: ufunc.nin]
        has_array = any(isinstance(x, cp.ndarray) for x in operands)
        if not has_array or dtypes.result_type(*operands) not in kinds:
            return ufunc(*args, **kwargs)
        operands = tuple(portable.promote(*operands))
        if len(args) == ufunc.nin and not kwargs:
            return mend(*operands)
        if kwargs.get("dtype") is not None:
            operands = tuple([x.astype(kwargs["dtype"]) for x in operands])
        values = mend(*operands)  # first, since `out` may be an operand
        result = ufunc(*args, **kwargs)
        cp.copyto(result, values, casting="unsafe")
        return result

    return function


def _log1p(z: Native) -> Native:
    """CuPy adds the 1, as in `expm1` it subtracts it, and so loses a small real part."""
    a, b, result = z.real, z.imag, cp.log1p(z)
    is_small = (cp.abs(a) < 0.5) & (cp.abs(b) < 0.5)
    real = backend.xp.where(is_small, cp.log1p(a * (a + 2) + b * b) * 0.5, result.real)
    return backend.complex(real, result.imag)


def _with_special_cases(name: str) -> Any:
    own = {"expm1": _complex.expm1, "log1p": _log1p}.get(name, getattr(cp, name))
    mend = functools.partial(_complex.with_special_cases, name, own)
    return _mended(name, dtypes.complex, mend)


def _remainder(x1: Native, x2: Native) -> Native:
    """CuPy computes x1 - floor(x1 / x2) * x2, which is inexact, and NaN for an infinite x2."""
    truncated = cp.fmod(x1, x2)
    wrong_side = (truncated != 0) & (cp.signbit(truncated) != cp.signbit(x2))
    return cp.copysign(backend.xp.where(wrong_side, truncated + x2, truncated), x2)


def _floor_divide(x1: Native, x2: Native) -> Native:
    """CuPy floors the rounded quotient, which may have reached the next integer."""
    quotient = cp.floor_divide(x1, x2)
    exact = cp.copysign(cp.rint((x1 - _remainder(x1, x2)) / x2), quotient)
    return backend.xp.where(cp.isfinite(exact), exact, quotient)


def _nextafter(x1: Native, x2: Native) -> Native:
    """From one zero towards the other, the answer is the other."""
    return backend.xp.where(x1 == x2, x2, cp.nextafter(x1, x2))


# CuPy has no loop for a Python integer beyond 64 bits.
declare.native(
    cp, _COMPARISONS, unless=lambda *xs: any(type(x) is int and abs(x) >= 2**63 for x in xs)
)
for _name in _COMPARISONS.split():
    declare.elementwise(_name, getattr(cp, _name))

declare.overrides(
    **{name: _with_special_cases(name) for name in _WITH_SPECIAL_CASES.split()},
    floor_divide=_mended("floor_divide", dtypes.real_floating, _floor_divide),
    nextafter=_mended("nextafter", dtypes.real_floating, _nextafter),
    remainder=_mended("remainder", dtypes.real_floating, _remainder),
    sign=_mended("sign", dtypes.complex, _complex.sign),
)


def _written(out: Native, result: Native) -> Native:
    cp.copyto(out, result)
    return out


# CuPy's `clip` ignores a NaN bound, and array-api-compat's synchronises on a mask.
declare.own_arguments("clip", aliases=CLIP_ALIASES, write=_written)
# Its `where` has no bfloat16 loop.
declare.native(
    cp, "where", unless=lambda *xs: any(getattr(x, "dtype", 0) in dtypes.half for x in xs)
)
declare.kernels(_where=lambda condition, x1, x2: cp.where(condition, x1, x2).astype(x1.dtype))
