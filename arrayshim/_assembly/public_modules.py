"""Filling a public module, such as `arrayshim.torch` or its `linalg`, from its backend."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from .._core.backend import Rebuilt
from .._core.libraries import Library
from .._core.standard import EXTENSIONS
from .._core.types import RESULT_CLASSES
from .missing_names import missing


class _Unloaded:
    """Stands for what takes long to import, such as `numpy.f2py`, and gives way on first use.

    A module's `__getattr__` would do too, but it slows the look-up of every other name.
    """

    def __init__(self, members: dict[str, Any], name: str, load: Callable[[], Any]) -> None:
        self._unloaded = members, name, load

    def _loaded(self) -> Any:
        members, name, load = self._unloaded
        found = members[name] = load()
        return found

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._loaded())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loaded(), name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._loaded()(*args, **kwargs)

    def __eq__(self, other: object) -> bool:
        return self._loaded() == other

    def __hash__(self) -> int:
        return hash(self._loaded())

    def __dir__(self) -> list[str]:
        return dir(self._loaded())

    def __repr__(self) -> str:
        return repr(self._loaded())

    def __reduce__(self) -> tuple[Any, ...]:
        members, name, _ = self._unloaded
        return getattr, (Rebuilt(importlib.import_module, members["__name__"]), name)


def publish(members: dict[str, Any], library: Library, extension: str | None = None) -> None:
    """`members` is the module's `globals()`."""
    backend = library.backend()
    source = backend.xp if extension is None else getattr(backend.xp, extension)
    for name, member in vars(source).items():
        is_submodule = extension is None and name in EXTENSIONS
        if not is_submodule and (name[0] != "_" or name.startswith(("__array", "__backend"))):
            members[name] = member
        if name in backend.for_users:
            members[name] = backend.for_users[name]
    standard = [name for name in vars(source) if name[0] != "_" or name.startswith("__array")]
    standard += backend.dtypes.awaited if extension is None else ()
    members["__all__"] = sorted(set(standard) - set(backend.dtypes.placeholders))
    others = backend.other_names.get(extension)
    classes = RESULT_CLASSES[extension]
    members.update({name: backend.own_results.get(name, cls) for name, cls in classes.items()})
    theirs = [name for name in (dir(others) if others else ()) if name[0] != "_"]
    shown = sorted({*members["__all__"], *classes, *theirs})
    loaded = vars(others) if others else {}
    for name in {*theirs, *(loaded.keys() & {"__version__"})} - members.keys():
        load = functools.partial(getattr, others, name)
        members[name] = loaded[name] if name in loaded else _Unloaded(members, name, load)
    for name in backend.dtypes.awaited if extension is None else ():
        members[name] = _Unloaded(
            members, name, functools.partial(backend.dtypes.on_first_use, name)
        )
    members["__dir__"] = lambda: shown

    def __getattr__(name: str) -> NoReturn:
        raise missing(members["__name__"], name)

    if not library.has_quick_lookups:
        members["__getattr__"] = __getattr__
    if extension is None and "__path__" in members:
        members.update({name: _loaded(f"{members['__name__']}.{name}") for name in EXTENSIONS})


def _loaded(name: str) -> ModuleType:
    """Import a submodule without its lock, which a thread that waits for its package may hold."""
    spec: Any = importlib.util.find_spec(name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.setdefault(name, module)
    return module
