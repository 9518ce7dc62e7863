"""Exact rescaling, and work on a large tensor in pieces that stay in the cache."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch.compiler import is_compiling

from ..._core.types import Native
from .transforms import may_be_transformed

# The largest power of two whose reciprocal is normal, and the bits of the exponent.
_LAYOUTS = {
    torch.float32: (2.0**126, torch.int32, 0xFF << 23),
    torch.float64: (2.0**1022, torch.int64, 0x7FF << 52),
}
PIECE = 2**16  # elements for each thread


def power_of_two(size: Native, far: float | None = None) -> Native:
    """A constant near a magnitude, which divides without rounding, and is within `far` of 1."""
    furthest, integer, exponent = _LAYOUTS[size.dtype]
    far = far or furthest
    return (size.detach().clamp(1 / far, far).view(integer) & exponent).view(size.dtype)


def rows_per_piece(x: Native) -> int:
    """How to split the first axis, or 0 if `x` is best taken whole.

    A large temporary is mapped afresh by each call, which takes longer than filling it.
    """
    if is_compiling() or not x.is_cpu or may_be_transformed(x) or x.numel() < 4 * PIECE:
        return 0
    rows = max(PIECE * torch.get_num_threads() * len(x) // x.numel(), 1)
    return rows if rows < len(x) else 0


def in_pieces(function: Callable[[Native], Native], x: Native) -> Native:
    """Apply an elementwise function that keeps the dtype."""
    if not (rows := rows_per_piece(x)):
        return function(x)
    result = torch.empty_like(x)
    for target, piece in zip(result.split(rows), x.split(rows), strict=True):
        target.copy_(function(piece))
    return result
