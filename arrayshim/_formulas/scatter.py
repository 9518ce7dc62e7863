"""Scatters built from other things.

Each combines `values[i]` into the row `x[positions[i]]`. The positions are 1-d, in range and of the
index dtype, and there is a whole row of values for each. `own` is a kernel with the same arguments
and then the operation.
"""

from __future__ import annotations

from collections.abc import Callable

from .._core.types import Native
from .portable import Portable
from .scans import longest

Kernel = Callable[[Native, Native, Native, str], Native]
COMBINATIONS = {"add": "add", "multiply": "multiply", "min": "minimum", "max": "maximum"}
_NEUTRAL = {"add": 0, "multiply": 1}
_RUN = 1024
_SCRAMBLE = 0x9E3779B1  # 2**32 over the golden ratio


class Scatters(Portable):
    def by_sorting(self, x: Native, positions: Native, values: Native, operation: str) -> Native:
        """From the standard alone. A product's derivatives are right at zeros too."""
        xp, order = self.xp, self.xp.argsort(positions, stable=True)
        positions, values = xp.take(positions, order), xp.take(values, order, axis=0)
        rows = xp.arange(self.backend.sizes(x)[0], device=self.backend.device(x))
        last = xp.maximum(xp.subtract(xp.searchsorted(positions, rows, side="right"), 1), 0)
        is_hit = self.before(xp.equal(xp.take(positions, last), rows), x.ndim)
        if operation == "set":
            return xp.where(is_hit, xp.take(values, last, axis=0), x)

        def combined(a: Native, b: Native, counts: Native) -> Native:
            b = xp.where(counts, b, _NEUTRAL.get(operation, a))
            return getattr(xp, COMBINATIONS[operation])(a, b)

        distance = 1
        while distance < longest(self, positions, 0):
            earlier, later = slice(-distance), slice(distance, None)
            is_same = xp.equal(self.part(positions, 0, earlier), self.part(positions, 0, later))
            pair = self.part(values, 0, later), self.part(values, 0, earlier)
            tail = combined(*pair, self.before(is_same, x.ndim))
            values, distance = (
                xp.concat([self.part(values, 0, slice(distance)), tail]),
                2 * distance,
            )
        return combined(x, xp.take(values, last, axis=0), is_hit)

    def last_values(self, own: Kernel, x: Native, positions: Native, values: Native) -> Native:
        """ "set", whatever order `own` works in. A value that is overwritten gets no gradient."""
        xp, device = self.xp, self.backend.device(x)
        nobody = xp.full(self.backend.sizes(x)[:1], -1, device=device)
        turns = xp.arange(self.backend.sizes(positions)[0], device=device)
        last = own(nobody, positions, turns, "max")
        is_hit = self.before(xp.greater_equal(last, 0), x.ndim)
        return xp.where(is_hit, xp.take(values, xp.maximum(last, 0), axis=0), x)

    def shared_extreme(
        self, own: Kernel, operation: str, x: Native, positions: Native, values: Native
    ) -> Native:
        """ "min" or "max", whose gradient is shared equally by all that attain it."""
        xp, stop_gradient = self.xp, self.backend.stop_gradient
        result = own(stop_gradient(x), positions, stop_gradient(values), operation)
        stays, wins = xp.equal(x, result), xp.equal(values, xp.take(result, positions, axis=0))
        count = own(self.cast(stays, x.dtype), positions, self.cast(wins, x.dtype), "add")
        changes = [xp.where(a, self.change(b), 0.0) for a, b in ((stays, x), (wins, values))]
        total = own(changes[0], positions, changes[1], "add")
        return self.with_gradient_of(result, total / xp.maximum(count, 1.0))

    def change(self, x: Native) -> Native:
        """Zeros, that differentiate as `x` does."""
        x = self.finite_part(x)
        return x - self.backend.stop_gradient(x)

    def keeping_nan(
        self, own: Kernel, x: Native, positions: Native, values: Native, operation: str
    ) -> Native:
        """ "min" or "max" of floats, for an `own` that loses NaN."""
        xp = self.xp
        marks = [xp.where(xp.isnan(one), one, 0.0) for one in (x, values)]
        return own(x, positions, values, operation) - own(marks[0], positions, marks[1], "add")

    def added_in_lanes(self, own: Kernel, x: Native, positions: Native, values: Native) -> Native:
        """ "add", with several sums for a row, so that none gets many more than `_RUN` values.

        A position just past the last row is dropped.
        """
        xp, device = self.xp, self.backend.device(x)
        (count,), (rows, *rest) = self.backend.sizes(positions), self.backend.sizes(x)
        turns, lanes = xp.arange(count, device=device), count // _RUN + 1
        if type(rows) is int and rows <= 4 * _RUN:  # a table for each run of values
            starts = xp.multiply(xp.floor_divide(turns, _RUN), rows + 1)
            tables = xp.zeros((lanes * (rows + 1), *rest), dtype=x.dtype, device=device)
            tables = own(tables, xp.add(positions, starts), values, "add")
            totals = xp.sum(xp.reshape(tables, (lanes, rows + 1, *rest)), axis=0)
            return xp.add(x, self.part(totals, 0, slice(rows)))

        # Only a crowded row gets more lanes. Its values take them in no regular order.
        nobody = xp.zeros(rows + 1, dtype=turns.dtype, device=device)
        spare = xp.floor_divide(own(nobody, positions, xp.ones_like(turns), "add"), _RUN)
        ends = xp.cumulative_sum(spare)
        mixed = xp.bitwise_right_shift(xp.multiply(self.cast(turns, xp.uint32), _SCRAMBLE), 8)
        lane = xp.remainder(self.cast(mixed, turns.dtype), xp.add(xp.take(spare, positions), 1))
        places = xp.add(xp.subtract(xp.take(ends, positions), lane), rows + 1)
        table = xp.concat([x, xp.zeros((lanes + 1, *rest), dtype=x.dtype, device=device)])
        table = own(table, xp.where(xp.equal(lane, 0), positions, places), values, "add")
        owners = xp.searchsorted(ends, xp.arange(lanes, device=device), side="right")
        kept, sums = [
            self.part(table, 0, part) for part in (slice(rows + 1), slice(rows + 1, None))
        ]
        owners = xp.minimum(owners, rows)
        if type(lanes) is int and lanes > 4 * _RUN:
            return self.part(self.added_in_lanes(own, kept, owners, sums), 0, slice(rows))
        return self.part(own(kept, owners, sums, "add"), 0, slice(rows))
