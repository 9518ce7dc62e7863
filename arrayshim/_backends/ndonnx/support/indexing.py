"""What the shared indexing needs. ndonnx's own takes index arrays only for every axis at once."""

from __future__ import annotations

from typing import Any

from ...._core.types import Native
from ...._formulas.indexing import Indexing, Key
from .graph import has_values, node, op


def _within(part: slice, size: int) -> slice:
    """ONNX clamps a start before the beginning to 0, where Python selects nothing."""
    chosen = range(size)[part]
    if not chosen:
        return slice(0, 0)
    step = chosen.step if len(chosen) > 1 else 1
    stop = chosen[-1] + step
    return slice(chosen[0], stop if stop >= 0 else None, step)


class OnnxIndexing(Indexing):
    def sliced(self, x: Native, key: Key) -> Native:
        sizes, parts = iter(x.shape), []
        for part in key:
            size = None if part is None else next(sizes)
            is_partial = isinstance(part, slice) and part != slice(None)
            parts.append(_within(part, size) if is_partial and size is not None else part)
        return x[tuple(parts)]

    def gather(self, x: Native, positions: Native) -> Native:
        return node(op.gather, x, positions, axis=0)

    def scatter(self, x: Native, positions: Native, values: Native) -> Native:
        if positions.shape == (0,):
            return x
        return node(op.scatter_nd, x, self.xp.expand_dims(positions, axis=-1), values)

    def in_range(self, indices: Native, size: Any) -> Native:
        xp = self.xp
        if not has_values(indices) or not isinstance(size, int):  # a graph cannot raise
            return xp.minimum(xp.maximum(indices, -size), size - 1)
        host = indices.unwrap_numpy()
        outside = host[(host < -size) | (host >= size)]
        if outside.size:
            raise IndexError(f"Index {outside[0]} is out of bounds for an axis of size {size}.")
        return indices
