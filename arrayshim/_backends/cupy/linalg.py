"""The linear algebra extension on CuPy. A function not defined here is array-api-compat's."""

from __future__ import annotations

import array_api_compat.cupy.linalg as compat
import cupy as cp

from ..._core.shapes import broadcast_shapes
from ..._core.types import EigResult, Native
from ..._formulas.linalg import LinearAlgebra
from ..._formulas.products import Products
from .backend import backend, dtypes
from .statistics import accumulating_in_float32
from .statistics import tensordot as tensordot
from .statistics import vecdot as vecdot

_linalg, _products = LinearAlgebra(backend), Products(backend)

cross = _products.cross  # CuPy's also takes vectors of size 2
outer = _products.outer  # CuPy's flattens its operands
matrix_rank = _linalg.matrix_rank  # array-api-compat's fails on an empty matrix
trace = _linalg.trace
matrix_norm = accumulating_in_float32("matrix_norm", compat.matrix_norm)
vector_norm = accumulating_in_float32("vector_norm", compat.vector_norm)


def _as_complex(x: Native) -> Native:
    """CuPy's results are real for empty real input."""
    return x.astype(dtypes.complex_of(x.dtype), copy=False)


def eig(x: Native, /) -> EigResult:
    """The eigenvalues and eigenvectors, always complex."""
    return EigResult(*map(_as_complex, cp.linalg.eig(x)))


def eigvals(x: Native, /) -> Native:
    """The eigenvalues, always complex."""
    return _as_complex(cp.linalg.eigvals(x))


def solve(x1: Native, x2: Native, /) -> Native:
    """The solution of each linear system `x1 @ result == x2`."""
    if x1.ndim >= 2 and x2.ndim >= 2:  # CuPy does not broadcast the stacks
        stack = broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
        x1, x2 = [cp.broadcast_to(x, (*stack, *x.shape[-2:])) for x in (x1, x2)]
    return cp.linalg.solve(x1, x2)
