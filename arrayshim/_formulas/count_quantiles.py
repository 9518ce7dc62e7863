"""The quantiles of Poisson and binomial counts, each less the floor of its mean.

The signed root of a count's deviance brackets its quantile within one (Zubkov and Serov, 2013). So
a short search and one value of the distribution function settle each. Where values can be read,
quicker ways find the same counts. `below` and `above` are the probabilities on either side.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.types import Native
from .densities import Densities
from .patching import recomputed

Function = Callable[..., Any]
# From this variance on, a skewed normal law is nearer than the distribution function's rounding.
_WIDE = {"float32": 1e5, "float64": 1e10}
_SMALL_MEAN = 64  # whose counts stay below 256
_LEAST_TAIL = 1e-9  # that a sum in float64 resolves
_LEAST_SMOOTH_VARIANCE = 16


class CountQuantiles(Densities):
    def poisson(self, lam: Native, below: Native, above: Native) -> Native:
        if not self.can_look(lam, above):
            return self.poisson_by_search(lam, below, above)
        if self.can_add_up(lam, above):
            return self.added_up(below, lam, self.xp.exp(-lam), lambda k: lam * (1 / (k + 1)))
        return self.mostly_skewed(self.poisson_by_search, lam, lam, lam, below, above)

    def binomial(self, n: Native, p: Native, below: Native, above: Native) -> Native:
        """For a `p` up to a half."""
        xp, mean = self.xp, n * p
        if not self.can_look(mean, above):
            return self.binomial_by_search(n, p, below, above)
        if self.can_add_up(mean, above):
            odds, first = p / (1 - p), xp.exp(n * xp.log1p(-p))
            return self.added_up(below, mean, first, lambda k: odds * ((n - k) * (1 / (k + 1))))
        return self.mostly_skewed(self.binomial_by_search, mean, mean * (1 - p), n, p, below, above)

    # For any arrays

    def poisson_by_search(self, lam: Native, *sides: Native) -> Native:
        mean = self.xp.where(lam > 0, lam, 1.0)
        found = self.searched(
            sides,
            mean,
            mean,
            self.dtypes.finfo(lam.dtype).max,
            lambda k: self.deviance(k, mean, mean - k),
            lambda k: self.gamma_tails(k + 1, mean)[::-1],
        )
        return self.xp.where(lam > 0, found, 0.0)

    def binomial_by_search(self, n: Native, p: Native, *sides: Native) -> Native:
        xp, is_open = self.xp, n * p > 0
        n, p = xp.where(is_open, n, 1.0), xp.where(is_open, p, 0.5)
        mean, rest = n * p, n * (1 - p)
        found = self.searched(
            sides,
            mean,
            mean * (1 - p),
            n,
            lambda k: self.deviance(k, mean, mean - k) + self.deviance(n - k, rest, k - mean),
            lambda k: self.beta_tails(k + 1, n - k, p, 1 - p)[::-1],
        )
        return xp.where(is_open, found, 0.0)

    def by_normal_laws(
        self, mean: Native, variance: Native, below: Native, above: Native
    ) -> tuple[Native, Native, Native]:
        """The standard normal quantile, and ours by a plain and by a skewed law, to be floored."""
        xp = self.xp
        z = xp.copysign(self.extras.ndtri(xp.minimum(below, above)), below - above)
        plain = z * xp.sqrt(variance) + (mean - xp.floor(mean))
        return z, plain, plain + (variance / mean * 2 - 1) * (z * z - 1) * (1 / 6) + 0.5

    def searched(
        self,
        sides: tuple[Native, ...],
        mean: Native,
        variance: Native,
        last: Any,
        deviance: Function,
        tails: Function,
    ) -> Native:
        """The counts go from 0 to `last`."""
        xp, (below, above), whole = self.xp, sides, self.xp.floor(mean)
        z, plain, skewed = self.by_normal_laws(mean, variance, below, above)
        count = xp.maximum(whole + xp.floor(plain) - 31, 0.0)
        for step in (32, 16, 8, 4, 2, 1):
            later = count + step
            is_allowed = xp.less(later, last)
            root = xp.sqrt(xp.abs(deviance(xp.where(is_allowed, later, 0.5))) * 2)
            is_passed = xp.where(later < mean, -root, root) < z
            count = xp.where(xp.logical_and(is_allowed, is_passed), later, count)
        lower, upper = tails(count)
        is_passed = xp.where(below < above, lower < below, upper > above)
        exact = count - whole + self.cast(is_passed, z.dtype)
        return xp.where(variance > _WIDE[self.dtypes.names[z.dtype]], xp.floor(skewed), exact)

    # For float64 whose values can be read

    def can_look(self, mean: Native, above: Native) -> bool:
        is_wide = self.dtypes.names[mean.dtype] == "float64"
        return is_wide and self.backend.can_read(mean) and self.backend.can_read(above)

    def can_add_up(self, mean: Native, above: Native) -> bool:
        return not (self.may_hold(mean > _SMALL_MEAN) or self.may_hold(above < _LEAST_TAIL))

    def added_up(self, below: Native, mean: Native, mass: Native, growth: Function) -> Native:
        """From the probability of 0, and that of `k + 1` over that of `k`."""
        xp, total = self.xp, mass
        count = xp.zeros_like(below, dtype=xp.uint8)
        for k in range(255):
            is_passed = xp.less(total, below)
            if k % 4 == 0 and not self.may_hold(is_passed):
                break
            count = xp.add(count, self.cast(is_passed, xp.uint8))
            mass = mass * growth(k)
            total = total + mass
        return self.cast(count, mean.dtype) - xp.floor(mean)

    def mostly_skewed(
        self, search: Function, mean: Native, variance: Native, *operands: Native
    ) -> Native:
        """The search, only where the skewed law's error could change the count."""
        xp, is_rough = self.xp, variance < _LEAST_SMOOTH_VARIANCE
        mean, variance = xp.where(is_rough, 1.0, mean), xp.where(is_rough, 1.0, variance)
        z, _, skewed = self.by_normal_laws(mean, variance, *operands[-2:])
        # At least twice the next term of Cornish and Fisher's series.
        error = (xp.abs(z) * (z * z + 1) + 1) / (xp.sqrt(variance) * 16)
        is_doubtful = xp.logical_or(is_rough, xp.abs(skewed - xp.round(skewed)) < error)
        return recomputed(self, xp.floor(skewed), is_doubtful, search, *operands)
