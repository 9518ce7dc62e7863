"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import math

import mlx.core as mx

from ..._core.types import Native
from ..._formulas.products import Products
from .backend import backend, dtypes

_products = Products(backend)
_TERMS_AT_ONCE = 2**20

tensordot = _products.tensordot
vecdot = _products.vecdot


def matmul(x1: Native, x2: Native, /) -> Native:
    """The matrix product."""
    if x1.dtype != x2.dtype:
        x1, x2 = _products.promote(x1, x2)
    if x1.dtype not in dtypes.inexact:
        return _integer_matmul(x1, x2)
    if x1.ndim == x2.ndim == 1:  # MLX adds the terms one by one, and drifts
        return vecdot(mx.conj(x1), x2)
    return mx.matmul(x1, x2)


def _integer_matmul(x1: Native, x2: Native) -> Native:
    """MLX has no kernel. The terms are summed a run at a time, to bound the memory they take."""
    whole = _products.matmul_by_sum(x1, x2)
    size, run = x1.shape[-1], max(_TERMS_AT_ONCE // max(math.prod(whole.shape), 1), 1)
    if size <= run:
        return whole
    total = mx.zeros_like(whole)
    for start in range(0, size, run):
        part = slice(start, start + run)
        rows = x2[part] if x2.ndim == 1 else x2[..., part, :]
        total = total + _products.matmul_by_sum(x1[..., part], rows)
    return total
