"""Functions that keep their accuracy over the whole range, built from real ones that do.

They take single or double precision. The complex ones are right for finite input other than a
pole: `ComplexFunctions.with_special_cases` adds the rest.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from .._core.types import Native
from .complex import ComplexFunctions, Parts


class Transcendental(ComplexFunctions):
    def _negated_like(self, sign: Native, x: Native) -> Native:
        """With `x` as its own sign, this is an `abs` whose derivative at 0 is 1."""
        return self.xp.where(sign < 0, self.xp.negative(x), x)

    def _deferred(self, x: Native) -> Parts:
        """An exponent and a factor for `exp(x)`. The factor, applied last, puts off overflow."""
        shift = round(math.log2(self.dtypes.finfo(x.dtype).max)) / 2  # subtracting it is exact
        xp, is_large = self.xp, x > 1.25 * shift
        return xp.where(is_large, x - shift, x), xp.where(
            is_large, math.exp(shift), xp.ones_like(x)
        )

    def _hyperbolic(self, x: Native) -> tuple[Native, Native, Native]:
        """The sinh, the cosh, and a factor that both still need."""
        xp = self.xp
        exponent, factor = self._deferred(self._negated_like(x, x))
        less, grown = xp.expm1(exponent), xp.exp(exponent)
        sinh = less + xp.where(exponent > 40, 1.0, less / grown)
        return self._negated_like(x, sinh), grown + 1 / grown, factor * 0.5

    def _turned(self, real: Native, imag: Native, b: Native, factor: Native) -> Parts:
        """`real * cos(b)` and `imag * sin(b)`, times a factor. Infinity times sin(0) is 0."""
        xp = self.xp
        imag = xp.where((b == 0) & xp.isinf(imag), xp.sign(imag), imag)
        return real * xp.cos(b) * factor, imag * xp.sin(b) * factor

    def sinh(self, x: Native) -> Native:
        """Real or complex."""
        if x.dtype not in self.dtypes.complex:
            sinh, _, factor = self._hyperbolic(x)
            return sinh * factor
        a, b = self.parts(x)
        sinh, cosh, factor = self._hyperbolic(a)
        return self.backend.complex(*self._turned(sinh, cosh, b, factor))

    def cosh(self, x: Native) -> Native:
        """Real or complex."""
        if x.dtype not in self.dtypes.complex:
            _, cosh, factor = self._hyperbolic(x)
            return cosh * factor
        a, b = self.parts(x)
        sinh, cosh, factor = self._hyperbolic(a)
        return self.backend.complex(*self._turned(cosh, sinh, b, factor))

    # Of complex numbers only

    def tanh(self, z: Native) -> Native:
        xp, (a, b) = self.xp, self.parts(z)
        exponent, tan = -2 * self._negated_like(a, a), xp.tan(b)
        less, shrunk = xp.expm1(exponent), 4 * xp.exp(exponent)
        stretched = less * (1 + tan * tan)
        divisor = less * stretched + shrunk  # both terms are positive, so no pole cancels
        real = self._negated_like(a, xp.negative(stretched) * (less + 2) / divisor)
        return self.backend.complex(real, shrunk * tan / divisor)

    def sin(self, z: Native) -> Native:
        return self.times_minus_i(self.sinh(self.times_i(z)))

    def cos(self, z: Native) -> Native:
        return self.cosh(self.times_i(z))

    def tan(self, z: Native) -> Native:
        return self.times_minus_i(self.tanh(self.times_i(z)))

    def exp(self, z: Native) -> Native:
        a, b = self.parts(z)
        exponent, factor = self._deferred(a)
        modulus = self.xp.exp(exponent)
        return self.backend.complex(*self._turned(modulus, modulus, b, factor))

    def expm1(self, z: Native) -> Native:
        xp, (a, b) = self.xp, self.parts(z)
        real, imag = self.parts(self.exp(z))
        cos, sin = xp.cos(b), xp.sin(b)
        cancels = (a < 1) & (cos > 0)
        near = xp.expm1(xp.where(cancels, a, 0.0)) * cos - sin * sin / (1 + xp.abs(cos))
        return self.backend.complex(xp.where(cancels, near, real - 1), imag)

    def log_modulus(self, a: Native, b: Native) -> Native:
        """`log(hypot(a, b))`, which neither overflows nor loses its digits near 0."""
        xp, a, b = self.xp, self._negated_like(a, a), self._negated_like(b, b)
        large, small = xp.where(a < b, b, a), xp.where(a < b, a, b)
        is_near = (large > 0.5) & (large < 2)
        scale, near = xp.where(is_near, 1.0, large), xp.where(is_near, large, 1.0)
        excess = (near - 1) * (near + 1) + xp.square(xp.divide(small, scale))
        return xp.log(scale) + xp.log1p(excess) * 0.5

    def log(self, z: Native, base: float = math.e) -> Native:
        a, b = self.parts(z)
        factor = 1 / math.log(base)
        return self.backend.complex(self.log_modulus(a, b) * factor, self.xp.atan2(b, a) * factor)

    def log1p(self, own: Callable[[Native], Native], z: Native) -> Native:
        """From a version that may be wrong towards the pole, where adding 1 loses nothing."""
        (a, b), (real, imag) = self.parts(z), self.parts(own(z))
        real = self.xp.where(real < -0.125, self.log_modulus(a + 1, b), real)
        return self.backend.complex(real, imag)

    def atanh(self, own: Callable[[Native], Native], z: Native) -> Native:
        """From a version that squares the distance to a pole, which can underflow."""
        xp, (a, b), (real, imag) = self.xp, self.parts(z), self.parts(own(z))
        is_beside = (xp.abs(a) == 1) & (xp.abs(b) < self.dtypes.finfo(b.dtype).eps)
        beside = (math.log(2) - xp.log(xp.where(is_beside, xp.abs(b), 1.0))) * a * 0.5
        return self.backend.complex(xp.where(is_beside, beside, real), imag)

    def atan(self, own: Callable[[Native], Native], z: Native) -> Native:
        """Likewise."""

        def own_atanh(w: Native) -> Native:
            return self.times_i(own(self.times_minus_i(w)))

        return self.times_minus_i(self.atanh(own_atanh, self.times_i(z)))

    def pow(self, own: Callable[[Native, Native], Native], z: Native, w: Native) -> Native:
        """From a version that multiplies `abs(z) ** w.real` by `exp(-angle(z) * w.imag)`.

        Either factor can leave the range alone, and a large power magnifies the error of `abs`.
        """
        xp, (size, angle), (c, d) = self.xp, self.parts(self.log(z)), self.parts(w)
        real, imag = c * size - d * angle, c * angle + d * size
        limit = -math.log(self.dtypes.finfo(c.dtype).smallest_normal) - 1
        leaves_range = xp.maximum(xp.abs(c * size), xp.abs(d * angle)) > limit
        magnifies = xp.abs(c) + xp.abs(d) > 8 * xp.maximum(xp.abs(real) + xp.abs(imag), 1.0)
        is_ordinary = xp.isfinite(real) & xp.isfinite(imag)
        power = self.exp(self.backend.complex(real, imag))
        return xp.where(is_ordinary & (leaves_range | magnifies), power, own(z, w))
