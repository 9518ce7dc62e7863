"""The Fourier transform extension on TensorFlow."""

from __future__ import annotations

import tensorflow as tf

from ..._core.types import Native
from ..._formulas.fft import FourierTransforms
from .backend import backend
from .shape import Size, reshaped, sizes_of
from .tensors import creating, on_tensors, require


class _Transforms(FourierTransforms):
    def transform(self, name: str, x: Native, n: Size) -> Native:
        if type(n) is not int:  # a real transform of no points aborts the process
            x = require(n > 0, ValueError(f"{name}() needs at least one point."), x)
        if name in ("fft", "ifft"):
            return getattr(tf.signal, name)(x)
        result = getattr(tf.signal, name)(x, [n if type(n) is int else tf.cast(n, tf.int32)])
        return reshaped(result, (*sizes_of(x)[:-1], n // 2 + 1 if name == "rfft" else n))


_transforms = _Transforms(backend)

fft = on_tensors(_transforms.fft)
fftn = on_tensors(_transforms.fftn)
fftshift = on_tensors(_transforms.fftshift)
hfft = on_tensors(_transforms.hfft)
ifft = on_tensors(_transforms.ifft)
ifftn = on_tensors(_transforms.ifftn)
ifftshift = on_tensors(_transforms.ifftshift)
ihfft = on_tensors(_transforms.ihfft)
irfft = on_tensors(_transforms.irfft)
irfftn = on_tensors(_transforms.irfftn)
rfft = on_tensors(_transforms.rfft)
rfftn = on_tensors(_transforms.rfftn)
fftfreq = creating(_transforms.fftfreq)
rfftfreq = creating(_transforms.rfftfreq)
