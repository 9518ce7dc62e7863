"""Between LAPACK's row swaps and the order that they give, in a logarithmic number of steps."""

from __future__ import annotations

from collections.abc import Callable

from .._core.types import Native
from .portable import Portable


class Pivots(Portable):
    def order(self, swaps: Native, size: int) -> Native:
        """The row that ends in each place, once row `i` has been swapped with row `swaps[i]`."""
        xp, swaps = self.xp, self.in_index_dtype(swaps)
        rows, count = xp.arange(size, device=self.backend.device(swaps)), swaps.shape[-1]
        if count < size:
            rest = xp.broadcast_to(rows[count:], (*self.backend.sizes(swaps)[:-1], size - count))
            swaps = xp.concat([swaps, rest], axis=-1)

        def last_into(places: Native) -> Native:
            """For each step, the last earlier one that moved a row into its place, or -1."""
            is_hit = xp.equal(swaps[..., None, :], places[..., None])
            return xp.max(xp.where(xp.logical_and(is_hit, rows < rows[:, None]), rows, -1), axis=-1)

        earlier = last_into(rows)
        origins = xp.where(earlier < 0, rows, earlier)  # of the row that each step moves away
        for _ in range((size - 1).bit_length()):
            origins = xp.take_along_axis(origins, origins)
        earlier = last_into(swaps)
        return xp.where(earlier < 0, swaps, xp.take_along_axis(origins, xp.maximum(earlier, 0)))

    def swapped(self, x: Native, swaps: Native) -> Native:
        """The matrices with their rows in that order."""
        xp, order = self.xp, self.order(swaps, x.shape[-2])[..., None]
        ndim = max(x.ndim, order.ndim)
        x, order = [xp.expand_dims(one, tuple(range(ndim - one.ndim))) for one in (x, order)]
        return xp.take_along_axis(x, order, axis=-2)

    def swaps(self, order: Native, take: Callable[[Native, Native], Native]) -> Native:
        """From each place, follow the order until it leads to one that is not before that place.

        `take` is `take_along_axis`, which need not check the indices.
        """
        xp, size = self.xp, order.shape[-1]
        rows = xp.arange(size, dtype=order.dtype, device=self.backend.device(order))
        leaps = [(order, order)]  # where 1, 2, 4, ... steps lead, and the last place on the way
        for _ in range((size - 1).bit_length() - 1):
            end, top = leaps[-1]
            further = take(end, end), take(top, end)
            leaps.append((further[0], xp.maximum(top, further[1])))
        place = xp.broadcast_arrays(rows, order)[0]
        for end, top in reversed(leaps):
            is_before = xp.less(take(top, place), rows)
            place = xp.where(is_before, take(end, place), place)
        return take(order, place)
