"""The Fourier transform extension on NumPy. A function not defined here is NumPy's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._core.naming import named
from ..._core.types import Device, DType, Native, Norm
from ..._formulas.fft import sizes_and_axes


def irfftn(
    x: Native,
    /,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = "backward",
    **kwargs: Any,
) -> Native:
    """The inverse of `rfftn`."""
    # NumPy takes a last size of -1 for the input's length, and so drops half of the input.
    return np.fft.irfftn(x, *sizes_and_axes("irfftn", np.shape(x), s, axes), norm, **kwargs)


def _frequencies(name: str) -> Callable[..., Native]:
    own = getattr(np.fft, name)

    def function(
        n: int, /, d: float = 1.0, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        result = own(n, d, device=device)
        return result if dtype is None else result.astype(dtype, copy=False)

    return named(name, function)


fftfreq = _frequencies("fftfreq")
rfftfreq = _frequencies("rfftfreq")


def _shift(name: str) -> Callable[..., Native]:
    own = getattr(np.fft, name)

    def function(x: Native, /, axes: int | Sequence[int] | None = None) -> Native:
        # NumPy fails on a 0-d array.
        return np.copy(x) if np.ndim(x) == 0 and not axes else own(x, axes)

    return named(name, function)


fftshift = _shift("fftshift")
ifftshift = _shift("ifftshift")
