"""The Fourier transform extension on ndonnx: its real helpers. The rest is a declared gap."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..._core.naming import named
from ..._core.shapes import normalize_axes
from ..._core.types import Device, DType, Native
from .backend import backend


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
