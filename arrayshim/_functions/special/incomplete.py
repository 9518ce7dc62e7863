"""The incomplete gamma and beta functions, and the distributions that stand on them.

The tail beyond `x` is the density there times an integral in the logarithm of the variable. Only
the tail that leads away from the mode is integrated, and the other is 1 less that.
"""

from __future__ import annotations

import math
from typing import Any

from ..._core.types import Native
from ..._formulas.densities import Densities
from ..definition import PAIR, define, kernel
from .chapter import Special


class Incomplete(Special, name="special"):
    @define(PAIR, accepts="real floating", result="floating")
    def gammainc(self, a: Native | float, x: Native | float, /) -> Native:
        """The share of the gamma function's integral for `a` that lies below `x`.

        It is NaN if either is negative.
        """
        return self.applied(self._gammainc, a, x)

    @kernel
    def _gammainc(self, a: Native, x: Native) -> Native:
        return Densities(self.backend, self.extras).gamma_tails(a, x)[0]

    @define(PAIR, accepts="real floating", result="floating")
    def gammaincc(self, a: Native | float, x: Native | float, /) -> Native:
        """`1 - gammainc(a, x)`, also where that is tiny."""
        return self.applied(self._gammaincc, a, x)

    @kernel
    def _gammaincc(self, a: Native, x: Native) -> Native:
        return Densities(self.backend, self.extras).gamma_tails(a, x)[1]

    @define(PAIR, accepts="real floating", result="floating")
    def chdtr(self, df: Native | float, x: Native | float, /) -> Native:
        """The probability that a chi-squared variable with `df` degrees of freedom is below `x`."""
        return self.applied(lambda df, x: self._gammainc(df * 0.5, x * 0.5), df, x)

    @define(PAIR, accepts="real floating", result="floating")
    def chdtrc(self, df: Native | float, x: Native | float, /) -> Native:
        """`1 - chdtr(df, x)`, also where that is tiny."""
        return self.applied(lambda df, x: self._gammaincc(df * 0.5, x * 0.5), df, x)

    @define(("a", "b", "x"), accepts="real floating", result="floating")
    def betainc(self, a: Native | float, b: Native | float, x: Native | float, /) -> Native:
        """The share of the beta function's integral for `a` and `b` that lies below `x`.

        It is NaN if one is negative, or `x` exceeds 1.
        """
        return self.applied(self._betainc, a, b, x)

    @kernel
    def _betainc(self, a: Native, b: Native, x: Native) -> Native:
        return Densities(self.backend, self.extras).beta_tails(a, b, x, 1 - x)[0]

    @define(PAIR, accepts="real floating", result="floating")
    def stdtr(self, df: Native | float, t: Native | float, /) -> Native:
        """The probability that Student's variable with `df` degrees of freedom is below `t`."""
        return self.applied(self._stdtr, df, t)

    @kernel
    def _stdtr(self, df: Native, t: Native) -> Native:
        xp, far = self.xp, self.dtypes.finfo(t.dtype).max ** 0.4
        is_normal, is_bad = df > far**0.25 * 1e4, ~(df > 0)
        n, size = xp.where(is_normal | is_bad, 1.0, df), self.magnitude(t)
        is_near = size * xp.sqrt(1 + 1 / n) < 1e-3  # where the root of `y` has no slope
        near, inside = xp.where(is_near, t, 0.0), xp.where(is_near, 1.0, self.at_most(size, far))
        peak = xp.exp(-self.extras.betaln(n * 0.5, 0.5)) / xp.sqrt(n)
        near = near * peak * (1 - near * near * (1 + 1 / n) * (1 / 6)) + 0.5
        square: Any = inside * inside
        x, y, half = n / (n + square), square / (n + square), xp.full_like(n, 0.5)
        tail = Densities(self.backend, self.extras).beta_tails(n * 0.5, half, x, y)[0] * 0.5
        tail = tail * xp.pow(far / xp.where(size > far, size, far), n)  # it ends as a power
        result = xp.where(is_near, near, xp.where(t < 0, tail, 1 - tail))
        return xp.where(is_bad, math.nan, xp.where(is_normal, self.extras.ndtr(t), result))
