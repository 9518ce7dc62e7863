"""The decompositions, on what MLX's own refuse too: empty matrices, and complex ones."""

from __future__ import annotations

import math
from collections.abc import Callable

import mlx.core as mx

from ..._core.types import DType, Native
from ..._formulas.matrices import Matrices
from . import lapack
from .backend import backend, declare, dtypes
from .lapack import adjoint, embedded, extracted
from .rules import Arrays

_xp = backend.xp
# On a NaN, LAPACK's eigenvalue routines end the process. On an infinity, its SVD hangs.
_on_finite = Matrices(backend).on_finite


def _zeros(x: Native, dtype: DType, *core: int) -> Native:
    return mx.zeros((*x.shape[:-2], *core), dtype)


def _identities(x: Native, rows: int, columns: int) -> Native:
    return _zeros(x, x.dtype, rows, columns) + _xp.eye(rows, columns, dtype=x.dtype)


@declare.kernel
def _cholesky(x: Native) -> Native:
    if x.size == 0:
        return x.astype(x.dtype)
    is_complex = x.dtype == mx.complex64
    (lower,) = lapack.cholesky(embedded(x) if is_complex else x)
    # MLX ignores LAPACK's verdict, but the pivot that failed is left on the diagonal.
    succeeded = mx.all(mx.stop_gradient(lapack.diagonal(lower)) > 0, axis=-1)
    lower = mx.where(succeeded[..., None, None], lower, math.nan)
    return extracted(lower) if is_complex else lower


@declare.kernel
def _inv(x: Native) -> Native:
    return lapack.inverse(x) if x.size else x.astype(x.dtype)


@declare.kernel
def _solve(x1: Native, x2: Native) -> Native:
    batch = mx.broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
    a, b = [mx.broadcast_to(x, (*batch, *x.shape[-2:])) for x in (x1, x2)]
    if b.size == 0:
        return b
    if a.dtype == mx.complex64:
        return extracted(*lapack.solve(embedded(a), embedded(b)))
    return lapack.solve(a, b)[0]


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
        length = _xp.linalg.vector_norm(column, axis=-2, keepdims=True)
        normal = column + (place == k) * length * mx.where(head == 0, 1, _xp.sign(head))
        normals.append(normal / _xp.linalg.vector_norm(normal, axis=-2, keepdims=True))
        z = _reflect(normals[-1], z)
    return normals, mx.triu(z)


def _reflect(normal: Native, z: Native) -> Native:
    return z - (2 * normal) * (adjoint(normal) @ z)


@declare.kernel
def _qr(x: Native, mode: str) -> Arrays:
    rows, columns = x.shape[-2:]
    size = rows if mode == "complete" else min(rows, columns)
    if x.size == 0:
        return _identities(x, rows, size), _zeros(x, x.dtype, size, columns)
    if x.dtype != mx.complex64:
        return lapack.complete_qr(x) if mode == "complete" else lapack.reduced_qr(x)
    normals, r = _reflected(x)
    q = _identities(x, rows, size)
    for normal in reversed(normals):
        q = _reflect(normal, q)
    return q, r[..., :size, :]


def _complex_pivots(z: Native) -> tuple[int, Native]:
    """A sign and the numbers whose product with it is the determinant."""
    normals, triangular = _reflected(z)
    return (-1) ** len(normals), lapack.diagonal(triangular)


@declare.kernel
def _det(x: Native) -> Native:
    if x.size == 0:
        return _zeros(x, x.dtype) + 1
    if x.dtype != mx.complex64:
        return lapack.det(x)[0]
    parity, pivots = _complex_pivots(x)
    return parity * mx.prod(pivots, axis=-1)


@declare.kernel
def _slogdet(x: Native) -> Arrays:
    if x.size == 0:
        return _det(x), _zeros(x, dtypes.real_of(x.dtype))
    if x.dtype != mx.complex64:
        return lapack.slogdet(x)
    parity, pivots = _complex_pivots(x)
    sizes = _xp.hypot(mx.real(pivots), mx.imag(pivots))
    return parity * mx.prod(_xp.sign(pivots), -1), mx.sum(mx.log(sizes), -1)


@declare.kernel
def _eig(x: Native) -> Arrays:
    if x.size == 0:
        return _zeros(x, mx.complex64, x.shape[-1]), x.astype(mx.complex64)
    return _on_finite(lapack.eig, x)


@declare.kernel
def _eigh(x: Native) -> Arrays:
    if x.size == 0:
        return _zeros(x, dtypes.real_of(x.dtype), x.shape[-1]), x.astype(x.dtype)
    return _on_finite(lapack.eigh, x)


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> Arrays:
    if x.size:
        return _on_finite(lapack.svd if full_matrices else lapack.reduced_svd, x)
    rows, columns = x.shape[-2:]
    size = min(rows, columns)
    left, right = (rows, columns) if full_matrices else (size, size)
    values = _zeros(x, dtypes.real_of(x.dtype), size)
    return _identities(x, rows, left), values, _identities(x, right, columns)


def _values_only(name: str, own: Callable[[Native], Arrays]) -> Callable[[Native], Native]:
    from_whole = declare.default(name)
    return lambda x: _on_finite(own, x)[0] if x.size else from_whole(x)


declare.kernels(
    _eigvals=_values_only("_eigvals", lapack.eigvals),
    _eigvalsh=_values_only("_eigvalsh", lapack.eigvalsh),
    _svdvals=_values_only("_svdvals", lapack.svdvals),
)
