"""The Fourier transform extension."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import array_api_compat.cupy.fft as compat

from ..._core.shapes import sizes_and_axes
from ..._core.types import Device, DType, Native, Norm
from .backend import declare

declare.native(compat, "fft fftshift hfft ifft ifftshift ihfft irfft rfft")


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

    return function


def _frequencies(name: str) -> Callable[..., Native]:
    own = getattr(compat, name)

    def function(
        n: int, /, d: float = 1.0, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        return own(n, d=d, dtype=dtype)  # array-api-compat refuses a GPU as `device`

    return function


declare.overrides(
    **{name: _n_dimensional(name) for name in ("fftn", "ifftn", "irfftn", "rfftn")},
    **{name: _frequencies(name) for name in ("fftfreq", "rfftfreq")},
)
