"""The Fourier transform extension on JAX. A function not defined here is JAX's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import jax.numpy as jnp

from ..._core.naming import named
from ..._core.shapes import require_possible
from ..._core.types import Native, Norm
from ..._formulas.fft import sizes_and_axes


def _scaling(norm: Norm) -> Norm | None:
    return None if norm == "backward" else norm  # told the default by name, JAX multiplies by 1


def _one_axis(name: str) -> Callable[..., Native]:
    own = getattr(jnp.fft, name)

    def function(
        x: Native, /, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        require_possible(n)
        return own(x, n, axis, _scaling(norm))

    return named(name, function)


fft = _one_axis("fft")
hfft = _one_axis("hfft")
ifft = _one_axis("ifft")
ihfft = _one_axis("ihfft")
irfft = _one_axis("irfft")
rfft = _one_axis("rfft")


def _several_axes(name: str) -> Callable[..., Native]:
    own = getattr(jnp.fft, name)

    def function(
        x: Native,
        /,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        s, axes = sizes_and_axes(name, x.shape, s, axes)  # JAX refuses a size of -1
        require_possible(s)
        if not axes and name in ("fftn", "ifftn"):  # JAX fails on a 0-d array
            return x
        return own(x, s, axes, _scaling(norm))

    return named(name, function)


fftn = _several_axes("fftn")
ifftn = _several_axes("ifftn")
irfftn = _several_axes("irfftn")
rfftn = _several_axes("rfftn")
