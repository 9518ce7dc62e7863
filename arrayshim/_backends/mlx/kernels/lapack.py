"""MLX's decompositions on its CPU stream, with the derivatives and vmap rules that they lack.

Each takes stacks of matrices that are not empty, and gives a tuple.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._core.types import Native
from ...._formulas.matrix_derivatives import MatrixDerivatives
from ..backend import backend
from ..support.rules import Arrays, as_tuple, decomposition
from ..support.summation import LONGEST_RUN
from . import reflections

rules = MatrixDerivatives(backend)


def adjoint(x: Native) -> Native:
    return mx.conj(mx.swapaxes(x, -1, -2))


def diagonal(x: Native) -> Native:
    """The main diagonal. mx.diagonal is a gather, whose derivative is a scatter."""
    size = min(x.shape[-2:])
    return mx.flatten(x[..., :size, :size], -2)[..., :: size + 1]


def identity(size: int) -> Native:
    return mx.arange(size)[:, None] == mx.arange(size)


def _without_drift(own: Callable[[Native], Any]) -> Callable[[Native], Any]:
    """In double precision, if the sums along a side would drift in single."""

    def function(x: Native) -> Any:
        if x.dtype != mx.float32 or max(x.shape[-2:]) <= LONGEST_RUN:
            return own(x)
        return [part.astype(x.dtype) for part in as_tuple(own(x.astype(mx.float64)))]

    return function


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


def _unless_singular(own: Callable[..., Native], factored: Native, *inputs: Native) -> Native:
    """NaN where the first input is singular. MLX would raise on a thread of its own, and can hang.

    `factored` is that input or its transpose, whichever `own` takes the LU factors of.
    """
    x, *others = inputs
    is_regular = mx.all(diagonal(mx.linalg.lu_factor(factored)[0]), -1)[..., None, None]
    result = own(mx.where(is_regular, x, identity(x.shape[-1])), *others)
    return mx.where(is_regular, result, math.nan)


_inv = decomposition(
    lambda x: _unless_singular(mx.linalg.inv, mx.swapaxes(x, -1, -2), x), rules.inv
)
solve = decomposition(lambda a, b: _unless_singular(mx.linalg.solve, a, a, b), rules.solve)
cholesky = decomposition(mx.linalg.cholesky, rules.cholesky)


def _complete_qr(x: Native) -> Arrays:
    """MLX has only the reduced form, which is complete once zero columns make `x` square."""
    rows, columns = x.shape[-2:]
    padding = mx.zeros((*x.shape[:-1], max(rows - columns, 0)), x.dtype)
    q, r = mx.linalg.qr(mx.concatenate([x, padding], axis=-1))
    return q, r[..., :columns]


reduced_qr = decomposition(_without_drift(mx.linalg.qr), rules.qr)
complete_qr = decomposition(_without_drift(_complete_qr), rules.qr)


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


eigh = decomposition(mx.linalg.eigh, rules.eigh)
eig = decomposition(_eig, rules.eig)
eigvalsh = decomposition(mx.linalg.eigvalsh, rules.eigvalsh)
eigvals = decomposition(mx.linalg.eigvals, rules.eigvals)


def _is_slender(x: Native) -> bool:
    """Whether to reflect a complex matrix to a square one, which takes a step for each column."""
    short, long = sorted(x.shape[-2:])
    return x.dtype == mx.complex64 and long >= max(512, 16 * short)


def _reduced_svd(x: Native) -> Arrays:
    rows, columns = x.shape[-2:]
    if rows == columns or (x.dtype == mx.complex64 and not _is_slender(x)):
        u, s, vh = mx.linalg.svd(x)
        return u[..., : s.shape[-1]], s, vh[..., : s.shape[-1], :]
    if rows < columns:
        v, s, uh = _reduced_svd(adjoint(x))
        return adjoint(uh), s, adjoint(v)
    # MLX has only the full form, whose U would take rows * rows memory.
    q, r = reflections.qr(x, columns) if x.dtype == mx.complex64 else mx.linalg.qr(x)
    u, s, vh = mx.linalg.svd(r)
    return q @ u, s, vh


def _svdvals(x: Native) -> Native:
    if _is_slender(x):  # LAPACK's sums would drift
        triangular = reflections.triangulated(x if x.shape[-2] > x.shape[-1] else adjoint(x))[1]
        x = triangular[..., : triangular.shape[-1], :]
    return mx.linalg.svd(x, compute_uv=False)


svd = decomposition(_without_drift(mx.linalg.svd), rules.svd)
reduced_svd = decomposition(_without_drift(_reduced_svd), rules.svd)
svdvals = decomposition(_without_drift(_svdvals), rules.svdvals)
