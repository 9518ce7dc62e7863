"""Rescaling that rounds nothing."""

from __future__ import annotations

import torch

from ..._core.types import Native
from .private import RELEASE

# The largest power of two whose reciprocal is normal, and the bits of the exponent.
_LAYOUTS = {
    torch.float32: (2.0**126, torch.int32, 0xFF << 23),
    torch.float64: (2.0**1022, torch.int64, 0x7FF << 52),
}


def power_of_two(size: Native, far: float | None = None) -> Native:
    """A constant near a magnitude, which divides without rounding, and is within `far` of 1."""
    furthest, integer, exponent = _LAYOUTS[size.dtype]
    far = far or furthest
    size = size.detach().clamp(1 / far, far)
    if RELEASE < (2, 13):  # where vmap has no rule for a view of the bits
        return (size.frexp().exponent - 1).to(size.dtype).exp2()
    return (size.view(integer) & exponent).view(size.dtype)
