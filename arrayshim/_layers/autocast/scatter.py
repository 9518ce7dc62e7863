"""Scatter updates from the standard's functions alone, so that every backend can trace them."""

from __future__ import annotations

import math
from typing import Any

from ..._core.backend import Backend
from ..._core.types import Native

# How the updates to one row combine before they are applied.
_COMBINED_BY = {"subtract": "add", "divide": "multiply"}


def scatter(backend: Backend, name: str, x: Native, indices: Native, updates: Native) -> Native:
    """A new `x`, with the function `name` applied to the rows `indices` and their `updates`."""
    xp: Any = backend.xp
    if len(x.shape) == 0:
        raise IndexError("A 0-d variable has no rows to scatter into. Use assign().")
    if indices.dtype not in backend.dtypes.integral:
        raise IndexError(f"Scatter indices must be integers, not {indices.dtype}.")
    shape: Any = backend.shape(x)
    index_shape: Any = backend.shape(indices)
    if None in shape or None in index_shape:
        raise ValueError("A scatter update needs a variable and indices of known shape.")
    wanted = (*index_shape, *shape[1:])
    if len(updates.shape) and backend.shape(updates) != wanted:
        raise ValueError(f"The updates must have shape {wanted}, not {backend.shape(updates)}.")
    count = math.prod(index_shape)
    if count == 0:
        return x
    message = f"Index {{}} is out of bounds for {shape[0]} rows."
    indices = backend.require_within(indices, -shape[0], shape[0] - 1, IndexError, message)[0]

    rows = xp.arange(shape[0], device=backend.device(x))
    indices = xp.astype(xp.reshape(indices, (count,)), rows.dtype)
    indices = xp.where(xp.less(indices, 0), xp.add(indices, shape[0]), indices)
    order = xp.argsort(indices)
    indices = xp.take(indices, order)
    updates = xp.reshape(xp.broadcast_to(updates, wanted), (count, *shape[1:]))
    updates = xp.take(updates, order, axis=0)

    def for_rows(mask: Native) -> Native:
        return xp.reshape(mask, (-1, *[1] * (len(x.shape) - 1)))

    # A doubling scan leaves each run of equal indices with its total in the last place.
    combine, distance = getattr(xp, _COMBINED_BY.get(name, name)), 1
    while distance < count:
        same = for_rows(xp.equal(indices[distance:], indices[:-distance]))
        later, earlier = updates[distance:, ...], updates[:-distance, ...]
        updates = xp.concat(
            [updates[:distance, ...], xp.where(same, combine(earlier, later), later)]
        )
        distance *= 2

    last = xp.maximum(xp.subtract(xp.searchsorted(indices, rows, side="right"), 1), 0)
    is_updated = for_rows(xp.equal(xp.take(indices, last), rows))
    return xp.where(is_updated, getattr(xp, name)(x, xp.take(updates, last, axis=0)), x)
