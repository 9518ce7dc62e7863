"""Decompositions and norms."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from ..._core.types import Axes, Native, SVDResult
from ..._formulas.matrices import Matrices
from .backend import backend, declare, portable, static_axes
from .rules import with_rules

_matrices = Matrices(backend)

declare.native(jnp.linalg, "cross inv outer qr solve")


# Decompositions


@functools.partial(jax.jit, static_argnums=(0, 2))
def _on_finite(function: Any, x: Native, options: tuple[tuple[str, Any], ...] = ()) -> Any:
    return _matrices.on_finite(function, x, **dict(options))


def _mirrored(x: Native, is_upper: bool) -> Native:
    """The Hermitian matrix that one triangle stands for. JAX would take the mean of the two."""

    def mirror(x: Native) -> Native:
        is_read = jnp.tri(x.shape[-1], dtype=bool)
        return jnp.where(is_read.T if is_upper else is_read, x, portable.adjoint(x))

    return with_rules(
        mirror,
        lambda tangent, value, x: (tangent + portable.adjoint(tangent)) / 2,
    )(x)


@functools.partial(jax.jit, static_argnums=(0, 2, 3))
def _of_triangle(name: str, x: Native, is_upper: bool, options: Any = ()) -> Any:
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:  # JAX would broadcast it against its transpose
        raise ValueError(f"{name}(): It needs square matrices, not the shape {x.shape}.")
    x = (
        _mirrored(x, is_upper)
        if jnp.issubdtype(x.dtype, jnp.inexact)
        else _mirrored(x * 1.0, is_upper)
    )
    return getattr(jnp.linalg, name)(x, symmetrize_input=False, **dict(options))


def _hermitian(name: str) -> Callable[..., Any]:
    def function(x: Native, /, UPLO: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or UPLO not in (None, "L", "U"):
            return getattr(jnp.linalg, name)(x, UPLO, *args, **kwargs)
        return _of_triangle(name, x, UPLO == "U")

    return function


declare.overrides(eigh=_hermitian("eigh"), eigvalsh=_hermitian("eigvalsh"))


@declare.override
def cholesky(x: Native, /, *, upper: bool = False, **kwargs: Any) -> Native:
    if kwargs:
        return jnp.linalg.cholesky(x, upper=upper, **kwargs)
    return _of_triangle("cholesky", x, bool(upper), (("upper", bool(upper)),))


@declare.override
def matrix_power(x: Native, n: int, /) -> Native:
    return _jitted_power(x, operator.index(n))


# JAX's own multiplies at the default precision.
_jitted_power = jax.jit(lambda x, n: declare.checked.linalg.matrix_power(x, n), static_argnums=1)


@declare.kernel
def _diagonal(x: Native, offset: int) -> Native:
    if type(x.shape[-2]) is type(x.shape[-1]) is int:
        return jnp.linalg.diagonal(x, offset=offset)
    # JAX's own compares the symbolic sizes.
    (*stack, rows, columns), row, column = x.shape, max(-offset, 0), max(offset, 0)
    length = jax.core.max_dim(jax.core.min_dim(rows - row, columns - column), 0)
    places = (jnp.arange(length) + row) * columns + jnp.arange(length) + column
    return jnp.take(x.reshape(*stack, rows * columns), places, -1)


def _scaled_eig(x: Native) -> tuple[Native, Native]:
    x, unit = portable.near_one(x, (-2, -1))  # JAX's eigenvalues are wrong beyond about 1e12
    values, vectors = jnp.linalg.eig(x)
    return values * unit[..., 0], vectors


def _scaled_eigvals(x: Native) -> Native:
    x, unit = portable.near_one(x, (-2, -1))
    return jnp.linalg.eigvals(x) * unit[..., 0]


def _is_long_and_wide(x: Native) -> bool:
    """LAPACK's sums drift along such rows, but not along the columns of the transpose."""
    rows, columns = x.shape[-2:]
    return type(rows) is type(columns) is int and columns > max(rows, 8192)


def _singular_values(x: Native) -> Native:
    # With `full_matrices`, as in its svdvals, JAX allocates the square factors even so.
    upright = x.mT if _is_long_and_wide(x) else x
    return jnp.linalg.svd(upright, full_matrices=False, compute_uv=False)


declare.kernels(
    _eig=lambda x: _on_finite(_scaled_eig, x),
    _eigvals=lambda x: _on_finite(_scaled_eigvals, x),
    _svdvals=lambda x: _on_finite(_singular_values, x),
)


@declare.override
def svd(x: Native, /, full_matrices: bool = True, *args: Any, **kwargs: Any) -> Any:
    if not args and not kwargs:
        return declare.checked.linalg.svd(x, full_matrices=full_matrices)
    kwargs.update(zip(("compute_uv", "hermitian", "subset_by_index"), args, strict=False))
    full_matrices = full_matrices and kwargs.get("compute_uv", True)
    result = _on_finite(jnp.linalg.svd, x, (("full_matrices", full_matrices), *kwargs.items()))
    return SVDResult(*result) if isinstance(result, tuple) else result


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> tuple[Native, Native, Native]:
    if _is_long_and_wide(x):
        u, singular, vh = _svd(x.mT, full_matrices)
        return vh.mT, singular, u.mT
    return _on_finite(jnp.linalg.svd, x, (("full_matrices", full_matrices),))


@declare.override
def pinv(
    x: Native, /, rtol: float | Native | None = None, hermitian: bool = False, **kwargs: Any
) -> Native:
    if kwargs:
        return _matrices.on_finite(jnp.linalg.pinv, x, rtol=rtol, hermitian=hermitian, **kwargs)
    # JAX's default `rtol` is 10 times the standard's. `hermitian` is only a hint.
    return declare.checked.linalg.pinv(x, rtol=rtol)


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    if _is_long_and_wide(x):
        return _pinv(x.mT, rtol).mT
    # Not jitted as one, since the derivative of jnp.linalg.pinv fails for a traced `rtol`.
    return _matrices.on_finite(jnp.linalg.pinv, x, rtol=rtol)


@declare.override
def matrix_rank(x: Native, /, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    if kwargs:
        return jnp.linalg.matrix_rank(jnp.where(jnp.isfinite(x), x, jnp.nan), rtol=rtol, **kwargs)
    return declare.checked.linalg.matrix_rank(x, rtol=rtol)  # JAX takes `rtol` as absolute


# Norms. JAX's overflow, lose NaN at size, and accumulate half precision in it.

declare.kernels(_matrix_norm=jax.jit(declare.default("_matrix_norm"), static_argnums=(1, 2)))


@functools.partial(jax.jit, static_argnums=(1, 2, 3))
def _jitted_norm(x: Native, axis: Axes, keepdims: bool, ord: float) -> Native:
    if getattr(x, "dtype", None) in backend.dtypes.integral:  # JAX sums these in the widest dtype
        x = x.astype(backend.dtypes.default(float))
    return declare.checked.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)


@declare.override
def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    if type(ord) is not int and not isinstance(ord, str):
        ord = 2 if ord is None else float(ord)
    return _jitted_norm(x, static_axes(axis), keepdims, ord)
