"""Interpolation and convolution in one dimension."""

from __future__ import annotations

import math
from typing import Any, Literal

from ..._core.types import Native
from ..beyond import Beyond
from ..definition import PAIR, X, define, kernel, require_choice

_FEW_TAPS = 8  # a pass for each is then quickest
_WINDOW = 32  # the most shifted copies of a signal that are held at once
_TRIANGLE = 256  # the longest end that is computed as one matrix


class Signals(Beyond, name="extra"):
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
        x, knots = [self.real(one) for one in self.floats(x, knots)]
        values, *sides = self.floats(values, *sides, self.backend.scalar(0.0, x.dtype, x))[:-1]
        if [side for side in sides if side.ndim]:
            raise ValueError("`left` and `right` must be single numbers.")
        dtype = values.dtype
        values = self.cast(values, self.dtypes.result_type(dtype, xp.float32))
        x, knots = [self.cast(one, self.dtypes.real_of(values.dtype)) for one in (x, knots)]
        if period is not None:
            x, knots, values = self.wrapped_round(x, knots, values, period)
        else:
            knots = self.ascending(knots, "The knots must ascend.")
        first = self.part(values, 0, 0) if left is None else self.cast(sides[0], values.dtype)
        last = self.part(values, 0, -1) if right is None else self.cast(sides[-1], values.dtype)
        return self.cast(self._interp(x, knots, values, first, last), dtype)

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
        xp, flat = self.xp, self.xp.reshape(x, (-1,))
        if self.shape(knots) == (1,):
            knots, values = xp.concat([knots, knots]), xp.concat([values, values])
        inner = self.backend.stop_gradient(self.part(knots, 0, slice(1, -1)))
        piece = xp.searchsorted(inner, self.backend.stop_gradient(flat), side="right")
        start, stop, low, high = [
            xp.take(self.part(table, 0, part), piece)
            for table in (knots, values)
            for part in (slice(-1), slice(1, None))
        ]
        is_inside = xp.logical_and(xp.greater_equal(flat, start), xp.less_equal(flat, stop))
        has_slope = xp.logical_and(is_inside, xp.less(start, stop))
        run = xp.where(has_slope, stop - start, 1.0)
        fraction = xp.divide(xp.where(has_slope, flat - start, 1.0), run)
        if values.dtype in self.dtypes.complex:
            parts = [self.between(part(low), part(high), fraction) for part in (xp.real, xp.imag)]
            height = self.backend.complex(*parts)
        else:
            height = self.between(low, high, fraction)
        outside = xp.where(xp.less(flat, start), left, xp.where(xp.isnan(flat), math.nan, right))
        return self.backend.reshape_like(xp.where(is_inside, height, outside), x)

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
        return self.cast(self.widened(self._convolve, arrays, mode), dtype)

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
