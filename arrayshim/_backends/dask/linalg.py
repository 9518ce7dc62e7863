"""The linear algebra extension on Dask."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import dask.array as da
import numpy as np

from ..._core.shapes import normalize_axes
from ..._core.types import Axes, Native
from ..._formulas.linalg import LinearAlgebra
from ..._formulas.products import Products
from ..._formulas.statistics import Statistics
from .backend import as_dask, backend, dtypes
from .blocks import on_cores, positions
from .chunks import shape_of, tidy
from .decompositions import cholesky as cholesky
from .decompositions import det as det
from .decompositions import eig as eig
from .decompositions import eigh as eigh
from .decompositions import eigvals as eigvals
from .decompositions import eigvalsh as eigvalsh
from .decompositions import inv, matrices, svd, svdvals
from .decompositions import qr as qr
from .decompositions import slogdet as slogdet
from .manipulation import matrix_transpose
from .products import matmul
from .products import tensordot as tensordot
from .products import vecdot as vecdot
from .reduction import count, tree

_xp = backend.xp
_linalg, _products, _statistics = LinearAlgebra(backend), Products(backend), Statistics(backend)

outer = _products.outer
trace = _linalg.trace


def cross(x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
    """The cross products of 3-element vectors along an axis."""
    x1, x2 = _products.vectors_last("cross", as_dask(x1), as_dask(x2), axis)
    if not {shape_of(x1)[-1], shape_of(x2)[-1]} <= {3, None}:
        raise ValueError(f"cross() needs vectors of size 3, not {x1.shape[-1]}.")
    (result,) = on_cores(np.linalg.cross, [(x1, 1), (x2, 1)], ((3,), x1.dtype))
    return _xp.moveaxis(result, -1, axis)


def diagonal(x: Native, /, *, offset: int = 0) -> Native:
    """A diagonal of each matrix."""
    x = tidy(as_dask(x))
    _linalg.require_matrices("diagonal", x)
    rows, columns = shape_of(x)[-2:]
    size = None
    if rows is not None and columns is not None:
        size = max(min(rows + min(offset, 0), columns - max(offset, 0)), 0)
    if None not in shape_of(x) and x.numblocks[-2:] != (1, 1):
        if size and x.size:
            return da.diagonal(x, offset, -2, -1)
        return _xp.empty((*x.shape[:-2], size), dtype=x.dtype)
    kernel = functools.partial(np.linalg.diagonal, offset=offset)
    return on_cores(kernel, [(x, 2)], ((size,), x.dtype))[0]


def matrix_power(x: Native, n: int, /) -> Native:
    """Raise each matrix to an integer power."""
    floating, n = matrices("matrix_power", x, square=True), operator.index(n)
    x = inv(floating) if n < 0 else as_dask(x)
    if n == 0:
        rows, columns = positions(x, x.ndim - 2), positions(x, x.ndim - 1)
        identity = _xp.astype(_xp.equal(_xp.expand_dims(rows, 1), columns), x.dtype)
        return _xp.add(_xp.zeros_like(x), identity)
    result = x.copy()
    for bit in f"{abs(n):b}"[1:]:
        result = matmul(result, result)
        if bit == "1":
            result = matmul(result, x)
    return result


def _above_cutoff(singular: Any, rtol: Any) -> Any:
    return singular > singular[..., :1] * rtol[..., None].astype(singular.dtype)


def _significant(x: Native, singular: Native, rtol: float | Native | None) -> Native:
    if rtol is None:
        sizes = [as_dask(count(x, (axis,))) for axis in (x.ndim - 2, x.ndim - 1)]
        sizes = [_xp.squeeze(_largest(n, (-2, -1)), (-2, -1)) if n.ndim else n for n in sizes]
        rtol = _xp.multiply(_xp.maximum(*sizes), dtypes.finfo(singular).eps)
    operands = [(singular, 1), (as_dask(rtol), 0)]
    return on_cores(_above_cutoff, operands, (shape_of(singular)[-1:], np.bool_))[0]


def matrix_rank(x: Native, /, *, rtol: float | Native | None = None) -> Native:
    """How many singular values exceed `rtol` times the largest."""
    x = matrices("matrix_rank", x)
    return _xp.count_nonzero(_significant(x, svdvals(x), rtol), axis=-1)


def pinv(x: Native, /, *, rtol: float | Native | None = None) -> Native:
    """The pseudo-inverse."""
    x = matrices("pinv", x)
    u, s, vh = svd(x, full_matrices=False)
    inverted = _xp.reciprocal(_xp.where(_significant(x, s, rtol), s, math.inf))
    scaled = _xp.multiply(_xp.expand_dims(inverted, -1), vh)
    return _xp.conj(matrix_transpose(matmul(u, scaled)))


def solve(x1: Native, x2: Native, /, *args: Any, **kwargs: Any) -> Native:
    """Solve `x1 @ x = x2`."""
    if args or kwargs:
        return da.linalg.solve(x1, x2, *args, **kwargs)
    x1, x2 = matrices("solve", x1, square=True), as_dask(x2)
    if x2.ndim == 0:
        raise ValueError("solve() needs a right-hand side of at least one dimension.")
    core = shape_of(x2)[-2:]
    _products.require_same_size("solve", shape_of(x1)[-1], core[0])
    dtype = np.linalg.solve(np.ones((1, 1), x1.dtype), np.ones(1, x2.dtype)).dtype
    return on_cores(np.linalg.solve, [(x1, 2), (x2, len(core))], (core, dtype))[0]


def _largest(x: Native, axes: tuple[int, ...]) -> Native:
    """The maximum of magnitudes, which is 0 for none."""
    axes = normalize_axes(axes, x.ndim)
    return tree(np.maximum, x, axes, x.dtype, initial=0) if axes else x


def vector_norm(
    x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Native:
    """A norm of the vectors along some axes."""
    x = as_dask(x)
    if x.dtype in dtypes.half:
        return _statistics.in_float32(vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
    axes, ord = normalize_axes(axis, x.ndim), float(ord)
    sizes = _xp.abs(x if x.dtype in dtypes.inexact else _xp.astype(x, np.float64))
    if ord == math.inf:
        return _xp.squeeze(_largest(sizes, axes), () if keepdims else axes)
    if ord == -math.inf:
        return _xp.min(sizes, axis=axes, keepdims=keepdims)
    if ord == 0:
        return _xp.astype(_xp.count_nonzero(sizes, axis=axes, keepdims=keepdims), sizes.dtype)
    return _xp.pow(_xp.sum(_xp.pow(sizes, ord), axis=axes, keepdims=keepdims), 1 / ord)


def matrix_norm(x: Native, /, *, keepdims: bool = False, ord: Any = "fro") -> Native:
    """A norm of each matrix."""
    x = matrices("matrix_norm", x)
    if x.dtype in dtypes.half:
        return _statistics.in_float32(matrix_norm, x, keepdims=keepdims, ord=ord)
    if ord in ("fro", None):
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    if ord in ("nuc", 2, -2):
        values = svdvals(x)
    elif ord in (1, -1, math.inf, -math.inf):
        values = vector_norm(x, axis=-2 if abs(ord) == 1 else -1, ord=1)
    else:
        raise ValueError(f"matrix_norm() has no order {ord!r}.")
    result = vector_norm(values, axis=-1, ord=1 if ord == "nuc" else math.copysign(math.inf, ord))
    return _xp.expand_dims(result, (-2, -1)) if keepdims else result
