"""The linear algebra of the main namespace."""

from __future__ import annotations

from typing import Any

import torch

from ..._core.types import Native
from ..._formulas.products import Products, TensorAxes
from .backend import FULL, backend, dtypes, with_keywords
from .unsigned import bits, on_bits

_products = Products(backend)
_INEXACT = dtypes.inexact


def matmul(x1: Native, x2: Native, /, **kwargs: Any) -> Native:
    """The matrix product."""
    if kwargs:
        return with_keywords(matmul, torch.matmul, x1, x2, **kwargs)
    if (dtype := x1.dtype) is x2.dtype and dtype in _INEXACT:
        return x1.matmul(x2)
    x1, x2 = _products.promote(x1, x2)
    if x1.dtype in dtypes.integral and not (x1.is_cpu or x1.is_meta):  # CUDA has no such kernel
        return _products.matmul_by_sum(x1, x2)
    return on_bits(torch.matmul, x1, bits(x2))


def matrix_transpose(x: Native, /) -> Native:
    """Swap the last two axes."""
    if x.ndim < 2:
        raise ValueError(f"matrix_transpose() needs at least 2 dimensions, not {x.ndim}.")
    return x.mT


def tensordot(x1: Native, x2: Native, /, *, axes: TensorAxes = 2, **kwargs: Any) -> Native:
    """Contract two arrays over pairs of axes."""
    # torch.tensordot broadcasts a contracted axis, and lacks promotion and the unsigned dtypes.
    kwargs.setdefault("out", None)
    return with_keywords(
        lambda *xs: _products.tensordot(*xs, axes=axes), torch.tensordot, x1, x2, **kwargs
    )


def vecdot(x1: Native, x2: Native, /, *, axis: int = -1, **kwargs: Any) -> Native:
    """The dot products of the conjugate of `x1` with `x2`, along an axis."""
    if kwargs:
        return with_keywords(
            lambda *xs: vecdot(*xs, axis=axis), torch.linalg.vecdot, x1, x2, **kwargs
        )
    is_full = x1.dtype is x2.dtype and x1.dtype in FULL
    if is_full and x1.shape == x2.shape and x1.ndim:
        return torch.linalg.vecdot(x1, x2, dim=axis)
    return _products.vecdot(x1, x2, axis=axis)
