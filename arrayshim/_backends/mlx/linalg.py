"""The linear algebra extension on MLX."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal

import mlx.core as mx

from ..._core.types import DType, EigResult, Native, QRResult, SlogdetResult, SVDResult
from ..._formulas.linalg import LinearAlgebra
from ..._formulas.products import Products
from . import lapack as _lapack
from .backend import backend, dtypes
from .elementwise import hypot, sign
from .lapack import adjoint, embedded, extracted
from .manipulation import matrix_transpose as matrix_transpose
from .products import matmul as matmul
from .products import tensordot as tensordot
from .products import vecdot as vecdot
from .rules import Arrays

_linalg, _products = LinearAlgebra(backend), Products(backend)

cross = _products.cross
diagonal = _linalg.diagonal
matrix_norm = _linalg.matrix_norm
matrix_power = _linalg.matrix_power
matrix_rank = _linalg.matrix_rank
outer = _products.outer
pinv = _linalg.pinv
trace = _linalg.trace
vector_norm = _linalg.vector_norm


def _operand(function: str, x: Native, *, square: bool = True) -> Native:
    """`x`, checked and in a dtype that LAPACK has."""
    (_linalg.require_square if square else _linalg.require_matrices)(function, x)
    return x.astype(dtypes.result_type(dtypes.floating(x.dtype), mx.float32))


def _like(x: Native, *results: Native) -> list[Native]:
    """Real results go back to half precision, if `x` has it."""
    is_half = x.dtype in dtypes.half
    return [r.astype(x.dtype) if is_half and r.dtype == mx.float32 else r for r in results]


def _zeros(x: Native, dtype: DType, *core: int) -> Native:
    return mx.zeros((*x.shape[:-2], *core), dtype)


def _identities(x: Native, rows: int, columns: int) -> Native:
    return _zeros(x, x.dtype, rows, columns) + backend.xp.eye(rows, columns, dtype=x.dtype)


def cholesky(x: Native, /, *, upper: bool = False) -> Native:
    """The Cholesky factor, or NaN for a matrix that is not positive definite."""
    a = _operand("cholesky", x)
    if a.size == 0:
        return _like(x, a)[0]
    a = adjoint(a) if upper else a
    is_complex = a.dtype == mx.complex64
    (lower,) = _lapack.cholesky(embedded(a) if is_complex else a)
    # MLX ignores LAPACK's verdict, but the pivot that failed is left on the diagonal.
    succeeded = mx.all(mx.stop_gradient(_lapack.diagonal(lower)) > 0, axis=-1)
    lower = mx.where(succeeded[..., None, None], lower, math.nan)
    lower = extracted(lower) if is_complex else lower
    return _like(x, adjoint(lower) if upper else lower)[0]


def inv(x: Native, /) -> Native:
    """The inverse. Evaluating it raises if a matrix is singular."""
    a = _operand("inv", x)
    return _like(x, _lapack.inverse(a) if a.size else a)[0]


def solve(x1: Native, x2: Native, /) -> Native:
    """The solution of `x1 @ result = x2`. Evaluating it raises if a matrix is singular."""
    x1, x2 = _linalg.promote(x1, x2, floating=True)
    if x2.ndim == 1:
        return solve(x1, x2[:, None])[..., 0]
    a, b = _operand("solve", x1), _operand("solve", x2, square=False)
    _products.require_same_size("solve", a.shape[-1], b.shape[-2])
    batch = mx.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    a, b = [mx.broadcast_to(one, (*batch, *one.shape[-2:])) for one in (a, b)]
    if b.size == 0:
        return _like(x1, b)[0]
    if a.dtype == mx.complex64:
        return extracted(*_lapack.solve(embedded(a), embedded(b)))
    return _like(x1, *_lapack.solve(a, b))[0]


def _reflected(z: Native) -> tuple[list[Native], Native]:
    """The unit normals of the reflections that make a complex matrix triangular, and that matrix.

    MLX factors only real matrices, and `embedded` will not do for one of less than full rank.
    """
    rows, columns = z.shape[-2:]
    place, normals = mx.arange(rows)[:, None], []
    for k in range(min(rows - 1, columns)):
        column = mx.where(place >= k, z[..., k : k + 1], 0)
        scale = mx.stop_gradient(mx.max(mx.abs(column), axis=-2, keepdims=True))
        column = mx.where(scale == 0, place == k, column / mx.where(scale == 0, 1, scale))
        head = column[..., k : k + 1, :]
        length = vector_norm(column, axis=-2, keepdims=True)
        normal = column + (place == k) * length * mx.where(head == 0, 1, sign(head))
        normals.append(normal / vector_norm(normal, axis=-2, keepdims=True))
        z = _reflect(normals[-1], z)
    return normals, mx.triu(z)


def _reflect(normal: Native, z: Native) -> Native:
    return z - (2 * normal) * (adjoint(normal) @ z)


def qr(x: Native, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """An orthonormal Q and an upper triangular R whose product is `x`."""
    if mode not in ("reduced", "complete"):
        raise ValueError(f"qr() needs mode 'reduced' or 'complete', not {mode!r}.")
    a = _operand("qr", x, square=False)
    rows, columns = a.shape[-2:]
    size = rows if mode == "complete" else min(rows, columns)
    if a.size == 0:
        q, r = _identities(a, rows, size), _zeros(a, a.dtype, size, columns)
    elif a.dtype == mx.complex64:
        normals, r = _reflected(a)
        q, r = _identities(a, rows, size), r[..., :size, :]
        for normal in reversed(normals):
            q = _reflect(normal, q)
    else:
        q, r = _lapack.complete_qr(a) if mode == "complete" else _lapack.reduced_qr(a)
    return QRResult(*_like(x, q, r))


def _complex_pivots(z: Native) -> tuple[int, Native]:
    """A sign and the numbers whose product with it is the determinant."""
    normals, triangular = _reflected(z)
    return (-1) ** len(normals), _lapack.diagonal(triangular)


def det(x: Native, /) -> Native:
    """The determinant."""
    a = _operand("det", x)
    if a.size == 0:
        return _like(x, _zeros(a, a.dtype) + 1)[0]
    if a.dtype == mx.complex64:
        parity, pivots = _complex_pivots(a)
        return parity * mx.prod(pivots, axis=-1)
    return _like(x, *_lapack.det(a))[0]


def slogdet(x: Native, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its magnitude."""
    a = _operand("slogdet", x)
    if a.size == 0:
        return SlogdetResult(*_like(x, det(a), _zeros(a, dtypes.real_of(a.dtype))))
    if a.dtype == mx.complex64:
        parity, pivots = _complex_pivots(a)
        sizes = hypot(mx.real(pivots), mx.imag(pivots))
        return SlogdetResult(parity * mx.prod(sign(pivots), -1), mx.sum(mx.log(sizes), -1))
    return SlogdetResult(*_like(x, *_lapack.slogdet(a)))


