"""Elementwise functions of two operands."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

import torch

from ...._assembly.elementwise import Alternatives
from ...._core.types import DType, Native, Scalar
from ...._functions import DEFINITIONS
from ..backend import EVERY, FULL, WHOLE, checked, declare, dtypes, on_parts, portable
from ..private import RELEASE, is_compiling, is_forward
from ..support import unsigned
from ..support.recording import is_recording, may_be_transformed
from ..support.unsigned import WIDE, bits, in_order, ordered
from . import derivatives
from .keywords import Function, take_keywords
from .sizes import is_worth_a_look

Kernel = Callable[[Native, Native], Native]

# -0 + 0 is +0, but inductor drops the addition of a zero unless that is scaled.
KEEP_ZERO: dict[str, Any] = {"alpha": 2}


# By name, PyTorch's function and the dtypes for which it needs no help.
DIRECT: dict[str, tuple[Function, frozenset[DType]]] = {}


def _binary(name: str, own: Function, instead: Alternatives | None = None) -> None:
    """PyTorch's own promotion ignores the dtype of a 0-d tensor, so it is never relied on."""
    # https://github.com/pytorch/pytorch/issues/58736
    # https://github.com/pytorch/pytorch/issues/178716
    declare.elementwise(name, own, instead)
    take_keywords(name, own=lambda *xs, **kwargs: own(*portable.promote(*xs), **kwargs))
    direct = EVERY - WHOLE if DEFINITIONS[name].result == "floating" else EVERY
    for key in instead or ():
        direct -= dtypes.among(*(key if isinstance(key, tuple) else (key,)))
    DIRECT[name] = own, direct


def _to_default_float(name: str, own: Function) -> None:
    """As PyTorch itself treats integers of any width."""

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        return own(*portable.promote(x1, x2, 1.0)[:2])

    declare.overrides(**{name: function})
    _binary(name, own)


def _on_bits(function: Kernel) -> Alternatives:
    return {WIDE: lambda a, b: unsigned.viewed(function(bits(a), bits(b)), a.dtype)}


def _additive(name: str, own: Function) -> None:
    def of_complex(a: Native, b: Native) -> Native:
        """PyTorch multiplies `b` by a complex alpha of 1, which turns an infinite part into NaN."""
        if is_forward():  # when nested, it fails on a view of a broadcast tangent
            return torch.complex(own(a.real, b.real), own(a.imag, b.imag))
        return on_parts(own, a, b)

    _binary(name, own, {**_on_bits(own), "complex floating": of_complex})


_additive("add", torch.add)
_additive("subtract", torch.sub)
_binary("multiply", torch.mul, _on_bits(torch.mul))
_to_default_float("divide", torch.div)


def _differentiable(own: Function, recorded: Kernel) -> Function:
    def function(a: Native, b: Native, **kwargs: Any) -> Native:
        if (b.requires_grad or may_be_transformed(a)) and a.is_floating_point() and not kwargs:
            return recorded(a, b) if is_recording(a) or is_recording(b) else own(a, b)
        return own(a, b, **kwargs)

    return function


_to_default_float("atan2", _differentiable(torch.atan2, derivatives.atan2))
_to_default_float("copysign", torch.copysign)
_binary("hypot", torch.hypot)
_binary("logaddexp", _differentiable(torch.logaddexp, derivatives.logaddexp))
_binary("nextafter", torch.nextafter)

_binary("bitwise_and", torch.bitwise_and, _on_bits(torch.bitwise_and))
_binary("bitwise_or", torch.bitwise_or, _on_bits(torch.bitwise_or))
_binary("bitwise_xor", torch.bitwise_xor, _on_bits(torch.bitwise_xor))
_binary("bitwise_left_shift", torch.bitwise_left_shift, _on_bits(torch.bitwise_left_shift))
_binary("bitwise_right_shift", torch.bitwise_right_shift, _on_bits(unsigned.right_shift))


def _comparison(name: str, own: Kernel) -> None:
    _binary(name, own, {WIDE: lambda a, b: own(ordered(a), ordered(b))})


_comparison("equal", torch.eq)
_comparison("not_equal", torch.ne)
_comparison("greater", torch.gt)
_comparison("greater_equal", torch.ge)
_comparison("less", torch.lt)
_comparison("less_equal", torch.le)


