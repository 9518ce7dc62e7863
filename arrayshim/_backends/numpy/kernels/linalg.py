"""The linear algebra extension, but for the norms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...._core.types import EigResult, Native
from ...._formulas.determinants import Determinants
from ..backend import backend, declare, portable
from .ranges import FEW, FLOORS, WATCHED

declare.native(np.linalg, "cholesky cross diagonal eigh eigvalsh inv matrix_power outer qr")
declare.native(np.linalg, "solve")
_SLOGDET = type(np.linalg.slogdet(np.ones((1, 1))))
_FEW_ROWS = 32  # LAPACK then works in this thread, whose floating-point flags NumPy reads


def _determinant(name: str) -> Callable[[Native], Any]:
    own, balanced = getattr(np.linalg, name), getattr(Determinants(backend), name)

    def function(a: Native) -> Any:
        try:
            if type(a) is np.ndarray and FEW > 0 and a.ndim > 1 and a.shape[-1] <= _FEW_ROWS:
                return WATCHED.copy().run(own, a)
        except FloatingPointError:
            pass
        x = np.asarray(a)
        if x.dtype not in FLOORS or x.ndim < 2 or x.shape[-1] != x.shape[-2]:
            return own(x)
        with np.errstate(under="ignore"):
            result = balanced(own, x)
        return _SLOGDET(*result) if name == "slogdet" else result

    return function


declare.overrides(det=_determinant("det"), slogdet=_determinant("slogdet"))


def finite(x: Native) -> Native:
    """LAPACK's SVD can hang on an infinity. NumPy raises this same error for NaN."""
    if not np.isfinite(x).all():
        raise np.linalg.LinAlgError("It needs finite input, without infinity or NaN.")
    return x


@declare.override
def pinv(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    if "rcond" not in kwargs:
        kwargs["rtol"] = rtol  # left out, NumPy's default is not the standard's
    return np.linalg.pinv(x, **kwargs)


declare.native(np.linalg, "matrix_rank svd svdvals")
declare.convert("matrix_rank pinv svd svdvals", x=finite)
declare.convert("matrix_rank", result=lambda n: np.intp(n) if type(n) is int else n)  # of a vector


def _as_complex(x: Native) -> Native:
    """NumPy makes eigenvalues real when their imaginary parts happen to be zero."""
    return x.astype(np.result_type(x, np.complex64), copy=False)


def _eig_near_one(x: Native, error: Exception) -> EigResult:
    """The LAPACK of NumPy 2.1 fails to converge on complex entries near the ends of the range."""
    if not np.iscomplexobj(x) or np.ndim(x) < 2 or np.size(x) == 0:
        raise error
    with np.errstate(invalid="ignore"):  # NumPy refuses an infinity again
        x, unit = portable.near_one(np.asarray(x), (-2, -1))
        values, vectors = np.linalg.eig(x)
    return EigResult(values * unit[..., 0], vectors)


@declare.override
def eig(x: Native, /) -> EigResult:
    try:
        return EigResult(*map(_as_complex, np.linalg.eig(x)))
    except np.linalg.LinAlgError as error:
        return _eig_near_one(x, error)


@declare.override
def eigvals(x: Native, /) -> Native:
    try:
        return _as_complex(np.linalg.eigvals(x))
    except np.linalg.LinAlgError as error:
        return _eig_near_one(x, error).eigenvalues
