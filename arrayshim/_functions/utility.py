"""`all`, `any` and `diff`."""

from __future__ import annotations

import operator

from .._core.shapes import normalize_axes, normalize_axis
from .._core.types import Axes, Native
from .definition import Chapter, X, define, kernel


class Utility(Chapter, name="utility"):
    @define(X, accepts="all", result="bool")
    def all(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """Whether no element is false or zero, along some axes or all. True for no elements."""
        x = self.array(x)
        return self._all(x, normalize_axes(axis, x.ndim), bool(keepdims))

    @kernel
    def _all(self, x: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
        xp = self.xp
        return xp.equal(xp.count_nonzero(xp.logical_not(x), axis=axes, keepdims=keepdims), 0)

    @define(X, accepts="all", result="bool")
    def any(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """Whether some element is true or not zero, along some axes or all. NaN is not zero."""
        x = self.array(x)
        return self._any(x, normalize_axes(axis, x.ndim), bool(keepdims))

    @kernel
    def _any(self, x: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
        return self.xp.not_equal(self.xp.count_nonzero(x, axis=axes, keepdims=keepdims), 0)

    @define(X, accepts="numeric", result="same")
    def diff(
        self,
        x: Native,
        /,
        *,
        axis: int = -1,
        n: int = 1,
        prepend: Native | None = None,
        append: Native | None = None,
    ) -> Native:
        """Each element less the one before it along an axis, taken `n` times over.

        `prepend` and `append` are first joined to the ends of that axis. For booleans, the
        difference is whether the two differ.
        """
        x = self.array(x)
        axis = normalize_axis(axis, x.ndim)
        if (n := operator.index(n)) < 0:
            raise ValueError(f"It needs an order of 0 or more, not {n}.")
        if prepend is not None or append is not None:
            parts = [self.array(part) for part in (prepend, x, append) if part is not None]
            edge = tuple([1 if one == axis else size for one, size in enumerate(self.sizes(x))])
            parts = [part if part.ndim else self.xp.broadcast_to(part, edge) for part in parts]
            self.require_alike(parts, axis)
            x = self.xp.concat(parts, axis=axis)
        return self._diff(x, axis, n) if n else self.copied(x)

    @kernel
    def _diff(self, x: Native, axis: int, n: int) -> Native:
        difference = self.xp.not_equal if x.dtype == self.xp.bool else self.xp.subtract
        for _ in range(n):
            x = difference(self.part(x, axis, slice(1, None)), self.part(x, axis, slice(-1)))
        return x
