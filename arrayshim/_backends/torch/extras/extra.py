"""`arrayshim.extra` on PyTorch."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch.nn import functional

from ...._core.types import Key, Native
from ...._formulas.scatter import Scatters
from ...._formulas.selection import Selection
from ...._functions.extra.padding import repeats_once, single_number
from ...._functions.extras_chapter import AxisTuple
from ..backend import FULL, backend, portable
from ..kernels.linalg import drifts
from ..kernels.sizes import LONG, exceeds
from ..support import unsigned
from ..support.recording import may_be_transformed
from .declared import declare

_scatters, _selection = Scatters(backend), Selection(backend)
_REDUCTIONS = {"multiply": "prod", "min": "amin", "max": "amax"}
_MODES = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}
_top_by_sorting, _sorted_statistics = map(declare.default, ("_top_indices", "_order_statistics"))
_pad_by_pieces, _correlate_by_windows = map(declare.default, ("_pad", "_correlate"))
_masked_sum, _masked_extreme = map(declare.default, ("_nansum", "_nanextreme"))
_scattered_counts = declare.default("_bincount")
_correlate_by_rows, _lstsq_by_svd = map(declare.default, ("_correlate_grids", "_lstsq"))


@declare.kernel
def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    if x.dtype in unsigned.SIGNED:
        if operation in ("min", "max"):
            return unsigned.in_order(_scatter, x, positions, unsigned.ordered(values), operation)
        return unsigned.on_bits(_scatter, x, positions, unsigned.bits(values), operation)
    if operation == "set" and not backend.assigns_in_order(x):
        return _scatters.last_values(_scatter, x, positions, values)
    if operation == "multiply" and x.is_complex() and not x.is_cpu:
        return _scatters.by_sorting(x, positions, values, operation)
    index = portable.before(positions, x.ndim).expand_as(values)
    if operation == "set":
        return x.scatter(0, index, values)
    if operation == "add":
        return x.scatter_add(0, index, values)
    return x.scatter_reduce(0, index, values, _REDUCTIONS[operation])


@declare.kernel
def _assigned(x: Native, key: Key, value: Native) -> Native:
    if not may_be_transformed(value):
        return backend.set_item(x.clone(), key, value)
    # Under vmap, the copy has to be a batch if either is.
    either = x.new_zeros((), dtype=torch.bool) | value.new_zeros((), dtype=torch.bool)
    return backend.set_item(either.new_empty(x.shape, dtype=x.dtype).copy_(x), key, value)


def _select(x: Native, k: int, is_largest: bool) -> Native:
    return torch.topk(unsigned.ordered(x), k, largest=is_largest, sorted=False).indices


@declare.kernel
def _top_indices(x: Native, k: int, is_largest: bool) -> Native:
    if not exceeds(x.shape[-1], 8 * k):
        return _top_by_sorting(x, k, is_largest)
    return _selection.top_indices(_select, x, k, is_largest)


@declare.kernel
def _running(x: Native, axis: int, name: str) -> Native:
    own = torch.cummax if name == "maximum" else torch.cummin
    return unsigned.in_order(lambda x: own(x, axis).values, x)


@declare.kernel
def _order_statistics(x: Native, ranks: Any) -> Native:
    if not isinstance(ranks, tuple) or len(set(ranks)) > 4 or not x.is_cpu or may_be_transformed(x):
        return _sorted_statistics(x, ranks)

    def selected(x: Native) -> Native:
        found = {rank: torch.kthvalue(x, rank + 1).values for rank in set(ranks)}
        return torch.stack([found[rank] for rank in ranks], -1)

    return unsigned.in_order(selected, x)


@declare.kernel
def _nansum(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    if x.is_complex() or not axes:
        return _masked_sum(x, axes, keepdims)
    return torch.nansum(x, axes, keepdims)


@declare.kernel
def _nanextreme(x: Native, axes: AxisTuple, keepdims: bool, name: str) -> Native:
    if may_be_transformed(x) or not axes:
        return _masked_extreme(x, axes, keepdims, name)
    # `isnan`, `where` and `all` each take longer than these four passes.
    high = torch.nan_to_num(x, -math.inf, math.inf, -math.inf).amax(axes, keepdims)
    low = torch.nan_to_num(x, math.inf, math.inf, -math.inf).amin(axes, keepdims)
    return torch.where(low > high, math.nan, high if name == "max" else low)


@declare.kernel
def _bincount(x: Native, weights: Native | None, length: Any, bounds: list[int]) -> Native:
    is_inside = bounds and bounds[1] < length and x.is_cpu and backend.has_values(x)
    if weights is not None or not is_inside or x.dtype in unsigned.SIGNED:
        return _scattered_counts(x, weights, length, bounds)
    backend.require_room((length,), torch.int64)
    return torch.bincount(x, minlength=length)


@declare.kernel
def _pad(x: Native, widths: Any, mode: str, values: Any) -> Native:
    flat = [width for pair in reversed(widths) for width in pair]
    if mode == "constant":
        fill = single_number(values)
        if (
            type(fill) is float or (fill is not None and abs(fill) < 2**53)
        ) and x.dtype not in unsigned.SIGNED:
            return functional.pad(x, flat, value=backend.fill_value(fill, x.dtype))
    elif mode in _MODES and x.ndim <= 3 and x.dtype in FULL and x.numel():
        pairs = zip(x.shape, widths, strict=True)
        if not [1 for size, pair in pairs if not repeats_once(mode, size, max(pair))]:
            return functional.pad(x[None, None], flat, _MODES[mode])[0, 0]
    return _pad_by_pieces(x, widths, mode, values)


@declare.kernel
def _correlate(x: Native, taps: Native) -> Native:
    # In other dtypes it holds a copy of the signal for each tap, and on a GPU it rounds to TF32.
    if x.dtype is not torch.float32 or not x.is_cpu or exceeds(taps.shape[0], LONG):
        return _correlate_by_windows(x, taps)
    return functional.conv1d(x[None, None], taps[None, None])[0, 0]


@declare.kernel
def _solve_triangular(a: Native, b: Native, upper: bool) -> Native:
    return torch.linalg.solve_triangular(a, b, upper=upper)


@declare.kernel
def _correlate_grids(x: Native, taps: Native) -> Native:
    if x.dtype is not torch.float32 or not x.is_cpu or x.ndim > 3 or exceeds(taps.numel(), 256):
        return _correlate_by_rows(x, taps)
    own = functional.conv2d if x.ndim == 2 else functional.conv3d
    return own(x[None, None], taps[None, None])[0, 0]


@declare.kernel
def _diag(x: Native, k: int) -> Native:
    return unsigned.on_bits(torch.diag_embed, x, k)


@declare.kernel
def _differentiable_lu(a: Native) -> tuple[Native, Native]:
    lu, pivots, _ = torch.linalg.lu_factor_ex(a)
    return lu, pivots - 1


@declare.kernel
def _lu_solve(lu: Native, pivots: Native, b: Native) -> Native:
    is_singular = (lu.diagonal(0, -2, -1) == 0).any(-1)[..., None, None]
    return torch.where(is_singular, math.nan, torch.linalg.lu_solve(lu, pivots + 1, b))


def _is_finite(x: Native) -> bool:
    return backend.has_values(x) and x.numel() > 0 and bool(x.sum().isfinite())


@declare.kernel
def _lstsq(a: Native, b: Native, rtol: Any) -> tuple[Native, Native]:
    # Only the CPU has a solver for any rank, and that ends the process on a NaN.
    is_plain = a.ndim == b.ndim == 2 and type(rtol) is float and 0 < rtol < 1 and a.is_cpu
    if is_plain and all([_is_finite(a), _is_finite(b)]) and not drifts(a):
        return torch.linalg.lstsq(a, b, rtol, driver="gelsd")[::3]
    return _lstsq_by_svd(a, b, rtol)
