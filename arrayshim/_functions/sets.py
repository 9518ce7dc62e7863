"""The set functions. Their defaults sort."""

from __future__ import annotations

import functools
from collections.abc import Callable

from .._core.types import Native, UniqueAllResult, UniqueCountsResult, UniqueInverseResult
from .._formulas.scans import bisect
from .definition import PAIR, Chapter, X, define, kernel


class Sets(Chapter, name="set"):
    def order(self, flat: Native) -> Native:
        """The stable order. Complex numbers go by real part, then imaginary, with any NaN last."""
        xp = self.xp
        if flat.dtype not in self.dtypes.complex:
            return xp.argsort(xp.astype(flat, xp.int8) if flat.dtype == xp.bool else flat)
        order = xp.argsort(xp.imag(flat))
        for key in (xp.real(flat), xp.astype(xp.isnan(flat), xp.int8)):
            order = xp.take(order, xp.argsort(xp.take(key, order)))
        return order

    def sorted_runs(self, x: Native) -> tuple[Native, Native, Native]:
        """The flattened array's order, its sorted values, and where each run begins."""
        xp = self.xp
        order = self.order(flat := xp.reshape(x, (-1,)))
        ordered = xp.take(flat, order)
        first = xp.ones_like(ordered[:1], dtype=xp.bool)
        return order, ordered, xp.concat([first, xp.not_equal(ordered[1:], ordered[:-1])])

    def run_lengths(self, begins: Native) -> Native:
        xp = self.xp
        (starts,) = xp.nonzero(xp.concat([begins, xp.logical_or(begins[:1], True)]))
        return xp.subtract(starts[1:], starts[:-1])

    def inverse(self, x: Native, order: Native, begins: Native) -> Native:
        xp = self.xp
        run = xp.subtract(xp.cumulative_sum(xp.astype(begins, order.dtype)), 1)
        return self.backend.reshape_like(xp.take(run, xp.argsort(order)), x)

    def at_beginnings(self, x: Native, begins: Native) -> Native:
        return self.xp.take(x, self.xp.nonzero(begins)[0])

    @define(X, accepts="all", result="same", is_data_dependent=True)
    def unique_values(self, x: Native, /) -> Native:
        """The distinct values of the flattened array.

        They always ascend. Each NaN is distinct and comes last, and the two zeros are one value.
        """
        return self._unique_values(self.array(x))

    @kernel
    def _unique_values(self, x: Native) -> Native:
        _, ordered, begins = self.sorted_runs(x)
        return self.at_beginnings(ordered, begins)

    @define(X, accepts="all", result="several", fields=UniqueCountsResult, is_data_dependent=True)
    def unique_counts(self, x: Native, /) -> UniqueCountsResult:
        """The `values` of `unique_values`, and their `counts` in the default index dtype."""
        return UniqueCountsResult(*self._unique_counts(self.array(x)))

    @kernel
    def _unique_counts(self, x: Native) -> tuple[Native, Native]:
        _, ordered, begins = self.sorted_runs(x)
        return self.at_beginnings(ordered, begins), self.run_lengths(begins)

    @define(X, accepts="all", result="several", fields=UniqueInverseResult, is_data_dependent=True)
    def unique_inverse(self, x: Native, /) -> UniqueInverseResult:
        """The `values` of `unique_values`, and the `inverse_indices` into them that rebuild `x`.

        The indices have the shape of `x`, and the default index dtype.
        """
        return UniqueInverseResult(*self._unique_inverse(self.array(x)))

    @kernel
    def _unique_inverse(self, x: Native) -> tuple[Native, Native]:
        order, ordered, begins = self.sorted_runs(x)
        return self.at_beginnings(ordered, begins), self.inverse(x, order, begins)

    @define(X, accepts="all", result="several", fields=UniqueAllResult, is_data_dependent=True)
    def unique_all(self, x: Native, /) -> UniqueAllResult:
        """What `unique_inverse` and `unique_counts` give, and the `indices` of first occurrence.

        Those are into the flattened array, in the default index dtype.
        """
        return UniqueAllResult(*self._unique_all(self.array(x)))

    @kernel
    def _unique_all(self, x: Native) -> tuple[Native, Native, Native, Native]:
        order, ordered, begins = self.sorted_runs(x)
        values, indices = self.at_beginnings(ordered, begins), self.at_beginnings(order, begins)
        return values, indices, self.inverse(x, order, begins), self.run_lengths(begins)

    @define(PAIR, accepts="integral", result="bool")
    def isin(self, x1: Native | int, x2: Native | int, /, *, invert: bool = False) -> Native:
        """Whether each element of `x1` occurs anywhere in `x2` or, with `invert`, does not.

        Other dtypes work too. NaN occurs nowhere.
        """
        found = self._isin(*self.comparable(x1, x2))
        return self.xp.logical_not(found) if invert else found

    @kernel
    def _isin(self, x1: Native, x2: Native) -> Native:
        xp, pool = self.xp, self.xp.reshape(x2, (-1,))
        if x1.dtype == xp.bool:
            x1, pool = xp.astype(x1, xp.int8), xp.astype(pool, xp.int8)
        if x1.dtype in self.dtypes.complex:
            pool = xp.take(pool, self.order(pool))
            left, right = [
                bisect(self, pool, x1, functools.partial(self.precedes, last))
                for last in (xp.less, xp.less_equal)
            ]
        else:
            pool = xp.sort(pool)
            left = xp.searchsorted(pool, x1, side="left")
            right = xp.searchsorted(pool, x1, side="right")
        return xp.logical_and(xp.greater(right, left), xp.equal(x1, x1))

    def precedes(self, by_imaginary_part: Callable[..., Native], a: Native, b: Native) -> Native:
        """`order` as a comparison of complex numbers, of which `b` has no NaN."""
        xp = self.xp
        is_level = xp.equal(xp.real(a), xp.real(b)) & by_imaginary_part(xp.imag(a), xp.imag(b))
        return xp.logical_and(xp.less(xp.real(a), xp.real(b)) | is_level, ~xp.isnan(a))
