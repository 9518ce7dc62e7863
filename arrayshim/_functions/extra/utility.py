"""Choosing, comparing and measuring."""

from __future__ import annotations

import operator
from typing import Any

from ..._core.lattice import BITS, RANK
from ..._core.shapes import broadcast_shapes, normalize_axis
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

    @define(PAIR, accepts="all", result="bool")
    def allclose(
        self,
        x1: Native | complex,
        x2: Native | complex,
        /,
        *,
        rtol: float | Native = 1e-5,
        atol: float | Native = 1e-8,
        equal_nan: bool = False,
    ) -> Native:
        """Whether `isclose` holds everywhere, as a 0-d array."""
        return self.xp.all(self.isclose(x1, x2, rtol=rtol, atol=atol, equal_nan=equal_nan))

    @define(X, accepts="all", result="same")
    def diag(self, x: Native, /, *, k: int = 0) -> Native:
        """A copy of a matrix's `k`-th diagonal, or the square matrix that has a vector there."""
        x, k = self.array(x), operator.index(k)
        if x.ndim not in (1, 2):
            raise ValueError(f"It needs a vector or a matrix, not the shape {self.shape(x)}.")
        if x.ndim == 2:
            return self.copied(self.xp.linalg.diagonal(x, offset=k))
        self.new_sizes((self.sizes(x)[0] + abs(k),) * 2, x.dtype)
        return self._diag(x, k)

    @kernel
    def _diag(self, x: Native, k: int) -> Native:
        xp, row = self.xp, self.extras.pad(x, (max(k, 0), max(-k, 0))) if k else x
        columns = self.numbers(row, 0)
        is_on = xp.equal(self.before(xp.add(columns, k), 2), columns)
        return xp.where(is_on, row, self.backend.scalar(0, x.dtype, x))

    @define(X, accepts="all", result="same")
    def put_along_axis(
        self, x: Native, indices: Native, values: Native | complex, /, *, axis: int | None
    ) -> Native:
        """A copy of `x` with the values where `take_along_axis` would read.

        With an axis of None, the indices count in the flattened array. Values and repeated indices
        are treated as by `at(x)[key].set(values)`.
        """
        xp, x, indices = self.xp, self.array(x), self.integer_array(indices, "indices")
        if axis is None:
            flat = self.put_along_axis(xp.reshape(x, (-1,)), indices, values, axis=0)
            return self.backend.reshape_like(flat, x)
        axis, names = normalize_axis(axis, x.ndim), self.dtypes.names
        if indices.ndim != x.ndim:
            raise ValueError(f"It needs {x.ndim}-d indices, not {indices.ndim}-d ones.")
        values = self.operand(values)
        given = values if self.is_array(values) else self.promote(values, x)[0]
        if RANK[names[given.dtype]] > RANK[names[x.dtype]]:
            raise TypeError(f"It cannot put {names[given.dtype]} into {names[x.dtype]}.")
        key = [indices if one == axis else self.numbers(x, one) for one in range(x.ndim)]
        return self.extras.update(x, tuple(key), self.cast(given, x.dtype), "set")

    @define(X, accepts="all", result="same")
    def materialize(self, x: Native, /) -> Native:
        """A copy of `x` whose values have been computed, if its library is lazy, and are kept.

        Inside a compiled function there is nothing to compute yet.
        """
        (result,) = self.transforms.held([self.copied(self.array(x))])
        self.backend.can_read(result)  # which evaluates it, where eager code would
        return result

    @define(X, accepts="all", result="metadata")
    def shape(self, x: Native, /) -> tuple[Any, ...]:
        """The shape, with a 0-d array or the compiler's symbol for each unknown size."""
        x = self.array(x)
        return tuple([self.backend.size_as_operand(x, axis) for axis in range(x.ndim)])
