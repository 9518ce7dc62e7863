"""Sums, products, extremes and moments. `axis=None` means all axes, and `axis=()` none."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._core.shapes import normalize_axes, require_elements, required_axis
from .._core.types import Axes, DType, Native
from .._formulas.scaling import Scaling
from .._formulas.scans import running
from .definition import Chapter, X, define, kernel, primitive

Kernel = Callable[..., Native]
AxisTuple = tuple[int, ...]


class Statistics(Chapter, name="statistical"):
    # Sums and products. Their kernels get the dtype to cast `x` to, which is never of half size.

    def accumulated(self, kernel: Kernel, x: Native, dtype: DType | None, *args: Any) -> Native:
        dtypes = self.dtypes
        dtype = dtypes.accumulated(x.dtype) if dtype is None else dtypes.requested(dtype)
        if dtype in dtypes.half:
            return self.in_float32(lambda wide: kernel(wide, wide.dtype, *args), x, dtype)
        return kernel(x, dtype, *args)

    @define(X, accepts="numeric", result="accumulated")
    def sum(
        self, x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
    ) -> Native:
        """The sum along some axes, or all, of `x` cast to `dtype`. That of no elements is 0."""
        x = self.array(x)
        return self.accumulated(self._sum, x, dtype, normalize_axes(axis, x.ndim), bool(keepdims))

    @primitive("sum")
    def _sum(self, x: Native, dtype: DType, axes: AxisTuple, keepdims: bool) -> Native: ...

    @define(X, accepts="numeric", result="accumulated")
    def prod(
        self, x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
    ) -> Native:
        """The product along some axes, or all, of `x` cast to `dtype`. That of no elements is 1."""
        x = self.array(x)
        return self.accumulated(self._prod, x, dtype, normalize_axes(axis, x.ndim), bool(keepdims))

    @primitive("prod")
    def _prod(self, x: Native, dtype: DType, axes: AxisTuple, keepdims: bool) -> Native: ...

    def cumulative(
        self, kernel: Kernel, x: Native, axis: int | None, dtype: DType | None, initial: int | None
    ) -> Native:
        xp, x = self.xp, self.array(x)
        x = x if x.ndim else xp.reshape(x, (1,))
        axis = required_axis(axis, x.ndim)
        result = self.accumulated(kernel, x, dtype, axis)
        return result if initial is None else self._with_initial(result, axis, initial)

    @kernel
    def _with_initial(self, x: Native, axis: int, initial: int) -> Native:
        # A sum over nothing has the right shape and device even if some sizes are unknown.
        xp, nothing = self.xp, self.part(x, axis, slice(0, 0))
        zeros = xp.sum(nothing, axis=axis, dtype=x.dtype, keepdims=True)
        return xp.concat([xp.full_like(zeros, initial), x], axis=axis)

    @define(X, accepts="numeric", result="accumulated")
    def cumulative_sum(
        self,
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        """The running sums along an axis, which a 1-d array need not name."""
        return self.cumulative(self._cumulative_sum, x, axis, dtype, 0 if include_initial else None)

    @kernel
    def _cumulative_sum(self, x: Native, dtype: DType, axis: int) -> Native:
        return running(self, self.xp.add, self.cast(x, dtype), axis)

    @define(X, accepts="numeric", result="accumulated")
    def cumulative_prod(
        self,
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        """The running products along an axis, which a 1-d array need not name."""
        initial = 1 if include_initial else None
        return self.cumulative(self._cumulative_prod, x, axis, dtype, initial)

    @kernel
    def _cumulative_prod(self, x: Native, dtype: DType, axis: int) -> Native:
        return running(self, self.xp.multiply, self.cast(x, dtype), axis)

    # Extremes

    def extreme(self, kernel: Kernel, x: Native, axis: Axes, keepdims: bool) -> Native:
        x = self.array(x)
        axes = normalize_axes(axis, x.ndim)
        require_elements(self.shape(x), axes)
        return kernel(x, axes, bool(keepdims))

    @define(X, accepts="real", result="same")
    def max(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The largest element along some axes, or all, and NaN if there is one.

        An axis without elements raises ValueError.
        """
        return self.extreme(self._max, x, axis, keepdims)

    @primitive("max")
    def _max(self, x: Native, axes: AxisTuple, keepdims: bool) -> Native: ...

    @define(X, accepts="real", result="same")
    def min(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The smallest element along some axes, or all, and NaN if there is one.

        An axis without elements raises ValueError.
        """
        return self.extreme(self._min, x, axis, keepdims)

    @primitive("min")
    def _min(self, x: Native, axes: AxisTuple, keepdims: bool) -> Native: ...

    # Moments. Their kernels get floats of at least single precision.

    def moment(self, kernel: Kernel, x: Native, axis: Axes, *args: Any) -> Native:
        x = self.floating(self.array(x))
        axes = normalize_axes(axis, x.ndim)
        if x.dtype in self.dtypes.half:
            return self.in_float32(lambda wide: kernel(wide, axes, *args), x)
        return kernel(x, axes, *args)

    @kernel
    def _count_reduced(self, x: Native, axes: AxisTuple, keepdims: bool) -> Any:
        """How many elements go into each result: a real array, if a size is not yet known."""
        xp, shape = self.xp, self.shape(x)
        sizes: list[Any] = [shape[axis] for axis in axes]
        if None not in sizes:
            return math.prod(sizes)
        ones = xp.ones_like(x, dtype=self.dtypes.default(int))
        return xp.astype(xp.sum(ones, axis=axes, keepdims=keepdims), self.dtypes.real_of(x.dtype))

    @define(X, accepts="floating", result="floating")
    def mean(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The arithmetic mean along some axes, or all. That of no elements is NaN.

        A NaN in one part of a complex number does not spread to the other.
        """
        return self.moment(self._mean, x, axis, bool(keepdims))

    @kernel
    def _mean(self, x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        xp, count = self.xp, self._count_reduced(x, axes, keepdims)
        total = xp.sum(x, axis=axes, keepdims=keepdims)
        if x.dtype not in self.dtypes.complex:
            return xp.divide(total, count)
        parts = xp.real(total), xp.imag(total)
        return self.backend.complex(*[xp.divide(part, count) for part in parts])

    @define(X, accepts="real floating", result="real")
    def var(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
    ) -> Native:
        """The variance along some axes, or all. It is NaN unless the divisor is positive."""
        return self.moment(self._var, x, axis, correction, bool(keepdims))

    @kernel
    def _var(self, x: Native, axes: AxisTuple, correction: float, keepdims: bool) -> Native:
        xp = self.xp
        if x.dtype in self.dtypes.complex:
            parts = xp.real(x), xp.imag(x)
            return xp.add(*[self._var(part, axes, correction, keepdims) for part in parts])
        deviations = xp.subtract(x, self._mean(x, axes, True))
        total = xp.sum(xp.square(deviations), axis=axes, keepdims=keepdims)
        return xp.divide(total, self.freedom(x, axes, correction, keepdims))

    def freedom(self, x: Native, axes: AxisTuple, correction: float, keepdims: bool) -> Any:
        """What the summed squares are divided by: NaN, unless it is positive."""
        xp, count = self.xp, self._count_reduced(x, axes, keepdims)
        if not self.backend.owns(count):
            return count - correction if count > correction else math.nan
        freedom = xp.subtract(count, correction)
        return xp.where(xp.greater(freedom, 0), freedom, math.nan)

    @define(X, accepts="real floating", result="real")
    def std(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
    ) -> Native:
        """The standard deviation along some axes, or all: the square root of `var`."""
        return self.moment(self._std, x, axis, correction, bool(keepdims))

    @kernel
    def _std(self, x: Native, axes: AxisTuple, correction: float, keepdims: bool) -> Native:
        deviations = self.xp.subtract(x, self._mean(x, axes, True))
        real = self.xp.real(x) if x.dtype in self.dtypes.complex else x
        freedom = self.freedom(real, axes, correction, True)
        return Scaling(self.backend).length(deviations, axes, keepdims, freedom)
