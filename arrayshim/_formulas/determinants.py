"""What every backend's determinant needs beside an LU decomposition.

Elimination divides one row by another, which underflows if their sizes differ enough. So a matrix
with such elements is balanced first.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from .._core.types import Native
from .scaling import Scaling

Pair = tuple[Native, Native]
_MATRIX = (-2, -1)


class Determinants(Scaling):
    def det(self, own: Callable[[Native], Native], x: Native) -> Native:
        """`own`, of a balanced matrix with the same determinant."""
        if self.is_ordinary(x):
            return own(x)
        xp, (rows, columns) = self.xp, self.exponents(x)
        total = xp.sum(rows, axis=-2, keepdims=True) + xp.sum(columns, axis=-1, keepdims=True)
        # The columns get back, in equal shares, what was taken out.
        counts = xp.cumulative_sum(xp.ones_like(columns), axis=-1, include_initial=True)
        shares = xp.divide(counts, xp.max(counts, axis=-1, keepdims=True))
        returned = xp.diff(xp.round(xp.multiply(shares, total)), axis=-1)
        return own(self.shifted(x, xp.subtract(returned - columns, rows)))

    def slogdet(self, own: Callable[[Native], Pair], x: Native) -> Pair:
        if self.is_ordinary(x):
            return own(x)
        xp, (rows, columns) = self.xp, self.exponents(x)
        sign, logarithm = own(self.shifted(x, -xp.add(rows, columns)))
        total = xp.sum(rows, axis=_MATRIX) + xp.sum(columns, axis=_MATRIX)
        return sign, logarithm + total * math.log(2)

    def from_pivots(self, pivots: Native) -> Pair:
        """`slogdet`, from numbers along the last axis whose product is the determinant."""
        xp = self.xp
        sign = xp.prod(xp.sign(pivots), axis=-1)
        return xp.where(xp.equal(sign, 0), 0.0, sign), xp.sum(xp.log(xp.abs(pivots)), axis=-1)

    def exponents(self, x: Native) -> Pair:
        """Those to take out of each row and then each column, so that its largest is near 1."""
        xp, sizes, reach = self.xp, self.size(x), self.reach(x)
        own, is_zero = self.exponent(sizes), xp.equal(sizes, 0)

        def largest(exponents: Native, axis: int) -> Native:
            found = xp.max(xp.where(is_zero, -math.inf, exponents), axis=axis, keepdims=True)
            return self.finite_part(found)

        rows = largest(own, -1)
        columns = largest(xp.subtract(own, rows), -2)
        left = xp.where(is_zero, 0.0, xp.subtract(xp.subtract(own, rows), columns))
        is_wild = (
            xp.max(xp.where(is_zero, 0.0, xp.abs(own)), axis=_MATRIX, keepdims=True) > reach // 4
        )
        # A triangular matrix needs no elimination, but every element of its diagonal.
        lowest = xp.min(xp.tril(xp.triu(left)), axis=_MATRIX, keepdims=True)
        is_helped = xp.logical_and(is_wild, lowest > -reach)
        return xp.where(is_helped, rows, 0.0), xp.where(is_helped, columns, 0.0)
