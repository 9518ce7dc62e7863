"""The Fourier transform extension."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import array_api_compat.cupy.fft as compat

from ...._core.shapes import sizes_and_axes
from ...._core.types import Native, Norm
from ..backend import declare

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


declare.overrides(**{name: _n_dimensional(name) for name in ("fftn", "ifftn", "irfftn", "rfftn")})
declare.own_arguments("fftfreq rfftfreq", "d")  # array-api-compat's refuse a GPU as `device`
