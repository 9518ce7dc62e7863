"""The largest and the smallest elements."""

from __future__ import annotations

import operator
from typing import Literal, NamedTuple

from ..._core.shapes import normalize_axis, required_axis
from ..._core.types import Native
from ..._formulas.scans import running_in_runs
from ..definition import X, define, kernel, require_choice
from ..extras_chapter import ExtrasChapter


class TopKResult(NamedTuple):
    values: Native
    indices: Native


class Order(ExtrasChapter, name="extra"):
    @define(X, accepts="real", result="several", fields=TopKResult)
    def top_k(
        self,
        x: Native,
        k: int,
        /,
        *,
        axis: int = -1,
        mode: Literal["largest", "smallest"] = "largest",
    ) -> TopKResult:
        """The `k` largest or smallest elements along an axis, in order, and their indices.

        Of equal elements, the one with the lowest index comes first. NaN counts as the largest, as
        in `sort`. The values keep the dtype, and the indices have the default index dtype.
        """
        require_choice("mode", mode, "largest", "smallest")
        xp, x, k = self.xp, self.real(x), operator.index(k)
        axis = normalize_axis(axis, x.ndim)
        if k < 0 or ((size := self.shape(x)[axis]) is not None and k > size):
            raise ValueError(
                f"It cannot take {k} elements from an axis of size {self.shape(x)[axis]}."
            )
        if k == 0 or 0 in self.shape(x):
            values = self.copied(self.part(x, axis, slice(k)))
            return TopKResult(values, xp.zeros_like(values, dtype=self.dtypes.default(int)))
        rows = self.as_rows(self.as_numbers(x), (axis,))
        values, indices = self._top_k(rows, k, mode == "largest")
        if axis != x.ndim - 1:
            values, indices = xp.moveaxis(values, -1, axis), xp.moveaxis(indices, -1, axis)
        return TopKResult(self.cast(values, x.dtype), indices)

    @kernel
    def _top_k(self, x: Native, k: int, is_largest: bool) -> tuple[Native, Native]:
        indices = self._top_indices(self.backend.stop_gradient(x), k, is_largest)
        return self.xp.take_along_axis(x, indices, axis=-1), indices

    @kernel
    def _top_indices(self, x: Native, k: int, is_largest: bool) -> Native:
        order = self.xp.argsort(x, descending=is_largest, stable=True)
        return self.part(order, x.ndim - 1, slice(k))

    def running_extreme(self, x: Native, axis: int | None, name: str) -> Native:
        xp, x = self.xp, self.real(x)
        x = x if x.ndim else xp.reshape(x, (1,))
        axis = required_axis(axis, x.ndim)
        if 0 in self.shape(x):
            return self.copied(x)
        if x.dtype not in self.dtypes.inexact:
            return self.cast(self._running(self.as_numbers(x), axis, name), x.dtype)

        def gathered(x: Native) -> Native:
            extremes = self._running(self.backend.stop_gradient(x), axis, name)
            attains = xp.logical_or(xp.equal(x, extremes), xp.isnan(x))
            latest = self._running(xp.where(attains, self.numbers(x, axis), 0), axis, "maximum")
            return xp.take_along_axis(x, latest, axis=axis)

        return self.transforms.with_derivatives_of(
            gathered, lambda x: self._running(x, axis, name), x
        )

    @define(X, accepts="real", result="same")
    def cumulative_max(self, x: Native, /, *, axis: int | None = None) -> Native:
        """The largest element so far along an axis, which a 1-d array need not name. NaN stays."""
        return self.running_extreme(x, axis, "maximum")

    @define(X, accepts="real", result="same")
    def cumulative_min(self, x: Native, /, *, axis: int | None = None) -> Native:
        """The smallest element so far along an axis, which a 1-d array need not name. NaN stays."""
        return self.running_extreme(x, axis, "minimum")

    @kernel
    def _running(self, x: Native, axis: int, name: str) -> Native:
        """The "maximum" or the "minimum" so far. It need not differentiate."""
        return running_in_runs(self, getattr(self.xp, name), x, axis)
