"""The linear algebra extension on ndonnx: products and vector norms. The rest is a declared gap."""

from __future__ import annotations

from ..._core.types import Native
from ..._formulas.linalg import LinearAlgebra
from ..._formulas.products import Products
from .backend import backend
from .graph import sizes
from .manipulation import matrix_transpose as matrix_transpose
from .statistics import matmul as matmul
from .statistics import tensordot as tensordot
from .statistics import vecdot as vecdot

_linalg, _products = LinearAlgebra(backend), Products(backend)
_xp = backend.xp

cross = _products.cross
outer = _products.outer
trace = _linalg.trace
vector_norm = _linalg.vector_norm


def diagonal(x: Native, /, *, offset: int = 0) -> Native:
    """A diagonal of each matrix."""
    _linalg.require_matrices("diagonal", x)
    x = x[..., max(-offset, 0) :, max(offset, 0) :]
    *stack, rows, columns = sizes(x)
    is_known = isinstance(rows, int) and isinstance(columns, int)
    places = _xp.arange(min(rows, columns) if is_known else _xp.minimum(rows, columns))
    flat = _xp.reshape(x, (*stack, rows * columns))
    return _xp.take(flat, _xp.multiply(places, columns + 1), axis=-1)
