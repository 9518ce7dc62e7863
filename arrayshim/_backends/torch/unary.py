"""Elementwise functions of one operand."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_compiling

from ..._assembly.elementwise import Alternatives
from ..._core.types import Native, Scalar
from ..._formulas.complex import ComplexFunctions
from .backend import FLOAT32_MAX, FULL, backend, checked, declare, dtypes, on_parts
from .keywords import Function, widened, with_keywords
from .unsigned import SIGNED, WIDE, bits, on_bits

_complex = ComplexFunctions(backend)
_COMPLEX, _REAL_FLOATING = "complex floating", dtypes.real_floating

declare.native(
    torch,
    """asin asinh atan ceil conj cos cosh exp floor imag isfinite isinf isnan log log10 log2
    positive real reciprocal signbit sin sinh sqrt trunc""",
)


def _unary(
    name: str,
    own: Function,
    faulty: tuple[str, ...] = (),
    instead: Alternatives | None = None,
    *,
    compiled: Callable[[Native], Native] | None = None,
) -> None:
    """`own` serves all but the `faulty` dtypes, and `compiled` real floats under torch.compile."""
    declare.elementwise(name, own, instead)
    method = getattr(Tensor, own.__name__)  # quicker to call than the function
    indirect = dtypes.among(*faulty)

    def function(x: Native, /, **kwargs: Any) -> Native:
        if kwargs:
            return with_keywords(function, own, (), (x,), kwargs)
        try:
            if compiled and is_compiling() and x.dtype in _REAL_FLOATING:
                return compiled(x)
            if x.dtype not in indirect:
                return method(x)
        except Exception as error:
            declare.explain(name, error, x)
            raise
        return getattr(checked, name)(x)

    declare.overrides(**{name: function})


def _with_special_cases(name: str, **options: Any) -> None:
    """The complex kernel gives the wrong sign of zero, or NaN for an infinite part."""
    own = getattr(torch, name)
    instead = {_COMPLEX: lambda z: _complex.with_special_cases(name, own, z)}
    _unary(name, own, (_COMPLEX,), instead, **options)


_with_special_cases("acos")
_with_special_cases("log1p")
_with_special_cases("tan")
_with_special_cases("tanh")

# Inductor's CPU kernels give 0 for `expm1` and `atanh` of a small number, and overflow in `acosh`.
_with_special_cases("expm1", compiled=lambda x: (x / 2).tanh() * (x.exp() + 1))
_unary("atanh", torch.atanh, compiled=lambda x: (x.log1p() - (-x).log1p()) / 2)
_unary(
    "acosh",
    torch.acosh,
    compiled=lambda x: torch.where(x > 2.0**30, x.log() + math.log(2), x.acosh()),
)

_unary("abs", torch.abs, WIDE)
_unary("bitwise_invert", torch.bitwise_not, WIDE, {WIDE: lambda x: on_bits(torch.bitwise_not, x)})
_unary("logical_not", torch.logical_not, WIDE, {WIDE: lambda x: bits(x) == 0})
_unary("square", torch.square, WIDE, {WIDE: lambda x: on_bits(torch.square, x)})
_unary(
    "negative",
    torch.neg,
    (*WIDE, _COMPLEX),
    {
        WIDE: lambda x: on_bits(torch.neg, x),
        # The vectorised kernel subtracts from zero, which loses a zero's sign.
        _COMPLEX: lambda z: on_parts(torch.neg, z),
    },
)
_unary(
    "sign",
    torch.sign,
    (*WIDE, "floating"),
    {
        WIDE: lambda x: (bits(x) != 0).to(x.dtype),
        # torch.sign(nan) is 0. Clamping to [0, 0] keeps just the NaN.
        "real floating": lambda x: x.sign().add_(x.detach().clamp(0, 0)),
        _COMPLEX: _complex.sign,
    },
)


@declare.override
def round(x: Native, /, **kwargs: Any) -> Native:
    if "out" in kwargs:
        return with_keywords(round, None, (), (x,), kwargs)
    try:
        return on_parts(torch.round, x, **kwargs) if x.is_complex() else torch.round(x, **kwargs)
    except Exception as error:
        declare.explain("round", error, x)
        raise


_default_clip, _any_clip = declare.default("_clip"), widened("clip", torch.clamp)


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


@declare.override
def clip(
    x: Native,
    /,
    min: Native | Scalar | None = None,
    max: Native | Scalar | None = None,
    **kwargs: Any,
) -> Native:
    if type(min) is float and type(max) is float and not kwargs:
        is_full = getattr(x, "dtype", None) in FULL
        if is_full and -FLOAT32_MAX <= min <= max <= FLOAT32_MAX:
            return x.clamp(min, max)
    return _any_clip(x, min, max, **kwargs)
