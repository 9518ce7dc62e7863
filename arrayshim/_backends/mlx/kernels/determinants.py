"""Determinants that stay in range, with derivatives that hold at singular matrices too."""

from __future__ import annotations

import mlx.core as mx

from ...._core.types import Native
from ...._formulas.determinants import Determinants
from ..backend import backend
from ..support.rules import Arrays, decomposition
from . import reflections
from .lapack import diagonal, rules

_shared = Determinants(backend)


def _pivots(x: Native) -> tuple[Native, Native]:
    """A sign, and the numbers whose product with it is the determinant."""
    if x.dtype == mx.complex64:
        normals, triangular = reflections.triangulated(x)
        return mx.array((-1) ** len(normals), x.dtype), diagonal(triangular)
    factors, swaps = mx.linalg.lu_factor(x)
    count = mx.sum(swaps != mx.arange(x.shape[-1]), axis=-1)
    return (1 - 2 * (count % 2)).astype(x.dtype), diagonal(factors)


def _det(x: Native) -> Native:
    sign, pivots = _pivots(x)
    if x.dtype == mx.float32 and x.shape[-1] <= 7:  # so few cannot leave the range of float64
        return sign * mx.prod(pivots.astype(mx.float64), axis=-1).astype(x.dtype)
    return sign * _shared.product(pivots)


def _slogdet(x: Native) -> Arrays:
    sign, pivots = _pivots(x)
    signs, logarithm = _shared.from_pivots(pivots)
    return sign * signs, logarithm


# MLX's own multiply out a small matrix, which can overflow where the logarithm would not.
det = decomposition(_det, rules.det)
slogdet = decomposition(_slogdet, rules.slogdet)
