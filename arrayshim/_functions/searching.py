"""Finding elements, and choosing between them."""

from __future__ import annotations

import math
from typing import Any, Literal

from .._core.lattice import SCALAR_RANK
from .._core.shapes import broadcast_shapes, normalize_axes, normalize_axis, require_elements
from .._core.types import Axes, Native
from .._formulas.scans import bisect
from .definition import PAIR, Chapter, X, define, kernel, primitive, require_choice


class Searching(Chapter, name="searching"):
    def place_of_extreme(self, search: Any, x: Native, axis: int | None, keepdims: bool) -> Native:
        x = self.array(x)
        axis = None if axis is None else normalize_axis(axis, x.ndim)
        require_elements(self.shape(x), range(x.ndim) if axis is None else [axis])
        return search(x, axis, bool(keepdims))

    @define(X, accepts="real", result="index")
    def argmax(self, x: Native, /, *, axis: int | None = None, keepdims: bool = False) -> Native:
        """The index of the first largest element along an axis, or in the flattened array.

        A NaN counts as the largest. An axis without elements raises ValueError.
        """
        return self.place_of_extreme(self._argmax, x, axis, keepdims)

    @primitive("argmax")
    def _argmax(self, x: Native, axis: int | None, keepdims: bool) -> Native: ...

    @define(X, accepts="real", result="index")
    def argmin(self, x: Native, /, *, axis: int | None = None, keepdims: bool = False) -> Native:
        """The index of the first smallest element along an axis, or in the flattened array.

        A NaN counts as the smallest. An axis without elements raises ValueError.
        """
        return self.place_of_extreme(self._argmin, x, axis, keepdims)

    @primitive("argmin")
    def _argmin(self, x: Native, axis: int | None, keepdims: bool) -> Native: ...

    @define(X, accepts="all", result="index")
    def count_nonzero(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """How many elements are not zero, along some axes or all. NaN is not zero."""
        x = self.array(x)
        return self._count_nonzero(x, normalize_axes(axis, x.ndim), bool(keepdims))

    @kernel
    def _count_nonzero(self, x: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
        return self.xp.sum(self.cast(x, self.xp.bool), axis=axes, keepdims=keepdims)

    @define(X, accepts="all", result="index", is_data_dependent=True)
    def nonzero(self, x: Native, /) -> tuple[Native, ...]:
        """The indices of the elements that are not zero, in row-major order: an array an axis."""
        return self._nonzero(self.with_dimensions(x, 1))

    @primitive("nonzero")
    def _nonzero(self, x: Native) -> tuple[Native, ...]: ...

    @define(PAIR, accepts="real", result="index")
    def searchsorted(
        self,
        x1: Native,
        x2: Native | float,
        /,
        *,
        side: Literal["left", "right"] = "left",
        sorter: Native | None = None,
    ) -> Native:
        """Where each value of `x2` would go in the ascending 1-d array `x1`.

        `side` says whether before or after the elements that equal it. If `x1` is not in order,
        `sorter` holds the indices that sort it. NaN comes last, as in `sort`.
        """
        require_choice("side", side, "left", "right")
        if (x1 := self.array(x1)).ndim != 1:
            raise ValueError(f"It searches a 1-d array, not a {x1.ndim}-d one.")
        if sorter is not None:
            if (sorter := self.integer_array(sorter, "sorter's indices")).ndim != 1:
                raise ValueError(f"It needs a 1-d sorter, not a {sorter.ndim}-d one.")
            x1 = self.xp.take(x1, self.matching(sorter, 0, x1, 0))
        x1, x2 = self.comparable(x1, x2)
        return self._searchsorted(x1, x2, side)

    @kernel
    def _searchsorted(self, x1: Native, x2: Native, side: str) -> Native:
        xp = self.xp
        if x1.dtype not in self.dtypes.real_floating:
            return self._search_numbers(x1, x2, side)
        is_nan = xp.isnan(x1)
        numbers = xp.count_nonzero(~is_nan)
        found = xp.minimum(self._search_numbers(xp.where(is_nan, math.inf, x1), x2, side), numbers)
        nan_place = numbers if side == "left" else xp.add(numbers, xp.count_nonzero(is_nan))
        return xp.where(xp.isnan(x2), nan_place, found)

    @kernel
    def _search_numbers(self, x1: Native, x2: Native, side: str) -> Native:
        """`_searchsorted` where `x1` has no NaN. What a NaN in `x2` gives does not matter."""
        precedes = self.xp.less if side == "left" else self.xp.less_equal
        return bisect(self, x1, x2, precedes)

    @define(PAIR, accepts="all", result="same")
    def where(self, condition: Native, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1` where `condition` holds, and `x2` elsewhere. All three broadcast.

        Either may be a Python scalar. A condition of numbers holds where they are not zero.
        """
        if not self.backend.owns(condition):
            condition = self.array(condition)
        if type(x1) in SCALAR_RANK and type(x2) in SCALAR_RANK:
            dtype = self.dtypes.default(type(x1), type(x2))
            x1 = self.backend.scalar(x1, dtype, condition)
        first, second = self.promote(x1, x2)
        broadcast_shapes(*map(self.shape, (condition, first, second)))
        return self._where(self.cast(condition, self.xp.bool), first, second)

    @primitive("where")
    def _where(self, condition: Native, x1: Native, x2: Native) -> Native: ...
