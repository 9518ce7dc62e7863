"""The Fourier transform extension. JAX takes its options by position too, and `norm=None`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Integral

import jax.numpy as jnp

from ...._core.shapes import require_possible, sizes_and_axes
from ...._core.types import Native, Norm
from ..backend import declare, possible

declare.native(jnp.fft, "fftshift ifftshift")


def _scaling(norm: Norm) -> Norm | None:
    return None if norm == "backward" else norm  # told the default by name, JAX multiplies by 1


def _several_axes(name: str) -> Callable[..., Native]:
    own = getattr(jnp.fft, name)

    def function(
        x: Native,
        /,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        sizes, chosen = sizes_and_axes(name, x.shape, s, axes)  # JAX refuses a size of -1
        require_possible(sizes)
        if not chosen and name in ("fftn", "ifftn"):  # JAX fails on a 0-d array
            return x
        return own(x, None if s is None else sizes, chosen, _scaling(norm))

    return function


declare.overrides(**{name: _several_axes(name) for name in ("fftn", "ifftn", "irfftn", "rfftn")})
declare.native(jnp.fft, "fft hfft ifft ihfft irfft rfft")
declare.convert("fft hfft ifft ihfft irfft rfft", n=possible, norm=_scaling)
# JAX gives an empty array.
declare.native(
    jnp.fft, "fftfreq rfftfreq", "d", unless=lambda n, **_: isinstance(n, Integral) and n < 0
)
declare.convert("fftfreq rfftfreq", n=possible)
