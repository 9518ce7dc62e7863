"""Elementwise functions of one operand."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ...._assembly.elementwise import Alternatives
from ...._core.types import Native
from ...._formulas.complex import ComplexFunctions
from ..backend import as_default_floating, backend, checked, declare, on_parts
from ..private import RELEASE, are_transforms_active, is_compiling
from ..support.recording import is_recording, may_be_transformed
from ..support.unsigned import SIGNED, WIDE, bits, on_bits
from . import derivatives
from .keywords import Function, take_keywords
from .sizes import in_pieces, is_worth_a_look

Kernel = Callable[[Native], Native]

_complex = ComplexFunctions(backend)
_COMPLEX, _REAL, _WHOLE = "complex floating", "real floating", "integral or bool"
_EXP_LIMITS = {torch.bfloat16: 88.0, torch.float32: 88.0, torch.float64: 709.0}
# An elementwise kernel is vectorised from two registers' worth of bytes on.
_VECTORISED = {"AVX2": 64, "AVX512": 128}.get(torch.backends.cpu.get_cpu_capability(), 32)

declare.native(
    torch,
    "ceil cos floor imag isfinite isinf isnan log log10 log2 real signbit sin sqrt trunc",
)


DIRECT: dict[str, Kernel] = {}  # by name, the kernel for real floats


def _unary(name: str, own: Function, instead: Alternatives, wider: Function | None = None) -> None:
    declare.elementwise(name, own, instead, takes_integers=True)
    take_keywords(name, own=wider or own)
    method = getattr(Tensor, own.__name__)  # quicker to call than the function
    DIRECT[name] = instead.get(_REAL, method)


def _either(own: Kernel, compiled: Kernel | None = None, recorded: Kernel | None = None) -> Any:
    """For real floats, `compiled` under torch.compile, and `recorded` when differentiated."""

    def kernel(x: Native) -> Native:
        if compiled and is_compiling():
            return compiled(x)
        return recorded(x) if recorded and may_be_transformed(x) and is_recording(x) else own(x)

    return {_REAL: kernel} if compiled or recorded else {}


def _with_special_cases(name: str, ordinary: Kernel | None = None, **options: Any) -> None:
    """The complex kernel gives the wrong sign of zero, or NaN for an infinite part."""
    own = getattr(torch, name)
    instead = {_COMPLEX: lambda z: _complex.with_special_cases(name, ordinary or own, z)}
    _unary(name, own, instead | _either(own, **options))


def _differentiable(own: Kernel, *, is_bounded: bool = False) -> Kernel:
    recorded = derivatives.complex_inverse(own, is_bounded=is_bounded)
    return lambda z: recorded(z) if is_recording(z) else own(z)


def _inverse(name: str, *, is_bounded: bool = False, **options: Any) -> None:
    own = getattr(torch, name)
    of_complex = _differentiable(own, is_bounded=is_bounded)
    _unary(name, own, {_COMPLEX: of_complex, **_either(own, **options)})


def _complex_acos(z: Native) -> Native:
    """PyTorch's own subtracts `asin` from a right angle, which cancels near 1."""
    turned = torch.acosh(z)
    side = torch.ones_like(z.imag).copysign(z.imag.detach())
    return torch.complex(turned.imag * side, turned.real * -side)


_with_special_cases("acos", _differentiable(_complex_acos))
_with_special_cases("log1p")
_with_special_cases("tan")
_with_special_cases("tanh")
_inverse("asinh", recorded=derivatives.like_logarithm(torch.asinh))


def _turned(name: str, hyperbolic: str) -> None:
    def kernel(z: Native) -> Native:
        return _complex.times_minus_i(getattr(checked, hyperbolic)(_complex.times_i(z)))

    _unary(name, getattr(torch, name), {_COMPLEX: kernel})


if RELEASE >= (2, 13):
    declare.native(torch, "exp reciprocal")
    _inverse("asin")
    _inverse("atan", is_bounded=True)
