"""Filling a public module, such as `arrayshim.torch` or its `linalg`, from its backend."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
import warnings
from types import ModuleType
from typing import Any

from .._core.libraries import Library
from .._core.standard import EXTENSIONS
from .._core.types import RESULT_CLASSES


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
    members["__all__"] = sorted(set(standard) - set(backend.dtypes.placeholders))
    others = backend.other_names.get(extension)
    classes = RESULT_CLASSES[extension]
    members.update({name: backend.own_results.get(name, cls) for name, cls in classes.items()})
    shown = {
        *members["__all__"],
        *classes,
        *([] if others is None else _copy_other_names(others, members)),
    }
    members["__dir__"] = lambda: sorted(shown)
    if extension is None and "__path__" in members:
        members.update({name: _loaded(f"{members['__name__']}.{name}") for name in EXTENSIONS})


def _loaded(name: str) -> ModuleType:
    """Import a submodule without its lock, which a thread that waits for its package may hold."""
    spec: Any = importlib.util.find_spec(name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.setdefault(name, module)
    return module


def _copy_other_names(source: ModuleType, members: dict[str, Any]) -> list[str]:
    """A module `__getattr__` would do too, but it slows the look-up of every other name."""
    names = [name for name in dir(source) if not name.startswith("_")]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of deprecated names, which the caller may never use
        for name in [*names, "__version__"]:
            with contextlib.suppress(AttributeError, ImportError):
                members.setdefault(name, getattr(source, name))
    return [name for name in names if name in members]
