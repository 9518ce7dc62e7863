"""MLX's decompositions on its CPU stream, with the derivatives and vmap rules that they lack.

Each takes stacks of matrices that are not empty, and gives a tuple.
"""

from __future__ import annotations

from collections.abc import Callable

import mlx.core as mx

from ..._core.types import Native
from .rules import Arrays, decomposition


def adjoint(x: Native) -> Native:
    return mx.conj(mx.swapaxes(x, -1, -2))


def diagonal(x: Native) -> Native:
    """The main diagonal. mx.diagonal is a gather, whose derivative is a scatter."""
    size = min(x.shape[-2:])
    return mx.flatten(x[..., :size, :size], -2)[..., :: size + 1]


def _identity(size: int) -> Native:
    return mx.arange(size)[:, None] == mx.arange(size)


def _inverted(x: Native) -> Native:
    """1 / x, or 0 at 0, where singular vectors and eigenvectors have no derivative."""
    return mx.where(x == 0, 0, 1 / mx.where(x == 0, 1, x))


def _inverse_gaps(values: Native) -> Native:
    return _inverted(values[..., None, :] - values[..., :, None])


def _completed(basis: Native, tangent: Native) -> Native:
    """The tangent of a whole orthonormal basis, from that of its first columns."""
    known = tangent.shape[-1]
    if known == basis.shape[-1]:
        return tangent
    rest = -basis[..., :known] @ (adjoint(tangent) @ basis[..., known:])
    return mx.concatenate([tangent, rest], axis=-1)


def embedded(z: Native) -> Native:
    """The real matrix that acts as `z` does. Each a + bj becomes the block [[a, -b], [b, a]]."""
    a, b = mx.real(z), mx.imag(z)
    blocks = mx.stack([mx.stack([a, -b], axis=-1), mx.stack([b, a], axis=-1)], axis=-3)
    return blocks.reshape(*z.shape[:-2], 2 * z.shape[-2], 2 * z.shape[-1])


def extracted(x: Native) -> Native:
    """The inverse of `embedded`."""
    return x[..., ::2, ::2] + 1j * x[..., 1::2, ::2]


def inverse(x: Native) -> Native:
    return extracted(*_inv(embedded(x))) if x.dtype == mx.complex64 else _inv(x)[0]


_inv = decomposition(mx.linalg.inv, lambda x, y, dx: (-y @ dx @ y,))
solve = decomposition(mx.linalg.solve, lambda a, b, x, da, db: (inverse(a) @ (db - da @ x),))


def _cholesky_derivative(x: Native, lower: Native, dx: Native) -> Arrays:
    undo = inverse(lower)
    inner = undo @ ((dx + adjoint(dx)) / 2) @ adjoint(undo)
    return (lower @ (mx.tril(inner) + mx.tril(inner, -1)) / 2,)


cholesky = decomposition(mx.linalg.cholesky, _cholesky_derivative)


def _pivots(x: Native) -> tuple[Native, Native]:
    """The sign of an LU factorisation's permutation, and its diagonal."""
    factors, swaps = mx.linalg.lu_factor(x)
    count = mx.sum(swaps != mx.arange(x.shape[-1]), axis=-1)
    return (1 - 2 * (count % 2)).astype(x.dtype), diagonal(factors)


def _det(x: Native) -> Native:
    sign, pivots = _pivots(x)
    return sign * mx.prod(pivots, axis=-1)


def _det_derivative(x: Native, value: Native, dx: Native) -> Arrays:
    # The cofactors come from the SVD, because a singular matrix has them too.
    u, s, vh = svd(x)
    others = mx.prod(mx.where(_identity(s.shape[-1]), 1, s[..., None, :]), axis=-1)
    sign = mx.stop_gradient(det(u @ vh)[0])
    return (sign * mx.sum(((u * others[..., None, :]) @ vh) * dx, axis=(-2, -1)),)


def _slogdet(x: Native) -> Arrays:
    sign, pivots = _pivots(x)
    signs = mx.where(mx.isnan(pivots), pivots, mx.sign(pivots))
    return sign * mx.prod(signs, axis=-1), mx.sum(mx.log(mx.abs(pivots)), axis=-1)


def _slogdet_derivative(x: Native, sign: Native, log: Native, dx: Native) -> Arrays:
    change = mx.sum(adjoint(inverse(x)) * dx, axis=(-2, -1))
    return change * 0, change


# MLX's own multiply out a small matrix, which can overflow where the logarithm would not.
det = decomposition(_det, _det_derivative)
slogdet = decomposition(_slogdet, _slogdet_derivative)


