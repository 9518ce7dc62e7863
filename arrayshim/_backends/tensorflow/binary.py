"""Elementwise functions of two or three operands."""

from __future__ import annotations

import math

import tensorflow as tf

from ..._core.lattice import BITS, HALF, SCALAR_RANK, SIGNED
from ..._core.shapes import broadcast_shapes
from ..._core.types import DType, Native, Scalar
from ..._formulas.elementwise import Elementwise
from ..._formulas.floating import FloatBits, Floating
from ..._formulas.kernels import Alternatives, Kernel, Kernels
from .backend import backend, dtypes
from .shape import MAX_BROADCAST_RANK, broadcast_together, reshaped, shape_of, sizes_of
from .tensors import is_compiling, on_tensors, opaque, ops, tensor

_WHOLE, _COMPLEX, _REAL_FLOATING = "integral or bool", "complex floating", "real floating"


def _broadcasting(kernel: Kernel) -> Kernel:
    """A kernel for any rank, whose error for shapes that do not match is a ValueError."""

    def run(*operands: Native) -> Native:
        for x in operands:
            if (x.shape.rank or 0) > MAX_BROADCAST_RANK:
                operands = broadcast_together(*operands)
                flat = kernel(*[reshaped(operand, (-1,)) for operand in operands])
                return reshaped(flat, sizes_of(operands[0]))
        try:
            return kernel(*operands)
        except (tf.errors.InvalidArgumentError, ValueError):
            broadcast_shapes(*map(shape_of, operands))  # raises if the shapes were the cause
            raise

    return run


class _Kernels(Kernels):
    def by_dtype(self, own: Kernel, instead: Alternatives | None) -> dict[DType, Kernel]:
        return {d: _broadcasting(kernel) for d, kernel in super().by_dtype(own, instead).items()}


_kernels, _elementwise = _Kernels(backend), Elementwise(backend)
_floating, _bits = Floating(backend), FloatBits(backend, tf.bitcast)


def _op(name: str) -> Kernel:
    op = getattr(ops, name)
    return lambda a, b: op(x=a, y=b)


_or, _and, _xor = _op("LogicalOr"), _op("LogicalAnd"), _op("NotEqual")
_select = _broadcasting(lambda condition, a, b: ops.SelectV2(condition=condition, t=a, e=b))


