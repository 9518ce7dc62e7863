"""Decompositions and norms."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from ...._core.types import Native, SVDResult
from ...._formulas.matrices import Matrices
from ...._formulas.matrix_derivatives import MatrixDerivatives
from ..backend import backend, declare, portable
from .rules import with_rules

_matrices, _rules = Matrices(backend), MatrixDerivatives(backend)

declare.native(jnp.linalg, "cross inv outer qr solve")


# Decompositions


@functools.partial(jax.jit, static_argnums=(0, 2))
def _on_finite(function: Any, x: Native, options: tuple[tuple[str, Any], ...] = ()) -> Any:
    return _matrices.on_finite(function, x, **dict(options))


def _mirrored(x: Native) -> Native:
    """The Hermitian matrix of the lower triangle. JAX would take the mean of the two."""

    def mirror(x: Native) -> Native:
        return jnp.where(jnp.tri(x.shape[-1], dtype=bool), x, portable.adjoint(x))

    return with_rules(
        mirror,
        lambda tangent, value, x: (tangent + portable.adjoint(tangent)) / 2,
    )(x)


@functools.partial(jax.jit, static_argnums=0)
def _of_triangle(name: str, x: Native) -> Any:
    return getattr(jnp.linalg, name)(_mirrored(x), symmetrize_input=False)


def _with_own_options(name: str) -> Callable[..., Any]:
    def function(x: Native, /, UPLO: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or UPLO not in (None, "L", "U"):
            return getattr(jnp.linalg, name)(x, UPLO, *args, **kwargs)
        return getattr(backend.xp.linalg, name)(portable.adjoint(x) if UPLO == "U" else x)

    return function


declare.own_arguments("eigh eigvalsh", own=_with_own_options)
declare.own_arguments("cholesky slogdet", own=functools.partial(getattr, jnp.linalg))
declare.kernels(
    **{f"_{name}": functools.partial(_of_triangle, name) for name in ("cholesky", "eigvalsh")},
    # JAX's derivatives of vectors are NaN if any values repeat, and square the singular values.
    _eigh=lambda x: _rules.attached(_rules.eigh, functools.partial(_of_triangle, "eigh"), x),
    # JAX's own multiplies at the default precision.
    _matrix_power=jax.jit(declare.default("_matrix_power"), static_argnums=1),
)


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


def _own_svd(x: Native, /, full_matrices: bool = True, *args: Any, **kwargs: Any) -> Any:
    kwargs.update(zip(("compute_uv", "hermitian", "subset_by_index"), args, strict=False))
    full_matrices = full_matrices and kwargs.get("compute_uv", True)
    result = _on_finite(jnp.linalg.svd, x, (("full_matrices", full_matrices), *kwargs.items()))
    return SVDResult(*result) if isinstance(result, tuple) else result


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> tuple[Native, Native, Native]:
    if _is_long_and_wide(x):
        u, singular, vh = _svd(x.mT, full_matrices)
        return vh.mT, singular, u.mT
    options = (("full_matrices", full_matrices),)
    return _rules.attached(_rules.svd, lambda x: _on_finite(jnp.linalg.svd, x, options), x)


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    if _is_long_and_wide(x):
        return _pinv(x.mT, rtol).mT
    # Not jitted as one, since the derivative of jnp.linalg.pinv fails for a traced `rtol`.
    return _matrices.on_finite(jnp.linalg.pinv, x, rtol=rtol)


def _own_pinv(x: Native, /, rtol: Any = None, hermitian: bool = False, **kwargs: Any) -> Native:
    if kwargs:
        return _matrices.on_finite(jnp.linalg.pinv, x, rtol=rtol, hermitian=hermitian, **kwargs)
    return backend.xp.linalg.pinv(x, rtol=rtol)  # `hermitian` is only a hint


def _own_rank(x: Native, /, **kwargs: Any) -> Native:
    return jnp.linalg.matrix_rank(jnp.where(jnp.isfinite(x), x, jnp.nan), **kwargs)


declare.own_arguments("svd", "full_matrices", own=lambda name: _own_svd)
# JAX's default `rtol` is 10 times the standard's in the first, and absolute in the second.
declare.own_arguments("pinv", "rtol", own=lambda name: _own_pinv)
declare.own_arguments("matrix_rank", "rtol", own=lambda name: _own_rank)


def _as_floats(x: Any) -> Any:
    """JAX sums integers in the widest dtype."""
    dtypes = backend.dtypes
    return x.astype(dtypes.default(float)) if getattr(x, "dtype", None) in dtypes.integral else x


# JAX's norms overflow, lose NaN at size, and accumulate half precision in it.
declare.kernels(
    _matrix_norm=jax.jit(declare.default("_matrix_norm"), static_argnums=(1, 2)),
    _vector_norm=jax.jit(declare.default("_vector_norm"), static_argnums=(1, 2, 3)),
)
declare.convert("vector_norm", x=_as_floats, ord=lambda ord: 2 if ord is None else ord)
