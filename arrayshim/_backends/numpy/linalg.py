"""The linear algebra extension on NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._core.types import Axes, EigResult, Native
from .backend import declare, dtypes, portable

_FULL = dtypes.among("float32", "float64")

declare.native(np.linalg, "cholesky cross det diagonal eigh eigvalsh inv matrix_power outer qr")
declare.native(np.linalg, "slogdet solve")


def _finite(function: str, x: Native) -> Native:
    """LAPACK's SVD can hang on an infinity. NumPy raises this same error for NaN."""
    if not np.isfinite(x).all():
        raise np.linalg.LinAlgError(f"{function}() needs finite input, without infinity or NaN.")
    return x


def _as_complex(x: Native) -> Native:
    """NumPy makes eigenvalues real when their imaginary parts happen to be zero."""
    return x.astype(np.result_type(x, np.complex64), copy=False)


@declare.override
def eig(x: Native, /) -> EigResult:
    return EigResult(*map(_as_complex, np.linalg.eig(x)))


@declare.override
def eigvals(x: Native, /) -> Native:
    return _as_complex(np.linalg.eigvals(x))


@declare.override
def svd(x: Native, /, full_matrices: bool = True, *args: Any, **kwargs: Any) -> Any:
    return np.linalg.svd(_finite("svd", x), full_matrices, *args, **kwargs)


@declare.override
def svdvals(x: Native, /) -> Native:
    return np.linalg.svdvals(_finite("svdvals", x))


@declare.override
def pinv(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    if "rcond" not in kwargs:
        kwargs["rtol"] = rtol  # left out, NumPy's default is not the standard's
    return np.linalg.pinv(_finite("pinv", x), **kwargs)


@declare.override
def matrix_rank(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    return np.linalg.matrix_rank(_finite("matrix_rank", x), rtol=rtol, **kwargs)


@declare.override
def matrix_norm(x: Native, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Native:
    if getattr(x, "dtype", None) in dtypes.half:
        return portable.in_float32(matrix_norm, x, keepdims=keepdims, ord=ord)
    if ord in (2, -2, "nuc"):
        _finite("matrix_norm", x)
    return np.linalg.matrix_norm(x, keepdims=keepdims, ord=ord)


@declare.override
def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    if type(x) is np.ndarray and x.dtype in _FULL and ord == 2 and type(axis) is not tuple:
        return np.sqrt(np.add.reduce(x * x, axis, None, None, keepdims))  # NumPy's own steps
    if getattr(x, "dtype", None) in dtypes.half:
        return portable.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
    return np.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
