"""The Fourier transform extension on Dask. Transforms need one axis at a time in a single block."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from ..._core.naming import named
from ..._core.shapes import as_shape, normalize_axes, normalize_axis
from ..._core.types import Device, DType, Native, Norm
from .backend import as_dask, backend
from .blocks import along_whole
from .chunks import known

_xp = backend.xp


def _transform(name: str) -> Callable[..., Native]:
    own = getattr(np.fft, name)

    def function(
        x: Native, /, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        x = as_dask(x)
        axis = normalize_axis(axis, x.ndim)
        size = known(x.shape[axis]) if n is None else n
        if n is None and size is not None and name in ("hfft", "irfft"):
            size = 2 * (size - 1)
        if size is not None and size < 1:
            raise ValueError(f"{name}() needs at least one point, not {size}.")
        if size is not None and name in ("ihfft", "rfft"):
            size = size // 2 + 1
        dtype = own(np.zeros(2, x.dtype), norm=norm).dtype
        return along_whole(
            functools.partial(own, n=n, axis=axis, norm=norm), x, {axis: size}, dtype
        )

    return named(name, function)


fft = _transform("fft")
hfft = _transform("hfft")
ifft = _transform("ifft")
ihfft = _transform("ihfft")
irfft = _transform("irfft")
rfft = _transform("rfft")


def _by_axis(
    name: str, on_last: Callable[..., Native], on_others: Callable[..., Native]
) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        x = as_dask(x).copy()
        if axes is None:
            axes = range(-(x.ndim if s is None else len(s)), 0)
        if s is not None and len(s) != len(axes):
            raise ValueError(f"{name}() needs one size in `s` for each of its {len(axes)} axes.")
        sizes = [None] * len(axes) if s is None else [None if n == -1 else n for n in s]
        steps = [(on_last if i == len(axes) - 1 else on_others, i) for i in range(len(axes))]
        # The step that takes or gives real values has to be the first or the last.
        for transform, i in steps if on_last is irfft else steps[::-1]:
            x = transform(x, n=sizes[i], axis=axes[i], norm=norm)
        return x

    return named(name, function)


fftn = _by_axis("fftn", fft, fft)
ifftn = _by_axis("ifftn", ifft, ifft)
irfftn = _by_axis("irfftn", irfft, ifft)
rfftn = _by_axis("rfftn", rfft, fft)


def _frequencies(name: str) -> Callable[..., Native]:
    def function(
        n: int,
        /,
        d: float = 1.0,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        chunks: object = "auto",
    ) -> Native:
        (n,) = as_shape(n)
        steps = _xp.arange(n if name == "fftfreq" else n // 2 + 1, device=device, chunks=chunks)
        if name == "fftfreq":
            steps = _xp.where(_xp.less(steps, (n + 1) // 2), steps, _xp.subtract(steps, n))
        return _xp.asarray(_xp.multiply(steps, 1.0 / (n * d)), dtype=dtype)

    return named(name, function)


fftfreq = _frequencies("fftfreq")
rfftfreq = _frequencies("rfftfreq")


def _shift(name: str, direction: int) -> Callable[..., Native]:
    def function(x: Native, /, axes: int | Sequence[int] | None = None) -> Native:
        x = as_dask(x).copy()
        for axis in normalize_axes(axes, x.ndim):
            if (size := known(x.shape[axis])) is None:
                x = along_whole(
                    functools.partial(getattr(np.fft, name), axes=axis), x, {axis: None}
                )
            else:
                x = _xp.roll(x, direction * (size // 2), axis=axis)
        return x

    return named(name, function)


fftshift = _shift("fftshift", 1)
ifftshift = _shift("ifftshift", -1)
