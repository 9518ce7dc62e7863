"""Choosing, comparing and measuring."""

from __future__ import annotations

from typing import Any

from ..._core.lattice import BITS
from ..._core.shapes import broadcast_shapes
from ..._core.types import Native
from ..definition import PAIR, X, define, kernel
from ..extras_chapter import ExtrasChapter, Function


class Utility(ExtrasChapter, name="extra"):
    @define((), accepts="all", result="requested")
    def apply_where(
        self,
        condition: Native,
        arrays: Native | tuple[Native, ...],
        f1: Function,
        f2: Function | None = None,
        /,
        *,
        fill_value: Native | complex | None = None,
    ) -> Native:
        """`f1(*arrays)` where the condition holds, and elsewhere `f2(*arrays)` or `fill_value`.

        The functions must be elementwise, and may get their elements in another shape. Neither sees
        an element that is meant for the other, so none gives a warning or puts NaN into a gradient.
        The result has the dtype that the two promote to.
        """
        if (f2 is None) == (fill_value is None):
            raise TypeError("It needs exactly one of `f2` and `fill_value`.")
        if not callable(f1) or not (f2 is None or callable(f2)):
            raise TypeError("`f1` and `f2` must be functions.")
        given = [self.array(x) for x in (arrays if isinstance(arrays, tuple) else (arrays,))]
        condition = self.cast(self.array(condition), self.xp.bool)
        shapes = [self.shape(x) for x in (condition, *given)]
        broadcast_shapes(*shapes, self.shape(fill_value) if self.is_array(fill_value) else ())
        if self.is_array(fill_value) and fill_value.ndim:  # type: ignore[union-attr]
            condition = self.xp.broadcast_arrays(condition, fill_value)[0]
        condition, *given = self.xp.broadcast_arrays(condition, *given)
        return self._apply_where(condition, given, f1, f2, fill_value)

    @kernel
    def _apply_where(
        self,
        condition: Native,
        arrays: list[Native],
        f1: Function,
        f2: Function | None,
        fill_value: Any,
    ) -> Native:
        first = f1(*self._only_chosen(condition, arrays))
        second = (
            fill_value
            if f2 is None
            else f2(*self._only_chosen(self.xp.logical_not(condition), arrays))
        )
        return self.xp.where(condition, first, second)

    @kernel
    def _only_chosen(self, condition: Native, arrays: list[Native]) -> list[Native]:
        """The arrays, with their first chosen element in the place of each that is not chosen.

        A gradient of 0 then flows back through a finite slope, also to what the function holds.
        """
        xp = self.xp
        if 0 in self.shape(condition):
            return arrays
        flat = xp.reshape(condition, (-1,))
        first = xp.reshape(xp.argmax(self.as_numbers(flat)), (1,))
        has_any, result = xp.take(flat, first), []
        for x in arrays:
            sample = xp.take(xp.reshape(self.backend.stop_gradient(x), (-1,)), first)
            stand_in = xp.reshape(xp.where(has_any, sample, xp.ones_like(sample)), ())
            result.append(self.backend.select(condition, x, stand_in))
        return result

    @define(PAIR, accepts="all", result="bool")
    def isclose(
        self,
        x1: Native | complex,
        x2: Native | complex,
        /,
        *,
        rtol: float | Native = 1e-5,
        atol: float | Native = 1e-8,
        equal_nan: bool = False,
    ) -> Native:
        """Whether `abs(x1 - x2) <= atol + rtol * abs(x2)`. An infinity is close only to itself."""
        x1, x2 = self.promote(x1, x2)
        broadcast_shapes(self.shape(x1), self.shape(x2))
        if x1.dtype in self.dtypes.half:
            x1, x2 = self.cast(x1, self.xp.float32), self.cast(x2, self.xp.float32)
        rtol, atol = self.operand(rtol), self.operand(atol)
        return self._isclose(self.as_numbers(x1), self.as_numbers(x2), rtol, atol, bool(equal_nan))

    @kernel
    def _isclose(self, x1: Native, x2: Native, rtol: Any, atol: Any, equal_nan: bool) -> Native:
        xp = self.xp
        if x1.dtype in self.dtypes.integral:  # their distance is exact, and cannot overflow
            unsigned = self.dtypes.by_name[f"uint{BITS[self.dtypes.names[x1.dtype]]}"]
            distance = self.cast(xp.subtract(xp.maximum(x1, x2), xp.minimum(x1, x2)), unsigned)
            return xp.less_equal(
                self.widest(distance), xp.add(xp.multiply(xp.abs(self.widest(x2)), rtol), atol)
            )
        is_near = xp.less_equal(
            xp.abs(xp.subtract(x1, x2)), xp.add(xp.multiply(xp.abs(x2), rtol), atol)
        )
        result = xp.logical_or(xp.logical_and(is_near, xp.isfinite(x2)), xp.equal(x1, x2))
        return (
            xp.logical_or(result, xp.logical_and(xp.isnan(x1), xp.isnan(x2)))
            if equal_nan
            else result
        )

    @define(X, accepts="all", result="metadata")
    def shape(self, x: Native, /) -> tuple[Any, ...]:
        """The shape, with a 0-d array or the compiler's symbol for each unknown size."""
        x = self.array(x)
        return tuple([self.backend.size_as_operand(x, axis) for axis in range(x.ndim)])
