"""Elementwise functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ..._core.types import Native, Scalar
from ..._formulas.complex import ComplexFunctions
from ..._formulas.elementwise import Elementwise
from ..._formulas.floating import ComplexFormulas, FloatBits, Floating
from ..._formulas.kernels import Kernel, Kernels
from .backend import backend, dtypes
from .rules import mapped_first

_kernels, _elementwise, _floating = Kernels(backend), Elementwise(backend), Floating(backend)
_complex, _formulas = ComplexFunctions(backend), ComplexFormulas(backend)
_bits = FloatBits(backend, mx.view)
_unary, _binary = _kernels.unary, _kernels.binary

_COMPLEX, _REAL_FLOATING = "complex floating", "real floating"
_WHOLE = "integral or bool"
_SINGLE = ("float16", "bfloat16", "float32")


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
    return {_COMPLEX: lambda z: _complex.with_special_cases(name, own, z)}


def _sign(x: Native) -> Native:
    signs = mx.sign(x)  # which is 0 for NaN. Clipping to it keeps just the NaN.
    return mx.clip(mx.stop_gradient(x), signs, signs)


abs = _unary("abs", mx.abs)
acos = _unary("acos", mx.arccos)
acosh = _unary("acosh", mx.arccosh)
asin = _unary("asin", mx.arcsin)
asinh = _unary("asinh", mx.arcsinh)
atan = _unary("atan", mx.arctan)
atanh = _unary("atanh", mx.arctanh)
bitwise_invert = _unary("bitwise_invert", mx.bitwise_invert, {"bool": mx.logical_not})
ceil = _unary("ceil", mx.ceil, {_WHOLE: _floating.unchanged})
conj = _unary("conj", mx.conj)
cos = _unary("cos", mx.cos, {_SINGLE: _precise(mx.cos)})
cosh = _unary("cosh", mx.cosh)
exp = _unary("exp", mx.exp, {(_WHOLE, *_SINGLE): _precise(mx.exp)})
expm1 = _unary("expm1", mx.expm1, _special("expm1", _formulas.expm1))
floor = _unary("floor", mx.floor, {_WHOLE: _floating.unchanged})
imag = _unary("imag", mx.imag)
isfinite = _unary("isfinite", mx.isfinite, {_COMPLEX: _formulas.isfinite})
isinf = _unary("isinf", mx.isinf, {_COMPLEX: _formulas.isinf})
isnan = _unary("isnan", mx.isnan)
log = _unary("log", mx.log)
log10 = _unary("log10", mx.log10, {_COMPLEX: _floating.log10})
log1p = _unary("log1p", mx.log1p, _special("log1p", _formulas.log1p))
log2 = _unary("log2", mx.log2, {_COMPLEX: _floating.log2})
logical_not = _unary("logical_not", mx.logical_not)
negative = _unary("negative", mx.negative)
positive = _unary("positive", _floating.unchanged)
real = _unary("real", mx.real)
reciprocal = _unary("reciprocal", mx.reciprocal)
round = _unary("round", mx.round, {_WHOLE: _floating.unchanged})
sign = _unary("sign", mx.sign, {_REAL_FLOATING: _sign, _COMPLEX: _complex.sign})
signbit = _unary("signbit", _bits.signbit, {_COMPLEX: _kernels.refused("signbit")}, floating=True)
sin = _unary("sin", mx.sin, {_SINGLE: _precise(mx.sin)})
sinh = _unary("sinh", mx.sinh)
sqrt = _unary("sqrt", mx.sqrt)
square = _unary("square", mx.square)
tan = _unary("tan", mx.tan, _special("tan", mx.tan))
tanh = _unary("tanh", mx.tanh, _special("tanh", mx.tanh))
trunc = _unary("trunc", mx.trunc, {_WHOLE: _floating.unchanged})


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
    widened = _kernels.computed_in("float64", mx.floor_divide)
    return widened(mx.stop_gradient(a), mx.stop_gradient(b))


def _hypot(a: Native, b: Native) -> Native:
    if a.dtype == mx.float32 and backend.has_float64():  # the CPU's complex `abs` is C's `hypot`
        return mx.abs(backend.complex(a, b))
    return _floating.hypot(a, b)


def _remainder(a: Native, b: Native) -> Native:
    return _elementwise.mend_remainder(mx.remainder(a, b), b)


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


def _logical_xor(a: Native, b: Native) -> Native:
    return _differ(a.astype(mx.bool_), b.astype(mx.bool_))


def _bitwise(name: str, own: Kernel, of_bools: Kernel | None = None) -> Callable[..., Native]:
    mappable = mx.custom_function(own)

    @mappable.vmap
    def mapped(operands: Any, axes: Any) -> tuple[Native, int]:
        return kernel(*mapped_first(operands, axes)), 0

    def kernel(a: Native, b: Native) -> Native:
        if _surely_unmapped(a, b):
            return own(a, b)
        return mappable(*mx.broadcast_arrays(mx.stop_gradient(a), mx.stop_gradient(b)))

    return _binary(name, kernel, {"bool": of_bools or kernel})


def _of_reals(name: str, kernel: Kernel) -> Callable[..., Native]:
    return _binary(name, kernel, {_COMPLEX: _kernels.refused(name)}, floating=True)


add = _binary("add", mx.add)
atan2 = _binary("atan2", mx.arctan2)
bitwise_and = _bitwise("bitwise_and", mx.bitwise_and, mx.logical_and)
bitwise_left_shift = _bitwise("bitwise_left_shift", mx.left_shift)
bitwise_or = _bitwise("bitwise_or", mx.bitwise_or, mx.logical_or)
bitwise_right_shift = _bitwise("bitwise_right_shift", mx.right_shift)
bitwise_xor = _bitwise("bitwise_xor", mx.bitwise_xor, _differ)
copysign = _of_reals("copysign", _floating.copysign)
divide = _binary("divide", mx.divide)
equal = _binary("equal", mx.equal, compares=True)
floor_divide = _binary(
    "floor_divide",
    mx.floor_divide,
    {("int32", "int64"): _signed_floor_divide, _REAL_FLOATING: _floor_divide},
)
greater = _binary("greater", mx.greater, compares=True)
greater_equal = _binary("greater_equal", mx.greater_equal, compares=True)
hypot = _of_reals("hypot", _hypot)
less = _binary("less", mx.less, compares=True)
less_equal = _binary("less_equal", mx.less_equal, compares=True)
logaddexp = _binary("logaddexp", mx.logaddexp, {(_WHOLE, *_SINGLE): _precise(mx.logaddexp)})
logical_and = _binary("logical_and", mx.logical_and)
logical_or = _binary("logical_or", mx.logical_or)
logical_xor = _binary("logical_xor", _logical_xor)
maximum = _binary("maximum", mx.maximum)
minimum = _binary("minimum", mx.minimum)
multiply = _binary("multiply", mx.multiply)
nextafter = _of_reals("nextafter", _bits.nextafter)
not_equal = _binary("not_equal", _differ, compares=True)
pow = _binary("pow", mx.power, {_COMPLEX: _complex_pow})
remainder = _binary(
    "remainder", mx.remainder, {("int32", "int64"): _signed_remainder, _REAL_FLOATING: _remainder}
)
subtract = _binary("subtract", mx.subtract)

clip = _elementwise.clip


def where(condition: Native, x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    """Choose from `x1` where the condition holds, and from `x2` elsewhere."""
    if isinstance(x1, mx.array) and isinstance(x2, mx.array):
        if x1.dtype == x2.dtype:
            return mx.where(condition, x1, x2)
    elif not isinstance(x1, mx.array) and not isinstance(x2, mx.array):
        x1 = backend.xp.asarray(x1)
    return mx.where(condition, *_elementwise.promote(x1, x2))
