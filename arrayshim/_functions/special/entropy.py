"""Products with a logarithm, which are 0 where the factor is."""

from __future__ import annotations

import math

from ..._core.types import Native
from ..definition import PAIR, X, define, kernel
from ..extras_chapter import Function
from .chapter import Special


class Entropy(Special, name="special"):
    def times_log(self, log: Function, edge: float, x: Native, y: Native) -> Native:
        """`log` is finite from above `edge` up to infinity."""
        xp, is_zero = self.xp, self.xp.equal(x, 0)
        is_below = xp.equal(y, edge) if y.dtype in self.dtypes.complex else y <= edge
        is_wild = xp.logical_and(is_zero, is_below | xp.isinf(y))
        product = xp.multiply(x, log(xp.where(is_wild, edge + 1, y)))
        return product - self.backend.stop_gradient(xp.where(is_zero, product, 0.0))  # no -0.0

    @define(PAIR, accepts="floating", result="floating")
    def xlogy(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 * log(x2)`, but 0 where `x1` is, unless `x2` is NaN."""
        return self.applied(
            self._xlogy, x1, x2, to_complex=lambda x, y: self.times_log(self.xp.log, 0.0, x, y)
        )

    @kernel
    def _xlogy(self, x: Native, y: Native) -> Native:
        return self.times_log(self.xp.log, 0.0, x, y)

    @define(PAIR, accepts="floating", result="floating")
    def xlog1py(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 * log1p(x2)`, but 0 where `x1` is, unless `x2` is NaN."""
        return self.applied(
            self._xlog1py, x1, x2, to_complex=lambda x, y: self.times_log(self.xp.log1p, -1.0, x, y)
        )

    @kernel
    def _xlog1py(self, x: Native, y: Native) -> Native:
        return self.times_log(self.xp.log1p, -1.0, x, y)

    @define(X, accepts="real floating", result="floating")
    def entr(self, x: Native, /) -> Native:
        """`-x * log(x)`, but 0 at 0 and -inf below."""
        return self.applied(self._entr, x)

    @kernel
    def _entr(self, x: Native) -> Native:
        xp = self.xp
        inside = xp.where(x <= 0, 1.0, x)
        return xp.where(x < 0, -math.inf, xp.where(xp.equal(x, 0), 0.0, -inside * xp.log(inside)))

    @define(PAIR, accepts="real floating", result="floating")
    def rel_entr(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 * log(x1 / x2)`, if both are positive.

        It is 0 if `x1` is 0 and `x2` is not negative, and otherwise infinite.
        """
        return self.applied(self._rel_entr, x1, x2)

    @kernel
    def _rel_entr(self, x: Native, y: Native) -> Native:
        xp, limits = self.xp, self.dtypes.finfo(x.dtype)
        is_outside = xp.logical_and(
            xp.logical_or(x <= 0, y <= 0), xp.logical_not(xp.logical_or(xp.isnan(x), xp.isnan(y)))
        )
        a, b = xp.where(is_outside, 1.0, x), xp.where(is_outside, 1.0, y)
        ratio = self.backend.stop_gradient(xp.divide(a, b))
        is_near = (ratio > 0.5) & (ratio < 2)
        is_in_range = (ratio > limits.smallest_normal) & (ratio < limits.max)
        near = xp.log1p(xp.divide(xp.where(is_near, a - b, 0.0), b))
        far = xp.log(xp.divide(a, xp.where(is_in_range, b, 1.0))) - xp.log(
            xp.where(is_in_range, 1.0, b)
        )
        is_infinite = xp.logical_and(is_outside, xp.logical_or(xp.not_equal(x, 0), y < 0))
        return xp.where(is_infinite, math.inf, a * xp.where(is_near, near, far))
