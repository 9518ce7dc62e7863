"""Elementwise functions of one operand."""

from __future__ import annotations

import functools
import math

import tensorflow as tf

from ...._assembly.elementwise import Alternatives, Kernel
from ...._core.lattice import HALF
from ...._core.types import Native
from ...._formulas.floating import ComplexFormulas, FloatBits
from ...._formulas.slopes import Slopes
from ...._formulas.transcendental import Transcendental
from ..backend import backend, declare, dtypes, portable, xp
from ..support.gradients import with_gradient
from ..support.tensors import is_compiling, op, ops, refuse, tensor

_formulas, _slopes = Transcendental(backend), Slopes(backend)
_COMPLEX = "complex floating"


def _complex_expm1(z: Native) -> Native:
    """Eigen overflows early, long after the 1 has ceased to count."""
    return xp.where(xp.greater(xp.real(z), 40), ops.Exp(x=z), ops.Expm1(x=z))


def _complex_sqrt(z: Native) -> Native:
    """Eigen adds the modulus to a part, which can overflow."""
    a, b = _formulas.parts(z)
    is_large = xp.greater(xp.maximum(xp.abs(a), xp.abs(b)), 2.0**100)
    shrunk = ops.Sqrt(x=backend.complex(xp.multiply(a, 0.25), xp.multiply(b, 0.25)))
    return xp.where(is_large, xp.add(shrunk, shrunk), ops.Sqrt(x=z))


def _complex_log(z: Native) -> Native:
    """Eigen overflows, underflows, and cancels near the unit circle."""
    a, b = _formulas.parts(z)
    size = _formulas.log_modulus(a, b)
    size = xp.where(xp.isnan(size), xp.log(xp.abs(z)), size)  # at 0 and at infinity
    return backend.complex(size, xp.atan2(b, a))


# Eigen's complex kernels for these miss special cases. Each is right for ordinary input.
_FOR_EIGEN = {
    "expm1": _complex_expm1,
    "log1p": ComplexFormulas(backend).log1p,
    "sqrt": _complex_sqrt,
    "tan": op("Tan"),
    "tanh": op("Tanh"),
}
# XLA's also overflow early, and cancel near their zeros and poles.
_FOR_XLA = {
    **{
        n: getattr(_formulas, n)
        for n in ("cos", "cosh", "exp", "expm1", "sin", "sinh", "tan", "tanh")
    },
    **{n: functools.partial(getattr(_formulas, n), op(n.capitalize())) for n in ("atan", "atanh")},
}


def _with_slope(name: str, function: Kernel) -> Kernel:
    """TensorFlow's complex gradients square their operand, and those of our formulas are slow."""

    def gradient(upstream: Native, value: Native, z: Native) -> Native:
        is_flat = _slopes.is_tabulated(name, z)
        slope = getattr(_slopes, name)(*[_slopes.harmless(is_flat, w) for w in (z, value)])
        slope = xp.conj(xp.where(is_flat, 0.0, slope))
        if name == "sqrt":
            # The root of a discarded 0 adds no NaN. MulNoNan's own gradient forgets to conjugate.
            slope = xp.where(xp.equal(upstream, 0) & ~xp.isfinite(slope), 0.0, slope)
        return upstream * slope

    return with_gradient(function, gradient)


def _transcendental(name: str, instead: Alternatives | None = None) -> None:
    own = op(name.capitalize())
    for_eigen = _FOR_EIGEN.get(name, own)

    def of_complex(z: Native) -> Native:
        # A graph may yet be compiled by XLA, whose complex kernels miss many more special cases.
        if name not in _FOR_EIGEN and tf.executing_eagerly():
            return own(z)
        ordinary = _FOR_XLA.get(name, for_eigen) if is_compiling() else for_eigen
        return _formulas.with_special_cases(name, ordinary, z)

    declare.elementwise(name, own, {_COMPLEX: _with_slope(name, of_complex), **(instead or {})})


def _hyperbolic(name: str) -> None:
    own, formula, slope = op(name.capitalize()), getattr(_formulas, name), getattr(_slopes, name)
    compiled = with_gradient(formula, lambda upstream, value, x: upstream * slope(x, value))

    def of_real(x: Native) -> Native:
        # XLA rounds `x - log(2)`.
        return own(x) if not is_compiling() else compiled(x)

    _transcendental(name, {("float32", "float64"): of_real})


def _logarithm(name: str, base: float) -> None:
    def in_float64(x: Native) -> Native:
        # The rounding back to fewer bits makes whole powers of the base come out exact.
        wide = ops.Log(x=ops.Cast(x=x, DstT=tf.float64)) * (1 / math.log(base))
        return ops.Cast(x=wide, DstT=x.dtype)

    declare.elementwise(name, None, {(*HALF, "float32"): in_float64})


for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    (_hyperbolic if _name in ("sinh", "cosh") else _transcendental)(_name)
    _transcendental(f"a{_name}")
for _name in ("sqrt", "exp", "expm1", "log1p"):
    _transcendental(_name)
declare.elementwise("log", op("Log"), {_COMPLEX: _with_slope("log", _complex_log)})
_logarithm("log2", 2)
_logarithm("log10", 10)
declare.elementwise("reciprocal", op("Reciprocal"))
declare.elementwise("square", op("Square"), {"bool": portable.copied})

declare.elementwise("isfinite", op("IsFinite"))
declare.elementwise("isinf", op("IsInf"))
declare.elementwise("isnan", op("IsNan"))
declare.elementwise("signbit", FloatBits(backend, tf.bitcast).signbit, {_COMPLEX: refuse})

declare.elementwise("ceil", op("Ceil"), {_COMPLEX: refuse})
declare.elementwise("floor", op("Floor"), {_COMPLEX: refuse})
declare.elementwise("round", op("Round"))


def _complex_abs(z: Native) -> Native:
    size = ops.ComplexAbs(x=z, Tout=dtypes.real_of(z.dtype))
    if tf.executing_eagerly():
        return size
    return _formulas.abs(lambda z: xp.where(xp.isnan(z), math.nan, size), z)  # XLA skips NaN


def _abs_gradient(upstream: Native, size: Native, z: Native) -> Native:
    """TensorFlow's squares the modulus."""
    return xp.multiply(upstream, xp.sign(z))


declare.elementwise("abs", op("Abs"), {_COMPLEX: with_gradient(_complex_abs, _abs_gradient)})
declare.elementwise("negative", op("Neg"), {"bool": refuse})
declare.elementwise(
    "sign",
    op("Sign"),
    {"bool": refuse, "unsigned integer": lambda x: xp.minimum(x, 1), _COMPLEX: _formulas.sign},
)
declare.elementwise("conj", lambda z: ops.Conj(input=z))
declare.elementwise(
    "real", lambda z: ops.Real(input=z, Tout=dtypes.real_of(z.dtype)), {("bool", "real"): tensor}
)
declare.elementwise("imag", lambda z: ops.Imag(input=z, Tout=dtypes.real_of(z.dtype)))


def _not(x: Native) -> Native:
    # The graph optimiser would turn `not (a < b)` into `a >= b`, which differs for NaN.
    return ops.LogicalNot(x=x) if tf.executing_eagerly() else ops.NotEqual(x=x, y=True)


declare.elementwise("bitwise_invert", op("Invert"), {"floating": refuse})
declare.elementwise("logical_not", _not)
