"""Elementwise functions of one operand."""

from __future__ import annotations

import math

import tensorflow as tf

from ..._core.lattice import HALF
from ..._core.types import Native
from ..._formulas.complex import ComplexFunctions
from ..._formulas.floating import ComplexFormulas, FloatBits, Floating
from ..._formulas.kernels import Kernel, Kernels
from .backend import backend, dtypes
from .tensors import ops, tensor

_kernels, _floating, _bits = Kernels(backend), Floating(backend), FloatBits(backend, tf.bitcast)
_complex, _formulas = ComplexFunctions(backend), ComplexFormulas(backend)
_WHOLE, _COMPLEX, _UNSIGNED = "integral or bool", "complex floating", "unsigned integer"
_MISS_SPECIAL_CASES = ("expm1", "log", "log1p", "sqrt", "tan", "tanh")


def _op(name: str) -> Kernel:
    op = getattr(ops, name)
    return lambda x: op(x=x)


def _transcendental(name: str, for_complex: Kernel | None = None) -> Kernel:
    own = _op(name.capitalize())

    def with_special_cases(z: Native) -> Native:
        # A graph may be compiled by XLA, whose complex kernels miss many more of them.
        if name not in _MISS_SPECIAL_CASES and tf.executing_eagerly():
            return own(z)
        return _complex.with_special_cases(name, for_complex or own, z)

    return _kernels.unary(name, own, {_COMPLEX: with_special_cases}, floating=True)


def _complex_log(z: Native) -> Native:
    """Eigen squares the parts, and gives NaN if that overflows or underflows."""
    xp = backend.xp
    a, b = _complex.parts(z)
    larger = tf.stop_gradient(xp.maximum(abs(a), abs(b)))
    scale = xp.where((larger < 2**-20) | (larger > 2**20), larger, 1.0)
    a, b = _complex.parts(ops.Log(x=backend.complex(xp.divide(a, scale), xp.divide(b, scale))))
    return backend.complex(a + log(scale), b)


def _logarithm(name: str, base: float) -> Kernel:
    # The rounding back to fewer bits makes whole powers of the base come out exact.
    widened = _kernels.computed_in("float64", lambda x: ops.Log(x=x) * (1 / math.log(base)))
    return _kernels.unary(
        name, getattr(_floating, name), {(*HALF, "float32"): widened}, floating=True
    )


acos = _transcendental("acos")
acosh = _transcendental("acosh")
asin = _transcendental("asin")
asinh = _transcendental("asinh")
atan = _transcendental("atan")
atanh = _transcendental("atanh")
cos = _transcendental("cos")
cosh = _transcendental("cosh")
exp = _transcendental("exp")
expm1 = _transcendental("expm1")
log = _transcendental("log", _complex_log)
log1p = _transcendental("log1p", _formulas.log1p)
sin = _transcendental("sin")
sinh = _transcendental("sinh")
sqrt = _transcendental("sqrt")
tan = _transcendental("tan")
tanh = _transcendental("tanh")
log2 = _logarithm("log2", 2)
log10 = _logarithm("log10", 10)
reciprocal = _kernels.unary("reciprocal", _op("Reciprocal"), floating=True)

isfinite = _kernels.unary(
    "isfinite", _op("IsFinite"), {_WHOLE: _floating.always, _COMPLEX: _formulas.isfinite}
)
isinf = _kernels.unary("isinf", _op("IsInf"), {_WHOLE: _floating.never, _COMPLEX: _formulas.isinf})
isnan = _kernels.unary("isnan", _op("IsNan"), {_WHOLE: _floating.never, _COMPLEX: _formulas.isnan})
signbit = _kernels.unary(
    "signbit", _bits.signbit, {_COMPLEX: _kernels.refused("signbit")}, floating=True
)


def _rounding(name: str, own: Kernel, for_complex: Kernel | None = None) -> Kernel:
    instead = {_WHOLE: _floating.unchanged, _COMPLEX: for_complex or _kernels.refused(name)}
    return _kernels.unary(name, own, instead)


ceil = _rounding("ceil", _op("Ceil"))
floor = _rounding("floor", _op("Floor"))
round = _rounding("round", _op("Round"), _formulas.round)
trunc = _rounding("trunc", _floating.trunc)


def _complex_abs(z: Native) -> Native:
    size = ops.ComplexAbs(x=z, Tout=dtypes.real_of(z.dtype))
    if tf.executing_eagerly():
        return size
    return _complex.abs(lambda z: backend.xp.where(isnan(z), math.nan, size), z)  # XLA skips NaN


def _unsigned_sign(x: Native) -> Native:
    return backend.xp.minimum(x, 1)


abs = _kernels.unary(
    "abs", _op("Abs"), {("bool", _UNSIGNED): _floating.unchanged, _COMPLEX: _complex_abs}
)
negative = _kernels.unary(
    "negative",
    _op("Neg"),
    {"bool": _kernels.refused("negative"), _UNSIGNED: lambda x: backend.xp.subtract(0, x)},
)
positive = _kernels.unary("positive", _floating.unchanged)
sign = _kernels.unary(
    "sign",
    _op("Sign"),
    {"bool": _kernels.refused("sign"), _UNSIGNED: _unsigned_sign, _COMPLEX: _complex.sign},
)
square = _kernels.unary("square", _op("Square"), {"bool": _floating.unchanged})

conj = _kernels.unary("conj", _floating.unchanged, {_COMPLEX: lambda z: ops.Conj(input=z)})
real = _kernels.unary(
    "real", tensor, {_COMPLEX: lambda z: ops.Real(input=z, Tout=dtypes.real_of(z.dtype))}
)
imag = _kernels.unary(
    "imag",
    lambda x: backend.xp.zeros_like(x),
    {_COMPLEX: lambda z: ops.Imag(input=z, Tout=dtypes.real_of(z.dtype))},
)


def _not(x: Native) -> Native:
    # The graph optimiser would turn `not (a < b)` into `a >= b`, which differs for NaN.
    return ops.LogicalNot(x=x) if tf.executing_eagerly() else ops.NotEqual(x=x, y=True)


bitwise_invert = _kernels.unary(
    "bitwise_invert",
    _op("Invert"),
    {"bool": _not, "floating": _kernels.refused("bitwise_invert")},
)
logical_not = _kernels.unary("logical_not", _not, {"numeric": lambda x: backend.xp.equal(x, 0)})
