"""The linear algebra extension on PyTorch. A function not defined here is PyTorch's own."""

from __future__ import annotations

from typing import Any

import torch

from ..._core.types import Axes, EigResult, Native
from ..._formulas.linalg import LinearAlgebra
from ..._formulas.products import Products
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes, with_keywords
from .products import matmul as matmul
from .products import matrix_transpose as matrix_transpose
from .products import tensordot as tensordot
from .products import vecdot as vecdot
from .statistics import over_axes

_linalg, _products, _statistics = LinearAlgebra(backend), Products(backend), Statistics(backend)

cross = _products.cross
trace = _linalg.trace


def diagonal(x: Native, /, *, offset: int = 0, **kwargs: Any) -> Native:
    """A diagonal of each matrix."""
    # torch.linalg.diagonal has no rule for vmap.
    return torch.diagonal(x, offset, **{"dim1": -2, "dim2": -1, **kwargs})


def outer(x1: Native, x2: Native, /, *, out: Native | None = None) -> Native:
    """The outer product of two vectors."""
    return with_keywords(_products.outer, torch.outer, x1, x2, out=out)


def eig(x: Native, /, *, out: tuple[Native, Native] | None = None) -> EigResult:
    """The eigenvalues and eigenvectors, always complex."""
    result = _linalg.on_finite(lambda x: tuple(torch.linalg.eig(x)), x)
    if out is not None:
        result = [o.resize_(r.shape).copy_(r) for o, r in zip(out, result, strict=True)]
    return EigResult(*result)


def eigvals(x: Native, /, *, out: Native | None = None) -> Native:
    """The eigenvalues, always complex."""
    if out is not None:
        return with_keywords(eigvals, torch.linalg.eigvals, x, out=out)
    return _linalg.on_finite(torch.linalg.eigvals, x)  # a NaN is a segmentation fault in MKL


def _with_rtol(x: Native, rtol: float | Native | None, kwargs: dict[str, Any]) -> dict[str, Any]:
    return kwargs if rtol is None else {"rtol": _linalg.relative_tolerance(x, rtol), **kwargs}


def matrix_rank(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    """How many singular values exceed `rtol` times the largest."""
    if kwargs:
        return torch.linalg.matrix_rank(x, **_with_rtol(x, rtol, kwargs))
    return _linalg.matrix_rank(x, rtol=rtol)


def pinv(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    """The pseudo-inverse."""
    if kwargs or not (x.is_complex() and torch.compiler.is_compiling()):
        return torch.linalg.pinv(x, **_with_rtol(x, rtol, kwargs))
    # Compiled, PyTorch's own loses a conjugation on the first call. So invert a real equivalent.
    real = torch.cat([torch.cat([x.real, -x.imag], -1), torch.cat([x.imag, x.real], -1)], -2)
    inverse = torch.linalg.pinv(real, rtol=_linalg.relative_tolerance(x, rtol))
    rows, columns = x.shape[-2:]
    return torch.complex(inverse[..., :columns, :rows], inverse[..., columns:, :rows])


def solve(x1: Native, x2: Native, /, **kwargs: Any) -> Native:
    """The solution of `x1 @ result = x2`."""
    if kwargs:
        return with_keywords(solve, torch.linalg.solve, x1, x2, **kwargs)
    x1, x2 = _linalg.promote(x1, x2, floating=True)
    if x2.ndim == 1:
        return torch.linalg.solve(x1, x2[:, None].expand(*x1.shape[:-2], -1, -1))[..., 0]
    # With one dimension fewer than `x1`, PyTorch may take `x2` for a stack of vectors.
    return torch.linalg.solve(x1, x2[(None,) * (x1.ndim - x2.ndim)])


def matrix_norm(
    x: Native,
    /,
    ord: float | str | None = "fro",
    *args: Any,
    keepdims: bool = False,
    **kwargs: Any,
) -> Native:
    """A norm of each matrix."""
    if args:  # PyTorch's own positional arguments
        return torch.linalg.matrix_norm(x, ord, *args, **kwargs)
    if x.dtype in dtypes.half and not kwargs:
        return _statistics.in_float32(matrix_norm, x, keepdims=keepdims, ord=ord)
    ord = "fro" if ord is None else ord
    return torch.linalg.matrix_norm(x, ord, **{"keepdim": keepdims, **kwargs})


def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2, **kwargs: Any
) -> Native:
    """A norm of the vectors along some axes."""
    if x.dtype in dtypes.half and not kwargs:
        return _statistics.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
    if axis is None and ord == 2 and not (keepdims or kwargs):
        return torch.linalg.vector_norm(x)
    return over_axes(torch.linalg.vector_norm, x, axis, keepdims, ord=ord, **kwargs)
