"""What a function can reach without being given it, so that a trace is known to be stale."""

from __future__ import annotations

import dis
import functools
import operator
import sys
import sysconfig
from collections.abc import Iterator
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from .._core.dispatch import arrays_in, is_array_api_obj
from .._core.libraries import LIBRARIES, PACKAGE
from .._core.structures import refill
from .._layers.wrapped.array import Array
from .._layers.wrapped.links import until_written
from .._layers.wrapped.views import base_of

_ABSENT = object()
_INSTALLED = sysconfig.get_path("purelib"), sysconfig.get_path("platlib")
_LONGEST = 1000  # the items of a longer list or dict would take too long to check at each call


def _is_of_a_library(module: str | None) -> bool:
    root = (module or "").partition(".")[0]
    packages = [name for one in LIBRARIES.values() for name in (one.name, *one.helper_packages)]
    return root in sys.stdlib_module_names or root in (PACKAGE, *packages)


def _package_of(module: dict[str, Any]) -> str:
    return str(module.get("__name__")).partition(".")[0]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


@functools.lru_cache(maxsize=1024)
def _names_in(code: CodeType) -> tuple[frozenset[str], frozenset[str], list[Any]]:
    """The globals that it uses, the names by which it may read an attribute, and its constants."""
    codes = list(_codes(code))
    steps = [step for one in codes for step in dis.get_instructions(one)]
    words = [word for one in codes for word in (*one.co_names, *one.co_consts) if type(word) is str]
    own_globals = frozenset(s.argval for s in steps if s.opname.endswith("_GLOBAL"))
    return own_globals, frozenset(words), [value for one in codes for value in one.co_consts]


class _Entry:
    """A key of a mapping: a global, or an attribute."""

    def __init__(self, holder: Any, key: Any = None) -> None:
        self.holder, self.key = holder, key
        self.seen = self.read()

    def read(self) -> Any:
        return self.holder.get(self.key, _ABSENT)

    def holds(self) -> bool:
        return self.read() is self.seen

    def undo(self) -> None:
        self.holder[self.key] = self.seen

    def has_got_an_array(self) -> bool:
        return bool(arrays_in(self.read()))


class _Cell(_Entry):
    def read(self) -> Any:
        try:
            return self.holder.cell_contents
        except ValueError:  # it is not yet assigned
            return _ABSENT

    def undo(self) -> None:
        self.holder.cell_contents = self.seen
        if self.seen is _ABSENT:
            del self.holder.cell_contents


class _Items(_Entry):
    """Those of a list, or a dict's keys and then its values."""

    def read(self) -> Any:
        return [*self.holder, *(self.holder.values() if isinstance(self.holder, dict) else ())]

    def holds(self) -> bool:
        return len(now := self.read()) == len(self.seen) and all(map(operator.is_, now, self.seen))

    def undo(self) -> None:
        count = len(self.seen) // 2 if isinstance(self.holder, dict) else 0
        refill(self.holder, self.seen[:count], self.seen[count:])

    def has_got_an_array(self) -> bool:
        before = set(map(id, self.seen))
        return bool(arrays_in([x for x in self.read() if id(x) not in before]))


class _Elements(_Entry):
    """Those of a wrapped array. A trace reads anew only an array that is written in place."""

    def read(self) -> Any:
        return self.holder._own

    def __init__(self, x: Array) -> None:
        super().__init__(x)
        backend, native = x._dispatcher.backend, x._native
        is_rebound = backend.is_writeable(native) and not backend.writes_in_place  # as on MLX
        self.is_unwritten = until_written(native) if is_rebound else lambda: True
        self.values = backend.duplicate(native, None) if is_rebound else None

    def holds(self) -> bool:
        return super().holds() and self.is_unwritten()

    def undo(self) -> None:
        self.holder._own = self.seen
        if self.values is not None:
            self.holder._dispatcher.backend.overwrite(self.seen, self.values)

    def has_got_an_array(self) -> bool:
        return True


