"""Elementwise functions."""

from __future__ import annotations

from functools import partial
from typing import Any, NoReturn

import mlx.core as mx

from ...._assembly.elementwise import Alternatives, Kernel
from ...._core.types import Native, Scalar
from ...._formulas.complex import ComplexFunctions
from ...._formulas.floating import ComplexFormulas, FloatBits, Floating
from ..backend import backend, declare, dtypes
from ..support.rules import mapped_first
from ..support.tracing import is_traced
from . import slopes

_floating, _bits = Floating(backend), FloatBits(backend, mx.view)
_complex, _formulas = ComplexFunctions(backend), ComplexFormulas(backend)

_COMPLEX, _FLOATING, _REAL_FLOATING = "complex floating", "floating", "real floating"
_WHOLE = "integral or bool"
_SINGLE = ("float16", "bfloat16", "float32")
SOUND_ALONE = ("cosh", "log", "reciprocal", "sinh", "sqrt", "square")
SOUND_FOR_PAIRS = (
    *("add", "equal", "greater", "greater_equal", "less", "less_equal"),
    *("maximum", "minimum", "multiply", "subtract"),
)


def _own(name: str, kernel: Kernel, instead: Alternatives | None = None) -> None:
    """MLX's functions of floats take any integer, and give float32."""
    declare.elementwise(name, kernel, instead, takes_integers=True)


def _refuse(*operands: Native) -> NoReturn:
    raise TypeError("It needs real numbers.")


for _name in (
    *("bitwise_invert", "ceil", "floor", "logical_not", "round", "trunc"),
    *SOUND_ALONE,
    *SOUND_FOR_PAIRS,
    *("logical_and", "logical_or"),
):
    _own(_name, getattr(mx, _name))
# These need no help with any dtype, and are faster than the definitions' rules.
for _name in ("conj", "imag", "negative", "real"):
    _own(_name, getattr(mx, _name), {"all": getattr(mx, _name)})
# For integers MLX gives a constant, whose shape a shapeless graph would keep.
_own("isfinite", mx.isfinite, {_WHOLE: lambda x: mx.ones_like(x, mx.bool_)})
_own("isinf", mx.isinf, {_WHOLE: lambda x: mx.zeros_like(x, mx.bool_)})
_own("isnan", mx.isnan, {"all": mx.isnan, _WHOLE: lambda x: mx.zeros_like(x, mx.bool_)})

_own("abs", mx.abs, {_COMPLEX: slopes.modulus})
_own("acos", mx.arccos, {_COMPLEX: slopes.mended("acos", mx.arccos)})
_own("acosh", mx.arccosh, {_FLOATING: slopes.mended("acosh", mx.arccosh)})
_own("asin", mx.arcsin, {_COMPLEX: slopes.mended("asin", mx.arcsin)})
_own("asinh", mx.arcsinh, {_FLOATING: slopes.mended("asinh", mx.arcsinh)})
_own("atan", mx.arctan)
_own("atan2", mx.arctan2, {_REAL_FLOATING: slopes.atan2})
_own("atanh", mx.arctanh)
_own("divide", mx.divide, {_FLOATING: slopes.divide})


def _precise(own: Kernel) -> Kernel:
    """For MLX's single-precision approximations on the CPU, which are slower than its float64.

    Its `exp` is out by 25 units in the last place and overflows early, and its sin(-0) is 0.
    """

    def kernel(*operands: Native) -> Native:
        if not backend.has_float64():
            return own(*operands)
        dtype = dtypes.result_type(operands[0], 1.0)
        return own(*[x.astype(mx.float64) for x in operands]).astype(dtype)

    return kernel


def _special(name: str, own: Kernel) -> dict[str, Kernel]:
    return {_COMPLEX: partial(_complex.with_special_cases, name, own)}


def _sign(x: Native) -> Native:
    """MLX's is 0 for NaN, which `minimum` and `maximum` keep."""
    return mx.maximum(mx.sign(x), mx.minimum(mx.stop_gradient(x), -1))


def _complex_sign(z: Native) -> Native:
    if not is_traced(z):
        return _complex.sign(z)
    is_finite = backend.xp.isfinite(z)  # the others would put NaN into the gradient
    signs = _complex.sign(mx.where(is_finite, z, 1))
    return mx.where(is_finite, signs, _complex.sign(mx.stop_gradient(z)))


_own("cos", mx.cos, {_SINGLE: _precise(mx.cos)})
_own("exp", mx.exp, {(_WHOLE, *_SINGLE): _precise(mx.exp)})
_own(
    "expm1",
    mx.expm1,
    {_REAL_FLOATING: slopes.mended("expm1", mx.expm1), **_special("expm1", _formulas.expm1)},
)
_own("log1p", mx.log1p, _special("log1p", _formulas.log1p))
for _name, _log in (("log2", mx.log2), ("log10", mx.log10)):
    _own(_name, _log, {"float64": slopes.mended(_name, _log), _COMPLEX: declare.default(_name)})
