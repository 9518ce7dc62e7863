"""Decompositions: Dask's tall-and-skinny QR where it applies, and NumPy's on whole matrices."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Literal

import dask.array as da
import numpy as np

from ...._assembly.own_arguments import own_keywords, passing
from ...._core.types import Native
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import checked, declare, xp
from ..support.blocks import elementwise, on_cores
from ..support.chunks import merged, one_block, rechunked, shape_of, tidy, with_chunks


def _on_matrices(kernel: Callable[..., Any], x: Native, *cores: tuple[Any, ...]) -> list[Native]:
    """Apply a kernel to whole matrices. `cores` are the shapes of its results for one matrix."""
    samples = kernel(np.ones((1, 1), x.dtype))
    samples = samples if isinstance(samples, tuple) else (samples,)
    results = [(core, sample.dtype) for core, sample in zip(cores, samples, strict=True)]
    return on_cores(kernel, [(x, 2)], *results)


def _on_square(name: str, ranks: tuple[int, ...], x: Native, **options: Any) -> Any:
    """`ranks` are the numbers of dimensions of the results for one matrix."""
    rows, columns = shape_of(x)[-2:]
    size = columns if rows is None else rows
    kernel = functools.partial(getattr(eager.linalg, name), **options)
    results = _on_matrices(kernel, x, *[(size,) * rank for rank in ranks])
    return tuple(results) if len(ranks) > 1 else results[0]


_RANKS = {
    "eig": (1, 2),
    "eigh": (1, 2),
    "eigvals": (1,),
    "eigvalsh": (1,),
    "inv": (2,),  # Dask's blocked LU does not pivot between blocks
}
declare.kernels(
    **{f"_{name}": functools.partial(_on_square, name, ranks) for name, ranks in _RANKS.items()},
    _balanced_det=functools.partial(_on_square, "det", (0,)),
    _balanced_slogdet=functools.partial(_on_square, "slogdet", (0, 0)),
)


@declare.override
def cholesky(x: Native, /, *, upper: bool = False, lower: bool | None = None) -> Native:
    # The definition would transpose every block, before and after.
    return passing({"upper": upper if lower is None else not lower}, checked.linalg.cholesky, x)


@declare.kernel
def _cholesky(x: Native) -> Native:
    return _on_square("cholesky", (2,), x, **own_keywords())


def _is_tall(x: Native) -> bool:
    """Whether this is one matrix that is best taken in blocks of whole rows."""
    if x.ndim != 2 or x.numblocks[0] == 1:
        return False
    rows, columns = shape_of(x)
    return bool(columns) and (rows is None or rows >= 2 * columns)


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
    return [
        elementwise(functools.partial(tasks._as_dtype, x.dtype), y, dtype=x.dtype) for y in (q, r)
    ]


def _sizes(x: Native) -> tuple[Any, Any, Any]:
    rows, columns = shape_of(x)[-2:]
    return rows, columns, None if rows is None or columns is None else min(rows, columns)


declare.own_arguments("qr", "mode")


@declare.kernel
def _qr(x: Native, mode: Literal["reduced", "complete"]) -> tuple[Native, ...]:
    x = tidy(x)
    if mode == "reduced" and _is_tall(x):
        return tuple(_tall_qr(x))
    rows, columns, least = _sizes(x)
    inner = least if mode == "reduced" else rows
    kernel = functools.partial(eager.linalg.qr, mode=mode)
    return tuple(_on_matrices(kernel, x, (rows, inner), (inner, columns)))


declare.own_arguments(
    "svd",
    "full_matrices",
    own=lambda name: lambda x, full_matrices=False, **kw: da.linalg.svd(x, **kw),
)


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> tuple[Native, ...]:
    x, transpose = tidy(x), xp.matrix_transpose
    if not full_matrices and _is_tall(x):
        q, r = _tall_qr(x)  # Dask's SVD of `r` could hang on an infinity
        u, s, vh = _svd(merged(r, [0]), False)
        return xp.matmul(q, u), s, vh
    if not full_matrices and _is_tall(transpose(x)):
        u, s, vh = _svd(transpose(x), False)
        return transpose(vh), s, transpose(u)
    rows, columns, least = _sizes(x)
    left, right = (rows, columns) if full_matrices else (least, least)
    kernel = functools.partial(eager.linalg.svd, full_matrices=full_matrices)
    return tuple(_on_matrices(kernel, x, (rows, left), (least,), (right, columns)))


@declare.kernel
def _svdvals(x: Native) -> Native:
    x = tidy(x)
    if _is_tall(x):
        x = _tall_qr(x)[1]
    elif _is_tall(wide := xp.matrix_transpose(x)):
        x = _tall_qr(wide)[1]
    return _on_matrices(eager.linalg.svdvals, x, (_sizes(x)[2],))[0]
