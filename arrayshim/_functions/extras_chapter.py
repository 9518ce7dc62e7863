"""What the chapters beyond the standard share. They work on one library's native arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._core.backend import Backend
from .._core.shapes import differ
from .._core.types import DType, Native, Scalar
from .definition import Chapter

AxisTuple = tuple[int, ...]
Function = Callable[..., Any]


class ExtrasChapter(Chapter, name="extras"):
    widens_integers = False  # to float64, as `like_numpy` asks

    def __init__(self, backend: Backend, functions: Any) -> None:
        super().__init__(backend)
        self.extras = functions  # those of every such chapter, by name
        self.transforms, self.bounds = backend.transforms, backend.bounds

    # Dtypes

    def real(self, x: Native) -> Native:
        if (x := self.array(x)).dtype in self.dtypes.complex:
            raise TypeError(f"It takes real numbers, not {self.dtypes.name_of(x)}.")
        return x

    def floating_dtype(self, dtype: DType, like: Native) -> DType:
        """Integers get at least the precision of the backend's default float."""
        dtypes = self.dtypes
        if dtype in dtypes.inexact:
            return dtype
        if self.widens_integers:
            return self.widest_real(self.backend.device(like))
        return dtypes.result_type(super().floating_dtype(dtype, like), dtypes.default(float))

    def floats(self, *operands: Native | Scalar) -> list[Native]:
        """Arrays and Python scalars, as arrays of one floating dtype."""
        given = [self.operand(x) for x in operands]
        if not [x for x in given if self.is_array(x) and x.dtype in self.dtypes.inexact]:
            given = [self.floating(x) if self.is_array(x) else x for x in given]
        return self.promote(*given)

    def in_full_precision(self, function: Function, arrays: list[Native], *options: Any) -> Native:
        """`function` of arrays of one dtype, computed in float32 if that is of half size."""
        dtype = arrays[0].dtype
        if dtype not in self.dtypes.half:
            return function(*arrays, *options)
        wide = [self.cast(x, self.xp.float32) for x in arrays]
        return self.cast(function(*wide, *options), dtype)

    def at_least_single(self, x: Native) -> Native:
        return self.cast(x, self.xp.float32) if x.dtype in self.dtypes.half else x

    def as_numbers(self, x: Native) -> Native:
        """Booleans in a dtype that every library can put in order."""
        return self.cast(x, self.xp.uint8) if x.dtype == self.xp.bool else x

    def widest(self, x: Native) -> Native:
        return self.cast(x, self.widest_real(self.backend.device(x)))

    # Checks of values. Each returns the array to go on with, as `Backend.require` does.

    def within(self, x: Native, low: Any, high: Any, message: str) -> Native:
        return self.backend.require_within(x, low, high, ValueError, message)[0]

    def finite_weights(self, x: Native, message: str) -> Native:
        """None may be negative."""
        is_float = x.dtype in self.dtypes.inexact
        return self.within(x, 0, self.dtypes.finfo(x.dtype).max if is_float else math.inf, message)

    def ascending(self, x: Native, message: str) -> Native:
        """A 1-d array, which may neither fall somewhere nor hold NaN."""
        if not (self.backend.checks_later or self.backend.can_read(x)):
            return x
        pairs = self.part(x, 0, slice(-1)), self.part(x, 0, slice(1, None))
        return self.backend.require(self.xp.less_equal(*pairs), ValueError(message), x)

    # Axes

    def aligned_weights(self, weights: Native, x: Native, axes: AxisTuple) -> Native:
        """With the axes of `x`, from weights that have its shape or that of these axes of it."""
        xp, shape, own = self.xp, self.shape(x), self.shape(weights)
        for places in (tuple(range(x.ndim)), axes):
            if len(own) == len(places) and not [
                1 for n, axis in zip(own, places, strict=True) if differ(n, shape[axis])
            ]:
                for axis, place in enumerate(places):
                    weights = self.matching(weights, axis, x, place)
                if places == tuple(range(x.ndim)):
                    return weights
                return xp.moveaxis(self.before(weights, x.ndim), tuple(range(len(axes))), axes)
        raise ValueError(
            f"Weights of shape {own} fit neither the shape {shape} nor its axes {axes}."
        )

    def as_rows(self, x: Native, axes: AxisTuple) -> Native:
        """`x` with these axes joined into its last."""
        xp, kept = self.xp, [axis for axis in range(x.ndim) if axis not in axes]
        if (order := (*kept, *axes)) != tuple(range(x.ndim)):
            x = xp.permute_dims(x, order)
        if len(axes) == 1:
            return x
        sizes, joined = self.sizes(x), self.shape(x)[len(kept) :]
        length = -1 if None in joined else math.prod(joined)  # type: ignore[arg-type]
        return xp.reshape(x, (*sizes[: len(kept)], length))

    def numbers(self, x: Native, axis: int) -> Native:
        """0, 1, 2, ... along an axis of `x`, in a shape that broadcasts with it."""
        numbers = self.xp.arange(self.sizes(x)[axis], device=self.backend.device(x))
        return self.before(numbers, x.ndim - axis)

    def between(self, low: Native, high: Native, fraction: Native) -> Native:
        """The line from `low` at 0 to `high` at 1: exact at both, and fit for infinities."""
        xp, is_near = self.xp, self.xp.less(fraction, 0.5)
        nearer, offset = xp.where(is_near, low, high), xp.where(is_near, fraction, fraction - 1)
        rise = xp.subtract(high, low)
        is_plain = xp.isfinite(rise)
        line = xp.add(nearer, xp.multiply(xp.where(is_plain, rise, 0.0), offset))
        # The weights of an end that is infinite, or too far from the other, carry no gradient.
        weight = self.backend.stop_gradient(fraction)
        mixture = xp.add(xp.multiply(low, 1 - weight), xp.multiply(high, weight))
        return xp.where(xp.logical_or(is_plain, xp.equal(offset, 0)), line, mixture)
