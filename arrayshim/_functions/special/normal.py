"""The error function and the normal distribution."""

from __future__ import annotations

import math

from ..._core.types import Native
from ..._formulas import coefficients
from ..._formulas.polynomials import fitted, horner
from ..definition import X, define, kernel
from .chapter import Special

_ROOT_HALF = math.sqrt(0.5)
_UNDERFLOWS = 40  # from here on, exp(-x * x / 2) is 0 in every dtype
# Taylor's series of erf(z) / z in z * z, for a modulus up to 1.
_ERF_SERIES = [
    (-1) ** n * 2 / math.sqrt(math.pi) / math.factorial(n) / (2 * n + 1) for n in range(18, -1, -1)
]


class Normal(Special, name="special"):
    def scaled_tail(self, a: Native) -> Native:
        """`exp(a * a) * erfc(a)`, from 0 on."""
        u = self.xp.reciprocal(a + 4)
        return fitted(self, coefficients.ERFCX, u) * u

    def damped(self, factor: Native, a: Native, rate: float) -> Native:
        """`factor * exp(-rate * a * a)`. `exp` would magnify the rounding of the whole square."""
        xp, a = self.xp, self.at_most(a, _UNDERFLOWS)
        coarse = xp.round(self.backend.stop_gradient(a) * 16) * 0.0625
        # XLA would join two exponentials that were multiplied directly.
        return (factor * xp.exp((coarse - a) * (coarse + a) * rate)) * xp.exp(
            coarse * coarse * -rate
        )

    @define(X, accepts="floating", result="floating")
    def erf(self, x: Native, /) -> Native:
        """The error function."""
        return self.applied(self._erf, x, to_complex=self._complex_erf)

    @kernel
    def _erf(self, x: Native) -> Native:
        xp, a = self.xp, self.at_most(self.magnitude(x), _UNDERFLOWS)
        is_small = a < 1
        small, large = xp.where(is_small, x, 0.0), 1 - self.scaled_tail(a) * xp.exp(-a * a)
        small = small * fitted(self, coefficients.ERF, small * small)
        return xp.where(is_small, small, xp.where(x < 0, -large, large))

    @define(X, accepts="floating", result="floating")
    def erfc(self, x: Native, /) -> Native:
        """`1 - erf(x)`, also where that is tiny."""
        return self.applied(self._erfc, x, to_complex=self._complex_erfc)

    @kernel
    def _erfc(self, x: Native) -> Native:
        a = self.magnitude(x)
        tail = self.damped(self.scaled_tail(a), a, 1)
        return self.xp.where(x < 0, 2 - tail, tail)

    @define(X, accepts="floating", result="floating")
    def erfcx(self, x: Native, /) -> Native:
        """`exp(x * x) * erfc(x)`, also where the two are out of range."""
        return self.applied(self._erfcx, x, to_complex=self._complex_erfcx)

    @kernel
    def _erfcx(self, x: Native) -> Native:
        xp, tail = self.xp, self.scaled_tail(self.magnitude(x))
        return xp.where(x < 0, self.damped(2.0, xp.where(x < 0, -x, 0.0), -1) - tail, tail)

    @define(X, accepts="floating", result="floating")
    def ndtr(self, x: Native, /) -> Native:
        """The probability that a standard normal variable is below `x`."""
        return self.applied(self._ndtr, x, to_complex=self._complex_ndtr)

    @kernel
    def _ndtr(self, x: Native) -> Native:
        a = self.magnitude(x)
        tail = self.damped(self.scaled_tail(a * _ROOT_HALF) * 0.5, a, 0.5)
        return self.xp.where(x < 0, tail, 1 - tail)

    @define(X, accepts="floating", result="floating")
    def log_ndtr(self, x: Native, /) -> Native:
        """The logarithm of `ndtr`, also where that rounds to 0 or 1."""
        return self.applied(self._log_ndtr, x, to_complex=self._complex_log_ndtr)

    @kernel
    def _log_ndtr(self, x: Native) -> Native:
        xp, a = self.xp, self.magnitude(self.at_most(x, _UNDERFLOWS))
        scaled = self.scaled_tail(a * _ROOT_HALF) * 0.5
        return xp.where(
            x < 0, xp.log(scaled) - (a * 0.5) * a, xp.log1p(-self.damped(scaled, a, 0.5))
        )

    def inverse(self, y: Native, rest: Native) -> Native:
        """`erfinv(y)`, given `1 - y * y` to full precision."""
        xp, is_end = self.xp, self.xp.equal(rest, 0)
        root = xp.sqrt(8 - xp.log(xp.where(is_end, 1.0, rest)))
        u, is_near = xp.reciprocal(root), root < math.sqrt(15)
        near = fitted(self, coefficients.ERFINV_NEAR, xp.where(is_near, u, 0.3))
        ratio = xp.where(is_near, near, fitted(self, coefficients.ERFINV_FAR, u)) * root
        return y * xp.where(is_end, math.inf, ratio)

    @define(X, accepts="real floating", result="floating")
    def erfinv(self, x: Native, /) -> Native:
        """The inverse of `erf`. It is NaN outside -1 to 1."""
        return self.applied(self._erfinv, x)

    @kernel
    def _erfinv(self, x: Native) -> Native:
        return self.inverse(x, (1 - x) * (1 + x))

    @define(X, accepts="real floating", result="floating")
    def ndtri(self, x: Native, /) -> Native:
        """The inverse of `ndtr`. It is NaN outside 0 to 1."""
        return self.applied(self._ndtri, x)

    @kernel
    def _ndtri(self, x: Native) -> Native:
        return self.inverse(x * 2 - 1, (x * 4) * (1 - x)) * math.sqrt(2)

    # Complex numbers, which SciPy's functions of these names pass on

    def rightwards(self, z: Native) -> tuple[Native, Native, Native]:
        """Whether `z` is in the left half plane, `z` or `-z` in the right one, and its `erfcx`."""
        xp, is_left = self.xp, self.xp.real(z) < 0
        z = xp.where(is_left, xp.negative(z), z)
        u = xp.reciprocal(z + 5)
        return is_left, z, fitted(self, coefficients.ERFCX_COMPLEX, 1 - u * 10) * u

    @kernel
    def _complex_erfc(self, z: Native) -> Native:
        is_left, z, scaled = self.rightwards(z)
        tail = scaled * self.xp.exp(self.xp.negative(z * z))
        return self.xp.where(is_left, 2 - tail, tail)

    @kernel
    def _complex_erfcx(self, z: Native) -> Native:
        xp, (is_left, z, scaled) = self.xp, self.rightwards(z)
        return xp.where(is_left, xp.exp(xp.where(is_left, z * z, 0.0)) * 2 - scaled, scaled)

    @kernel
    def _complex_erf(self, z: Native) -> Native:
        xp, is_small = self.xp, self.xp.abs(z) < 1
        small = xp.where(is_small, z, 0.0)
        return xp.where(
            is_small, small * horner(_ERF_SERIES, small * small), 1 - self._complex_erfc(z)
        )

    @kernel
    def _complex_ndtr(self, z: Native) -> Native:
        return self._complex_erfc(z * -_ROOT_HALF) * 0.5

    @kernel
    def _complex_log_ndtr(self, z: Native) -> Native:
        """The principal value."""
        xp, (is_high, z, scaled) = self.xp, self.rightwards(z * -_ROOT_HALF)
        log_tail = xp.log(scaled * 0.5) - z * z
        is_huge = xp.real(log_tail) > 60  # then 1 - tail is -tail
        is_plain = xp.logical_and(is_high, xp.logical_not(is_huge))
        angle = xp.imag(log_tail) + xp.where(is_high, math.pi, xp.zeros_like(xp.imag(z)))
        angle = angle - xp.round(self.backend.stop_gradient(angle) * (0.5 / math.pi)) * (
            2 * math.pi
        )
        plain = xp.log1p(xp.negative(xp.exp(xp.where(is_plain, log_tail, -1.0))))
        return xp.where(is_plain, plain, self.backend.complex(xp.real(log_tail), angle))
