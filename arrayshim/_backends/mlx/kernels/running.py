"""Running sums and products, and `prod`, whose derivative is made of those."""

from __future__ import annotations

from collections.abc import Callable

import mlx.core as mx

from ...._core.shapes import along
from ...._core.types import DType, Native
from ...._formulas.blocks import Blocks
from ..backend import backend, declare
from ..support.rules import Arrays, with_derivative
from ..support.tracing import is_shapeless, is_traced

_SCANNED_RUN = 64
_blocks = Blocks(backend)


def _cumsum(x: Native, axis: int) -> Native:
    """On the CPU, MLX's float32 total drifts as that of its `sum` does."""
    if x.dtype == mx.complex64:
        return backend.complex(_cumsum(mx.real(x), axis), _cumsum(mx.imag(x), axis))
    if x.dtype != mx.float32:
        return mx.cumsum(x, axis)
    if not backend.has_float64():
        return mx.cumsum(x, axis) if is_shapeless() else _blocks.cumulative_sum(mx.cumsum, x, axis)
    if x.size < 2**16 or is_shapeless():
        return mx.cumsum(x.astype(mx.float64), axis)
    if (size := x.shape[axis]) <= _SCANNED_RUN:
        return mx.cumsum(x, axis)
    # Only the totals of the runs are widened, which takes half the time.
    run = -(-size // -(-size // _SCANNED_RUN))  # all of one length, with the least padding
    padding = [(0, -size % run if one == axis else 0) for one in range(x.ndim)]
    runs = mx.unflatten(mx.pad(x, padding) if size % run else x, axis, (-1, run))
    totals = mx.sum(runs, axis + 1, keepdims=True).astype(mx.float64)
    before = mx.cumsum(totals, axis, inclusive=False).astype(x.dtype)
    return mx.flatten(mx.cumsum(runs, axis + 1) + before, axis, axis + 1)[along(axis, slice(size))]


# MLX differentiates running products by dividing, and leaves out the conjugate. Its second
# derivative of `prod` rests on that.


def _cumprod_derivative(x: Native, products: Native, dx: Native) -> Arrays:
    """Each step is a linear map of the tangent before it, and those compose by doubling."""
    factors, distance = x, 1
    terms = dx * mx.concatenate([mx.ones_like(x[..., :1]), products[..., :-1]], -1)
    while distance < x.shape[-1]:
        head, earlier, later = slice(distance), slice(-distance), slice(distance, None)
        carried = terms[..., later] + factors[..., later] * terms[..., earlier]
        terms = mx.concatenate([terms[..., head], carried], -1)
        factors = mx.concatenate([x[..., head], factors[..., later] * factors[..., earlier]], -1)
        distance *= 2
    return (terms,)


def products_of_others(x: Native) -> Native:
    """For each place along the last axis, the product of the elements at all the others."""

    def before(x: Native) -> Native:
        shifted = mx.concatenate([mx.ones_like(x[..., :1]), x[..., :-1]], -1)
        return _ruled_cumprod(shifted)[0]

    return before(x) * before(x[..., ::-1])[..., ::-1]


_ruled_cumprod = with_derivative(lambda x: mx.cumprod(x, -1), _cumprod_derivative)
_ruled_prod = with_derivative(
    lambda x: mx.prod(x, -1, keepdims=True),
    lambda x, value, dx: (mx.sum(products_of_others(x) * dx, -1, keepdims=True),),
)


def _cumprod(x: Native, axis: int) -> Native:
    if mx.issubdtype(x.dtype, mx.inexact) and is_traced(x) and not is_shapeless():
        return mx.moveaxis(_ruled_cumprod(mx.moveaxis(x, axis, -1))[0], -1, axis)
    return mx.cumprod(x, axis)


def _cumulative(own: Callable[[Native, int], Native]) -> Callable[..., Native]:
    return lambda x, dtype, axis: (own(x.astype(dtype), axis) if x.size else x).astype(dtype)


declare.kernels(_cumulative_prod=_cumulative(_cumprod), _cumulative_sum=_cumulative(_cumsum))


@declare.kernel
def _with_initial(x: Native, axis: int, initial: int) -> Native:
    # The sum gives only a shape. The default's slice would not do in a shapeless graph.
    first = mx.full_like(mx.sum(mx.stop_gradient(x), axis, True), initial, x.dtype)
    return mx.concatenate([first, x], axis)


@declare.kernel
def _prod(x: Native, dtype: DType, axes: tuple[int, ...], keepdims: bool) -> Native:
    x = x.astype(dtype)
    if x.size and mx.issubdtype(dtype, mx.inexact) and is_traced(x) and not is_shapeless():
        for axis in axes:
            x = mx.moveaxis(_ruled_prod(mx.moveaxis(x, axis, -1))[0], -1, axis)
        return x if keepdims else mx.squeeze(x, axes)
    return mx.prod(x, axes, keepdims).astype(dtype)
