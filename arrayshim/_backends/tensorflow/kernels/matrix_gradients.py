"""Gradients of matrix functions, for `with_gradient`.

TensorFlow's own go through the singular vectors, which have no derivative where values repeat.
They also take a gap below 1e-10 for none, and are wrong at second order for complex matrices.
"""

from __future__ import annotations

import math

import tensorflow as tf

from ...._core.types import Native
from ..backend import portable, xp
from ..support.gradients import unbroadcast, with_gradient
from ..support.shape import shape_of, sizes_of

Pair = tuple[Native, Native]
Triple = tuple[Native, Native, Native]

_adjoint = portable.adjoint


def _row(x: Native) -> Native:
    return xp.expand_dims(x, -2)


def _column(x: Native) -> Native:
    return xp.expand_dims(x, -1)


def _for_each_matrix(x: Native) -> Native:
    return xp.expand_dims(x, (-2, -1))


def _over(x: Native, divisor: Native) -> Native:
    """The quotient by a real divisor, and 0 where that is 0."""
    is_zero = xp.equal(divisor, 0)
    return xp.where(is_zero, 0.0, xp.divide(x, xp.where(is_zero, 1.0, divisor)))


def _skew(x: Native) -> Native:
    return (x - _adjoint(x)) * 0.5


def _plus_diagonal(x: Native, diagonal: Native) -> Native:
    return xp.add(x, tf.linalg.diag(diagonal))


def _thin_svd(x: Native) -> Triple:
    return xp.linalg.svd(x, full_matrices=False)


# Decompositions


def of_eigh(upstream: Pair, result: Pair, x: Native) -> Native:
    (for_values, for_vectors), (values, vectors) = upstream, result
    turns = _over(_skew(_adjoint(vectors) @ for_vectors), _row(values) - _column(values))
    return vectors @ _plus_diagonal(turns, for_values) @ _adjoint(vectors)


def of_eigvalsh(upstream: Native, result: Native, x: Native) -> Native:
    vectors = xp.linalg.eigh(x).eigenvectors
    return xp.multiply(vectors, _row(upstream)) @ _adjoint(vectors)


def of_svdvals(upstream: Native, result: Native, x: Native) -> Native:
    u, _, vh = _thin_svd(x)
    return xp.multiply(u, _row(upstream)) @ vh


def _columns_at(x: Native, count: Native) -> Pair:
    axis = x.ndim - 1
    return portable.part(x, axis, slice(count)), portable.part(x, axis, slice(count, None))


def _out_of_span(vectors: Native, upstream: Native, count: Native) -> Native:
    """The part of the gradient in the first singular vectors that turns them out of their span."""
    vectors, spare = _columns_at(vectors, count)
    upstream, for_spare = _columns_at(upstream, count)
    return (
        upstream
        - vectors @ (_adjoint(vectors) @ upstream)
        - spare @ (_adjoint(for_spare) @ vectors)
    )


def of_svd(upstream: Triple, result: Triple, x: Native) -> Native:
    """The results are in TensorFlow's order: the values, `u` and `v`."""
    values, count = result[0], sizes_of(result[0])[-1]
    u, v, for_u, for_v = [_columns_at(y, count)[0] for y in (*result[1:], *upstream[1:])]
    left, right = _skew(_adjoint(u) @ for_u), _skew(_adjoint(v) @ for_v)
    turns = _over(left + right, _row(values) - _column(values))
    turns += _over(left - right, _row(values) + _column(values))
    total = u @ _plus_diagonal(turns, upstream[0]) @ _adjoint(v)
    rows, columns = shape_of(x)[-2:]
    if rows is None or columns is None or rows > columns:
        total += _over(_out_of_span(result[1], upstream[1], count), _row(values)) @ _adjoint(v)
    if rows is None or columns is None or rows < columns:
        total += u @ _adjoint(_over(_out_of_span(result[2], upstream[2], count), _row(values)))
    return total


# Inverses and determinants


