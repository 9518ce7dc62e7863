"""The arguments or results of a jitted function, in which the attributes of objects count too."""

from __future__ import annotations

import sys
import weakref
from types import SimpleNamespace
from typing import Any

from .._core.control_flow import Arrays
from .._core.dispatch import arrays_in, is_array_api_obj
from .._core.errors import UncompilableError
from .._core.host import is_numpy_scalar
from .._core.lattice import SCALAR_RANK
from .._core.libraries import PACKAGE
from .._core.trees import ARRAY, OBJECT, REFERENCE, Layout, constant, layout_of
from .._layers.wrapped.array import Array
from .flattening import NATIVE, Setting

_INERT = frozenset([*SCALAR_RANK, str, type(None)])


def is_plain_object(x: Any) -> bool:
    """Whether its `__dict__` is all that there is to it."""
    cls = type(x)
    root = cls.__module__.partition(".")[0]
    return cls is SimpleNamespace or (
        cls.__new__ is object.__new__
        and hasattr(x, "__dict__")
        and not (getattr(cls, "__slots__", ()) or hasattr(cls, "__del__"))
        and root not in sys.stdlib_module_names
        and root != PACKAGE
    )


def arrays_among(arguments: Any) -> list[Any]:
    """Those in its containers or, if there are none, in the nearest objects that have some."""
    level, met = [arguments], set()
    while level and not (arrays := arrays_in(level)):
        objects: list[Any] = []
        layout_of(level, lambda x: objects.append(x) or NATIVE)  # type: ignore[func-returns-value]  # noqa: B023
        level = [vars(x) for x in objects if is_plain_object(x) and id(x) not in met]
        met |= set(map(id, objects))
    return arrays


class Flattened:
    """A structure as its layout, its native arrays, and those arrays as they were given."""

    __slots__ = ("_depth", "_opened", "_setting", "arrays", "given", "layout", "others")

    def __init__(self, setting: Setting, structure: Any) -> None:
        self._setting, self._depth = setting, 0
        self._opened: dict[int, Layout | None] = {}
        self.arrays: Arrays = []
        self.given: list[Any] = []
        self.others: list[Any] = []  # the objects that are passed as they are
        self.layout = self._walk(structure)

    def _walk(self, x: Any) -> Layout:
        """`layout_of`, with no call for each of the usual arrays."""
        kind, known = type(x), self._setting.array_types
        if kind is not tuple and kind is not list and kind is not dict:
            return layout_of(x, self._leaf)
        layout = [kind, tuple(x) if kind is dict else None]
        for item in x.values() if kind is dict else x:
            if type(item) in known:
                self.arrays.append(item)
                self.given.append(item)
                layout.append(NATIVE)
            else:
                layout.append(self._walk(item))
        return tuple(layout)

    @property
    def has_objects(self) -> bool:
        return bool(self._opened)

    def _leaf(self, x: Any) -> Layout:
        if type(x) in _INERT:
            return constant(x)
        owns = self._setting.backend.owns
        if owns(x):
            self._setting.array_types.add(type(x))
            self.arrays.append(x)
            self.given.append(x)
            return NATIVE
        # A variable among the attributes has to stay one.
        is_wrapped = type(x) is Array or (isinstance(x, Array) and not self._depth)
        if is_wrapped and owns(native := x._native):
            self.arrays.append(native)
            self.given.append(x)
            return ARRAY, x._dispatcher
        if not isinstance(x, type) and is_array_api_obj(x) and not is_numpy_scalar(x):
            if self._depth:
                raise UncompilableError
            return self._setting.split(x)[0]  # which raises, since it is of another library
        if is_plain_object(x):
            return self._open(x)
        self.others.append(x)
        return constant(frozenset(x) if type(x) is set and self._depth else x)

    def _open(self, x: Any) -> Layout:
        if id(x) in self._opened:
            if (layout := self._opened[id(x)]) is None:  # two copies would part what was one
                raise UncompilableError
            return layout
        self._opened[id(x)], count = None, len(self.arrays)
        self._depth += 1
        try:
            children = [layout_of(value, self._leaf) for value in vars(x).values()]
        except RecursionError:  # a container holds itself
            raise UncompilableError from None
        self._depth -= 1
        if len(self.arrays) > count:
            return OBJECT, (type(x), tuple(vars(x))), *children
        if type(x).__eq__ is object.__eq__:  # its identity may be what it is for
            self.others.append(x)
            layout = REFERENCE, weakref.ref(x), tuple(vars(x)), *children
        else:
            layout = OBJECT, (type(x), tuple(vars(x))), *children
        self._opened[id(x)] = layout
        return layout
