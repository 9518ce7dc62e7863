"""Rules that reductions share."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._core.shapes import along, normalize_axes, normalize_axis
from .._core.types import Axes, DType, Native
from .floating import Floating
from .portable import Portable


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

    def _count(self, x: Native, axis: Axes, keepdims: bool) -> int | Native:
        """How many elements go into each result: a real array, if a size is not yet known."""
        xp, shape = self.xp, self.backend.shape(x)
        sizes: list[Any] = [shape[one] for one in normalize_axes(axis, len(shape))]
        if None not in sizes:
            return math.prod(sizes)
        ones = xp.ones_like(x, dtype=self.dtypes.default(int))
        return xp.astype(xp.sum(ones, axis=axis, keepdims=keepdims), self.dtypes.real_of(x.dtype))

    def mean(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The arithmetic mean along some axes."""
        xp, x = self.xp, self.cast(x, self.dtypes.floating(x.dtype))
        if x.dtype in self.dtypes.half:
            return self.in_float32(self.mean, x, axis=axis, keepdims=keepdims)
        total, count = xp.sum(x, axis=axis, keepdims=keepdims), self._count(x, axis, keepdims)
        if x.dtype not in self.dtypes.complex:
            return xp.divide(total, count)
        # Complex division would spread a NaN from one part to the other.
        parts = xp.real(total), xp.imag(total)
        return self.backend.complex(*[xp.divide(part, count) for part in parts])

    def var(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
    ) -> Native:
        """The variance along some axes. It is NaN if `correction` leaves no degree of freedom."""
        xp, x = self.xp, self.cast(x, self.dtypes.floating(x.dtype))
        if x.dtype in self.dtypes.half:
            return self.in_float32(self.var, x, axis=axis, correction=correction, keepdims=keepdims)
        if x.dtype in self.dtypes.complex:
            real, imag = [
                self.var(part, axis=axis, correction=correction, keepdims=keepdims)
                for part in (xp.real(x), xp.imag(x))
            ]
            return xp.add(real, imag)
        deviations = xp.subtract(x, self.mean(x, axis=axis, keepdims=True))
        total = xp.sum(xp.square(deviations), axis=axis, keepdims=keepdims)
        count = self._count(x, axis, keepdims)
        if isinstance(count, int):
            return xp.divide(total, count - correction if count > correction else math.nan)
        freedom = xp.subtract(count, correction)
        return xp.divide(total, xp.where(xp.greater(freedom, 0), freedom, math.nan))

    def std(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
    ) -> Native:
        """The standard deviation along some axes."""
        if x.dtype in self.dtypes.half:
            return self.in_float32(self.std, x, axis=axis, correction=correction, keepdims=keepdims)
        variance = self.var(x, axis=axis, correction=correction, keepdims=keepdims)
        return Floating(self.backend).root(variance)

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
