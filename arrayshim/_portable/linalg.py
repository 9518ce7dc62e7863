"""Linear algebra built on a backend's decompositions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._types import DType, Native
from . import Portable


class LinearAlgebra(Portable):
    def require_matrices(self, function: str, x: Native) -> None:
        if x.ndim < 2:
            raise ValueError(f"{function}() needs at least 2 dimensions, not {x.ndim}.")

    def on_finite(self, function: Callable[..., Any], x: Native, **kwargs: Any) -> Any:
        """Decompose, giving NaN for each matrix that has an infinity or a NaN.

        LAPACK's iterative routines can hang or end the process on those.
        """
        xp = self.xp
        self.require_matrices(getattr(function, "__name__", "linalg"), x)
        finite = xp.all(xp.isfinite(x), axis=(-2, -1))
        result = function(xp.where(finite[..., None, None], x, xp.zeros_like(x)), **kwargs)

        def masked(part: Native) -> Native:
            return xp.where(finite[(..., *[None] * (part.ndim - finite.ndim))], part, math.nan)

        return tuple(map(masked, result)) if isinstance(result, tuple) else masked(result)

    def relative_tolerance(self, x: Native, rtol: float | Native | None) -> float | Native:
        """The `rtol` of `pinv` and `matrix_rank`, with its default and in their precision."""
        dtype = self.dtypes.real_of(self.dtypes.floating(x.dtype))
        if rtol is None:
            return max(x.shape[-2:]) * self.dtypes.finfo(dtype).eps
        return self.cast(rtol, dtype) if isinstance(rtol, self.backend.array_types) else rtol

    def _significant(self, x: Native, singular: Native, rtol: float | Native | None) -> Native:
        rtol = self.relative_tolerance(x, rtol)
        if isinstance(rtol, self.backend.array_types):
            rtol = rtol[..., None]  # type: ignore[index]
        return self.xp.greater(singular, self.xp.multiply(singular[..., :1], rtol))

    def matrix_rank(self, x: Native, /, *, rtol: float | Native | None = None) -> Native:
        """How many singular values exceed `rtol` times the largest."""
        significant = self._significant(x, self.xp.linalg.svdvals(x), rtol)
        return self.xp.count_nonzero(significant, axis=-1)

    def trace(self, x: Native, /, *, offset: int = 0, dtype: DType | None = None) -> Native:
        """The sum along a diagonal of each matrix."""
        return self.xp.sum(self.xp.linalg.diagonal(x, offset=offset), axis=-1, dtype=dtype)
