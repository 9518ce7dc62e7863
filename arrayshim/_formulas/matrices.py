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
