"""Guards around a library's matrix decompositions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._core.types import Native
from .portable import Portable


class Matrices(Portable):
    def on_finite(self, function: Callable[..., Any], x: Native, **kwargs: Any) -> Any:
        """Decompose, giving NaN for each matrix that has an infinity or a NaN.

        LAPACK's iterative routines can hang or end the process on those.
        """
        xp = self.xp
        finite = xp.all(xp.isfinite(x), axis=(-2, -1))
        result = function(xp.where(finite[..., None, None], x, xp.zeros_like(x)), **kwargs)

        def masked(part: Native) -> Native:
            return xp.where(finite[(..., *[None] * (part.ndim - finite.ndim))], part, math.nan)

        return tuple(map(masked, result)) if isinstance(result, tuple) else masked(result)

    def solve_by_halves(
        self, solve: Callable[..., Native], a: Native, b: Native, upper: bool, cut: int
    ) -> Native:
        """A triangular system, from `solve(a, b, upper)` for the two on either side of a cut."""
        xp, rows = self.xp, a.ndim - 2
        first, second = (slice(cut, None), slice(cut)) if upper else (slice(cut), slice(cut, None))

        def block(down: slice, across: slice) -> Native:
            return self.part(self.part(a, rows, down), rows + 1, across)

        known = solve(block(first, first), self.part(b, b.ndim - 2, first), upper)
        rest = xp.subtract(self.part(b, b.ndim - 2, second), xp.matmul(block(second, first), known))
        others = solve(block(second, second), rest, upper)
        return xp.concat([others, known] if upper else [known, others], axis=-2)
