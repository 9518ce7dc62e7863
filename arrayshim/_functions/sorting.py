"""Sorting."""

from __future__ import annotations

from .._core.shapes import normalize_axis
from .._core.types import Native
from .definition import Chapter, X, define, kernel, primitive


class Sorting(Chapter, name="sorting"):
    @define(X, accepts="real", result="index")
    def argsort(
        self, x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True
    ) -> Native:
        """The indices that put `x` in order along an axis, as `sort` does."""
        x = self.array(x)
        return self._argsort(x, normalize_axis(axis, x.ndim), bool(descending), bool(stable))

    @primitive("argsort")
    def _argsort(self, x: Native, axis: int, descending: bool, stable: bool) -> Native: ...

    @define(X, accepts="real", result="same")
    def sort(
        self, x: Native, /, *, axis: int = -1, descending: bool = False, stable: bool = True
    ) -> Native:
        """A copy of `x` in order along an axis. NaN counts as the largest, and -0.0 equals 0.0."""
        x = self.array(x)
        return self._sort(x, normalize_axis(axis, x.ndim), bool(descending), bool(stable))

    @kernel
    def _sort(self, x: Native, axis: int, descending: bool, stable: bool) -> Native:
        order = self.xp.argsort(x, axis=axis, descending=descending, stable=stable)
        return self.xp.take_along_axis(x, order, axis=axis)
