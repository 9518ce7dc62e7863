"""The linear algebra extension on TensorFlow."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ..._core.types import EigResult, Native, QRResult, SlogdetResult, SVDResult
from ..._formulas.linalg import LinearAlgebra
from ..._formulas.products import Products
from .backend import backend, dtypes
from .products import matmul as matmul
from .products import matrix_transpose as matrix_transpose
from .products import tensordot as tensordot
from .products import vecdot as vecdot
from .shape import broadcast, common_sizes, shape_of, sizes_of
from .tensors import on_tensors, ops, tensor


class _LinearAlgebra(LinearAlgebra):
    def relative_tolerance(self, x: Native, rtol: float | Native | None) -> float | Native:
        if rtol is None and None in shape_of(x)[-2:]:
            limits = dtypes.finfo(dtypes.floating(x.dtype))
            return tf.cast(tf.reduce_max(tf.shape(x)[-2:]), limits.dtype) * limits.eps
        return super().relative_tolerance(x, rtol)


_linalg, _products = _LinearAlgebra(backend), Products(backend)

cross = on_tensors(_products.cross)
matrix_norm = on_tensors(_linalg.matrix_norm)
matrix_power = on_tensors(_linalg.matrix_power)
matrix_rank = on_tensors(_linalg.matrix_rank)
outer = on_tensors(_products.outer)
pinv = on_tensors(_linalg.pinv)
trace = on_tensors(_linalg.trace)
vector_norm = on_tensors(_linalg.vector_norm)


def _on_matrices(*, square: bool) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Check the first argument, and compute in at least float32, as the kernels need."""
    require = _linalg.require_square if square else _linalg.require_matrices

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def checked(x: Native, /, **options: Any) -> Any:
            require(function.__name__, x)
            if x.dtype not in dtypes.half:
                return function(_linalg.cast(x, dtypes.floating(x.dtype)), **options)
            return tf.nest.map_structure(
                lambda part: tf.cast(part, x.dtype) if part.dtype == tf.float32 else part,
                function(tf.cast(x, tf.float32), **options),
            )

        return on_tensors(checked)

    return decorate


@on_tensors
def diagonal(x: Native, /, *, offset: int = 0) -> Native:
    """A diagonal of each matrix."""
    _linalg.require_matrices("diagonal", x)
    offset = operator.index(offset)  # TensorFlow's own raises for one outside the matrix
    corner = slice(max(-offset, 0), None), slice(max(offset, 0), None)
    x = backend.get_item(x, (*[slice(None)] * (x.ndim - 2), *corner))
    padding = backend.scalar(False, x.dtype, x)
    return ops.MatrixDiagPartV3(input=x, k=0, padding_value=padding)


@_on_matrices(square=True)
def cholesky(x: Native, /, *, upper: bool = False) -> Native:
    """The Cholesky factor, or NaN for a matrix that is not positive definite."""
    # For such a matrix, TensorFlow leaves the other triangle uninitialised.
    lower = tf.linalg.band_part(tf.linalg.cholesky(x), -1, 0)
    return _linalg.adjoint(lower) if upper else lower


@_on_matrices(square=True)
def det(x: Native, /) -> Native:
    """The determinant."""
    return tf.linalg.det(x)


@tf.custom_gradient
def _complex_slogdet(x: Native) -> Any:
    """TensorFlow gives a complex logarithm, and leaves the sign out of the gradient."""
    sign, logarithm = tf.linalg.slogdet(x)

    def gradient(for_sign: Native, for_logarithm: Native) -> Native:
        weight = tf.complex(for_logarithm, tf.math.imag(for_sign * tf.math.conj(sign)))
        return backend.xp.expand_dims(weight, (-2, -1)) * tf.linalg.inv(x, adjoint=True)

    return (sign, tf.math.real(logarithm)), gradient


@_on_matrices(square=True)
def slogdet(x: Native, /) -> SlogdetResult:
    """The sign of the determinant, and the logarithm of its size."""
    return SlogdetResult(*(_complex_slogdet if x.dtype.is_complex else tf.linalg.slogdet)(x))


@_on_matrices(square=True)
def inv(x: Native, /) -> Native:
    """The inverse."""
    return tf.linalg.inv(x)


