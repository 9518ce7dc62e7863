"""Elementwise functions that ONNX has no operator for. Operands are of one dtype."""

from __future__ import annotations

import math

import ndonnx as ndx

from ..._core.types import Native
from .backend import backend, dtypes
from .graph import cast, constant, has_values, node, op

xp = backend.xp


def expm1(x: Native) -> Native:
    grown = xp.exp(x)
    rough = xp.subtract(grown, 1)
    # Near 0, the ratio cancels the rounding error of `exp`.
    near = xp.multiply(rough, xp.divide(x, xp.log(grown)))
    return xp.where(xp.equal(grown, 1), x, xp.where(xp.less(xp.abs(x), 1), near, rough))


def log1p(x: Native) -> Native:
    total = xp.add(x, 1)
    # The ratio cancels the rounding error of the sum.
    value = xp.multiply(xp.log(total), xp.divide(x, xp.subtract(total, 1)))
    return xp.where(xp.equal(total, 1) | xp.equal(x, math.inf), x, value)


def atan2(y: Native, x: Native) -> Native:
    rise, run = xp.abs(y), xp.abs(x)
    slope = xp.where(xp.equal(rise, run), xp.sign(rise), xp.divide(rise, run))  # 0/0 and inf/inf
    angle = xp.atan(slope)
    return xp.copysign(xp.where(xp.signbit(x), xp.subtract(math.pi, angle), angle), y)


def nextafter(a: Native, b: Native) -> Native:
    """By arithmetic, since ONNX cannot see a float's bits."""
    limits = dtypes.finfo(a.dtype)
    one = xp.ones((), dtype=a.dtype)
    direction = xp.where(xp.less(a, b), one, xp.negative(one))
    # A step of a little over half a unit in the last place rounds to the neighbour. Scaling
    # keeps that step from underflowing.
    scale = xp.where(xp.less(xp.abs(a), 1), 4 / limits.eps, one)
    scaled = xp.multiply(a, scale)
    step = xp.multiply(xp.multiply(xp.abs(scaled), limits.eps), (1 + limits.eps) / 2)
    result = xp.divide(xp.add(scaled, xp.multiply(step, direction)), scale)

    is_evenly_spaced = xp.less(xp.abs(a), 2 * limits.smallest_normal)
    tiny = xp.add(a, xp.multiply(direction, limits.smallest_normal * limits.eps))
    result = xp.where(
        is_evenly_spaced, xp.where(xp.equal(tiny, 0), xp.multiply(a, 0), tiny), result
    )
    result = xp.where(xp.isinf(a), xp.multiply(xp.sign(a), limits.max), result)
    return xp.where(xp.isnan(b) | xp.equal(a, b), b, result)


def float_modulo(a: Native, b: Native) -> Native:
    return node(op.mod, a, b, fmod=1)


def float_pow(a: Native, b: Native) -> Native:
    if not has_values(b) or (abs(b.unwrap_numpy()) == 0.5).any():
        # Runtimes turn x ** ±0.5 into a square root, which differs at -0 and -infinity.
        differs = ((a == 0) & xp.signbit(a)) | (a == -math.inf)
        a = xp.where(xp.logical_and(differs, abs(b) == 0.5), xp.negative(a), a)
    return node(op.pow, a, b)


def _is_unsafe_divisor(b: Native) -> Native:
    """Dividing by 0, or the least integer by -1, can end the process that runs the graph."""
    return xp.equal(b, 0) if b.dtype in dtypes.unsigned else xp.equal(b, 0) | xp.equal(b, -1)


def integer_remainder(a: Native, b: Native) -> Native:
    return node(op.mod, a, xp.where(_is_unsafe_divisor(b), 1, b), fmod=0)


def integer_floor_divide(a: Native, b: Native) -> Native:
    is_unsafe = _is_unsafe_divisor(b)
    divisor = xp.where(is_unsafe, 1, b)
    quotient = node(op.div, a, divisor)
    if a.dtype not in dtypes.unsigned:  # ONNX rounds towards zero
        is_inexact = xp.not_equal(xp.multiply(quotient, divisor), a)
        is_negative = xp.less(xp.bitwise_xor(a, divisor), 0)
        quotient = xp.subtract(quotient, cast(is_inexact & is_negative, a.dtype))
    return xp.where(is_unsafe, xp.multiply(a, b), quotient)


def shift(a: Native, count: Native, direction: str) -> Native:
    """ONNX shifts only unsigned integers, and leaves a count of their width or more undefined."""
    unsigned = ndx.uint64 if dtypes.iinfo(a.dtype).bits == 64 else ndx.uint32
    width = dtypes.iinfo(unsigned).bits
    is_within = xp.greater_equal(count, 0) & xp.less(count, width)
    count = cast(xp.where(is_within, count, 0), unsigned)
    shifted = node(op.bit_shift, cast(a, unsigned), count, direction=direction)
    return xp.where(is_within, cast(shifted, a.dtype), 0)


def arithmetic_right_shift(a: Native, count: Native) -> Native:
    sign_bits = xp.subtract(constant(0, a.dtype), cast(xp.less(a, 0), a.dtype))
    return xp.bitwise_xor(shift(xp.bitwise_xor(a, sign_bits), count, "RIGHT"), sign_bits)
