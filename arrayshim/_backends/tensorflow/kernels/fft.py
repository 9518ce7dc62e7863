"""Fourier transforms."""

from __future__ import annotations

import tensorflow as tf

from ...._core.types import Native, Size
from ...._formulas.fourier import LastAxisTransforms
from ..backend import backend, declare
from ..support.shape import reshaped, sizes_of
from ..support.tensors import require


def _along_last_axis(name: str, x: Native, n: Size) -> Native:
    if type(n) is not int:  # a real transform of no points aborts the process
        x = require(n > 0, ValueError(f"{name}() needs at least one point."), x)
    if name in ("fft", "ifft"):
        return getattr(tf.signal, name)(x)
    result = getattr(tf.signal, name)(x, [n if type(n) is int else tf.cast(n, tf.int32)])
    return reshaped(result, (*sizes_of(x)[:-1], n // 2 + 1 if name == "rfft" else n))


declare.kernels(_transform=LastAxisTransforms(backend, _along_last_axis).transform)
