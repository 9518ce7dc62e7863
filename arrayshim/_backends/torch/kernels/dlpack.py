"""Importing through DLPack. PyTorch aborts the process on a negative stride, so we look first."""

from __future__ import annotations

import contextlib
from typing import Any

import torch

from ...._core.capsules import has_negative_stride
from ...._core.types import Native


class ReversedError(BufferError):
    """An export has a negative stride."""


def is_capsule(x: Any) -> bool:
    return type(x).__name__ == "PyCapsule"


def _running_forwards(capsule: Any) -> Any:
    if has_negative_stride(capsule):
        raise ReversedError("A reversed array cannot be shared with a tensor. Copy it first.")
    return capsule


class _Inspected:
    def __init__(self, producer: Any, copy: bool | None) -> None:
        self._producer, self._copy = producer, copy

    def __dlpack_device__(self) -> Any:
        return self._producer.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        if self._copy is False:
            with contextlib.suppress(TypeError):  # an older producer, which never copies
                return _running_forwards(self._producer.__dlpack__(**{**options, "copy": False}))
        return _running_forwards(self._producer.__dlpack__(**options))


def shared(x: Any, copy: bool | None = None) -> Native:
    """A tensor on the memory of a producer or a capsule."""
    return torch.from_dlpack(_running_forwards(x) if is_capsule(x) else _Inspected(x, copy))
