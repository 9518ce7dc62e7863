"""The Fourier transform extension. Transforms need one axis at a time in a single block."""

from __future__ import annotations

import functools

import numpy as np

from ...._assembly.own_arguments import own_keywords
from ...._core.types import Device, DType, Native, Norm, Size
from ..backend import declare, portable, xp
from ..support.blocks import along_whole
from ..support.chunks import known

declare.own_arguments("fft hfft ifft ihfft irfft rfft", "n axis norm")
declare.own_arguments("fftn ifftn irfftn rfftn", "s axes norm")
declare.own_arguments("fftshift ifftshift", "axes")
declare.own_arguments("fftfreq rfftfreq", "d", to_kernels=True)


@declare.kernel
def _transform(name: str, x: Native, n: Size, axis: int, norm: Norm) -> Native:
    own = getattr(np.fft, name)
    size = n // 2 + 1 if n is not None and name in ("ihfft", "rfft") else n
    kernel = functools.partial(own, n=n, axis=axis, norm=norm)
    return along_whole(kernel, x, {axis: size}, own(np.zeros(2, x.dtype)).dtype)


@declare.kernel
def _shift(x: Native, axes: tuple[int, ...], direction: int) -> Native:
    own = np.fft.fftshift if direction > 0 else np.fft.ifftshift
    for axis in axes:
        if (size := known(x.shape[axis])) is None:
            x = along_whole(functools.partial(own, axes=axis), x, {axis: None})
        else:
            x = xp.roll(x, direction * (size // 2), axis=axis)
    return x.copy()


@declare.kernel
def _frequencies(n: int, d: float, dtype: DType, device: Device | None, one_sided: bool) -> Native:
    cycles = xp.arange(n // 2 + 1 if one_sided else n, **own_keywords())
    if not one_sided:
        cycles = xp.where(xp.less(cycles, (n + 1) // 2), cycles, xp.subtract(cycles, n))
    return portable.cast(xp.multiply(cycles, 1.0 / (n * d)), dtype)
