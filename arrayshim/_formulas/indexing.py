"""NumPy's indexing, for keys that `_wrapped.indexing.normalize` has checked."""

from __future__ import annotations

import math
from typing import Any

from .._core.shapes import normalize_axis
from .._core.types import Native
from .portable import Portable

Key = tuple[Any, ...]
_WHOLE = slice(None)


class Indexing(Portable):
    """Reading and assigning, for a subclass that supplies the methods above `checked`."""

    def sliced(self, x: Native, key: Key) -> Native:
        """`x[key]`, for a key of integers, slices and None."""
        return x[key]

    def gather(self, x: Native, positions: Native) -> Native:
        """`x[positions]` along the first axis. What a position out of range does is left open."""
        raise NotImplementedError

    def scatter(self, x: Native, positions: Native, values: Native) -> Native:
        """A copy of `x` with `values` at `positions`. All three are 1-d."""
        raise NotImplementedError

    def in_range(self, indices: Native, size: Any) -> Native:
        """Indices from `-size` up to `size`, as they are. Raise for others, or clip them."""
        raise NotImplementedError

    def checked(self, indices: Native, size: Any) -> Native:
        """Indices into an axis, in the index dtype and in range."""
        if indices.dtype not in self.dtypes.integral:
            raise TypeError(f"Indices must be integers, not {indices.dtype}.")
        return self.in_range(self.in_index_dtype(indices), size)

    def positions(self, indices: Native, size: Any) -> Native:
        """`checked` indices, counted from the start of the axis."""
        xp, indices = self.xp, self.checked(indices, size)
        return xp.where(xp.less(indices, 0), xp.add(indices, size), indices)

    def _gather_axes(self, x: Native, indices: dict[int, Native]) -> Native:
        """Index several axes at once. The indices' broadcast shape comes first in the result."""
        xp, sizes = self.xp, self.backend.sizes(x)
        combined = None
        for axis, index in indices.items():
            place = self.positions(index, sizes[axis])
            try:
                combined = (
                    place if combined is None else xp.add(xp.multiply(combined, sizes[axis]), place)
                )
            except ValueError as error:
                raise IndexError(f"The index arrays do not match. {error}") from None
        others = [size for axis, size in enumerate(sizes) if axis not in indices]
        x = xp.moveaxis(x, tuple(indices), tuple(range(len(indices))))
        rows = xp.reshape(x, (math.prod([sizes[axis] for axis in indices]), *others))
        return self.gather(rows, combined)

    def get_item(self, x: Native, key: Key) -> Native:
        xp, backend = self.xp, self.backend
        if not any(backend.owns(part) for part in key):
            return self.sliced(x, key)
        basic: list[Any] = []
        indices: dict[int, Native] = {}  # by axis of `x[basic]`
        for part in key:
            if isinstance(part, int):  # beside an array, an integer counts as one
                part = xp.asarray(part, device=backend.device(x))
            if not backend.owns(part):
                basic.append(part)
            elif part.dtype != xp.bool:
                indices[len(basic)] = part
                basic.append(_WHOLE)
            else:
                has_axes = bool(backend.shape(part))
                for index in xp.nonzero(part if has_axes else xp.reshape(part, (1,))):
                    indices[len(basic)] = index
                    basic.append(_WHOLE if has_axes else None)
        result = self._gather_axes(self.sliced(x, tuple(basic)), indices)
        first, last = min(indices), max(indices)
        if last - first >= len(indices):  # the arrays are apart, so their axes stay in front
            return result
        count = max([len(backend.shape(index)) for index in indices.values()])
        return xp.moveaxis(result, tuple(range(count)), tuple(range(first, first + count)))

    def set_item(self, x: Native, key: Key, value: Native) -> Native:
        """A copy of `x` with `x[key] = value` done."""
        xp, backend = self.xp, self.backend
        sizes = backend.sizes(x)
        everywhere = xp.reshape(xp.arange(math.prod(sizes), device=backend.device(x)), sizes)
        chosen = self.get_item(everywhere, key)
        spare = len(backend.shape(value)) - len(backend.shape(chosen))
        if spare > 0:  # NumPy drops leading axes of size 1
            value = xp.squeeze(value, axis=tuple(range(spare)))
        values = xp.broadcast_to(value, backend.sizes(chosen))
        flat = [xp.reshape(array, (-1,)) for array in (x, chosen, values)]
        return backend.reshape_like(self.scatter(*flat), x)

    def take_along_axis(self, x: Native, indices: Native, axis: int = -1) -> Native:
        """Select elements along an axis, with indices for each position of the other axes."""
        xp, sizes = self.xp, self.backend.sizes(x)
        ndim, index_ndim = len(sizes), len(self.backend.shape(indices))
        if index_ndim != ndim:
            raise ValueError(f"take_along_axis() needs {ndim}-d indices, not {index_ndim}-d.")
        axis, device = normalize_axis(axis, ndim), self.backend.device(x)
        flat, stride = None, 1
        for other in reversed(range(ndim)):
            if other == axis:
                place = self.positions(indices, sizes[axis])
            else:
                place = xp.reshape(
                    xp.arange(sizes[other], device=device),
                    (sizes[other], *[1] * (ndim - other - 1)),
                )
            offset = xp.multiply(place, stride)
            flat, stride = offset if flat is None else xp.add(flat, offset), stride * sizes[other]
        return self.gather(xp.reshape(x, (-1,)), flat)
