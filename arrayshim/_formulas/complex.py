"""The standard's special cases for complex functions, laid over a backend's own function.

The standard states each case for one half-plane or quadrant, and the rest follow by symmetry.
So a special input is reflected there, looked up, and reflected back. Signed zeros then also
fall on the right side of each branch cut. Other inputs get the backend's own answer.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf, log, nan, pi
from typing import Any

from .._core.types import Native
from .portable import Portable

Parts = tuple[Native, Native]


class _Limits:
    """Each function's value at `a + bj`, where a part is not finite or there is a pole.

    `b` has no sign bit, nor has `a` for the odd and even functions.
    """

    def __init__(self, xp: Any, a: Native, b: Native) -> None:
        self.xp, self.a, self.b = xp, a, b
        self.infinite = xp.isinf(a) | xp.isinf(b)

    def first(self, *cases: tuple[Native, Native | float]) -> Native:
        """The value of the first case whose condition holds, or NaN."""
        result = self.xp.full_like(self.a, nan)
        for condition, value in reversed(cases):
            result = self.xp.where(condition, value, result)
        return result

    def _cis(self, real_scale: Native, imag_scale: Native) -> tuple[tuple[Native, Native], ...]:
        xp, finite = self.xp, self.xp.isfinite(self.b)
        return (finite, real_scale * xp.cos(self.b)), (finite, imag_scale * xp.sin(self.b))

    def exp(self) -> Parts:
        a, b = self.a, self.b
        modulus = self.xp.where(a < 0, 0.0, a)  # it is used only where `a` is not finite
        real, imag = self._cis(modulus, modulus)
        return (
            self.first(real, (self.xp.isinf(a), modulus)),
            self.first((b == 0, 0.0), imag, (a == -inf, 0.0)),
        )

    def expm1(self) -> Parts:
        real, imag = self.exp()
        return real - 1, imag

    def cosh(self) -> Parts:
        a, b = self.a, self.b
        real, imag = self._cis(a, a)
        return self.first(real, (a == inf, inf)), self.first(((a == 0) | (b == 0), 0.0), imag)

    def sinh(self) -> Parts:
        a, b = self.a, self.b
        real, imag = self._cis(a, a)
        return self.first(real, ((a == 0) | (a == inf), a)), self.first((b == 0, 0.0), imag)

    def tanh(self) -> Parts:
        a, b = self.a, self.b
        return self.first((a == inf, 1.0), (a == 0, 0.0)), self.first(((a == inf) | (b == 0), 0.0))

    def sqrt(self) -> Parts:
        a, b = self.a, self.b
        zero = self.first((self.xp.isfinite(b), 0.0))
        return (
            self.first(((b == inf) | (a == inf), inf), (a == -inf, zero)),
            self.first(((b == inf) | (a == -inf), inf), (a == inf, zero)),
        )

    def _angle(self) -> Native:
        return self.xp.atan2(self.b, self.a)

    def log(self) -> Parts:
        pole = (self.a == 0) & (self.b == 0)
        return self.first((self.infinite, inf), (pole, -inf)), self._angle()

    def log2(self) -> Parts:
        real, imag = self.log()
        return real, imag * (1 / log(2))

    def log10(self) -> Parts:
        real, imag = self.log()
        return real, imag * (1 / log(10))

    def log1p(self) -> Parts:
        return _Limits(self.xp, self.a + 1, self.b).log()

    def acosh(self) -> Parts:
        return self.first((self.infinite, inf)), self.xp.where(self.a == 0, pi / 2, self._angle())

    def acos(self) -> Parts:
        real, imag = self.acosh()
        return imag, self.xp.negative(real)

    def asinh(self) -> Parts:
        return self.first((self.infinite, inf)), self.xp.where(self.b == 0, 0.0, self._angle())

    def atanh(self) -> Parts:
        a, b = self.a, self.b
        pole = (a == 1) & (b == 0)
        return (
            self.first((self.infinite | (a == 0), 0.0), (pole, inf)),
            self.first((self.infinite & ~self.xp.isnan(b), pi / 2), (pole, 0.0)),
        )


_ODD = ("sinh", "tanh", "asinh", "atanh")
_POLE = {"log": 0, "log2": 0, "log10": 0, "log1p": -1, "atanh": 1}
# f(z) is -1j * g(1j * z), except that cos(z) is cosh(1j * z).
_ROTATED = {"sin": "sinh", "cos": "cosh", "tan": "tanh", "asin": "asinh", "atan": "atanh"}

WITH_SPECIAL_CASES = (
    *("acos", "acosh", "cosh", "exp", "expm1", "log", "log10", "log1p", "log2", "sqrt"),
    *_ODD,
    *_ROTATED,
)


class ComplexFunctions(Portable):
    def parts(self, z: Native) -> Parts:
        return self.xp.real(z), self.xp.imag(z)

    def times_i(self, z: Native) -> Native:
        """Unlike a product with `1j`, this keeps infinities and signed zeros."""
        return self.backend.complex(self.xp.negative(self.xp.imag(z)), self.xp.real(z))

    def times_minus_i(self, z: Native) -> Native:
        return self.backend.complex(self.xp.imag(z), self.xp.negative(self.xp.real(z)))

    def by_parts(self, function: Callable[..., Native], *zs: Native, **kwargs: Any) -> Native:
        """Apply a real function to the real parts and to the imaginary parts."""
        return self.backend.complex(
            function(*[self.xp.real(z) for z in zs], **kwargs),
            function(*[self.xp.imag(z) for z in zs], **kwargs),
        )

    def with_special_cases(self, name: str, own: Callable[[Native], Native], z: Native) -> Native:
        """The function `name`, given a version of it that is right for ordinary input."""
        join, negative = self.backend.complex, self.xp.negative
        a, b = self.parts(z)
        if self.backend.is_at_hand(z) and not self.may_hold(self._is_special(a, b)):
            return own(z)
        if name not in _ROTATED:
            return join(*self._mend(name, lambda a, b: self.parts(own(join(a, b))), a, b))

        def hyperbolic(a: Native, b: Native) -> Parts:
            real, imag = self.parts(own(join(b, negative(a))))
            return (real, imag) if name == "cos" else (negative(imag), real)

        real, imag = self._mend(_ROTATED[name], hyperbolic, negative(b), a)
        return join(real, imag) if name == "cos" else join(imag, negative(real))

    def is_tabulated(self, name: str, z: Native) -> Native:
        """Where the value of a function is looked up. Its derivative is 0 there."""
        a, b = self.parts(self.times_i(z) if name in _ROTATED else z)
        name = _ROTATED.get(name, name)
        return self._is_tabulated(name, self.xp.abs(a) if name in _ODD else a, b)

    def _is_special(self, a: Native, b: Native) -> Native:
        return ~(self.xp.isfinite(a) & self.xp.isfinite(b)) | (a == 0) | (b == 0)

    def _is_tabulated(self, name: str, a: Native, b: Native) -> Native:
        tabulated = ~(self.xp.isfinite(a) & self.xp.isfinite(b))
        return tabulated | ((a == _POLE[name]) & (b == 0)) if name in _POLE else tabulated

    def harmless(self, tabulated: Native, part: Native) -> Native:
        """A stand-in for what is looked up, which keeps NaN out of the gradient."""
        return self.xp.where(tabulated, 0.5, part)

    def _mend(
        self, name: str, own: Callable[[Native, Native], Parts], a: Native, b: Native
    ) -> Parts:
        xp, stop_gradient = self.xp, self.backend.stop_gradient

        def reflect(flip: Native, part: Native) -> Native:
            return xp.where(flip, xp.negative(part), part)

        special = self._is_special(a, b)
        flip_b = flip_imag = special & xp.signbit(b)
        b = reflect(flip_b, b)
        if name in _ODD or name == "cosh":
            flip_a = special & xp.signbit(a)
            a = reflect(flip_a, a)
        tabulated = self._is_tabulated(name, a, b)

        real, imag = own(self.harmless(tabulated, a), self.harmless(tabulated, b))
        if name == "acos":
            imag = self._replace_zero(imag, imag == 0, -0.0, special)
        elif name == "cosh":
            imag = self._replace_zero(imag, (imag == 0) & (b == 0), 0.0, special)
        elif name == "asinh":
            real = reflect((a == 0) & (real < 0), real)  # XLA takes either zero for the same side
            real = self._replace_zero(real, real == 0, 0.0, special)
        elif name in ("expm1", "sinh"):
            real = self._replace_zero(real, (a == 0) & (b == 0), 0.0, special)
        limit_real, limit_imag = getattr(_Limits(xp, stop_gradient(a), stop_gradient(b)), name)()
        real, imag = xp.where(tabulated, limit_real, real), xp.where(tabulated, limit_imag, imag)

        if name in _ODD:
            real = reflect(flip_a, real)
        elif name == "cosh":
            flip_imag = xp.logical_xor(flip_a, flip_b)
        return real, reflect(flip_imag, imag)

    def _replace_zero(self, part: Native, is_zero: Native, zero: float, special: Native) -> Native:
        magnitude = self.xp.abs(self.backend.stop_gradient(part))
        signed = self.xp.copysign(magnitude, zero)
        return self.xp.where(is_zero & special, self.with_gradient_of(signed, part), part)

    def abs(self, own: Callable[[Native], Native], z: Native) -> Native:
        """An infinite part outweighs a NaN one."""
        real, imag = self.parts(z)
        return self.xp.where(self.xp.isinf(real) | self.xp.isinf(imag), inf, own(z))

    def sign(self, z: Native) -> Native:
        xp = self.xp
        a, b = self.parts(z)
        is_zero = (a == 0) & (b == 0)
        # Scaling first keeps the modulus from overflowing. The stand-in mends the gradient at 0.
        a = xp.where(is_zero, 1.0, a)
        scale = self.backend.stop_gradient(xp.maximum(xp.abs(a), xp.abs(b)))
        a, b = xp.divide(a, scale), xp.divide(b, scale)
        modulus = xp.sqrt(a * a + b * b)
        return self.backend.complex(
            xp.where(is_zero, 0.0, xp.divide(a, modulus)),
            xp.where(is_zero, 0.0, xp.divide(b, modulus)),
        )
