"""The linear algebra extension on NumPy. A function not defined here is NumPy's own."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._core.types import Axes, DType, EigResult, Native
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes

_statistics = Statistics(backend)
_FULL = dtypes.among("float32", "float64")


def _finite(function: str, x: Native) -> Native:
    """LAPACK's SVD can hang on an infinity. NumPy raises this same error for NaN."""
    if not np.isfinite(x).all():
        raise np.linalg.LinAlgError(f"{function}() needs finite input, without infinity or NaN.")
    return x


def _as_complex(x: Native) -> Native:
    """NumPy makes eigenvalues real when their imaginary parts happen to be zero."""
    return x.astype(np.result_type(x, np.complex64), copy=False)


def eig(x: Native, /) -> EigResult:
    """The eigenvalues and eigenvectors, always complex."""
    return EigResult(*map(_as_complex, np.linalg.eig(x)))


def eigvals(x: Native, /) -> Native:
    """The eigenvalues, always complex."""
    return _as_complex(np.linalg.eigvals(x))


def svd(x: Native, /, full_matrices: bool = True, *args: Any, **kwargs: Any) -> Any:
    """The singular value decomposition."""
    return np.linalg.svd(_finite("svd", x), full_matrices, *args, **kwargs)


def svdvals(x: Native, /) -> Native:
    """The singular values, largest first."""
    return np.linalg.svdvals(_finite("svdvals", x))


def pinv(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    """The pseudo-inverse."""
    if "rcond" not in kwargs:
        kwargs["rtol"] = rtol  # left out, NumPy's default is not the standard's
    return np.linalg.pinv(_finite("pinv", x), **kwargs)


def matrix_rank(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    """How many singular values exceed `rtol` times the largest."""
    return np.linalg.matrix_rank(_finite("matrix_rank", x), rtol=rtol, **kwargs)


def matrix_norm(x: Native, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Native:
    """A norm of each matrix."""
    if getattr(x, "dtype", None) in dtypes.half:
        return _statistics.in_float32(matrix_norm, x, keepdims=keepdims, ord=ord)
    if ord in (2, -2, "nuc"):
        _finite("matrix_norm", x)
    return np.linalg.matrix_norm(x, keepdims=keepdims, ord=ord)


def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    """A norm of the vectors along some axes."""
    if type(x) is np.ndarray and x.dtype in _FULL and ord == 2 and type(axis) is not tuple:
        return np.sqrt(np.add.reduce(x * x, axis, None, None, keepdims))  # NumPy's own steps
    if getattr(x, "dtype", None) in dtypes.half:
        return _statistics.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
    return np.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)


def trace(x: Native, /, *, offset: int = 0, dtype: DType | None = None) -> Native:
    """The sum along a diagonal of each matrix."""
    return backend.xp.sum(np.linalg.diagonal(x, offset=offset), axis=-1, dtype=dtype)


vecdot = np.vecdot  # unlike np.linalg.vecdot, it takes `out=` and the other ufunc keywords
