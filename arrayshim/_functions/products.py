"""The linear algebra of the main namespace."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence

from .._core.shapes import broadcast_shapes, normalize_axes, normalize_axis
from .._core.types import Native, TensorAxes
from .definition import PAIR, Chapter, X, define, kernel

ALSO_IN_LINALG = ("matmul", "matrix_transpose", "tensordot", "vecdot")


def vectors_last(on: Chapter, x1: Native, x2: Native, axis: int) -> list[Native]:
    """Both operands, promoted, with their vectors of one size along the last axis."""
    x1, x2 = on.array(x1), on.array(x2)
    x1, x2 = [
        x if normalize_axis(axis, x.ndim) == x.ndim - 1 else on.xp.moveaxis(x, axis, -1)
        for x in (x1, x2)
    ]
    x1 = on.matching(x1, -1, x2, -1)
    broadcast_shapes(on.shape(x1), on.shape(x2))
    return [x1, x2] if x1.dtype == x2.dtype else on.promote(x1, x2)


_HELD_AT_ONCE = 2**24  # elements


class Products(Chapter, name="linear_algebra"):
    @define(X, accepts="all", result="same")
    def matrix_transpose(self, x: Native, /) -> Native:
        """`x` with its last two axes swapped."""
        return self._matrix_transpose(self.with_dimensions(x, 2))

    @kernel
    def _matrix_transpose(self, x: Native) -> Native:
        return self.xp.permute_dims(x, (*range(x.ndim - 2), x.ndim - 1, x.ndim - 2))

    @define(PAIR, accepts="numeric", result="same")
    def matmul(self, x1: Native, x2: Native, /) -> Native:
        """The matrix product over the last two axes. The axes before those broadcast.

        A 1-d operand is a row on the left or a column on the right, and leaves no axis.
        """
        x1, x2 = self.with_dimensions(x1, 1), self.with_dimensions(x2, 1)
        x1 = self.matching(x1, -1, x2, -2 if x2.ndim > 1 else 0)
        if x1.ndim > 2 and x2.ndim > 2:
            broadcast_shapes(self.shape(x1)[:-2], self.shape(x2)[:-2])
        return self._matmul(*((x1, x2) if x1.dtype == x2.dtype else self.promote(x1, x2)))

    @kernel
    def _matmul(self, x1: Native, x2: Native) -> Native:
        """By sums of products, of which no more are held at once than suits the operands' size."""
        xp = self.xp
        if x2.ndim > 1:
            x2 = xp.matrix_transpose(x2)
            if x1.ndim > 1:
                x1, x2 = xp.expand_dims(x1, -2), xp.expand_dims(x2, -3)
        return self.summed_products(x1, x2)

    def summed_products(self, x1: Native, x2: Native) -> Native:
        xp, shapes = self.xp, (self.shape(x1), self.shape(x2))
        if None not in (whole := broadcast_shapes(*shapes)):
            count, size1, size2 = [math.prod(one) for one in (whole, *shapes)]  # type: ignore[arg-type]
            if count > max(_HELD_AT_ONCE, size1 + size2) and (half := whole[-1] // 2):  # type: ignore[operator]
                first, second = [
                    self.summed_products(*[self.part(x, x.ndim - 1, part) for x in (x1, x2)])
                    for part in (slice(half), slice(half, None))
                ]
                return xp.add(first, second)
        return xp.sum(xp.multiply(x1, x2), axis=-1, dtype=x1.dtype)

    @define(PAIR, accepts="numeric", result="same")
    def vecdot(self, x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
        """The dot products of the conjugate of `x1` with `x2`. The other axes broadcast."""
        return self._vecdot(*vectors_last(self, x1, x2, axis))

    @kernel
    def _vecdot(self, x1: Native, x2: Native) -> Native:
        """Along the last axis."""
        xp, dtype = self.xp, x1.dtype
        if dtype in self.dtypes.half:
            x1, x2 = xp.astype(x1, xp.float32), xp.astype(x2, xp.float32)
        elif dtype in self.dtypes.complex:
            x1 = xp.conj(x1)
        return self.cast(xp.sum(xp.multiply(x1, x2), axis=-1, dtype=x1.dtype), dtype)

    @define(PAIR, accepts="numeric", result="same")
    def tensordot(self, x1: Native, x2: Native, /, *, axes: TensorAxes = 2) -> Native:
        """The sum of products over pairs of axes, which do not broadcast.

        `axes` is a sequence of axes for each operand, or a count of the last of `x1` and the
        first of `x2`. The result has the other axes of `x1`, and then those of `x2`.
        """
        x1, x2 = self.array(x1), self.array(x2)
        if not isinstance(axes, Sequence):
            if not 0 <= (count := operator.index(axes)) <= min(x1.ndim, x2.ndim):
                raise ValueError(f"It cannot contract {count} axes of these arrays.")
            axes = (range(x1.ndim - count, x1.ndim), range(count))
        if len(axes) != 2:
            raise ValueError(f"`axes` must be a count or a pair, not {axes}.")
        axes1, axes2 = normalize_axes(axes[0], x1.ndim), normalize_axes(axes[1], x2.ndim)
        if len(axes1) != len(axes2):
            raise ValueError("It needs equally many axes of each array.")
        for axis1, axis2 in zip(axes1, axes2, strict=True):
            x1 = self.matching(x1, axis1, x2, axis2)
        x1, x2 = self.promote(x1, x2)
        return self._tensordot(x1, x2, axes1, axes2)

    @kernel
    def _tensordot(
        self, x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]
    ) -> Native:
        xp = self.xp
        kept1 = [axis for axis in range(x1.ndim) if axis not in axes1]
        kept2 = [axis for axis in range(x2.ndim) if axis not in axes2]
        sizes1, sizes2 = self.sizes(x1), self.sizes(x2)
        shape1, shape2 = [sizes1[axis] for axis in kept1], [sizes2[axis] for axis in kept2]
        size = math.prod([sizes1[axis] for axis in axes1])
        rows = xp.reshape(xp.permute_dims(x1, (*kept1, *axes1)), (math.prod(shape1), size))
        columns = xp.reshape(xp.permute_dims(x2, (*axes2, *kept2)), (size, math.prod(shape2)))
        return xp.reshape(xp.matmul(rows, columns), (*shape1, *shape2))