class Watch:
    """The closures and globals of the caller's functions, and what those lead to.

    Of an object it takes only the attributes that such a function names. Others, such as a count
    of steps, may change without the cost of a trace. It goes no further than the globals of another
    installed package, which can lead to every object in the process.
    """

    def __init__(self, *roots: Any) -> None:
        self.entries: list[_Entry] = []
        self.arrays: list[Any] = []
        self.constants: list[Any] = []  # the numbers, texts and tuples among them
        self._met: dict[int, Any] = {}
        self._names = {
            "__call__",
            "forward",
            "__wrapped__",
            "_rules",
        }  # which a library calls without the caller's word
        self._objects: list[tuple[Any, set[str]]] = []  # each with the names looked up so far
        self._package: str | None = None  # that of the first function met
        self._waiting = list(reversed(roots))
        while self._waiting:
            while self._waiting:
                if id(x := self._waiting.pop()) not in self._met:
                    self._met[id(x)] = x
                    self._visit(x)
            for x, done in self._objects:
                self._look_up(x, done)
        del self._met, self._objects

    def _add(self, entry: _Entry, *, is_foreign: bool = False) -> None:
        self.entries.append(entry)
        if is_foreign and type(entry.seen) is dict and len(entry.seen) <= _LONGEST:
            self.entries.append(_Items(entry.seen))
        if is_foreign:
            return
        self._waiting += entry.seen if isinstance(entry, _Items) else [entry.seen]

    def _visit(self, x: Any) -> None:
        if type(x) in (int, slice, str, tuple):
            self.constants.append(x)
        if isinstance(x, Array):
            self.arrays.append(x)
            self.entries.append(_Elements(base_of(x)))
        elif isinstance(x, (dict, list, tuple)) and len(x) <= _LONGEST:
            if isinstance(x, tuple):
                self._waiting += x
            else:
                self._add(_Items(x))
        elif isinstance(x, FunctionType):
            self._visit_function(x)
        elif isinstance(x, MethodType):
            self._waiting += [x.__func__, x.__self__]
        elif isinstance(x, functools.partial):
            self._waiting += [x.func, x.args, x.keywords]
        elif isinstance(x, (property, staticmethod, classmethod)):
            self._waiting.append(x.fget if isinstance(x, property) else x.__func__)
        elif not isinstance(x, type) and is_array_api_obj(x):
            self.arrays.append(x)
        elif isinstance(x, ModuleType):
            if not _is_of_a_library(x.__name__):
                self._objects.append((x, set()))
        elif isinstance(x, type):
            if not _is_of_a_library(x.__module__):
                self._objects.append((x, set()))
        elif hasattr(x, "__dict__"):
            self._objects.append((x, set()))

    def _visit_function(self, function: FunctionType) -> None:
        self._waiting.append(vars(function).get("__wrapped__"))
        if _is_of_a_library(function.__globals__.get("__name__")):
            return
        own_globals, words, constants = _names_in(function.__code__)
        self.constants += constants
        self._names |= words
        self._waiting += [function.__defaults__, function.__kwdefaults__]
        for cell in function.__closure__ or ():
            self._add(_Cell(cell))
        self._package = self._package or _package_of(function.__globals__)
        for name in own_globals & function.__globals__.keys():
            is_foreign = self._is_foreign(function.__globals__)
            self._add(_Entry(function.__globals__, name), is_foreign=is_foreign)

    def _is_foreign(self, module: dict[str, Any]) -> bool:
        is_installed = (module.get("__file__") or "").startswith(_INSTALLED)
        return is_installed and _package_of(module) != self._package

    def _look_up(self, x: Any, done: set[str]) -> None:
        before, is_foreign = done.copy(), isinstance(x, ModuleType) and self._is_foreign(vars(x))
        for owner in x.__mro__ if isinstance(x, type) else (x, *type(x).__mro__):
            if owner is x or not _is_of_a_library(owner.__module__):
                for name in self._names.intersection(vars(owner)) - before:
                    self._add(_Entry(vars(owner), name), is_foreign=is_foreign)
                    done.add(name)

    def holds(self) -> bool:
        for entry in self.entries:  # noqa: SIM110 (`all` is slower)
            if not entry.holds():
                return False
        return True

    def has_seen_a_write(self) -> bool:
        return any(isinstance(entry, _Elements) and not entry.holds() for entry in self.entries)

    def after_tracing(self) -> bool:
        """Leave out what the function itself has changed. False if it has stored an array there."""
        changed = [entry for entry in self.entries if not entry.holds()]
        if any(entry.has_got_an_array() for entry in changed):
            return False
        self.entries = [entry for entry in self.entries if entry.holds()]
        return True

    def undo(self) -> None:
        """Take back what tracing has changed."""
        for entry in self.entries:
            if not entry.holds() and not isinstance(entry.holder, MappingProxyType):
                entry.undo()
