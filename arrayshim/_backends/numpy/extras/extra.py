"""`arrayshim.extra` on NumPy, where a kernel may look at the values."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...._core.types import Native
from ...._formulas.scatter import COMBINATIONS
from ...._formulas.selection import Selection
from ...._functions.extras_chapter import AxisTuple, Function
from ..backend import backend, dtypes
from ..kernels.ranges import WATCHED
from .declared import declare, xp
from .optional import HAS_SCIPY, scipy

_selection = Selection(backend)


@declare.kernel
def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    result = x.copy()
    if operation == "set":
        result[positions] = values
    else:
        getattr(np, COMBINATIONS[operation]).at(result, positions, values)
    return result


@declare.kernel
def _bincount(x: Native, weights: Native | None, length: Any, bounds: list[int]) -> Native:
    is_inside = bounds and bounds[1] < length
    if not is_inside or (weights is not None and weights.dtype not in dtypes.real_floating):
        return declare.default("_bincount")(x, weights, length, bounds)
    backend.require_room((length,), x.dtype)
    counts = np.bincount(x.astype(np.intp, copy=False), weights, length)
    return counts if weights is None else counts.astype(weights.dtype, copy=False)


_BLOCK = 2**16  # elements whose temporaries stay in the cache


@declare.kernel
def _histogram(x: Native, edges: Native, weights: Native | None, are_even: bool) -> Native:
    if weights is None and are_even:
        counts, own_edges = np.histogram(x, len(edges) - 1, (float(edges[0]), float(edges[-1])))
        if np.array_equal(own_edges, edges):
            return counts
    if weights is None:  # it sorts each block, which is quicker than finding each element's bin
        return np.histogram(x, edges)[0]
    block, whole = max(_BLOCK, len(edges)), declare.default("_histogram")
    starts = range(0, max(len(x), 1), block)
    parts = [whole(x[i : i + block], edges, weights[i : i + block], are_even) for i in starts]
    return xp.sum(np.stack(parts), axis=0)


def _partitioned(x: Native, k: int, is_largest: bool) -> Native:
    if is_largest:
        return np.argpartition(x, -k)[..., -k:]
    return np.argpartition(x, k - 1)[..., :k]


@declare.kernel
def _top_indices(x: Native, k: int, is_largest: bool) -> Native:
    if 4 * k > x.shape[-1]:
        return declare.default("_top_indices")(x, k, is_largest)
    chosen = _selection.in_order(x, _partitioned(x, k + 1, is_largest), is_largest)
    last_two = np.take_along_axis(x, chosen[..., -2:], -1)
    is_tied = _selection.same(last_two[..., 0], last_two[..., 1])
    chosen = chosen[..., :k]
    if is_tied.any():
        chosen[is_tied] = _selection.top_indices(_partitioned, x[is_tied], k, is_largest)
    return chosen


@declare.kernel
def _running(x: Native, axis: int, name: str) -> Native:
    return getattr(np, name).accumulate(x, axis)


@declare.kernel
def _order_statistics(x: Native, ranks: Any) -> Native:
    places = np.asarray(ranks, np.intp)
    if len(wanted := np.unique(places)) > 4:
        return np.sort(x)[..., places]
    x, start = x.copy(), 0
    for rank in wanted:  # only a partition at a single place is vectorised
        x[..., start:].partition(rank - start)
        start = rank + 1
    return x[..., places]


@declare.kernel
def _without_nan(x: Native) -> Native:
    result = np.array(x)
    np.copyto(result, 0, where=np.isnan(x))  # quicker than `where`, unless many are NaN
    return result


@declare.kernel
def _nanextreme(x: Native, axes: AxisTuple, keepdims: bool, name: str) -> Native:
    return getattr(np, f"f{name}").reduce(x, axes, keepdims=keepdims)


@declare.kernel
def _apply_where(
    condition: Native, arrays: list[Native], f1: Function, f2: Function | None, fill_value: Any
) -> Native:
    first = f1(*[x[condition] for x in arrays])
    second = fill_value if f2 is None else f2(*[x[~condition] for x in arrays])
    result = np.empty(condition.shape, xp.result_type(first, second))
    result[~condition if f2 else ...] = second
    result[condition] = first
    return result


@declare.kernel
def _pad(x: Native, widths: Any, mode: str, values: Any) -> Native:
    if values is None:
        return np.pad(x, widths, mode)
    return np.pad(x, widths, constant_values=np.array(values, x.dtype))


@declare.kernel
def _interp(x: Native, knots: Native, values: Native, left: Native, right: Native) -> Native:
    try:  # NumPy works from the slopes, in double precision
        WATCHED.copy().run(lambda: (values[1:] - values[:-1]) / (knots[1:] - knots[:-1]))
    except FloatingPointError:
        with np.errstate(all="ignore"):
            return declare.default("_interp")(x, knots, values, left, right)
    result = np.interp(x, knots, values, left, right).astype(values.dtype, copy=False)
    return result if len(knots) > 1 else np.where(np.isnan(x), np.nan, result)


@declare.kernel
def _convolve(x: Native, taps: Native, mode: str) -> Native:
    return np.convolve(x, taps, mode)


def _solve_one(a: Native, b: Native, upper: bool) -> Native:
    """BLAS, which never raises. It takes a row-major matrix as its transpose, without a copy."""
    solve = scipy("linalg.blas").get_blas_funcs("trsm", (a, b))
    if a.flags.f_contiguous:
        return solve(1, a, b, lower=not upper)
    return solve(1, a.T, b, lower=upper, trans_a=True)


@declare.kernel
def _solve_triangular(a: Native, b: Native, upper: bool) -> Native:
    if not HAS_SCIPY or (max(a.ndim, b.ndim) > 2 and a.shape[-1] < 16):  # a loop is then slower
        return declare.default("_solve_triangular")(a, b, upper)
    if a.ndim == b.ndim == 2:
        return _solve_one(a, b, upper)
    return np.vectorize(lambda a, b: _solve_one(a, b, upper), signature="(n,n),(n,k)->(n,k)")(a, b)


declare.kernels(_correlate=lambda x, taps: np.convolve(x, taps[::-1], "valid"), _diag=np.diag)


@declare.kernel
def _lstsq(a: Native, b: Native, rtol: Any) -> tuple[Native, Native]:
    # LAPACK takes a tolerance outside 0 to 1 for `eps`, and can hang on an infinity.
    if a.ndim == b.ndim == 2 and np.ndim(rtol) == 0 and 0 < rtol < 1 and np.isfinite(a).all():
        return np.linalg.lstsq(a, b, rtol)[::3]
    return declare.default("_lstsq")(a, b, rtol)


@declare.kernel
def _lu_factor(a: Native) -> tuple[Native, Native]:
    if not HAS_SCIPY or (a.ndim > 2 and a.shape[-1] < 8):  # a loop is then slower
        lu, pivots = declare.default("_lu_factor")(a)
        return lu, pivots.astype(np.int32)
    factor = scipy("linalg.lapack").get_lapack_funcs("getrf", (a,))
    if a.ndim == 2:
        return factor(a)[:2]
    return np.vectorize(lambda a: factor(a)[:2], signature="(m,n)->(m,n),(k)")(a)


@declare.kernel
def _lu_solve(lu: Native, pivots: Native, b: Native) -> Native:
    if not (HAS_SCIPY and lu.ndim == b.ndim == 2 and lu.diagonal().all()):
        return declare.default("_lu_solve")(lu, pivots, b)
    # SciPy adds 1 to the pivots in place, which another thread would see.
    return scipy("linalg.lapack").get_lapack_funcs("getrs", (lu, b))(lu, pivots.copy(), b)[0]


@declare.kernel
def _expm(a: Native) -> Native:
    if HAS_SCIPY and a.ndim == 2 and np.abs(a).max() < 1e12:  # further out it gives NaN
        return scipy("linalg").expm(a)
    return declare.default("_expm")(a)


@declare.kernel
def _map_coordinates(x: Native, places: tuple[Native, ...], order: int) -> Native:
    if not (HAS_SCIPY and order and places[0].ndim) or np.isnan(stack := np.stack(places)).any():
        return declare.default("_map_coordinates")(x, places, order)
    return scipy("ndimage").map_coordinates(x, stack, order=order)
