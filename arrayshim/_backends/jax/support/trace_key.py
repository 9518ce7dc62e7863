"""A place of ours in the key by which JAX caches traces."""

from __future__ import annotations

import threading

import jax
import jax.extend

from ...._core.private import private

_trace_key = private("jax:make_user_context", "keep jit's traces apart under `autocast`")(
    default_value=None
)
_thread = threading.local()
with jax.core.eval_context():
    _eager_state = jax.extend.core.get_opaque_trace_state()


def is_tracing() -> bool:
    return jax.extend.core.get_opaque_trace_state() != _eager_state


def trace_key() -> object:
    return _trace_key.value


def set_trace_key(key: object) -> None:
    if (context := getattr(_thread, "context", None)) is not None:
        context.__exit__(None, None, None)
    _thread.context = None if key is None else _trace_key(key)
    if _thread.context is not None:
        _thread.context.__enter__()
