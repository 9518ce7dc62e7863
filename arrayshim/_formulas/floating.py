"""Kernels for the floating-point functions that a backend lacks.

Operands have been promoted to one dtype.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from .._core.backend import Backend
from .._core.lattice import BITS
from .._core.types import DType, Native
from .portable import Portable

Binary = Callable[[Native, Native], Native]


class Floating(Portable):
    def mend_remainder(self, own: Native, x2: Native) -> Native:
        """A zero remainder takes the divisor's sign."""
        signed = self.xp.copysign(self.backend.stop_gradient(own), x2)
        return self.xp.where(own == 0, self.with_gradient_of(signed, own), own)

    def remainder(self, modulo: Binary, a: Native, b: Native) -> Native:
        """From a `modulo` that is exact for operands without a sign."""
        xp = self.xp
        left = modulo(xp.abs(a), xp.abs(b))
        wraps = xp.logical_xor(xp.signbit(a), xp.signbit(b)) & xp.not_equal(left, 0)
        return xp.copysign(xp.where(wraps, xp.subtract(xp.abs(b), left), left), b)

    def floor_divide(self, modulo: Binary, a: Native, b: Native) -> Native:
        """The floor of the exact quotient, so that 1 // 0.1 is 9. `modulo` is as above."""
        xp = self.xp
        if a.dtype in self.dtypes.half:
            wide = [xp.astype(x, xp.float32) for x in (a, b)]
            return xp.astype(self.floor_divide(modulo, *wide), a.dtype)
        a, b = self.backend.stop_gradient(a), self.backend.stop_gradient(b)
        rounded = xp.divide(a, b)
        left = modulo(xp.abs(a), xp.abs(b))
        times = xp.round(xp.divide(xp.subtract(xp.abs(a), left), xp.abs(b)))
        times = xp.where(xp.signbit(rounded) & xp.not_equal(left, 0), xp.add(times, 1), times)
        is_ordinary = xp.logical_and(xp.isfinite(rounded), xp.isfinite(b))
        return xp.where(is_ordinary, xp.copysign(times, rounded), xp.floor(rounded))


class FloatBits(Portable):
    """Kernels that read the bits of a real float, given a `bitcast(x, dtype)` of equal width."""

    def __init__(self, backend: Backend, bitcast: Callable[[Native, DType], Native]) -> None:
        super().__init__(backend)
        self.bitcast = bitcast

    def bits(self, x: Native) -> Native:
        signed = self.dtypes.by_name[f"int{BITS[self.dtypes.names[x.dtype]]}"]
        return self.bitcast(self.backend.stop_gradient(x), signed)

    def signbit(self, x: Native) -> Native:
        return self.xp.less(self.bits(x), 0)

    def nextafter(self, a: Native, b: Native) -> Native:
        xp = self.xp
        a, b = self.backend.stop_gradient(a), self.backend.stop_gradient(b)
        start, goal = self.bits(a), self.bits(b)
        limits = self.dtypes.iinfo(start.dtype)
        # Bits are compared, and not values, because some backends take subnormals for zero.
        size, goal_size = xp.bitwise_and(start, limits.max), xp.bitwise_and(goal, limits.max)
        grows = xp.equal(xp.less(start, 0), xp.less(goal, 0)) & xp.less(size, goal_size)
        moved = xp.where(grows, xp.add(start, 1), xp.subtract(start, 1))
        smallest = xp.bitwise_or(xp.bitwise_and(goal, limits.min), 1)
        moved = xp.where(xp.equal(size, 0), smallest, moved)
        arrived = xp.equal(start, goal) | xp.equal(xp.bitwise_or(size, goal_size), 0)
        result = self.bitcast(xp.where(arrived, goal, moved), a.dtype)
        return xp.where(xp.logical_or(xp.isnan(a), xp.isnan(b)), math.nan, result)


class ComplexFormulas(Portable):
    """Kernels for complex dtypes. `ComplexFunctions` adds special cases to `expm1` and `log1p`."""

    def expm1(self, z: Native) -> Native:
        xp = self.xp
        a, b = xp.real(z), xp.imag(z)
        # Away from 0 nothing cancels, and `exp` knows how to put off overflow.
        is_small = xp.less(a, 1)
        exp = xp.exp(z)
        real = xp.expm1(xp.where(is_small, a, 0.0)) * xp.cos(b) - 2 * xp.square(xp.sin(b * 0.5))
        return self.backend.complex(xp.where(is_small, real, xp.real(exp) - 1), xp.imag(exp))

    def log1p(self, z: Native) -> Native:
        xp = self.xp
        a, b = xp.real(z), xp.imag(z)
        is_small = xp.less(xp.abs(a), 0.5) & xp.less(xp.abs(b), 0.5)
        log = xp.log(self.backend.complex(a + 1, b))
        a, b = xp.where(is_small, a, 0.0), xp.where(is_small, b, 0.0)
        real = xp.log1p(a * (a + 2) + b * b) * 0.5
        return self.backend.complex(xp.where(is_small, real, xp.real(log)), xp.imag(log))
