"""The Fourier transform extension on CuPy. A function not defined here is array-api-compat's."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import array_api_compat.cupy.fft as compat

from ..._core.naming import named
from ..._core.types import Device, DType, Native, Norm
from ..._formulas.fft import sizes_and_axes


def _n_dimensional(name: str) -> Callable[..., Native]:
    own = getattr(compat, name)

    def function(
        x: Native,
        /,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        sizes, axes = sizes_and_axes(name, x.shape, s, axes)
        # CuPy knows no size of -1, and skips resizing if `s == x.shape`, whatever the axes are.
        # A list never equals that tuple.
        return own(x, s=list(sizes), axes=axes, norm=norm)

    return named(name, function)


fftn = _n_dimensional("fftn")
ifftn = _n_dimensional("ifftn")
irfftn = _n_dimensional("irfftn")
rfftn = _n_dimensional("rfftn")


def _frequencies(name: str) -> Callable[..., Native]:
    own = getattr(compat, name)

    def function(
        n: int, /, d: float = 1.0, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        return own(n, d=d, dtype=dtype)  # array-api-compat refuses a GPU as `device`

    return named(name, function)


fftfreq = _frequencies("fftfreq")
rfftfreq = _frequencies("rfftfreq")
