"""The Fourier transform extension on PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..._core.naming import named
from ..._core.shapes import normalize_axes, normalize_axis
from ..._core.types import Native, Norm
from ..._formulas.fft import sizes_and_axes
from .backend import dtypes

_HALF = dtypes.half
_MAX_AXES = 7  # MKL's limit for one transform


def _transform(own: Callable[..., Native], x: Native, *args: Any, **kwargs: Any) -> Native:
    if x.dtype in _HALF:
        x = x.to(torch.float32)
    if x.numel() == 0 and not x.is_meta:  # MKL raises for an empty batch
        like = own(torch.empty(x.shape, dtype=x.dtype, device="meta"), *args)
        return torch.zeros(like.shape, dtype=like.dtype, device=x.device)
    return own(x, *args, **kwargs)


def _one_axis(name: str) -> Callable[..., Native]:
    own = getattr(torch.fft, name)

    def function(
        x: Native, /, n: int | None = None, axis: int = -1, norm: Norm = "backward", **kwargs: Any
    ) -> Native:
        has_defaults = n is None and axis == -1 and norm == "backward" and not kwargs
        if has_defaults and x.dtype not in _HALF and x.numel() > 1:
            return own(x)
        axis = normalize_axis(kwargs.pop("dim", axis), x.ndim)
        return _transform(own, x, n, axis, norm, **kwargs)

    return named(name, function)


fft = _one_axis("fft")
hfft = _one_axis("hfft")
ifft = _one_axis("ifft")
ihfft = _one_axis("ihfft")
irfft = _one_axis("irfft")
rfft = _one_axis("rfft")


def _several_axes(name: str) -> Callable[..., Native]:
    own = getattr(torch.fft, name)

    def function(
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
        **kwargs: Any,
    ) -> Native:
        s, axes = sizes_and_axes(name, x.shape, s, kwargs.pop("dim", axes))
        if len(axes) <= _MAX_AXES:
            return _transform(own, x, s, axes, norm, **kwargs)
        others = ifftn if name[0] == "i" else fftn
        if name == "irfftn":
            x = others(x, s=s[:-1], axes=axes[:-1], norm=norm)
            return _transform(own, x, s[-1:], axes[-1:], norm, **kwargs)
        x = _transform(own, x, s[-1:], axes[-1:], norm)
        return others(x, s=s[:-1], axes=axes[:-1], norm=norm, **kwargs)

    return named(name, function)


fftn = _several_axes("fftn")
ifftn = _several_axes("ifftn")
irfftn = _several_axes("irfftn")
rfftn = _several_axes("rfftn")


def _shift(name: str) -> Callable[..., Native]:
    own = getattr(torch.fft, name)

    def function(x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        dims = normalize_axes(axes, x.ndim)
        return own(x, dims) if dims else x.clone()

    return named(name, function)


fftshift = _shift("fftshift")
ifftshift = _shift("ifftshift")
