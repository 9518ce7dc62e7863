"""Interpolation and integration in one dimension."""

from __future__ import annotations

import math
from typing import Any

from ..._core.shapes import normalize_axis
from ..._core.types import DType, Native
from ..._formulas.mixed import Mixed
from ..definition import X, define, kernel
from ..extras_chapter import ExtrasChapter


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

    @define(X, accepts="numeric", result="floating")
    def trapezoid(
        self, y: Native, /, x: Native | None = None, *, dx: Native | float = 1.0, axis: int = -1
    ) -> Native:
        """The integral along an axis by the trapezoidal rule, over the points `x` or steps of `dx`.

        `x` is 1-d, or broadcasts with `y`.
        """
        y = self.with_dimensions(y, 1)
        axis = normalize_axis(axis, y.ndim) - y.ndim
        if x is None:
            return self._trapezoid(y, None, self.floats(y, dx)[1], axis)
        x = self.with_dimensions(x, 1)
        x = self.before(x, -axis) if x.ndim == 1 else self.with_dimensions(x, -axis)
        return self._trapezoid(y, self.matching(x, axis, y, axis), None, axis)

    @kernel
    def _trapezoid(self, y: Native, x: Native | None, step: Native | None, axis: int) -> Native:
        xp = self.xp

        def ends(one: Native) -> list[Native]:
            return [self.part(one, one.ndim + axis, part) for part in (slice(1, None), slice(-1))]

        if x is not None:
            later, earlier = ends(x)
            if x.dtype in self.dtypes.integral:  # so that only the steps are rounded
                step = Mixed(self.backend).difference(later, earlier, self.floats(y, x)[0].dtype)
            else:
                step = xp.subtract(later, earlier)
        y, step = self.floats(y, step)
        wide = self.at_least_single(step) * 0.5
        total = xp.sum(xp.multiply(xp.add(*ends(self.at_least_single(y))), wide), axis=axis)
        return self.cast(total, y.dtype)
