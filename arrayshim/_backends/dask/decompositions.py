"""Decompositions: Dask's tall-and-skinny QR where it applies, and NumPy's on whole matrices."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Literal

import dask.array as da
import numpy as np

from ..._core.naming import named
from ..._core.types import RESULT_TUPLES, DType, Native, QRResult, SVDResult
from ..._formulas.linalg import LinearAlgebra
from ..numpy.namespace import xp as _numpy
from .backend import as_dask, backend, dtypes
from .blocks import elementwise, on_cores
from .chunks import merged, one_block, rechunked, shape_of, tidy, with_chunks

eager = _numpy.linalg
_xp, _linalg = backend.xp, LinearAlgebra(backend)


def matrices(function: str, x: Native, *, square: bool = False) -> Native:
    """`x`, checked to be a stack of matrices, with integers made floating as in NumPy."""
    x = tidy(as_dask(x))
    _linalg.require_matrices(function, x)
    if square and len(set(shape_of(x)[-2:]) - {None}) > 1:
        raise ValueError(f"{function}() needs square matrices, not shape {shape_of(x)}.")
    return x if x.dtype in dtypes.inexact else _xp.astype(x, np.float64)


def _on_matrices(kernel: Callable[..., Any], x: Native, *cores: tuple[Any, ...]) -> list[Native]:
    """Apply a kernel to whole matrices. `cores` are the shapes of its results for one matrix."""
    samples = kernel(np.ones((1, 1), x.dtype))
    samples = samples if isinstance(samples, tuple) else (samples,)
    results = [(core, sample.dtype) for core, sample in zip(cores, samples, strict=True)]
    return on_cores(kernel, [(x, 2)], *results)


def _on_square(name: str, x: Native, *ranks: int, **options: Any) -> Any:
    x = matrices(name, x, square=True)
    rows, columns = shape_of(x)[-2:]
    size = columns if rows is None else rows
    kernel = functools.partial(getattr(eager, name), **options)
    results = _on_matrices(kernel, x, *[(size,) * rank for rank in ranks])
    return RESULT_TUPLES[name](*results) if len(ranks) > 1 else results[0]


def _square_function(name: str, *ranks: int) -> Callable[..., Any]:
    def function(x: Native, /) -> Any:
        return _on_square(name, x, *ranks)

    return named(name, function)


det = _square_function("det", 0)
eig = _square_function("eig", 1, 2)
eigh = _square_function("eigh", 1, 2)
eigvals = _square_function("eigvals", 1)
eigvalsh = _square_function("eigvalsh", 1)
inv = _square_function("inv", 2)  # Dask's blocked LU does not pivot between blocks
slogdet = _square_function("slogdet", 0, 0)


def cholesky(x: Native, /, *, upper: bool = False, lower: bool | None = None) -> Native:
    """The Cholesky factor: the lower one, unlike Dask's own default. `lower` is Dask's keyword."""
    return _on_square("cholesky", x, 2, upper=upper if lower is None else not lower)


def _is_tall(x: Native) -> bool:
    """Whether this is one matrix that is best taken in blocks of whole rows."""
    if x.ndim != 2 or x.numblocks[0] == 1:
        return False
    rows, columns = shape_of(x)
    return bool(columns) and (rows is None or rows >= 2 * columns)


def _as_dtype(dtype: DType, block: Any) -> Any:
    return block.astype(dtype, copy=False)


def _tall_qr(x: Native) -> list[Native]:
    x = merged(x, [1])
    rows, columns = shape_of(x)
    if rows is not None:
        if min(x.chunks[0][:-1], default=rows) < columns:  # such blocks would not shrink
            height = max(*x.chunks[0], 2 * columns)
            x = rechunked(x, {0: da.core.normalize_chunks(height, (rows,))[0]})
        return list(da.linalg.tsqr(x))
    # Dask assumes at least as many rows as columns, and gives float64 for an empty block.
    q, r = da.linalg.tsqr(x)
    q, r = with_chunks(q, {1: one_block(None)}), with_chunks(r, {0: one_block(None)})
    return [elementwise(functools.partial(_as_dtype, x.dtype), y, dtype=x.dtype) for y in (q, r)]


def _sizes(x: Native) -> tuple[Any, Any, Any]:
    rows, columns = shape_of(x)[-2:]
    return rows, columns, None if rows is None or columns is None else min(rows, columns)


def qr(x: Native, /, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """The QR decomposition."""
    if mode not in ("reduced", "complete"):
        raise ValueError(f"qr() needs mode 'reduced' or 'complete', not {mode!r}.")
    x = matrices("qr", x)
    if mode == "reduced" and _is_tall(x):
        return QRResult(*_tall_qr(x))
    rows, columns, least = _sizes(x)
    inner = least if mode == "reduced" else rows
    kernel = functools.partial(eager.qr, mode=mode)
    return QRResult(*_on_matrices(kernel, x, (rows, inner), (inner, columns)))


def svd(x: Native, /, full_matrices: bool = True, **kwargs: Any) -> Any:
    """The singular value decomposition."""
    if kwargs:
        return da.linalg.svd(x, **kwargs)
    x, transpose = matrices("svd", x), _xp.matrix_transpose
    if not full_matrices and _is_tall(x):
        q, r = _tall_qr(x)  # Dask's SVD of `r` could hang on an infinity
        u, s, vh = svd(merged(r, [0]), full_matrices=False)
        return SVDResult(_xp.matmul(q, u), s, vh)
    if not full_matrices and _is_tall(transpose(x)):
        u, s, vh = svd(transpose(x), full_matrices=False)
        return SVDResult(transpose(vh), s, transpose(u))
    rows, columns, least = _sizes(x)
    left, right = (rows, columns) if full_matrices else (least, least)
    kernel = functools.partial(eager.svd, full_matrices=full_matrices)
    return SVDResult(*_on_matrices(kernel, x, (rows, left), (least,), (right, columns)))


def svdvals(x: Native, /) -> Native:
    """The singular values, largest first."""
    x = matrices("svdvals", x)
    if _is_tall(x):
        x = _tall_qr(x)[1]
    elif _is_tall(wide := _xp.matrix_transpose(x)):
        x = _tall_qr(wide)[1]
    return _on_matrices(eager.svdvals, x, (_sizes(x)[2],))[0]
