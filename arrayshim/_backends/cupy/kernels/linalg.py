"""Products, and the linear algebra extension.

Defaults serve in place of faulty functions: CuPy's `cross` also takes vectors of size 2, its
`outer` flattens the operands, its norms overflow, and array-api-compat's `matrix_rank` fails on an
empty matrix.
"""

from __future__ import annotations

import array_api_compat.cupy as compat
import cupy as cp

from ...._core.shapes import broadcast_shapes
from ...._core.types import Native
from ..backend import declare, dtypes

declare.native(compat, "matmul matrix_transpose")
declare.native(
    compat.linalg, "cholesky diagonal eigh eigvalsh inv matrix_power pinv qr svd svdvals"
)
declare.kernels(_det=lambda x: cp.linalg.det(x), _slogdet=lambda x: tuple(cp.linalg.slogdet(x)))


declare.own_arguments("tensordot", "axes")


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]) -> Native:
    # For a 0-d operand, CuPy takes empty tuples but refuses empty lists.
    return cp.tensordot(x1, x2, (axes1, axes2))


def _as_complex(x: Native) -> Native:
    """CuPy's results are real for empty real input."""
    return x.astype(dtypes.complex_of(x.dtype), copy=False)


declare.kernels(
    _eig=lambda x: tuple(map(_as_complex, cp.linalg.eig(x))),
    _eigvals=lambda x: _as_complex(cp.linalg.eigvals(x)),
)


@declare.kernel
def _solve(x1: Native, x2: Native) -> Native:
    stack = broadcast_shapes(x1.shape[:-2], x2.shape[:-2])  # CuPy does not broadcast them
    return cp.linalg.solve(*[cp.broadcast_to(x, (*stack, *x.shape[-2:])) for x in (x1, x2)])
