"""Kernels for the floating-point functions that a backend lacks.

Operands have been promoted to one dtype, as `kernels.Kernels` does.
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
    # For dtypes whose values are all finite whole numbers

    def never(self, x: Native) -> Native:
        return self.xp.zeros_like(x, dtype=self.xp.bool)

    def always(self, x: Native) -> Native:
        return self.xp.ones_like(x, dtype=self.xp.bool)

    def unchanged(self, x: Native) -> Native:
        return self.xp.astype(x, x.dtype, copy=True)

    # For real floating dtypes

    def trunc(self, x: Native) -> Native:
        xp = self.xp
        return xp.where(xp.less(x, 0), xp.ceil(x), xp.floor(x))

    def signbit_by_division(self, x: Native) -> Native:
        """For a backend that cannot see bits, and so cannot tell the sign of a NaN."""
        xp, x = self.xp, self.backend.stop_gradient(x)
        return xp.less(x, 0) | xp.less(xp.divide(1.0, x), 0)

    def copysign(self, a: Native, b: Native) -> Native:
        xp = self.xp
        return xp.where(xp.logical_xor(xp.signbit(a), xp.signbit(b)), xp.negative(a), a)

    def hypot(self, a: Native, b: Native) -> Native:
        xp = self.xp
        if a.dtype in self.dtypes.half:
            return xp.astype(self.hypot(*[xp.astype(x, xp.float32) for x in (a, b)]), a.dtype)
        # Scaling by a power of two is exact, and keeps the squares within range.
        far = 2.0 ** (400 if self.dtypes.names[a.dtype] == "float64" else 50)
        larger = self.backend.stop_gradient(xp.maximum(xp.abs(a), xp.abs(b)))
        scale = xp.where(xp.less(larger, 1 / far), far**2, xp.ones_like(larger))
        scale = xp.where(xp.greater(larger, far), far**-2, scale)
        squares = xp.add(xp.square(xp.multiply(a, scale)), xp.square(xp.multiply(b, scale)))
        length = xp.divide(self.root(squares), scale)
        return xp.where(xp.logical_or(xp.isinf(a), xp.isinf(b)), math.inf, length)

    def root(self, squares: Native) -> Native:
        """The square root that ends a norm, with a gradient of 0 at 0 instead of NaN."""
        xp, is_zero = self.xp, self.xp.equal(squares, 0)
        return xp.where(is_zero, 0.0, xp.sqrt(xp.where(is_zero, 1.0, squares)))

    def logaddexp(self, a: Native, b: Native) -> Native:
        xp, first = self.xp, self.xp.greater(a, b)
        high, low = xp.where(first, a, b), xp.where(first, b, a)
        same_infinity = xp.isinf(high) & xp.equal(high, low)
        gap = xp.where(same_infinity, 0.0, xp.subtract(low, high))
        return xp.add(high, xp.log1p(xp.exp(gap)))

    def log2(self, x: Native) -> Native:
        """Also takes complex numbers, as does `log10`."""
        return self._logarithm(x, 2.0)

    def log10(self, x: Native) -> Native:
        return self._logarithm(x, 10.0)

    def _logarithm(self, x: Native, base: float) -> Native:
        xp = self.xp
        if x.dtype in self.dtypes.half:
            return xp.astype(self._logarithm(xp.astype(x, xp.float32), base), x.dtype)
        natural = xp.log(x)
        if x.dtype in self.dtypes.complex:
            parts = xp.real(natural), xp.imag(natural)
            return self.backend.complex(*[xp.divide(part, math.log(base)) for part in parts])
        value = xp.divide(natural, math.log(base))
        # Whole powers of the base get their exact answer, which the division can miss.
        whole = xp.round(value)
        miss = xp.subtract(whole, value)
        tolerance = xp.multiply(xp.abs(whole), 4 * self.dtypes.finfo(x.dtype).eps)
        is_power = xp.less_equal(xp.abs(miss), tolerance) & xp.equal(xp.pow(base, whole), x)
        return xp.add(value, self.backend.stop_gradient(xp.where(is_power, miss, 0.0)))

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

    def isnan(self, z: Native) -> Native:
        xp = self.xp
        return xp.isnan(xp.real(z)) | xp.isnan(xp.imag(z))

    def isinf(self, z: Native) -> Native:
        xp = self.xp
        return xp.isinf(xp.real(z)) | xp.isinf(xp.imag(z))

    def isfinite(self, z: Native) -> Native:
        xp = self.xp
        return xp.isfinite(xp.real(z)) & xp.isfinite(xp.imag(z))

    def round(self, z: Native) -> Native:
        xp = self.xp
        return self.backend.complex(xp.round(xp.real(z)), xp.round(xp.imag(z)))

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
