"""Extending an array at its ends."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, Literal

from ..._core.lattice import RANK, SCALAR_RANK
from ..._core.types import Native
from ..definition import X, define, kernel, require_choice
from ..extras_chapter import ExtrasChapter

Pairs = tuple[tuple[Any, Any], ...]  # what comes before each axis, and what after
Mode = Literal["constant", "edge", "reflect", "symmetric", "wrap"]


def _pairs(given: Any, ndim: int, role: str) -> Pairs:
    """From one value, one pair or a pair for each axis, broadcast as NumPy does."""
    if not isinstance(given, Sequence):
        return ((given, given),) * ndim
    is_nested = bool([1 for item in given if isinstance(item, Sequence)])
    rows = list(given) if is_nested else [given]
    if len(rows) not in (1, ndim) or [
        1 for row in rows if not isinstance(row, Sequence) or len(row) not in (1, 2)
    ]:
        raise ValueError(
            f"`{role}` must be one value, one pair, or a pair for each of {ndim} axes."
        )
    return tuple([(row[0], row[-1]) for row in rows]) * (ndim if len(rows) == 1 else 1)


def repeats_once(mode: str, size: Any, width: int) -> bool:
    """Whether the padding is no more than one copy of the axis."""
    return type(size) is int and (
        mode in ("constant", "edge") or width <= size - (mode == "reflect")
    )


def single_number(values: Pairs) -> Any:
    """The Python number that each of `constant_values` is, or None."""
    fill, *others = [value for pair in values for value in pair]
    kind = type(fill)
    if kind not in (int, float) or [1 for x in others if type(x) is not kind or x != fill]:
        return None
    return None if [1 for x in others if math.copysign(1, x) != math.copysign(1, fill)] else fill


class Padding(ExtrasChapter, name="extra"):
    @define(X, accepts="all", result="same")
    def pad(
        self,
        x: Native,
        width: int | Sequence[int] | Sequence[Sequence[int]],
        /,
        *,
        mode: Mode = "constant",
        constant_values: Any = 0,
    ) -> Native:
        """`x` with more elements before and after each axis.

        `width`, and likewise `constant_values`, is one value, a pair for before and after, or such
        a pair for each axis. The other modes repeat the "edge" element, "reflect" the axis about
        that element, mirror it whole ("symmetric"), or "wrap" round, for any width.
        """
        require_choice("mode", mode, "constant", "edge", "reflect", "symmetric", "wrap")
        x = self.array(x)
        widths = tuple(
            [(operator.index(a), operator.index(b)) for a, b in _pairs(width, x.ndim, "width")]
        )
        sizes = []
        for size, pair in zip(self.shape(x), widths, strict=True):
            if min(pair) < 0:
                raise ValueError(f"A width cannot be negative, as in {width}.")
            if size == 0 and max(pair) and mode != "constant":
                raise ValueError(
                    f"The mode {mode!r} has nothing to repeat along an axis of size 0."
                )
            sizes.append((0 if size is None else size) + sum(pair))
        self.backend.require_room(tuple(sizes), x.dtype)
        values: Any = None
        if mode == "constant":
            pairs = _pairs(constant_values, x.ndim, "constant_values")
            values = tuple([(self.filling(a, x), self.filling(b, x)) for a, b in pairs])
        if not [1 for pair in widths if max(pair)]:
            return self.copied(x)
        return self._pad(x, widths, mode, values)

    def filling(self, value: Any, x: Native) -> Any:
        """A Python scalar, or a 0-d array of the dtype of `x`. Nothing may be lost."""
        value, dtypes = self.operand(value), self.dtypes
        if self.is_array(value) and value.ndim:
            raise ValueError("Each of `constant_values` must be a single number.")
        rank = RANK[dtypes.names[x.dtype]]
        given = (
            RANK[dtypes.names[value.dtype]] if self.is_array(value) else SCALAR_RANK[type(value)]
        )
        if self.is_array(value) and given <= rank:
            if value.dtype != x.dtype and x.dtype in dtypes.integral:
                limits, message = (
                    dtypes.iinfo(x.dtype),
                    f"The number {{}} does not fit into {dtypes.name_of(x)}.",
                )
                value = self.backend.require_within(
                    self.as_numbers(value), limits.min, limits.max, OverflowError, message
                )[0]
            return self.cast(value, x.dtype)
        if given > rank and (
            self.is_array(value)
            or (value not in (0, 1) and not (rank and type(value) is float and value.is_integer()))
        ):
            raise TypeError(
                f"It cannot pad {dtypes.name_of(x)} with {value!r}. Cast the array first."
            )
        value = (bool, int, float, complex)[rank](value.real if given > rank else value)
        dtypes.require_fit(value, x.dtype)
        return value

    @kernel
    def _pad(self, x: Native, widths: Pairs, mode: str, values: Pairs | None) -> Native:
        for axis, pair in enumerate(widths):
            if not max(pair):
                continue
            size = self.backend.size_as_operand(x, axis)
            if mode == "constant" or repeats_once(mode, size, max(pair)):
                fills = (None, None) if values is None else values[axis]
                ends = [
                    [self.end(x, axis, mode, pair[side], side, fills[side])] if pair[side] else []
                    for side in (0, 1)
                ]
                x = self.xp.concat([*ends[0], x, *ends[1]], axis=axis)
            else:
                before, after = [self.sources(x, size, mode, pair[side], side) for side in (0, 1)]
                pieces = [self.xp.take(x, before, axis=axis), x, self.xp.take(x, after, axis=axis)]
                x = self.xp.concat(pieces, axis=axis)
        return x

    def end(self, x: Native, axis: int, mode: str, width: int, is_after: int, value: Any) -> Native:
        """The padding on one side, cut from `x` or filled with a value."""
        xp = self.xp
        if mode in ("constant", "edge"):
            if mode == "edge":
                piece = self.part(x, axis, slice(-1, None) if is_after else slice(1))
            else:  # a sum over nothing has the right shape even if some sizes are unknown
                outline = xp.any(self.part(x, axis, slice(0)), axis=axis, keepdims=True)
                value = value if self.is_array(value) else self.backend.scalar(value, x.dtype, x)
                piece = xp.broadcast_arrays(value, outline)[0]
            ruler = xp.zeros(width, dtype=xp.bool, device=self.backend.device(x))
            return xp.broadcast_arrays(piece, self.before(ruler, x.ndim - axis))[0]
        if mode == "wrap":
            return self.part(x, axis, slice(width) if is_after else slice(-width, None))
        skip = int(mode == "reflect")
        near = slice(-width - skip, -skip or None) if is_after else slice(skip, width + skip)
        return xp.flip(self.part(x, axis, near), axis=axis)

    def sources(self, x: Native, size: Any, mode: str, width: int, is_after: int) -> Native:
        """Where in the axis each element of the padding on one side comes from."""
        xp = self.xp
        places = xp.arange(width, device=self.backend.device(x))
        size = size if self.is_array(size) else self.backend.scalar(size, places.dtype, x)
        places = xp.add(places, size if is_after else -width)
        last = xp.subtract(size, 1)
        if mode == "edge":
            return xp.minimum(xp.maximum(places, 0), last)
        if mode == "wrap":
            return xp.remainder(places, size)
        period = xp.maximum(xp.multiply(last if mode == "reflect" else size, 2), 1)
        places = xp.remainder(places, period)
        return xp.minimum(
            places, xp.subtract(xp.subtract(period, places), int(mode == "symmetric"))
        )