def where(condition: Native, x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    """Choose from `x1` where the condition holds, and from `x2` elsewhere."""
    if type(x1) in SCALAR_RANK and type(x2) in SCALAR_RANK:
        x1 = backend.xp.asarray(x1, dtype=_default_dtype(x1, x2))
    if not (backend.owns(x1) and backend.owns(x2) and x1.dtype == x2.dtype):  # type: ignore[union-attr]
        x1, x2 = _elementwise.promote(x1, x2)
    return _select(_elementwise.cast(tensor(condition), tf.bool), x1, x2)


def _default_dtype(*numbers: Scalar) -> DType:
    return dtypes.default(max(map(type, numbers), key=SCALAR_RANK.__getitem__))


# Arithmetic


def _quotient(a: Native, b: Native) -> Native:
    if tf.executing_eagerly():
        return ops.RealDiv(x=a, y=b)
    if b.shape.rank is not None and a.shape.rank is not None:
        a, b = broadcast_together(a, b)  # XLA takes the reciprocal of whatever it broadcasts
    return ops.RealDiv(x=a, y=opaque(b))


def _integer_quotient(a: Native, b: Native) -> Native:
    dtype = tf.float32 if BITS[dtypes.names[a.dtype]] <= 16 else tf.float64  # as `tf.divide` does
    return _quotient(*[backend.xp.astype(x, dtype) for x in (a, b)])


def _power(a: Native, b: Native) -> Native:
    return ops.Pow(x=a, y=opaque(b))


def _complex_power(a: Native, b: Native) -> Native:
    """TensorFlow goes through the logarithm, which makes 0 ** 0 a NaN."""
    xp = backend.xp
    return _power(where(xp.equal(a, 0) & xp.equal(b, 0), 1, a), b)


def _signed_power(a: Native, b: Native) -> Native:
    if tf.executing_eagerly() or not is_compiling():
        return ops.Pow(x=a, y=b)
    # XLA reads only an exponent's lowest bits, which makes 0 ** 64 one. So go five bits at a time.
    result = backend.scalar(1, a.dtype, a)
    for _ in range(0, BITS[dtypes.names[a.dtype]], 5):
        result = multiply(result, ops.Pow(x=a, y=bitwise_and(b, 31)))
        a, b = ops.Pow(x=a, y=backend.scalar(32, a.dtype, a)), bitwise_right_shift(b, 5)
    return result


def _unsigned_power(a: Native, b: Native) -> Native:
    """Only signed integers have a kernel. Half the exponent is never negative as one."""
    xp = backend.xp
    root = _signed_power(xp.astype(a, tf.int64), xp.astype(bitwise_right_shift(b, 1), tf.int64))
    squared = xp.square(xp.astype(root, a.dtype))
    return where(equal(bitwise_and(b, 1), 1), multiply(squared, a), squared)


def _remainder(a: Native, b: Native) -> Native:
    return _elementwise.mend_remainder(ops.FloorMod(x=a, y=b), b)


def _floor_quotient(a: Native, b: Native) -> Native:
    # XLA would divide by a reciprocal here too, and make 41 // 41 zero.
    return ops.FloorDiv(x=a, y=b) if tf.executing_eagerly() else ops.Floor(x=_quotient(a, b))


def _real(name: str, own: Kernel, instead: Alternatives | None = None, **options: bool) -> Kernel:
    refused = dict.fromkeys(["bool", _COMPLEX], _kernels.refused(name))
    return _kernels.binary(name, own, {**refused, **(instead or {})}, **options)


add = _kernels.binary("add", _op("AddV2"), {"bool": _or})
subtract = _kernels.binary("subtract", _op("Sub"), {"bool": _kernels.refused("subtract")})
multiply = _kernels.binary("multiply", _op("Mul"), {"bool": _and})
divide = _kernels.binary("divide", _quotient, {_WHOLE: _integer_quotient})
floor_divide = _real("floor_divide", _op("FloorDiv"), {_REAL_FLOATING: _floor_quotient})
remainder = _real("remainder", _op("FloorMod"), {_REAL_FLOATING: _remainder})
_pow = _real(
    "pow",
    _power,
    {SIGNED: _signed_power, "unsigned integer": _unsigned_power, _COMPLEX: _complex_power},
)


def pow(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    """Raise `x1` to the power `x2`."""
    if type(x2) in (int, float) and x2 == 2 and backend.owns(x1) and tensor(x1).dtype.is_floating:
        return ops.Square(x=x1)  # far quicker than Pow
    return _pow(x1, x2)


def _extremum(name: str, for_bool: Kernel) -> Kernel:
    own = _op(name.capitalize())

    def spreading_nan(a: Native, b: Native) -> Native:
        if tf.executing_eagerly():
            return own(a, b)
        return where(ops.IsNan(x=a) | ops.IsNan(x=b), math.nan, own(a, b))  # XLA's skips NaN

    return _real(name, own, {"bool": for_bool, _REAL_FLOATING: spreading_nan})


maximum = _extremum("maximum", _or)
minimum = _extremum("minimum", _and)
clip = on_tensors(_elementwise.clip)


def _hypot(a: Native, b: Native) -> Native:
    return backend.xp.abs(backend.complex(a, b))


atan2 = _real("atan2", lambda a, b: ops.Atan2(y=a, x=b), floating=True)
copysign = _real("copysign", _floating.copysign, floating=True)
hypot = _real("hypot", _hypot, {HALF: _kernels.computed_in("float32", _hypot)}, floating=True)
logaddexp = _real("logaddexp", _floating.logaddexp, floating=True)
nextafter = _real(
    "nextafter", lambda a, b: ops.NextAfter(x1=a, x2=b), {HALF: _bits.nextafter}, floating=True
)


# Comparison and logic


def _ordering(name: str, op: str) -> Kernel:
    return _real(name, _op(op), {"bool": _kernels.computed_in("int8", _op(op))}, compares=True)


equal = _kernels.binary("equal", _op("Equal"), compares=True)
not_equal = _kernels.binary("not_equal", _op("NotEqual"), compares=True)
greater = _ordering("greater", "Greater")
greater_equal = _ordering("greater_equal", "GreaterEqual")
less = _ordering("less", "Less")
less_equal = _ordering("less_equal", "LessEqual")


def _logical(name: str, own: Kernel) -> Kernel:
    return _kernels.binary(
        name, own, {"numeric": lambda a, b: own(not_equal(a, 0), not_equal(b, 0))}
    )


logical_and = _logical("logical_and", _and)
logical_or = _logical("logical_or", _or)
logical_xor = _logical("logical_xor", _xor)


def _bitwise(name: str, op: str, for_bool: Kernel) -> Kernel:
    return _kernels.binary(name, _op(op), {"bool": for_bool, "floating": _kernels.refused(name)})


bitwise_and = _bitwise("bitwise_and", "BitwiseAnd", _and)
bitwise_or = _bitwise("bitwise_or", "BitwiseOr", _or)
bitwise_xor = _bitwise("bitwise_xor", "BitwiseXor", _xor)


def _shift(name: str, own: Kernel, complete_for: tuple[str, ...]) -> Kernel:
    def kernel(a: Native, b: Native) -> Native:
        # TensorFlow never shifts by more than the width less one.
        is_within = less(b, BITS[dtypes.names[a.dtype]])
        return ops.Mul(x=own(a, b), y=ops.Cast(x=is_within, DstT=a.dtype))

    return _kernels.binary(name, _kernels.refused(name), {"integral": kernel, complete_for: own})


bitwise_left_shift = _shift("bitwise_left_shift", _op("LeftShift"), ())
bitwise_right_shift = _shift("bitwise_right_shift", _op("RightShift"), SIGNED)
