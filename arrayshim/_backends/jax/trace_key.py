"""A place of ours in the key by which JAX caches traces."""

from __future__ import annotations

import threading

from ..._core.private import private

_trace_key = private("jax:make_user_context", "keep jit's traces apart under `autocast`")(
    default_value=None
)
_thread = threading.local()


def set_trace_key(key: str | None) -> None:
    if (context := getattr(_thread, "context", None)) is not None:
        context.__exit__(None, None, None)
    _thread.context = None if key is None else _trace_key(key)
    if _thread.context is not None:
        _thread.context.__enter__()
