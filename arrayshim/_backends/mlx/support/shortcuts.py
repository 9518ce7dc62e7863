"""What a wrapped array can leave to MLX's own indexing, which checks no bounds."""

from __future__ import annotations

import contextlib
from typing import Any

import mlx.core as mx

from ...._core.shortcuts import Shortcuts
from ...._core.types import Native
from .guards import FEW
from .tracing import buffer_size, is_shapeless

_FEW_INDICES = 64


def _fit(indices: Native, size: int) -> bool:
    """Whether they are few, evaluated, and within an axis of this size."""
    is_signed = indices.dtype == mx.int64 or indices.dtype == mx.int32
    if is_signed and indices.ndim == 1 and 0 < indices.size <= _FEW_INDICES:
        with contextlib.suppress(ValueError):
            buffer_size(indices)
            return -size <= min(numbers := indices.tolist()) and max(numbers) < size
    return False


class MlxShortcuts(Shortcuts):
    def read(self, x: Native, key: Any) -> Native:
        """One element or a few rows, which are copies. Any view has to be linked."""
        shape = x.shape
        if len(key) == 1 and type(key[0]) is mx.array:
            is_plain = shape and 0 < x.size * _FEW_INDICES <= FEW and _fit(key[0], shape[0])
            if is_plain and not is_shapeless():
                return mx.take(x, mx.stop_gradient(key[0]), axis=0)
        if len(key) != len(shape):
            return NotImplemented
        for index, size in zip(key, shape, strict=True):
            if type(index) is not int or not -size <= index < size:
                return NotImplemented
        return x[key] if key and not is_shapeless() else NotImplemented
