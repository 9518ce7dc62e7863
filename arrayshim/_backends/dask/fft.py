"""The Fourier transform extension. Transforms need one axis at a time in a single block."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from ..._core.types import (
    Device,
    DType,
    Native,
    Norm,
    Size,
)
from .backend import checked, declare, portable, xp
from .blocks import along_whole
from .chunks import (
    known,
)
from .keywords import dasks_keywords, passing


def _along(name: str) -> Callable[..., Native]:
    def function(
        x: Native, /, n: int | None = None, axis: int = -1, norm: Norm | None = "backward"
    ) -> Native:
        return getattr(checked.fft, name)(
            x, n=n, axis=axis, norm="backward" if norm is None else norm
        )

    return function


def _over(name: str) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm | None = "backward",
    ) -> Native:
        return getattr(checked.fft, name)(
            x, s=s, axes=axes, norm="backward" if norm is None else norm
        )

    return function


def _shifting(name: str) -> Callable[..., Native]:
    def function(x: Native, /, axes: int | Sequence[int] | None = None) -> Native:
        return getattr(checked.fft, name)(x, axes=axes)

    return function


def _in_chunks(name: str) -> Callable[..., Native]:
    def function(
        n: int,
        /,
        d: float = 1.0,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        chunks: object = "auto",
    ) -> Native:
        return passing(
            {"chunks": chunks}, getattr(checked.fft, name), n, d=d, dtype=dtype, device=device
        )

    return function


declare.overrides(
    **{name: _along(name) for name in ("fft", "hfft", "ifft", "ihfft", "irfft", "rfft")},
    **{name: _over(name) for name in ("fftn", "ifftn", "irfftn", "rfftn")},
    **{name: _shifting(name) for name in ("fftshift", "ifftshift")},
    **{name: _in_chunks(name) for name in ("fftfreq", "rfftfreq")},
)


@declare.kernel
def _transform(name: str, x: Native, n: Size, axis: int, norm: Norm) -> Native:
    own = getattr(np.fft, name)
    size = n // 2 + 1 if n is not None and name in ("ihfft", "rfft") else n
    kernel = functools.partial(own, n=n, axis=axis, norm=norm)
    return along_whole(kernel, x, {axis: size}, own(np.zeros(2, x.dtype)).dtype)


@declare.kernel
def _shift(x: Native, axes: tuple[int, ...], direction: int) -> Native:
    own = np.fft.fftshift if direction > 0 else np.fft.ifftshift
    for axis in axes:
        if (size := known(x.shape[axis])) is None:
            x = along_whole(functools.partial(own, axes=axis), x, {axis: None})
        else:
            x = xp.roll(x, direction * (size // 2), axis=axis)
    return x.copy()


@declare.kernel
def _frequencies(n: int, d: float, dtype: DType, device: Device | None, one_sided: bool) -> Native:
    cycles = xp.arange(n // 2 + 1 if one_sided else n, **dasks_keywords())
    if not one_sided:
        cycles = xp.where(xp.less(cycles, (n + 1) // 2), cycles, xp.subtract(cycles, n))
    return portable.cast(xp.multiply(cycles, 1.0 / (n * d)), dtype)
