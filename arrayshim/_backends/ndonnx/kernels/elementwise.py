"""The elementwise functions: an ONNX operator each where there is one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import ndonnx as ndx

from ...._core.types import Native
from ...._formulas.floating import Floating
from ..backend import backend, declare
from ..support.graph import Kernel, cast, in_wide_integers, node, op
from . import arithmetic

_xp = backend.xp
_WHOLE = "integral or bool"


def _own(operator: Callable[..., Any]) -> Kernel:
    return partial(node, operator)


def _refuse(*operands: Native) -> NoReturn:
    raise TypeError(f"It does not take {operands[0].dtype}.")


for _name in (
    *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "sin", "sinh", "tan"),
    *("tanh", "exp", "log", "reciprocal", "sqrt", "abs", "ceil", "floor", "round", "isinf"),
    *("isnan", "sign", "equal", "add", "bitwise_and", "bitwise_or", "bitwise_xor"),
):
    declare.elementwise(_name, _own(getattr(op, _name)))
for _name, _operator in {
    "bitwise_invert": op.bitwise_not,
    "logical_and": op.and_,
    "logical_not": op.not_,
    "logical_or": op.or_,
    "logical_xor": op.xor,
    "multiply": op.mul,
    "negative": op.neg,
    "subtract": op.sub,
}.items():
    declare.elementwise(_name, _own(_operator))
for _name in ("conj", "imag", "real"):  # their definitions serve every dtype but the complex ones
    declare.elementwise(_name, _refuse)


def _arithmetic(name: str, of_floats: Kernel, of_integers: Kernel) -> None:
    declare.elementwise(name, of_floats, {"integral": of_integers, "bool": _refuse})


_arithmetic("pow", arithmetic.float_pow, in_wide_integers(_own(op.pow)))
_arithmetic(
    "floor_divide", lambda a, b: _xp.floor(_xp.divide(a, b)), arithmetic.integer_floor_divide
)
_arithmetic(
    "remainder",
    partial(Floating(backend).remainder, arithmetic.float_modulo),
    arithmetic.integer_remainder,
)
declare.elementwise(
    "divide",
    _own(op.div),
    {_WHOLE: lambda a, b: _xp.divide(cast(a, ndx.float64), cast(b, ndx.float64))},  # as in ndonnx
    takes_integers=True,
)
declare.elementwise(
    "bitwise_left_shift", _refuse, {"integral": partial(arithmetic.shift, direction="LEFT")}
)
declare.elementwise(
    "bitwise_right_shift",
    _refuse,
    {
        "signed integer": arithmetic.arithmetic_right_shift,
        "unsigned integer": partial(arithmetic.shift, direction="RIGHT"),
    },
)
declare.elementwise(
    "maximum",
    lambda a, b: node(op.max, [a, b]),
    {_WHOLE: lambda a, b: _xp.where(_xp.greater(a, b), a, b)},
)
declare.elementwise(
    "minimum",
    lambda a, b: node(op.min, [a, b]),
    {_WHOLE: lambda a, b: _xp.where(_xp.less(a, b), a, b)},
)


def _ordering(name: str, operator: Callable[..., Any]) -> None:
    def of_bools(a: Native, b: Native) -> Native:
        return node(operator, cast(a, ndx.uint8), cast(b, ndx.uint8))

    declare.elementwise(name, _own(operator), {"bool": of_bools})


_ordering("less", op.less)
_ordering("less_equal", op.less_or_equal)


@declare.kernel
def _where(condition: Native, x1: Native, x2: Native) -> Native:
    return in_wide_integers(partial(node, op.where, condition))(x1, x2)
