"""Rules that reductions share."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._shapes import along, normalize_axis
from .._types import Axes, DType, Native
from . import Portable


class Statistics(Portable):
    def in_float32(
        self, function: Callable[..., Native], x: Native, dtype: DType | None = None, **kwargs: Any
    ) -> Native:
        """Accumulate in float32, for a half-precision result: `dtype`, or else that of `x`."""
        dtype = x.dtype if dtype is None else dtype
        wide = self.xp.astype(self.cast(x, dtype), self.xp.float32)
        return self.xp.astype(function(wide, **kwargs), dtype)

    def undefined_variance(self, x: Native, axis: Axes, keepdims: bool) -> Native:
        """NaN, for a correction that leaves no degrees of freedom. Backends give infinity."""
        total = self.xp.sum(self.xp.abs(x), axis=axis, keepdims=keepdims)
        return self.xp.multiply(total, math.nan)

    def with_initial(self, accumulated: Native, axis: int, initial: int) -> Native:
        """Put the identity in front of a cumulative result."""
        # A sum over nothing has the right shape and device even if some sizes are unknown.
        nothing = accumulated[along(axis, slice(0, 0))]
        zeros = self.xp.sum(nothing, axis=axis, dtype=accumulated.dtype, keepdims=True)
        return self.xp.concat([self.xp.full_like(zeros, initial), accumulated], axis=axis)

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
        """The n-th forward difference along an axis."""
        xp, axis = self.xp, normalize_axis(axis, x.ndim)
        if n < 0:
            raise ValueError(f"diff() needs an order of 0 or more, not {n}.")
        if prepend is not None or append is not None:
            x = xp.concat([part for part in (prepend, x, append) if part is not None], axis=axis)
        difference = xp.not_equal if x.dtype == xp.bool else xp.subtract
        for _ in range(n):
            x = difference(x[along(axis, slice(1, None))], x[along(axis, slice(None, -1))])
        return x
