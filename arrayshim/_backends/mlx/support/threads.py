"""Arrays that threads share. MLX evaluates pending work only on the thread that queued it."""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Callable

import mlx.core as mx

from ...._core.types import Native
from .tracing import is_inside_transform

_HOME_THREAD, _HOME_STREAM = threading.current_thread(), mx.default_stream(mx.default_device())
_MOST_WRITES = 256
_writes: collections.Counter[int] = collections.Counter()  # by the id of an array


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
    if isinstance(x, mx.array) and not is_inside_transform():
        mx.async_eval(x)
    return x


def _with_short_graph(x: Native) -> Native:
    """Each write adds a step to the graph of `x`, which a long loop must not go on holding."""
    if len(_writes) > _MOST_WRITES:
        _writes.clear()
    _writes[id(x)] += 1
    if _writes[id(x)] % _MOST_WRITES == 0:
        with contextlib.suppress(RuntimeError):  # another thread has work pending on it
            settled(x)
    return x


def change(x: Native, operands: Callable[[], list[Native]], write: Callable[[], Native]) -> Native:
    """Leave no work on `x` pending, unless in the thread that loaded the namespace."""
    if threading.current_thread() is _HOME_THREAD:
        return _with_short_graph(write())
    if is_inside_transform():
        return write()
    if all([_evaluated(one) for one in (x, *operands())]):  # noqa: C419 (each has to be tried)
        mx.eval(result := write())
        return result
    with mx.stream(_HOME_STREAM):
        return write()
