"""Random counts, by inverting their distribution, so that no draw is rejected."""

from __future__ import annotations

from typing import Any

from ..._core.types import DType, Native
from ..._formulas.count_quantiles import CountQuantiles
from ..definition import define, kernel
from .keys import KEY, Shape
from .numbers import Drawing


class Counts(Drawing, name="random"):
    def prepared(
        self, key: Native, dtype: DType | None, shape: Shape | None, *given: Any
    ) -> tuple[DType, list[Native], tuple[Native, Native]]:
        """The result's dtype, the parameters, and the probability on either side of each draw."""
        key, dtype = self.checked(key), self.of_kind(dtype, "int32", "integral")
        wide = self.widest_real(self.backend.device(key))
        arrays = [self.backend.stop_gradient(x) for x in self.parameters(key, wide, *given)]
        sizes = self.common_shape(shape, dtype, arrays)
        return dtype, arrays, self.both_sides(key, sizes, wide, like=self.xp.float32)

    def joined(self, mean: Native, offset: Native, dtype: DType) -> Native:
        """The floor of the mean plus the offset, added as integers so that no digit is lost."""
        xp, whole = self.xp, self.xp.floor(mean)
        up, down = [self.cast(xp.maximum(one, 0.0), dtype) for one in (offset, -offset)]
        return xp.subtract(xp.add(self.cast(whole, dtype), up), down)

    @define(KEY, accepts="integral", result="requested")
    def poisson(
        self,
        key: Native,
        /,
        lam: Native | float,
        shape: Shape | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """Poisson counts of mean `lam`, by default int32 and in the shape of `lam`."""
        dtype, (lam,), sides = self.prepared(key, dtype, shape, lam)
        top = self.dtypes.iinfo(dtype).max
        message = f"`lam` cannot be negative, or give counts beyond {top}, as {{}} does."
        lam = self.within(lam, 0, top * (1 - 1e-6) - 10 * top**0.5, message)
        return self.joined(lam, self._poisson_offset(lam, *sides), dtype)

    @kernel
    def _poisson_offset(self, lam: Native, below: Native, above: Native) -> Native:
        return CountQuantiles(self.backend, self.extras).poisson(lam, below, above)

    @define(KEY, accepts="integral", result="requested")
    def binomial(
        self,
        key: Native,
        /,
        n: Native | int,
        p: Native | float,
        shape: Shape | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """How many of `n` trials succeed, each with the probability `p`, by default as int32."""
        xp, n, p = self.xp, self.operand(n), self.operand(p)
        p = self.checked_number(
            p, 0, 1, "`p` must lie between 0 and 1, unlike the value {} it has."
        )
        is_likely = xp.greater(p, 0.5) if self.is_array(p) else p > 0.5
        rare = xp.minimum(p, 1 - p) if self.is_array(p) else min(p, 1 - p)
        dtype, (trials, rare), sides = self.prepared(key, dtype, shape, n, rare)
        top = self.dtypes.iinfo(dtype).max
        n = self.checked_number(n, 0, top, f"`n` must lie between 0 and {top}, unlike {{}}.")
        error = ValueError("`n` must be a whole number.")
        trials = self.backend.require(xp.equal(trials, xp.floor(trials)), error, trials)
        count = self.joined(trials * rare, self._binomial_offset(trials, rare, *sides), dtype)
        n = self.cast(n, dtype) if self.is_array(n) else int(n)
        if self.is_array(is_likely):
            return xp.where(is_likely, xp.subtract(n, count), count)
        return xp.subtract(n, count) if is_likely else count

    @kernel
    def _binomial_offset(self, n: Native, p: Native, below: Native, above: Native) -> Native:
        return CountQuantiles(self.backend, self.extras).binomial(n, p, below, above)
