"""Derivatives that square nothing, and so are in range wherever they can be represented.

They are for a backend that can attach a rule of its own to a function. Each is built from
functions of the namespace, which gives the higher derivatives.
"""

from __future__ import annotations

import math

from .._core.types import Native
from .complex import ComplexFunctions


class Slopes(ComplexFunctions):
    """Each method takes the operands, real or complex, and then the function's value at them."""

    def _plus(self, x: Native, number: float) -> Native:
        """The sum, keeping the zero that picks the side of a cut."""
        if x.dtype not in self.dtypes.complex:
            return x + number
        a, b = self.parts(x)
        return self.backend.complex(a + number, b)

    def _inverse_root(self, x: Native) -> Native:
        return self.xp.reciprocal(self.xp.sqrt(x))

    def exp(self, x: Native, value: Native) -> Native:
        return value

    def expm1(self, x: Native, value: Native) -> Native:
        return self.xp.exp(x)

    def log(self, x: Native, value: Native) -> Native:
        return self.xp.reciprocal(x)

    def log2(self, x: Native, value: Native) -> Native:
        return self.xp.reciprocal(x) * (1 / math.log(2))

    def log10(self, x: Native, value: Native) -> Native:
        return self.xp.reciprocal(x) * (1 / math.log(10))

    def log1p(self, x: Native, value: Native) -> Native:
        return self.xp.reciprocal(x + 1)

    def sqrt(self, x: Native, value: Native) -> Native:
        return self.xp.reciprocal(value) * 0.5

    def sin(self, x: Native, value: Native) -> Native:
        return self.xp.cos(x)

    def cos(self, x: Native, value: Native) -> Native:
        return self.xp.negative(self.xp.sin(x))

    def tan(self, x: Native, value: Native) -> Native:
        return 1 + value * value

    def sinh(self, x: Native, value: Native) -> Native:
        return self.xp.cosh(x)

    def cosh(self, x: Native, value: Native) -> Native:
        return self.xp.sinh(x)

    def tanh(self, x: Native, value: Native) -> Native:
        return (1 - value) * (1 + value)

    def asin(self, x: Native, value: Native) -> Native:
        below, above = self._plus(self.xp.negative(x), 1), self._plus(x, 1)
        if x.dtype not in self.dtypes.complex:
            return self._inverse_root(below * above)
        return self._inverse_root(below) * self._inverse_root(above)

    def acos(self, x: Native, value: Native) -> Native:
        return self.xp.negative(self.asin(x, value))

    def atan(self, x: Native, value: Native) -> Native:
        if x.dtype not in self.dtypes.complex:
            return self.xp.reciprocal(1 + x * x)
        return self.atanh(self.times_i(x), value)

    def asinh(self, x: Native, value: Native) -> Native:
        if x.dtype not in self.dtypes.complex:
            return self.xp.reciprocal(self.xp.hypot(x, 1.0))
        return self.asin(self.times_i(x), value)

    def acosh(self, x: Native, value: Native) -> Native:
        if x.dtype not in self.dtypes.complex:
            x = self.xp.abs(x)  # below -1 the value is NaN, which `where` may discard
        return self._inverse_root(self._plus(x, -1)) * self._inverse_root(self._plus(x, 1))

    def atanh(self, x: Native, value: Native) -> Native:
        return self.xp.reciprocal(1 - x) * self.xp.reciprocal(1 + x)

    # Of two real operands, in the first

    def hypot(self, x: Native, y: Native) -> Native:
        """It is 0 at the origin, and where an operand is infinite."""
        xp = self.xp
        is_flat = xp.isinf(x) | xp.isinf(y) | ((x == 0) & (y == 0))
        x, y = xp.where(is_flat, 0.0, x), xp.where(is_flat, 1.0, y)
        scale = xp.where((xp.abs(x) > 1) | (xp.abs(y) > 1), 0.5, xp.ones_like(x))
        return xp.divide(x * scale, xp.hypot(x * scale, y * scale))

    def atan2(self, y: Native, x: Native) -> Native:
        """That in `x` is `-atan2(x, y)`."""
        return self.xp.divide(self.hypot(x, y), self.xp.hypot(x, y))
