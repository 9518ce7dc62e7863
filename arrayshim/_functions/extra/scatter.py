"""Combining values into rows, on which updates, segments and counts are built."""

from __future__ import annotations

import functools

from ..._core.types import Native
from ..._formulas.scatter import Scatters
from ..beyond import Beyond, Function
from ..definition import X, define, kernel

_CROWD = 4096  # values for each row, beyond which a sum in single precision drifts
_FOR_BOOLEANS = {"add": "max", "multiply": "min"}


class Scatter(Beyond, name="internal"):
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
        if operation == "divide":
            divisors = self.scatter(xp.ones_like(x), positions, values, "multiply", are_inside)
            return self.cast(xp.divide(x, divisors), dtype)
        run = self._scatter_inside if are_inside else self._scatter_dropping
        return self.cast(run(x, positions, values, operation), dtype)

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
        (count,), rows, dtypes = self.shape(positions), self.shape(x)[0], self.dtypes
        is_crowded = type(count) is int and type(rows) is int and count > _CROWD * rows
        if not is_crowded or dtypes.real_of(x.dtype) != self.xp.float32:
            return self._scatter(x, positions, values, "add")
        wide = "complex128" if x.dtype in dtypes.complex else "float64"
        if wide not in self.backend.dtype_names(self.backend.device(x)):
            run = _CROWD // 4 * rows  # type: ignore[operator]
            return Scatters(self.backend).added_in_lanes(self._scatter, x, positions, values, run)
        wide_x, values = self.cast(x, dtypes.by_name[wide]), self.cast(values, dtypes.by_name[wide])
        return self.cast(self._scatter(wide_x, positions, values, "add"), x.dtype)

    @kernel
    def _scatter(self, x: Native, positions: Native, values: Native, operation: str) -> Native:
        """For "set", "add", "multiply", "min" or "max". Only "add" has to differentiate."""
        return Scatters(self.backend).by_sorting(x, positions, values, operation)
