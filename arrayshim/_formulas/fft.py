"""Fourier transforms."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from .._core.shapes import normalize_axes, normalize_axis, require_possible
from .._core.types import Device, DType, Native, Norm
from .portable import Portable

_OPPOSITE: dict[str, Norm] = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def sizes_and_axes(
    name: str, shape: Sequence[int], s: Sequence[int] | None, axes: Sequence[int] | None
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The `s` and `axes` of an n-dimensional transform, with None and -1 worked out."""
    if axes is None:
        axes = range(len(shape)) if s is None else range(-len(s), 0)
    axes = tuple([normalize_axis(axis, len(shape)) for axis in axes])
    if s is not None and len(s) != len(axes):
        raise ValueError(f"{name}() needs one size in `s` for each of its {len(axes)} axes.")
    whole = [shape[axis] for axis in axes]
    if name == "irfftn" and whole:
        whole[-1] = 2 * (whole[-1] - 1)
    if s is None:
        return tuple(whole), axes
    return tuple([w if n is None or n == -1 else n for w, n in zip(whole, s, strict=True)]), axes


def _opposite(norm: Norm) -> Norm:
    if norm not in _OPPOSITE:
        raise ValueError(f"`norm` must be 'backward', 'ortho' or 'forward', not {norm!r}.")
    return _OPPOSITE[norm]


def _require_points(function: str, n: int) -> int:
    if (n := operator.index(n)) < 1:
        raise ValueError(f"{function}() needs at least one point, not {n}.")
    require_possible(n)
    return n


