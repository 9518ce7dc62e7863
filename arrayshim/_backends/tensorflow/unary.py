"""Elementwise functions of one operand."""

from __future__ import annotations

import math

import tensorflow as tf

from ..._assembly.elementwise import Kernel
from ..._core.lattice import HALF
from ..._core.types import Native
from ..._formulas.complex import ComplexFunctions
from ..._formulas.floating import ComplexFormulas, FloatBits
from .backend import backend, declare, dtypes, portable, xp
from .tensors import op, ops, refuse, tensor

_complex = ComplexFunctions(backend)
_COMPLEX = "complex floating"
_MISS_SPECIAL_CASES = ("expm1", "log", "log1p", "sqrt", "tan", "tanh")


def _transcendental(name: str, for_complex: Kernel | None = None) -> None:
    own = op(name.capitalize())

    def with_special_cases(z: Native) -> Native:
        # A graph may be compiled by XLA, whose complex kernels miss many more of them.
        if name not in _MISS_SPECIAL_CASES and tf.executing_eagerly():
            return own(z)
        return _complex.with_special_cases(name, for_complex or own, z)

    declare.elementwise(name, own, {_COMPLEX: with_special_cases})


def _complex_log(z: Native) -> Native:
    """Eigen squares the parts, and gives NaN if that overflows or underflows."""
    a, b = _complex.parts(z)
    larger = tf.stop_gradient(xp.maximum(xp.abs(a), xp.abs(b)))
    scale = xp.where((larger < 2**-20) | (larger > 2**20), larger, 1.0)
    a, b = _complex.parts(ops.Log(x=backend.complex(xp.divide(a, scale), xp.divide(b, scale))))
    return backend.complex(a + xp.log(scale), b)


def _logarithm(name: str, base: float) -> None:
    def widened(x: Native) -> Native:
        # The rounding back to fewer bits makes whole powers of the base come out exact.
        wide = ops.Log(x=ops.Cast(x=x, DstT=tf.float64)) * (1 / math.log(base))
        return ops.Cast(x=wide, DstT=x.dtype)

    declare.elementwise(name, None, {(*HALF, "float32"): widened})


for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    _transcendental(_name)
    _transcendental(f"a{_name}")
_transcendental("sqrt")
_transcendental("exp")
_transcendental("expm1")
_transcendental("log", _complex_log)
_transcendental("log1p", ComplexFormulas(backend).log1p)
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
    return _complex.abs(lambda z: xp.where(xp.isnan(z), math.nan, size), z)  # XLA skips NaN


declare.elementwise("abs", op("Abs"), {_COMPLEX: _complex_abs})
declare.elementwise("negative", op("Neg"), {"bool": refuse})
declare.elementwise(
    "sign",
    op("Sign"),
    {"bool": refuse, "unsigned integer": lambda x: xp.minimum(x, 1), _COMPLEX: _complex.sign},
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
