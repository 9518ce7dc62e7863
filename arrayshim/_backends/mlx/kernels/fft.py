"""The Fourier transforms. Without complex128, they work in single precision."""

from __future__ import annotations

import mlx.core as mx

from ...._core.types import Native
from ...._formulas.fourier import LastAxisTransforms
from ..backend import backend, declare


def _along_last_axis(name: str, x: Native, n: int) -> Native:
    return getattr(mx.fft, name)(x, n=n, axis=-1)


declare.kernels(_transform=LastAxisTransforms(backend, _along_last_axis).transform)
