"""Elementwise functions of one array."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._core.lattice import SCALAR_RANK
from .._core.shapes import broadcast_shapes
from .._core.types import Native
from .._formulas.portable import Portable
from .definition import Chapter, X, define, elementwise, kernel

Rule = Callable[[Portable, Native], Native]
WHOLE, REAL, COMPLEX = "integral or bool", "real", "complex floating"


def _never(on: Portable, x: Native) -> Native:
    return on.xp.zeros_like(x, dtype=on.xp.bool)


def _always(on: Portable, x: Native) -> Native:
    return on.xp.ones_like(x, dtype=on.xp.bool)


def _zeros(on: Portable, x: Native) -> Native:
    return on.xp.zeros_like(x)


def _of_parts(name: str, combine: str | None = None) -> Rule:
    """A function of both parts of a complex number, joined by another or else as a new number."""

    def rule(on: Portable, z: Native) -> Native:
        parts = [getattr(on.xp, name)(part) for part in (on.xp.real(z), on.xp.imag(z))]
        return (on.backend.complex if combine is None else getattr(on.xp, combine))(*parts)

    return rule


_ROUNDING: dict[str, Rule] = {WHOLE: Portable.copied}
_NOT_COMPLEX = ("bool", REAL)


class Unary(Chapter, name="elementwise"):
    # Signs and parts

    @elementwise(
        X,
        accepts="numeric",
        result="component",
        for_dtypes=dict.fromkeys(["bool", "unsigned integer"], Portable.copied),
    )
    def abs(self, x: Native, /) -> Native:
        """The magnitude of each element. That of the least signed integer is itself."""

    @elementwise(
        X,
        accepts="numeric",
        result="same",
        for_dtypes={"unsigned integer": lambda on, x: on.xp.subtract(0, x)},
    )
    def negative(self, x: Native, /) -> Native:
        """Each element with its sign changed. Unsigned integers wrap round."""

    @elementwise(X, accepts="numeric", result="same", has_default=True)
    def positive(self, x: Native, /) -> Native:
        """Each element as it is."""
        return self.copied(x)

    @elementwise(X, accepts="numeric", result="same")
    def sign(self, x: Native, /) -> Native:
        """-1, 0 or 1, or for a complex number the point on the unit circle in its direction.

        NaN gives NaN, and both zeros give 0.
        """

    @elementwise(X, accepts="real floating", result="bool", has_default=True)
    def signbit(self, x: Native, /) -> Native:
        """Whether each element has its sign bit set, as -0.0 has."""
        xp, x = self.xp, self.backend.stop_gradient(x)
        return xp.less(x, 0) | xp.less(xp.divide(1.0, x), 0)  # only bits tell the sign of a NaN

    @elementwise(
        X, accepts="numeric", result="same", for_dtypes=dict.fromkeys(_NOT_COMPLEX, Portable.copied)
    )
    def conj(self, x: Native, /) -> Native:
        """The complex conjugate of each element. Real numbers stay as they are."""

    @elementwise(
        X,
        accepts="numeric",
        result="component",
        for_dtypes=dict.fromkeys(_NOT_COMPLEX, Portable.copied),
    )
    def real(self, x: Native, /) -> Native:
        """The real part of each element. It may be a view of `x`."""

    @elementwise(
        X, accepts=COMPLEX, result="component", for_dtypes=dict.fromkeys(_NOT_COMPLEX, _zeros)
    )
    def imag(self, x: Native, /) -> Native:
        """The imaginary part of each element. It may be a view of `x`."""

    # Classes of values

    @elementwise(
        X,
        accepts="numeric",
        result="bool",
        has_default=True,
        for_dtypes={WHOLE: _always, COMPLEX: _of_parts("isfinite", "logical_and")},
    )
    def isfinite(self, x: Native, /) -> Native:
        """Whether each element is neither infinite nor NaN, in both parts if it is complex."""
        return self.xp.logical_not(self.xp.isinf(x) | self.xp.isnan(x))

    @elementwise(
        X,
        accepts="numeric",
        result="bool",
        for_dtypes={WHOLE: _never, COMPLEX: _of_parts("isinf", "logical_or")},
    )
    def isinf(self, x: Native, /) -> Native:
        """Whether each element is infinite, in either part if it is complex."""

    @elementwise(
        X,
        accepts="numeric",
        result="bool",
        for_dtypes={WHOLE: _never, COMPLEX: _of_parts("isnan", "logical_or")},
    )
    def isnan(self, x: Native, /) -> Native:
        """Whether each element is NaN, in either part if it is complex."""

    # Rounding

    @elementwise(X, accepts="real", result="same", for_dtypes=_ROUNDING)
    def ceil(self, x: Native, /) -> Native:
        """Each element rounded up to a whole number."""

    @elementwise(X, accepts="real", result="same", for_dtypes=_ROUNDING)
    def floor(self, x: Native, /) -> Native:
        """Each element rounded down to a whole number."""

    @elementwise(
        X, accepts="numeric", result="same", for_dtypes={**_ROUNDING, COMPLEX: _of_parts("round")}
    )
    def round(self, x: Native, /) -> Native:
        """Each element, or each complex part, rounded to the nearest whole number. Ties go even."""

    @elementwise(X, accepts="real", result="same", has_default=True, for_dtypes=_ROUNDING)
    def trunc(self, x: Native, /) -> Native:
        """Each element rounded towards zero."""
        xp = self.xp
        return xp.where(xp.less(x, 0), xp.ceil(x), xp.floor(x))

    @define(X, accepts="real", result="same")
    def clip(
        self, x: Native, /, min: float | Native | None = None, max: float | Native | None = None
    ) -> Native:
        """Each element limited to the range from `min` to `max`. None sets no limit.

        The bounds broadcast, and never change the dtype: on integers they are rounded inwards
        and limited to the dtype's range. A NaN in any of the three gives NaN.
        """
        if not self.backend.owns(x):
            x = self.array(x)
        bounds = self.clip_bound(x, min, lower=True), self.clip_bound(x, max, lower=False)
        if arrays := [b for b in bounds if b is not None and type(b) not in SCALAR_RANK]:
            broadcast_shapes(self.shape(x), *map(self.shape, arrays))
        return self._clip(x, *bounds)

    def clip_bound(self, x: Native, bound: Any, *, lower: bool) -> Any:
        if bound is None:
            return None
        xp, dtypes, bound = self.xp, self.dtypes, self.operand(bound)
        if kind := self.backend.symbolic_type(bound):
            held = dtypes.default(kind) if x.dtype in dtypes.integral else x.dtype
            bound = self.backend.scalar(bound, held, x)
        is_scalar = type(bound) in SCALAR_RANK
        if x.dtype not in dtypes.integral:
            return bound if is_scalar else self.cast(bound, x.dtype)
        limits = dtypes.iinfo(x.dtype)
        if is_scalar:
            if bound != bound:
                raise ValueError("An integer array cannot be bounded by NaN.")
            bound = min(max(bound, limits.min), limits.max)
            return math.ceil(bound) if lower else math.floor(bound)
        if bound.dtype in dtypes.real_floating:
            bound = xp.ceil(bound) if lower else xp.floor(bound)
        elif dtypes.can_cast(bound.dtype, x.dtype):
            return self.cast(bound, x.dtype)
        as_given = bound.dtype in dtypes.integral
        low, high = (limits.min, limits.max) if as_given else map(float, (limits.min, limits.max))
        below, above = xp.less_equal(bound, low), xp.greater_equal(bound, high)
        inside = xp.astype(xp.where(below | above, 0, bound), x.dtype)
        return xp.where(below, limits.min, xp.where(above, limits.max, inside))

    @kernel
    def _clip(self, x: Native, low: Any, high: Any) -> Native:
        """A bound is None, a Python scalar that fits the dtype of `x`, or an array of it."""
        if low is None and high is None:
            return self.copied(x)
        x = x if low is None else self.xp.maximum(x, low)
        return x if high is None else self.xp.minimum(x, high)

    # Logic

    @elementwise(
        X, accepts=WHOLE, result="same", for_dtypes={"bool": lambda on, x: on.xp.logical_not(x)}
    )
    def bitwise_invert(self, x: Native, /) -> Native:
        """Each element with all its bits flipped."""

    @elementwise(
        X, accepts="bool", result="bool", for_dtypes={"numeric": lambda on, x: on.xp.equal(x, 0)}
    )
    def logical_not(self, x: Native, /) -> Native:
        """Whether each element is false. A number is false if it is zero."""

    # Powers and logarithms

    @elementwise(X, accepts="numeric", result="same", has_default=True)
    def square(self, x: Native, /) -> Native:
        """Each element times itself."""
        return self.xp.multiply(x, x)

    @elementwise(X, accepts="floating", result="floating", has_default=True)
    def reciprocal(self, x: Native, /) -> Native:
        """1 divided by each element."""
        return self.xp.divide(1.0, x)

    @elementwise(X, accepts="floating", result="floating")
    def sqrt(self, x: Native, /) -> Native:
        """The square root: NaN for a negative real, and the principal one of a complex number."""

    @elementwise(X, accepts="floating", result="floating")
    def exp(self, x: Native, /) -> Native:
        """e to the power of each element."""

    @elementwise(X, accepts="floating", result="floating", has_default=True)
    def expm1(self, x: Native, /) -> Native:
        """`exp(x) - 1`, keeping its accuracy near 0."""
        xp = self.xp
        if x.dtype in self.dtypes.half:
            return self.in_float32(xp.expm1, x)
        grown = xp.exp(x)
        rough = xp.subtract(grown, 1)
        # Near 0, the ratio cancels the rounding error of `exp`.
        near = xp.multiply(rough, xp.divide(x, xp.log(grown)))
        return xp.where(xp.equal(grown, 1), x, xp.where(xp.less(xp.abs(x), 1), near, rough))

    @elementwise(X, accepts="floating", result="floating")
    def log(self, x: Native, /) -> Native:
        """The natural logarithm: NaN for a negative real, and cut there for complex numbers."""

    @elementwise(X, accepts="floating", result="floating", has_default=True)
    def log1p(self, x: Native, /) -> Native:
        """`log(1 + x)`, keeping its accuracy near 0."""
        xp = self.xp
        if x.dtype in self.dtypes.half:
            return self.in_float32(xp.log1p, x)
        total = xp.add(x, 1)
        # The ratio cancels the rounding error of the sum.
        value = xp.multiply(xp.log(total), xp.divide(x, xp.subtract(total, 1)))
        return xp.where(xp.equal(total, 1) | xp.equal(x, math.inf), x, value)

    @elementwise(X, accepts="floating", result="floating", has_default=True)
    def log2(self, x: Native, /) -> Native:
        """The logarithm to base 2. It is exact for whole powers of 2."""
        return self.logarithm(x, base=2.0)

    @elementwise(X, accepts="floating", result="floating", has_default=True)
    def log10(self, x: Native, /) -> Native:
        """The logarithm to base 10."""
        return self.logarithm(x, base=10.0)

    def logarithm(self, x: Native, base: float) -> Native:
        xp = self.xp
        if x.dtype in self.dtypes.half:
            return self.in_float32(self.logarithm, x, base=base)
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

    # Circular and hyperbolic functions. On a branch cut, the sign of a zero picks the side.

    @elementwise(X, accepts="floating", result="floating")
    def sin(self, x: Native, /) -> Native:
        """The sine of each angle, in radians."""

    @elementwise(X, accepts="floating", result="floating")
    def cos(self, x: Native, /) -> Native:
        """The cosine of each angle, in radians."""

    @elementwise(X, accepts="floating", result="floating")
    def tan(self, x: Native, /) -> Native:
        """The tangent of each angle, in radians."""

    @elementwise(X, accepts="floating", result="floating")
    def asin(self, x: Native, /) -> Native:
        """The angle from -pi/2 to pi/2 that has this sine. A real beyond ±1 gives NaN."""

    @elementwise(X, accepts="floating", result="floating")
    def acos(self, x: Native, /) -> Native:
        """The angle from 0 to pi that has this cosine. A real beyond ±1 gives NaN."""

    @elementwise(X, accepts="floating", result="floating")
    def atan(self, x: Native, /) -> Native:
        """The angle from -pi/2 to pi/2 that has this tangent."""

    @elementwise(X, accepts="floating", result="floating")
    def sinh(self, x: Native, /) -> Native:
        """The hyperbolic sine of each element."""

    @elementwise(X, accepts="floating", result="floating")
    def cosh(self, x: Native, /) -> Native:
        """The hyperbolic cosine of each element."""

    @elementwise(X, accepts="floating", result="floating")
    def tanh(self, x: Native, /) -> Native:
        """The hyperbolic tangent of each element."""

    @elementwise(X, accepts="floating", result="floating")
    def asinh(self, x: Native, /) -> Native:
        """The inverse of `sinh`."""

    @elementwise(X, accepts="floating", result="floating")
    def acosh(self, x: Native, /) -> Native:
        """The inverse of `cosh` that has no negative real part. A real below 1 gives NaN."""

    @elementwise(X, accepts="floating", result="floating")
    def atanh(self, x: Native, /) -> Native:
        """The inverse of `tanh`. It is infinite at ±1, and a real beyond those gives NaN."""
