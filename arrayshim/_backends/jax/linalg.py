"""Products, and the linear algebra extension."""

from __future__ import annotations

import functools
from typing import Any

import jax
import jax.numpy as jnp

from ..._core.types import Axes, Native, SVDResult, TensorAxes
from ..._formulas.matrices import Matrices
from .backend import backend, declare, dtypes, portable

_matrices = Matrices(backend)

declare.native(jnp, "matmul matrix_transpose vecdot")
declare.native(
    jnp.linalg, "cholesky cross det diagonal eigh eigvalsh inv matrix_power outer qr slogdet solve"
)


@declare.override
def tensordot(x1: Native, x2: Native, /, axes: TensorAxes = 2, **kwargs: Any) -> Native:
    if kwargs:
        jax.eval_shape(functools.partial(declare.checked.tensordot, axes=axes), x1, x2)
        return jnp.tensordot(x1, x2, axes, **kwargs)
    return declare.checked.tensordot(x1, x2, axes=axes)


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]) -> Native:
    return jnp.tensordot(x1, x2, (axes1, axes2))


# Decompositions


@functools.partial(jax.jit, static_argnums=(0, 2))
def _on_finite(function: Any, x: Native, options: tuple[tuple[str, Any], ...] = ()) -> Any:
    return _matrices.on_finite(function, x, **dict(options))


declare.kernels(
    _eig=lambda x: _on_finite(jnp.linalg.eig, x),
    _eigvals=lambda x: _on_finite(jnp.linalg.eigvals, x),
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


# Norms. JAX would accumulate those of half precision in it.


@declare.kernel
def _matrix_norm(x: Native, keepdims: bool, ord: Any) -> Native:
    if ord in (2, -2, "nuc"):
        return _on_finite(jnp.linalg.matrix_norm, x, (("keepdims", keepdims), ("ord", ord)))
    return jnp.linalg.matrix_norm(x, keepdims=keepdims, ord=ord)


@declare.override
def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    try:
        if x.dtype in dtypes.half:
            return portable.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
        return jnp.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
    except Exception as error:
        declare.explain("vector_norm", error, x, axis=axis, ord=ord)
        raise
