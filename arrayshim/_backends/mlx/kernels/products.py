"""The matrix product."""

from __future__ import annotations

import mlx.core as mx

from ...._core.types import Native
from ...._formulas.blocks import BLOCK, Blocks
from ..backend import backend, declare, dtypes
from ..support.summation import LONGEST_RUN
from ..support.tracing import is_shapeless, pinned_if_shapeless

_TERMS_AT_ONCE = 2**20
_by_sum, _by_matmul, _blocks = (
    declare.default("_matmul"),
    declare.default("_tensordot"),
    Blocks(backend),
)


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    if x1.dtype not in dtypes.inexact:
        return _integer_matmul(x1, x2)
    if x1.ndim == x2.ndim == 1:
        return backend.xp.vecdot(mx.conj(x1), x2)
    is_single = x1.dtype in (mx.float32, mx.complex64)
    if not is_single or not backend.has_float64():
        return mx.matmul(x1, x2)
    if is_shapeless():  # which may be run at any length, and has no slices
        return _in_double(x1, x2)
    if x1.shape[-1] <= LONGEST_RUN:
        return mx.matmul(x1, x2)
    if x1.ndim == 1:
        return _long_matmul(x1[None], x2).squeeze(-2)
    return _long_matmul(x1, x2[:, None]).squeeze(-1) if x2.ndim == 1 else _long_matmul(x1, x2)


def _in_double(x1: Native, x2: Native) -> Native:
    if x1.dtype == mx.float32:
        return mx.matmul(x1.astype(mx.float64), x2.astype(mx.float64)).astype(x1.dtype)
    (a, b), (c, d) = [(mx.real(x), mx.imag(x)) for x in (x1, x2)]
    real, imag = _in_double(a, c) - _in_double(b, d), _in_double(a, d) + _in_double(b, c)
    # Such a graph can join parts only by a product, which is not right for an infinity.
    return mx.where(mx.isfinite(imag), real + 1j * imag, mx.matmul(x1, x2))


def _long_matmul(x1: Native, x2: Native) -> Native:
    if x1.shape[-1] <= LONGEST_RUN:
        return mx.matmul(x1, x2)
    # A product for each block is held at once, unless they would outweigh the operands.
    if mx.matmul(x1, x2).size * x1.shape[-1] // BLOCK <= x1.size + x2.size:
        return _blocks.matmul(mx.matmul, x1, x2)
    half = x1.shape[-1] // 2
    first = _long_matmul(x1[..., :half], x2[..., :half, :])
    return first + _long_matmul(x1[..., half:], x2[..., half:, :])


def _integer_matmul(x1: Native, x2: Native) -> Native:
    """MLX has no kernel. The terms are summed a run at a time, to bound the memory they take."""
    result = mx.matmul(x1.astype(mx.float32), x2.astype(mx.float32))  # only for its shape
    size, run = x1.shape[-1], max(_TERMS_AT_ONCE // max(result.size, 1), 1)
    if size <= run:
        return _by_sum(x1, x2)
    total = mx.zeros(result.shape, x1.dtype)
    for start in range(0, size, run):
        part = slice(start, start + run)
        rows = x2[part] if x2.ndim == 1 else x2[..., part, :]
        total = total + _by_sum(x1[..., part], rows)
    return total


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]) -> Native:
    if len(axes1) == 1 and x1.ndim <= 2 and x2.ndim <= 2:
        return _matmul(mx.moveaxis(x1, axes1[0], -1), mx.moveaxis(x2, axes2[0], 0))
    return _by_matmul(pinned_if_shapeless(x1), pinned_if_shapeless(x2), axes1, axes2)
