"""The Fourier transform extension on ndonnx: its real helpers. The rest is a declared gap."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from .._module import named, publish
from .._shapes import normalize_axes
from .._types import Device, DType, Native
from ._backend import FFT_GAP, backend
from ._gaps import refusals


def _frequencies(name: str) -> Callable[..., Native]:
    def function(
        n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        return backend.xp.asarray(getattr(np.fft, name)(n, d), dtype=dtype, device=device)

    return named(name, function)


fftfreq = _frequencies("fftfreq")
rfftfreq = _frequencies("rfftfreq")


def _shift(name: str, direction: int) -> Callable[..., Native]:
    def function(x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        axes, sizes = normalize_axes(axes, x.ndim), backend.sizes(x)
        shifts = tuple([sizes[axis] // 2 * direction for axis in axes])
        return backend.xp.roll(x, shifts, axis=axes)

    return named(name, function)


fftshift = _shift("fftshift", 1)
ifftshift = _shift("ifftshift", -1)

globals().update(refusals(FFT_GAP))
publish(globals(), extension="fft")
