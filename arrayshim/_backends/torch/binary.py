"""Elementwise functions of two operands."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

import torch
from torch import Tensor

from ..._core.naming import named
from ..._core.types import DType, Native, Scalar
from ..._formulas.elementwise import Elementwise
from . import unsigned as _unsigned
from .backend import FLOAT32_MAX, FULL, backend, dtypes, on_parts, with_keywords
from .unsigned import SIGNED, bits, ordered

Kernel = Callable[[Native, Native], Native]

_elementwise = Elementwise(backend)
_PLAIN = frozenset(dtypes.names) - frozenset(SIGNED)
_REAL_FLOATING, _COMPLEX, _INEXACT = dtypes.real_floating, dtypes.complex, dtypes.inexact
_TAKE_SMALL_INTEGERS = FULL | dtypes.integral
# -0 + 0 is +0, but inductor drops the addition of a zero unless that is scaled.
_KEEP_ZERO: dict[str, Any] = {"alpha": 2}


def _binary(
    name: str,
    own: Callable[..., Native],
    direct: frozenset[DType],
    kernel: Kernel | None = None,
    *,
    prepare: Callable[..., list[Native]] = _elementwise.promote,
    with_scalar: Kernel | None = None,
    commutes: bool = False,
) -> Callable[..., Native]:
    """`own` serves operands that share a `direct` dtype, and `kernel` all others, once promoted.

    PyTorch's own promotion ignores the dtype of a 0-d tensor, so it is never relied on. Without
    `with_scalar`, a Python scalar becomes such a tensor first.
    """

    def function(x1: Native | Scalar, x2: Native | Scalar, /, **kwargs: Any) -> Native:
        if kwargs:
            operands = (x1, x2) if "out" in kwargs else _elementwise.promote(x1, x2)
            return with_keywords(function, own, *operands, **kwargs)
        dtype = getattr(x1, "dtype", None)
        if dtype in direct:
            if type(x2) is float:
                if dtype in FULL and -FLOAT32_MAX <= x2 <= FLOAT32_MAX:
                    return with_scalar(x1, x2) if with_scalar else own(x1, x1.new_full((), x2))  # type: ignore[union-attr]
            elif type(x2) is int:
                if 0 <= x2 < 128 and dtype in _TAKE_SMALL_INTEGERS:
                    return with_scalar(x1, x2) if with_scalar else own(x1, x1.new_full((), x2))  # type: ignore[union-attr]
            elif dtype is getattr(x2, "dtype", None):
                return own(x1, x2)
        elif commutes and type(x1) in (int, float) and isinstance(x2, Tensor):
            return function(x2, x1)
        a, b = prepare(x1, x2)
        return own(a, b) if kernel is None or a.dtype in direct else kernel(a, b)

    return named(name, function)


def _on_bits(function: Kernel) -> Kernel:
    return lambda a, b: function(bits(a), bits(b)).view(a.dtype)


def _as_floating(x1: Native | Scalar, x2: Native | Scalar) -> list[Native]:
    return _elementwise.promote(x1, x2, floating=True)


def _as_default_floating(x1: Native | Scalar, x2: Native | Scalar) -> list[Native]:
    """For functions that PyTorch itself extends to integers."""
    return _elementwise.promote(x1, x2, 1.0)[:2]


def _additive(name: str, own: Callable[..., Native]) -> Callable[..., Native]:
    def kernel(a: Native, b: Native) -> Native:
        if a.dtype not in _COMPLEX:
            return _on_bits(own)(a, b)
        # PyTorch multiplies `b` by a complex alpha of 1, which turns an infinite part into NaN.
        return on_parts(own, a, b)

    def with_scalar(a: Native, number: Scalar) -> Native:
        return own(a, number) if number != 0 else own(a, number, **_KEEP_ZERO)

    return _binary(
        name, own, _PLAIN - _COMPLEX, kernel, with_scalar=with_scalar, commutes=name == "add"
    )


add = _additive("add", torch.add)
subtract = _additive("subtract", torch.sub)
multiply = _binary(
    "multiply", torch.mul, _PLAIN, _on_bits(torch.mul), with_scalar=torch.mul, commutes=True
)
# Given a Python scalar, CUDA multiplies by its reciprocal.
divide = _binary("divide", torch.div, _INEXACT, prepare=_as_default_floating)

atan2 = _binary("atan2", torch.atan2, _REAL_FLOATING, prepare=_as_default_floating)
copysign = _binary("copysign", torch.copysign, _REAL_FLOATING, prepare=_as_default_floating)
hypot = _binary("hypot", torch.hypot, _REAL_FLOATING, prepare=_as_floating)
logaddexp = _binary("logaddexp", torch.logaddexp, _REAL_FLOATING, prepare=_as_floating)
nextafter = _binary("nextafter", torch.nextafter, _REAL_FLOATING, prepare=_as_floating)


def _bitwise(name: str, unsigned: Kernel | None = None) -> Callable[..., Native]:
    own = getattr(torch, name)
    return _binary(name, own, _PLAIN, _on_bits(unsigned or own))


bitwise_and = _bitwise("bitwise_and")
bitwise_or = _bitwise("bitwise_or")
bitwise_xor = _bitwise("bitwise_xor")
bitwise_left_shift = _bitwise("bitwise_left_shift")
bitwise_right_shift = _bitwise("bitwise_right_shift", _unsigned.right_shift)


def _comparison(name: str, own: Kernel) -> Callable[..., Native]:
    def kernel(a: Native, b: Native) -> Native:
        return own(ordered(a), ordered(b))

    return _binary(name, own, _PLAIN, kernel, prepare=_elementwise.comparable, with_scalar=own)


equal = _comparison("equal", torch.eq)
not_equal = _comparison("not_equal", torch.ne)
greater = _comparison("greater", torch.gt)
greater_equal = _comparison("greater_equal", torch.ge)
less = _comparison("less", torch.lt)
less_equal = _comparison("less_equal", torch.le)


def _logical(name: str) -> Callable[..., Native]:
    own = getattr(torch, name)
    return _binary(name, own, _PLAIN, lambda a, b: own(bits(a), bits(b)))


logical_and = _logical("logical_and")
logical_or = _logical("logical_or")
logical_xor = _logical("logical_xor")


def _extremum(name: str) -> Callable[..., Native]:
    own = getattr(torch, name)
    return _binary(name, own, _PLAIN, lambda a, b: _unsigned.in_order(own, a, ordered(b)))


maximum = _extremum("maximum")
minimum = _extremum("minimum")


def _floor_divide(a: Native, b: Native) -> Native:
    if a.dtype in SIGNED:
        return _unsigned.floor_divide(a, b)
    own = torch.div(a, b, rounding_mode="floor")  # unlike torch.floor_divide, it has a derivative
    # PyTorch follows Python at infinities, where the standard has the plain quotient.
    a, b = a.detach(), b.detach()
    not_finite = own.detach().mul(0).mul_(b).bool()  # NaN or 0. `isinf` is several times slower.
    return torch.where(not_finite, a / b, own)


def _modulo(a: Native, b: Native) -> Native:
    if not torch.compiler.is_compiling():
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
    if a.dtype in SIGNED:
        return _unsigned.remainder(a, b)
    # A zero takes the divisor's sign. Copying that sign would lose the gradient there.
    signs = b.new_ones(()).copysign(b.detach())
    return _exact_remainder(a, b).mul_(signs).add_(0.0, **_KEEP_ZERO).mul_(signs)


floor_divide = _binary("floor_divide", torch.floor_divide, _PLAIN - _INEXACT, _floor_divide)
remainder = _binary("remainder", torch.remainder, _PLAIN - _INEXACT, _remainder)
_power = _binary("pow", torch.pow, _PLAIN, _on_bits(_unsigned.power))


def pow(x1: Native | Scalar, x2: Native | Scalar, /, **kwargs: Any) -> Native:
    """Raise `x1` to the power `x2`."""
    is_simple = type(x2) in (int, float) and abs(x2) < 2**24
    if is_simple and not kwargs and getattr(x1, "dtype", None) in FULL:
        if abs(x2) != 0.5:
            return torch.pow(x1, x2)
        # PyTorch takes a square root, which differs at -infinity and -0. So make those positive.
        return torch.threshold(x1, -inf, inf).add_(0.0, **_KEEP_ZERO).pow_(x2)
    return _power(x1, x2, **kwargs)


def clip(
    x: Native,
    /,
    min: Native | Scalar | None = None,
    max: Native | Scalar | None = None,
    **kwargs: Any,
) -> Native:
    """Limit the elements of `x` to a range, keeping its dtype."""
    if kwargs:
        return with_keywords(clip, torch.clamp, x, min, max, **kwargs)
    are_floats = type(min) is float and type(max) is float
    if are_floats and x.dtype in FULL and -FLOAT32_MAX <= min <= max <= FLOAT32_MAX:  # type: ignore[operator]
        return x.clamp(min, max)
    if x.dtype in SIGNED or (min is None and max is None):
        return _elementwise.clip(x, min, max)
    # Tensor bounds, since PyTorch wraps or refuses numbers out of range, and detaches for NaN.
    bounds = (
        _elementwise.clip_bound(x, min, lower=True),
        _elementwise.clip_bound(x, max, lower=False),
    )
    low, high = [
        b if b is None or isinstance(b, Tensor) else backend.scalar(b, x.dtype, x) for b in bounds
    ]
    return torch.clamp(x, low, high)


def where(condition: Native, x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
    """Choose from `x1` where the condition holds, and from `x2` elsewhere."""
    dtype = getattr(x1, "dtype", None)
    if type(x2) is float:
        if dtype in FULL and -FLOAT32_MAX <= x2 <= FLOAT32_MAX:
            return torch.where(condition, x1, x2)
    elif dtype in _PLAIN and dtype is getattr(x2, "dtype", None):
        return torch.where(condition, x1, x2)
    if not isinstance(x1, Tensor) and not isinstance(x2, Tensor):
        return torch.where(condition, x1, x2)
    a, b = _elementwise.promote(x1, x2)
    return _unsigned.on_bits(lambda a: torch.where(condition, a, bits(b)), a)
