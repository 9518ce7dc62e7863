"""Creation functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.lattice import BITS, SCALAR_RANK
from .._core.shapes import arange_length
from .._core.types import Device, DType, Native, Scalar
from .portable import Portable


def leaves(obj: Any) -> list[Any]:
    """The items of nested lists and tuples."""
    if not isinstance(obj, (list, tuple)):
        return [obj]
    if set(map(type, obj)) <= {int, float, bool, complex}:
        return list(obj)
    return [leaf for item in obj for leaf in leaves(item)]


class Creation(Portable):
    def default_dtype(self, *values: Scalar) -> DType:
        """The dtype of an array made from these Python scalars."""
        rank = max([SCALAR_RANK[type(self.operand(value))] for value in values])
        if (name := self.dtypes.default_name(rank)) not in self.dtypes.by_name:
            raise self.backend.gap_error("asarray", name)
        return self.dtypes.by_name[name]

    def arange_from_count(
        self,
        count: Callable[..., Native],
        start: float,
        stop: float | None,
        step: float,
        dtype: DType | None,
        device: Device | None,
    ) -> Native:
        """`arange`, exact for integers of any size. `count(n, dtype=, device=)` gives 0 to n-1."""
        xp, dtypes = self.xp, self.dtypes
        start, stop = (0, start) if stop is None else (start, stop)
        start, stop, step = [self.operand(value) for value in (start, stop, step)]
        length = arange_length(start, stop, step)
        if dtype is None:
            dtype = self.default_dtype(start, stop, step, 0)
        if start == 0 and step == 1 and dtype in dtypes.among("int32", dtypes.held("int64")):
            dtypes.require_fit(max(length - 1, 0), dtype)
            return count(length, dtype=dtype, device=device)
        is_wide = dtype in dtypes.among("int64", "uint64")
        index = dtypes.by_name[dtypes.held("int64")] if is_wide else dtypes.default(int)
        steps = count(length, dtype=index, device=device)

        if dtype in dtypes.integral and isinstance(start, int) and isinstance(step, int):
            if length:
                dtypes.require_fit(start, dtype)
                dtypes.require_fit(start + (length - 1) * step, dtype)
            # Modular arithmetic lands on the right values, since they all fit in the end.
            half = 2 ** (BITS[dtypes.names[index]] - 1)
            start, step = [(value + half) % (2 * half) - half for value in (start, step)]
        else:
            widest = "float64" if "float64" in self.backend.dtype_names(device) else "float32"
            steps = xp.astype(steps, dtypes.by_name[widest])
            start, step = float(start), float(step)
        return self.cast(xp.add(xp.multiply(steps, step), start), dtype)
