"""The modified Bessel functions of the first kind, of orders 0 and 1."""

from __future__ import annotations

from ..._core.types import Native
from ..._formulas import coefficients
from ..._formulas.polynomials import fitted
from ..definition import X, define, kernel
from .chapter import Special

_FAR = 8
_FITS = (coefficients.I0_NEAR, coefficients.I0_FAR), (coefficients.I1_NEAR, coefficients.I1_FAR)


class Bessel(Special, name="special"):
    def bessel(self, x: Native, order: int, is_scaled: bool) -> Native:
        xp, sign = self.xp, self.xp.sign(self.backend.stop_gradient(x))
        a = x * sign  # whose slope at 0 is 0 on every backend
        is_near = a < _FAR
        small, large = xp.where(is_near, x, 0.0), xp.where(is_near, _FAR, a)
        near = fitted(self, _FITS[order][0], small * small)
        far = xp.divide(fitted(self, _FITS[order][1], xp.reciprocal(large)), xp.sqrt(large))
        if order:
            near, far = near * small, far * sign
        if is_scaled:
            return xp.where(is_near, near * xp.exp(-a), far)
        root = xp.exp(large * 0.5)  # the whole exponential would overflow first
        return xp.where(is_near, near, (far * root) * root)

    @define(X, accepts="real floating", result="floating")
    def i0(self, x: Native, /) -> Native:
        """The modified Bessel function of order 0. As in SciPy, it is NaN at the infinities."""
        return self.applied(self._i0, x)

    @kernel
    def _i0(self, x: Native) -> Native:
        return self.bessel(x, 0, False)

    @define(X, accepts="real floating", result="floating")
    def i0e(self, x: Native, /) -> Native:
        """`exp(-abs(x)) * i0(x)`, also where `i0` overflows."""
        return self.applied(self._i0e, x)

    @kernel
    def _i0e(self, x: Native) -> Native:
        return self.bessel(x, 0, True)

    @define(X, accepts="real floating", result="floating")
    def i1(self, x: Native, /) -> Native:
        """The modified Bessel function of order 1. As in SciPy, it is NaN at the infinities."""
        return self.applied(self._i1, x)

    @kernel
    def _i1(self, x: Native) -> Native:
        return self.bessel(x, 1, False)

    @define(X, accepts="real floating", result="floating")
    def i1e(self, x: Native, /) -> Native:
        """`exp(-abs(x)) * i1(x)`, also where `i1` overflows."""
        return self.applied(self._i1e, x)

    @kernel
    def _i1e(self, x: Native) -> Native:
        return self.bessel(x, 1, True)
