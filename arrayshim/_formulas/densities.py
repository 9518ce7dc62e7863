"""Both tails of the gamma and beta distributions, each to full relative precision."""

from __future__ import annotations

import functools
import math
from typing import Any

from .._core.backend import Backend
from .._core.types import Native
from . import coefficients
from .polynomials import fitted, horner
from .quadrature import Quadrature

Pair = tuple[Native, Native]
FAR = 8  # from here on, Stirling's series serves
_SHIFT = 8  # terms of a series, after which a small shape no longer makes the integrand linger
_ODD_RECIPROCALS = [1 / n for n in range(35, 1, -2)]
_STIRLING = [1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12]
_FACTORIALS = [float(math.factorial(n)) for n in range(18)]


def stirling(on: Any, a: Native) -> Native:
    """What Stirling's formula lacks of `gammaln`. It is meaningless below `FAR`."""
    u = on.xp.reciprocal(on.xp.where(a < FAR, FAR, a))
    return fitted(on, coefficients.GAMMALN_FAR, u * u) * u


class Densities(Quadrature):
    def __init__(self, backend: Backend, extras: Any) -> None:
        super().__init__(backend)
        self.extras = extras

    def together(self, *operands: Native) -> list[Native]:
        """Broadcast, and each derived from all, so that operators may join their conditions."""
        xp = self.xp
        has_nan = functools.reduce(xp.logical_or, [xp.isnan(x) for x in operands])
        return [xp.where(has_nan, math.nan, x) for x in operands]

    def deviance(self, a: Native, z: Native, gap: Native, share: Native | None = None) -> Native:
        """`gap - a * log(z / a)`, for positive numbers whose difference `z - a` is the gap.

        A `share` is a further factor of `z`, with which that may underflow.
        """
        xp, is_near = self.xp, self.xp.abs(gap) < a * 0.5
        near = xp.where(is_near, gap, 0.0)
        r = near / (a + a + near)
        terms = _ODD_RECIPROCALS[-7:] if r.dtype == xp.float32 else _ODD_RECIPROCALS
        near = r * (near - (a + a) * (r * r) * horner(terms, r * r))
        rest: Any = 0.0
        if share is not None:
            is_lost = z * share < self.dtypes.finfo(z.dtype).smallest_normal
            z, rest = xp.where(is_lost, z, z * share), xp.log(xp.where(is_lost, share, 1.0))
        is_apart = (z < a * 1e-15) | (a < z * 1e-15)  # the ratio may be out of range
        log = xp.log(z / xp.where(is_apart, 1.0, a)) - xp.log(xp.where(is_apart, a, 1.0)) + rest
        return xp.where(is_near, near, gap - a * log)

    def log_peak(self, a: Native) -> Native:
        """The logarithm of `a**a * exp(-a) / gamma(a)`."""
        xp, small = self.xp, self.xp.where(a < FAR, a, 1.0)
        near = small * (xp.log(small) - 1) - self.extras.gammaln(small)
        return xp.where(a < FAR, near, xp.log(a * (1 / math.tau)) * 0.5 - stirling(self, a))

    def gamma_ratio(self, a: Native, x: Native) -> Pair:
        """Whether the lower tail is the outer one, and that over `x**a * exp(-x) / gamma(a)`."""
        xp, is_low = self.xp, (x < a) | (x < 1)
        low, total, term = xp.where(is_low, x, 0.0), 0.0, 1.0
        for k in range(_SHIFT):
            term = term / (a + k)
            total, term = term + total, term * low
        shape = xp.where(is_low, a + _SHIFT, a)
        sign = 1 - self.cast(is_low, x.dtype) * 2

        def decay(u: Native, sign: Native, shape: Native, x: Native) -> Native:
            return x * xp.expm1(u := u * sign) - shape * u

        rest = self.integral(decay, (x - shape) * sign, x, sign, shape, x)
        return is_low, xp.where(is_low, total + term * rest, rest)

    def small_upper_gamma(self, a: Native, x: Native) -> Native:
        """The upper tail for both below 1, where the lower one may be nearly all."""
        xp, series = self.xp, 0.0
        for n in range(10 if x.dtype == xp.float32 else 17, 0, -1):
            series = (xp.reciprocal(a + n) * (1 / _FACTORIALS[n]) + series) * -x
        return self.rest_of_series(a, a * xp.log(x), series)

    def rest_of_series(self, a: Native, exponent: Native, series: Native) -> Native:
        """`1 - exp(exponent) * (1 + a * series) / gamma(1 + a)`, for `a` up to 1."""
        xp, u = self.xp, self.xp.reciprocal(a + 3)
        exponent = exponent - a * (a - 1) * fitted(self, coefficients.GAMMALN_NEAR, u)
        return -xp.expm1(exponent) - xp.exp(exponent) * a * series

    def gamma_tails(self, shape: Native, point: Native) -> Pair:
        xp, (shape, point) = self.xp, self.together(shape, point)
        is_inside = (shape > 0) & (point > 0) & xp.isfinite(shape) & xp.isfinite(point)
        a, x = xp.where(is_inside, shape, 1.0), xp.where(is_inside, point, 1.0)
        is_low, ratio = self.gamma_ratio(a, x)
        tail = xp.exp(self.log_peak(a) - self.deviance(a, x, x - a)) * ratio
        lower, upper = xp.where(is_low, tail, 1 - tail), xp.where(is_low, 1 - tail, tail)
        if self.may_hold(is_small := (a < 1) & (x < 1)):
            small = self.small_upper_gamma(xp.where(is_small, a, 0.5), xp.where(is_small, x, 0.5))
            upper = xp.where(is_small, small, upper)
        is_bad = ~((shape >= 0) & (point >= 0)) | xp.equal(shape, point)
        edge = self.rising(xp.equal(point, 0), point, shape) + self.cast(point > shape, x.dtype)
        edge = xp.where(is_bad, math.nan, edge)
        return xp.where(is_inside, lower, edge), xp.where(is_inside, upper, 1 - edge)

    def rising(self, is_at_start: Native, x: Native, power: Native) -> Native:
        """Zeros, which where `x` is at its start have the slope of that power of it."""
        xp, counts = self.xp, is_at_start & (power > 0) & (power <= 1)
        found = xp.pow(xp.where(counts, x, 1.0), xp.where(counts, power, 1.0))
        return xp.where(counts, found, 0.0)

    def beta_ratio(self, a: Native, b: Native, x: Native, y: Native) -> Native:
        """The lower tail over `x**a * y**b / beta(a, b)`, for an `x` up to about the mean."""
        xp, total, term = self.xp, 0.0, 1.0
        for k in range(_SHIFT):
            term = term / (a + k)
            total, term = term + total, term * (x * (a + b + k))
        a = a + _SHIFT
        is_left = x < y  # of two forms, that in the smaller one does not cancel
        sign = 1 - self.cast(is_left, x.dtype) * 2
        rate, z = xp.where(is_left, a, b), xp.where(is_left, x, y)

        def decay(u: Native, sign: Native, rate: Native, n: Native, z: Native) -> Native:
            return n * xp.log1p(z * xp.expm1(u := u * sign)) - rate * u

        slope, curvature = a * y - b * x, (a + b) * x * y
        return total + term * self.integral(decay, slope, curvature, sign, rate, a + b, z)

    def stirling_change(self, far: Native, step: Native) -> Native:
        """`stirling(far + step) - stirling(far)`, by divided differences, which do not cancel."""
        u, v = self.xp.reciprocal(far), self.xp.reciprocal(far + step)
        value: Any = 0.0
        slope: Any = 0.0
        for term in _STIRLING[-3:] if u.dtype == self.xp.float32 else _STIRLING:
            value, slope = v * v * value + term, u * u * slope + value
        return -(step * u * v) * (value + u * (u + v) * slope)

    def small_upper_beta(self, a: Native, b: Native, x: Native) -> Native:
        """The upper tail for an `a` below a half, where the lower one may be nearly all."""
        xp, series, far = self.xp, 0.0, b + FAR
        for n in range(26 if x.dtype == xp.float32 else 58, 0, -1):
            series = (xp.reciprocal(a + n) + series) * (x * (1 - b * (1 / n)))
        # `a * log(x) + gammaln(a + b) - gammaln(b)`, with no term much larger than the sum.
        exponent = a * (xp.log(x * (far + a)) - 1) + (far - 0.5) * xp.log1p(a / far)
        exponent = exponent + self.stirling_change(far, a)
        for k in range(FAR):
            exponent = exponent - xp.log1p(a / (b + k))
        return self.rest_of_series(a, exponent, series)

    def beta_tails(self, *operands: Native) -> Pair:
        """Of the two shapes, the point, and 1 less that."""
        xp, (first, second, left, right) = self.xp, self.together(*operands)
        is_inside = (first > 0) & (second > 0) & (left > 0) & (right > 0)
        is_inside = is_inside & xp.isfinite(first + second)
        a, b, x, y = [xp.where(is_inside, one, 0.5) for one in (first, second, left, right)]
        is_low = x * (b + 1) <= y * (a + 1)
        n, gap = a + b, b * x - a * y
        peaks = self.log_peak(a) + self.log_peak(b) - self.log_peak(n)
        density = xp.exp(peaks - self.deviance(a, n, gap, x) - self.deviance(b, n, -gap, y))
        turned = [xp.where(is_low, *pair) for pair in ((a, b), (b, a), (x, y), (y, x))]
        tail, is_small = density * self.beta_ratio(*turned), turned[0] < 0.5
        other = 1 - tail
        if self.may_hold(is_small):
            small = self.small_upper_beta(*[xp.where(is_small, one, 0.125) for one in turned[:3]])
            other = xp.where(is_small, small, other)
        lower, upper = xp.where(is_low, tail, other), xp.where(is_low, other, tail)

        is_all_left, is_all_right = [
            xp.equal(one, 0) | xp.isinf(other) for one, other in ((first, second), (second, first))
        ]
        is_bad = ~((first >= 0) & (second >= 0) & (left >= 0) & (right >= 0))
        is_past = xp.equal(right, 0) | (is_all_left & (left > 0))
        finite = [self.finite_part(one) for one in (first, second)]
        edge = self.cast(is_past, x.dtype) + (
            self.rising(xp.equal(left, 0), left, first) * finite[1]
            - self.rising(xp.equal(right, 0), right, second) * finite[0]
        )
        edge = xp.where(is_bad | (is_all_left & is_all_right), math.nan, edge)
        return xp.where(is_inside, lower, edge), xp.where(is_inside, upper, 1 - edge)
