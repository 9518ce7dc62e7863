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

    def added_in_lanes(
        self, own: Kernel, x: Native, positions: Native, values: Native, run: int
    ) -> Native:
        """ "add", with a table of its own for each run of values, and a spare row in each."""
        xp, device = self.xp, self.backend.device(x)
        (count,), (rows, *rest) = self.backend.sizes(positions), self.backend.sizes(x)
        lanes = -(-count // run)
        starts = xp.multiply(xp.floor_divide(xp.arange(count, device=device), run), rows + 1)
        tables = xp.zeros((lanes * (rows + 1), *rest), dtype=x.dtype, device=device)
        tables = own(tables, xp.add(positions, starts), values, "add")
        totals = xp.sum(xp.reshape(tables, (lanes, rows + 1, *rest)), axis=0)
        return xp.add(x, self.part(totals, 0, slice(rows)))
