"""Gaussian elimination on stacks of matrices, unrolled, for a library without LAPACK."""

from __future__ import annotations

from .._core.types import Native
from .portable import Portable


class Elimination(Portable):
    def rows(self, x: Native) -> tuple[int, Native]:
        """The size of the square matrices, and a column of the numbers of their rows."""
        size = next((n for n in self.backend.shape(x)[-2:] if n is not None), None)
        if size is None:
            raise ValueError(f"On {self.backend.library}, it needs to know the matrices' size.")
        return size, self.xp.expand_dims(self.xp.arange(size, device=self.backend.device(x)), 1)

    def row(self, x: Native, k: int) -> Native:
        return self.part(x, x.ndim - 2, slice(k, k + 1))

    def column(self, x: Native, k: int) -> Native:
        return self.part(x, x.ndim - 1, slice(k, k + 1))

    def pivot_order(self, x: Native, k: int, numbers: Native) -> tuple[Native, Native]:
        """The row, from the k-th on, that is largest in column k, and the order that swaps them."""
        xp = self.xp
        sizes = xp.where(xp.less(numbers, k), -1.0, xp.abs(self.column(x, k)))
        best = xp.argmax(self.backend.stop_gradient(sizes), axis=-2, keepdims=True)
        order = xp.where(xp.equal(numbers, best), k, numbers)
        return best, xp.where(xp.equal(numbers, k), best, order)

    def signed_pivots(self, x: Native) -> Native:
        """Numbers whose product is the determinant, along a last axis."""
        xp, (size, numbers) = self.xp, self.rows(x)
        pivots = [xp.ones_like(xp.sum(x, axis=(-2, -1), keepdims=True))]
        for k in range(size):
            best, order = self.pivot_order(x, k, numbers)
            x = xp.take_along_axis(x, order, axis=-2)
            pivot = self.column(self.row(x, k), k)
            pivots.append(xp.where(xp.equal(best, k), pivot, xp.negative(pivot)))
            # A zero pivot has only zeros below it, so any divisor will do.
            factors = xp.divide(self.column(x, k), xp.where(xp.equal(pivot, 0), 1.0, pivot))
            x = xp.where(xp.greater(numbers, k), x - factors * self.row(x, k), x)
        return xp.squeeze(xp.concat(pivots, axis=-1), -2)

    def lu(self, x: Native) -> tuple[Native, Native]:
        """LAPACK's factors and pivots, of matrices that may be oblong."""
        xp, (rows, columns), device = self.xp, x.shape[-2:], self.backend.device(x)
        down, across = xp.arange(rows, device=device)[:, None], xp.arange(columns, device=device)
        turns = across[: min(rows, columns)]

        def step(k: Native, x: Native, pivots: Native) -> tuple[Native, ...]:
            column = xp.take(x, k, axis=-1)
            sizes = xp.abs(xp.real(column))
            sizes = sizes + xp.abs(xp.imag(column)) if x.dtype in self.dtypes.complex else sizes
            best = xp.argmax(xp.where(xp.less(down, k), -1.0, sizes), axis=-2, keepdims=True)
            order = xp.where(xp.equal(down, k), best, xp.where(xp.equal(down, best), k, down))
            x = xp.take_along_axis(x, order, axis=-2)
            row, is_below = xp.take(x, k, axis=-2), xp.greater(down, k)
            pivot = xp.take(row, k, axis=-1)
            factors = xp.divide(xp.take(x, k, axis=-1), xp.where(xp.equal(pivot, 0), 1.0, pivot))
            rest = xp.where(xp.equal(across, k), factors, x - factors * row)
            x = xp.where(xp.logical_and(is_below, xp.greater_equal(across, k)), rest, x)
            return xp.add(k, 1), x, xp.where(xp.equal(turns, k), best[..., 0], pivots)

        pivots = xp.zeros_like(xp.linalg.diagonal(x), dtype=turns.dtype)
        return self.backend.transforms.repeated(min(rows, columns), step, (turns[:1], x, pivots))[
            1:
        ]

    def solve(self, a: Native, b: Native) -> Native:
        xp, (size, numbers) = self.xp, self.rows(a)
        for k in range(size):
            _, order = self.pivot_order(a, k, numbers)
            a = xp.take_along_axis(a, order, axis=-2)
            ndim = max(b.ndim, order.ndim)
            b, order = [xp.expand_dims(x, tuple(range(ndim - x.ndim))) for x in (b, order)]
            b = xp.take_along_axis(b, order, axis=-2)
            factors = xp.divide(self.column(a, k), self.column(self.row(a, k), k))
            is_below = xp.greater(numbers, k)
            a, b = [xp.where(is_below, x - factors * self.row(x, k), x) for x in (a, b)]
        for k in reversed(range(size)):
            unknown = xp.divide(self.row(b, k), self.column(self.row(a, k), k))
            b = xp.where(xp.less(numbers, k), b - self.column(a, k) * unknown, b)
            b = xp.where(xp.equal(numbers, k), unknown, b)
        return b if size else xp.matmul(a, b)  # which broadcasts the stacks

    def cholesky(self, x: Native) -> Native:
        """It reads the lower triangle, and gives NaN for a matrix that is not positive definite."""
        xp, (size, numbers) = self.xp, self.rows(x)
        columns = [self.part(x, x.ndim - 1, slice(0))]
        for k in range(size):
            pivot = xp.real(self.column(self.row(x, k), k))
            column = xp.divide(self.column(x, k), xp.sqrt(pivot))
            columns.append(xp.where(xp.less(numbers, k), 0.0, column))
            x = xp.subtract(x, xp.multiply(columns[-1], self.adjoint(columns[-1])))
        return xp.concat(columns, axis=-1)
