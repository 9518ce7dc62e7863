"""Long float32 sums in blocks, for a library that adds one element at a time, and so drifts.

Each method is given the library's own function.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.shapes import along
from .._core.types import Native, Size
from .portable import Portable

BLOCK = 1024  # this many additions in a row lose less than 2e-5


class Blocks(Portable):
    def is_long(self, x: Native, axis: int) -> bool:
        size = self.backend.shape(x)[axis]
        return type(size) is int and size > 2 * BLOCK

    def split(self, x: Native, axis: int, block: Size = BLOCK) -> tuple[Native, Native]:
        """Whole blocks, which count along `axis` and lie along the next, and what is left over."""
        sizes = self.backend.sizes(x)
        count = sizes[axis] // block
        end = count * block
        if type(end) is int:  # `part` takes longer than the sum of a short axis
            head, rest = x[along(axis, slice(end))], x[along(axis, slice(end, None))]
        else:
            head, rest = self.part(x, axis, slice(end)), self.part(x, axis, slice(end, None))
        return self.xp.reshape(head, (*sizes[:axis], count, block, *sizes[axis + 1 :])), rest

    def folded(
        self, own: Callable[[Native, int], Native], x: Native, axis: int, length: Size
    ) -> Native:
        """Fewer terms with the same sum: `own` adds up stretches this long, a vector at a time."""
        blocks, rest = self.split(x, axis, length)
        sums = own(blocks, axis)
        if self.backend.shape(rest)[axis] == 0:
            return sums
        return self.xp.concat([sums, self.cast(rest, sums.dtype)], axis=axis)

    def cumulative_sum(self, own: Callable[..., Native], x: Native, axis: int) -> Native:
        """`own(x, axis=)` within each block, plus the sum of the blocks before it."""
        if not self.is_long(x, axis):
            return own(x, axis=axis)
        xp, (blocks, rest) = self.xp, self.split(x, axis)
        within = own(blocks, axis=axis + 1)
        ends = self.cumulative_sum(own, self.part(within, axis + 1, slice(-1, None)), axis)
        later = xp.add(self.part(within, axis, slice(1, None)), self.part(ends, axis, slice(-1)))
        sizes = self.backend.sizes(x)
        length: Any = self.backend.shape(later)[axis]
        pieces = [
            self.part(within, axis, 0),
            xp.reshape(later, (*sizes[:axis], length * BLOCK, *sizes[axis + 1 :])),
            xp.add(own(rest, axis=axis), self.part(ends, axis, -1)),
        ]
        return xp.concat(pieces, axis=axis)

    def matmul(self, own: Callable[[Native, Native], Native], a: Native, b: Native) -> Native:
        """For stacks of matrices. It holds a product for each block, so those had best be small."""
        if not (self.is_long(a, -1) and self.is_long(b, -2)):
            return own(a, b)
        (a_blocks, a_rest), (b_blocks, b_rest) = (
            self.split(a, a.ndim - 1),
            self.split(b, b.ndim - 2),
        )
        products = own(self.xp.moveaxis(a_blocks, -2, -3), b_blocks)
        return self.xp.add(self.xp.sum(products, axis=-3), own(a_rest, b_rest))
