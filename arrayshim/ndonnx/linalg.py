"""The linear algebra extension on ndonnx: products and vector norms. The rest is a declared gap."""

from __future__ import annotations

import math

from .._module import publish
from .._portable.linalg import LinearAlgebra
from .._portable.products import Products
from .._portable.statistics import Statistics
from .._types import Axes, Native
from ._backend import LINALG_GAP, backend, dtypes
from ._gaps import refusals
from ._graph import cast, sizes
from ._manipulation import matrix_transpose as matrix_transpose
from ._statistics import matmul as matmul
from ._statistics import tensordot as tensordot
from ._statistics import vecdot as vecdot

_linalg, _products, _statistics = LinearAlgebra(backend), Products(backend), Statistics(backend)
_xp = backend.xp

cross = _products.cross
outer = _products.outer
trace = _linalg.trace


def diagonal(x: Native, /, *, offset: int = 0) -> Native:
    """A diagonal of each matrix."""
    _linalg.require_matrices("diagonal", x)
    x = x[..., max(-offset, 0) :, max(offset, 0) :]
    *stack, rows, columns = sizes(x)
    is_known = isinstance(rows, int) and isinstance(columns, int)
    places = _xp.arange(min(rows, columns) if is_known else _xp.minimum(rows, columns))
    flat = _xp.reshape(x, (*stack, rows * columns))
    return _xp.take(flat, _xp.multiply(places, columns + 1), axis=-1)


def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    """A norm of the vectors along some axes."""
    x = cast(x, dtypes.floating(x.dtype))
    if x.dtype in dtypes.half:
        return _statistics.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
    if math.isinf(ord):
        return (_xp.max if ord > 0 else _xp.min)(_xp.abs(x), axis=axis, keepdims=keepdims)
    if ord == 0:
        return cast(_xp.count_nonzero(x, axis=axis, keepdims=keepdims), x.dtype)
    if ord == 2:
        return _xp.sqrt(_xp.sum(_xp.square(x), axis=axis, keepdims=keepdims))
    return _xp.pow(_xp.sum(_xp.pow(_xp.abs(x), ord), axis=axis, keepdims=keepdims), 1 / ord)


globals().update(refusals(LINALG_GAP))
publish(globals(), extension="linalg")
