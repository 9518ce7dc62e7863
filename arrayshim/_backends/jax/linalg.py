"""The linear algebra extension on JAX. A function not defined here is JAX's own."""

from __future__ import annotations

import functools
from typing import Any

import jax
import jax.numpy as jnp

from ..._core.types import Axes, EigResult, Native, SVDResult
from ..._formulas.linalg import LinearAlgebra
from ..._formulas.statistics import Statistics
from .backend import backend, dtypes
from .manipulation import tensordot as tensordot

_linalg, _statistics = LinearAlgebra(backend), Statistics(backend)

trace = _linalg.trace


@functools.partial(jax.jit, static_argnums=(0, 2))
def _on_finite(function: Any, x: Native, options: tuple[tuple[str, Any], ...] = ()) -> Any:
    return _linalg.on_finite(function, x, **dict(options))


def eig(x: Native, /) -> EigResult:
    """The eigenvalues and eigenvectors, always complex."""
    return EigResult(*_on_finite(jnp.linalg.eig, x))


def eigvals(x: Native, /) -> Native:
    """The eigenvalues, always complex."""
    return _on_finite(jnp.linalg.eigvals, x)


def svd(x: Native, /, full_matrices: bool = True, *args: Any, **kwargs: Any) -> Any:
    """The singular value decomposition."""
    kwargs.update(zip(("compute_uv", "hermitian", "subset_by_index"), args, strict=False))
    result = _on_finite(jnp.linalg.svd, x, (("full_matrices", full_matrices), *kwargs.items()))
    return SVDResult(*result) if isinstance(result, tuple) else result


def svdvals(x: Native, /) -> Native:
    """The singular values, largest first."""
    return _on_finite(jnp.linalg.svdvals, x)


def pinv(
    x: Native, /, rtol: float | Native | None = None, hermitian: bool = False, **kwargs: Any
) -> Native:
    """The pseudo-inverse."""
    rtol = _linalg.relative_tolerance(x, rtol)  # JAX's default is 10 times it
    rtol = _linalg.relative_tolerance(x, rtol)  # JAX's default is 10 times the standard's
    # Not jitted as one, since the derivative of jnp.linalg.pinv fails for a traced `rtol`.
    return _linalg.on_finite(jnp.linalg.pinv, x, rtol=rtol, **kwargs)


def matrix_rank(x: Native, /, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    """How many singular values exceed `rtol` times the largest."""
    if kwargs:
        return jnp.linalg.matrix_rank(jnp.where(jnp.isfinite(x), x, jnp.nan), rtol=rtol, **kwargs)
    return _linalg.matrix_rank(x, rtol=rtol)  # JAX takes `rtol` as absolute


def matrix_norm(x: Native, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Native:
    """A norm of each matrix."""
    if x.dtype in dtypes.half:
        return _statistics.in_float32(matrix_norm, x, keepdims=keepdims, ord=ord)
    if ord in (2, -2, "nuc"):
        return _on_finite(jnp.linalg.matrix_norm, x, (("keepdims", keepdims), ("ord", ord)))
    return jnp.linalg.matrix_norm(x, keepdims=keepdims, ord="fro" if ord is None else ord)


def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    """A norm of the vectors along some axes."""
    if x.dtype in dtypes.half:
        return _statistics.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
    return jnp.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