def _logical(name: str, own: Kernel) -> None:
    _binary(name, own, {WIDE: lambda a, b: own(bits(a), bits(b))})


_logical("logical_and", torch.logical_and)
_logical("logical_or", torch.logical_or)
_logical("logical_xor", torch.logical_xor)

_binary("maximum", torch.maximum, {WIDE: lambda a, b: in_order(torch.maximum, a, ordered(b))})
_binary("minimum", torch.minimum, {WIDE: lambda a, b: in_order(torch.minimum, a, ordered(b))})


def _floor_divide(a: Native, b: Native) -> Native:
    own = torch.div(a, b, rounding_mode="floor")  # unlike torch.floor_divide, it has a derivative
    # PyTorch follows Python at infinities, where the standard has the plain quotient.
    a, b = a.detach(), b.detach()
    not_finite = own.detach().mul(0).mul_(b).bool()  # NaN or 0. `isinf` is several times slower.
    return torch.where(not_finite, a / b, own)


def _modulo(a: Native, b: Native) -> Native:
    if not is_compiling():
        return torch.remainder(a, b)
    # Inductor's is `a - b * floor(a / b)`: inexact, and NaN for an infinite divisor.
    left = torch.fmod(a, b)
    return torch.where((left != 0) & ((left < 0) != (b < 0)), left + b, left)


def _exact_remainder(a: Native, b: Native) -> Native:
    """The CPU's vectorised kernel gives NaN if the quotient overflows."""
    if not a.is_cpu or a.dtype is torch.float16:  # which it computes in float32
        return _modulo(a, b)
    if a.dtype is not torch.float64:
        return _modulo(a.double(), b.double()).to(a.dtype)

    def multiple(divisor: Native) -> Native:
        return torch.where(divisor.abs() < 2.0**100, divisor * 2.0**700, divisor)

    larger = multiple(b)
    return _modulo(a.fmod(multiple(larger)).fmod(larger), b)


def _remainder(a: Native, b: Native) -> Native:
    if is_worth_a_look(a) and not may_be_transformed(b):
        result = torch.remainder(a, b)
        if not result.sum().isnan():
            return result.copysign_(b)
    # A zero takes the divisor's sign. Copying that sign would lose the gradient there.
    signs = b.new_ones(()).copysign(b.detach())
    return _exact_remainder(a, b).mul_(signs).add_(0.0, **KEEP_ZERO).mul_(signs)


def _by_minus_one(own: Function, result: Function) -> Alternatives:
    """Dividing the least integer by -1 ends the process, on 2.9 and perhaps up to 2.12."""

    def kernel(a: Native, b: Native) -> Native:
        return torch.where(b == -1, result(a), own(a, torch.where(b == -1, 1, b)))

    return {("int32", "int64"): kernel} if RELEASE < (2, 13) else {}


_binary(
    "floor_divide",
    torch.floor_divide,
    {
        WIDE: unsigned.floor_divide,
        "floating": _floor_divide,
        **_by_minus_one(torch.floor_divide, torch.neg),
    },
)
_binary(
    "remainder",
    torch.remainder,
    {
        WIDE: unsigned.remainder,
        "floating": _remainder,
        **_by_minus_one(torch.remainder, torch.zeros_like),
    },
)


def _complex_power(a: Native, b: Native) -> Native:
    """PyTorch's own gives NaN for 0 to the power of 0."""
    # https://github.com/pytorch/pytorch/issues/76853
    return torch.pow(torch.where(torch.logical_or(a, b), a, 1), b)


@declare.override
def pow(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    is_simple = type(x2) in (int, float) and abs(x2) < 2**24
    if is_simple and getattr(x1, "dtype", None) in FULL:
        if abs(x2) != 0.5:
            return torch.pow(x1, x2)
        # PyTorch takes a square root, which differs at -infinity and -0. So make those positive.
        return torch.threshold(x1, -inf, inf).add_(0.0, **KEEP_ZERO).pow_(x2)
    if is_simple and x2 == 2 and getattr(x1, "dtype", None) in dtypes.complex:
        return x1 * x1  # through a logarithm, the square of 3j is not real
    return checked.pow(x1, x2)


_binary("pow", torch.pow, {**_on_bits(unsigned.power), "complex floating": _complex_power})
