"""The Fourier kernel, for a library that has only four plain transforms along the last axis."""

from __future__ import annotations

from collections.abc import Callable

from .._core.backend import Backend
from .._core.types import Native, Norm, Size
from .portable import Portable

_OPPOSITE: dict[str, Norm] = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


class LastAxisTransforms(Portable):
    def __init__(self, backend: Backend, own: Callable[[str, Native, Size], Native]) -> None:
        """`own(name, x, n)` is "fft", "ifft", "rfft" or "irfft", of which the inverses divide by n.

        Its `x` is not empty, and has the right dtype and length.
        """
        super().__init__(backend)
        self.own = own

    def resized(self, x: Native, length: Size) -> Native:
        """Cut the last axis, or pad it with zeros."""
        *batch, size = self.backend.sizes(x)
        missing = length - size if isinstance(length - size, int) else length
        if not isinstance(missing, int) or missing > 0:
            zeros = self.xp.zeros((*batch, missing), dtype=x.dtype, device=self.backend.device(x))
            x = self.xp.concat([x, zeros], axis=-1)
        return self.part(x, len(batch), slice(length))

    def transform(self, name: str, x: Native, n: Size, axis: int, norm: Norm) -> Native:
        xp = self.xp
        if name == "hfft":
            return self.transform("irfft", xp.conj(x), n, axis, _OPPOSITE[norm])
        if name == "ihfft":
            return xp.conj(self.transform("rfft", x, n, axis, _OPPOSITE[norm]))
        if axis != x.ndim - 1:
            result = self.transform(name, xp.moveaxis(x, axis, -1), n, x.ndim - 1, norm)
            return xp.moveaxis(result, -1, axis)

        *batch, size = self.backend.sizes(x)
        real = self.dtypes.real_of(x.dtype)
        if 0 in self.backend.shape(x):  # libraries raise, or return uninitialised memory
            dtype = real if name == "irfft" else self.dtypes.complex_of(real)
            shape = (*batch, n // 2 + 1 if name == "rfft" else n)
            return xp.zeros(shape, dtype=dtype, device=self.backend.device(x))
        length = n // 2 + 1 if name == "irfft" else n
        if not (isinstance(length - size, int) and length == size):
            x = self.resized(x, length)
        result = self.own(name, x, n)
        is_inverse = name[0] == "i"
        divides_by_n = norm == ("backward" if is_inverse else "forward")
        if power := is_inverse - (0.5 if norm == "ortho" else divides_by_n):
            count = float(n) if isinstance(n, int) else xp.astype(n, real)
            result = xp.multiply(result, count**power)
        return result
