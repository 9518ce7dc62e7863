"""Sums of exponentials, and the logistic function."""

from __future__ import annotations

import math
from typing import Any

from ..._core.shapes import broadcast_shapes, normalize_axes
from ..._core.types import Axes, Native
from ..._formulas.scaling import Scaling
from ..definition import X, define, kernel
from ..extras_chapter import AxisTuple, Function
from .chapter import Special

_FAR = 2.0**32


class Logistic(Special, name="special"):
    @define(X, accepts="real floating", result="floating")
    def logsumexp(
        self,
        x: Native,
        /,
        *,
        axis: Axes = None,
        b: Native | float | None = None,
        keepdims: bool = False,
        return_sign: bool = False,
    ) -> Any:
        """`log(sum(b * exp(x)))` along some axes or all, without overflow, or -inf for none.

        With `return_sign`, it gives the logarithm of the sum's magnitude, and then the sum's sign.
        """
        xp, arrays = self.xp, [self.real(one) for one in self.floats(x, *[] if b is None else [b])]
        axes = normalize_axes(axis, len(broadcast_shapes(*map(self.shape, arrays))))
        dtype = arrays[0].dtype
        if b is None and not return_sign:
            return self.in_full_precision(self._logsumexp, arrays, axes, bool(keepdims))
        arrays = [self.cast(one, self.dtypes.result_type(dtype, xp.float32)) for one in arrays]
        x, weights = xp.broadcast_arrays(*arrays) if arrays[1:] else (arrays[0], None)
        results = [self.cast(one, dtype) for one in self._signed_logsumexp(x, weights, axes)]
        size, sign = results if keepdims else [xp.squeeze(one, axis=axes) for one in results]
        return (size, sign) if return_sign else xp.where(sign < 0, math.nan, size)

    def peak(self, x: Native, axes: AxisTuple) -> Native:
        """The greatest element, as a constant, or 0 if that is not finite."""
        x = self.backend.stop_gradient(x)
        find = self.xp.sum if 0 in self.shape(x) else self.xp.max
        return self.finite_part(find(x, axis=axes, keepdims=True))

    def logarithm(self, total: Native) -> Native:
        """`log`, whose gradient at 0 is 0."""
        xp, is_zero = self.xp, self.xp.equal(total, 0)
        return xp.where(is_zero, -math.inf, xp.log(xp.where(is_zero, 1.0, total)))

    @kernel
    def _logsumexp(self, x: Native, axes: AxisTuple, keepdims: bool) -> Native:
        xp, peak = self.xp, self.peak(x, axes)
        result = (
            self.logarithm(xp.sum(xp.exp(xp.subtract(x, peak)), axis=axes, keepdims=True)) + peak
        )
        return result if keepdims else xp.squeeze(result, axis=axes)

    @kernel
    def _signed_logsumexp(
        self, x: Native, weights: Native | None, axes: AxisTuple
    ) -> tuple[Native, Native]:
        xp, scaling = self.xp, Scaling(self.backend)
        if weights is None:
            peak = self.peak(x, axes)
            terms = xp.exp(xp.subtract(x, peak))
        else:
            is_void = xp.equal(weights, 0)
            peak = self.peak(xp.where(is_void, -math.inf, x), axes)
            terms = xp.subtract(x, peak)
            if not scaling.is_ordinary(weights):  # a size far from 1 moves into the exponent
                sizes = scaling.size(weights)
                is_far = xp.logical_or(sizes > _FAR, xp.logical_and(sizes > 0, sizes < 1 / _FAR))
                units = xp.where(is_far, scaling.divisor(sizes), 1.0)
                terms, weights = xp.add(terms, xp.log(units)), xp.divide(weights, units)
                shift = self.peak(xp.where(is_void, -math.inf, terms), axes)
                terms, peak = xp.subtract(terms, shift), peak + shift
            # An element without weight may be too large, or NaN.
            is_wild = xp.logical_and(is_void, xp.logical_not(terms < 80))
            terms = xp.exp(xp.where(is_wild, -math.inf, terms)) * weights
        total = xp.sum(terms, axis=axes, keepdims=True)
        sign = xp.sign(self.backend.stop_gradient(total))
        return self.logarithm(xp.abs(total)) + peak, sign

    def normalized(self, kernel: Function, x: Native, axis: Axes) -> Native:
        x = self.floating(self.real(x))
        axes = normalize_axes(axis, x.ndim)
        return self.copied(x) if 0 in self.shape(x) else self.in_full_precision(kernel, [x], axes)

    @define(X, accepts="real floating", result="floating")
    def softmax(self, x: Native, /, *, axis: Axes = None) -> Native:
        """`exp(x)` over its sum along some axes, by default all, without overflow."""
        return self.normalized(self._softmax, x, axis)

    @kernel
    def _softmax(self, x: Native, axes: AxisTuple) -> Native:
        xp, stop_gradient = self.xp, self.backend.stop_gradient

        def shares(x: Native, shift: Native) -> Native:
            terms = xp.exp(xp.subtract(x, shift))
            return xp.divide(terms, xp.sum(terms, axis=axes, keepdims=True))

        def exact(x: Native, peak: Native) -> Native:
            # `exp` magnifies the rounding of `x - peak`. This shift rounds only small differences,
            # but its sums are too large to differentiate.
            room, whole = 64 if x.dtype == xp.float32 else 680, xp.floor(peak)
            lowered = xp.where(whole > room, whole - room, xp.where(whole < 0, whole, 0.0))
            return shares(x, xp.where(peak < 3 * room, lowered, peak))

        def both(x: Native, peak: Native) -> Native:
            return self.with_gradient_of(exact(stop_gradient(x), peak), shares(x, peak))

        peak = xp.max(stop_gradient(x), axis=axes, keepdims=True)
        return self.transforms.with_derivatives_of(both, exact, x, peak)

    @define(X, accepts="real floating", result="floating")
    def log_softmax(self, x: Native, /, *, axis: Axes = None) -> Native:
        """The logarithm of `softmax`, also where that underflows."""
        return self.normalized(self._log_softmax, x, axis)

    @kernel
    def _log_softmax(self, x: Native, axes: AxisTuple) -> Native:
        xp, shifted = self.xp, self.xp.subtract(x, self.peak(x, axes))
        return xp.subtract(shifted, xp.log(xp.sum(xp.exp(shifted), axis=axes, keepdims=True)))

    @define(X, accepts="real floating", result="floating")
    def expit(self, x: Native, /) -> Native:
        """The logistic function, `1 / (1 + exp(-x))`."""
        return self.applied(self._expit, x)

    @kernel
    def _expit(self, x: Native) -> Native:
        small = self.xp.exp(-self.magnitude(x))
        return self.xp.where(x < 0, small, 1.0) / (small + 1)

    @define(X, accepts="real floating", result="floating")
    def log_expit(self, x: Native, /) -> Native:
        """The logarithm of `expit`, also where that rounds to 0 or 1."""
        return self.applied(self._log_expit, x)

    @kernel
    def _log_expit(self, x: Native) -> Native:
        xp = self.xp
        return xp.where(x < 0, x, -0.0) - xp.log1p(xp.exp(-self.magnitude(x)))

    @define(X, accepts="real floating", result="floating")
    def logit(self, x: Native, /) -> Native:
        """The inverse of `expit`, `log(x / (1 - x))`. It is NaN outside 0 to 1."""
        return self.applied(self._logit, x)

    @kernel
    def _logit(self, x: Native) -> Native:
        xp, is_low = self.xp, x < 0.25
        ratio = xp.divide(xp.where(is_low, x, x * 2 - 1), 1 - x)
        return xp.where(is_low, xp.log(xp.where(is_low, ratio, 1.0)), xp.log1p(ratio))
