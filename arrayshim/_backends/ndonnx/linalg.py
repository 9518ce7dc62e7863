"""Linear algebra. What elimination can give comes from the portable defaults."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..._core.types import Native
from .backend import SINGULAR_NORMS, backend, declare
from .graph import node, op, widened

_norm_by_sums = declare.default("_matrix_norm")


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    return widened(partial(node, op.matmul))(x1, x2)


@declare.kernel
def _matrix_norm(x: Native, keepdims: bool, ord: Any) -> Native:
    if ord in SINGULAR_NORMS.orders:
        raise backend.gap_error("linalg.matrix_norm")
    return _norm_by_sums(x, keepdims, ord)
