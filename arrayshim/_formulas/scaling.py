"""Powers and products whose steps stay in range whenever their result is in range."""

from __future__ import annotations

import functools

from .._core.host import host_backend
from .._core.types import Native
from .portable import Portable


class Scaling(Portable):
    """For floats of at least single precision. A power of two scales without rounding."""

    def reach(self, x: Native) -> int:
        """The largest power of two that is normal in the dtype of `x`, as is its reciprocal."""
        return 1022 if self.dtypes.real_of(x.dtype) != self.xp.float32 else 126

    def parts(self, x: Native) -> list[Native]:
        return [self.xp.real(x), self.xp.imag(x)] if x.dtype in self.dtypes.complex else [x]

    def size(self, x: Native) -> Native:
        """A constant near `abs(x)`, which does not overflow for a complex number."""
        xp = self.xp
        return functools.reduce(xp.maximum, map(xp.abs, self.parts(self.backend.stop_gradient(x))))

    def is_within(self, x: Native, low: float, high: float) -> bool:
        """Whether every `size` is known to lie there, so that a slower way is not needed."""
        if 0 in self.backend.shape(x):
            return True
        if not self.backend.can_read(x):
            return False
        if (host := self.backend.host_view(x)) is not None:
            return Scaling(host_backend()).is_within(host, low, high)
        is_signed = not low and x.dtype not in self.dtypes.complex  # which saves a pass
        least, greatest = self.backend.extremes(x if is_signed else self.size(x))
        return bool((-high if is_signed else low) <= least and greatest <= high)

    def is_ordinary(self, x: Native) -> bool:
        """Whether every element is known to be 0, or so near 1 that four multiply in range."""
        xp, far = self.xp, 2.0 ** (self.reach(x) // 4)
        if not self.backend.has_values(x):
            return 0 in self.backend.shape(x)
        if (host := self.backend.host_view(x)) is not None:
            return Scaling(host_backend()).is_ordinary(host)
        return self.is_within(x, 1 / far, far) or self.is_within(
            xp.where(xp.equal(x, 0), 1.0, x), 1 / far, far
        )

    def divisor(self, size: Native, far: float | None = None) -> Native:
        """A magnitude as a constant within `far` of 1. Compilers divide by its reciprocal."""
        far = far or 2.0 ** self.reach(size)
        return self.xp.clip(self.backend.stop_gradient(size), 1 / far, far)

    def exponent(self, size: Native) -> Native:
        """That of a power of two near a magnitude, as a float within `reach`. It is 0 for NaN."""
        xp = self.xp
        return xp.floor(xp.log2(self.divisor(xp.where(xp.isnan(size), 1.0, size))))

    def power_of_two(self, size: Native, far: float | None = None) -> Native:
        """A `divisor` that rounds nothing."""
        xp, size, reinterpret = self.xp, self.divisor(size, far), self.backend.reinterpret
        if reinterpret is None:
            return xp.pow(2.0, xp.floor(xp.log2(size)))
        integer, mask = (
            (xp.int32, 255 << 23) if size.dtype == xp.float32 else (xp.int64, 2047 << 52)
        )
        return reinterpret(reinterpret(size, integer) & mask, size.dtype)

    def times(self, x: Native, factor: Native) -> Native:
        """By a real factor, which as a complex one would turn an infinite part into NaN."""
        parts = [self.xp.multiply(part, factor) for part in self.parts(x)]
        return self.backend.complex(*parts) if parts[1:] else parts[0]

    def shifted(self, x: Native, exponent: Native) -> Native:
        """`x * 2**exponent`, where that power by itself may be out of range."""
        xp, limit = self.xp, 2 * self.reach(x)
        exponent = xp.clip(exponent, -limit, limit)
        half = xp.floor(xp.multiply(exponent, 0.5))
        x = self.backend.fenced(self.times(x, xp.pow(2.0, half)))
        return self.times(x, xp.pow(2.0, xp.subtract(exponent, half)))

    def near_one(self, x: Native, axes: tuple[int, ...]) -> tuple[Native, Native]:
        """`x` over a power of two near its largest size along the axes, and that, with the axes."""
        xp, is_empty = self.xp, 0 in self.backend.shape(x)
        unit = self.power_of_two(
            (xp.sum if is_empty else xp.max)(self.size(x), axis=axes, keepdims=True)
        )
        return self.times(x, self.backend.fenced(xp.reciprocal(unit))), unit

    def unit(self, x: Native, axes: tuple[int, ...]) -> Native:
        """A power of two that divides `x` to a moderate size along axes that may be empty."""
        return self.power_of_two(self.xp.sum(self.size(x), axis=axes, keepdims=True))

    def restored(self, x: Native, unit: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
        x = self.xp.multiply(x, unit)
        return x if keepdims or not axes else self.xp.squeeze(x, axis=axes)

    def length(self, x: Native, axes: tuple[int, ...], keepdims: bool, over: Native = 1) -> Native:
        """The root of the summed squares of `x`, which are first divided by `over`."""
        xp, unit = self.xp, self.unit(x, axes)
        factor = self.backend.fenced(xp.reciprocal(unit))
        squares = [xp.square(xp.multiply(part, factor)) for part in self.parts(x)]
        total = xp.sum(xp.add(*squares) if squares[1:] else squares[0], axis=axes, keepdims=True)
        total = total if type(over) is int and over == 1 else xp.divide(total, over)
        return self.restored(self.root(total), unit, axes, keepdims)

    def product(self, factors: Native) -> Native:
        """The product along the last axis, with the exponents summed apart from the rest."""
        xp, reach = self.xp, self.reach(factors)
        sizes = self.divisor(xp.abs(factors))
        exponents = xp.log2(xp.where(xp.isnan(sizes), 1.0, sizes))
        # Rounding the running sum, and not each exponent, keeps the running product near 1.
        running = xp.round(xp.cumulative_sum(exponents, axis=-1, include_initial=True))
        steps = xp.clip(xp.diff(running, axis=-1), -reach, reach)
        rest = xp.prod(xp.multiply(factors, xp.pow(0.5, steps)), axis=-1)
        return self.shifted(rest, xp.sum(steps, axis=-1))