def _scale(x: Native, axes: tuple[int, ...]) -> Native:
    """A power of two near the largest size along some axes.

    Eigen's Householder reflections square the elements, and overflow or underflow unless
    these are divided by it first.
    """
    xp = backend.xp
    size = tf.reduce_max(xp.abs(tf.stop_gradient(x)), axes, keepdims=True)
    exponent = xp.floor(xp.log2(xp.where(xp.greater(size, 0), size, 1.0)))
    limit = -math.log2(dtypes.finfo(x).smallest_normal)
    return xp.pow(2.0, xp.clip(exponent, -limit, limit))


@_on_matrices(square=True)
def eig(x: Native, /) -> EigResult:
    """The eigenvalues and eigenvectors, always complex."""
    xp, scale = backend.xp, _scale(x, (-2, -1))
    values, vectors = _linalg.on_finite(
        lambda x: tuple(tf.linalg.eig(x)), xp.multiply(x, 1 / scale)
    )
    return EigResult(xp.multiply(values, tf.squeeze(scale, -1)), vectors)


@_on_matrices(square=True)
def eigvals(x: Native, /) -> Native:
    """The eigenvalues, always complex."""
    xp, scale = backend.xp, _scale(x, (-2, -1))
    values = _linalg.on_finite(tf.linalg.eigvals, xp.multiply(x, 1 / scale))
    return xp.multiply(values, tf.squeeze(scale, -1))


def _hermitian(decompose: Callable[[Native], Any], x: Native) -> Any:
    """TensorFlow would put the whole gradient into the lower triangle, which is all it reads."""

    def symmetrised(x: Native) -> Any:
        return decompose(_linalg.with_gradient_of(x, x * 0.5 + _linalg.adjoint(x) * 0.5))

    return _linalg.on_finite(symmetrised, x)


@_on_matrices(square=True)
def eigh(x: Native, /) -> EigResult:
    """The ascending eigenvalues, and the eigenvectors, of Hermitian matrices."""
    values, vectors = _hermitian(lambda x: tuple(tf.linalg.eigh(x)), x)
    return EigResult(tf.math.real(values), vectors)


@_on_matrices(square=True)
def eigvalsh(x: Native, /) -> Native:
    """The ascending eigenvalues of Hermitian matrices."""
    return tf.math.real(_hermitian(tf.linalg.eigvalsh, x))


@_on_matrices(square=False)
def qr(x: Native, /, *, mode: str = "reduced") -> QRResult:
    """The QR decomposition."""
    if mode not in ("reduced", "complete"):
        raise ValueError(f"qr() needs mode 'reduced' or 'complete', not {mode!r}.")
    xp, scale = backend.xp, _scale(x, (-2,))
    q, r = tf.linalg.qr(xp.multiply(x, 1 / scale), full_matrices=mode == "complete")
    return QRResult(q, xp.multiply(r, scale))


@_on_matrices(square=False)
def svd(x: Native, /, *, full_matrices: bool = True) -> SVDResult:
    """The singular value decomposition."""
    values, u, v = _linalg.on_finite(tf.linalg.svd, x, full_matrices=full_matrices)
    return SVDResult(u, values, _linalg.adjoint(v))


@_on_matrices(square=False)
def svdvals(x: Native, /) -> Native:
    """The descending singular values."""
    return _linalg.on_finite(tf.linalg.svd, x, compute_uv=False)


@on_tensors
def solve(x1: Native, x2: Native, /) -> Native:
    """The solution of `x1 @ result = x2`."""
    _linalg.require_square("solve", x1)
    x1, x2 = _linalg.promote(x1, tensor(x2), floating=True)
    if x1.dtype in dtypes.half:
        return tf.cast(solve(tf.cast(x1, tf.float32), x2), x1.dtype)
    if x2.ndim == 1:
        return tf.squeeze(solve(x1, tf.expand_dims(x2, 1)), -1)
    _linalg.require_matrices("solve", x2)
    batch = common_sizes(sizes_of(x1)[:-2], sizes_of(x2)[:-2])  # TensorFlow does not broadcast
    return tf.linalg.solve(*[broadcast(x, (*batch, *sizes_of(x)[-2:])) for x in (x1, x2)])
