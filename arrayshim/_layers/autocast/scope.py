"""`autocast`: the dtype in which this thread's autocast variables read."""

from __future__ import annotations

import threading
from typing import Any

from ..._core.lattice import NAMES, REAL_FLOATING
from ..._core.libraries import imported_libraries, is_interpreted
from ..._core.types import DType

_PYTHON_TYPES = {"int": "int64", "float": "float64", "complex": "complex128"}


class _State(threading.local):
    # Set in __init__, since torch.compile does not notice a class-level default being overridden.
    def __init__(self) -> None:
        self.name: str | None = None
        self.outer: tuple[Any, ...] = ()  # (the enclosing scope's name, its own `outer`)


state = _State()


def tell_compilers() -> None:
    """Make the scope part of the key by which they cache traces."""
    if not is_interpreted():
        for library in imported_libraries():
            library.key_traces(state.name)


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
        tell_compilers()

    def __exit__(self, *exception: object) -> None:
        state.name, state.outer = state.outer
        tell_compilers()
