"""The primitives from which the portable code builds NumPy's indexing."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ...._core.types import Native, Size
from ...._formulas.indexing import Indexing, Key
from .shape import MAX_SLICE_RANK, around, reshaped, shape_of, sizes_of, vector
from .tensors import ops, require

_WHOLE = slice(None)
_FAR = 2**60  # beyond any axis, yet safe from overflow


def _bound(value: Size | None, default: int) -> Size:
    if value is None:
        return default
    return max(-_FAR, min(value, _FAR)) if isinstance(value, int) else value


def _strided(x: Native, key: Key) -> Native:
    """`x[key]` for integers and slices."""
    slices = [part if isinstance(part, slice) else slice(part, part + 1) for part in key]

    def mask(flags: list[bool]) -> int:
        return sum([flag << axis for axis, flag in enumerate(flags)])

    return ops.StridedSlice(
        input=x,
        begin=vector([_bound(part.start, 0) for part in slices]),
        end=vector([_bound(part.stop, 0) for part in slices]),
        strides=vector([_bound(part.step, 1) for part in slices]),
        begin_mask=mask([part.start is None for part in slices]),
        end_mask=mask([part.stop is None for part in slices]),
        shrink_axis_mask=mask([not isinstance(part, slice) for part in key]),
    )


class TensorIndexing(Indexing):
    def sliced(self, x: Native, key: Key) -> Native:
        parts = [part for part in key if part is not None]
        changed = [axis for axis, part in enumerate(parts) if part != _WHOLE]
        if len(parts) > MAX_SLICE_RANK:
            for axis in reversed(changed):
                sizes, lines = sizes_of(x), _strided(around(x, axis), (_WHOLE, parts[axis], _WHOLE))
                x = reshaped(lines, (*sizes[:axis], *sizes_of(lines)[1:-1], *sizes[axis + 1 :]))
        elif changed:
            x = _strided(x, tuple(parts))
        for axis, part in enumerate([part for part in key if not isinstance(part, int)]):
            if part is None:
                x = ops.ExpandDims(input=x, axis=axis)
        return x

    def gather(self, x: Native, positions: Native) -> Native:
        return ops.GatherV2(params=x, indices=positions, axis=0)

    def scatter(self, x: Native, positions: Native, values: Native) -> Native:
        if 0 in shape_of(positions):
            return x
        indices = ops.ExpandDims(input=positions, axis=1)
        return ops.TensorScatterUpdate(tensor=x, indices=indices, updates=values)

    def positions(self, indices: Native, size: Any) -> Native:
        # An eager check of the bounds has to wait for values anyway. Two often settle it all.
        if tf.executing_eagerly() and indices.dtype in (tf.int32, tf.int64):
            least, greatest = tf.reduce_min(indices).numpy(), tf.reduce_max(indices).numpy()
            if least >= 0 and greatest < size:
                return self.cast(indices, tf.int64)
        return super().positions(indices, size)

    def in_range(self, indices: Native, size: Any) -> Native:
        where = f"an axis of size {size}" if isinstance(size, int) else "its axis"
        fits = ops.LogicalAnd(
            x=self.xp.greater_equal(indices, -size), y=self.xp.less(indices, size)
        )
        return require(fits, IndexError(f"An index is out of bounds for {where}."), indices)
