"""Special cases of real elementwise functions, and the operands of `clip`."""

from __future__ import annotations

import math
from typing import Any

from .._core.lattice import SCALAR_RANK
from .._core.types import Native, Scalar
from .portable import Portable


class Elementwise(Portable):
    def mend_remainder(self, own: Native, x2: Native) -> Native:
        """A zero remainder takes the divisor's sign."""
        signed = self.xp.copysign(self.backend.stop_gradient(own), x2)
        return self.xp.where(own == 0, self.with_gradient_of(signed, own), own)

    def clip_bound(self, x: Native, bound: Any, *, lower: bool) -> Native:
        """A bound that leaves the dtype of `x` alone, saturated to that dtype's range."""
        if bound is None:
            return None
        xp, dtypes, bound = self.xp, self.dtypes, self.operand(bound)
        is_scalar = type(bound) in SCALAR_RANK
        if x.dtype not in dtypes.integral:
            return bound if is_scalar else self.cast(bound, x.dtype)
        limits = dtypes.iinfo(x.dtype)
        if is_scalar:
            if bound != bound:
                raise ValueError("clip() cannot bound an integer array by NaN.")
            bound = min(max(bound, limits.min), limits.max)
            return math.ceil(bound) if lower else math.floor(bound)
        if bound.dtype in dtypes.real_floating:
            bound = xp.ceil(bound) if lower else xp.floor(bound)
        elif dtypes.can_cast(bound.dtype, x.dtype):
            return self.cast(bound, x.dtype)
        as_given = bound.dtype in dtypes.integral
        low, high = (limits.min, limits.max) if as_given else map(float, (limits.min, limits.max))
        below, above = xp.less_equal(bound, low), xp.greater_equal(bound, high)
        inside = xp.astype(xp.where(below | above, 0, bound), x.dtype)
        return xp.where(below, limits.min, xp.where(above, limits.max, inside))

    def clip(
        self,
        x: Native,
        /,
        min: Native | Scalar | None = None,
        max: Native | Scalar | None = None,
    ) -> Native:
        """Limit the elements of `x` to a range, keeping its dtype."""
        if min is None and max is None:
            return self.xp.astype(x, x.dtype, copy=True)
        if min is not None:
            x = self.xp.maximum(x, self.clip_bound(x, min, lower=True))
        if max is not None:
            x = self.xp.minimum(x, self.clip_bound(x, max, lower=False))
        return x