else:  # on 2.6, these four vectorised complex kernels are the bare textbook formulas
    _with_special_cases("exp")
    _unary("reciprocal", torch.reciprocal, {_COMPLEX: lambda z: torch.ones_like(z) / z})
    _turned("asin", "asinh")
    _turned("atan", "atanh")

# Inductor's CPU kernels give 0 for `expm1` and `atanh` of a small number, and overflow in `acosh`.
_with_special_cases(
    "expm1", compiled=lambda x: torch.where(x < -1, x.exp() - 1, (x / 2).tanh() * (x.exp() + 1))
)
_inverse("atanh", is_bounded=True, compiled=lambda x: (x.log1p() - (-x).log1p()) / 2)
_acosh = derivatives.like_logarithm(torch.acosh)
_inverse("acosh", compiled=_acosh, recorded=_acosh)


def _hyperbolic(name: str) -> None:
    """The CPU's vectorised kernel overflows where `exp` does, which is too soon."""
    # https://github.com/pytorch/pytorch/issues/48641
    own, method = getattr(torch, name), getattr(Tensor, name)

    def deferred(x: Native) -> Native:
        limit = _EXP_LIMITS[x.dtype]
        within = x.clamp(-limit, limit)
        return (x - within).abs_().exp_().mul(method(within))

    def kernel(x: Native) -> Native:
        is_eager = not (is_dynamo_compiling() or are_transforms_active())
        if is_eager and type(x) is Tensor and x.nbytes < _VECTORISED:
            return method(x)
        x = as_default_floating(x)
        return in_pieces(deferred, x) if x.dtype in _EXP_LIMITS and x.is_cpu else method(x)

    _unary(name, own, {"all": kernel, _REAL: kernel})


_hyperbolic("cosh")
_hyperbolic("sinh")


# PyTorch's own give their argument, or a view of it.
_unary("conj", torch.conj, dict.fromkeys(["all", _REAL], lambda x: x.conj().clone()))
_unary("positive", torch.positive, dict.fromkeys(["all", _REAL], lambda x: x.positive().clone()))
_unary("abs", torch.abs, {})
_unary("bitwise_invert", torch.bitwise_not, {WIDE: lambda x: on_bits(torch.bitwise_not, x)})
_unary("logical_not", torch.logical_not, {WIDE: lambda x: bits(x) == 0})


def _round(x: Native, **options: Any) -> Native:
    own = functools.partial(torch.round, **options)
    return on_parts(own, x) if x.is_complex() else own(x)


def _sign(x: Native) -> Native:
    """torch.sign(nan) is 0. Clamping to [0, 0] keeps just the NaN."""
    # https://github.com/data-apis/array-api-compat/issues/136
    if is_worth_a_look(x) and not x.sum().isnan():
        return x.sign()
    return x.sign().add_(x.detach().clamp(0, 0))


_unary("round", torch.round, {_COMPLEX: _round}, wider=_round)
_unary("square", torch.square, {WIDE: lambda x: on_bits(torch.square, x)})
_unary(
    "negative",
    torch.neg,
    {
        WIDE: lambda x: on_bits(torch.neg, x),
        # The vectorised kernel subtracts from zero, which loses a zero's sign.
        _COMPLEX: lambda z: on_parts(torch.neg, z),
    },
)
_unary(
    "sign",
    torch.sign,
    {
        WIDE: lambda x: (bits(x) != 0).to(x.dtype),
        _REAL: _sign,
        _COMPLEX: _complex.sign,
    },
)

_default_clip = declare.default("_clip")
take_keywords("clip", own=torch.clamp)


@declare.kernel
def _clip(x: Native, low: Any, high: Any) -> Native:
    if x.dtype in SIGNED or (low is None and high is None):
        return _default_clip(x, low, high)
    # Tensor bounds, since PyTorch wraps or refuses numbers out of range, and detaches for NaN.
    low, high = [
        b if b is None or isinstance(b, Tensor) else backend.scalar(b, x.dtype, x)
        for b in (low, high)
    ]
    return torch.clamp(x, low, high)
