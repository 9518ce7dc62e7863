"""Systems of equations whose matrix is triangular."""

from __future__ import annotations

import math

from ..._core.shapes import broadcast_shapes
from ..._core.types import Native
from ..._formulas.matrices import Matrices
from ..definition import define, kernel
from ..extras_chapter import ExtrasChapter, Function

_LEAF = 64  # rows, for which a general solver's factorisation costs next to nothing


class Triangular(ExtrasChapter, name="extra"):
    def solved(self, solve: Function, a: Native, b: Native, upper: bool) -> Native:
        xp, (a, b) = self.xp, self.floats(self.with_dimensions(a, 2), self.with_dimensions(b, 1))
        a, is_vector = self.matching(a, -1, a, -2), b.ndim == 1
        b = self.matching(xp.expand_dims(b, axis=-1) if is_vector else b, -2, a, -1)
        broadcast_shapes(self.shape(a)[:-2], self.shape(b)[:-2])
        if 0 in (*self.shape(a), *self.shape(b)):
            result = xp.matmul(a, b)  # which broadcasts the stacks
        else:
            result = self.in_full_precision(solve, [a, b], bool(upper))
        return xp.squeeze(result, axis=-1) if is_vector else result

    @define(("a", "b"), accepts="floating", result="floating")
    def solve_triangular(self, a: Native, b: Native, /, *, upper: bool) -> Native:
        """The `x` for which `a @ x` is `b`, reading only the upper or the lower triangle of `a`.

        `b` is a vector, or a stack of matrices that broadcasts with that of `a`. A matrix with a
        zero on its diagonal gives NaN throughout.
        """
        return self.solved(self._solve_or_nan, a, b, upper)

    @define(("factor", "b"), accepts="floating", result="floating")
    def cho_solve(self, factor: Native, b: Native, /, *, upper: bool = False) -> Native:
        """The `x` for which `a @ x` is `b`, given `xp.linalg.cholesky(a, upper=upper)`.

        Shapes and zeros on the diagonal are treated as in `solve_triangular`.
        """
        return self.solved(self._cho_solve, factor, b, upper)

    @kernel
    def _cho_solve(self, factor: Native, b: Native, upper: bool) -> Native:
        lower, other = (self.adjoint(factor), factor) if upper else (factor, self.adjoint(factor))
        return self._solve_or_nan(other, self._solve_triangular(lower, b, False), True)

    @kernel
    def _solve_or_nan(self, a: Native, b: Native, upper: bool) -> Native:
        xp = self.xp
        is_singular = xp.any(xp.equal(xp.linalg.diagonal(a), 0), axis=-1)
        return xp.where(
            self.before(is_singular, a.ndim), math.nan, self._solve_triangular(a, b, upper)
        )

    @kernel
    def _solve_triangular(self, a: Native, b: Native, upper: bool) -> Native:
        """A zero on the diagonal may give anything but an error."""
        xp, size = self.xp, self.shape(a)[-1]
        if size is not None and size > _LEAF:
            return Matrices(self.backend).solve_by_halves(
                self._solve_triangular, a, b, upper, size // 2
            )
        # Elimination swaps no rows of an upper triangle, and so is back substitution.
        a, b = (a, b) if upper else (xp.flip(a, axis=(-2, -1)), xp.flip(b, axis=-2))
        is_diagonal = xp.equal(self.numbers(a, a.ndim - 2), self.numbers(a, a.ndim - 1))
        a = xp.where(xp.logical_and(is_diagonal, xp.equal(a, 0)), 1.0, xp.triu(a))
        result = xp.linalg.solve(a, b)
        return result if upper else xp.flip(result, axis=-2)
