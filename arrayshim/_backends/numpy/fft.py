"""The Fourier transform extension on NumPy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._core.shapes import sizes_and_axes
from ..._core.types import Device, DType, Native, Norm
from .backend import checked, declare

declare.native(np.fft, "fft fftn hfft ifft ifftn ihfft irfft rfft rfftn")


@declare.override
def irfftn(
    x: Native,
    /,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = "backward",
    **kwargs: Any,
) -> Native:
    # NumPy takes a last size of -1 for the input's length, and so drops half of the input.
    return np.fft.irfftn(x, *sizes_and_axes("irfftn", np.shape(x), s, axes), norm, **kwargs)


def _frequencies(name: str) -> Callable[..., Native]:
    own = getattr(np.fft, name)

    def function(
        n: int, /, d: float = 1.0, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        if dtype is None and type(n) is int and n > 0:
            return own(n, d, device=device)
        return getattr(checked.fft, name)(n, d=d, dtype=dtype, device=device)

    return function


declare.overrides(fftfreq=_frequencies("fftfreq"), rfftfreq=_frequencies("rfftfreq"))


def _shift(name: str) -> Callable[..., Native]:
    own = getattr(np.fft, name)

    def function(x: Native, /, axes: int | Sequence[int] | None = None) -> Native:
        # NumPy fails on a 0-d array.
        return np.copy(x) if np.ndim(x) == 0 and not axes else own(x, axes)

    return function


declare.diagnose("fftshift ifftshift")
declare.overrides(fftshift=_shift("fftshift"), ifftshift=_shift("ifftshift"))
