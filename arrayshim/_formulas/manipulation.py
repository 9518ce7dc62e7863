"""Manipulation functions and structured arrays, and the arguments that they accept."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

from .._core.shapes import as_shape, normalize_axes, normalize_axis
from .._core.types import Axes, Device, DType, Native, Scalar
from .portable import Portable


def resolved_shape(before: Sequence[int], requested: int | Sequence[int]) -> tuple[int, ...]:
    """The `shape` of `reshape`, checked and with its -1 worked out."""
    shape = tuple(
        map(operator.index, requested if isinstance(requested, Sequence) else [requested])
    )
    size, given = math.prod(before), math.prod([n for n in shape if n != -1])
    result = tuple([size // given if n == -1 and given else n for n in shape])
    if shape.count(-1) > 1 or min(result, default=0) < 0 or math.prod(result) != size:
        raise ValueError(f"An array of shape {tuple(before)} cannot be reshaped to {shape}.")
    return result


def shifts_and_axes(
    shift: Any, axis: int | Sequence[int], ndim: int
) -> tuple[list[Any], list[int]]:
    """The arguments of `roll`, as one shift for each axis. An axis may occur twice."""
    axes = [normalize_axis(one, ndim) for one in (axis if isinstance(axis, Sequence) else [axis])]
    shifts = list(shift) if isinstance(shift, Sequence) else [shift] * len(axes)
    if len(shifts) != len(axes):
        raise ValueError(f"roll() got {len(shifts)} shifts for {len(axes)} axes.")
    return shifts, axes


def squeezed_axes(shape: Sequence[int | None], axis: Axes) -> tuple[int, ...]:
    """The `axis` of `squeeze`, checked."""
    axes = normalize_axes(axis, len(shape))
    for one in axes:
        if shape[one] not in (1, None):
            raise ValueError(f"squeeze() cannot remove axis {one}, of size {shape[one]}.")
    return axes


def inserted_axes(ndim: int, axis: int | Sequence[int]) -> list[int]:
    """The `axis` of `expand_dims`, as ascending positions in the result."""
    return sorted(normalize_axes(axis, ndim + (len(axis) if isinstance(axis, Sequence) else 1)))


class Manipulation(Portable):
    def moveaxis(
        self, x: Native, source: int | tuple[int, ...], destination: int | tuple[int, ...], /
    ) -> Native:
        """Move axes to new positions."""
        ndim = len(self.backend.shape(x))
        sources, destinations = normalize_axes(source, ndim), normalize_axes(destination, ndim)
        if len(sources) != len(destinations):
            raise ValueError("moveaxis() needs one destination for each source.")
        if sources == destinations:
            return x
        order = [axis for axis in range(ndim) if axis not in sources]
        for position, axis in sorted(zip(destinations, sources, strict=True)):
            order.insert(position, axis)
        return self.xp.permute_dims(x, tuple(order))

    def matrix_transpose(self, x: Native, /) -> Native:
        """Swap the last two axes."""
        if (ndim := len(self.backend.shape(x))) < 2:
            raise ValueError(f"matrix_transpose() needs at least 2 dimensions, not {ndim}.")
        return self.moveaxis(x, -1, -2)

    def meshgrid(self, *arrays: Native, indexing: str = "xy") -> tuple[Native, ...]:
        """Coordinate grids from coordinate vectors."""
        if indexing not in ("xy", "ij"):
            raise ValueError(f"meshgrid() needs indexing 'xy' or 'ij', not {indexing!r}.")
        if any(len(self.backend.shape(x)) != 1 for x in arrays):
            raise ValueError("meshgrid() needs 1-d arrays.")
        axes = list(range(len(arrays)))
        if indexing == "xy":
            axes[:2] = axes[:2][::-1]
        lines = [
            self.xp.expand_dims(x, tuple([other for other in axes if other != axis]))
            for x, axis in zip(arrays, axes, strict=True)
        ]
        return tuple(self.xp.broadcast_arrays(*lines))

    def _against_diagonal(
        self, compare: Any, rows: Any, columns: Any, k: int, device: Device
    ) -> Native:
        """`compare(column, row + k)` at each place of a matrix."""
        xp = self.xp
        row, column = xp.arange(rows, device=device), xp.arange(columns, device=device)
        limit = self.dtypes.iinfo(row.dtype).max // 2
        k = max(-limit, min(operator.index(k), limit))
        return compare(column, xp.expand_dims(xp.add(row, k), axis=-1))

    def _triangle(self, name: str, compare: Any, x: Native, k: int) -> Native:
        sizes, device = self.backend.sizes(x), self.backend.device(x)
        if len(sizes) < 2:
            raise ValueError(f"{name}() needs at least 2 dimensions, not {len(sizes)}.")
        kept = self._against_diagonal(compare, sizes[-2], sizes[-1], k, device)
        return self.xp.where(kept, x, self.xp.zeros((), dtype=x.dtype, device=device))

    def tril(self, x: Native, /, *, k: int = 0) -> Native:
        """Zero what lies above the k-th diagonal."""
        return self._triangle("tril", self.xp.less_equal, x, k)

    def triu(self, x: Native, /, *, k: int = 0) -> Native:
        """Zero what lies below the k-th diagonal."""
        return self._triangle("triu", self.xp.greater_equal, x, k)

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
        """A matrix with ones on the k-th diagonal."""
        n_cols = n_rows if n_cols is None else n_cols
        as_shape([n for n in (n_rows, n_cols) if not self.backend.owns(n)])
        on_diagonal = self._against_diagonal(self.xp.equal, n_rows, n_cols, k, device)
        return self.cast(on_diagonal, self.dtypes.default(float) if dtype is None else dtype)

    def linspace(
        self,
        start: Scalar,
        stop: Scalar,
        /,
        num: int,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        endpoint: bool = True,
    ) -> Native:
        """`num` evenly spaced values from `start` to `stop`."""
        xp, dtypes = self.xp, self.dtypes
        (num,) = as_shape(num)
        start, stop = [complex(n) if isinstance(n, complex) else float(n) for n in (start, stop)]
        is_complex = isinstance(start + stop, complex)
        if dtype is None:
            dtype = dtypes.default(complex if is_complex else float)
        if is_complex and dtype not in dtypes.complex:
            raise TypeError(f"linspace() cannot give complex values as {dtype}.")
        wide = "float64" if "float64" in self.backend.dtype_names(device) else "float32"
        steps = xp.astype(xp.arange(num, device=device), dtypes.by_name[wide])
        intervals = max(num - bool(endpoint), 1)
        line_dtype = dtypes.real_of(dtype) if is_complex else dtype

        def line(first: float, last: float) -> Native:
            # Halving is exact, and keeps the span from overflowing.
            scale = 1.0 if abs(last - first) <= dtypes.finfo(steps.dtype).max else 2.0
            step = (last / scale - first / scale) / intervals
            values = xp.add(xp.multiply(steps, step), first / scale)
            values = values if scale == 1 else xp.multiply(values, scale)
            # The ends are the numbers given, whatever the rounding has made of them.
            ends = xp.asarray([first, last], dtype=steps.dtype, device=device)
            values, ends = [
                self.cast(xp.floor(x) if dtype in dtypes.integral else x, line_dtype)
                for x in (values, ends)
            ]
            if num < 2:
                return ends[:num]
            return xp.concat([ends[:1], values[1:intervals], ends[1 : 1 + num - intervals]])

        if is_complex:
            return self.backend.complex(line(start.real, stop.real), line(start.imag, stop.imag))
        return line(start.real, stop.real)
