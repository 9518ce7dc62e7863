"""What the special functions share.

A formula that `where` discards is given a harmless argument there, or its NaN would reach the
gradient.
"""

from __future__ import annotations

from ..._core.shapes import broadcast_shapes
from ..._core.types import Native
from ..extras_chapter import ExtrasChapter, Function


class Special(ExtrasChapter, name="special"):
    def applied(
        self, kernel: Function, *operands: Native | complex, to_complex: Function | None = None
    ) -> Native:
        """An elementwise kernel's result, for operands of any numeric dtype."""
        arrays = self.floats(*operands)
        broadcast_shapes(*map(self.shape, arrays))
        if to_complex is not None and arrays[0].dtype in self.dtypes.complex:
            return to_complex(*arrays)
        return self.in_full_precision(kernel, [self.real(x) for x in arrays])

    def magnitude(self, x: Native) -> Native:
        """`abs`, with the slope at 0 of the side that `x < 0` puts it on."""
        return self.xp.where(x < 0, -x, x)

    def at_most(self, x: Native, limit: float) -> Native:
        return self.xp.where(x > limit, limit, x)
