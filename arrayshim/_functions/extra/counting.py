"""Reductions by segment, and counts."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._core.types import Native
from ..._formulas.mixed import Mixed
from ..definition import X, define, kernel
from .edges import Edges, Range


class HistogramResult(NamedTuple):
    counts: Native
    edges: Native


class Counting(Edges, name="extra"):
    def gathered(
        self, x: Native, ids: Native, count: Any, operation: str, bounds: list[int]
    ) -> Native:
        """The rows of `x` combined by their 1-d ids. Those outside the count are dropped."""
        xp, dtypes, ids = self.xp, self.dtypes, self.in_index_dtype(ids)
        start: Any = 0
        if operation != "add":
            is_integer = x.dtype in dtypes.integral
            limits = (
                (dtypes.iinfo(x.dtype).min, dtypes.iinfo(x.dtype).max)
                if is_integer
                else (-math.inf, math.inf)
            )
            start = ((False, True) if x.dtype == xp.bool else limits)[operation == "min"]
        sizes = self.new_sizes((count, *self.sizes(x)[1:]), x.dtype)
        rows = xp.full(sizes, start, dtype=x.dtype, device=self.backend.device(x))
        are_inside = bool(bounds) and bounds[0] >= 0 and bounds[1] < count
        if not are_inside:
            ids = xp.where(xp.less(ids, 0), sizes[0], xp.minimum(ids, sizes[0]))
        return self.extras.scatter(rows, ids, x, operation, are_inside)

    def segments(self, x: Native, ids: Native, count: Any, operation: str) -> Native:
        x, ids = self.with_dimensions(x, 1), self.integer_array(ids, "ids")
        if ids.ndim != 1:
            raise ValueError(f"It needs 1-d ids, one for each row, not {ids.ndim}-d ones.")
        (count,), ids = self.natural_sizes((count,)), self.matching(ids, 0, x, 0)
        bounds: list[int] = []
        if type(count) is int:
            message = f"The id {{}} is out of bounds for {count} segments."
            ids, bounds = self.backend.require_within(
                ids, -math.inf, count - 1, IndexError, message
            )
        return self.gathered(x, ids, count, operation, bounds)

    @define(X, accepts="all", result="same")
    def segment_sum(self, x: Native, ids: Native, /, *, num_segments: int) -> Native:
        """The sum of the rows of `x` that have each id, from 0 up to `num_segments`.

        A row with a negative id is left out. An id that is too large raises IndexError, unless a
        compiler hides it and so drops it. Booleans are counted, in the default integer dtype.
        """
        if (x := self.array(x)).dtype == self.xp.bool:
            x = self.cast(x, self.dtypes.default(int))
        return self.segments(x, ids, num_segments, "add")

    @define(X, accepts="real", result="same")
    def segment_min(self, x: Native, ids: Native, /, *, num_segments: int) -> Native:
        """The least of the rows that have each id, or NaN if one is, as in `segment_sum`.

        A segment without rows gets infinity, or the greatest integer.
        """
        return self.segments(self.real(x), ids, num_segments, "min")

    @define(X, accepts="real", result="same")
    def segment_max(self, x: Native, ids: Native, /, *, num_segments: int) -> Native:
        """The greatest of the rows that have each id, or NaN if one is, as in `segment_sum`.

        A segment without rows gets minus infinity, or the least integer.
        """
        return self.segments(self.real(x), ids, num_segments, "max")

    def weights_for(self, x: Native, weights: Native | None) -> Native | None:
        if weights is None:
            return None
        if (weights := self.array(weights)).ndim != x.ndim:
            raise ValueError(f"The weights must have the shape of `x`, not {self.shape(weights)}.")
        for axis in range(x.ndim):
            weights = self.matching(weights, axis, x, axis)
        return self.cast(weights, self.dtypes.accumulated(weights.dtype))

    @define(X, accepts="integral or bool", result="requested", is_data_dependent=True)
    def bincount(
        self,
        x: Native,
        /,
        weights: Native | None = None,
        *,
        minlength: int = 0,
        length: int | None = None,
    ) -> Native:
        """How often each number from 0 occurs in the 1-d `x`, or the sum of its weights.

        The result has `length` elements, and larger numbers are left out. Without `length`, it
        reaches the largest number and at least `minlength`, which no compiler can know. A negative
        number raises ValueError, unless a compiler hides it and so drops it. Counts have the
        default integer dtype, and sums of weights that of `sum`.
        """
        x = self.integer_array(self.as_numbers(self.array(x)), "numbers to count")
        if x.ndim != 1:
            raise ValueError(f"It needs a 1-d array, not a {x.ndim}-d one.")
        weights, (minlength,) = self.weights_for(x, weights), self.natural_sizes((minlength,))
        message = "It cannot count the negative number {}."
        x, bounds = self.backend.require_within(x, 0, math.inf, ValueError, message)
        if length is not None:
            (length,) = self.natural_sizes((length,))
            if type(length) is int and length < minlength:
                raise ValueError(f"`length` is {length}, but `minlength` is {minlength}.")
        elif bounds or self.shape(x) == (0,):
            length = max(bounds[1] + 1 if bounds else 0, minlength)
        else:
            return self._open_bincount(x, weights, minlength)
        return self._bincount(x, weights, length, bounds)

    @kernel
    def _open_bincount(self, x: Native, weights: Native | None, minlength: int) -> Native:
        xp, x = self.xp, self.in_index_dtype(x)
        if self.transforms.fixes_shapes():
            raise ValueError(
                "Under a compiler it needs `length`, since no shape may depend on values."
            )
        least = xp.full(1, minlength - 1, device=self.backend.device(x))
        length = self.backend.as_number(xp.add(xp.max(xp.concat([x, least])), 1))
        return self._bincount(x, weights, length, [])

    @kernel
    def _bincount(
        self, x: Native, weights: Native | None, length: Any, bounds: list[int]
    ) -> Native:
        """`bounds` are those of `x`, if they are known."""
        if weights is None:
            one = self.backend.scalar(1, self.dtypes.default(int), x)
            weights = self.xp.broadcast_arrays(one, x)[0]
        return self.gathered(weights, x, length, "add", bounds)

    @define(X, accepts="real", result="several", fields=HistogramResult)
    def histogram(
        self,
        x: Native,
        /,
        bins: int | Sequence[float] | Native = 10,
        *,
        range: Range = None,
        weights: Native | None = None,
    ) -> HistogramResult:
        """How many elements fall into each bin, or the sum of their weights, and the bins' edges.

        `bins` gives the ascending edges, or how many equal bins divide `range`, which by default
        spans the elements. Each bin holds its left edge, and the last its right one too. NaN, and
        what lies outside, is left out. The counts are as in `bincount`, and the edges are floats.
        """
        xp, x = self.xp, self.real(x)
        weights = self.weights_for(x, weights)
        x = xp.reshape(self.backend.stop_gradient(x), (-1,))
        weights = None if weights is None else xp.reshape(weights, (-1,))
        x = self.cast(x, xp.float32) if x.dtype in self.dtypes.half else self.as_numbers(x)
        mixed, real = Mixed(self.backend), self.widest_real(self.backend.device(x))
        given: Any = bins
        if isinstance(given, Sequence) or (self.is_array(given) and given.ndim):
            edges = self.given_edges(x, given)
            shown = self.copied(edges) if edges.dtype in self.dtypes.inexact else self.widest(edges)
            edges = self.backend.stop_gradient(edges)
            if mixed.fits(x, real) and mixed.fits(edges, real):
                x = x if x.dtype in self.dtypes.inexact else self.widest(x)
                x, edges = self.promote(x, self.backend.stop_gradient(shown))
            else:
                x, edges = self.with_exact_order(x, edges, real)
            return HistogramResult(self._histogram(x, edges, weights, False), shown)

        count, origin = operator.index(given), None
        if not mixed.fits(x, real):
            x, range, origin = self.from_origin(x, range, real)
        x = x if x.dtype in self.dtypes.inexact else self.widest(x)
        edges = self.even_edges(x, count, range)
        are_even = self.are_well_apart(edges, count, range)
        counts = self._histogram(x, self.backend.stop_gradient(edges), weights, are_even)
        return HistogramResult(counts, edges if origin is None else xp.add(edges, origin))

    @kernel
    def _histogram(
        self, x: Native, edges: Native, weights: Native | None, are_even: bool
    ) -> Native:
        """`x` is 1-d, and has the dtype of the edges, which is floating if they `are_even`."""
        xp, count = self.xp, self.sizes(edges)[0] - 1
        low, high = self.part(edges, 0, 0), self.part(edges, 0, -1)
        numbers = self._bin_numbers(x, edges, are_even)
        is_inside = xp.logical_and(xp.greater_equal(x, low), xp.less_equal(x, high))
        bounds = [0, count] if type(count) is int else []
        counts = self._bincount(xp.where(is_inside, numbers, count), weights, count + 1, bounds)
        return self.part(counts, 0, slice(-1))

    @kernel
    def _bin_numbers(self, x: Native, edges: Native, are_even: bool) -> Native:
        """The bin of each element that lies between the first edge and the last."""
        xp = self.xp
        if not are_even:
            return xp.searchsorted(self.part(edges, 0, slice(1, -1)), x, side="right")
        low, high, count = self.part(edges, 0, 0), self.part(edges, 0, -1), self.sizes(edges)[0] - 1
        # The nearest edge settles it.
        places = (x - low) * xp.divide(count, high - low) + 0.5
        nearest = self.cast(xp.where(places > 0, xp.minimum(places, count - 1), 0.0), xp.int32)
        return xp.subtract(nearest, self.cast(xp.less(x, xp.take(edges, nearest)), xp.int32))