def _eigen(function: str, own: Callable[[Native], Arrays], x: Native) -> list[Native]:
    """The values and, if `own` gives them, the vectors."""
    a = _operand(function, x)
    if a.size:
        return _like(x, *_linalg.on_finite(own, a))  # on a NaN, LAPACK ends the process
    if function.endswith("h"):
        return _like(x, _zeros(a, dtypes.real_of(a.dtype), a.shape[-1]), a)
    return [_zeros(a, mx.complex64, a.shape[-1]), a.astype(mx.complex64)]


def eig(x: Native, /) -> EigResult:
    """The eigenvalues and eigenvectors, always complex64."""
    return EigResult(*_eigen("eig", _lapack.eig, x))


def eigh(x: Native, /) -> EigResult:
    """The ascending eigenvalues and the eigenvectors of a Hermitian matrix."""
    return EigResult(*_eigen("eigh", _lapack.eigh, x))


def eigvals(x: Native, /) -> Native:
    """The eigenvalues, always complex64."""
    return _eigen("eigvals", _lapack.eigvals, x)[0]


def eigvalsh(x: Native, /) -> Native:
    """The ascending eigenvalues of a Hermitian matrix."""
    return _eigen("eigvalsh", _lapack.eigvalsh, x)[0]


def svd(x: Native, /, *, full_matrices: bool = True) -> SVDResult:
    """The singular value decomposition."""
    a = _operand("svd", x, square=False)
    if a.size:
        own = _lapack.svd if full_matrices else _lapack.reduced_svd
        return SVDResult(*_like(x, *_linalg.on_finite(own, a)))  # on an infinity, LAPACK hangs
    rows, columns = a.shape[-2:]
    left, right = (rows, columns) if full_matrices else (min(rows, columns),) * 2
    parts = _identities(a, rows, left), svdvals(a), _identities(a, right, columns)
    return SVDResult(*_like(x, *parts))


def svdvals(x: Native, /) -> Native:
    """The singular values, largest first."""
    a = _operand("svdvals", x, square=False)
    if a.size == 0:
        return _like(x, _zeros(a, dtypes.real_of(a.dtype), min(a.shape[-2:])))[0]
    return _like(x, *_linalg.on_finite(_lapack.svdvals, a))[0]
