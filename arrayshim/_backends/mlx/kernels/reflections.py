"""The QR factorisation of complex matrices, by reflections.

MLX factors only real ones, and `lapack.embedded` will not do for one of less than full rank.
"""

from __future__ import annotations

import mlx.core as mx

from ...._core.types import Native
from ..backend import backend

_xp = backend.xp


def _reflect(normal: Native, z: Native) -> Native:
    return z - (2 * normal) * _xp.matmul(mx.conj(mx.swapaxes(normal, -1, -2)), z)


def triangulated(z: Native) -> tuple[list[Native], Native]:
    """The unit normals of the reflections that make `z` triangular, and the matrix that results."""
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


def qr(z: Native, size: int) -> tuple[Native, Native]:
    """The first `size` columns of Q, and as many rows of R."""
    normals, r = triangulated(z)
    q = mx.broadcast_to(_xp.eye(z.shape[-2], size, dtype=z.dtype), (*z.shape[:-1], size))
    for normal in reversed(normals):
        q = _reflect(normal, q)
    return q, r[..., :size, :]
