"""Powers and products whose steps stay in range whenever their result is in range."""

from __future__ import annotations

import math

from .._core.types import Native
from .portable import Portable

_ORDINARY = 2.0**20  # magnitudes within this factor of 1 are left alone, and so round as usual


class Scaling(Portable):
    """For floats of at least single precision."""

    def _reach(self, x: Native) -> int:
        """The largest power of two that is normal in the dtype of `x`, as is its reciprocal."""
        return 1022 if self.dtypes.real_of(x.dtype) != self.xp.float32 else 126

    def divisor(self, size: Native) -> Native:
        """A magnitude as a constant to divide by: compilers multiply by its reciprocal instead."""
        far = 2.0 ** self._reach(size)
        return self.xp.clip(self.backend.stop_gradient(size), 1 / far, far)

    def unit(self, x: Native, axes: tuple[int, ...]) -> Native:
        """A real constant that divides `x` to a moderate size along the axes, which it keeps."""
        xp = self.xp
        size = xp.sum(xp.abs(self.backend.stop_gradient(x)), axis=axes, keepdims=True)
        is_ordinary = xp.equal(xp.clip(size, 1 / _ORDINARY, _ORDINARY), size)
        return xp.where(is_ordinary, 1.0, self.divisor(size))

    def restored(self, x: Native, unit: Native, axes: tuple[int, ...], keepdims: bool) -> Native:
        x = self.xp.multiply(x, unit)
        return x if keepdims or not axes else self.xp.squeeze(x, axis=axes)

    def length(self, x: Native, axes: tuple[int, ...], keepdims: bool, over: Native = 1) -> Native:
        """The root of the summed squares of `x`, which are first divided by `over`."""
        xp, unit = self.xp, self.unit(x, axes)
        parts = (xp.real(x), xp.imag(x)) if x.dtype in self.dtypes.complex else (x,)
        squares = [xp.square(xp.divide(part, unit)) for part in parts]
        total = xp.sum(xp.add(*squares) if squares[1:] else squares[0], axis=axes, keepdims=True)
        total = total if type(over) is int and over == 1 else xp.divide(total, over)
        return self.restored(self.root(total), unit, axes, keepdims)

    def product(self, factors: Native) -> Native:
        """The product along the last axis, with the exponents summed apart from the rest."""
        xp, reach = self.xp, self._reach(factors)
        sizes = self.divisor(xp.abs(factors))
        exponents = xp.multiply(xp.log(xp.where(xp.isnan(sizes), 1.0, sizes)), 1 / math.log(2))
        # Rounding the running sum, and not each exponent, keeps the running product near 1.
        running = xp.round(xp.cumulative_sum(exponents, axis=-1, include_initial=True))
        steps = xp.clip(xp.diff(running, axis=-1), -reach, reach)
        rest = xp.prod(xp.multiply(factors, xp.pow(0.5, steps)), axis=-1)
        total = xp.clip(xp.sum(steps, axis=-1), -2 * reach, 2 * reach)
        half = xp.floor(xp.multiply(total, 0.5))
        rest = xp.multiply(rest, xp.pow(2.0, half))
        return xp.multiply(rest, xp.pow(2.0, xp.subtract(total, half)))
