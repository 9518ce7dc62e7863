"""Quantiles, by each of NumPy's methods."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..._core.shapes import normalize_axes, require_elements
from ..._core.types import Axes, Native
from ..._formulas.scaling import Scaling
from ..._formulas.scans import bisected, longest
from ..definition import X, define, kernel, require_choice
from ..extras_chapter import ExtrasChapter, Function

Levels = Any  # a tuple of floats, or a 1-d array of the widest real dtype
Ranks = Any  # likewise, of integers

# The two constants of each continuous method of Hyndman and Fan (1996).
_CONTINUOUS = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (0.5, 0.5),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
DISCRETE = ("inverted_cdf", "closest_observation", "lower", "higher", "nearest")
_BAD_LEVEL = "`q` must lie between 0 and 1, unlike the value {} that it has."
_METHODS = ("linear", "midpoint", "averaged_inverted_cdf", *_CONTINUOUS, *DISCRETE)


def _place(method: str, n: Any, q: Any, floor: Any, ceil: Any, round: Any) -> Any:
    """Where a quantile lies among `n` sorted elements. It takes Python numbers or arrays."""
    if method in _CONTINUOUS:
        alpha, beta = _CONTINUOUS[method]
        return n * q + (alpha + q * (1 - alpha - beta)) - 1
    if method == "inverted_cdf":  # a compiler would fuse `n * q - 1`, and not round the product
        return ceil(n * q) - 1
    if method == "averaged_inverted_cdf":
        return (ceil(n * q) + floor(n * q) - 1) * 0.5
    if method == "closest_observation":
        return round(n * q) - 1
    place = (n - 1) * q
    if method == "midpoint":
        return (floor(place) + ceil(place)) * 0.5
    return (
        place
        if method == "linear"
        else {"lower": floor, "higher": ceil, "nearest": round}[method](place)
    )


class Quantiles(ExtrasChapter, name="extra"):
    @define(X, accepts="real", result="requested")
    def quantile(
        self,
        x: Native,
        q: float | Sequence[float] | Native,
        /,
        *,
        axis: Axes = None,
        method: str = "linear",
        weights: Native | None = None,
        keepdims: bool = False,
    ) -> Native:
        """The value below which the fraction `q` of the elements lies, along some axes or all.

        The axes of `q` come first in the result. It is NaN where there is a NaN among the elements.
        `method` is any of NumPy's thirteen. Those that pick an element keep the dtype, and the
        others make integers floating. `weights` have the shape of `x`, or of its reduced axes, and
        need the method "inverted_cdf".
        """
        return self.of_rows(self._quantile, x, q, axis, method, weights, keepdims)

    @define(X, accepts="real", result="requested")
    def nanquantile(
        self,
        x: Native,
        q: float | Sequence[float] | Native,
        /,
        *,
        axis: Axes = None,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Native:
        """`quantile` of the elements that are not NaN, or NaN if there is none."""
        run = self._nanquantile if self.real(x).dtype in self.dtypes.inexact else self._quantile
        return self.of_rows(run, x, q, axis, method, None, keepdims)

    def of_rows(
        self,
        run: Function,
        x: Native,
        q: Any,
        axis: Axes,
        method: str,
        weights: Native | None,
        keepdims: bool,
    ) -> Native:
        require_choice("method", method, *_METHODS)
        xp, x = self.xp, self.real(x)
        axes = normalize_axes(axis, x.ndim)
        require_elements(self.shape(x), axes)
        if weights is not None:
            if method != "inverted_cdf":
                raise ValueError('With weights, `method` must be "inverted_cdf".')
            weights = self.aligned_weights(self.real(weights), x, axes)
            message = "The weights must be finite, and none may be negative."
            weights = self.finite_weights(weights, message)
            has_weight = xp.any(xp.not_equal(weights, 0), axis=axes)
            error = ValueError("The weights add up to zero.")
            weights = self.backend.require(has_weight, error, weights)
            weights = self.as_rows(xp.broadcast_arrays(weights, x)[0], axes)
        levels, shape = self.levels(q, x)
        dtype = x.dtype if method in DISCRETE else self.floating_dtype(x.dtype, x)
        result = run(self.as_rows(self.as_numbers(x), axes), levels, method, weights, dtype)
        if not shape:
            result = xp.squeeze(result, axis=-1)
        else:
            result = xp.moveaxis(result, -1, 0)
            if len(shape) > 1:
                result = xp.reshape(result, (*shape, *self.sizes(result)[1:]))
        kept = tuple([len(shape) + one for one in sorted(axes)])
        return xp.expand_dims(result, axis=kept) if keepdims else result

    @define(X, accepts="real", result="floating")
    def median(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """The middle element along some axes or all, or the mean of the middle two.

        It is NaN where there is a NaN among the elements, or no element.
        """
        x = self.real(x)
        if [one for one in normalize_axes(axis, x.ndim) if self.shape(x)[one] == 0]:
            return self.xp.sum(self.floating(x), axis=axis, keepdims=keepdims) * math.nan
        return self.quantile(x, 0.5, axis=axis, keepdims=keepdims)

    @define(X, accepts="real", result="floating")
    def nanmedian(self, x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
        """`median` of the elements that are not NaN, or NaN if there is none."""
        if 0 in self.shape(x := self.real(x)):
            return self.median(x, axis=axis, keepdims=keepdims)
        return self.nanquantile(x, 0.5, axis=axis, keepdims=keepdims)

    def levels(self, q: Any, x: Native) -> tuple[Levels, tuple[Any, ...]]:
        """`q` in one dimension, and its shape."""
        numbers = (
            [self.operand(one) for one in q]
            if isinstance(q, Sequence) and not [one for one in q if isinstance(one, Sequence)]
            else None
        )
        if not isinstance(q, Sequence):
            numbers = [self.operand(q)]
        if numbers is not None and not [one for one in numbers if type(one) not in (int, float)]:
            if outside := [one for one in numbers if not 0 <= one <= 1]:
                raise ValueError(_BAD_LEVEL.format(outside[0]))
            shape = (len(numbers),) if isinstance(q, Sequence) else ()
            return tuple([float(one) for one in numbers]), shape
        device = self.backend.device(x)
        if isinstance(q, Sequence):
            q = self.xp.asarray(q, dtype=self.widest_real(device), device=device)
        q = self.within(self.real(q), 0, 1, _BAD_LEVEL)
        return self.xp.reshape(self.widest(q), (-1,)), self.sizes(q)

    @kernel
    def _quantile(
        self, x: Native, q: Levels, method: str, weights: Native | None, dtype: Any
    ) -> Native:
        """Along the last axis, which then runs over `q`."""
        xp, size, device = (
            self.xp,
            self.backend.size_as_operand(x, x.ndim - 1),
            self.backend.device(x),
        )
        if isinstance(q, tuple) and (type(size) is not int or weights is not None or not q):
            q = xp.asarray(q, dtype=self.widest_real(device), device=device)
        is_sound = None
        if not isinstance(q, tuple):
            is_sound = xp.logical_and(xp.greater_equal(q, 0), xp.less_equal(q, 1))
            q = xp.where(is_sound, q, 0.0)
        if weights is not None:
            result, has_weight = self.weighted(x, q, weights)
            is_sound = xp.logical_and(is_sound, has_weight)
        else:
            low, high, fraction = self.neighbours(x, size, q, method)
            if method in DISCRETE:
                result = self._order_statistics(x, low)
            else:
                count = len(low) if isinstance(low, tuple) else self.sizes(low)[0]
                both = self._order_statistics(
                    x, low + high if isinstance(low, tuple) else xp.concat([low, high])
                )
                if both.dtype not in self.dtypes.inexact:  # so that only the result is rounded
                    both = self.widest(both)
                elif both.dtype in self.dtypes.half:
                    both = self.cast(both, xp.float32)
                low, high = [
                    self.part(both, x.ndim - 1, part) for part in (slice(count), slice(count, None))
                ]
                result = self.between(low, high, self.cast(fraction, both.dtype))
        result = self.cast(result, dtype)
        if x.dtype in self.dtypes.inexact:
            result = xp.where(xp.any(xp.isnan(x), axis=-1, keepdims=True), math.nan, result)
        if is_sound is not None and dtype in self.dtypes.inexact:
            result = xp.where(is_sound, result, math.nan)
        return result

    @kernel
    def _nanquantile(self, x: Native, q: Levels, method: str, _: None, dtype: Any) -> Native:
        xp, device, is_nan = self.xp, self.backend.device(x), self.xp.isnan(x)
        counts = xp.count_nonzero(~is_nan, axis=-1, keepdims=True)
        if x.ndim == 1 and self.backend.is_at_hand(x) and self.may_hold(counts > 0):
            kept = self.backend.get_item(x, (~is_nan,)) if self.may_hold(is_nan) else x
            return self._quantile(kept, q, method, None, dtype)  # which need not sort
        q = xp.asarray(q, dtype=self.widest_real(device), device=device)
        is_sound = xp.logical_and(counts > 0, (q >= 0) & (q <= 1))
        q, counts = xp.where(is_sound, q, 0.0), xp.maximum(counts, 1)
        low, high, fraction = self.neighbours(x, counts, q, method)
        ordered = xp.sort(xp.where(is_nan, math.inf, self.at_least_single(x)))
        result = xp.take_along_axis(ordered, low)
        if method not in DISCRETE:
            ends = [
                xp.where(is_sound, one, 0.0) for one in (result, xp.take_along_axis(ordered, high))
            ]
            result = self.between(ends[0], ends[1], self.cast(fraction, result.dtype))
        return self.cast(xp.where(is_sound, result, math.nan), dtype)

    def neighbours(
        self, x: Native, size: Any, q: Levels, method: str
    ) -> tuple[Ranks, Ranks, Native]:
        """The ranks on either side of each quantile, and how far it is from the first."""
        xp, device = self.xp, self.backend.device(x)
        if isinstance(q, tuple):  # in Python's floats, whatever the device holds
            places = [_place(method, size, one, math.floor, math.ceil, round) for one in q]
            places = [min(max(place, 0), size - 1) for place in places]
            fractions = [float(place - math.floor(place)) for place in places]
            return (
                tuple([math.floor(place) for place in places]),
                tuple([math.ceil(place) for place in places]),
                xp.asarray(fractions, dtype=self.widest_real(device), device=device),
            )
        index = self.dtypes.default(int)
        size = size if self.is_array(size) else self.backend.scalar(size, index, x)
        count = self.cast(size, q.dtype)
        places = _place(method, count, q, xp.floor, xp.ceil, xp.round)
        places = xp.where(places < 0, 0.0, places)
        whole, last = xp.floor(self.backend.stop_gradient(places)), xp.subtract(size, 1)
        low = xp.minimum(self.cast(whole, index), last)
        return low, xp.minimum(xp.add(low, 1), last), places - whole

    @kernel
    def _order_statistics(self, x: Native, ranks: Ranks) -> Native:
        """The elements that a stable sort of the last axis puts at these places."""
        if isinstance(ranks, tuple):
            ranks = self.xp.asarray(ranks, device=self.backend.device(x))
        return self.xp.take(self.xp.sort(x), ranks, axis=-1)

    def weighted(self, x: Native, q: Native, weights: Native) -> tuple[Native, Native]:
        """The first element at which the share of the weight reaches `q`, and is not 0."""
        xp, last, stop_gradient = self.xp, x.ndim - 1, self.backend.stop_gradient
        order = xp.argsort(stop_gradient(x), stable=True)
        weights = self.widest(xp.take_along_axis(stop_gradient(weights), order))
        running = xp.cumulative_sum(Scaling(self.backend).near_one(weights, (last,))[0], axis=-1)
        total = self.part(running, last, slice(-1, None))
        has_weight = xp.greater(total, 0)
        shares = xp.where(xp.equal(running, 0), -1.0, xp.divide(running, total))
        end = xp.subtract(
            self.backend.scalar(0, order.dtype, x), 1 - self.backend.size_as_operand(x, last)
        )
        count = bisected(
            self,
            lambda places: xp.less(xp.take_along_axis(shares, places), q),
            xp.zeros_like(xp.add(total, q), dtype=order.dtype),
            end,
            longest(self, x, last),
        )
        return xp.take_along_axis(x, xp.take_along_axis(order, count)), has_weight
