"""NumPy's indexing on tensors, for the wrapped array."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from .._types import Native


def _translate(x: Native, key: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[int]]:
    """A key that PyTorch understands, and the axes of its result that come out reversed."""
    has_arrays = any(isinstance(part, Tensor) for part in key)
    parts: list[Any] = []
    reversed_axes, result_axis, axis = [], 0, 0
    advanced_ndim, advanced_places = 0, []
    for place, part in enumerate(key):
        if isinstance(part, slice):
            if part.step is not None and part.step < 0:  # PyTorch has no negative strides
                chosen = range(*part.indices(x.shape[axis]))
                part = slice(chosen[-1], chosen[0] + 1, -part.step) if chosen else slice(0, 0)
                reversed_axes.append((result_axis, place))
            axis, result_axis = axis + 1, result_axis + 1
        elif part is None:
            result_axis += 1
        elif isinstance(part, Tensor) and part.dtype is torch.bool:
            axis += part.ndim
            advanced_ndim = max(advanced_ndim, 1)
            advanced_places.append(place)
        elif part is not Ellipsis:
            axis += 1
            if has_arrays:
                # PyTorch applies integers first, and takes a uint8 tensor for a mask.
                part = torch.as_tensor(part, dtype=torch.int64, device=x.device)
                advanced_ndim = max(advanced_ndim, part.ndim)
                advanced_places.append(place)
        parts.append(part)

    # The axes of the index arrays go first, unless those arrays are next to each other.
    together = bool(advanced_places) and (
        advanced_places[-1] - advanced_places[0] == len(advanced_places) - 1
    )
    flips = [
        axis if together and place < advanced_places[0] else axis + advanced_ndim
        for axis, place in reversed_axes
    ]
    if advanced_ndim:  # PyTorch takes a 0-d tensor for an integer
        for place in advanced_places:
            if parts[place].ndim == 0 and parts[place].dtype is not torch.bool:
                parts[place] = parts[place][None]
    return tuple(parts), flips


def get_item(x: Native, key: tuple[Any, ...]) -> Native:
    key, flips = _translate(x, key)
    return x[key].flip(flips) if flips else x[key]


def set_item(x: Native, key: tuple[Any, ...], value: Native) -> None:
    key, flips = _translate(x, key)
    if flips:
        ndim = x[key].ndim
        value = value.flip([axis - ndim for axis in flips if ndim - axis <= value.ndim])
    elif value.ndim:
        value = value.clone()  # PyTorch gives wrong values, or raises, if the two overlap
    x[key] = value
