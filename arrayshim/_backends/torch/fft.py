"""The Fourier transform extension.

Most calls go straight to PyTorch, which transforms real input without making it complex first.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from ..._core.shapes import sizes_and_axes
from ..._core.types import Native, Norm, Size
from .backend import EVERY, as_default_floating, backend, declare, dtypes
from .keywords import Function, quick, with_own_keywords

_DIRECT = EVERY - dtypes.half
_MAX_AXES, _MAX_AXES_ON_MPS = 7, 4  # for one transform, in MKL and on an Apple GPU

declare.native(torch.fft, "fftfreq rfftfreq")


def _fitted(x: Native, n: Size, axis: int, is_half: bool) -> Native:
    """Pad and cut an axis of symbolic size. PyTorch would tie the trace to doing just one."""
    if n is None or type(x.shape[axis]) is int:
        return x
    length = n // 2 + 1 if is_half else n
    padding = [0, 0] * (x.ndim - 1 - axis % x.ndim) + [0, length]
    return torch.nn.functional.pad(x, padding).narrow(axis, 0, length)


@declare.kernel
def _transform(name: str, x: Native, n: Size, axis: int, norm: Norm) -> Native:
    own = getattr(torch.fft, name)
    if x.numel() == 0 and not x.is_meta:  # MKL raises for an empty batch
        like = own(torch.empty(x.shape, dtype=x.dtype, device="meta"), n, axis, norm)
        return torch.zeros(like.shape, dtype=like.dtype, device=x.device)
    return own(x, n, axis, norm)


@declare.kernel
def _shift(x: Native, axes: tuple[int, ...], direction: int) -> Native:
    own = torch.fft.fftshift if direction > 0 else torch.fft.ifftshift
    return own(x, axes) if axes else x.clone()


@quick
def fftshift(x: Native, /, *, axes: Any = None) -> Native | None:
    return torch.fft.fftshift(x) if axes is None and x.ndim else None


@quick
def ifftshift(x: Native, /, *, axes: Any = None) -> Native | None:
    return torch.fft.ifftshift(x) if axes is None and x.ndim else None


def _one_axis(name: str) -> Function:
    own, general = getattr(torch.fft, name), with_own_keywords(name)

    def function(
        x: Native, /, n: int | None = None, axis: int = -1, norm: Norm = "backward", **kwargs: Any
    ) -> Native:
        if not kwargs and x.dtype in _DIRECT and x.numel() > 1:
            has_defaults = n is None and axis == -1 and norm == "backward"
            if has_defaults:
                return own(x)
            return own(_fitted(x, n, axis, name in ("hfft", "irfft")), n, axis, norm)
        x = as_default_floating(x)
        return general(x, n=n, axis=axis, norm=norm or "backward", **kwargs)

    return function


def _several_axes(name: str) -> Function:
    own, general = getattr(torch.fft, name), with_own_keywords(name)

    def function(
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
        **kwargs: Any,
    ) -> Native:
        if not kwargs and x.dtype in _DIRECT and x.numel() > 1:
            sizes, dims = sizes_and_axes(name, x.shape, s, axes)
            if 0 < len(dims) <= (_MAX_AXES if backend.has_float64(x.device) else _MAX_AXES_ON_MPS):
                if s is not None and type(x.numel()) is not int:
                    for n, axis in zip(sizes, dims, strict=True):
                        x = _fitted(x, n, axis, name == "irfftn" and axis == dims[-1])
                return own(x, sizes, dims, norm)
        x = as_default_floating(x)
        return general(x, s=s, axes=axes, norm=norm or "backward", **kwargs)

    return function


declare.overrides(
    **{name: _one_axis(name) for name in ("fft", "hfft", "ifft", "ihfft", "irfft", "rfft")},
    **{name: _several_axes(name) for name in ("fftn", "ifftn", "irfftn", "rfftn")},
)
