"""Sums that do not drift. MLX's running total is out by 1% at a million float32 terms."""

from __future__ import annotations

from typing import Any

import mlx.core as mx

from ...._core.types import Native, Shape
from ...._formulas.blocks import Blocks
from .. import LIBRARY
from .rules import mapped_first, with_new_axes
from .tracing import is_shapeless, is_traced

RUN = 32  # `tree_sum` leaves an axis shorter than twice this to MLX
_ROWS = 16  # about how many terms of a longer one it adds one after another
LONGEST_RUN = 4096  # terms that can be added so and lose less than 1e-4


def tree_sum(x: Native, axis: int) -> Native:
    """Sum in runs, and then sum those. The axis is kept."""
    while x.shape[axis] >= 2 * RUN:
        x = Blocks(LIBRARY.backend()).folded(mx.sum, x, axis, x.shape[axis] // _ROWS)
    return mx.sum(x, axis, keepdims=True)


def gradient_would_drift(x: Any, result: Native) -> bool:
    """Whether `x` is broadcast so widely that its gradient is a long sum."""
    if type(x) is not mx.array or result.size <= LONGEST_RUN * x.size:
        return False
    return x.dtype in (mx.float32, mx.complex64) and is_traced(x) and not is_shapeless()


def spread(x: Native, shape: Shape) -> Native:
    """mx.broadcast_to, with a gradient that `tree_sum` adds up."""

    @mx.custom_function
    def function(x: Native) -> Native:
        return mx.broadcast_to(x, (*x.shape[: -len(shape)], *shape))

    @function.jvp
    def forward(x: Native, tangent: Native) -> Native:
        return function(tangent)

    @function.vjp
    def backward(x: Native, cotangent: Native, output: Native) -> Native:
        for axis, size in enumerate(x.shape):
            cotangent = tree_sum(cotangent, axis) if size == 1 else cotangent
        return cotangent

    @function.vmap
    def mapped(x: Native, axis: Any) -> tuple[Native, int]:
        return function(*mapped_first(x, axis)), 0

    return function(with_new_axes(x, list(range(len(shape) - x.ndim))))
