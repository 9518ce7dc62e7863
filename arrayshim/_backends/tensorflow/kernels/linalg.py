"""Linear algebra."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...._core.types import Native
from ...._formulas.determinants import Determinants
from ...._formulas.matrices import Matrices
from ...._formulas.matrix_derivatives import MatrixDerivatives
from ...._formulas.rules import transposed
from ..backend import backend, declare, dtypes, portable, xp
from ..private import RELEASE, xla_svd
from ..support.gradients import with_gradient
from ..support.shape import broadcast, common_sizes, shape_of, sizes_of
from ..support.tensors import constant, is_compiling, ops
from .sums import SHORT_PRODUCT, SINGLE, in_double, rounds_factors, steady_matmul

Pair = tuple[Native, Native]

_on_finite, _near_one = Matrices(backend).on_finite, portable.near_one
_WITH_MATMUL = dtypes.inexact | dtypes.among("int32", "int64")
_portable_det, _portable_slogdet = declare.default("_det"), declare.default("_slogdet")
_portable_norm, _portable_pinv = declare.default("_vector_norm"), declare.default("_pinv")

_rules = MatrixDerivatives(backend)

declare.kernels(_inv=lambda x: tf.linalg.inv(x))


def _ruled(own: Callable[[Native], Any], rule: Callable[..., Any]) -> Callable[[Native], Any]:
    """TensorFlow's gradients go through the singular vectors, which have none where values repeat.

    They also take a gap below 1e-10 for none, and are wrong at second order for complex matrices.
    """

    def change(tangents: list[Native], result: Any, x: Native) -> list[Native]:
        results = tf.nest.flatten(result)
        return [
            *(map(tf.zeros_like, results) if 0 in shape_of(x) else rule(x, *results, *tangents))
        ]

    def gradient(upstream: Any, result: Any, x: Native) -> Any:
        cotangents = tf.nest.flatten(upstream)
        return transposed(backend.transforms, lambda d: change(d, result, x), [x], cotangents)

    return with_gradient(own, gradient, change)


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    if x1.dtype not in _WITH_MATMUL:  # wrapping round in 64 bits leaves the low bits right
        return portable.cast(_matmul(tf.cast(x1, tf.int64), tf.cast(x2, tf.int64)), x1.dtype)
    if x2.ndim == 1:
        return tf.squeeze(_matmul(x1, tf.expand_dims(x2, 1)), -1)
    if x1.ndim == 1:
        return tf.squeeze(_matmul(tf.expand_dims(x1, 0), x2), -2)
    if rounds_factors(x1):
        return portable.cast(tf.linalg.matmul(in_double(x1), in_double(x2)), x1.dtype)
    if ((size := x1.shape[-1]) is None or size > SHORT_PRODUCT) and x1.dtype in SINGLE:
        return steady_matmul(x1, x2)
    if x1.ndim == x2.ndim == 2:
        return ops.MatMul(a=x1, b=x2)
    return tf.linalg.matmul(x1, x2)


@declare.kernel
def _diagonal(x: Native, offset: int) -> Native:
    # TensorFlow's own offset raises if it is outside the matrix.
    corner = slice(max(-offset, 0), None), slice(max(offset, 0), None)
    x = backend.get_item(x, (*[slice(None)] * (x.ndim - 2), *corner))
    return ops.MatrixDiagPartV3(input=x, k=0, padding_value=constant(0, x.dtype))


@declare.kernel
def _vector_norm(x: Native, axes: tuple[int, ...], keepdims: bool, ord: float) -> Native:
    if ord == 2 and x.dtype == tf.float32 and not is_compiling():  # quicker than scaling
        squares = xp.sum(ops.Square(x=in_double(x)), axis=axes, keepdims=keepdims)
        return ops.Cast(x=portable.root(squares), DstT=x.dtype)
    if ord > 1 and ord != 2:  # these take a maximum, for which an empty axis needs a 0
        for axis in [axis for axis in axes if shape_of(x)[axis] is None]:
            zeros = xp.sum(portable.part(x, axis, slice(0)), axis=axis, keepdims=True)
            x = xp.concat([x, zeros], axis=axis)
    return _portable_norm(x, axes, keepdims, ord)


@declare.kernel
def _cholesky(x: Native) -> Native:
    # If `x` is not positive definite, TensorFlow leaves the other triangle uninitialised.
    return tf.linalg.band_part(tf.linalg.cholesky(x), -1, 0)


def _own_slogdet(x: Native) -> Pair:
    if not is_compiling():
        sign, logarithm = tf.linalg.slogdet(x)
        return sign, tf.math.real(logarithm) if x.dtype.is_complex else logarithm
    if x.dtype.is_complex or RELEASE < (2, 22):  # XLA has no kernel
        return _portable_slogdet(x)
    return tuple(tf.linalg.slogdet(x))


def _own_det(x: Native) -> Native:
    if not is_compiling():
        return ops.MatrixDeterminant(input=x)
    if x.dtype.is_complex:
        return _portable_det(x)
    sign, logarithm = Determinants(backend).slogdet(_own_slogdet, x)  # XLA's squares elements
    return sign * xp.exp(logarithm)


_det, _slogdet = _ruled(_own_det, _rules.det), _ruled(_own_slogdet, _rules.slogdet)
declare.kernels(_det=lambda x: _det(x), _slogdet=lambda x: _slogdet(x))


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    return _ruled(lambda x: _portable_pinv(x, rtol), _rules.pinv)(x)


@declare.kernel
def _solve(x1: Native, x2: Native) -> Native:
    batch = common_sizes(sizes_of(x1)[:-2], sizes_of(x2)[:-2])  # TensorFlow does not broadcast
    return tf.linalg.solve(*[broadcast(x, (*batch, *sizes_of(x)[-2:])) for x in (x1, x2)])


def _steadily(decompose: Callable[..., Any], x: Native, **options: bool) -> Any:
    """Eigen's Householder reflections drift along a long side, as its products do."""
    is_long = any(size is None or size > 4 * SHORT_PRODUCT for size in shape_of(x)[-2:])
    if not (is_long and x.dtype in SINGLE) or is_compiling():
        return decompose(x, **options)
    return tf.nest.map_structure(
        lambda part: xp.astype(part, tf.complex64 if part.dtype.is_complex else tf.float32),
        decompose(in_double(x), **options),
    )


