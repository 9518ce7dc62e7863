"""The linear algebra extension, but for the norms."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._core.types import EigResult, Native
from .backend import declare

declare.native(np.linalg, "cholesky cross det diagonal eigh eigvalsh inv matrix_power outer qr")
declare.native(np.linalg, "slogdet solve")


def finite(function: str, x: Native) -> Native:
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
    return np.linalg.svd(finite("svd", x), full_matrices, *args, **kwargs)


@declare.override
def svdvals(x: Native, /) -> Native:
    return np.linalg.svdvals(finite("svdvals", x))


@declare.override
def pinv(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    if "rcond" not in kwargs:
        kwargs["rtol"] = rtol  # left out, NumPy's default is not the standard's
    return np.linalg.pinv(finite("pinv", x), **kwargs)


@declare.override
def matrix_rank(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    rank = np.linalg.matrix_rank(finite("matrix_rank", x), rtol=rtol, **kwargs)
    return np.intp(rank) if type(rank) is int else rank  # as it is for a vector
