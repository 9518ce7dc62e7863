"""Arithmetic for which ONNX's operators leave cases open. Operands are of one dtype."""

from __future__ import annotations

import math

import ndonnx as ndx

from ...._core.types import Native
from ..backend import backend, dtypes
from ..support.graph import cast, constant, has_values, node, op

xp = backend.xp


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