# Householder reflections and XLA's rotations square the elements, which so have to be near 1.
# https://github.com/tensorflow/tensorflow/issues/117807


@declare.kernel
def _qr(x: Native, mode: str) -> Pair:
    x, scale = _near_one(x, (-2,))
    q, r = _steadily(tf.linalg.qr, x, full_matrices=mode == "complete")
    return q, xp.multiply(r, scale)


@declare.kernel
def _eig(x: Native) -> Pair:
    x, scale = _near_one(x, (-2, -1))
    values, vectors = _on_finite(lambda x: tuple(tf.linalg.eig(x)), x)
    return xp.multiply(values, tf.squeeze(scale, -1)), vectors


@declare.kernel
def _eigvals(x: Native) -> Native:
    x, scale = _near_one(x, (-2, -1))
    values = _on_finite(tf.linalg.eigvals, x)
    return xp.multiply(values, tf.squeeze(scale, -1))


def _symmetrised(x: Native) -> Native:
    """For where TensorFlow's own gradient serves, which puts it all into the lower triangle."""
    if tf.executing_eagerly():
        return x
    return portable.with_gradient_of(x, x * 0.5 + portable.adjoint(x) * 0.5)


def _is_cut_short(x: Native) -> bool:
    """XLA's rotations stop at single precision, and only its real SVD can be told otherwise."""
    return x.dtype in (tf.float64, tf.complex128) and is_compiling()


