"""Arrays that threads share. MLX evaluates pending work only on the thread that queued it."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable

import mlx.core as mx

from ..._core.types import Native

_HOME_THREAD, _HOME_STREAM = threading.current_thread(), mx.default_stream(mx.default_device())


def _evaluated(*arrays: Native) -> bool:
    """False if work on them is pending in another thread."""
    try:
        mx.eval(*arrays)
    except RuntimeError as error:
        if "current thread" not in str(error):
            raise
        return False
    return True


def settled(x: Native) -> Native:
    with contextlib.suppress(ValueError):  # a transform is tracing
        mx.async_eval(x)
    return x


def change(x: Native, operands: Callable[[], list[Native]], write: Callable[[], Native]) -> Native:
    """Leave no work on `x` pending, unless in the thread that loaded the namespace."""
    if threading.current_thread() is _HOME_THREAD:
        return write()
    try:
        are_ready = [_evaluated(one) for one in (x, *operands())]
    except ValueError:  # a compiler is tracing
        return write()
    if all(are_ready):
        mx.eval(result := write())
        return result
    with mx.stream(_HOME_STREAM):
        return write()