def _qr_derivative(x: Native, q: Native, r: Native, dx: Native) -> Arrays:
    size = min(x.shape[-2:])
    scaled = dx[..., :size] @ inverse(r[..., :size, :size])
    projected = adjoint(q[..., :size]) @ scaled
    below = mx.tril(projected, -1)
    dq = _completed(q, q[..., :size] @ (below - adjoint(below) - projected) + scaled)
    return dq, mx.triu(adjoint(q) @ (dx - dq @ r))


def _complete_qr(x: Native) -> Arrays:
    """MLX has only the reduced form, which is complete once zero columns make `x` square."""
    rows, columns = x.shape[-2:]
    padding = mx.zeros((*x.shape[:-1], max(rows - columns, 0)), x.dtype)
    q, r = mx.linalg.qr(mx.concatenate([x, padding], axis=-1))
    return q, r[..., :columns]


reduced_qr = decomposition(mx.linalg.qr, _qr_derivative)
complete_qr = decomposition(_complete_qr, _qr_derivative)


def _values_only(
    own: Callable[[Native], Native],
    whole: Callable[[Native], Arrays],
    derivative: Callable[..., Arrays],
    position: int,
) -> Callable[..., Arrays]:
    """One result of the decomposition `whole`. Only its derivative needs the others."""
    return decomposition(own, lambda x, values, dx: (derivative(x, *whole(x), dx)[position],))


def _eigh_derivative(x: Native, values: Native, vectors: Native, dx: Native) -> Arrays:
    inner = adjoint(vectors) @ ((dx + adjoint(dx)) / 2) @ vectors
    return mx.real(diagonal(inner)), vectors @ (inner * _inverse_gaps(values))


def _eig(x: Native) -> Arrays:
    values, vectors = mx.linalg.eig(x)
    if x.dtype != mx.complex64:
        return values, vectors

    def residual(vectors: Native) -> Native:
        errors = mx.abs(x @ vectors - vectors * values[..., None, :])
        return mx.max(errors, axis=(-2, -1), keepdims=True)

    # MLX 0.32 gives a complex matrix's eigenvectors conjugated. This stays right once it does not.
    mirrored = mx.conj(vectors)
    return values, mx.where(residual(mirrored) < residual(vectors), mirrored, vectors)


def _eig_derivative(x: Native, values: Native, vectors: Native, dx: Native) -> Arrays:
    inner = inverse(vectors) @ dx.astype(mx.complex64) @ vectors
    moved = vectors @ (inner * _inverse_gaps(values))
    growth = mx.real(mx.sum(mx.conj(vectors) * moved, axis=-2, keepdims=True))
    return diagonal(inner), moved - vectors * growth


eigh = decomposition(mx.linalg.eigh, _eigh_derivative)
eig = decomposition(_eig, _eig_derivative)
eigvalsh = _values_only(mx.linalg.eigvalsh, eigh, _eigh_derivative, 0)
eigvals = _values_only(mx.linalg.eigvals, eig, _eig_derivative, 0)


def _reduced_svd(x: Native) -> Arrays:
    rows, columns = x.shape[-2:]
    if rows == columns or x.dtype == mx.complex64:
        u, s, vh = mx.linalg.svd(x)
        return u[..., : s.shape[-1]], s, vh[..., : s.shape[-1], :]
    if rows < columns:
        v, s, uh = _reduced_svd(adjoint(x))
        return adjoint(uh), s, adjoint(v)
    # MLX has only the full form, whose U would take rows * rows memory.
    q, r = mx.linalg.qr(x)
    u, s, vh = mx.linalg.svd(r)
    return q @ u, s, vh


def _svd_derivative(x: Native, full_u: Native, s: Native, full_vh: Native, dx: Native) -> Arrays:
    size, row = s.shape[-1], s[..., None, :]
    u, v = full_u[..., :size], adjoint(full_vh)[..., :size]
    inner = adjoint(u) @ dx @ v
    # Each of u and v turns by the sum or the difference of these two.
    together = (inner + adjoint(inner)) / 2 * _inverse_gaps(s)
    apart = (inner - adjoint(inner)) / 2 * _inverted(row + s[..., :, None])
    du, dv = u @ (together + apart), v @ (together - apart)
    if x.shape[-2] > size:
        du = du + (dx @ v - u @ inner) * _inverted(row)
    if x.shape[-1] > size:
        dv = dv + (adjoint(dx) @ u - v @ adjoint(inner)) * _inverted(row)
    dv = _completed(adjoint(full_vh), dv)
    return _completed(full_u, du), mx.real(diagonal(inner)), adjoint(dv)


svd = decomposition(mx.linalg.svd, _svd_derivative)
reduced_svd = decomposition(_reduced_svd, _svd_derivative)
svdvals = _values_only(
    lambda x: mx.linalg.svd(x, compute_uv=False), reduced_svd, _svd_derivative, 1
)