def _of_cut_off(upstream: Native, inverse: Native, x: Native) -> Native:
    """What the singular values that `pinv` drops add to its gradient, if they are not 0."""
    u, values, vh = _thin_svd(x)
    kept = xp.real(xp.linalg.diagonal(vh @ inverse @ u)) * values > 0.5
    pairs, is_mixed = (_row(values), _column(values)), xp.logical_xor(_row(kept), _column(kept))
    large = xp.where(is_mixed, xp.maximum(*pairs), 1.0)
    ratio = xp.where(is_mixed, xp.minimum(*pairs), 0.0) / large
    turned = vh @ upstream @ u
    turned = xp.multiply(turned + xp.multiply(ratio, _adjoint(turned)), ratio / (1 - ratio * ratio))
    return u @ xp.divide(xp.divide(turned, large), large) @ vh


def _at_constant_rank(upstream: Native, inverse: Native, x: Native) -> Native:
    """No product here is square in the number of rows."""
    inverse_h = _adjoint(inverse)
    across = upstream @ inverse_h
    # These two are projected off the columns and off the rows of `x`.
    left = _adjoint(upstream) - x @ _adjoint(across)
    right = _adjoint(across) - _adjoint(across) @ (inverse @ x)
    # Scaling keeps the square of the inverse in range.
    size = tf.stop_gradient(tf.reduce_max(xp.abs(inverse), (-2, -1), keepdims=True))
    return xp.multiply(left, size) @ (_over(inverse, size) @ inverse_h) + inverse_h @ (
        right - across
    )


def of_pinv(upstream: Native, inverse: Native, x: Native) -> Native:
    rows, columns = shape_of(x)[-2:]
    if rows is not None and columns is not None and rows < columns:
        total = _adjoint(_at_constant_rank(*map(_adjoint, (upstream, inverse, x))))
    else:
        total = _at_constant_rank(upstream, inverse, x)
    return unbroadcast(total + _of_cut_off(upstream, inverse, x), x)


def _cofactor_frame(x: Native) -> tuple[Native, Native, Native, Native]:
    u, values, vh = _thin_svd(x)
    return u, values, vh, _for_each_matrix(xp.conj(xp.linalg.det(u @ vh)))


def _products_of_others(x: Native) -> Native:
    before = tf.math.cumprod(x, -1, exclusive=True)
    return before * tf.math.cumprod(x, -1, exclusive=True, reverse=True)


def _conjugate_cofactors(x: Native) -> Native:
    u, values, vh, phase = _cofactor_frame(x)
    return phase * (xp.multiply(u, _row(_products_of_others(values))) @ vh)


def _of_cofactors(upstream: Native, result: Native, x: Native) -> Native:
    u, values, vh, phase = _cofactor_frame(x)
    turned = xp.conj(_adjoint(u) @ upstream @ _adjoint(vh))
    on_diagonal = xp.eye(sizes_of(values)[-1], dtype=xp.bool)
    # At (i, j), the product of all the values but those two.
    minors = _products_of_others(xp.where(on_diagonal, 1.0, _row(values)))
    minors = xp.where(on_diagonal, 0.0, minors)
    diagonal = xp.sum(xp.multiply(minors, _row(xp.linalg.diagonal(turned))), axis=-1)
    inner = _plus_diagonal(-xp.multiply(minors, xp.matrix_transpose(turned)), diagonal)
    return phase * (u @ inner @ vh)


_cofactors = with_gradient(_conjugate_cofactors, _of_cofactors)


def of_det(upstream: Native, result: Native, x: Native) -> Native:
    return _for_each_matrix(upstream) * _cofactors(x)


def of_slogdet(upstream: Pair, result: Pair, x: Native) -> Native:
    """It is NaN for a singular matrix, unless that one's results go unused."""
    (for_sign, weight), (sign, logarithm) = upstream, result
    if x.dtype.is_complex:
        weight = tf.complex(weight, xp.imag(for_sign * xp.conj(sign)))
    weight, is_regular = _for_each_matrix(weight), _for_each_matrix(xp.isfinite(logarithm))
    inverse = xp.linalg.inv(xp.where(is_regular, x, xp.eye(sizes_of(x)[-1], dtype=x.dtype)))
    return xp.where(is_regular | xp.equal(weight, 0), weight * _adjoint(inverse), math.nan)
