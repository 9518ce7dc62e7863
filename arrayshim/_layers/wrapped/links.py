"""What stands in for the native array of a view: it reads from its base, and writes into it."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from ..._core.types import DType, Native
from .dispatcher import Dispatcher
from .holder import Holder, Link, Write
from .paths import Path, shortened


class View(Link):
    """Taken anew at each read, since the base's memory can change without our knowledge."""

    def __init__(self, dispatcher: Dispatcher, base: Holder, path: Path, value: Native) -> None:
        """`value` is what the path gives now, or None if nobody has needed that yet."""
        self.dispatcher, self.base = dispatcher, base
        self.path = shortened(dispatcher.backend, lambda: base._native, path)
        self._form = None if value is None else (dispatcher.backend.shape(value), value.dtype)

    def read(self) -> Native:
        return self.path.read(self.dispatcher.backend, self.base._native)

    def change(self, write: Write, args: tuple[Any, ...]) -> None:
        dispatcher, path = self.dispatcher, self.path

        def through(_: Dispatcher, x: Native, *args: Any) -> Native:
            return path.write(dispatcher.backend, x, lambda part: write(dispatcher, part, *args))

        self.base._change(through, *args)

    def form(self) -> tuple[tuple[Any, ...], DType]:
        if self._form is None:
            value = self.read()
            self._form = self.dispatcher.backend.shape(value), value.dtype
        return self._form


class _Cache(dict[int, Native]):
    """The values of the views of one native array, by each view's id, until the next write."""

    source: Native = None


_caches: weakref.WeakValueDictionary[int, _Cache] = weakref.WeakValueDictionary()


def forget_views_of(native: Native) -> None:
    """After a write, whichever wrapper of the native array it came through."""
    if (cache := _caches.pop(id(native), None)) is not None:
        cache.source = None
        cache.clear()


def until_written(native: Native) -> Callable[[], bool]:
    """A test that holds until the next write into this array through a wrapper."""
    cache = _caches.setdefault(id(native), _Cache())
    cache.source = native
    return lambda: cache.source is native


class CachedView(View):
    """For a backend whose arrays change only by a write through a wrapper."""

    _cache = _Cache()

    def __init__(self, dispatcher: Dispatcher, base: Holder, path: Path, value: Native) -> None:
        super().__init__(dispatcher, base, path, value)
        if value is not None:
            self._keep(base._native, value)

    def __del__(self) -> None:
        self._cache.pop(id(self), None)

    def _keep(self, source: Native, value: Native) -> None:
        self._cache.pop(id(self), None)
        self._cache = _caches.setdefault(id(source), _Cache())
        self._cache.source, self._cache[id(self)] = source, value
        if self.dispatcher.settles:
            self.dispatcher.backend.settled(value)

    def read(self) -> Native:
        with self.base._dispatcher.writing:
            source = self.base._native
            if self._cache.source is source:
                return self._cache[id(self)]
            value = self.path.read(self.dispatcher.backend, source)
            if not self.dispatcher.backend.is_symbolic(value):  # which must not outlive its trace
                self._keep(source, value)
            return value
