"""The Fourier transform extension on MLX. Without complex128, it works in single precision."""

from __future__ import annotations

import mlx.core as mx

from ..._core.types import Native
from ..._formulas.fft import FourierTransforms
from .backend import backend


class _Transforms(FourierTransforms):
    def transform(self, name: str, x: Native, n: int) -> Native:
        return getattr(mx.fft, name)(x, n=n, axis=-1)


_transforms = _Transforms(backend)

fft = _transforms.fft
fftfreq = _transforms.fftfreq
fftn = _transforms.fftn
fftshift = _transforms.fftshift
hfft = _transforms.hfft
ifft = _transforms.ifft
ifftn = _transforms.ifftn
ifftshift = _transforms.ifftshift
ihfft = _transforms.ihfft
irfft = _transforms.irfft
irfftn = _transforms.irfftn
rfft = _transforms.rfft
rfftfreq = _transforms.rfftfreq
rfftn = _transforms.rfftn
