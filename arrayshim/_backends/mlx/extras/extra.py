"""`arrayshim.extra` on MLX."""

from __future__ import annotations

import contextlib
from typing import Any

import mlx.core as mx

from ...._core.types import Native
from ...._formulas.scatter import COMBINATIONS, Scatters
from ...._formulas.selection import Selection
from ...._functions.extra.padding import single_number
from ..backend import backend, dtypes
from ..support.rules import decomposition
from ..support.tracing import is_inside_transform, is_traced, pinned_if_shapeless
from .declared import declare

_scatters, _selection = Scatters(backend), Selection(backend)
_BLOCK = 256


def _may_have_nan(x: Native) -> bool:
    return x.dtype in dtypes.inexact and not (backend.is_at_hand(x) and not mx.any(mx.isnan(x)))


def _own_scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    # MLX scatters 8-byte elements on the CPU only.
    with mx.stream(mx.cpu) if x.itemsize == 8 else contextlib.nullcontext():
        return getattr(x.at[positions], COMBINATIONS[operation])(values)


@declare.kernel
def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    x, positions = pinned_if_shapeless(x), mx.stop_gradient(pinned_if_shapeless(positions))
    if operation == "set":
        if not backend.assigns_in_order(x):
            return _scatters.last_values(_own_scatter, x, positions, values)
        return mx.put_along_axis(x, _scatters.before(positions, x.ndim), values, 0)
    if operation in ("min", "max") and (_may_have_nan(x) or _may_have_nan(values)):
        # A later number would replace it.
        return _scatters.keeping_nan(_own_scatter, x, positions, values, operation)
    return _own_scatter(x, positions, values, operation)


def _partitioned(x: Native, k: int, is_largest: bool) -> Native:
    size = x.shape[-1]
    order = mx.argpartition(x, size - k if is_largest else k - 1).astype(mx.int64)
    return order[..., size - k :] if is_largest else order[..., :k]


@declare.kernel
def _top_indices(x: Native, k: int, is_largest: bool) -> Native:
    if 8 * k > x.shape[-1]:
        return declare.default("_top_indices")(x, k, is_largest)
    if is_largest and k * _BLOCK * 8 <= x.shape[-1] and x.size and not is_inside_transform():
        return _selection.top_of_blocks(_top_indices, x, k, _BLOCK)
    return _selection.top_indices(_partitioned, pinned_if_shapeless(x), k, is_largest)


@declare.kernel
def _pad(x: Native, widths: Any, mode: str, values: Any) -> Native:
    fill = None if values is None or is_traced(x) else single_number(values)
    if fill is None:
        return declare.default("_pad")(x, widths, mode, values)
    return mx.pad(x, list(widths), constant_values=backend.scalar(fill, x.dtype, x))


@declare.kernel
def _running(x: Native, axis: int, name: str) -> Native:
    return (mx.cummax if name == "maximum" else mx.cummin)(x, axis)


@declare.kernel
def _order_statistics(x: Native, ranks: Any) -> Native:
    if not isinstance(ranks, tuple) or len(set(ranks)) > 4 or is_traced(x):
        return declare.default("_order_statistics")(x, ranks)
    found = {rank: mx.partition(x, rank)[..., rank] for rank in set(ranks)}
    return mx.stack([found[rank] for rank in ranks], -1)


# It gets only constants, but needs the rule for vmap.
_own_lu = decomposition(mx.linalg.lu_factor, lambda a, lu, pivots, da: (da * 0, pivots * 0))


@declare.kernel
def _lu_factor(a: Native) -> tuple[Native, Native]:
    if a.dtype == mx.complex64:
        return declare.default("_lu_factor")(a)
    lu, pivots = _own_lu(a)
    return lu, pivots.astype(mx.int32)
