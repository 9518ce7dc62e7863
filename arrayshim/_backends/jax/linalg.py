"""Products, and the linear algebra extension."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.core import Tracer

from ..._core.types import Axes, Native, SVDResult, TensorAxes
from ..._formulas.matrices import Matrices
from .backend import backend, declare, dtypes, static_axes
from .fusion import fenced_on_cpu, with_fenced_gradient
from .scaling import length, parts, power_of_two

_matrices = Matrices(backend)

declare.native(jnp, "matrix_transpose")
declare.native(jnp.linalg, "cholesky cross diagonal eigh eigvalsh inv matrix_power outer qr solve")


# Products. Traced ones are fenced, and so are the products that give their gradients.


def _factors(*operands: Native) -> list[Native]:
    return [
        with_fenced_gradient(x) if isinstance(x, Tracer) and x.dtype in dtypes.real_floating else x
        for x in operands
    ]


@declare.override
def matmul(a: Native, b: Native, **kwargs: Any) -> Native:
    try:
        if isinstance(a, Tracer) or isinstance(b, Tracer):
            a, b = _factors(a, b)
        result = jnp.matmul(a, b, **kwargs)
    except Exception as error:
        declare.explain("matmul", error, a, b)
        raise
    return fenced_on_cpu(result) if isinstance(result, Tracer) else result


def _product(own: Callable[..., Native], x1: Native, x2: Native, **options: Any) -> Native:
    result = own(*_factors(x1, x2), **options)
    return fenced_on_cpu(result) if isinstance(result, Tracer) else result


@declare.override
def vecdot(x1: Native, x2: Native, /, *, axis: int = -1, **kwargs: Any) -> Native:
    try:
        return _product(jnp.vecdot, x1, x2, axis=axis, **kwargs)
    except Exception as error:
        declare.explain("vecdot", error, x1, x2, axis=axis)
        raise


@declare.override
def tensordot(x1: Native, x2: Native, /, axes: TensorAxes = 2, **kwargs: Any) -> Native:
    if kwargs:
        jax.eval_shape(functools.partial(declare.checked.tensordot, axes=axes), x1, x2)
        return _product(jnp.tensordot, x1, x2, axes=axes, **kwargs)
    return declare.checked.tensordot(x1, x2, axes=axes)


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]) -> Native:
    return _product(jnp.tensordot, x1, x2, axes=(axes1, axes2))


# Decompositions


@functools.partial(jax.jit, static_argnums=(0, 2))
def _on_finite(function: Any, x: Native, options: tuple[tuple[str, Any], ...] = ()) -> Any:
    return _matrices.on_finite(function, x, **dict(options))


def _near_one(x: Native) -> tuple[Native, Native]:
    """Each matrix over a power of two, and that. JAX's eigenvalues are wrong beyond about 1e12."""
    sizes = lax.stop_gradient(sum(map(jnp.abs, parts(x))))
    unit = power_of_two(jnp.max(sizes, axis=(-2, -1), initial=0))[..., None]
    return x * (1 / unit[..., None]), unit


def _scaled_eig(x: Native) -> tuple[Native, Native]:
    x, unit = _near_one(x)
    values, vectors = jnp.linalg.eig(x)
    return values * unit, vectors


def _scaled_eigvals(x: Native) -> Native:
    x, unit = _near_one(x)
    return jnp.linalg.eigvals(x) * unit


declare.kernels(
    _eig=lambda x: _on_finite(_scaled_eig, x),
    _eigvals=lambda x: _on_finite(_scaled_eigvals, x),
    _svdvals=lambda x: _on_finite(jnp.linalg.svdvals, x),
)


@declare.override
def svd(x: Native, /, full_matrices: bool = True, *args: Any, **kwargs: Any) -> Any:
    if not args and not kwargs:
        return declare.checked.linalg.svd(x, full_matrices=full_matrices)
    kwargs.update(zip(("compute_uv", "hermitian", "subset_by_index"), args, strict=False))
    result = _on_finite(jnp.linalg.svd, x, (("full_matrices", full_matrices), *kwargs.items()))
    return SVDResult(*result) if isinstance(result, tuple) else result


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> tuple[Native, Native, Native]:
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
    # Not jitted as one, since the derivative of jnp.linalg.pinv fails for a traced `rtol`.
    return _matrices.on_finite(jnp.linalg.pinv, x, rtol=rtol)


@declare.override
def matrix_rank(x: Native, /, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    if kwargs:
        return jnp.linalg.matrix_rank(jnp.where(jnp.isfinite(x), x, jnp.nan), rtol=rtol, **kwargs)
    return declare.checked.linalg.matrix_rank(x, rtol=rtol)  # JAX takes `rtol` as absolute


# Norms. JAX's overflow, lose NaN at size, and accumulate half precision in it.

_portable_norm = declare.default("_vector_norm")


@declare.kernel
def _vector_norm(x: Native, axes: tuple[int, ...], keepdims: bool, ord: float) -> Native:
    return length(x, axes, keepdims) if ord == 2 else _portable_norm(x, axes, keepdims, ord)


declare.kernels(_matrix_norm=jax.jit(declare.default("_matrix_norm"), static_argnums=(1, 2)))


@functools.partial(jax.jit, static_argnums=(1, 2, 3))
def _jitted_norm(x: Native, axis: Axes, keepdims: bool, ord: float) -> Native:
    return declare.checked.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)


@declare.override
def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    if type(ord) is not int and not isinstance(ord, str):
        ord = 2 if ord is None else float(ord)
    return _jitted_norm(x, static_axes(axis), keepdims, ord)
