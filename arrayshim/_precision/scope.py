"""`autocast`: the dtype in which this thread's autocast variables read."""

from __future__ import annotations

import sys
import threading
from typing import Any

from .._lattice import NAMES, REAL_FLOATING
from .._types import DType

_PYTHON_TYPES = {"int": "int64", "float": "float64", "complex": "complex128"}


class _State(threading.local):
    # Set in __init__, since torch.compile does not notice a class-level default being overridden.
    def __init__(self) -> None:
        self.name: str | None = None
        self.outer: tuple[Any, ...] = ()  # (the enclosing scope's name, its own `outer`)
        self.jax_context: Any = None


state = _State()


def tell_jax() -> None:
    """Make the scope part of the key by which JAX caches traces."""
    torch = sys.modules.get("torch")
    if (torch is not None and torch.compiler.is_compiling()) or "jax" not in sys.modules:
        return
    from .jax_key import trace_key

    if state.jax_context is not None:
        state.jax_context.__exit__(None, None, None)
    state.jax_context = None if state.name is None else trace_key(state.name)
    if state.jax_context is not None:
        state.jax_context.__enter__()


def _name_of(dtype: DType | str) -> str:
    """The lattice's name for a dtype of any library, without importing one."""
    if isinstance(dtype, type) or hasattr(dtype, "__name__"):
        text = dtype.__name__
    else:
        text = dtype.name if hasattr(dtype, "name") else str(dtype)
    name = text.rpartition(".")[2].lower()
    name = _PYTHON_TYPES.get(name, name)
    if name not in NAMES:
        raise ValueError(f"autocast() needs None, a dtype or one of {NAMES}, not {dtype!r}.")
    return name


class autocast:
    """A `with` block in which each `AutoCastVariable` reads as `dtype`, a name or a dtype object.

    None, or a dtype that is not real floating, turns casting off. Scopes nest and are per thread.
    """

    def __init__(self, dtype: DType | str | None) -> None:
        name = None if dtype is None else _name_of(dtype)
        self._name = name if name in REAL_FLOATING else None

    def __enter__(self) -> None:
        state.outer, state.name = (state.name, state.outer), self._name
        tell_jax()

    def __exit__(self, *exception: object) -> None:
        state.name, state.outer = state.outer
        tell_jax()