class FourierTransforms(Portable):
    """The whole extension, for a subclass that supplies `transform`."""

    def transform(self, name: str, x: Native, n: int) -> Native:
        """The backend's "fft", "ifft", "rfft" or "irfft" of `n` points along the last axis.

        The inverses divide by `n`. `x` is not empty, and has the right dtype and length.
        """
        raise NotImplementedError

    def _prepared(self, name: str, x: Native) -> Native:
        dtypes = self.dtypes
        if name == "rfft" and x.dtype in dtypes.complex:
            raise TypeError("A real Fourier transform needs real input. Use fft() or fftn().")
        dtype = dtypes.complex_of(dtypes.floating(x.dtype))
        return self.cast(x, dtypes.real_of(dtype) if name == "rfft" else dtype)

    def _resized(self, x: Native, length: Any) -> Native:
        """Cut the last axis, or pad it with zeros."""
        *batch, size = self.backend.sizes(x)
        missing = length - size if isinstance(length - size, int) else length
        if not isinstance(missing, int) or missing > 0:
            zeros = self.xp.zeros((*batch, missing), dtype=x.dtype, device=self.backend.device(x))
            x = self.xp.concat([x, zeros], axis=-1)
        return self.backend.get_item(x, (*[slice(None)] * len(batch), slice(length)))

    def _along(self, name: str, x: Native, n: Any, axis: int, norm: Norm) -> Native:
        xp, backend = self.xp, self.backend
        is_inverse = name[0] == "i"
        divides_by_n = _opposite(norm) == ("forward" if is_inverse else "backward")
        axis = normalize_axis(axis, len(backend.shape(x)))
        x = xp.moveaxis(self._prepared(name, x), axis, -1)
        *batch, size = backend.sizes(x)
        if n is None:
            n = 2 * (size - 1) if name == "irfft" else size
        if not (backend.owns(n) and backend.is_lazy(n)):
            n = _require_points(name, n)
        length = n // 2 + 1 if name == "irfft" else n

        real = self.dtypes.real_of(x.dtype)
        if 0 in backend.shape(x):  # backends raise, or return uninitialised memory
            dtype = real if name == "irfft" else self.dtypes.complex_of(real)
            shape = (*batch, n // 2 + 1 if name == "rfft" else n)
            return xp.moveaxis(xp.zeros(shape, dtype=dtype, device=backend.device(x)), -1, axis)
        if length is not size and not (isinstance(length - size, int) and length == size):
            x = self._resized(x, length)
        result = self.transform(name, x, n)
        power = is_inverse - (0.5 if norm == "ortho" else divides_by_n)
        if power:
            count = float(n) if isinstance(n, int) else xp.astype(n, real)
            result = xp.multiply(result, count**power)
        return xp.moveaxis(result, -1, axis)

    def _over(
        self, name: str, x: Native, s: Sequence[int] | None, axes: Sequence[int] | None, norm: Norm
    ) -> Native:
        _opposite(norm)
        s, axes = sizes_and_axes(name, self.backend.sizes(x), s, axes)
        last = name.removesuffix("n")
        others = last.replace("r", "")
        if not axes:
            if last != others:
                raise ValueError(f"{name}() needs at least one axis.")
            return self._prepared(last, x)
        steps = [(others, n, axis) for n, axis in zip(s[:-1], axes[:-1], strict=True)]
        steps.append((last, s[-1], axes[-1]))
        # The real axis is the first to be transformed and the last to be restored.
        for step, n, axis in steps if name == "irfftn" else steps[::-1]:
            x = self._along(step, x, n, axis, norm)
        return x

    def fft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The discrete Fourier transform."""
        return self._along("fft", x, n, axis, norm)

    def ifft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The inverse of `fft`."""
        return self._along("ifft", x, n, axis, norm)

    def rfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The non-negative frequencies of a real signal."""
        return self._along("rfft", x, n, axis, norm)

    def irfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The inverse of `rfft`."""
        return self._along("irfft", x, n, axis, norm)

    def hfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The real spectrum of a Hermitian signal, given its first half."""
        return self._along("irfft", self.xp.conj(x), n, axis, _opposite(norm))

    def ihfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The inverse of `hfft`."""
        return self.xp.conj(self._along("rfft", x, n, axis, _opposite(norm)))

    def fftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`fft` over several axes."""
        return self._over("fftn", x, s, axes, norm)

    def ifftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`ifft` over several axes."""
        return self._over("ifftn", x, s, axes, norm)

    def rfftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`rfft` over several axes."""
        return self._over("rfftn", x, s, axes, norm)

    def irfftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`irfft` over several axes."""
        return self._over("irfftn", x, s, axes, norm)

    def _shifted(self, x: Native, axes: int | Sequence[int] | None, direction: int) -> Native:
        sizes = self.backend.sizes(x)
        axes = normalize_axes(axes, len(sizes))
        return self.xp.roll(x, tuple([direction * (sizes[axis] // 2) for axis in axes]), axis=axes)

    def fftshift(self, x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        """Move the zero frequency to the middle."""
        return self._shifted(x, axes, 1)

    def ifftshift(self, x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        """The inverse of `fftshift`."""
        return self._shifted(x, axes, -1)

    def _frequencies(self, cycles: Native, duration: float, dtype: DType | None) -> Native:
        xp, dtypes = self.xp, self.dtypes
        dtype = dtypes.default(float) if dtype is None else dtype
        if dtype not in dtypes.real_floating:
            raise ValueError(f"Frequencies need a real floating-point dtype, not {dtype}.")
        wide = xp.astype(cycles, dtypes.result_type(dtype, xp.float32))
        return self.cast(xp.divide(wide, duration), dtype)

    def fftfreq(
        self, n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """The frequencies of `fft`, for `n` samples that are `d` apart."""
        n = _require_points("fftfreq", n)
        cycles = self.xp.arange(-(n // 2), (n + 1) // 2, device=device)
        return self._frequencies(self.ifftshift(cycles), n * d, dtype)

    def rfftfreq(
        self, n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """The frequencies of `rfft`, for `n` samples that are `d` apart."""
        n = _require_points("rfftfreq", n)
        return self._frequencies(self.xp.arange(n // 2 + 1, device=device), n * d, dtype)
