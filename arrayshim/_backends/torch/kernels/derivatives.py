"""Elementwise functions in forms whose derivatives stay in range, for when those are recorded.

PyTorch's own derivatives square an operand. These are plain compositions, because a custom
`autograd.Function` with a forward rule does not compile.
"""

from __future__ import annotations

from collections.abc import Callable

import torch

from ...._core.types import Native
from ..backend import dtypes, on_parts, portable

Function = Callable[..., Native]

_FAR = 2.0**28  # from here on, adding 1 to a square changes nothing


def in_single_at_least(function: Function) -> Function:
    def in_float32(*xs: Native) -> Native:
        if xs[0].dtype not in dtypes.half:
            return function(*xs)
        return function(*[x.float() for x in xs]).to(xs[0].dtype)

    return in_float32


def like_logarithm(own: Function) -> Function:
    """For the real `asinh` and `acosh`, which far out grow as `log` does."""

    def function(x: Native) -> Native:
        unit = (x.detach().abs() / _FAR).clamp(1, dtypes.finfo(x.dtype).max)
        return own(x / unit) + unit.log().copysign(x.detach())

    return in_single_at_least(function)


def complex_inverse(own: Function, *, is_bounded: bool = False) -> Function:
    """For a function whose derivative falls as `1 / z`, or if it is bounded as `1 / z**2`."""

    def function(z: Native) -> Native:
        size = torch.maximum(z.real.abs(), z.imag.abs()).detach().nan_to_num(0, 0)
        unit = portable.power_of_two(size / _FAR).clamp_min(1)

        def shrunk(z: Native) -> Native:
            return on_parts(lambda parts: parts / unit[..., None], z)

        near = own(shrunk(z))
        source = shrunk(near) if is_bounded else near
        far = on_parts(portable.with_gradient_of, own(z.detach()), source)
        return torch.where(unit > 1, far, near)

    return function


@in_single_at_least
def atan2(y: Native, x: Native) -> Native:
    unit = portable.power_of_two(torch.maximum(y.detach().abs(), x.detach().abs()))
    return torch.atan2(y / unit, x / unit)


@in_single_at_least
def logaddexp(a: Native, b: Native) -> Native:
    """PyTorch's second derivative divides infinities where the operands are far apart."""
    top, is_first = dtypes.finfo(a.dtype).max, a > b
    high, low = torch.where(is_first, a, b), torch.where(is_first, b, a)
    return high + (low.clamp(-top, top) - high.clamp(-top, top)).exp().log1p()
