"""Exact arithmetic on pairs of unsigned words, the upper first, where no dtype is twice as wide."""

from __future__ import annotations

from .._core.lattice import BITS
from .._core.types import Native
from .portable import Portable

Pair = tuple[Native, Native]


class Words(Portable):
    def upper_of_product(self, a: Native, b: Native) -> Native:
        """The word that `a * b` loses by wrapping round."""
        xp, half = self.xp, BITS[self.dtypes.names[a.dtype]] // 2

        def halves(x: Native) -> Pair:
            return xp.bitwise_right_shift(x, half), xp.bitwise_and(x, 2**half - 1)

        (a1, a0), (b1, b0) = halves(a), halves(b)
        carry, rest = halves(xp.add(xp.multiply(a1, b0), halves(xp.multiply(a0, b0))[0]))
        second_carry = halves(xp.add(xp.multiply(a0, b1), rest))[0]
        return xp.add(xp.multiply(a1, b1), xp.add(carry, second_carry))

    def plus(self, pair: Pair, word: Native) -> Pair:
        lower = self.xp.add(pair[1], word)
        return self.xp.add(pair[0], self.cast(self.xp.less(lower, word), word.dtype)), lower

    def share_of(self, whole: Native, fraction: Pair) -> Pair:
        """A word times a pair that stands for a number below 1: the integer part, and the rest."""
        product = self.upper_of_product(fraction[0], whole), self.xp.multiply(fraction[0], whole)
        return self.plus(product, self.upper_of_product(fraction[1], whole))

    def running_sums(self, x: Native) -> Pair:
        """Along the last axis of floats, in uint32 before and after the point. Nothing drifts."""
        xp, word, whole = self.xp, self.xp.uint32, self.xp.floor(x)
        parts = self.cast((x - whole) * 2.0**32, word)
        lower = xp.cumulative_sum(parts, axis=-1, dtype=word)
        steps = xp.add(self.cast(whole, word), self.cast(xp.less(lower, parts), word))
        return xp.cumulative_sum(steps, axis=-1, dtype=word), lower

    def less_equal(self, a: Pair, b: Pair) -> Native:
        xp = self.xp
        return xp.where(xp.equal(a[0], b[0]), xp.less_equal(a[1], b[1]), xp.less(a[0], b[0]))