_own("sign", mx.sign, {_REAL_FLOATING: _sign, _COMPLEX: _complex_sign})
_own("sin", mx.sin, {_SINGLE: _precise(mx.sin)})
_own("tan", mx.tan, _special("tan", mx.tan))
_own("tanh", mx.tanh, _special("tanh", mx.tanh))
declare.elementwise("signbit", _bits.signbit, {_COMPLEX: _refuse})


# The least integer divided by -1 ends the process, so these divide by 1 instead.
def _signed_floor_divide(a: Native, b: Native) -> Native:
    negates = b == -1
    return mx.where(negates, -a, mx.floor_divide(a, mx.where(negates, 1, b)))


def _signed_remainder(a: Native, b: Native) -> Native:
    return mx.remainder(a, mx.where(b == -1, 1, b))


def _floor_divide(a: Native, b: Native) -> Native:
    """MLX floors the rounded quotient, so that its 1 // 0.1 is 10."""
    if a.dtype == mx.float64 or not backend.has_float64():
        return _floating.floor_divide(mx.remainder, a, b)
    # With over twice the digits, a quotient that is not whole never rounds to a whole number.
    wide = [mx.stop_gradient(x).astype(mx.float64) for x in (a, b)]
    return mx.floor_divide(*wide).astype(a.dtype)


_scaled_hypot = declare.default("hypot")


def _hypot(a: Native, b: Native) -> Native:
    if backend.has_float64():  # the CPU's complex `abs` is C's `hypot`
        return mx.abs(backend.complex(a, b))
    return _scaled_hypot(a, b)


def _remainder(a: Native, b: Native) -> Native:
    return _floating.mend_remainder(mx.remainder(a, b), b)


def _complex_pow(a: Native, b: Native) -> Native:
    return mx.where(mx.logical_and(a == 0, b == 0), 1, mx.power(a, b))  # MLX's is NaN


# Under mx.vmap, MLX's `!=`, `&`, `|`, `^`, `<<` and `>>` scramble the result, or read beyond an
# operand, if only one of the two is mapped.
def _surely_unmapped(a: Native, b: Native) -> bool:
    return backend.has_values(a) and backend.has_values(b)


def _differ(a: Native, b: Native) -> Native:
    if _surely_unmapped(a, b):
        return mx.not_equal(a, b)
    return mx.logical_not(mx.equal(a, b))


def _bitwise(own: Kernel) -> Kernel:
    mappable = mx.custom_function(own)

    @mappable.vmap
    def mapped(operands: Any, axes: Any) -> tuple[Native, int]:
        return kernel(*mapped_first(operands, axes)), 0

    def kernel(a: Native, b: Native) -> Native:
        if _surely_unmapped(a, b):
            return own(a, b)
        return mappable(*mx.broadcast_arrays(mx.stop_gradient(a), mx.stop_gradient(b)))

    return kernel


_own("bitwise_and", _bitwise(mx.bitwise_and), {"bool": mx.logical_and})
_own("bitwise_left_shift", _bitwise(mx.left_shift))
_own("bitwise_or", _bitwise(mx.bitwise_or), {"bool": mx.logical_or})
_own("bitwise_right_shift", _bitwise(mx.right_shift))
_own("bitwise_xor", _bitwise(mx.bitwise_xor), {"bool": _differ})
_own(
    "floor_divide",
    mx.floor_divide,
    {("int32", "int64"): _signed_floor_divide, _REAL_FLOATING: _floor_divide, _COMPLEX: _refuse},
)
_logaddexp = slopes.mended("logaddexp", mx.logaddexp)
_own("logaddexp", _logaddexp, {(_WHOLE, *_SINGLE): _precise(_logaddexp)})
_own("logical_xor", _differ)
_own("not_equal", _differ)
_own("pow", mx.power, {_COMPLEX: _complex_pow})
_own("remainder", mx.remainder, {("int32", "int64"): _signed_remainder, _REAL_FLOATING: _remainder})
declare.elementwise(
    "hypot", None, {"float32": slopes.mended("hypot", _hypot, _scaled_hypot), _COMPLEX: _refuse}
)
declare.elementwise("nextafter", _bits.nextafter, {_COMPLEX: _refuse})


@declare.override
def pow(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    if type(x2) in (int, float) and x2 == 2 and type(x1) is mx.array and x1.dtype == mx.complex64:
        return backend.xp.multiply(x1, x1)  # through a logarithm, the square of 3j is not real
    return declare.checked.pow(x1, x2)
