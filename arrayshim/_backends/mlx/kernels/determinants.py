"""Determinants that stay in range, with derivatives that hold at singular matrices too."""

from __future__ import annotations

import mlx.core as mx

from ...._core.types import Native
from ...._formulas.determinants import Determinants
from ...._formulas.matrices import Matrices
from ..backend import backend
from ..support.rules import Arrays, decomposition
from . import lapack, reflections
from .lapack import adjoint, diagonal, identity
from .running import products_of_others

_shared, _on_finite = Determinants(backend), Matrices(backend).on_finite


def _pivots(x: Native) -> tuple[Native, Native]:
    """A sign, and the numbers whose product with it is the determinant."""
    if x.dtype == mx.complex64:
        normals, triangular = reflections.triangulated(x)
        return mx.array((-1) ** len(normals), x.dtype), diagonal(triangular)
    factors, swaps = mx.linalg.lu_factor(x)
    count = mx.sum(swaps != mx.arange(x.shape[-1]), axis=-1)
    return (1 - 2 * (count % 2)).astype(x.dtype), diagonal(factors)


def _det(x: Native) -> Native:
    sign, pivots = _pivots(x)
    if x.dtype == mx.float32 and x.shape[-1] <= 7:  # so few cannot leave the range of float64
        return sign * mx.prod(pivots.astype(mx.float64), axis=-1).astype(x.dtype)
    return sign * _shared.product(pivots)


def _trace_of_product(a: Native, b: Native) -> Native:
    return mx.sum(mx.swapaxes(a, -1, -2) * b, axis=(-2, -1))


def _rotated(u: Native, vh: Native, adjugate: Native) -> Native:
    """The adjugate of `u @ x @ vh` from that of `x`, for unitary factors."""
    return det(u @ vh)[0][..., None, None] * (adjoint(vh) @ adjugate @ adjoint(u))


def _adjugate(x: Native) -> Native:
    u, s, vh = _on_finite(lapack.svd, x)
    return _rotated(u, vh, mx.where(identity(s.shape[-1]), products_of_others(s)[..., None, :], 0))


def _adjugate_derivative(x: Native, adjugate: Native, dx: Native) -> Arrays:
    # It has a rule of its own, since singular vectors have no derivative at repeated values.
    u, s, vh = _on_finite(lapack.svd, x)
    is_diagonal, inner = identity(s.shape[-1]), adjoint(u) @ dx @ adjoint(vh)
    but_two = mx.where(
        is_diagonal, 0, products_of_others(mx.where(is_diagonal, 1, s[..., None, :]))
    )
    grown = mx.sum(but_two * diagonal(inner)[..., None, :], axis=-1, keepdims=True)
    return (_rotated(u, vh, mx.where(is_diagonal, grown, -but_two * inner)),)


def _slogdet(x: Native) -> Arrays:
    sign, pivots = _pivots(x)
    signs, logarithm = _shared.from_pivots(pivots)
    return sign * signs, logarithm


def _slogdet_derivative(x: Native, sign: Native, log: Native, dx: Native) -> Arrays:
    change = _trace_of_product(lapack.inverse(x), dx)
    turn = 1j * sign * mx.imag(change) if x.dtype == mx.complex64 else change * 0
    return turn, mx.real(change)


_adjugated = decomposition(_adjugate, _adjugate_derivative)
# MLX's own multiply out a small matrix, which can overflow where the logarithm would not.
det = decomposition(_det, lambda x, value, dx: (_trace_of_product(_adjugated(x)[0], dx),))
slogdet = decomposition(_slogdet, _slogdet_derivative)
