"""Stand-ins for the private modules that pickles of format 1 name, which are gone."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import Any

from ._core.libraries import PACKAGE

# Each old module, and the one that has its names now.
_MOVED = {
    **dict.fromkeys(["_dispatch", "_helpers", "_inference.api", "_interchange"], ""),
    **dict.fromkeys(["_namespace.main", "_precision.narrowing", "_precision.scope"], ""),
    **dict.fromkeys(["_backend", "_wrapped.api", "_wrapped.space"], ""),
    **dict.fromkeys(["_portable.elementwise", "_portable.linalg", "_portable.manipulation"], ""),
    **dict.fromkeys(["_portable.products", "_portable.sets", "_portable.statistics"], ""),
    "_dtypes": "._core.dtypes",
    "_portable.inspection": "._core.inspection",
    "_shapes": "._core.shapes",
}
_CHAPTER_CLASSES = (
    "Elementwise LinearAlgebra Manipulation OnnxIndexing Products SetFunctions Statistics"
)


class Functions:
    """Where a pickled method of a backend's portable code finds the function of its name."""

    def __init__(self, backend: Any) -> None:
        self.xp = backend.xp

    def __getattr__(self, name: str) -> Any:
        homes = self.xp.linalg, self.xp.fft, self.xp
        return next(getattr(home, name) for home in homes if hasattr(home, name))


def _public(name: str, backend: Any) -> Any:
    return getattr(sys.modules[PACKAGE], name)(backend.xp)


_REPLACED = {
    "_backend_of_module": lambda name: importlib.import_module(
        "._core.foreign", PACKAGE
    ).backend_of(importlib.import_module(name)),
    "_namespace_over": lambda backend: _public("wrapped", backend),
    "_narrowed": lambda backend: _public("narrow", backend),
    **dict.fromkeys(_CHAPTER_CLASSES.split(), Functions),
}


class _Moved(ModuleType):
    def __init__(self, name: str, *homes: str) -> None:
        super().__init__(name)
        self._homes = homes

    def __getattr__(self, name: str) -> Any:
        if name in _REPLACED:
            return _REPLACED[name]
        for home in () if name.startswith("__") else self._homes:
            if hasattr(module := importlib.import_module(home), name):
                return getattr(module, name)
        raise AttributeError(name)


for _old, _new in _MOVED.items():
    sys.modules[f"{PACKAGE}.{_old}"] = _Moved(f"{PACKAGE}.{_old}", PACKAGE + _new)


def answer_for(face: str, modules: str, *other_homes: str) -> None:
    """For a backend's old modules, whose functions are those of its namespace."""
    for module in modules.split():
        name = f"{face}.{module}"
        sys.modules[name] = _Moved(name, face, f"{face}.linalg", *other_homes)
