"""Searching functions."""

from __future__ import annotations

import math
from collections.abc import Callable

from .._core.types import Native, Scalar
from .portable import Portable


class Searching(Portable):
    def searchsorted_with(
        self,
        search: Callable[[Native, Native, str], Native],
        x1: Native,
        x2: Native | Scalar,
        side: str,
        sorter: Native | None,
    ) -> Native:
        """`searchsorted`, from a `search(x1, x2, side)` for one dtype that cannot place NaN."""
        xp = self.xp
        if side not in ("left", "right"):
            raise ValueError(f"searchsorted() needs side 'left' or 'right', not {side!r}.")
        if x1.ndim != 1:
            raise ValueError(f"searchsorted() searches a 1-d array, not a {x1.ndim}-d one.")
        if sorter is not None:
            x1 = xp.take(x1, sorter)
        x1, x2 = self.comparable(x1, x2)
        if x1.dtype not in self.dtypes.real_floating:
            return search(x1, x2, side)
        # NaN sorts last, as in `sort`.
        is_nan = xp.isnan(x1)
        numbers = xp.count_nonzero(~is_nan)
        found = xp.minimum(search(xp.where(is_nan, math.inf, x1), x2, side), numbers)
        nan_place = numbers if side == "left" else xp.add(numbers, xp.count_nonzero(is_nan))
        return xp.where(xp.isnan(x2), nan_place, found)
