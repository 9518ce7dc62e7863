"""NumPy's indexing on tensors, for the wrapped array."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...._core.types import Native
from ..private import is_compiling


class _Plan(NamedTuple):
    key: tuple[Any, ...]  # one that PyTorch understands
    flips: list[int]  # the axes of its result that come out reversed
    spare_axis: int | None  # an axis of size 1 that its result should not have
    ndim: int  # of its result


def _forward(part: slice, size: int) -> slice:
    """The same elements in the other order. `range` would tie a trace to a symbolic size."""

    def place(bound: int | None, default: int) -> int:
        if bound is None:
            return default
        return torch.sym_max(bound + size, -1) if bound < 0 else torch.sym_min(bound, size - 1)

    step, first, stop = -part.step, place(part.start, size - 1), place(part.stop, -1)
    return slice(stop + 1 + (first - stop - 1) % step, first + 1, step)


def _plan(x: Native, key: tuple[Any, ...]) -> _Plan:
    has_arrays = any(isinstance(part, Tensor) for part in key)
    parts: list[Any] = []
    reversed_axes, basic_ndim, axis = [], 0, 0
    array_ndim, array_places = 0, []
    is_eager, is_empty, indexed = has_arrays and not is_compiling(), False, []
    for place, part in enumerate(key):
        if isinstance(part, slice):
            is_empty = is_empty or (is_eager and not range(x.shape[axis])[part])
            if part.step is not None and part.step < 0:  # PyTorch has no negative strides
                part = _forward(part, x.shape[axis])
                reversed_axes.append(basic_ndim)
            axis, basic_ndim = axis + 1, basic_ndim + 1
        elif part is None:
            basic_ndim += 1
        elif isinstance(part, Tensor) and part.dtype is torch.bool:
            axis, array_ndim = axis + part.ndim, max(array_ndim, 1)
            array_places.append(place)
        else:
            axis += 1
            if has_arrays:
                # PyTorch applies integers first, reads a 0-d tensor's value on the host, and
                # takes a uint8 tensor for a mask.
                part = torch.as_tensor(part, dtype=torch.int64, device=x.device)
                array_ndim = max(array_ndim, part.ndim)
                part = part if part.ndim else part[None]
                array_places.append(place)
                indexed.append((part, axis - 1))
        parts.append(part)
    if is_empty:  # PyTorch checks no index if it has nothing to copy
        for part, axis in indexed:
            x.new_empty(()).expand(x.shape[axis])[part]
    if not has_arrays:
        return _Plan(tuple(parts), reversed_axes, None, basic_ndim)

    # The axes of the index arrays go first, unless those arrays are next to each other.
    together = array_places[-1] - array_places[0] == len(array_places) - 1
    first, width = array_places[0] if together else 0, max(array_ndim, 1)
    flips = [axis if axis < first else axis + width for axis in reversed_axes]
    return _Plan(tuple(parts), flips, None if array_ndim else first, basic_ndim + width)


def get_item(x: Native, key: tuple[Any, ...]) -> Native:
    plan = _plan(x, key)
    result = x[plan.key].flip(plan.flips) if plan.flips else x[plan.key]
    return result if plan.spare_axis is None else result.squeeze(plan.spare_axis)


def set_item(x: Native, key: tuple[Any, ...], value: Native) -> None:
    plan = _plan(x, key)
    if value.ndim:
        value = value[(None,) * (plan.ndim - (plan.spare_axis is not None) - value.ndim)]
        if plan.spare_axis is not None:
            value = value.unsqueeze(plan.spare_axis - plan.ndim)
        value = value.flip([axis - plan.ndim for axis in plan.flips])
    # Flipping copies, even along no axes. PyTorch goes wrong if the value or a key overlaps `x`.
    key = tuple([part.clone() if isinstance(part, Tensor) else part for part in plan.key])
    x[key] = value if value.ndim else value.clone()
