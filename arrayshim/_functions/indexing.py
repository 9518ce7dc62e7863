"""Selecting elements by arrays of indices."""

from __future__ import annotations

from .._core.shapes import broadcast_shapes, normalize_axis, required_axis
from .._core.types import Native
from .definition import Chapter, X, define, kernel, primitive


class Indexing(Chapter, name="indexing"):
    @define(X, accepts="all", result="same")
    def take(self, x: Native, indices: Native, /, *, axis: int | None = None) -> Native:
        """The slices of `x` at `indices` along an axis, which a 1-d array need not name.

        Negative indices count from the end. One out of range raises IndexError, except where a
        compiler cannot. It then gives some value, and never reads foreign memory.
        """
        x, indices = self.array(x), self.integer_array(indices, "indices")
        return self._take(x, indices, required_axis(axis, x.ndim))

    @kernel
    def _take(self, x: Native, indices: Native, axis: int) -> Native:
        return self.part(x, axis, indices)

    @define(X, accepts="all", result="same")
    def take_along_axis(self, x: Native, indices: Native, /, *, axis: int = -1) -> Native:
        """Elements along an axis, with their own `indices` at each place of the other axes.

        Those other axes broadcast. Indices are treated as in `take`.
        """
        x, indices = self.array(x), self.integer_array(indices, "indices")
        axis = normalize_axis(axis, x.ndim)
        if indices.ndim != x.ndim:
            raise ValueError(f"It needs {x.ndim}-d indices, not {indices.ndim}-d ones.")
        shapes = [(*s[:axis], 1, *s[axis + 1 :]) for s in (self.shape(x), self.shape(indices))]
        if shapes[0] != shapes[1]:
            broadcast_shapes(*shapes)
        return self._take_along_axis(x, indices, axis)

    @primitive("take_along_axis")
    def _take_along_axis(self, x: Native, indices: Native, axis: int) -> Native: ...
