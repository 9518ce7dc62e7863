"""Convolution and resampling, in any number of dimensions."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Literal

from ..._core.types import Native
from ..definition import PAIR, X, define, kernel, require_choice
from ..extras_chapter import ExtrasChapter

_FEW_TAPS = 8  # a pass for each is then quickest
_WINDOW = 32  # the most shifted copies of a signal that are held at once
_TRIANGLE = 256  # the longest end that is computed as one matrix


class Grids(ExtrasChapter, name="extra"):
    def grid(self, x: Native) -> Native:
        if 0 in self.shape(x := self.with_dimensions(x, 1)):
            raise ValueError(f"It needs elements, but got the shape {self.shape(x)}.")
        return x

    @define(PAIR, accepts="all", result="same")
    def convolve(
        self, x1: Native, x2: Native, /, *, mode: Literal["full", "same", "valid"] = "full"
    ) -> Native:
        """The convolution of two arrays with as many axes, by sums of products.

        "full" has every overlap, and "valid" only the complete ones. "same" is the middle of
        "full": as long as the longer of two vectors, as in NumPy, and otherwise of the shape of
        `x1`, as in SciPy. Integers stay exact.
        """
        require_choice("mode", mode, "full", "same", "valid")
        arrays = self.promote(self.grid(x1), self.grid(x2))
        if arrays[0].ndim != arrays[1].ndim:
            raise ValueError("The two arrays must have as many axes.")
        dtype = arrays[0].dtype
        if dtype == self.xp.bool:
            arrays = [self.cast(x, self.xp.float32) for x in arrays]
        run = self._convolve if arrays[0].ndim == 1 else self._convolve_grids
        return self.cast(self.in_full_precision(run, arrays, mode), dtype)

    @kernel
    def _convolve(self, x: Native, taps: Native, mode: str) -> Native:
        """The ends are computed apart. Padding with zeros would spread an infinity as NaN."""
        xp, lengths = self.xp, (*self.sizes(x), *self.sizes(taps))
        if None in (*self.shape(x), *self.shape(taps)):
            raise ValueError("It needs to know the lengths, to tell which array is the longer.")
        x, taps, count = (
            (x, taps, lengths[1]) if lengths[0] >= lengths[1] else (taps, x, lengths[0])
        )
        backwards = xp.flip(taps)
        before, after = {
            "full": (count - 1, count - 1),
            "same": (count // 2, (count - 1) // 2),
            "valid": (0, 0),
        }[mode]
        pieces, ends = [self._correlate(x, backwards)], slice(count - 1)
        if before:
            head = self.rising(self.part(x, 0, ends), self.part(taps, 0, ends))
            pieces.insert(0, self.part(head, 0, slice(-before, None)))
        if after:
            tail = self.rising(
                xp.flip(self.part(x, 0, slice(1 - count, None))), self.part(backwards, 0, ends)
            )
            pieces.append(xp.flip(self.part(tail, 0, slice(-after, None))))
        return xp.concat(pieces) if pieces[1:] else pieces[0]

    def rising(self, x: Native, taps: Native) -> Native:
        """The start of the convolution of two arrays of one length, as long as they are."""
        xp, (length,) = self.xp, self.sizes(x)
        if length <= _TRIANGLE:
            numbers = self.numbers(x, 0)
            lags = xp.subtract(self.before(numbers, 2), numbers)
            overlaps = xp.greater_equal(lags, 0)
            shifted = xp.reshape(
                xp.take(x, xp.reshape(xp.maximum(lags, 0), (-1,))), (length, length)
            )
            products = xp.multiply(xp.where(overlaps, shifted, 0), xp.where(overlaps, taps, 0))
            return xp.sum(products, axis=1, dtype=x.dtype)
        half = (length + 1) // 2
        early, late = self.part(taps, 0, slice(half)), self.part(taps, 0, slice(half, None))
        whole = self._correlate(self.part(x, 0, slice(1, None)), xp.flip(early))
        second = xp.add(whole, self.rising(self.part(x, 0, slice(length - half)), late))
        return xp.concat([self.rising(self.part(x, 0, slice(half)), early), second])

    @kernel
    def _correlate(self, x: Native, taps: Native) -> Native:
        """The dot product of the taps with each stretch of `x` that is as long."""
        xp, (size,), (count,) = self.xp, self.sizes(x), self.sizes(taps)
        length = size - count + 1
        width = 1 if count <= _FEW_TAPS else min(math.isqrt(count) + 1, _WINDOW)
        whole = count - count % width if width > 1 else 0
        if whole:
            shifts = [
                self.part(x, 0, slice(shift, size - width + 1 + shift)) for shift in range(width)
            ]
            windows = xp.stack(shifts, axis=1)
        total = None
        for start in (*range(0, whole, width), *range(whole, count)):
            if start < whole:
                term = xp.matmul(
                    self.part(windows, 0, slice(start, start + length)),
                    self.part(taps, 0, slice(start, start + width)),
                )
            else:
                term = xp.multiply(
                    self.part(x, 0, slice(start, start + length)), self.part(taps, 0, start)
                )
            total = term if total is None else xp.add(total, term)
        return total

    @kernel
    def _convolve_grids(self, x: Native, taps: Native, mode: str) -> Native:
        xp, wanted = self.xp, self.sizes(x)
        if None in (*self.shape(x), *self.shape(taps)):
            raise ValueError("It needs to know the shapes, to tell which array is the larger.")
        if math.prod(self.sizes(taps)) > math.prod(wanted):
            x, taps = taps, x
        widths = []
        for size, count, own in zip(self.sizes(x), self.sizes(taps), wanted, strict=True):
            if mode == "valid" and count > size:
                raise ValueError('For "valid", one array must be the larger along every axis.')
            spare = {"full": 0, "same": size + count - 1 - own, "valid": 2 * (count - 1)}[mode]
            widths.append((count - 1 - spare // 2, count - 1 - (spare + 1) // 2))
        x = self.backend.get_item(
            x, tuple([slice(max(-first, 0), min(last, 0) or None) for first, last in widths])
        )
        x = self.extras.pad(x, tuple([(max(first, 0), max(last, 0)) for first, last in widths]))
        return self._correlate_grids(x, xp.flip(taps))

    @kernel
    def _correlate_grids(self, x: Native, taps: Native) -> Native:
        """Each row of taps runs along the flattened array. What crosses an edge is cut away."""
        xp, sizes, (*rows, count) = self.xp, self.sizes(x), self.sizes(taps)
        kept = [size - n + 1 for size, n in zip(sizes, self.sizes(taps), strict=True)]
        strides = [math.prod(sizes[axis + 1 :]) for axis in range(x.ndim)]
        length, total = kept[0] * strides[0], None
        flat = self.extras.pad(xp.reshape(x, (-1,)), (0, strides[0]))
        for row in itertools.product(*map(range, rows)):
            start = sum([i * stride for i, stride in zip(row, strides, strict=False)])
            stretch = self.part(flat, 0, slice(start, start + length + count - 1))
            term = self._correlate(stretch, self.backend.get_item(taps, (*row, slice(None))))
            total = term if total is None else xp.add(total, term)
        total = xp.reshape(total, (kept[0], *sizes[1:]))
        return self.copied(self.backend.get_item(total, tuple([slice(n) for n in kept])))

    @define(X, accepts="all", result="requested")
    def map_coordinates(
        self, x: Native, coordinates: Native | Sequence[Native], /, *, order: Literal[0, 1]
    ) -> Native:
        """The values of `x` at places between its elements, and 0 outside them.

        `coordinates` has an array of positions for each axis, or those stacked. Order 0 takes the
        nearest element, and order 1 interpolates linearly, which makes integers floating.
        """
        require_choice("order", order, 0, 1)
        xp, x = self.xp, self.grid(x)
        if self.is_array(coordinates):
            coordinates = xp.unstack(self.with_dimensions(coordinates, 1))
        if len(coordinates) != x.ndim:
            raise ValueError(f"It needs coordinates for {x.ndim} axes, not {len(coordinates)}.")
        places = xp.broadcast_arrays(*self.floats(*[self.real(one) for one in coordinates]))
        x = self.floating(x) if order else x
        wide = [self.at_least_single(one) for one in (x, *places)]
        return self.cast(self._map_coordinates(wide[0], tuple(wide[1:]), order), x.dtype)

    @kernel
    def _map_coordinates(self, x: Native, places: tuple[Native, ...], order: int) -> Native:
        xp, index = self.xp, self.dtypes.default(int)
        is_inside, start, axes, stride = None, None, [], 1
        for axis in reversed(range(x.ndim)):
            place, size = places[axis], self.backend.size_as_operand(x, axis)
            fits = xp.logical_and(place >= 0, xp.less_equal(place, size - 1))
            is_inside = fits if is_inside is None else xp.logical_and(is_inside, fits)
            place = xp.where(fits, place, 0.0)
            low = xp.floor(fixed := self.backend.stop_gradient(place))
            low = self.cast(low if order else low + self.cast(fixed - low >= 0.5, low.dtype), index)
            low = xp.maximum(xp.minimum(low, size - 1 - order), 0)
            if order:
                share = self.cast(place - self.cast(low, place.dtype), self.dtypes.real_of(x.dtype))
                axes.append((share, stride * (size > 1) if type(size) is int else stride))
            start = low if start is None else xp.add(start, xp.multiply(low, stride))
            stride = stride * size
        flat, like = xp.reshape(x, (-1,)), start

        def blended(positions: Native, count: int) -> Native:
            if not count:
                return self.backend.reshape_like(xp.take(flat, xp.reshape(positions, (-1,))), like)
            share, step = axes[count - 1]
            low, high = blended(positions, count - 1), blended(xp.add(positions, step), count - 1)
            return xp.multiply(low, 1 - share) + xp.multiply(high, share)

        return xp.where(is_inside, blended(start, len(axes)), self.backend.scalar(0, x.dtype, x))
