"""`autocast`: the dtype in which the autocast variables read, in this thread or task."""

from __future__ import annotations

import contextvars
import sys
import threading
from typing import Any, NamedTuple

from ..._core.lattice import NAMES, REAL_FLOATING
from ..._core.libraries import imported, imported_libraries, is_interpreted, mark
from ..._core.types import DType

_PYTHON_TYPES = {"int": "int64", "float": "float64", "complex": "complex128"}


class Scope(NamedTuple):
    name: str | None = None
    replaying: tuple[str, ...] = ()  # the libraries that will enter it again whenever they must
    outer: Any = None


class _Thread(threading.local):
    # Set in __init__, since torch.compile does not notice a class-level default being overridden.
    def __init__(self) -> None:
        # The scopes that code under torch.compile has entered, which cannot set a ContextVar.
        self.compiled: tuple[str | None, ...] = ()
        self.in_tasks = 0  # how many scopes this thread's asyncio tasks have open


_scope = contextvars.ContextVar("autocast", default=Scope())  # noqa: B039 (it is immutable)
_thread = _Thread()
_this_module = sys.modules[__name__]


def __getattr__(name: str) -> str | None:
    """torch.compile cannot read a ContextVar, but asks for this attribute anew at each call."""
    if name != "name_in_context":
        raise AttributeError(name)
    return _scope.get().name


def current_name() -> str | None:
    return _thread.compiled[-1] if _thread.compiled else _scope.get().name


mark(
    current_name, lambda: _thread.compiled[-1] if _thread.compiled else _this_module.name_in_context
)


def is_entered_inside(library: str) -> bool:
    """Whether the scope belongs to the code that this library is tracing or recomputing."""
    return bool(_thread.compiled) or library in _scope.get().replaying


def tell_compilers() -> None:
    """Make the scope part of the key by which they cache traces.

    Tasks share their thread's key, so while one has a scope open, no trace may be found again.
    """
    if not is_interpreted():
        key = object() if _thread.in_tasks else current_name()
        for library in imported_libraries():
            library.key_traces(key)


def _is_in_task() -> bool:
    asyncio = imported("asyncio")
    return asyncio is not None and asyncio._get_running_loop() is not None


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

    None, or a dtype that is not real floating, turns casting off. Scopes nest, and each belongs to
    the thread or asyncio task that entered it.
    """

    def __init__(self, dtype: DType | str | None) -> None:
        name = None if dtype is None else _name_of(dtype)
        self._name = name if name in REAL_FLOATING else None

    def __enter__(self) -> None:
        if is_interpreted() or _thread.compiled:
            _thread.compiled = (*_thread.compiled, self._name)
        else:
            replaying = [one.title for one in imported_libraries() if one.is_replaying()]
            _scope.set(Scope(self._name, tuple(replaying), _scope.get()))
            _thread.in_tasks += _is_in_task()
        tell_compilers()

    def __exit__(self, *exception: object) -> None:
        if _thread.compiled:
            _thread.compiled = _thread.compiled[:-1]
        else:
            _scope.set(_scope.get().outer or Scope())
            _thread.in_tasks = max(_thread.in_tasks - _is_in_task(), 0)
        tell_compilers()
