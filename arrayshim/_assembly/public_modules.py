"""Filling a public module, such as `arrayshim.torch` or its `linalg`, from its backend."""

from __future__ import annotations

import importlib.util
import sys
from types import ModuleType
from typing import Any

from .._core.libraries import Library
from .._core.standard import EXTENSIONS
from .._core.types import RESULT_CLASSES
from .missing_names import missing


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
    theirs = [name for name in (dir(others) if others else ()) if name[0] != "_"]
    shown = sorted({*members["__all__"], *classes, *theirs})
    loaded = vars(others) if others else {}
    members.update({n: loaded[n] for n in theirs if n in loaded and n not in members})

    def __getattr__(name: str) -> Any:
        """For what the library loads on first use, as NumPy does most of its submodules."""
        if name in theirs or (others and name == "__version__"):
            return members.setdefault(name, getattr(others, name))
        raise missing(members["__name__"], name)

    members.update(__dir__=lambda: shown, __getattr__=__getattr__)
    if extension is None and "__path__" in members:
        members.update({name: _loaded(f"{members['__name__']}.{name}") for name in EXTENSIONS})


def _loaded(name: str) -> ModuleType:
    """Import a submodule without its lock, which a thread that waits for its package may hold."""
    spec: Any = importlib.util.find_spec(name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.setdefault(name, module)
    return module
