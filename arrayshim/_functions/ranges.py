"""Functions that make evenly spaced values."""

from __future__ import annotations

import operator
from typing import Any

from .._core.lattice import BITS, SCALAR_RANK
from .._core.shapes import arange_length
from .._core.types import Device, DType, Native, Size
from .definition import Chapter, define, kernel, primitive


class Ranges(Chapter, name="creation"):
    @define((), accepts="all", result="requested")
    def arange(
        self,
        start: float,
        /,
        stop: float | None = None,
        step: float = 1,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """Values that are `step` apart, from `start` up to but without `stop`.

        Without `stop`, they run from 0 up to `start`. The default dtype is that of the numbers
        given. Integers are exact at any size, and one that the dtype cannot hold raises
        OverflowError.
        """
        dtypes = self.dtypes
        start, stop = (0, start) if stop is None else (start, stop)
        numbers = start, stop, step = [self.number(value) for value in (start, stop, step)]
        with self.backend.placed(device):
            if not set(map(type, numbers)) <= SCALAR_RANK.keys():
                dtype = None if dtype is None else dtypes.requested(dtype)
                return self._arange_of_arrays(start, stop, step, dtype, device)
            dtype = self.dtype_or(dtype, int, *map(type, numbers))
            (length,) = self.new_sizes(arange_length(start, stop, step), dtype)
            if length and dtype in dtypes.integral:
                dtypes.require_fit(int(start), dtype)
                dtypes.require_fit(int(start + (length - 1) * step), dtype)
            if start == 0 and step == 1 and dtypes.names.get(dtype) in ("int32", "int64"):
                return self._count(length, dtype, device)
            return self._arange(start, step, length, dtype, device)

    @primitive("arange")
    def _count(self, length: Size, dtype: DType, device: Device | None) -> Native:
        """0 up to `length`, as int32 or int64."""

    @kernel
    def _arange(
        self, start: float, step: float, length: int, dtype: DType, device: Device | None
    ) -> Native:
        xp, dtypes = self.xp, self.dtypes
        is_wide = dtypes.names.get(dtype) in ("int64", "uint64")
        index = dtypes.by_name[dtypes.held("int64")] if is_wide else dtypes.default(int)
        steps = self._count(length, index, device)
        if dtype in dtypes.integral and isinstance(start, int) and isinstance(step, int):
            # Modular arithmetic lands on the right values, since they all fit in the end.
            half = 2 ** (BITS[dtypes.names[index]] - 1)
            start, step = [(value + half) % (2 * half) - half for value in (start, step)]
        else:
            steps, start, step = (
                xp.astype(steps, self.widest_real(device)),
                float(start),
                float(step),
            )
        return self.cast(xp.add(xp.multiply(steps, step), start), dtype)

    @kernel
    def _arange_of_arrays(
        self, start: Any, stop: Any, step: Any, dtype: DType | None, device: Device | None
    ) -> Native:
        """At least one of the three is a symbol, or a 0-d array without a value."""
        if (type(start), type(step)) != (int, int) or (start, step) != (0, 1):
            raise TypeError("It needs Python numbers, or an array without values only as a count.")
        counted = self._count(self.backend.as_size(stop), self.dtypes.default(int), device)
        return counted if dtype is None else self.cast(counted, dtype)

    @define((), accepts="all", result="requested")
    def linspace(
        self,
        start: complex,
        stop: complex,
        /,
        num: int,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        endpoint: bool = True,
    ) -> Native:
        """`num` evenly spaced values from `start` to `stop`, which `endpoint=False` leaves out.

        The default dtype is the default real or complex one.
        """
        start, stop = self.number(start), self.number(stop)
        is_complex = any(
            type(end) is complex or (self.is_array(end) and end.dtype in self.dtypes.complex)
            for end in (start, stop)
        )
        dtype = self.dtype_or(dtype, complex if is_complex else float)
        if is_complex and dtype not in self.dtypes.complex:
            raise TypeError(f"It cannot give complex values as {dtype}.")
        (num,) = self.new_sizes(operator.index(num), dtype)
        with self.backend.placed(device):
            return self._linspace(start, stop, num, bool(endpoint), dtype, device)

    @kernel
    def _linspace(
        self, start: Any, stop: Any, num: int, endpoint: bool, dtype: DType, device: Device | None
    ) -> Native:
        """An end is a Python scalar, or a 0-d array without a value."""
        xp, dtypes = self.xp, self.dtypes
        steps = xp.astype(xp.arange(num, device=device), self.widest_real(device))
        intervals = max(num - endpoint, 1)

        def line(first: Any, last: Any, dtype: DType) -> Native:
            is_known = type(first) is type(last) is float
            # Halving is exact, and keeps the span from overflowing.
            scale = 2.0 if is_known and abs(last - first) > dtypes.finfo(steps.dtype).max else 1.0
            step = (last / scale - first / scale) / intervals
            values = xp.add(xp.multiply(steps, step), first / scale)
            values = values if scale == 1 else xp.multiply(values, scale)
            # The ends are the numbers given, whatever the rounding has made of them.
            ends = xp.asarray([first, last], dtype=steps.dtype, device=device)
            values, ends = [
                self.cast(xp.floor(x) if dtype in dtypes.integral else x, dtype)
                for x in (values, ends)
            ]
            if num < 2:
                return ends[:num]
            return xp.concat([ends[:1], values[1:intervals], ends[1 : 1 + num - intervals]])

        def part(end: Any, name: str) -> Any:
            if type(end) in SCALAR_RANK:
                return float(getattr(end, name))
            return self.cast(getattr(xp, name)(end), steps.dtype)

        if dtype not in dtypes.complex:
            return line(part(start, "real"), part(stop, "real"), dtype)
        real = dtypes.real_of(dtype)
        return self.backend.complex(
            *[line(part(start, name), part(stop, name), real) for name in ("real", "imag")]
        )
