"""The Fourier transform extension."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from .._core.shapes import normalize_axes, normalize_axis, sizes_and_axes
from .._core.types import Device, DType, Native, Norm, Size
from .definition import Chapter, X, define, kernel, primitive, require_choice

_OF_REALS, _TO_REALS = ("rfft", "ihfft", "rfftn"), ("irfft", "hfft")


class Fourier(Chapter, name="fft"):
    def prepared(self, name: str, x: Native, norm: Norm) -> Native:
        """`x` in the dtype that a transform computes in."""
        dtypes, x = self.dtypes, self.array(x)
        require_choice("norm", norm, "backward", "ortho", "forward", None)  # NumPy's default
        if name in _OF_REALS and x.dtype in dtypes.complex:
            raise TypeError("A real Fourier transform needs real input. Use fft() or fftn().")
        dtype = dtypes.complex_of(self.floating_dtype(x.dtype, x))
        may_stay_real = self.backend.transforms_reals and x.dtype not in dtypes.complex
        return self.cast(x, dtypes.real_of(dtype) if name in _OF_REALS or may_stay_real else dtype)

    def points(self, n: Any, dtype: DType) -> Size:
        if type(n := self.backend.as_size(n)) is int and n < 1:
            raise ValueError(f"It needs at least one point, not {n}.")
        self.backend.require_room((n,), dtype)
        return n

    def along(self, name: str, x: Native, n: int | None, axis: int, norm: Norm) -> Native:
        x = self.prepared(name, x, norm)
        axis = normalize_axis(axis, x.ndim)
        if n is None and (size := self.sizes(x)[axis]) is not None:
            n = 2 * (size - 1) if name in _TO_REALS else size
        return self._transform(name, x, None if n is None else self.points(n, x.dtype), axis, norm)

    @primitive("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    def _transform(self, name: str, x: Native, n: Size, axis: int, norm: Norm) -> Native:
        """One of those six, of `n` points. That is None if `Backend.sizes` cannot tell."""

    def over(
        self, name: str, x: Native, s: Sequence[int] | None, axes: Sequence[int] | None, norm: Norm
    ) -> Native:
        x = self.prepared(name, x, norm)
        sizes, axes = sizes_and_axes(name, self.sizes(x), s, axes)
        if not axes and "r" in name:
            raise ValueError("It needs at least one axis.")
        points = tuple([None if n is None else self.points(n, x.dtype) for n in sizes])
        if not axes:
            return self.xp.astype(x, self.dtypes.complex_of(x.dtype))
        return self._transform_axes(name, x, points, axes, norm)

    @kernel
    def _transform_axes(
        self, name: str, x: Native, sizes: tuple[Size, ...], axes: tuple[int, ...], norm: Norm
    ) -> Native:
        """One of "fftn", "ifftn", "rfftn" and "irfftn", over at least one axis."""
        last = name.removesuffix("n")
        names = [last.replace("r", "")] * (len(axes) - 1) + [last]
        steps = list(zip(names, sizes, axes, strict=True))
        # The real axis is the first to be transformed and the last to be restored.
        for step, n, axis in steps if name == "irfftn" else steps[::-1]:
            x = getattr(self.xp.fft, step)(x, n=n, axis=axis, norm=norm)
        return x

    @define(X, accepts="complex floating", result="complex")
    def fft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The discrete Fourier transform along an axis, cut or padded with zeros to `n` points."""
        return self.along("fft", x, n, axis, norm)

    @define(X, accepts="complex floating", result="complex")
    def ifft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The inverse of `fft`, of a spectrum cut or padded with zeros to `n` points."""
        return self.along("ifft", x, n, axis, norm)

    @define(X, accepts="real floating", result="complex")
    def rfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The first `n // 2 + 1` terms of the `fft` of a real signal. The rest mirror them."""
        return self.along("rfft", x, n, axis, norm)

    @define(X, accepts="complex floating", result="real")
    def irfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The real signal of `n` points that has this `rfft`.

        For m terms, `n` defaults to 2m - 2.
        """
        return self.along("irfft", x, n, axis, norm)

    @define(X, accepts="complex floating", result="real")
    def hfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The real `fft` of a Hermitian signal of `n` points, given its first m terms.

        `n` defaults to 2m - 2.
        """
        return self.along("hfft", x, n, axis, norm)

    @define(X, accepts="real floating", result="complex")
    def ihfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The inverse of `hfft`: the first `n // 2 + 1` terms of the `ifft` of a real spectrum."""
        return self.along("ihfft", x, n, axis, norm)

    @define(X, accepts="complex floating", result="complex")
    def fftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`fft` along each of `axes`, or all, with the numbers of points in `s`.

        A number of -1 keeps the size of its axis. Given only `s`, the axes are the last ones.
        """
        return self.over("fftn", x, s, axes, norm)

    @define(X, accepts="complex floating", result="complex")
    def ifftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """The inverse of `fftn`, with `s` and `axes` as in that function."""
        return self.over("ifftn", x, s, axes, norm)

    @define(X, accepts="real floating", result="complex")
    def rfftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`rfft` along the last of `axes`, and `fft` along the others. `s` is as in `fftn`."""
        return self.over("rfftn", x, s, axes, norm)

    @define(X, accepts="complex floating", result="real")
    def irfftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """The inverse of `rfftn`, with the sizes `s` along `axes`.

        For m terms along the last of these, its size defaults to 2m - 2, as it does given -1.
        """
        return self.over("irfftn", x, s, axes, norm)

    # Frequencies

    def shifted(self, x: Native, axes: int | Sequence[int] | None, direction: int) -> Native:
        x = self.array(x)
        return self._shift(x, normalize_axes(axes, x.ndim), direction)

    @kernel
    def _shift(self, x: Native, axes: tuple[int, ...], direction: int) -> Native:
        """Roll each axis by half its size, forwards for a direction of 1 and backwards for -1."""
        sizes = self.sizes(x)
        return self.xp.roll(x, tuple([sizes[axis] // 2 * direction for axis in axes]), axis=axes)

    @define(X, accepts="floating", result="same")
    def fftshift(self, x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        """A spectrum with its zero frequency moved to the middle of `axes`, or of all."""
        return self.shifted(x, axes, 1)

    @define(X, accepts="floating", result="same")
    def ifftshift(self, x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        """The inverse of `fftshift` along `axes`, or all."""
        return self.shifted(x, axes, -1)

    def frequencies(
        self, n: int, d: float, dtype: DType | None, device: Device | None, one_sided: bool
    ) -> Native:
        dtype = self.dtypes.default(float) if dtype is None else self.dtypes.requested(dtype)
        if dtype not in self.dtypes.real_floating:
            raise TypeError(f"Frequencies need a real floating-point dtype, not {dtype}.")
        with self.backend.placed(device):
            return self._frequencies(
                self.points(operator.index(n), dtype), d, dtype, device, one_sided
            )

    @kernel
    def _frequencies(
        self, n: int, d: float, dtype: DType, device: Device | None, one_sided: bool
    ) -> Native:
        xp = self.xp
        cycles = xp.arange(n // 2 + 1 if one_sided else n, device=device)
        if not one_sided:
            cycles = xp.where(xp.less(cycles, (n + 1) // 2), cycles, xp.subtract(cycles, n))
        wide = xp.astype(cycles, self.dtypes.result_type(dtype, xp.float32))
        return self.cast(xp.divide(wide, n * d), dtype)

    @define((), accepts="real floating", result="requested")
    def fftfreq(
        self, n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """The frequency of each term of `fft`, for `n` samples that are `d` apart.

        The dtype is real floating.
        """
        return self.frequencies(n, d, dtype, device, one_sided=False)

    @define((), accepts="real floating", result="requested")
    def rfftfreq(
        self, n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """The frequency of each term of `rfft`, for `n` samples that are `d` apart.

        The dtype is real floating.
        """
        return self.frequencies(n, d, dtype, device, one_sided=True)