def _eigh_by_svd(x: Native) -> Pair:
    """A shift makes the matrix positive, and so its singular vectors are its eigenvectors."""
    if x.dtype.is_complex:
        raise NotImplementedError(
            "XLA would decompose complex128 to only 6 digits. Use complex64, or do not compile it."
        )
    lower = _symmetrised(x)
    x, scale = _near_one(xp.tril(lower) + portable.adjoint(xp.tril(lower, k=-1)), (-2, -1))
    shift = xp.linalg.matrix_norm(x, keepdims=True) + 1
    vectors = _whole_svd(x + shift * xp.linalg.matrix_power(x, 0))[1]
    values = xp.sum(vectors * (x @ vectors), axis=-2)  # which the shift has not rounded
    order = xp.argsort(values)
    vectors = xp.take_along_axis(vectors, xp.expand_dims(order, -2))
    return xp.take_along_axis(values, order) * tf.squeeze(scale, -1), vectors


def _own_eigh(x: Native) -> Pair:
    if _is_cut_short(x):
        return _eigh_by_svd(x)
    values, vectors = tf.linalg.eigh(_symmetrised(x))
    return tf.math.real(values), vectors


def _own_eigvalsh(x: Native) -> Native:
    if _is_cut_short(x):
        return _eigh_by_svd(x)[0]
    return tf.math.real(tf.linalg.eigvalsh(_symmetrised(x)))


def _whole_svd(x: Native, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    if x.dtype != tf.float64:
        return tf.linalg.svd(x, full_matrices, compute_uv)
    values, u, v = xla_svd(x, max_iter=100, epsilon=1e-15)
    stack, (rows, columns) = x.shape[:-2], x.shape[-2:]
    values = tf.ensure_shape(
        values, [*stack, None if None in (rows, columns) else min(rows, columns)]
    )
    u, v = tf.ensure_shape(u, [*stack, rows, rows]), tf.ensure_shape(v, [*stack, columns, columns])
    if not full_matrices:
        u, v = [portable.part(one, x.ndim - 1, slice(sizes_of(values)[-1])) for one in (u, v)]
    return (values, u, v) if compute_uv else values


def _compiled_svd(x: Native, full_matrices: bool = False, compute_uv: bool = True) -> Any:
    """XLA's makes a square matrix of the longer side, which a QR decomposition first removes."""
    rows, columns = shape_of(x)[-2:]
    if full_matrices or rows is None or columns is None or rows == columns:
        return _whole_svd(x, full_matrices, compute_uv)
    q, r = tf.linalg.qr(x if rows > columns else portable.adjoint(x))
    if not compute_uv:
        return _whole_svd(r, compute_uv=False)
    values, u, v = _whole_svd(r)
    return (values, q @ u, v) if rows > columns else (values, v, q @ u)


def _own_svd(x: Native, **options: bool) -> Any:
    if not is_compiling():
        return _steadily(tf.linalg.svd, x, **options)
    x, scale = _near_one(x, (-2, -1))
    found = _compiled_svd(x, **options)
    scale = tf.squeeze(scale, -1)
    return (found[0] * scale, *found[1:]) if isinstance(found, tuple) else found * scale


@declare.kernel
def _eigh(x: Native) -> Pair:
    return _on_finite(_ruled(_own_eigh, _rules.eigh), x)


@declare.kernel
def _eigvalsh(x: Native) -> Native:
    return _on_finite(_ruled(_own_eigvalsh, _rules.eigvalsh), x)


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> tuple[Native, Native, Native]:
    def own(x: Native) -> tuple[Native, Native, Native]:
        values, u, v = _own_svd(x, full_matrices=full_matrices)
        return u, values, portable.adjoint(v)

    return _on_finite(_ruled(own, _rules.svd), x)


@declare.kernel
def _svdvals(x: Native) -> Native:
    own = functools.partial(_own_svd, compute_uv=False)
    return _on_finite(_ruled(own, _rules.svdvals), x)
