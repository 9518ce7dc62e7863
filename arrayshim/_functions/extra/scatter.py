"""Combining values into rows, on which updates, segments and counts are built."""

from __future__ import annotations

import functools
import math

from ..._core.types import Native
from ..._formulas.scaling import Scaling
from ..._formulas.scans import longest
from ..._formulas.scatter import Scatters
from ..definition import X, define, kernel
from ..extras_chapter import ExtrasChapter, Function

_CROWD = 4096  # values, which may all be for one row. Beyond that a sum in single precision drifts
_FOR_BOOLEANS = {"add": "max", "multiply": "min"}


class Scatter(ExtrasChapter, name="internal"):
    @define(X, accepts="all", result="same")
    def scatter(
        self, x: Native, positions: Native, values: Native, operation: str, are_inside: bool
    ) -> Native:
        """A copy of `x` with each row of `values` combined into the row at its position.

        The positions are 1-d and of the index dtype. Unless they `are_inside`, those of the values
        to drop equal the number of rows.
        """
        xp, dtype = self.xp, x.dtype
        if 0 in self.shape(x) or 0 in self.shape(values):
            return self.copied(x)
        if operation == "subtract":
            operation, values = "add", xp.negative(values)
        if dtype == xp.bool or dtype in self.dtypes.half:
            wide = xp.int32 if dtype == xp.bool else xp.float32
            operation = _FOR_BOOLEANS.get(operation, operation) if dtype == xp.bool else operation
            x, values = self.cast(x, wide), self.cast(values, wide)
        run = self._scatter_inside if are_inside else self._scatter_dropping
        if x.dtype not in self.dtypes.inexact or operation in ("set", "min", "max"):
            return self.cast(run(x, positions, values, operation), dtype)
        if operation == "add":
            return self.cast(self._sums_in_range(x, positions, values, are_inside), dtype)
        product = self._products_in_range(x, positions, values, operation, are_inside)
        return self.cast(product, dtype)

    def touched(self, x: Native, positions: Native, are_inside: bool = False) -> Native:
        """The row for each position."""
        xp, rows = self.xp, self.backend.size_as_operand(x, 0)
        return xp.take(x, positions if are_inside else xp.minimum(positions, rows - 1), axis=0)

    @kernel
    def _sums_in_range(
        self, x: Native, positions: Native, values: Native, are_inside: bool
    ) -> Native:
        """Values near the end of the range are scaled down, or a partial sum could overflow."""
        xp, scaling, limits = self.xp, Scaling(self.backend), self.dtypes.finfo(x.dtype)
        run = self._scatter_inside if are_inside else self._scatter_dropping
        count, rows = longest(self, positions, 0), longest(self, x, 0)
        harmless = limits.max * limits.eps / 4 / count
        if count == 1 or scaling.is_within(values, 0, harmless):
            return run(x, positions, values, "add")
        sizes = scaling.size(values)
        is_huge = xp.any(xp.logical_and(sizes > harmless, sizes < math.inf))
        unit = xp.pow(2.0, self.cast(is_huge, sizes.dtype) * (count.bit_length() + 1))

        def scaled(table: Native, factor: Native) -> Native:
            if rows <= _CROWD + 16 * count:
                return scaling.times(table, factor)
            return run(
                table, positions, scaling.times(self.touched(table, positions), factor), "set"
            )

        return scaled(
            run(scaled(x, 1 / unit), positions, scaling.times(values, 1 / unit), "add"), unit
        )

    @kernel
    def _products_in_range(
        self, x: Native, positions: Native, values: Native, operation: str, are_inside: bool
    ) -> Native:
        """A row whose product leaves the range on the way is found from logarithms instead."""
        xp, scaling, limits = self.xp, Scaling(self.backend), self.dtypes.finfo(x.dtype)
        run = self._scatter_inside if are_inside else self._scatter_dropping
        divides = operation == "divide"

        def directly(x: Native, values: Native) -> tuple[Native, Native]:
            product = run(xp.ones_like(x) if divides else x, positions, values, "multiply")
            return xp.divide(x, product) if divides else product, product

        result, product = directly(x, values)
        count, normal = longest(self, positions, 0), (limits.smallest_normal, limits.max)
        if (
            count == 1
            or (longest(self, x, 0) <= 2 * count and scaling.is_within(product, *normal))
            or scaling.is_within(self.touched(product, positions, are_inside), *normal)
        ):
            return result
        sizes = scaling.size(product)
        is_plain = xp.logical_and(sizes >= limits.smallest_normal, sizes <= limits.max)
        # Zeros, infinities and NaN give what they have to, and keep their derivatives.
        (own, phase, whole, rest), (others, phases, wholes, rests) = map(self.polar, (x, values))
        oddities = run(self.cast(~own, xp.int32), positions, self.cast(~others, xp.int32), "add")
        is_lost = xp.logical_and(xp.logical_not(is_plain), xp.equal(oddities, 0))
        if divides:
            phases, wholes, rests = xp.reciprocal(phases), -wholes, -rests
        whole, rest = run(whole, positions, wholes, "add"), run(rest, positions, rests, "add")
        carry = xp.round(self.backend.stop_gradient(rest))
        phase = run(phase, positions, phases, "multiply")
        found = scaling.shifted(scaling.times(phase, xp.pow(2.0, rest - carry)), whole + carry)
        if self.transforms.may_differentiate(result):  # which an overflow would turn into NaN
            result = directly(x, xp.where(self.touched(is_lost, positions), 1.0, values))[0]
        return xp.where(is_lost, found, result)

    def polar(self, x: Native) -> tuple[Native, Native, Native, Native]:
        """Where `x` is finite and not 0, its sign, and its binary logarithm in two parts."""
        xp, scaling = self.xp, Scaling(self.backend)
        is_regular = xp.logical_and(xp.isfinite(x), xp.not_equal(x, 0))
        x = xp.where(is_regular, x, 1.0)
        whole = scaling.exponent(scaling.size(x) * math.sqrt(2))
        x = scaling.shifted(x, -whole)
        return (
            is_regular,
            scaling.times(x, 1 / xp.abs(x)) if x.dtype in self.dtypes.complex else xp.sign(x),
            whole,
            xp.log2(xp.abs(x)),
        )

    @kernel
    def _scatter_dropping(
        self, x: Native, positions: Native, values: Native, operation: str
    ) -> Native:
        spare = self.backend.stop_gradient(self.part(x, 0, slice(1)))
        result = self._scatter_inside(self.xp.concat([x, spare]), positions, values, operation)
        return self.part(result, 0, slice(-1))

    @kernel
    def _scatter_inside(
        self, x: Native, positions: Native, values: Native, operation: str
    ) -> Native:
        own, formulas = self._scatter, Scatters(self.backend)
        if x.dtype not in self.dtypes.inexact:
            return own(x, positions, values, operation)
        if operation == "add":
            return self.without_drift(x, positions, values)
        models: dict[str, Function] = {
            "set": lambda *arrays: formulas.last_values(own, *arrays),
            "multiply": functools.partial(formulas.by_sorting, operation=operation),
        }
        model = models.get(
            operation, lambda *arrays: formulas.shared_extreme(own, operation, *arrays)
        )
        return self.transforms.with_derivatives_of(
            model, lambda x, places, values: own(x, places, values, operation), x, positions, values
        )

    def without_drift(self, x: Native, positions: Native, values: Native) -> Native:
        (count,), dtypes = self.shape(positions), self.dtypes
        if (type(count) is int and count <= _CROWD) or dtypes.real_of(x.dtype) != self.xp.float32:
            return self._scatter(x, positions, values, "add")
        wide = "complex128" if x.dtype in dtypes.complex else "float64"
        if wide not in self.backend.dtype_names(self.backend.device(x)):
            return Scatters(self.backend).added_in_lanes(self._scatter, x, positions, values)
        wide_x, values = self.cast(x, dtypes.by_name[wide]), self.cast(values, dtypes.by_name[wide])
        return self.cast(self._scatter(wide_x, positions, values, "add"), x.dtype)

    @kernel
    def _scatter(self, x: Native, positions: Native, values: Native, operation: str) -> Native:
        """For "set", "add", "multiply", "min" or "max". Only "add" has to differentiate."""
        return Scatters(self.backend).by_sorting(x, positions, values, operation)
