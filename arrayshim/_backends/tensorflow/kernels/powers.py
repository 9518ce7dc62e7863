"""`pow`."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ...._core.lattice import BITS, SIGNED
from ...._core.types import Native
from ...._formulas.transcendental import Transcendental
from ..backend import backend, declare, dtypes, xp
from ..support.gradients import unbroadcast, with_gradient
from ..support.tensors import is_compiling, op, opaque, ops, refuse

_formulas = Transcendental(backend)
_add, _subtract, _multiply, _divide, _and = map(
    op, ("AddV2", "Sub", "Mul", "RealDiv", "BitwiseAnd")
)
_SMALL_EXPONENT = 16  # up to which Eigen's float64 error is below 8 ULP


def _power(a: Native, b: Native) -> Native:
    return ops.Pow(x=a, y=opaque(b))


def _double_power(a: Native, b: Native) -> Native:
    """Eigen's vectorised kernel rounds away the last bit of `a`, and `b` magnifies that error.

    So it gets a base without that bit, and the ratio of the two bases is raised apart.
    """
    if is_compiling():
        return _power(a, b)
    # Plain ops, because a tensor's operators take several times as long.
    fixed, exponent = tf.stop_gradient(a), tf.stop_gradient(b)
    bits = ops.Bitcast(input=fixed, type=tf.int64)

    def rounded(nudge: Native | int, mask: int) -> Native:
        return ops.Bitcast(input=_and(_add(bits, nudge), mask), type=tf.float64)

    # Rounding towards 1 keeps the first power from leaving the range before the result does.
    is_below_one = ops.Cast(x=ops.Less(x=ops.Abs(x=fixed), y=1.0), DstT=tf.int64)
    excess = _subtract(fixed, rounded(is_below_one, -2))
    # Where the second power is large, this is 1 or -1, and so `growth` is exact.
    coarse = rounded(2**20, -(2**21))
    step = _divide(excess, coarse)
    is_odd = ops.Greater(x=ops.Abs(x=step), y=0)
    growth = ops.Maximum(x=ops.Minimum(x=_multiply(exponent, step), y=1000), y=-1000)
    error = _add(_divide(_subtract(coarse, fixed), coarse), _multiply(step, 0.5))
    factor = _multiply(ops.Exp(x=growth), _add(_multiply(growth, error), 1))
    even = ops.SelectV2(condition=is_odd, t=_subtract(a, excess), e=a)
    return _multiply(_power(even, b), ops.SelectV2(condition=is_odd, t=factor, e=1))


def _complex_power(a: Native, b: Native) -> Native:
    """TensorFlow goes through the logarithm, which makes 0 ** 0 a NaN."""
    a = xp.where(xp.equal(a, 0) & xp.equal(b, 0), 1, a)
    return _formulas.pow(_power, a, b) if is_compiling() else _power(a, b)


def _complex_gradient(upstream: Native, power: Native, a: Native, b: Native) -> list[Native]:
    """TensorFlow's takes Eigen's logarithm, which overflows and underflows."""
    is_zero = xp.equal(a, 0)
    base = xp.where(is_zero & xp.equal(b, 0), 1, a)
    slopes = b * xp.pow(base, b - 1), power * xp.log(xp.where(is_zero, 1, a))
    return [unbroadcast(upstream * xp.conj(s), x) for s, x in zip(slopes, (a, b), strict=True)]


def _signed_power(a: Native, b: Native) -> Native:
    if not is_compiling():
        return ops.Pow(x=a, y=b)
    # XLA reads only an exponent's lowest bits, which makes 0 ** 64 one. So go five bits at a time.
    result = backend.scalar(1, a.dtype, a)
    for _ in range(0, BITS[dtypes.names[a.dtype]], 5):
        result = xp.multiply(result, ops.Pow(x=a, y=xp.bitwise_and(b, 31)))
        a, b = ops.Pow(x=a, y=backend.scalar(32, a.dtype, a)), xp.bitwise_right_shift(b, 5)
    return result


def _unsigned_power(a: Native, b: Native) -> Native:
    """Only signed integers have a kernel. Half the exponent is never negative as one."""
    root = _signed_power(xp.astype(a, tf.int64), xp.astype(xp.bitwise_right_shift(b, 1), tf.int64))
    squared = xp.square(xp.astype(root, a.dtype))
    return xp.where(xp.equal(xp.bitwise_and(b, 1), 1), xp.multiply(squared, a), squared)


declare.elementwise(
    "pow",
    _power,
    {
        "bool": refuse,
        SIGNED: _signed_power,
        "unsigned integer": _unsigned_power,
        "float64": _double_power,
        "complex floating": with_gradient(_complex_power, _complex_gradient),
    },
)


def _has_few_bits(number: float) -> bool:
    return abs(number) < 2**40 and number * 1024 % 1 == 0


def _is_float_array(x: Any) -> bool:
    return backend.owns(x) and x.dtype.is_floating


@declare.override
def pow(x1: Any, x2: Any, /) -> Native:
    if type(x2) in (int, float) and backend.owns(x1):
        if x2 == 2 and x1.dtype in dtypes.inexact:
            return ops.Square(x=x1)  # far quicker than Pow, and the square of 3j is real
        if abs(x2) <= _SMALL_EXPONENT and x1.dtype.is_floating:
            return _power(x1, backend.scalar(x2, x1.dtype, x1))
    elif type(x1) in (int, float) and _is_float_array(x2) and _has_few_bits(x1):
        return _power(backend.scalar(x1, x2.dtype, x2), x2)
    return declare.checked.pow(x1, x2)
