"""Linear algebra, of the main namespace and of the extension."""

from __future__ import annotations

from typing import Any

import torch

from ..._core.types import Axes, Native
from ..._formulas.matrices import Matrices
from .backend import EVERY, FULL, WHOLE, backend, checked, declare, dtypes
from .keywords import widen, widened
from .statistics import over_axes, with_any_keywords
from .unsigned import bits, on_bits

_matrices = Matrices(backend)
_NOT_WHOLE, _LAPACK = EVERY - WHOLE, dtypes.inexact - dtypes.half
_default_matmul = declare.default("_matmul")
_any_matmul, _any_vecdot = widened("matmul"), widened("vecdot")
_any_pinv = widened("pinv", torch.linalg.pinv)
_any_vector_norm = with_any_keywords("vector_norm", torch.linalg.vector_norm)

declare.native(torch.linalg, "cholesky det eigh eigvalsh inv matrix_power qr slogdet svd svdvals")
declare.kernels(
    # torch.linalg.diagonal has no rule for vmap.
    _diagonal=lambda x, offset: torch.diagonal(x, offset, -2, -1),
    # A NaN is a segmentation fault in MKL.
    _eig=lambda x: _matrices.on_finite(lambda x: tuple(torch.linalg.eig(x)), x),
    _eigvals=lambda x: _matrices.on_finite(torch.linalg.eigvals, x),
    _matrix_norm=lambda x, keepdims, ord: torch.linalg.matrix_norm(x, ord, keepdim=keepdims),
    # With one dimension fewer than `x1`, PyTorch may take `x2` for a stack of vectors.
    _solve=lambda x1, x2: torch.linalg.solve(x1, x2[(None,) * (x1.ndim - x2.ndim)]),
    _vector_norm=lambda x, axes, keepdims, ord: over_axes(
        torch.linalg.vector_norm, x, axes, keepdims, ord=ord
    ),
)
widen(
    diagonal=lambda x, offset=0, dim1=-2, dim2=-1: torch.diagonal(x, offset, dim1, dim2),
    eig=None,
    eigvals=None,
    matrix_rank=torch.linalg.matrix_rank,
    outer=None,
    solve=torch.linalg.solve,
    tensordot=torch.tensordot,  # it broadcasts a contracted axis, and does not promote
)


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    if x1.dtype in dtypes.integral and not (x1.is_cpu or x1.is_meta):  # CUDA has no such kernel
        return _default_matmul(x1, x2)
    return on_bits(torch.matmul, x1, bits(x2))


@declare.override
def matmul(x1: Native, x2: Native, /, **kwargs: Any) -> Native:
    try:
        if (dtype := x1.dtype) is x2.dtype and dtype in _NOT_WHOLE and not kwargs:
            return x1.matmul(x2)
    except Exception as error:
        declare.explain("matmul", error, x1, x2)
        raise
    return _any_matmul(x1, x2, **kwargs)


@declare.override
def matrix_transpose(x: Native, /) -> Native:
    return x.mT if getattr(x, "ndim", 0) > 1 else checked.matrix_transpose(x)


@declare.override
def vecdot(x1: Native, x2: Native, /, *, axis: int = -1, **kwargs: Any) -> Native:
    try:
        is_full = x1.dtype is x2.dtype and x1.dtype in FULL and not kwargs
        if is_full and x1.shape == x2.shape and x1.ndim:
            return torch.linalg.vecdot(x1, x2, dim=axis)
    except Exception as error:
        declare.explain("vecdot", error, x1, x2, axis=axis)
        raise
    return _any_vecdot(x1, x2, axis=axis, **kwargs)


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    if not (x.is_complex() and torch.compiler.is_compiling()):
        return torch.linalg.pinv(x, rtol=rtol)
    # Compiled, PyTorch's own loses a conjugation on the first call. So invert a real equivalent.
    real = torch.cat([torch.cat([x.real, -x.imag], -1), torch.cat([x.imag, x.real], -1)], -2)
    inverse = torch.linalg.pinv(real, rtol=rtol)
    rows, columns = x.shape[-2:]
    return torch.complex(inverse[..., :columns, :rows], inverse[..., columns:, :rows])


@declare.override
def pinv(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    if rtol is not None:
        kwargs["rtol"] = rtol
    # Passing the default `rtol` as a number would tie a compiled function to one size.
    if not kwargs and getattr(x, "dtype", None) in FULL and x.ndim > 1:
        return torch.linalg.pinv(x)
    return _any_pinv(x, **kwargs)


@declare.override
def matrix_norm(
    x: Native, /, ord: Any = "fro", *args: Any, keepdims: bool = False, **kwargs: Any
) -> Native:
    if not (args or kwargs):
        return checked.linalg.matrix_norm(x, keepdims=keepdims, ord=ord)
    options = kwargs if args else {"keepdim": keepdims, **kwargs}
    return torch.linalg.matrix_norm(x, "fro" if ord is None else ord, *args, **options)


@declare.override
def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2, **kwargs: Any
) -> Native:
    try:
        if x.dtype in _LAPACK and not kwargs:
            if axis is None and ord == 2 and not keepdims:
                return torch.linalg.vector_norm(x)
            if axis is None or (type(axis) is int and x.ndim):
                return torch.linalg.vector_norm(x, ord, axis, keepdims)
    except Exception as error:
        declare.explain("vector_norm", error, x, axis=axis, ord=ord)
        raise
    return _any_vector_norm(x, axis=axis, keepdims=keepdims, ord=ord, **kwargs)
