"""The Fourier transform extension."""

from __future__ import annotations

import torch

from ...._core.types import Native, Norm, Size
from ..backend import as_default_floating, backend, declare
from .keywords import take_keywords

ONE_AXIS = "fft hfft ifft ihfft irfft rfft"
_axis_by_axis = declare.default("_transform_axes")
_MAX_AXES, _MAX_ON_MPS = 7, 4  # for one transform, in MKL and on an Apple GPU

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
    return own(_fitted(x, n, axis, name in ("hfft", "irfft")), n, axis, norm)


@declare.kernel
def _shift(x: Native, axes: tuple[int, ...], direction: int) -> Native:
    own = torch.fft.fftshift if direction > 0 else torch.fft.ifftshift
    return own(x, axes) if axes else x.clone()


@declare.kernel
def _transform_axes(
    name: str, x: Native, sizes: tuple[Size, ...], axes: tuple[int, ...], norm: Norm
) -> Native:
    if not x.numel() or len(axes) > (_MAX_AXES if backend.has_float64(x.device) else _MAX_ON_MPS):
        return _axis_by_axis(name, x, sizes, axes, norm)
    for n, axis in zip(sizes, axes, strict=True):
        x = _fitted(x, n, axis, name == "irfftn" and axis == axes[-1])
    return getattr(torch.fft, name)(x, sizes, axes, norm)


declare.convert(f"{ONE_AXIS} fftn ifftn irfftn rfftn", x=as_default_floating)
take_keywords(ONE_AXIS, "n axis norm")
take_keywords("fftn fftshift ifftn ifftshift irfftn rfftn")
