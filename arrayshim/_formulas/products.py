"""Products of vectors, matrices and tensors, and the shapes that they accept."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._core.shapes import normalize_axes, normalize_axis
from .._core.types import Native
from .portable import Portable

TensorAxes = int | tuple[Sequence[int], Sequence[int]]


class Products(Portable):
    def require_same_size(self, function: str, size1: int | None, size2: int | None) -> None:
        if size1 is not None and size2 is not None and size1 != size2:
            raise ValueError(f"{function}() cannot contract sizes {size1} and {size2}.")

    def vectors_last(self, function: str, x1: Native, x2: Native, axis: int) -> list[Native]:
        """Both operands, promoted, with their vectors along the last axis."""
        x1, x2 = [self.xp.moveaxis(x, normalize_axis(axis, x.ndim), -1) for x in (x1, x2)]
        self.require_same_size(function, self.backend.shape(x1)[-1], self.backend.shape(x2)[-1])
        return self.promote(x1, x2)

    def vecdot(self, x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
        """The dot products of the conjugate of `x1` with `x2`, along an axis."""
        xp = self.xp
        x1, x2 = self.vectors_last("vecdot", x1, x2, axis)
        dtype = x1.dtype
        if dtype in self.dtypes.half:
            x1, x2 = xp.astype(x1, xp.float32), xp.astype(x2, xp.float32)
        elif dtype in self.dtypes.complex:
            x1 = xp.conj(x1)
        return self.cast(xp.sum(xp.multiply(x1, x2), axis=-1, dtype=x1.dtype), dtype)

    def cross(self, x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
        """The cross products of 3-element vectors along an axis."""
        xp = self.xp
        x1, x2 = self.vectors_last("cross", x1, x2, axis)
        if self.backend.shape(x1)[-1] not in (3, None):
            raise ValueError(f"cross() needs vectors of size 3, not {x1.shape[-1]}.")
        components = [
            xp.subtract(xp.multiply(x1[..., i], x2[..., j]), xp.multiply(x1[..., j], x2[..., i]))
            for i, j in ((1, 2), (2, 0), (0, 1))
        ]
        return xp.stack(components, axis=axis)

    def outer(self, x1: Native, x2: Native, /) -> Native:
        """The outer product of two vectors."""
        if x1.ndim != 1 or x2.ndim != 1:
            raise ValueError(f"outer() needs 1-d arrays, not {x1.ndim}-d and {x2.ndim}-d ones.")
        return self.xp.multiply(x1[:, None], x2[None, :])

    def matmul_by_sum(self, x1: Native, x2: Native) -> Native:
        """For dtypes that have no kernel. It takes m * k * n memory."""
        xp = self.xp
        if x1.ndim == 0 or x2.ndim == 0:
            raise ValueError("matmul() needs arrays of at least one dimension.")
        if x2.ndim == 1:
            rows, columns = x1, x2
        elif x1.ndim == 1:
            rows, columns = x1, xp.matrix_transpose(x2)
        else:
            rows, columns = x1[..., :, None, :], xp.matrix_transpose(x2)[..., None, :, :]
        rows, columns = self.vectors_last("matmul", rows, columns, -1)
        return xp.sum(xp.multiply(rows, columns), axis=-1, dtype=rows.dtype)

    def contracted_axes(
        self, x1: Native, x2: Native, axes: TensorAxes
    ) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The `axes` of `tensordot`, checked and made explicit."""
        if isinstance(axes, int):
            if not 0 <= axes <= min(x1.ndim, x2.ndim):
                raise ValueError(f"tensordot() cannot contract {axes} axes of these arrays.")
            axes = (range(x1.ndim - axes, x1.ndim), range(axes))
        axes1, axes2 = normalize_axes(axes[0], x1.ndim), normalize_axes(axes[1], x2.ndim)
        if len(axes1) != len(axes2):
            raise ValueError("tensordot() needs equally many axes of each array.")
        shape1, shape2 = self.backend.shape(x1), self.backend.shape(x2)
        for axis1, axis2 in zip(axes1, axes2, strict=True):
            self.require_same_size("tensordot", shape1[axis1], shape2[axis2])
        return axes1, axes2

    def tensordot(self, x1: Native, x2: Native, /, *, axes: TensorAxes = 2) -> Native:
        """Contract two arrays over pairs of axes."""
        xp = self.xp
        axes1, axes2 = self.contracted_axes(x1, x2, axes)
        kept1 = [axis for axis in range(x1.ndim) if axis not in axes1]
        kept2 = [axis for axis in range(x2.ndim) if axis not in axes2]
        sizes1, sizes2 = self.backend.sizes(x1), self.backend.sizes(x2)
        shape1, shape2 = [sizes1[axis] for axis in kept1], [sizes2[axis] for axis in kept2]
        size = math.prod([sizes1[axis] for axis in axes1])
        rows = xp.reshape(xp.permute_dims(x1, (*kept1, *axes1)), (math.prod(shape1), size))
        columns = xp.reshape(xp.permute_dims(x2, (*axes2, *kept2)), (size, math.prod(shape2)))
        return xp.reshape(xp.matmul(rows, columns), (*shape1, *shape2))
