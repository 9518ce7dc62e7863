"""Functions that make an array of one value, a matrix or a grid."""

from __future__ import annotations

import operator
from typing import Any, Literal

from .._core.host import is_numpy_scalar
from .._core.lattice import SCALAR_RANK
from .._core.types import Device, DType, Native, Scalar, Size
from .definition import VARIADIC, Chapter, X, define, kernel, require_choice

Sizes = tuple[Size, ...]


class Creation(Chapter, name="creation"):
    # One value throughout

    def filled(self, shape: Any, value: Any, dtype: DType | None, device: Device | None) -> Native:
        with self.backend.placed(device):
            if dtype is None and is_numpy_scalar(value):
                dtype = self.xp.asarray(value).dtype
            if type(value := self.operand(value)) in SCALAR_RANK:
                dtype = self.dtype_or(dtype, type(value))
                self.dtypes.require_fit(value, dtype)
            else:
                value = self.xp.asarray(value, dtype=dtype)
                dtype = value.dtype
            return self._full(self.new_sizes(shape, dtype), value, dtype, device)

    def filled_like(
        self, x: Native, value: Any, dtype: DType | None, device: Device | None
    ) -> Native:
        x = self.array(x)
        dtype = x.dtype if dtype is None else self.dtypes.requested(dtype)
        return self._full_like(x, value, dtype, device)

    @kernel
    def _full(self, sizes: Sizes, value: Any, dtype: DType, device: Device | None) -> Native:
        """`value` is a Python scalar that fits, or an array of the dtype."""
        value = self.xp.asarray(value, dtype=dtype, device=device)
        return self.copied(self.xp.broadcast_to(value, sizes))

    @kernel
    def _full_like(self, x: Native, value: Any, dtype: DType, device: Device | None) -> Native:
        device = self.backend.device(x) if device is None else device
        return self.filled(self.sizes(x), value, dtype, device)

    @define((), accepts="all", result="requested")
    def full(
        self,
        shape: int | tuple[int, ...],
        fill_value: complex,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of `fill_value`, whose kind sets the default dtype."""
        return self.filled(shape, fill_value, dtype, device)

    @define((), accepts="all", result="requested")
    def empty(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape` with unspecified values. The default dtype is real floating."""
        return self.filled(shape, 0, self.dtype_or(dtype, float), device)

    @define((), accepts="all", result="requested")
    def ones(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of ones. The default dtype is real floating."""
        return self.filled(shape, 1, self.dtype_or(dtype, float), device)

    @define((), accepts="all", result="requested")
    def zeros(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of zeros. The default dtype is real floating."""
        return self.filled(shape, 0, self.dtype_or(dtype, float), device)

    @define(X, accepts="all", result="requested")
    def full_like(
        self,
        x: Native,
        /,
        fill_value: Scalar,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """`fill_value` throughout, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, fill_value, dtype, device)

    @define(X, accepts="all", result="requested")
    def empty_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Unspecified values, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, 0, dtype, device)

    @define(X, accepts="all", result="requested")
    def ones_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Ones, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, 1, dtype, device)

    @define(X, accepts="all", result="requested")
    def zeros_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Zeros, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, 0, dtype, device)

    # Matrices and grids

    def against_diagonal(
        self, compare: Any, rows: Size, columns: Size, k: int, device: Device | None
    ) -> Native:
        """`compare(column, row + k)` at each place of a matrix."""
        xp = self.xp
        row, column = xp.arange(rows, device=device), xp.arange(columns, device=device)
        limit = self.dtypes.iinfo(row.dtype).max // 2
        return compare(column, xp.expand_dims(xp.add(row, max(-limit, min(k, limit))), axis=-1))

    @define((), accepts="all", result="requested")
    def eye(
        self,
        n_rows: int,
        n_cols: int | None = None,
        /,
        *,
        k: int = 0,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """A matrix of zeros with ones on the diagonal `k` places above the main one.

        It is `n_rows` by `n_cols`, or square. The default dtype is real floating.
        """
        dtype = self.dtype_or(dtype, float)
        rows, columns = self.new_sizes((n_rows, n_rows if n_cols is None else n_cols), dtype)
        with self.backend.placed(device):
            return self._eye(rows, columns, operator.index(k), dtype, device)

    @kernel
    def _eye(
        self, rows: Size, columns: Size, k: int, dtype: DType, device: Device | None
    ) -> Native:
        return self.cast(self.against_diagonal(self.xp.equal, rows, columns, k, device), dtype)

    def triangle(self, compare: Any, x: Native, k: int) -> Native:
        device, (*_, rows, columns) = self.backend.device(x), self.sizes(x)
        kept = self.against_diagonal(compare, rows, columns, k, device)
        return self.xp.where(kept, x, self.xp.zeros((), dtype=x.dtype, device=device))

    @define(X, accepts="all", result="same")
    def tril(self, x: Native, /, *, k: int = 0) -> Native:
        """Each matrix, with zeros above the diagonal that is `k` places above the main one."""
        return self._tril(self.with_dimensions(x, 2), operator.index(k))

    @kernel
    def _tril(self, x: Native, k: int) -> Native:
        return self.triangle(self.xp.less_equal, x, k)

    @define(X, accepts="all", result="same")
    def triu(self, x: Native, /, *, k: int = 0) -> Native:
        """Each matrix, with zeros below the diagonal that is `k` places above the main one."""
        return self._triu(self.with_dimensions(x, 2), operator.index(k))

    @kernel
    def _triu(self, x: Native, k: int) -> Native:
        return self.triangle(self.xp.greater_equal, x, k)

    @define(VARIADIC, accepts="numeric", result="same")
    def meshgrid(self, *arrays: Native, indexing: Literal["xy", "ij"] = "xy") -> tuple[Native, ...]:
        """For each of the 1-d `arrays`, its coordinate at every point of their grid.

        With `indexing="ij"` each array varies along its own axis. With "xy" the first two swap.
        """
        require_choice("indexing", indexing, "xy", "ij")
        vectors = [self.array(x) for x in arrays]
        if any(x.ndim != 1 for x in vectors):
            raise ValueError("It needs 1-d arrays.")
        axes = list(range(len(vectors)))
        if indexing == "xy":
            axes[:2] = axes[:2][::-1]
        return self._meshgrid(vectors, axes)

    @kernel
    def _meshgrid(self, vectors: list[Native], axes: list[int]) -> tuple[Native, ...]:
        """Each vector varies along its entry of `axes`."""
        lines = [
            self.xp.expand_dims(x, tuple([other for other in axes if other != axis]))
            for x, axis in zip(vectors, axes, strict=True)
        ]
        return self.xp.broadcast_arrays(*lines)
