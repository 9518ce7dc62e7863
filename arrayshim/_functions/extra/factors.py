"""Least squares, and the LU decomposition."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from ..._core.shapes import broadcast_shapes
from ..._core.types import Native
from ..._formulas.elimination import Elimination
from ..._formulas.pivots import Pivots
from ..._formulas.rules import ruled
from ..definition import define, kernel
from ..extras_chapter import ExtrasChapter, Function

Pair = tuple[Native, Native]


class LstsqResult(NamedTuple):
    solution: Native
    residuals: Native
    rank: Native
    singular_values: Native


class LUResult(NamedTuple):
    lu: Native
    pivots: Native


class Factors(ExtrasChapter, name="extra"):
    def system(self, a: Native, b: Native) -> tuple[Native, Native, Function]:
        """Both as matrices in full precision, and how to make a solution like `b` again."""
        xp, (a, b) = self.xp, self.floats(self.with_dimensions(a, 2), self.with_dimensions(b, 1))
        is_vector, dtype = b.ndim == 1, a.dtype
        b = self.matching(xp.expand_dims(b, axis=-1) if is_vector else b, -2, a, -2)
        broadcast_shapes(self.shape(a)[:-2], self.shape(b)[:-2])

        def restored(x: Native) -> Native:
            return self.cast(xp.squeeze(x, axis=-1) if is_vector else x, dtype)

        return self.at_least_single(a), self.at_least_single(b), restored

    @define(("a", "b"), accepts="floating", result="several", fields=LstsqResult)
    def lstsq(self, a: Native, b: Native, /, *, rtol: float | Native | None = None) -> LstsqResult:
        """Of the `x` that bring `a @ x` nearest to `b`, the one of least norm.

        Also the squared distance for each column of `b`, the rank, and the singular values. Those
        up to `rtol` times the largest count as 0, by default `eps` times the longer side. `b` is a
        vector, or a stack of matrices that broadcasts with that of `a`.
        """
        xp, real = self.xp, self.dtypes.real_of(self.floats(a, b)[0].dtype)
        a, b, restored = self.system(a, b)
        if rtol is None:
            rows, columns = [self.backend.size_as_operand(a, axis) for axis in (-2, -1)]
            are_known = not (self.is_array(rows) or self.is_array(columns))
            rtol = max(rows, columns) if are_known else self.widest(xp.maximum(rows, columns))
            rtol = rtol * self.dtypes.finfo(a.dtype).eps
        if self.is_array(rtol := self.operand(rtol)):
            broadcast_shapes(self.shape(a)[:-2], self.shape(rtol))
            rtol = self.cast(self.backend.stop_gradient(rtol), self.dtypes.real_of(a.dtype))
        x, values = self._lstsq(self.backend.stop_gradient(a), self.backend.stop_gradient(b), rtol)
        if self.transforms.may_differentiate(a) or self.transforms.may_differentiate(b):
            # Singular vectors have no derivative where values repeat, but the pseudo-inverse has.
            x = self.with_gradient_of(x, xp.matmul(xp.linalg.pinv(a, rtol=rtol), b))
            values = self.with_gradient_of(values, xp.linalg.svdvals(a))
        error = xp.subtract(b, xp.matmul(a, x))
        squares = xp.sum(xp.real(error * xp.conj(error)), axis=-2)
        rank = xp.count_nonzero(self.significant(values, rtol), axis=-1)
        return LstsqResult(restored(x), self.cast(squares, real), rank, self.cast(values, real))

    def significant(self, values: Native, rtol: Any) -> Native:
        rtol = self.xp.expand_dims(rtol, -1) if self.is_array(rtol) else rtol
        largest = self.part(values, values.ndim - 1, slice(1))
        return self.xp.greater(values, self.xp.multiply(largest, rtol))

    @kernel
    def _lstsq(self, a: Native, b: Native, rtol: Any) -> Pair:
        """The solution and the singular values."""
        xp, (u, values, vh) = self.xp, self.xp.linalg.svd(a, full_matrices=False)
        divisors = xp.where(self.significant(values, rtol), values, math.inf)
        weights = xp.multiply(xp.matmul(self.adjoint(u), b), xp.reciprocal(divisors)[..., None])
        return xp.matmul(self.adjoint(vh), weights), values

    @define(("a",), accepts="floating", result="several", fields=LUResult)
    def lu_factor(self, a: Native, /) -> LUResult:
        """`L`, without its diagonal of ones, and `U` in one matrix, and the int32 pivots.

        As in SciPy, row `i` was swapped with row `pivots[i]`, counted from 0. A singular matrix has
        a zero on the diagonal.
        """
        xp, a = self.xp, self.floating(self.with_dimensions(a, 2))
        if None in self.shape(a)[-2:]:
            raise ValueError("It needs to know the size of the matrices.")
        if 0 in self.shape(a):
            return LUResult(self.copied(a), xp.zeros_like(xp.linalg.diagonal(a), dtype=xp.int32))
        lu, pivots = self._differentiable_lu(self.at_least_single(a))
        return LUResult(self.cast(lu, a.dtype), self.cast(pivots, xp.int32))

    @kernel
    def _differentiable_lu(self, a: Native) -> Pair:
        lu, pivots = self._lu_factor(self.backend.stop_gradient(a))
        return ruled(self.transforms, [lu], [a, pivots], self.lu_change, is_forward=True)[0], pivots

    @kernel
    def _lu_factor(self, a: Native) -> Pair:
        return Elimination(self.backend).lu(a)

    def triangles(self, lu: Native) -> Pair:
        """Each made square with ones on its diagonal."""
        xp, (rows, columns), pad = self.xp, self.sizes(lu)[-2:], self.extras.pad
        size, stack = min(rows, columns), ((0, 0),) * (lu.ndim - 2)
        lower, upper = xp.tril(lu[..., :size], k=-1), xp.triu(lu[..., :size, :])
        options = {"dtype": lu.dtype, "device": self.backend.device(lu)}
        lower = pad(lower, (*stack, (0, 0), (0, rows - size))) + xp.eye(rows, **options)
        if columns > size:
            ones = xp.where(self.numbers(lu, lu.ndim - 1) < size, 0.0, xp.eye(columns, **options))
            upper = pad(upper, (*stack, (0, columns - size), (0, 0))) + ones
        return lower, upper

    def lu_change(self, given: list[Native], results: list[Native], tangents: Any) -> list[Native]:
        xp, (lower, upper), solve = self.xp, self.triangles(*results), self.extras.solve_triangular
        moved = solve(lower, Pivots(self.backend).swapped(tangents[0], given[1]), upper=False)
        inner = self.adjoint(solve(self.adjoint(upper), self.adjoint(moved), upper=False))
        return [xp.matmul(lower, xp.tril(inner, k=-1)) + xp.matmul(xp.triu(inner), upper)]

    @define(("b",), accepts="floating", result="floating")
    def lu_solve(self, factors: tuple[Native, Native], b: Native, /) -> Native:
        """The `x` for which `a @ x` is `b`, given `lu_factor(a)` of square matrices.

        `b` is as in `lstsq`. A singular matrix gives NaN throughout.
        """
        if not isinstance(factors, tuple) or len(factors) != 2:
            raise TypeError("`factors` must be the pair that lu_factor() gives.")
        xp, (lu, b, restored) = self.xp, self.system(factors[0], b)
        lu, pivots = self.matching(lu, -1, lu, -2), self.integer_array(factors[1], "pivots")
        if self.shape(pivots) != self.shape(lu)[:-1] or (size := self.shape(lu)[-1]) is None:
            raise ValueError(f"Pivots of shape {self.shape(pivots)} do not fit {self.shape(lu)}.")
        if 0 in (*self.shape(lu), *self.shape(b)):
            return restored(xp.matmul(lu, b))  # which broadcasts the stacks
        pivots = self.within(pivots, 0, size - 1, "The pivot {} is not the number of a row.")
        return restored(self._lu_solve(lu, self.cast(pivots, xp.int32), b))

    @kernel
    def _lu_solve(self, lu: Native, pivots: Native, b: Native) -> Native:
        solve, b = self.extras.solve_triangular, Pivots(self.backend).swapped(b, pivots)
        return solve(lu, solve(self.triangles(lu)[0], b, upper=False), upper=True)
