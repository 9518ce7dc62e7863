"""uint16, uint32 and uint64, for which PyTorch has few kernels, through their signed views.

Addition, multiplication and moving data are the same on the bits. Order is the signed order
once the top bit is flipped.

See https://github.com/pytorch/pytorch/issues/58734
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ...._core.types import DType, Native
from ..private import RELEASE, are_transforms_active

WIDE = ("uint16", "uint32", "uint64")
SIGNED = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
_TOP_BIT = {torch.int16: -(2**15), torch.int32: -(2**31), torch.int64: -(2**63)}


def viewed(x: Native, dtype: DType) -> Native:
    """An integer tensor's bits, in another dtype of that width."""
    # On 2.10, and perhaps up to 2.12, vmap has no rule for such a view.
    return x.to(dtype) if RELEASE < (2, 13) and are_transforms_active() else x.view(dtype)


def bits(x: Native) -> Native:
    """The signed view, or `x` itself if its dtype needs none."""
    return viewed(x, SIGNED[x.dtype]) if x.dtype in SIGNED else x


def _flip_top_bit(signed: Native) -> Native:
    return signed ^ _TOP_BIT[signed.dtype]


def ordered(x: Native) -> Native:
    """Values in the same order as those of `x`, in a dtype that has kernels."""
    return _flip_top_bit(bits(x)) if x.dtype in SIGNED else x


def on_bits(function: Callable[..., Native], x: Native, *args: Any, **kwargs: Any) -> Native:
    """Apply a function that is indifferent to sign, and keeps the dtype."""
    if x.dtype not in SIGNED:
        return function(x, *args, **kwargs)
    return viewed(function(bits(x), *args, **kwargs), x.dtype)


def in_order(function: Callable[..., Native], x: Native, *args: Any, **kwargs: Any) -> Native:
    """Apply a function that picks values by their order."""
    if x.dtype not in SIGNED:
        return function(x, *args, **kwargs)
    return viewed(_flip_top_bit(function(ordered(x), *args, **kwargs)), x.dtype)


def floor_divide(a: Native, b: Native) -> Native:
    if a.dtype is not torch.uint64:
        return (a.long() // b.long()).to(a.dtype)
    a, b = bits(a), bits(b)
    # Half the dividend is a valid signed value, and leaves the quotient at most one short.
    quotient = torch.where(b < 0, 0, (_halve(a) // b) << 1)
    is_short = _flip_top_bit(a - quotient * b) >= _flip_top_bit(b)
    return viewed(quotient + is_short, torch.uint64)


def remainder(a: Native, b: Native) -> Native:
    return viewed(bits(a) - bits(floor_divide(a, b)) * bits(b), a.dtype)


# These take and return signed views.


def _halve(a: Native) -> Native:
    return (a >> 1) & ~_TOP_BIT[a.dtype]


def right_shift(a: Native, count: Native) -> Native:
    return torch.where(count == 0, a, _halve(a) >> (count - 1))


def power(a: Native, b: Native) -> Native:
    root = torch.pow(a, _halve(b))  # `b` itself may look negative
    return root * root * torch.where((b & 1) == 1, a, 1)
