"""Integers beside floats, where a cast would round away what tells two of them apart."""

from __future__ import annotations

import math

from .._core.lattice import BITS
from .._core.types import DType, Native
from .portable import Portable


class Mixed(Portable):
    def exact_limit(self, dtype: DType) -> int:
        """A floating dtype holds every integer up to this one."""
        return round(2 / self.dtypes.finfo(dtype).eps)

    def fits(self, x: Native, dtype: DType) -> bool:
        """Whether no integer is known to be rounded by a cast to a floating dtype."""
        limit = self.exact_limit(dtype)
        if x.dtype not in self.dtypes.integral or self.dtypes.iinfo(x.dtype).max <= limit:
            return True
        if 0 in self.backend.shape(x):
            return True
        return bool(bounds := self.backend.bounds(x)) and max(-bounds[0], bounds[1]) <= limit

    def split(self, x: Native, dtype: DType) -> tuple[Native, Native | float]:
        """The nearest floats, and what those lack."""
        xp, nearest = self.xp, self.cast(x, dtype)
        if x.dtype not in self.dtypes.integral:
            return nearest, 0.0
        # The greatest integer rounds up, to a float that would not convert back.
        greatest = (self.dtypes.iinfo(x.dtype).max + 1) * (1 - self.dtypes.finfo(dtype).eps / 2)
        nearest = xp.minimum(nearest, float(math.floor(greatest)))
        return nearest, self.difference(x, self.cast(nearest, x.dtype), dtype)

    def are_integers(self, a: Native, b: Native) -> bool:
        """Whether an integer dtype holds both."""
        names = {self.dtypes.names[x.dtype] for x in (a, b)}
        widest = self.dtypes.held("uint64")
        is_torn = widest in names and [1 for name in names if name.startswith("int")]
        return not is_torn and a.dtype in self.dtypes.integral and b.dtype in self.dtypes.integral

    def difference(self, a: Native, b: Native, dtype: DType) -> Native:
        """`a - b` as floats, rounded only after the subtraction."""
        xp = self.xp
        if not self.are_integers(a, b):
            (a, rest_a), (b, rest_b) = self.split(a, dtype), self.split(b, dtype)
            return xp.add(self.backend.fenced(xp.subtract(a, b)), rest_a - rest_b)
        a, b = self.promote(a, b)
        unsigned = self.dtypes.by_name[f"uint{BITS[self.dtypes.names[a.dtype]]}"]
        size = self.cast(
            self.cast(xp.subtract(xp.maximum(a, b), xp.minimum(a, b)), unsigned), dtype
        )
        return xp.where(xp.less(a, b), -size, size)

    def rounded(self, x: Native, dtype: DType, towards: float) -> Native:
        """The nearest floats on the side of an infinity."""
        xp, (nearest, rest) = self.xp, self.split(x, dtype)
        if not self.is_array(rest):
            return nearest
        is_short = xp.greater(rest, 0) if towards > 0 else xp.less(rest, 0)
        return xp.where(is_short, xp.nextafter(nearest, towards), nearest)

    def in_order(self, a: Native, b: Native, dtype: DType) -> list[Native]:
        """Arrays of one dtype, of which the first is at most the second just where `a <= b`."""
        if self.are_integers(a, b):
            return self.promote(a, b)
        return [self.rounded(a, dtype, math.inf), self.rounded(b, dtype, -math.inf)]
