"""Derivatives that square nothing, and so are in range wherever they can be represented.

They are for a backend that can attach a rule of its own to a function. Each is built from
functions of the namespace, which gives the higher derivatives.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._core.backend import Backend
from .._core.types import Native
from .complex import WITH_SPECIAL_CASES, ComplexFunctions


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
        is_flat = xp.logical_or(xp.isinf(x), xp.isinf(y)) | xp.logical_and(x == 0, y == 0)
        x, y = xp.where(is_flat, 0.0, x), xp.where(is_flat, 1.0, y)
        scale = xp.where(xp.logical_or(xp.abs(x) > 1, xp.abs(y) > 1), 0.5, xp.ones_like(x))
        return xp.divide(x * scale, xp.hypot(x * scale, y * scale))

    def atan2(self, y: Native, x: Native) -> Native:
        """That in `x` is `-atan2(x, y)`."""
        return self.xp.divide(self.hypot(x, y), self.xp.hypot(x, y))


Change = Callable[..., Native]  # from the change in one operand, the value and the operands


def elementwise_changes(backend: Backend) -> dict[str, tuple[Change | None, ...]]:
    """By name, how a function changes with each operand, or None where it does not.

    Each is a product with a slope, and so serves forward mode and, conjugated, reverse mode.
    """
    xp, slopes = backend.xp, Slopes(backend)

    def same(d: Native, *_: Any) -> Native:
        return d

    def negated(d: Native, *_: Any) -> Native:
        return -d

    def by_slope(slope: Change) -> tuple[Change]:
        return (lambda d, y, x: d * slope(x, y),)

    def symmetric(first: Change) -> tuple[Change, Change]:
        return first, lambda d, y, a, b: first(d, y, b, a)

    def of_base(d: Native, y: Native, a: Native, b: Native) -> Native:
        return d * (b * xp.pow(a, xp.where(xp.equal(a, 0) & xp.equal(b, 0), 1.0, b) - 1))

    def of_exponent(d: Native, y: Native, a: Native, b: Native) -> Native:
        return d * (y * xp.log(xp.where(xp.equal(a, 0), 1.0, a)))

    def chosen(precedes: Change) -> tuple[Change, Change]:
        """Equal operands share."""
        return symmetric(
            lambda d, y, a, b: xp.where(precedes(b, a), 0.0, xp.where(xp.equal(a, b), d * 0.5, d))
        )

    def share(d: Native, y: Native, a: Native, b: Native) -> Native:
        gap = xp.where(xp.logical_and(xp.isinf(a), xp.equal(a, b)), 0.0, b - a)
        return d * xp.exp(-xp.logaddexp(gap, 0.0))

    return {
        **{name: by_slope(getattr(slopes, name)) for name in WITH_SPECIAL_CASES},
        "add": (same, same),
        "atan2": (
            lambda d, y, a, b: d * slopes.atan2(a, b),
            lambda d, y, a, b: -d * slopes.atan2(b, a),
        ),
        "copysign": (
            lambda d, y, a, b: xp.where(xp.equal(xp.signbit(a), xp.signbit(y)), d, -d),
            None,
        ),
        "divide": (
            lambda d, y, a, b: xp.divide(d, b),
            lambda d, y, a, b: -d * xp.divide(y, b),
        ),
        "hypot": symmetric(lambda d, y, a, b: d * slopes.hypot(a, b)),
        "logaddexp": symmetric(share),
        "maximum": chosen(lambda a, b: xp.greater(a, b)),
        "minimum": chosen(lambda a, b: xp.less(a, b)),
        "multiply": (lambda d, y, a, b: d * b, lambda d, y, a, b: d * a),
        "negative": (negated,),
        "nextafter": (same, None),
        "positive": (same,),
        "pow": (of_base, of_exponent),
        "reciprocal": (lambda d, y, x: -d * y * y,),
        "remainder": (same, lambda d, y, a, b: -d * xp.floor_divide(a, b)),
        "square": (lambda d, y, x: d * x * 2,),
        "subtract": (same, negated),
    }
