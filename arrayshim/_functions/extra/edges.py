"""The edges of a histogram's bins."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from ..._core.types import DType, Native
from ..._formulas.mixed import Mixed
from ..extras_chapter import ExtrasChapter

Range = tuple[float, float] | None
_FEW_BINS = 2**16  # whose edges are computed in Python's floats, which every device can round


class Edges(ExtrasChapter, name="extra"):
    def with_exact_order(self, x: Native, edges: Native, real: DType) -> list[Native]:
        """Arrays of one dtype that give the same counts. A cast would round some integers."""
        xp, mixed = self.xp, Mixed(self.backend)
        if mixed.are_integers(x, edges):
            return self.promote(x, edges)
        # The last edge belongs to its bin. What lies past it becomes NaN.
        is_inside = xp.less_equal(*mixed.in_order(x, self.part(edges, 0, -1), real))
        edges, x = mixed.in_order(edges, x, real)
        return [xp.where(is_inside, x, math.nan), edges]

    def from_origin(self, x: Native, span: Any, real: DType) -> tuple[Native, Range, Native]:
        """Integers and their range as floats, less an origin if they are too large for those."""
        xp, mixed = self.xp, Mixed(self.backend)
        far = mixed.exact_limit(real) / 2
        if span is not None and not [end for end in span if self.is_array(end)]:
            span = list(map(self.operand, span))
            start = int(span[0]) if span and far <= abs(span[0]) < math.inf else 0
            origin, span = self.as_edge(start, x), tuple([end - start for end in span])
        else:
            ends = [xp.min(x)] if span is None else [self.as_edge(end, x) for end in span]
            origin = xp.where(xp.abs(self.cast(ends[0], real)) >= far, ends[0], 0)
            span = span and tuple([mixed.difference(end, origin, real) for end in ends])
        return mixed.difference(x, origin, real), span, self.cast(origin, real)

    def as_edge(self, given: Any, x: Native) -> Native:
        """A number or a sequence of them, in the dtype of `x` if that holds it exactly."""
        if self.is_array(given):
            return self.real(given)
        numbers = list(map(self.operand, given if isinstance(given, Sequence) else [given]))
        is_exact = x.dtype in self.dtypes.integral and not [
            1 for n in numbers if type(n) is not int or not self.dtypes.fits(n, x.dtype)
        ]
        device = self.backend.device(x)
        dtype = x.dtype if is_exact else self.widest_real(device)
        return self.xp.asarray(given, dtype=dtype, device=device)

    def are_well_apart(self, edges: Native, count: int, span: Range) -> bool:
        """Whether arithmetic is known to find an element's place to well within half a bin."""
        is_given = span is not None and not self.is_array(span[0]) and not self.is_array(span[1])
        ends, limits = span if is_given else self.bounds(edges), self.dtypes.finfo(edges.dtype)
        if not ends or not ends[1] - ends[0] < limits.max:
            return False
        unit = limits.eps * max(abs(ends[0]), abs(ends[1])) + limits.smallest_normal
        return bool(ends[1] - ends[0] > 16 * count * unit)

    def given_edges(self, x: Native, bins: Any) -> Native:
        if isinstance(bins, str):
            raise TypeError(
                "`bins` must be a number or the edges: a rule would give a shape unknown so far."
            )
        edges = self.as_edge(bins, x)
        if edges.ndim != 1 or self.shape(edges) in ((0,), (1,)):
            raise ValueError(
                f"The edges must be 1-d, and at least two, not of shape {self.shape(edges)}."
            )
        if self.is_array(bins):
            edges = self.ascending(edges, "The edges must ascend.")
        elif [1 for a, b in itertools.pairwise(bins) if not a <= b]:
            raise ValueError("The edges must ascend.")
        return edges

    def even_edges(self, x: Native, count: int, span: Range) -> Native:
        """NumPy's, to the last bit, since data often lie on an edge."""
        xp, device = self.xp, self.backend.device(x)
        if not 0 < count < 2**31:
            raise ValueError(f"It needs at least one bin, and fewer than 2**31, not {count}.")
        self.new_sizes(count + 1, x.dtype)
        if span is not None and len(span) != 2:
            raise ValueError("`range` must be a pair of numbers.")
        if span is None and self.shape(x) == (0,):
            span = (0, 1)
        if span is None or self.is_array(span[0]) or self.is_array(span[1]):
            ends = [xp.min(x), xp.max(x)] if span is None else self.promote(x, *span)[1:]
            low, high = [self.cast(end, x.dtype) for end in ends]
            is_sound = xp.logical_and(xp.isfinite(high - low), xp.less_equal(low, high))
            message = "The range must be finite and ascend. With NaN or infinities, give `range`."
            low = self.backend.require(is_sound, ValueError(message), low)
            margin = self.cast(xp.equal(low, high), x.dtype) * 0.5
            low, high = low - margin, high + margin
            steps = xp.arange(count, dtype=x.dtype, device=device) * xp.divide(high - low, count)
            return xp.concat([steps + low, xp.expand_dims(high, axis=0)])
        low, high = float(span[0]), float(span[1])
        if not (math.isfinite(high - low) and low <= high):
            raise ValueError(f"The range must be finite and ascend, unlike {span}.")
        low, high = (low - 0.5, high + 0.5) if low == high else (low, high)
        step = (high - low) / count
        if count > _FEW_BINS:
            steps = xp.arange(count, dtype=self.widest_real(device), device=device) * step
            last = xp.full(1, high, dtype=x.dtype, device=device)
            return xp.concat([self.cast(self.backend.fenced(steps) + low, x.dtype), last])
        return xp.asarray(
            [*[i * step + low for i in range(count)], high], dtype=x.dtype, device=device
        )
