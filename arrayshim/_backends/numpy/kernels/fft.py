"""The Fourier transform extension on NumPy."""

from __future__ import annotations

import numpy as np

from ..backend import declare

declare.native(np.fft, "fft fftn hfft ifft ifftn ihfft irfft rfft rfftn")
# NumPy takes a last size of -1 for the input's length, and so drops half of the input.
declare.native(np.fft, "irfftn", "s axes norm", unless=lambda x, s=None, **_: s is not None)
declare.native(
    np.fft,
    "fftfreq rfftfreq",
    "d",
    unless=lambda n, **options: "dtype" in options or type(n) is not int or n < 1,
)
# NumPy fails on a 0-d array.
declare.native(np.fft, "fftshift ifftshift", "axes", unless=lambda x, **_: not np.ndim(x))
