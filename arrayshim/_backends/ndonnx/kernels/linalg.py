"""Linear algebra. What elimination can give comes from the portable defaults."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...._core.types import Native
from ..backend import SINGULAR_NORMS, backend, declare
from ..support.graph import in_wide_integers, node, op, without_drift

_BROAD, _LONG_IN_BLOCKS = 32, 2**18
_norm_by_sums = declare.default("_matrix_norm")


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    multiply = partial(node, op.matmul)
    inner = x1.shape[-1] or x2.shape[max(x2.ndim - 2, 0)]
    outer = [x.shape[axis] if x.ndim > 1 else 1 for x, axis in ((x1, -2), (x2, -1))]
    # Runtimes multiply broad matrices in blocks, which drift far more slowly.
    is_broad = all(inner is None if size is None else size >= _BROAD for size in outer)
    if is_broad and (inner is None or inner <= _LONG_IN_BLOCKS):
        return in_wide_integers(multiply)(x1, x2)
    return without_drift(multiply, [inner], x1, x2)


@declare.kernel
def _matrix_norm(x: Native, keepdims: bool, ord: Any) -> Native:
    if ord in SINGULAR_NORMS.orders:
        raise backend.gap_error("linalg.matrix_norm")
    return _norm_by_sums(x, keepdims, ord)
