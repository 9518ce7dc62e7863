"""The decompositions, on what MLX's own refuse too: empty matrices, and complex ones."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._core.types import DType, Native
from ...._formulas.matrices import Matrices
from ..backend import backend, declare, dtypes
from ..support.rules import Arrays, with_derivative
from ..support.tracing import is_shapeless, is_traced
from . import determinants, lapack, reflections
from .lapack import embedded, extracted

_xp = backend.xp
# On a NaN, LAPACK's eigenvalue routines end the process. On an infinity, its SVD hangs.
_on_finite = Matrices(backend).on_finite
_gathered_diagonal = declare.default("_diagonal")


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
    backend.require_room((*batch, *x1.shape[-2:]), x1.dtype)
    a, b = [mx.broadcast_to(x, (*batch, *x.shape[-2:])) for x in (x1, x2)]
    if b.size == 0:
        return b
    if a.dtype == mx.complex64:
        return extracted(*lapack.solve(embedded(a), embedded(b)))
    return lapack.solve(a, b)[0]


@declare.kernel
def _qr(x: Native, mode: str) -> Arrays:
    rows, columns = x.shape[-2:]
    size = rows if mode == "complete" else min(rows, columns)
    if x.size == 0:
        return _identities(x, rows, size), _zeros(x, x.dtype, size, columns)
    if x.dtype != mx.complex64:
        return lapack.complete_qr(x) if mode == "complete" else lapack.reduced_qr(x)
    return reflections.qr(x, size)


@declare.kernel
def _det(x: Native) -> Native:
    return determinants.det(x)[0] if x.size else _zeros(x, x.dtype) + 1


@declare.kernel
def _slogdet(x: Native) -> Arrays:
    return determinants.slogdet(x) if x.size else (_det(x), _zeros(x, dtypes.real_of(x.dtype)))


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


_pinv_by_svd = declare.default("_pinv")
_ruled_pinv = with_derivative(_pinv_by_svd, lambda x, _, y, dx, __: lapack.rules.pinv(x, y, dx))


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    if not x.size or not is_traced(x):
        return _pinv_by_svd(x, rtol)
    rtol = mx.stop_gradient(_xp.asarray(rtol, dtype=dtypes.real_of(x.dtype)))
    stack = mx.broadcast_shapes(x.shape[:-2], rtol.shape)
    return _ruled_pinv(mx.broadcast_to(x, (*stack, *x.shape[-2:])), mx.broadcast_to(rtol, stack))[0]


@declare.kernel
def _diagonal(x: Native, offset: int) -> Native:
    if offset == 0 and x.size and not is_shapeless():
        return lapack.diagonal(x)
    return _gathered_diagonal(x, offset)
