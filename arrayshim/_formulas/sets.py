"""The set functions, by sorting. Values come out ascending, and each NaN is distinct."""

from __future__ import annotations

from .._core.types import Native, UniqueAllResult, UniqueCountsResult, UniqueInverseResult
from .portable import Portable


class SetFunctions(Portable):
    def _sorted_runs(self, x: Native) -> tuple[Native, Native, Native]:
        """The flattened array's stable order, its sorted values, and where each run begins."""
        xp = self.xp
        flat = xp.reshape(x, (-1,))
        if x.dtype in self.dtypes.complex:
            # As in NumPy: by real part, then imaginary part, with any NaN last.
            order = xp.argsort(xp.imag(flat))
            for key in (xp.real(flat), xp.astype(xp.isnan(flat), xp.int8)):
                order = xp.take(order, xp.argsort(xp.take(key, order)))
        else:
            order = xp.argsort(xp.astype(flat, xp.int8) if x.dtype == xp.bool else flat)
        ordered = xp.take(flat, order)
        first = xp.ones_like(ordered[:1], dtype=xp.bool)
        return order, ordered, xp.concat([first, xp.not_equal(ordered[1:], ordered[:-1])])

    def _run_lengths(self, begins: Native) -> Native:
        xp = self.xp
        (starts,) = xp.nonzero(xp.concat([begins, xp.logical_or(begins[:1], True)]))
        return xp.subtract(starts[1:], starts[:-1])

    def _inverse(self, x: Native, order: Native, begins: Native) -> Native:
        xp = self.xp
        run = xp.subtract(xp.cumulative_sum(xp.astype(begins, order.dtype)), 1)
        return self.backend.reshape_like(xp.take(run, xp.argsort(order)), x)

    def _at_beginnings(self, x: Native, begins: Native) -> Native:
        return self.xp.take(x, self.xp.nonzero(begins)[0])

    def unique_all(self, x: Native, /) -> UniqueAllResult:
        """The sorted distinct values, where each first occurs, the inverse, and the counts."""
        order, ordered, begins = self._sorted_runs(x)
        return UniqueAllResult(
            self._at_beginnings(ordered, begins),
            self._at_beginnings(order, begins),
            self._inverse(x, order, begins),
            self._run_lengths(begins),
        )

    def unique_counts(self, x: Native, /) -> UniqueCountsResult:
        """The sorted distinct values, and how often each occurs."""
        _, ordered, begins = self._sorted_runs(x)
        return UniqueCountsResult(self._at_beginnings(ordered, begins), self._run_lengths(begins))

    def unique_inverse(self, x: Native, /) -> UniqueInverseResult:
        """The sorted distinct values, and the indices into them that rebuild `x`."""
        order, ordered, begins = self._sorted_runs(x)
        values = self._at_beginnings(ordered, begins)
        return UniqueInverseResult(values, self._inverse(x, order, begins))

    def unique_values(self, x: Native, /) -> Native:
        """The sorted distinct values."""
        _, ordered, begins = self._sorted_runs(x)
        return self._at_beginnings(ordered, begins)

    def isin(self, x1: Native | int, x2: Native | int, /, *, invert: bool = False) -> Native:
        """Whether each element of `x1` occurs in `x2`."""
        xp = self.xp
        wanted, pool = self.comparable(x1, x2)
        if wanted.dtype == xp.bool:
            wanted, pool = xp.astype(wanted, xp.int8), xp.astype(pool, xp.int8)
        if wanted.dtype in self.dtypes.complex:
            matches = xp.equal(xp.expand_dims(wanted, axis=-1), xp.reshape(pool, (-1,)))
            found = xp.any(matches, axis=-1)
        else:
            pool = xp.sort(xp.reshape(pool, (-1,)))
            left, right = [xp.searchsorted(pool, wanted, side=side) for side in ("left", "right")]
            found = xp.logical_and(xp.greater(right, left), xp.equal(wanted, wanted))
        return xp.logical_not(found) if invert else found
