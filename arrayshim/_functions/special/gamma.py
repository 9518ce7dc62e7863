"""The logarithm of the gamma function, and what derives from it."""

from __future__ import annotations

import math
import operator
from typing import Any

from ..._core.types import Native
from ..._formulas import coefficients
from ..._formulas.densities import FAR, stirling
from ..._formulas.polynomials import fitted, horner
from ..definition import PAIR, X, define, kernel
from .chapter import Special

_LOG_ROOT_TAU = math.log(math.tau) / 2
# The positive zero of digamma, less 1: a part that is exact in float32, and the rest.
_ZERO, _ZERO_REST = 484056 / 2**20, 3.7006601859126266e-07
# Bernoulli's numbers over their index, from the 14th down to the 2nd.
_DIGAMMA_SERIES = (1 / 12, -691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12)


class Gamma(Special, name="special"):
    def lowered(self, a: Native) -> Native:
        """`s`, up to 7, such that `a` is `s + 1`, or else `s` and at most 1."""
        return self.xp.where(a > 1, self.at_most(a, FAR) - 1, a)

    def fraction(self, x: Native) -> Native:
        """The distance from the nearest integer, which is exact, unlike `pi * x`."""
        return x - self.xp.round(self.backend.stop_gradient(x))

    def log_sine(self, fraction: Native, counts: Native) -> Native:
        """`log(abs(sin(pi * fraction) / pi))` where that counts, and otherwise a constant."""
        xp = self.xp
        return xp.log(xp.abs(xp.sin(xp.where(counts, fraction, 0.25) * math.pi)) * (1 / math.pi))

    @define(X, accepts="real floating", result="floating")
    def gammaln(self, x: Native, /) -> Native:
        """The logarithm of the magnitude of the gamma function. It is infinite at the poles."""
        return self.applied(self._gammaln, x)

    @kernel
    def _gammaln(self, x: Native) -> Native:
        xp, a, fraction = self.xp, self.magnitude(x), self.fraction(x)
        positive = self._positive_gammaln(a)
        reflected = -self.log_sine(fraction, x < 0) - xp.log(a) - positive
        reflected = xp.where(xp.equal(fraction, 0), math.inf, xp.where(xp.isinf(x), x, reflected))
        return xp.where(x < 0, reflected, positive)

    @kernel
    def _positive_gammaln(self, a: Native) -> Native:
        xp, s, log = self.xp, self.lowered(a), self.xp.log(a)
        near = s * (s - 1) * fitted(self, coefficients.GAMMALN_NEAR, xp.reciprocal(s + 3))
        far = (a - 0.5) * (log - 1) + (stirling(self, a) + (_LOG_ROOT_TAU - 0.5))
        return xp.where(a < FAR, near - xp.where(a > 1, 0.0, log), far)

    @define(X, accepts="real floating", result="floating")
    def gamma(self, x: Native, /) -> Native:
        """The gamma function. It is infinite at 0, and NaN at the other poles."""
        return self.applied(self._gamma, x)

    @kernel
    def _gamma(self, x: Native) -> Native:
        xp, whole = self.xp, self.xp.floor(self.backend.stop_gradient(x))
        is_small = xp.abs(x) < 1  # where the logarithm is large, and `exp` magnifies its rounding
        size = xp.exp(self._gammaln(xp.where(is_small, x + 1, x)))
        result = size / xp.where(is_small, x, 1 - xp.where(x < 0, xp.remainder(whole, 2), 0.0) * 2)
        is_whole = xp.equal(x, whole)
        exact = self.with_gradient_of(xp.round(result), self.finite_part(result))
        return xp.where(is_whole, xp.where(x < 0, math.nan, exact), result)

    @define(X, accepts="real floating", result="floating")
    def polygamma(self, n: Native | int, x: Native, /) -> Native:
        """The `n`-th derivative of `digamma`. `n` is an integer, or an array of them, from 0 on."""
        message = "`n` cannot be negative, as {} is."
        if self.is_array(n):
            n = self.within(self.integer_array(n, "orders"), 0, math.inf, message)
            x = self.floats(x, 0.0)[0] if self.is_array(x) else self.floats(n, x)[1]
            return self.applied(self._polygammas, self.cast(n, x.dtype), x)
        if (order := operator.index(n)) < 0:
            raise ValueError(message.format(n))
        return self.applied(lambda x: self._polygamma(x, order) if order else self._digamma(x), x)

    @kernel
    def _polygamma(self, x: Native, n: int) -> Native:
        root = math.exp(math.lgamma(n + 1) / (n + 1))
        return self.all_poles(x, n + 1, root, 1.0 if n % 2 else -1.0)

    @kernel
    def _polygammas(self, n: Native, x: Native) -> Native:
        xp, power = self.xp, self.xp.maximum(n, 1.0) + 1
        root, sign = xp.exp(self._gammaln(power) / power), 1 - xp.remainder(power, 2) * 2
        return xp.where(n > 0, self.all_poles(x, power, root, sign), self._digamma(x))

    def all_poles(self, x: Native, power: Any, root: Any, sign: Any) -> Native:
        """The sum of `(-root / (x + k))**power` from `k = 0` on. `sign` is `(-1)**power`."""
        xp, whole = self.xp, self.xp.floor(self.backend.stop_gradient(x))
        is_left = (x < 0) & xp.not_equal(x, whole)
        start = xp.where(is_left, x - whole, xp.where(x < 0, 0.0, self.magnitude(x)))
        result = self.zeta(start, power, root) * sign
        if not self.may_hold(is_left):
            return result
        nearest, last = xp.where(is_left, (whole + 1) - x, 1.0), xp.where(is_left, 1 - x, 1.0)
        return result + (self.zeta(nearest, power, root) - self.zeta(last, power, root))

    def zeta(self, a: Native, power: Any, root: Any) -> Native:
        """Hurwitz's, times `root**power`: ten terms, and the rest by Euler and Maclaurin."""
        xp, end = self.xp, self.at_most(a, self.dtypes.finfo(a.dtype).max / 2) + 10
        u, series = xp.reciprocal(end), 0.0
        for k, coefficient in zip(range(14, 0, -2), _DIGAMMA_SERIES, strict=True):
            growth = (u * (power + (k - 1))) * (u * (power + k))
            series = series * growth + coefficient / math.factorial(k - 1)
        rest = 1 / (power - 1) + u * (series * (u * power) + 0.5)
        total = xp.where(xp.isinf(a), 0.0, xp.pow(u * root, power - 1) * root * rest)
        for k in range(9, -1, -1):
            total = total + xp.pow(root / (a + k), power)
        return total

    @define(X, accepts="floating", result="floating")
    def digamma(self, x: Native, /) -> Native:
        """The derivative of `gammaln`. It is -inf at 0, and NaN at the other poles."""
        return self.applied(self._digamma, x, to_complex=self._complex_digamma)

    @kernel
    def _digamma(self, x: Native) -> Native:
        xp, positive = self.xp, self._positive_digamma(self.xp.where(x < 0, 1 - x, x))
        fraction = xp.where(x < 0, self.fraction(x), 0.25)
        reflected = positive - xp.reciprocal(xp.tan(fraction * math.pi)) * math.pi
        return xp.where(x < 0, xp.where(xp.equal(fraction, 0), math.nan, reflected), positive)

    @kernel
    def _positive_digamma(self, a: Native) -> Native:
        xp, s, u = self.xp, self.lowered(a), self.xp.reciprocal(a)
        near = ((s - _ZERO) - _ZERO_REST) * fitted(
            self, coefficients.DIGAMMA_NEAR, xp.reciprocal(s + 3)
        )
        small = xp.where(a < FAR, 0.0, u)
        far = xp.log(a) - small * (
            small * fitted(self, coefficients.DIGAMMA_FAR, small * small) + 0.5
        )
        return xp.where(a < FAR, near - xp.where(a > 1, 0.0, u), far)

    @kernel
    def _complex_digamma(self, z: Native) -> Native:
        xp, is_left = self.xp, self.xp.real(z) < 0
        a = xp.where(is_left, 1 - z, z)
        u = xp.reciprocal(a + 12)
        result = xp.log(a + 12) - u * (u * horner(_DIGAMMA_SERIES, u * u) + 0.5)
        for step in reversed(range(12)):
            result = result - xp.reciprocal(a + step)
        fraction = self.backend.complex(self.fraction(xp.real(z)), xp.imag(z))
        cotangent = xp.reciprocal(xp.tan(xp.where(is_left, fraction, 0.25) * math.pi))
        return xp.where(is_left, result - cotangent * math.pi, result)

    @define(PAIR, accepts="real floating", result="floating")
    def betaln(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The logarithm of the magnitude of the beta function, whatever the operands' ratio."""
        return self.applied(self._betaln, x1, x2)

    def in_order(self, a: Native, b: Native) -> tuple[Native, Native]:
        is_first = self.xp.less(a, b)
        return self.xp.where(is_first, a, b), self.xp.where(is_first, b, a)

    @kernel
    def _betaln(self, a: Native, b: Native) -> Native:
        """Negative operands are reflected to positive ones, in one of three ways."""
        xp, (low, high) = self.xp, self.in_order(a, b)
        total = low + high
        is_plain, has_sum, has_high = low > 0, total > 0, high > 0
        first = xp.where(is_plain, low, 1 - xp.where(has_high & ~has_sum, total, low))
        second = xp.where(
            is_plain, high, xp.where(has_sum, total, xp.where(has_high, high, 1 - high))
        )
        value = self.positive_betaln(*self.in_order(first, second))

        low_part, high_part = self.fraction(low), self.fraction(high)
        is_whole = xp.equal(low_part, 0)
        sines = self.log_sine(self.fraction(low_part + high_part), ~has_sum & ~is_whole)
        low_sine = self.log_sine(low_part, ~is_plain & ~is_whole)
        rest = -low_sine - xp.log(xp.where(has_sum, high, 1 - total)) - value
        below = xp.where(
            has_high, sines - low_sine + value, sines - self.log_sine(high_part, ~has_high) + rest
        )
        result = xp.where(is_plain, value, xp.where(has_sum, rest, below))

        is_endless = xp.equal(high, math.inf) & (low < math.inf)
        result = xp.where(is_endless, xp.where(is_plain, -high, high), result)
        poles = [(x <= 0) & xp.equal(x, xp.floor(x)) for x in (low, high)]
        poles_cancel = is_whole & xp.equal(high_part, 0) & has_high & ~has_sum
        return xp.where((poles[0] | poles[1]) & ~poles_cancel, math.inf, result)

    def positive_betaln(self, low: Native, high: Native) -> Native:
        """Stirling's terms for large operands are cancelled by hand."""
        xp, is_small = self.xp, high < FAR
        near_low, near_high = self.at_most(low, FAR), self.at_most(high, FAR)
        own, other, both = map(self._positive_gammaln, (near_low, near_high, near_low + near_high))
        small = own + (other - both)

        high = xp.where(is_small, FAR, high)
        ratio, log_high = xp.divide(low, high), xp.log(high)
        growth = xp.log1p(ratio)
        rest = stirling(self, high) - stirling(self, low + high)
        spread = xp.where(ratio < 1e-20, low, (high - 0.5) * growth)  # the ratio may underflow
        mixed = own + (rest + (low - spread) - low * (log_high + growth))
        share = xp.log(xp.where(low < FAR, 1.0, ratio)) - growth
        large = (
            (low - 0.5) * share
            - high * growth
            - log_high * 0.5
            + (stirling(self, low) + rest + _LOG_ROOT_TAU)
        )
        return xp.where(is_small, small, xp.where(low < FAR, mixed, large))
