"""Linear algebra built on a backend's decompositions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from .._core.shapes import normalize_axes
from .._core.types import Axes, DType, Native
from .floating import Floating
from .portable import Portable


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
            rtol = rtol[..., None]
        return self.xp.greater(singular, self.xp.multiply(singular[..., :1], rtol))

    def matrix_rank(self, x: Native, /, *, rtol: float | Native | None = None) -> Native:
        """How many singular values exceed `rtol` times the largest."""
        significant = self._significant(x, self.xp.linalg.svdvals(x), rtol)
        return self.xp.count_nonzero(significant, axis=-1)

    def trace(self, x: Native, /, *, offset: int = 0, dtype: DType | None = None) -> Native:
        """The sum along a diagonal of each matrix."""
        return self.xp.sum(self.xp.linalg.diagonal(x, offset=offset), axis=-1, dtype=dtype)

    def require_square(self, function: str, x: Native) -> None:
        self.require_matrices(function, x)
        rows, columns = self.backend.shape(x)[-2:]
        if rows is not None and columns is not None and rows != columns:
            raise ValueError(f"{function}() needs square matrices, not {rows} by {columns}.")

    def adjoint(self, x: Native) -> Native:
        x = self.xp.matrix_transpose(x)
        return self.xp.conj(x) if x.dtype in self.dtypes.complex else x

    def diagonal(self, x: Native, /, *, offset: int = 0) -> Native:
        """A diagonal of each matrix."""
        xp = self.xp
        self.require_matrices("diagonal", x)
        rows, columns = x.shape[-2:]
        top, left = min(max(-offset, 0), rows), min(max(offset, 0), columns)
        size = min(rows - top, columns - left)
        square = x[..., top : top + size, left : left + size]
        if size == 0:
            return xp.astype(xp.count_nonzero(square, axis=-1), x.dtype)
        places = xp.arange(size, device=self.backend.device(x))
        places = xp.reshape(places, (*[1] * (x.ndim - 2), size, 1))
        return xp.take_along_axis(square, places, axis=-1)[..., 0]

    def pinv(self, x: Native, /, *, rtol: float | Native | None = None) -> Native:
        """The pseudo-inverse, without singular values up to `rtol` times the largest."""
        xp = self.xp
        self.require_matrices("pinv", x)
        u, singular, vh = xp.linalg.svd(x, full_matrices=False)
        kept = self._significant(x, singular, rtol)
        inverted = xp.where(kept, xp.divide(1.0, xp.where(kept, singular, 1.0)), 0.0)
        return xp.matmul(xp.multiply(self.adjoint(vh), inverted[..., None, :]), self.adjoint(u))

    def matrix_power(self, x: Native, n: int, /) -> Native:
        """Each matrix to an integer power, by repeated squaring."""
        xp, n = self.xp, operator.index(n)
        self.require_square("matrix_power", x)
        if n == 0:
            identity = xp.eye(
                self.backend.sizes(x)[-1], dtype=x.dtype, device=self.backend.device(x)
            )
            return xp.add(xp.zeros_like(x), identity)
        result = base = xp.linalg.inv(x) if n < 0 else xp.astype(x, x.dtype, copy=True)
        for digit in f"{abs(n):b}"[1:]:
            result = xp.matmul(result, result)
            if digit == "1":
                result = xp.matmul(result, base)
        return result

    def _largest(self, sizes: Native, axis: Axes, keepdims: bool = False) -> Native:
        """The maximum of non-negative values, which is 0 if there are none."""
        shape = self.backend.shape(sizes)
        is_empty = 0 in [shape[one] for one in normalize_axes(axis, len(shape))]
        return (self.xp.sum if is_empty else self.xp.max)(sizes, axis=axis, keepdims=keepdims)

    def vector_norm(
        self, x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
    ) -> Native:
        """A norm of the vectors along some axes."""
        xp, x = self.xp, self.cast(x, self.dtypes.floating(x.dtype))
        over: dict[str, Any] = {"axis": axis, "keepdims": keepdims}
        if x.dtype in self.dtypes.half:
            return xp.astype(self.vector_norm(xp.astype(x, xp.float32), ord=ord, **over), x.dtype)
        if ord == 0:
            return xp.astype(xp.count_nonzero(x, **over), self.dtypes.real_of(x.dtype))
        if ord == 2:
            squares = xp.square(xp.abs(x) if x.dtype in self.dtypes.complex else x)
            return Floating(self.backend).root(xp.sum(squares, **over))
        sizes = xp.abs(x)
        if ord == 1:
            return xp.sum(sizes, **over)
        if math.isinf(ord):
            return self._largest(sizes, **over) if ord > 0 else xp.min(sizes, **over)
        return xp.pow(xp.sum(xp.pow(sizes, float(ord)), **over), 1 / ord)

    def matrix_norm(
        self, x: Native, /, *, keepdims: bool = False, ord: float | str | None = "fro"
    ) -> Native:
        """A norm of each matrix."""
        xp, x = self.xp, self.cast(x, self.dtypes.floating(x.dtype))
        self.require_matrices("matrix_norm", x)
        if ord in ("fro", None):
            return xp.linalg.vector_norm(x, axis=(-2, -1), keepdims=keepdims)
        if x.dtype in self.dtypes.half:
            wide = xp.astype(x, xp.float32)
            return xp.astype(self.matrix_norm(wide, keepdims=keepdims, ord=ord), x.dtype)
        if ord in (2, -2, "nuc"):
            sizes = xp.linalg.svdvals(x)
        elif ord in (1, -1, math.inf, -math.inf):
            sizes = xp.sum(xp.abs(x), axis=-2 if ord in (1, -1) else -1)
        else:
            raise ValueError(f"matrix_norm() has no order {ord!r}.")
        if isinstance(ord, str):
            norm = xp.sum(sizes, axis=-1)
        else:
            norm = self._largest(sizes, -1) if ord > 0 else xp.min(sizes, axis=-1)
        return norm[..., None, None] if keepdims else norm
