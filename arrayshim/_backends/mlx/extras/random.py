"""`arrayshim.random` on MLX, whose own Threefry counts in another order."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._assembly.host_draws import declare_host_draws
from ...._core.types import DType, Native
from ..backend import backend
from .declared import declare


def _words_of(key: Native) -> list[int] | None:
    return key.tolist() if mx.default_device().type == mx.cpu and backend.can_read(key) else None


def _filled(shape: tuple[int, ...], dtype: DType, write: Callable[[Any], None]) -> Native:
    write(memory := bytearray(math.prod(shape) * dtype.size))
    view: Any = memoryview(memory).cast("f" if dtype == mx.float32 else "I")
    words = mx.array(view)
    return (words if dtype.size == 4 else words.view(dtype)).reshape(shape)


declare_host_draws(declare, mx, _words_of, _filled)
