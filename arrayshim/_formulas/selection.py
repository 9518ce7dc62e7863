"""Exact `top_k` from a selection that breaks ties as it likes."""

from __future__ import annotations

from collections.abc import Callable

from .._core.types import Native
from .portable import Portable

# The indices of the k largest or smallest along the last axis, in any order. NaN is the largest.
Select = Callable[[Native, int, bool], Native]


class Selection(Portable):
    def in_order(self, x: Native, chosen: Native, is_largest: bool) -> Native:
        """The indices by their elements, and among equal ones by themselves."""
        xp, chosen = self.xp, self.xp.sort(chosen)
        order = xp.argsort(xp.take_along_axis(x, chosen), descending=is_largest, stable=True)
        return xp.take_along_axis(chosen, order)

    def top_indices(self, select: Select, x: Native, k: int, is_largest: bool) -> Native:
        """The first selection finds the last value that counts, and the second its first places."""
        xp, last, size = self.xp, x.ndim - 1, self.backend.sizes(x)[-1]
        chosen = self.in_order(x, select(x, k, is_largest), is_largest)
        values = xp.take_along_axis(x, chosen)
        edge = self.part(values, last, slice(k - 1, k))
        is_tied = self.same(values, edge)
        dtype = xp.int32 if type(size) is int and size < 2**31 else self.dtypes.default(int)
        countdown = xp.arange(size, 0, -1, dtype=dtype, device=self.backend.device(x))
        scores = xp.where(self.same(x, edge), countdown, 0)
        firsts = self.in_order(scores, select(scores, k, True), True)
        turns = xp.maximum(
            xp.subtract(xp.cumulative_sum(self.cast(is_tied, chosen.dtype), axis=-1), 1), 0
        )
        return xp.where(is_tied, xp.take_along_axis(firsts, turns), chosen)

    def top_of_blocks(self, top: Select, x: Native, k: int, length: int) -> Native:
        """The largest lie in the `k` blocks whose own largest come first, or in the spare end.

        `top` has to be exact, ties included.
        """
        xp, (*stack, size), device = self.xp, x.shape, self.backend.device(x)
        whole = size - size % length
        blocks = xp.reshape(
            self.part(x, x.ndim - 1, slice(whole)), (*stack, size // length, length)
        )
        starts = xp.multiply(xp.sort(top(xp.max(blocks, axis=-1), k, True)), length)
        places = xp.add(xp.expand_dims(starts, axis=-1), xp.arange(length, device=device))
        spare = xp.broadcast_to(xp.arange(whole, size, device=device), (*stack, size - whole))
        places = xp.concat([xp.reshape(places, (*stack, k * length)), spare], axis=-1)
        return xp.take_along_axis(places, top(xp.take_along_axis(x, places), k, True))

    def same(self, x: Native, edge: Native) -> Native:
        xp, is_equal = self.xp, self.xp.equal(x, edge)
        if x.dtype not in self.dtypes.inexact:
            return is_equal
        return xp.logical_or(is_equal, xp.logical_and(xp.isnan(x), xp.isnan(edge)))
