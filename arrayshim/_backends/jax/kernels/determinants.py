"""Determinants. JAX's closed forms for small matrices cancel and overflow.

See https://github.com/jax-ml/jax/issues/39905
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy.linalg import lu_solve

from ...._core.types import Native
from ...._formulas.determinants import Determinants
from ..backend import backend, declare, portable
from .rules import differentiated_as, with_rules

_FULL = backend.dtypes.among("float32", "float64")
_shared = Determinants(backend)


def _size(x: Native) -> Native:
    return functools.reduce(jnp.maximum, map(jnp.abs, portable.parts(x)))


def _pivots(rows: list[list[Native]]) -> list[Native]:
    """Numbers whose product is the determinant. On a stack, this is far quicker than LAPACK."""
    top, *others = rows
    if not others:
        return top
    for place, row in enumerate(others):
        is_larger = _size(row[0]) > _size(top[0])
        pairs = list(zip(top, row, strict=True))
        others[place] = [jnp.where(is_larger, -a, b) for a, b in pairs]  # a swap changes the sign
        top = [jnp.where(is_larger, b, a) for a, b in pairs]
    divisor = jnp.where(top[0] == 0, 1, top[0])
    rest = [
        [b - backend.xp.divide(row[0], divisor) * a for a, b in zip(top[1:], row[1:], strict=True)]
        for row in others
    ]
    return [top[0], *_pivots(rest)]


def _rows(x: Native) -> list[list[Native]]:
    order = range(x.shape[-1])
    return [[x[..., i, j] for j in order] for i in order]


def _small_det(x: Native) -> Native:
    a, b, *rest = _pivots(_rows(x))
    if not rest:
        return a * b
    (c,) = rest
    return jnp.where((_size(a) > 1) == (_size(b) > 1), a * c * b, a * b * c)  # to stay in range


def _large_det(x: Native) -> Native:
    sign, log = _slogdet(x)
    return sign * backend.xp.exp(log).astype(x.dtype)


def _change_of_det(tangent: Native, value: Native, x: Native) -> Native:
    """JAX's rule gives 0 for a singular matrix unless the last pivot is the only one that is 0.

    The determinant times the inverse is accurate however small a pivot is, so those are made tiny.
    """
    lu, swaps, _ = lax.linalg.lu(x)
    pivots, places = jnp.linalg.diagonal(lu), jnp.arange(x.shape[-1], dtype=swaps.dtype)
    sizes = jnp.where(pivots == 0, 1, lax.stop_gradient(_size(pivots)))
    tiny = backend.xp.min(sizes, axis=-1, keepdims=True) * float(jnp.finfo(x.dtype).eps) ** 2
    nudge = jnp.where(pivots == 0, tiny, 0)
    lu, pivots = lu + nudge[..., None] * jnp.eye(x.shape[-1], dtype=x.dtype), pivots + nudge
    sign = jnp.prod(jnp.where(swaps == places, 1, -1) * backend.xp.sign(pivots), axis=-1)
    det = sign * jnp.exp(jnp.sum(jnp.log(jnp.abs(pivots)), axis=-1))
    return jnp.linalg.trace(lu_solve((lu, swaps), tangent)) * det


@declare.kernel
def _det(x: Native) -> Native:
    if x.shape[-1] in (2, 3):
        return differentiated_as(jnp.linalg.det, _small_det)(x)
    if x.shape[-1] in (0, 1):
        return jnp.prod(x, axis=(-2, -1))
    return with_rules(_large_det, _change_of_det)(x)


def _small_slogdet(x: Native) -> tuple[Native, Native]:
    return _shared.from_pivots(jnp.stack(_pivots(_rows(x)), -1))


def _padded_slogdet(x: Native) -> tuple[Native, Native]:
    """As a 3 by 3 matrix, which JAX factorises."""
    corner = jnp.zeros((*x.shape[:-2], 3, 3), x.dtype).at[..., 2, 2].set(1)
    return tuple(jnp.linalg.slogdet(corner.at[..., :2, :2].set(x)))


@declare.kernel
def _slogdet(x: Native) -> tuple[Native, Native]:
    if x.shape[-1] == 2:
        return differentiated_as(_padded_slogdet, _small_slogdet)(x)
    return tuple(jnp.linalg.slogdet(x))


def _balanced(balancing: Callable[..., Any], kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Balancing takes longer than finding that a matrix needs none."""
    plain, balanced = jax.jit(kernel), jax.jit(functools.partial(balancing, kernel))
    return lambda x: plain(x) if x.dtype in _FULL and _shared.is_ordinary(x) else balanced(x)


declare.kernels(
    _balanced_det=_balanced(_shared.det, _det),
    _balanced_slogdet=_balanced(_shared.slogdet, _slogdet),
)
