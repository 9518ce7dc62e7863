"""Elementwise functions of two operands, which broadcast. Either may be a Python scalar."""

from __future__ import annotations

import math
from collections.abc import Callable

from .._core.types import Native
from .._formulas.portable import Portable
from .definition import PAIR, Chapter, elementwise

Rule = Callable[[Portable, Native, Native], Native]


def _by(name: str) -> Rule:
    return lambda on, x1, x2: getattr(on.xp, name)(x1, x2)


def _on_truth(name: str) -> dict[str, Rule]:
    def rule(on: Portable, x1: Native, x2: Native) -> Native:
        return getattr(on.xp, name)(on.cast(x1, on.xp.bool), on.cast(x2, on.xp.bool))

    return {"numeric": rule}


class Binary(Chapter, name="elementwise"):
    def both_in_float32(self, function: Callable[..., Native], x1: Native, x2: Native) -> Native:
        return self.in_float32(lambda wide: function(wide, self.cast(x2, wide.dtype)), x1)

    # Arithmetic

    @elementwise(PAIR, accepts="numeric", result="same")
    def add(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 + x2`. Integers wrap round, but a Python one out of range raises OverflowError."""

    @elementwise(PAIR, accepts="numeric", result="same")
    def subtract(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 - x2`. Integers wrap round, but a Python one out of range raises OverflowError."""

    @elementwise(PAIR, accepts="numeric", result="same")
    def multiply(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 * x2`. Integers wrap round, but a Python one out of range raises OverflowError."""

    @elementwise(PAIR, accepts="floating", result="floating")
    def divide(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 / x2`, correctly rounded for real numbers."""

    @elementwise(PAIR, accepts="real", result="same")
    def floor_divide(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 / x2`, rounded down. With an infinite operand, it is the floor of that quotient.

        What an integer divided by zero gives is the backend's own.
        """

    @elementwise(PAIR, accepts="real", result="same")
    def remainder(self, x1: Native | float, x2: Native | float, /) -> Native:
        """What `floor_divide` leaves over. It has the sign of `x2`, even if it is zero."""

    @elementwise(PAIR, accepts="numeric", result="same")
    def pow(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1` to the power `x2`. What a negative integer exponent gives is the backend's own."""

    @elementwise(PAIR, accepts="real", result="same")
    def maximum(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The larger of each pair, or NaN if either is."""

    @elementwise(PAIR, accepts="real", result="same")
    def minimum(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The smaller of each pair, or NaN if either is."""

    # Functions of real floats

    @elementwise(PAIR, accepts="real floating", result="floating", has_default=True)
    def atan2(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The angle, from -pi to pi, of the point at height `x1` and horizontal position `x2`."""
        xp = self.xp
        rise, run = xp.abs(x1), xp.abs(x2)
        if rise.dtype in self.dtypes.half:
            return self.both_in_float32(xp.atan2, x1, x2)
        slope = xp.where(xp.equal(rise, run), xp.sign(rise), xp.divide(rise, run))  # 0/0, inf/inf
        angle = xp.atan(slope)
        return xp.copysign(xp.where(xp.signbit(x2), xp.subtract(math.pi, angle), angle), x1)

    @elementwise(PAIR, accepts="real floating", result="floating", has_default=True)
    def copysign(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The magnitude of `x1` with the sign bit of `x2`."""
        xp = self.xp
        return xp.where(xp.logical_xor(xp.signbit(x1), xp.signbit(x2)), xp.negative(x1), x1)

    @elementwise(PAIR, accepts="real floating", result="floating", has_default=True)
    def hypot(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`sqrt(x1**2 + x2**2)`, without overflow on the way. An infinity outweighs a NaN."""
        xp = self.xp
        larger = self.backend.stop_gradient(xp.maximum(xp.abs(x1), xp.abs(x2)))
        if larger.dtype in self.dtypes.half:
            return self.both_in_float32(xp.hypot, x1, x2)
        # Scaling by a power of two is exact, and keeps the squares within range.
        far = 2.0 ** (400 if self.dtypes.names[larger.dtype] == "float64" else 50)
        scale = xp.where(xp.less(larger, 1 / far), far**2, xp.ones_like(larger))
        scale = xp.where(xp.greater(larger, far), far**-2, scale)
        squares = xp.add(xp.square(xp.multiply(x1, scale)), xp.square(xp.multiply(x2, scale)))
        length = xp.divide(self.root(squares), scale)
        return xp.where(xp.logical_or(xp.isinf(x1), xp.isinf(x2)), math.inf, length)

    @elementwise(PAIR, accepts="real floating", result="floating", has_default=True)
    def logaddexp(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`log(exp(x1) + exp(x2))`, without overflow on the way."""
        xp, first = self.xp, self.xp.greater(x1, x2)
        high, low = xp.where(first, x1, x2), xp.where(first, x2, x1)
        if high.dtype in self.dtypes.half:
            return self.both_in_float32(xp.logaddexp, x1, x2)
        same_infinity = xp.isinf(high) & xp.equal(high, low)
        gap = xp.where(same_infinity, 0.0, xp.subtract(low, high))
        return xp.add(high, xp.log1p(xp.exp(gap)))

    @elementwise(PAIR, accepts="real floating", result="floating", has_default=True)
    def nextafter(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The neighbour of `x1` in the direction of `x2`, among the dtype's values."""
        xp, size = self.xp, self.xp.abs(x1)
        limits, one = self.dtypes.finfo(size.dtype), self.backend.scalar(1.0, size.dtype, size)
        direction = xp.where(xp.less(x1, x2), one, xp.negative(one))
        # A step of a little over half a unit in the last place rounds to the neighbour. Scaling
        # keeps that step from underflowing.
        scale = xp.where(xp.less(size, 1), 4 / limits.eps, one)
        scaled = xp.multiply(x1, scale)
        step = xp.multiply(xp.multiply(xp.abs(scaled), limits.eps), (1 + limits.eps) / 2)
        result = xp.divide(xp.add(scaled, xp.multiply(step, direction)), scale)

        tiny = xp.add(x1, xp.multiply(direction, limits.smallest_normal * limits.eps))
        tiny = xp.where(xp.equal(tiny, 0), xp.multiply(x1, 0), tiny)
        result = xp.where(xp.less(size, 2 * limits.smallest_normal), tiny, result)
        result = xp.where(xp.isinf(x1), xp.multiply(xp.sign(x1), limits.max), result)
        return xp.where(xp.logical_or(xp.isnan(x2), xp.equal(x1, x2)), x2, result)

    # Comparisons

    @elementwise(PAIR, accepts="all", result="bool")
    def equal(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 == x2`. NaN equals nothing. A Python integer of any size compares by its value."""

    @elementwise(PAIR, accepts="all", result="bool", has_default=True)
    def not_equal(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 != x2`, which holds for NaN. A Python integer of any size compares by its value."""
        return self.xp.logical_not(self.xp.equal(x1, x2))

    @elementwise(PAIR, accepts="real", result="bool")
    def less(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 < x2`, false for NaN. A Python integer of any size compares by its value."""

    @elementwise(PAIR, accepts="real", result="bool")
    def less_equal(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 <= x2`, false for NaN. A Python integer of any size compares by its value."""

    @elementwise(PAIR, accepts="real", result="bool", has_default=True)
    def greater(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 > x2`, false for NaN. A Python integer of any size compares by its value."""
        return self.xp.less(x2, x1)

    @elementwise(PAIR, accepts="real", result="bool", has_default=True)
    def greater_equal(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 >= x2`, false for NaN. A Python integer of any size compares by its value."""
        return self.xp.less_equal(x2, x1)

    # Logic and bits

    @elementwise(PAIR, accepts="bool", result="bool", for_dtypes=_on_truth("logical_and"))
    def logical_and(self, x1: Native | bool, x2: Native | bool, /) -> Native:
        """Whether both are true. A number is true unless it is zero."""

    @elementwise(PAIR, accepts="bool", result="bool", for_dtypes=_on_truth("logical_or"))
    def logical_or(self, x1: Native | bool, x2: Native | bool, /) -> Native:
        """Whether at least one is true. A number is true unless it is zero."""

    @elementwise(
        PAIR, accepts="bool", result="bool", has_default=True, for_dtypes=_on_truth("logical_xor")
    )
    def logical_xor(self, x1: Native | bool, x2: Native | bool, /) -> Native:
        """Whether exactly one is true. A number is true unless it is zero."""
        return self.xp.not_equal(x1, x2)

    @elementwise(
        PAIR, accepts="integral or bool", result="same", for_dtypes={"bool": _by("logical_and")}
    )
    def bitwise_and(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits that are set in both."""

    @elementwise(
        PAIR, accepts="integral or bool", result="same", for_dtypes={"bool": _by("logical_or")}
    )
    def bitwise_or(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits that are set in either."""

    @elementwise(
        PAIR, accepts="integral or bool", result="same", for_dtypes={"bool": _by("logical_xor")}
    )
    def bitwise_xor(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits that are set in exactly one."""

    @elementwise(PAIR, accepts="integral", result="same")
    def bitwise_left_shift(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits of `x1` moved `x2` places up. A shift by the width or more gives 0."""

    @elementwise(PAIR, accepts="integral", result="same")
    def bitwise_right_shift(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits of `x1` moved `x2` places down, keeping the sign, however far that is."""
