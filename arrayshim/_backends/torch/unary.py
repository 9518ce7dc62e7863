"""Elementwise functions of one operand, where PyTorch's own departs from the standard."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch.compiler import is_compiling

from ..._core.naming import named
from ..._core.types import DType, Native
from ..._formulas.complex import ComplexFunctions
from .backend import backend, dtypes, on_parts, with_keywords
from .unsigned import SIGNED, bits, on_bits

_complex = ComplexFunctions(backend)
_COMPLEX, _REAL_FLOATING, _UNSIGNED = dtypes.complex, dtypes.real_floating, frozenset(SIGNED)


def _unary(
    name: str,
    own: Callable[..., Native],
    faulty: frozenset[DType],
    mended: Callable[[Native], Native],
) -> Callable[..., Native]:
    method = getattr(torch.Tensor, own.__name__)  # quicker to call than the function

    def function(x: Native, /, **kwargs: Any) -> Native:
        if kwargs:
            return with_keywords(function, own, x, **kwargs)
        return mended(x) if x.dtype in faulty else method(x)

    return named(name, function)


def _with_special_cases(name: str) -> Callable[..., Native]:
    own = getattr(torch, name)
    return _unary(name, own, _COMPLEX, lambda z: _complex.with_special_cases(name, own, z))


def _compiled_as(
    name: str, eager: Callable[..., Native], formula: Callable[[Native], Native]
) -> Callable[..., Native]:
    def function(x: Native, /, **kwargs: Any) -> Native:
        if is_compiling() and x.dtype in _REAL_FLOATING and not kwargs:
            return formula(x)
        return eager(x, **kwargs)

    return named(name, function)


# These, and `expm1`, give the wrong sign of zero, or NaN for an infinite part.
acos = _with_special_cases("acos")
log1p = _with_special_cases("log1p")
tan = _with_special_cases("tan")
tanh = _with_special_cases("tanh")

# Inductor's CPU kernels give 0 for `expm1` and `atanh` of a small number, and overflow in `acosh`.
expm1 = _compiled_as(
    "expm1", _with_special_cases("expm1"), lambda x: (x / 2).tanh() * (x.exp() + 1)
)
atanh = _compiled_as("atanh", torch.atanh, lambda x: (x.log1p() - (-x).log1p()) / 2)
acosh = _compiled_as(
    "acosh", torch.acosh, lambda x: torch.where(x > 2.0**30, x.log() + math.log(2), x.acosh())
)


def _negative(x: Native) -> Native:
    if x.dtype not in _COMPLEX:
        return on_bits(torch.neg, x)
    # The vectorised complex kernel subtracts from zero, which loses a zero's sign.
    return on_parts(torch.neg, x)


def _sign(x: Native) -> Native:
    if x.dtype in _COMPLEX:
        return _complex.sign(x)
    if x.dtype in _UNSIGNED:
        return (bits(x) != 0).to(x.dtype)
    # torch.sign(nan) is 0. Clamping to [0, 0] keeps just the NaN.
    return x.sign().add_(x.detach().clamp(0, 0))


abs = _unary("abs", torch.abs, _UNSIGNED, torch.clone)
bitwise_invert = _unary(
    "bitwise_invert", torch.bitwise_not, _UNSIGNED, lambda x: on_bits(torch.bitwise_not, x)
)
logical_not = _unary("logical_not", torch.logical_not, _UNSIGNED, lambda x: bits(x) == 0)
negative = _unary("negative", torch.neg, _UNSIGNED | _COMPLEX, _negative)
sign = _unary("sign", torch.sign, _UNSIGNED | dtypes.inexact, _sign)
square = _unary("square", torch.square, _UNSIGNED, lambda x: on_bits(torch.square, x))


def round(x: Native, /, **kwargs: Any) -> Native:
    """Round to the nearest integer, and ties to the even one."""
    if x.dtype not in _COMPLEX:
        return torch.round(x, **kwargs)
    out = kwargs.pop("out", None)
    return with_keywords(lambda z: on_parts(torch.round, z, **kwargs), round, x, out=out)
