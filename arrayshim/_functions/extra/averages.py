"""The weighted mean, and the reductions that pass over NaN."""

from __future__ import annotations

import math

from ..._core.shapes import normalize_axes, require_elements
from ..._core.types import Axes, DType, Native
from ..._formulas.scaling import Scaling
from ..definition import X, define, kernel
from ..extras_chapter import AxisTuple, ExtrasChapter


class Averages(ExtrasChapter, name="extra"):
    @define(X, accepts="floating", result="floating")
    def average(
        self,
        x: Native,
        /,
        *,
        axis: Axes = None,
        weights: Native | None = None,
        keepdims: bool = False,
    ) -> Native:
        """The mean along some axes or all, with weights in the shape of `x` or of those axes.

        Weights that add up to zero raise ValueError.
        """
        x = self.array(x)
        axes = normalize_axes(axis, x.ndim)
        if weights is None:
            return self.xp.mean(self.floating(x), axis=axes, keepdims=keepdims)
        arrays = self.floats(x, self.aligned_weights(self.array(weights), x, axes))
        return self.in_full_precision(self.weighted_mean, arrays, axes, bool(keepdims))

    def weighted_mean(self, x: Native, weights: Native, axes: AxisTuple, keepdims: bool) -> Native:
        mean, has_weight = self._average(x, weights, axes, keepdims)
        error = ValueError("average(): The weights add up to zero.")
        return self.backend.require(has_weight, error, mean)

    @kernel
    def _average(
        self, x: Native, weights: Native, axes: AxisTuple, keepdims: bool
    ) -> tuple[Native, Native]:
        xp = self.xp
        total, scaling = xp.sum(weights, axis=axes, keepdims=keepdims), Scaling(self.backend)
        if not scaling.is_within(total, 2.0**-32, 2.0**32):
            weights = scaling.times(weights, self.backend.fenced(1 / scaling.unit(weights, axes)))
            total = xp.sum(weights, axis=axes, keepdims=keepdims)
        mean = xp.divide(xp.sum(xp.multiply(x, weights), axis=axes, keepdims=keepdims), total)
        return mean, xp.not_equal(total, 0)

    @define(X, accepts="numeric", result="accumulated")
    def nansum(
        self, x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
    ) -> Native:
        """The sum of the elements that are not NaN, along some axes or all. That of none is 0."""
        xp, x = self.xp, self.array(x)
        if x.dtype not in self.dtypes.inexact:
            return xp.sum(x, axis=axis, dtype=dtype, keepdims=keepdims)
        if dtype is not None:
            return xp.sum(self._without_nan(x), axis=axis, dtype=dtype, keepdims=keepdims)
        return self.in_full_precision(
            self._nansum, [x], normalize_axes(axis, x.ndim), bool(keepdims)
        )

    @kernel
    def _without_nan(self, x: Native) -> Native:
        return self.xp.where(self.xp.isnan(x), 0.0, x)

    @kernel
    def _nansum(self, x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        return self.xp.sum(self._without_nan(x), axis=axes, keepdims=keepdims)

    @kernel
    def _count_numbers(self, x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        """How many elements are not NaN, as floats."""
        xp = self.xp
        count = xp.count_nonzero(xp.logical_not(xp.isnan(x)), axis=axes, keepdims=keepdims)
        return self.cast(count, self.dtypes.real_of(x.dtype))

    def shared(self, total: Native, count: Native) -> Native:
        """The quotient, or NaN, with a gradient of 0, unless the count is positive."""
        xp, is_positive = self.xp, self.xp.greater(count, 0)
        return xp.where(is_positive, xp.divide(total, xp.where(is_positive, count, 1.0)), math.nan)

    @define(X, accepts="floating", result="floating")
    def nanmean(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The mean of the elements that are not NaN, along some axes or all, or NaN for none."""
        x = self.floating(self.array(x))
        return self.in_full_precision(
            self._nanmean, [x], normalize_axes(axis, x.ndim), bool(keepdims)
        )

    @kernel
    def _nanmean(self, x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        return self.shared(self._nansum(x, axes, keepdims), self._count_numbers(x, axes, keepdims))

    @define(X, accepts="floating", result="real")
    def nanvar(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
    ) -> Native:
        """The variance of the elements that are not NaN. It needs a positive divisor."""
        return self.spread(x, axis, correction, keepdims, False)

    @define(X, accepts="floating", result="real")
    def nanstd(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
    ) -> Native:
        """The standard deviation of the elements that are not NaN: the square root of `nanvar`."""
        return self.spread(x, axis, correction, keepdims, True)

    def spread(
        self, x: Native, axis: Axes, correction: float, keepdims: bool, is_root: bool
    ) -> Native:
        x = self.floating(self.array(x))
        axes = normalize_axes(axis, x.ndim)
        return self.in_full_precision(
            self._nanspread, [x], axes, self.operand(correction), bool(keepdims), is_root
        )

    @kernel
    def _nanspread(
        self, x: Native, axes: AxisTuple, correction: float, keepdims: bool, is_root: bool
    ) -> Native:
        xp, count = self.xp, self._count_numbers(x, axes, True)
        mean = xp.divide(self._nansum(x, axes, True), xp.maximum(count, 1.0))
        deviations = xp.subtract(xp.where(xp.isnan(x), mean, x), mean)
        freedom = xp.where(xp.equal(count, 0), 0.0, xp.subtract(count, correction))
        if is_root:
            is_positive = xp.greater(freedom, 0)
            length = Scaling(self.backend).length(
                deviations, axes, True, xp.where(is_positive, freedom, 1.0)
            )
            result = xp.where(is_positive, length, math.nan)
        else:
            parts = (
                [xp.real(deviations), xp.imag(deviations)]
                if x.dtype in self.dtypes.complex
                else [deviations]
            )
            squares = [xp.sum(part * part, axis=axes, keepdims=True) for part in parts]
            result = self.shared(squares[0] + squares[1] if squares[1:] else squares[0], freedom)
        return result if keepdims else xp.squeeze(result, axis=axes)

    @define(X, accepts="real", result="same")
    def nanmin(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The smallest element that is not NaN, along some axes or all, and NaN if all are."""
        return self.extreme(x, axis, keepdims, "min")

    @define(X, accepts="real", result="same")
    def nanmax(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The largest element that is not NaN, along some axes or all, and NaN if all are."""
        return self.extreme(x, axis, keepdims, "max")

    def extreme(self, x: Native, axis: Axes, keepdims: bool, name: str) -> Native:
        x = self.real(x)
        axes = normalize_axes(axis, x.ndim)
        require_elements(self.shape(x), axes)
        if x.dtype not in self.dtypes.inexact:
            return self.cast(
                getattr(self.xp, name)(self.as_numbers(x), axis=axes, keepdims=keepdims), x.dtype
            )
        return self._nanextreme(x, axes, bool(keepdims), name)

    @kernel
    def _nanextreme(self, x: Native, axes: AxisTuple, keepdims: bool, name: str) -> Native:
        xp, is_nan = self.xp, self.xp.isnan(x)
        filled = xp.where(is_nan, -math.inf if name == "max" else math.inf, x)
        result = getattr(xp, name)(filled, axis=axes, keepdims=keepdims)
        if self.backend.is_at_hand(x) and not self.may_hold(xp.isinf(result)):
            return result
        return xp.where(xp.all(is_nan, axis=axes, keepdims=keepdims), math.nan, result)
