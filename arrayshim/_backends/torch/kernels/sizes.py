"""Choosing a path by size, without tying a trace to the sizes that it first saw."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import compiler
from torch.compiler import is_dynamo_compiling

from ...._core.types import Native, Size
from ..backend import backend
from ..private import RELEASE, is_compiling
from ..support.recording import may_be_transformed

LONG = 8192  # BLAS may add one product at a time, which in single precision drifts beyond so many
PIECE = 2**16  # elements for each thread, which stay in its cache


def exceeds(size: Size, other: Size) -> bool:
    """False for a symbolic size, unless the function can be traced again when that changes."""
    if not is_dynamo_compiling():
        return type(size) is int and type(other) is int and size > other
    from torch.fx.experimental import symbolic_shapes

    if RELEASE < (2, 8) or compiler.is_exporting():  # `guard_or_false` came with 2.8
        return symbolic_shapes.statically_known_true(size > other)
    return symbolic_shapes.guard_or_false(size > other)


def is_small(x: Native, limit: int) -> bool:
    """For a shortcut, which a trace has no use for."""
    return not is_dynamo_compiling() and type(size := x.numel()) is int and size <= limit


def is_worth_a_look(x: Native) -> bool:
    """Whether to see first if the values need a mend at all."""
    return backend.is_at_hand(x) and x.numel() > LONG


def rows_per_piece(x: Native) -> int:
    """How to split the first axis, or 0 if `x` is best taken whole.

    A large temporary is mapped afresh by each call, which takes longer than filling it.
    """
    if is_compiling() or not exceeds(x.numel(), 4 * PIECE) or not x.is_cpu or may_be_transformed(x):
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
