"""The matrix product."""

from __future__ import annotations

import mlx.core as mx

from ..._core.types import Native
from .backend import backend, declare, dtypes

_TERMS_AT_ONCE = 2**20
_by_sum = declare.default("_matmul")


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    if x1.dtype not in dtypes.inexact:
        return _integer_matmul(x1, x2)
    if x1.ndim == x2.ndim == 1:  # MLX adds the terms one by one, and drifts
        return backend.xp.vecdot(mx.conj(x1), x2)
    return mx.matmul(x1, x2)


def _integer_matmul(x1: Native, x2: Native) -> Native:
    """MLX has no kernel. The terms are summed a run at a time, to bound the memory they take."""
    whole = _by_sum(x1, x2)
    size, run = x1.shape[-1], max(_TERMS_AT_ONCE // max(whole.size, 1), 1)
    if size <= run:
        return whole
    total = mx.zeros_like(whole)
    for start in range(0, size, run):
        part = slice(start, start + run)
        rows = x2[part] if x2.ndim == 1 else x2[..., part, :]
        total = total + _by_sum(x1[..., part], rows)
    return total


@declare.override
def matmul(x1: Native, x2: Native, /) -> Native:
    is_plain = type(x1) is type(x2) is mx.array and x1.ndim > 1
    if is_plain and (dtype := x1.dtype) == x2.dtype and dtype in dtypes.inexact:
        try:
            return mx.matmul(x1, x2)
        except Exception as error:
            declare.explain("matmul", error, x1, x2)
            raise
    return declare.checked.matmul(x1, x2)
