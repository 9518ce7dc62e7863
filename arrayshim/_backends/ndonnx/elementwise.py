"""The elementwise functions: an ONNX operator each where there is one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import ndonnx as ndx

from ..._core.shapes import broadcast_shapes
from ..._core.types import Native, Scalar
from ..._formulas.elementwise import Elementwise
from ..._formulas.floating import Floating
from ..._formulas.kernels import Kernel, Kernels
from . import kernels as _kernels
from .backend import backend
from .graph import cast, node, op, widened

_factory, _floating = Kernels(backend), Floating(backend)
_xp = backend.xp
_WHOLE = ("bool", "integral")


def _own(operator: Callable[..., Any], **attributes: Any) -> Kernel:
    return partial(node, operator, **attributes)


def _in_float32(kernel: Kernel) -> dict[str, Kernel]:
    return {"float16": _factory.computed_in("float32", kernel)}


def _refusing(name: str, *kinds: str) -> dict[Any, Kernel]:
    return {kinds: _factory.refused(name)}


def _binary(name: str, own: Kernel, instead: dict[Any, Kernel] | None = None, **how: bool) -> Any:
    def checked(kernel: Kernel) -> Kernel:
        def function(a: Native, b: Native) -> Native:
            broadcast_shapes(a.shape, b.shape)  # ONNX's own error names neither shape clearly
            return kernel(a, b)

        return function

    alternatives = {key: checked(kernel) for key, kernel in (instead or {}).items()}
    return _factory.binary(name, checked(own), alternatives, **how)


# One operand


def _of_floats(name: str) -> Any:
    return _factory.unary(name, _own(getattr(op, name)), floating=True)


acos = _of_floats("acos")
acosh = _of_floats("acosh")
asin = _of_floats("asin")
asinh = _of_floats("asinh")
atan = _of_floats("atan")
atanh = _of_floats("atanh")
cos = _of_floats("cos")
cosh = _of_floats("cosh")
exp = _of_floats("exp")
log = _of_floats("log")
reciprocal = _of_floats("reciprocal")
sin = _of_floats("sin")
sinh = _of_floats("sinh")
sqrt = _of_floats("sqrt")
tan = _of_floats("tan")
tanh = _of_floats("tanh")
expm1 = _factory.unary("expm1", _kernels.expm1, _in_float32(_kernels.expm1), floating=True)
log1p = _factory.unary("log1p", _kernels.log1p, _in_float32(_kernels.log1p), floating=True)
log10 = _factory.unary("log10", _floating.log10, floating=True)
log2 = _factory.unary("log2", _floating.log2, floating=True)
signbit = _factory.unary("signbit", _floating.signbit_by_division, floating=True)

ceil = _factory.unary("ceil", _own(op.ceil), {_WHOLE: _floating.unchanged})
floor = _factory.unary("floor", _own(op.floor), {_WHOLE: _floating.unchanged})
round = _factory.unary("round", _own(op.round), {_WHOLE: _floating.unchanged})
trunc = _factory.unary("trunc", _floating.trunc, {_WHOLE: _floating.unchanged})
isinf = _factory.unary("isinf", _own(op.isinf), {_WHOLE: _floating.never})
isnan = _factory.unary("isnan", _own(op.isnan), {_WHOLE: _floating.never})
isfinite = _factory.unary("isfinite", lambda x: ~(isinf(x) | isnan(x)), {_WHOLE: _floating.always})

abs = _factory.unary("abs", _own(op.abs), {("bool", "unsigned integer"): _floating.unchanged})
conj = _factory.unary("conj", _floating.unchanged)
imag = _factory.unary("imag", lambda x: _xp.zeros_like(x))
real = _factory.unary("real", _floating.unchanged)
positive = _factory.unary("positive", _floating.unchanged)
negative = _factory.unary(
    "negative",
    _own(op.neg),
    {"unsigned integer": lambda x: _xp.subtract(0, x), **_refusing("negative", "bool")},
)
sign = _factory.unary("sign", _own(op.sign), _refusing("sign", "bool"))
square = _factory.unary("square", lambda x: _xp.multiply(x, x))
logical_not = _factory.unary("logical_not", lambda x: node(op.not_, cast(x, ndx.bool)))
bitwise_invert = _factory.unary(
    "bitwise_invert",
    _own(op.bitwise_not),
    {"bool": logical_not, **_refusing("bitwise_invert", "floating")},
)


# Two operands


def _arithmetic(name: str, own: Kernel, integral: Kernel | None = None) -> Any:
    return _binary(name, own, {"integral": integral or own, **_refusing(name, "bool")})


add = _arithmetic("add", _own(op.add))
multiply = _arithmetic("multiply", _own(op.mul))
subtract = _arithmetic("subtract", _own(op.sub))
pow = _arithmetic("pow", _kernels.float_pow, widened(_own(op.pow)))
floor_divide = _arithmetic(
    "floor_divide", lambda a, b: floor(_xp.divide(a, b)), _kernels.integer_floor_divide
)
remainder = _arithmetic(
    "remainder", partial(_floating.remainder, _kernels.float_modulo), _kernels.integer_remainder
)
divide = _binary(
    "divide",
    _own(op.div),
    {_WHOLE: lambda a, b: _xp.divide(cast(a, ndx.float64), cast(b, ndx.float64))},  # as in ndonnx
)
atan2 = _binary("atan2", _kernels.atan2, _in_float32(_kernels.atan2), floating=True)
copysign = _binary("copysign", _floating.copysign, floating=True)
hypot = _binary("hypot", _floating.hypot, floating=True)
logaddexp = _binary(
    "logaddexp", _floating.logaddexp, _in_float32(_floating.logaddexp), floating=True
)
nextafter = _binary("nextafter", _kernels.nextafter, floating=True)

maximum = _binary(
    "maximum",
    lambda a, b: node(op.max, [a, b]),
    {_WHOLE: lambda a, b: where(_xp.greater(a, b), a, b)},
)
minimum = _binary(
    "minimum", lambda a, b: node(op.min, [a, b]), {_WHOLE: lambda a, b: where(_xp.less(a, b), a, b)}
)
clip = Elementwise(backend).clip


def _ordering(name: str, operator: Callable[..., Any]) -> Any:
    own = _own(operator)
    return _binary(name, own, {"bool": _factory.computed_in("uint8", own)}, compares=True)


equal = _binary("equal", _own(op.equal), compares=True)
not_equal = _binary("not_equal", lambda a, b: logical_not(equal(a, b)), compares=True)
greater = _ordering("greater", op.greater)
greater_equal = _ordering("greater_equal", op.greater_or_equal)
less = _ordering("less", op.less)
less_equal = _ordering("less_equal", op.less_or_equal)


def _logical(name: str, operator: Callable[..., Any]) -> Any:
    return _binary(name, lambda a, b: node(operator, cast(a, ndx.bool), cast(b, ndx.bool)))


logical_and = _logical("logical_and", op.and_)
logical_or = _logical("logical_or", op.or_)
logical_xor = _logical("logical_xor", op.xor)


def _bitwise(name: str, logical: Kernel) -> Any:
    return _binary(name, _own(getattr(op, name)), {"bool": logical, **_refusing(name, "floating")})


bitwise_and = _bitwise("bitwise_and", logical_and)
bitwise_or = _bitwise("bitwise_or", logical_or)
bitwise_xor = _bitwise("bitwise_xor", logical_xor)
bitwise_left_shift = _binary(
    "bitwise_left_shift",
    partial(_kernels.shift, direction="LEFT"),
    _refusing("bitwise_left_shift", "bool", "floating"),
)
bitwise_right_shift = _binary(
    "bitwise_right_shift",
    partial(_kernels.shift, direction="RIGHT"),
    {
        "signed integer": _kernels.arithmetic_right_shift,
        **_refusing("bitwise_right_shift", "bool", "floating"),
    },
)


def where(condition: Native, x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    """Choose from `x1` where the condition holds, and from `x2` elsewhere."""
    a, b = _factory.promote(x1, x2)
    broadcast_shapes(condition.shape, a.shape, b.shape)
    return widened(partial(node, op.where, cast(condition, ndx.bool)))(a, b)
