"""Elementwise functions of two or three operands."""

from __future__ import annotations

import math

import tensorflow as tf

from ...._assembly.elementwise import Alternatives, Kernel
from ...._core.lattice import BITS, HALF, SIGNED
from ...._core.types import Native, Scalar
from ...._formulas.floating import FloatBits, Floating
from ...._formulas.slopes import Slopes
from ..backend import backend, declare, dtypes, portable, xp
from ..support.gradients import unbroadcast, with_gradient
from ..support.shape import at_any_rank, broadcast_together
from ..support.tensors import is_compiling, op, opaque, ops, refuse

_WHOLE, _COMPLEX, _REAL_FLOATING = "integral or bool", "complex floating", "real floating"
_floating, _bits, _slopes = Floating(backend), FloatBits(backend, tf.bitcast), Slopes(backend)
_or, _and, _xor = op("LogicalOr"), op("LogicalAnd"), op("NotEqual")
_select = at_any_rank(lambda condition, a, b: ops.SelectV2(condition=condition, t=a, e=b))
declare.kernels(_where=_select)


@declare.override
def where(condition: Native, x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    # Like the elementwise functions, it leaves the shapes to TensorFlow, and so needs no rank.
    owned = [x for x in (x1, x2) if backend.owns(x)]
    if not (owned and backend.owns(condition)):
        return declare.checked.where(condition, x1, x2)
    is_alike = len(owned) == 2 and x1.dtype == x2.dtype  # type: ignore[union-attr]
    choices = owned if is_alike else portable.promote(x1, x2)
    return _select(portable.cast(condition, tf.bool), *choices)


# Arithmetic


def _rare_difference(a: Native, b: Native) -> Native:
    """The graph optimiser would call Neg or SquaredDifference, which lack these dtypes."""
    if tf.executing_eagerly() or is_compiling():
        return ops.Sub(x=a, y=b)
    return opaque(ops.Sub(x=opaque(a), y=b))


def _quotient(a: Native, b: Native) -> Native:
    if tf.executing_eagerly():
        return ops.RealDiv(x=a, y=b)
    if b.shape.rank is not None and a.shape.rank is not None:
        a, b = broadcast_together(a, b)  # XLA takes the reciprocal of whatever it broadcasts
    # XLA would also turn `a / b / c` into `a / (b * c)`, which can overflow.
    return ops.RealDiv(x=opaque(a) if is_compiling() else a, y=opaque(b))


def _integer_quotient(a: Native, b: Native) -> Native:
    dtype = tf.float32 if BITS[dtypes.names[a.dtype]] <= 16 else tf.float64  # as `tf.divide` does
    return _quotient(*[xp.astype(x, dtype) for x in (a, b)])


def _remainder(a: Native, b: Native) -> Native:
    return _floating.mend_remainder(ops.FloorMod(x=a, y=b), b)


def _floor_quotient(a: Native, b: Native) -> Native:
    # XLA would divide by a reciprocal here too, and make 41 // 41 zero.
    return ops.FloorDiv(x=a, y=b) if tf.executing_eagerly() else ops.Floor(x=_quotient(a, b))


def _real(name: str, own: Kernel, instead: Alternatives | None = None) -> None:
    declare.elementwise(name, own, {("bool", _COMPLEX): refuse, **(instead or {})})


declare.elementwise("add", op("AddV2"), {"bool": _or})
declare.elementwise(
    "subtract", op("Sub"), {"bool": refuse, ("int8", "int16", "unsigned integer"): _rare_difference}
)
declare.elementwise("multiply", op("Mul"), {"bool": _and})
declare.elementwise("divide", _quotient, {_WHOLE: _integer_quotient}, takes_integers=True)
_real("floor_divide", op("FloorDiv"), {_REAL_FLOATING: _floor_quotient})
_real("remainder", op("FloorMod"), {_REAL_FLOATING: _remainder})


def _extremum(name: str, for_bool: Kernel) -> None:
    own = op(name.capitalize())

    def spreading_nan(a: Native, b: Native) -> Native:
        if tf.executing_eagerly():
            return own(a, b)
        return xp.where(ops.IsNan(x=a) | ops.IsNan(x=b), math.nan, own(a, b))  # XLA's skips NaN

    _real(name, own, {"bool": for_bool, _REAL_FLOATING: spreading_nan})


def _hypot(a: Native, b: Native) -> Native:
    if a.dtype in dtypes.half:
        return portable.in_float32(lambda wide: _hypot(wide, xp.astype(b, wide.dtype)), a)
    return xp.abs(backend.complex(a, b))


def _atan2_gradient(upstream: Native, angle: Native, a: Native, b: Native) -> list[Native]:
    """TensorFlow's squares the operands."""
    slopes = _slopes.atan2(a, b), -_slopes.atan2(b, a)
    return [unbroadcast(upstream * slope, x) for slope, x in zip(slopes, (a, b), strict=True)]


_extremum("maximum", _or)
_extremum("minimum", _and)
_real("atan2", with_gradient(lambda a, b: ops.Atan2(y=a, x=b), _atan2_gradient))
_real("hypot", _hypot)
_real("nextafter", lambda a, b: ops.NextAfter(x1=a, x2=b), {HALF: _bits.nextafter})


# Comparison, logic and bits


def _ordering(name: str, own: Kernel) -> None:
    _real(name, own, {"bool": lambda a, b: own(xp.astype(a, tf.int8), xp.astype(b, tf.int8))})


_right_shift = op("RightShift")


def _as_unsigned(x: Native) -> Native:
    return tf.bitcast(x, dtypes.by_name[f"uint{BITS[dtypes.names[x.dtype]]}"])


def _shift(own: Kernel) -> Kernel:
    """TensorFlow clamps a count, and so leaves one bit. A second shift takes that out too."""

    def kernel(a: Native, b: Native) -> Native:
        counts = _as_unsigned(b)
        widths = tf.constant(BITS[dtypes.names[a.dtype]].bit_length() - 1, counts.dtype)
        shifted = own(own(_as_unsigned(a), counts), ops.RightShift(x=counts, y=widths))
        return tf.bitcast(shifted, a.dtype)

    return kernel


def _signed_shift(a: Native, b: Native) -> Native:
    return _right_shift(a, xp.where(xp.less(b, 0), BITS[dtypes.names[a.dtype]], b))


declare.elementwise("equal", op("Equal"))
declare.elementwise("not_equal", op("NotEqual"))
_ordering("greater", op("Greater"))
_ordering("greater_equal", op("GreaterEqual"))
_ordering("less", op("Less"))
_ordering("less_equal", op("LessEqual"))
declare.elementwise("logical_and", _and)
declare.elementwise("logical_or", _or)
declare.elementwise("logical_xor", _xor)
declare.elementwise("bitwise_and", op("BitwiseAnd"), {"bool": _and, "floating": refuse})
declare.elementwise("bitwise_or", op("BitwiseOr"), {"bool": _or, "floating": refuse})
declare.elementwise("bitwise_xor", op("BitwiseXor"), {"bool": _xor, "floating": refuse})
declare.elementwise("bitwise_left_shift", refuse, {"integral": _shift(op("LeftShift"))})
declare.elementwise(
    "bitwise_right_shift", refuse, {"integral": _shift(_right_shift), SIGNED: _signed_shift}
)
