"""Interpolation and convolution in one dimension."""

from __future__ import annotations

import math
from typing import Any, Literal

from ..._core.types import DType, Native
from ..._formulas.mixed import Mixed
from ..definition import PAIR, X, define, kernel, require_choice
from ..extras_chapter import ExtrasChapter

_FEW_TAPS = 8  # a pass for each is then quickest
_WINDOW = 32  # the most shifted copies of a signal that are held at once
_TRIANGLE = 256  # the longest end that is computed as one matrix


class Signals(ExtrasChapter, name="extra"):
    def line(self, x: Native, role: str) -> Native:
        if (x := self.array(x)).ndim != 1 or self.shape(x) == (0,):
            raise ValueError(f"{role} must be 1-d and not empty, unlike the shape {self.shape(x)}.")
        return x

    @define(X, accepts="real floating", result="floating")
    def interp(
        self,
        x: Native | float,
        knots: Native,
        values: Native,
        /,
        *,
        left: Native | complex | None = None,
        right: Native | complex | None = None,
        period: float | None = None,
    ) -> Native:
        """The height at `x` of the broken line that has these values at the ascending 1-d knots.

        Outside the knots it is `left` and `right`, by default the first value and the last. Given a
        `period`, the line repeats, and the knots may be in any order. The values may be complex.
        """
        xp, knots = self.xp, self.line(knots, "The knots")
        values = self.matching(self.line(values, "The values"), 0, knots, 0)
        sides = [side for side in (left, right) if side is not None]
        given = self.with_integers_kept(x, knots, period)
        x, knots = [self.real(one) for one in self.floats(x, knots)]
        values, *sides = self.floats(values, *sides, self.backend.scalar(0.0, x.dtype, x))[:-1]
        if [side for side in sides if side.ndim]:
            raise ValueError("`left` and `right` must be single numbers.")
        dtype = values.dtype
        values = self.cast(values, self.dtypes.result_type(dtype, xp.float32))
        real, mixed = self.dtypes.real_of(values.dtype), Mixed(self.backend)
        is_plain = period is not None or all([mixed.fits(one, real) for one in given])  # noqa: C419
        x, knots = [self.cast(one, real) for one in given] if is_plain else given
        if period is not None:
            x, knots, values = self.wrapped_round(x, knots, values, period)
        else:
            knots = self.ascending(knots, "The knots must ascend.")
        first = self.part(values, 0, 0) if left is None else self.cast(sides[0], values.dtype)
        last = self.part(values, 0, -1) if right is None else self.cast(sides[-1], values.dtype)
        run = self._interp if is_plain else self._interp_of_integers
        return self.cast(run(x, knots, values, first, last), dtype)

    def with_integers_kept(self, x: Any, knots: Native, period: Any) -> list[Native]:
        """Both as arrays. A whole period is taken out of integers before they can be rounded."""
        xp, dtypes, x = self.xp, self.dtypes, self.operand(x)
        if not self.is_array(x) and knots.dtype in dtypes.integral and type(x) in (int, float):
            is_whole = x % 1 == 0 and dtypes.fits(int(x), knots.dtype)
            dtype = knots.dtype if is_whole else self.widest_real(self.backend.device(knots))
            x = self.backend.scalar(int(x) if is_whole else x, dtype, knots)
        pair = [x if self.is_array(x) else self.floats(x, knots)[0], knots]
        if (
            period is None
            or type(period := self.operand(period)) not in (int, float)
            or period % 1 != 0
        ):
            return pair
        whole = abs(int(period))
        return [
            xp.remainder(one, whole)
            if whole and one.dtype in dtypes.integral and dtypes.fits(whole, one.dtype)
            else one
            for one in pair
        ]

    def wrapped_round(self, x: Native, knots: Native, values: Native, period: Any) -> list[Native]:
        xp, period = self.xp, self.operand(period)
        if not self.is_array(period) and period == 0:
            raise ValueError("`period` cannot be 0.")
        period = xp.abs(self.cast(self.promote(period, x)[0], x.dtype))
        knots = xp.remainder(knots, period)
        order = xp.argsort(knots)
        knots, values = xp.take(knots, order), xp.take(values, order)
        last, first = slice(-1, None), slice(1)
        return [
            xp.remainder(x, period),
            xp.concat(
                [self.part(knots, 0, last) - period, knots, self.part(knots, 0, first) + period]
            ),
            xp.concat([self.part(values, 0, last), values, self.part(values, 0, first)]),
        ]

    @kernel
    def _interp(
        self, x: Native, knots: Native, values: Native, left: Native, right: Native
    ) -> Native:
        """`x` and the knots have the real dtype of the values."""
        return self._interp_of_integers(x, knots, values, left, right)

    @kernel
    def _interp_of_integers(
        self, x: Native, knots: Native, values: Native, left: Native, right: Native
    ) -> Native:
        """`x` and the knots may have any real dtypes."""
        xp, flat, mixed = self.xp, self.xp.reshape(x, (-1,)), Mixed(self.backend)
        real, stop_gradient = self.dtypes.real_of(values.dtype), self.backend.stop_gradient
        if self.shape(knots) == (1,):
            knots, values = xp.concat([knots, knots]), xp.concat([values, values])
        inner = self.part(knots, 0, slice(1, -1))
        searched = mixed.in_order(stop_gradient(inner), stop_gradient(flat), real)
        piece = xp.searchsorted(*searched, side="right")
        start, stop, low, high = [
            xp.take(self.part(table, 0, part), piece)
            for table in (knots, values)
            for part in (slice(-1), slice(1, None))
        ]
        has_begun = xp.less_equal(*mixed.in_order(start, flat, real))
        is_inside = xp.logical_and(has_begun, xp.less_equal(*mixed.in_order(flat, stop, real)))
        has_slope = xp.logical_and(is_inside, xp.less(start, stop))
        fraction = self.progress(flat, start, stop, has_slope, real)
        if values.dtype in self.dtypes.complex:
            parts = [self.between(part(low), part(high), fraction) for part in (xp.real, xp.imag)]
            height = self.backend.complex(*parts)
        else:
            height = self.between(low, high, fraction)
        outside = xp.where(has_begun, right, xp.where(xp.isnan(flat), math.nan, left))
        return self.backend.reshape_like(xp.where(is_inside, height, outside), x)

    def progress(
        self, x: Native, start: Native, stop: Native, has_slope: Native, dtype: DType
    ) -> Native:
        """How far `x` is along its piece, from 0 to 1. Without a slope it is at the end."""
        xp, mixed = self.xp, Mixed(self.backend)
        if x.dtype == start.dtype == dtype:
            # The halves of two knots that are far apart have a difference that is in range.
            factor = 1 - self.cast(xp.isinf(stop - start), dtype) * 0.5
            way, run = x * factor - start * factor, stop * factor - start * factor
        else:
            way, run = mixed.difference(x, start, dtype), mixed.difference(stop, start, dtype)
        # Beside a knot at infinity the line is level, at the height of the finite one.
        # https://github.com/numpy/numpy/issues/12951
        is_finite = xp.logical_and(has_slope, xp.isfinite(run))
        is_at_start = xp.logical_or(xp.equal(x, start), xp.isfinite(way))
        resting = self.cast(xp.logical_not(xp.logical_and(has_slope, is_at_start)), dtype)
        return xp.divide(xp.where(is_finite, way, resting), xp.where(is_finite, run, 1.0))

    @define(PAIR, accepts="all", result="same")
    def convolve(
        self, x1: Native, x2: Native, /, *, mode: Literal["full", "same", "valid"] = "full"
    ) -> Native:
        """The convolution of two 1-d arrays, by sums of products.

        "full" has every overlap, "same" the middle of that, as long as the longer array, and
        "valid" only the complete overlaps. Integers stay exact.
        """
        require_choice("mode", mode, "full", "same", "valid")
        arrays = self.promote(self.line(x1, "`x1`"), self.line(x2, "`x2`"))
        dtype = arrays[0].dtype
        if dtype == self.xp.bool:
            arrays = [self.cast(x, self.xp.float32) for x in arrays]
        return self.cast(self.in_full_precision(self._convolve, arrays, mode), dtype)

    @kernel
    def _convolve(self, x: Native, taps: Native, mode: str) -> Native:
        """The ends are computed apart. Padding with zeros would spread an infinity as NaN."""
        xp, lengths = self.xp, (*self.sizes(x), *self.sizes(taps))
        if None in (*self.shape(x), *self.shape(taps)):
            raise ValueError("It needs to know the lengths, to tell which array is the longer.")
        x, taps, count = (
            (x, taps, lengths[1]) if lengths[0] >= lengths[1] else (taps, x, lengths[0])
        )
        backwards = xp.flip(taps)
        before, after = {
            "full": (count - 1, count - 1),
            "same": (count // 2, (count - 1) // 2),
            "valid": (0, 0),
        }[mode]
        pieces, ends = [self._correlate(x, backwards)], slice(count - 1)
        if before:
            head = self.rising(self.part(x, 0, ends), self.part(taps, 0, ends))
            pieces.insert(0, self.part(head, 0, slice(-before, None)))
        if after:
            tail = self.rising(
                xp.flip(self.part(x, 0, slice(1 - count, None))), self.part(backwards, 0, ends)
            )
            pieces.append(xp.flip(self.part(tail, 0, slice(-after, None))))
        return xp.concat(pieces) if pieces[1:] else pieces[0]

    def rising(self, x: Native, taps: Native) -> Native:
        """The start of the convolution of two arrays of one length, as long as they are."""
        xp, (length,) = self.xp, self.sizes(x)
        if length <= _TRIANGLE:
            numbers = self.numbers(x, 0)
            lags = xp.subtract(self.before(numbers, 2), numbers)
            overlaps = xp.greater_equal(lags, 0)
            shifted = xp.reshape(
                xp.take(x, xp.reshape(xp.maximum(lags, 0), (-1,))), (length, length)
            )
            products = xp.multiply(xp.where(overlaps, shifted, 0), xp.where(overlaps, taps, 0))
            return xp.sum(products, axis=1, dtype=x.dtype)
        half = (length + 1) // 2
        early, late = self.part(taps, 0, slice(half)), self.part(taps, 0, slice(half, None))
        whole = self._correlate(self.part(x, 0, slice(1, None)), xp.flip(early))
        second = xp.add(whole, self.rising(self.part(x, 0, slice(length - half)), late))
        return xp.concat([self.rising(self.part(x, 0, slice(half)), early), second])

    @kernel
    def _correlate(self, x: Native, taps: Native) -> Native:
        """The dot product of the taps with each stretch of `x` that is as long."""
        xp, (size,), (count,) = self.xp, self.sizes(x), self.sizes(taps)
        length = size - count + 1
        width = 1 if count <= _FEW_TAPS else min(math.isqrt(count) + 1, _WINDOW)
        whole = count - count % width if width > 1 else 0
        if whole:
            shifts = [
                self.part(x, 0, slice(shift, size - width + 1 + shift)) for shift in range(width)
            ]
            windows = xp.stack(shifts, axis=1)
        total = None
        for start in (*range(0, whole, width), *range(whole, count)):
            if start < whole:
                term = xp.matmul(
                    self.part(windows, 0, slice(start, start + length)),
                    self.part(taps, 0, slice(start, start + width)),
                )
            else:
                term = xp.multiply(
                    self.part(x, 0, slice(start, start + length)), self.part(taps, 0, start)
                )
            total = term if total is None else xp.add(total, term)
        return total
