"""Linear algebra."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ..._core.types import Native
from ..._formulas.matrices import Matrices
from .backend import backend, declare, dtypes, portable, xp
from .shape import broadcast, common_sizes, sizes_of
from .tensors import ops

Pair = tuple[Native, Native]

_on_finite = Matrices(backend).on_finite
_WITH_MATMUL = dtypes.inexact | dtypes.among("int32", "int64")

declare.kernels(_det=lambda x: tf.linalg.det(x), _inv=lambda x: tf.linalg.inv(x))


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    if x1.dtype not in _WITH_MATMUL:  # wrapping round in 64 bits leaves the low bits right
        return portable.cast(_matmul(tf.cast(x1, tf.int64), tf.cast(x2, tf.int64)), x1.dtype)
    if x2.ndim == 1:
        return tf.squeeze(_matmul(x1, tf.expand_dims(x2, 1)), -1)
    if x1.ndim == 1:
        return tf.squeeze(_matmul(tf.expand_dims(x1, 0), x2), -2)
    return tf.linalg.matmul(x1, x2)


@declare.kernel
def _diagonal(x: Native, offset: int) -> Native:
    # TensorFlow's own offset raises if it is outside the matrix.
    corner = slice(max(-offset, 0), None), slice(max(offset, 0), None)
    x = backend.get_item(x, (*[slice(None)] * (x.ndim - 2), *corner))
    padding = backend.scalar(False, x.dtype, x)
    return ops.MatrixDiagPartV3(input=x, k=0, padding_value=padding)


@declare.kernel
def _cholesky(x: Native) -> Native:
    # If `x` is not positive definite, TensorFlow leaves the other triangle uninitialised.
    return tf.linalg.band_part(tf.linalg.cholesky(x), -1, 0)


@tf.custom_gradient
def _complex_slogdet(x: Native) -> Any:
    """TensorFlow gives a complex logarithm, and leaves the sign out of the gradient."""
    sign, logarithm = tf.linalg.slogdet(x)

    def gradient(for_sign: Native, for_logarithm: Native) -> Native:
        weight = tf.complex(for_logarithm, tf.math.imag(for_sign * tf.math.conj(sign)))
        return xp.expand_dims(weight, (-2, -1)) * tf.linalg.inv(x, adjoint=True)

    return (sign, tf.math.real(logarithm)), gradient


@declare.kernel
def _slogdet(x: Native) -> Pair:
    return (_complex_slogdet if x.dtype.is_complex else tf.linalg.slogdet)(x)


@declare.kernel
def _solve(x1: Native, x2: Native) -> Native:
    batch = common_sizes(sizes_of(x1)[:-2], sizes_of(x2)[:-2])  # TensorFlow does not broadcast
    return tf.linalg.solve(*[broadcast(x, (*batch, *sizes_of(x)[-2:])) for x in (x1, x2)])


def _scale(x: Native, axes: tuple[int, ...]) -> Native:
    """A power of two near the largest size along some axes.

    Eigen's Householder reflections square the elements, and overflow or underflow unless
    these are divided by it first.
    """
    size = tf.reduce_max(xp.abs(tf.stop_gradient(x)), axes, keepdims=True)
    exponent = xp.floor(xp.log2(xp.where(xp.greater(size, 0), size, 1.0)))
    limit = -math.log2(dtypes.finfo(x).smallest_normal)
    return xp.pow(2.0, xp.clip(exponent, -limit, limit))


@declare.kernel
def _qr(x: Native, mode: str) -> Pair:
    scale = _scale(x, (-2,))
    q, r = tf.linalg.qr(xp.multiply(x, 1 / scale), full_matrices=mode == "complete")
    return q, xp.multiply(r, scale)


@declare.kernel
def _eig(x: Native) -> Pair:
    scale = _scale(x, (-2, -1))
    values, vectors = _on_finite(lambda x: tuple(tf.linalg.eig(x)), xp.multiply(x, 1 / scale))
    return xp.multiply(values, tf.squeeze(scale, -1)), vectors


@declare.kernel
def _eigvals(x: Native) -> Native:
    scale = _scale(x, (-2, -1))
    values = _on_finite(tf.linalg.eigvals, xp.multiply(x, 1 / scale))
    return xp.multiply(values, tf.squeeze(scale, -1))


def _hermitian(decompose: Callable[[Native], Any], x: Native) -> Any:
    """TensorFlow would put the whole gradient into the lower triangle, which is all it reads."""

    def symmetrised(x: Native) -> Any:
        return decompose(portable.with_gradient_of(x, x * 0.5 + portable.adjoint(x) * 0.5))

    return _on_finite(symmetrised, x)


@declare.kernel
def _eigh(x: Native) -> Pair:
    values, vectors = _hermitian(lambda x: tuple(tf.linalg.eigh(x)), x)
    return tf.math.real(values), vectors


@declare.kernel
def _eigvalsh(x: Native) -> Native:
    return tf.math.real(_hermitian(tf.linalg.eigvalsh, x))


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> tuple[Native, Native, Native]:
    values, u, v = _on_finite(tf.linalg.svd, x, full_matrices=full_matrices)
    return u, values, portable.adjoint(v)


@declare.kernel
def _svdvals(x: Native) -> Native:
    return _on_finite(tf.linalg.svd, x, compute_uv=False)
