"""A wrapped array that may be a view: it reads from its base, and writes into it."""

from __future__ import annotations

from typing import Any

from ..._core.libraries import PACKAGE
from ..._core.types import DType, Native
from ..wrapped import indexing, updates
from ..wrapped.array import Array, Write, hold
from .base import Base
from .paths import Index, Path


class Linked(Array):
    """Without a path it is its whole base. A backend's own views need no path."""

    __module__ = PACKAGE
    __slots__ = ("_base", "_path", "_seen")

    _base: Base
    _path: Path | None
    _seen: tuple[Native, Native, int]  # a view's last value, and the state of its base then

    @property
    def _native(self) -> Native:
        base, backend = self._base, self._space.backend
        current = base.current(self._space)
        if self._path is None:
            return current
        value, native, writes = self._seen
        # Where writes happen in place, they may have come by another way.
        if native is current and writes == base.writes and not backend.writes_in_place:
            return value
        native, writes = base._native, base.writes
        value = backend.settled(self._path.read(backend, native))
        if backend.has_values(value):  # a traced one must not outlive its trace
            self._seen = value, native, writes
        return value

    @_native.setter
    def _native(self, value: Native) -> None:
        self._base, self._path = Base(value), None
        self._space.backend.settled(value)

    @property
    def _outline(self) -> Native:
        """An array of this shape and dtype, at no cost. Its values may be out of date."""
        return self._base._native if self._path is None else self._seen[0]

    def _link(self, source: Linked, path: Path | None) -> Linked:
        """Make this new array, which holds what `path` gives now, a view of the other's base."""
        base = source._base
        self._seen = self._native, base._native, base.writes
        self._base, self._path = base, path
        return self

    def _detached(self) -> Linked:
        """Make sure that this new array is a copy."""
        self._native = self._space.backend.duplicate(self._native, None)
        return self

    def _has_own_views(self) -> bool:
        return self._path is None and self._space.backend.writes_in_place

    @property
    def dtype(self) -> DType:
        return self._outline.dtype

    @property
    def shape(self) -> tuple[Any, ...]:
        return self._space.backend.shape(self._outline)

    @property
    def mT(self) -> Array:
        return self._space.namespace.matrix_transpose(self)

    def _path_to(self, key: Any) -> Index | None:
        """None for a key that has arrays, and so gives a copy."""
        space, backend = self._space, self._space.backend
        parts = list(indexing.normalize(space, self._outline, key))
        for place, part in enumerate(parts):
            if backend.owns(part):
                # What stands for NumPy's scalar here is a 0-d array.
                if part.ndim or part.dtype not in backend.dtypes.integral:
                    return None
                if not backend.can_show(part):
                    return None
                parts[place] = backend.item(part)
                return self._path_to(tuple(parts))
        return Index(self._path, self.shape, parts)

    def __getitem__(self, key: Any, /) -> Array:
        space = self._space
        if type(key) is int and self.ndim == 1:  # one element, which is a copy
            return space.item_of(self._native, (key,))
        path = self._path_to(key)
        if path is None:
            return space.item_of(self._native, key)
        if path.before is self._path:
            result: Any = hold(space, path.step(space.backend, self._native))
        else:
            result = hold(space, path.read(space.backend, self._base.current(space)))
        if result.ndim:
            is_own = self._has_own_views() and path.is_forward()
            return result if is_own else result._link(self, path)
        if any(part is ... for part in (key if isinstance(key, tuple) else (key,))):
            return result._link(self, path)
        return result if self.ndim else result._detached()

    def __setitem__(self, key: Any, value: Any, /) -> None:
        if self._path is None:
            super().__setitem__(key, value)
        elif (path := self._path_to(key)) is None:
            self._change(indexing.assign, key, value)
        else:  # which touches only the elements named
            self._write(path, indexing.assign, (..., value))

    def _update(self, name: str, other: Any) -> None:
        space = self._space
        if self._path is not None or not space.updates[name](self._native, space.operand(other)):
            super()._update(name, other)

    def _change(self, write: Write, *args: Any) -> None:
        self._write(self._path, write, args)

    def _write(self, path: Path | None, write: Write, args: tuple[Any, ...]) -> None:
        space, backend, base = self._space, self._space.backend, self._base

        def change(x: Native) -> Native:
            return write(space, x, *args)

        def changed() -> Native:
            x = base._native
            return change(x) if path is None else path.write(backend, x, change)

        with space.writing:
            result = backend.change(base.current(space), lambda: space.arrays_in(args), changed)
            updates.rebind(base, backend.settled(result))
            if not backend.writes_in_place:
                base.note_write(space)

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Any:
        space = self._space
        if copy or space.backend.writes_in_place or space.is_recording(self._native):
            return super().__array__(dtype, copy)
        if self._path is None:
            host = self._base.lend(space)
        else:  # a loan of the whole base for each row would take quadratic time
            host = space.backend.to_numpy(self._native).view()
            host.flags.writeable = False
        # NumPy 2.1 takes a dtype of None for float64 here.
        return host.__array__(host.dtype if dtype is None else dtype, copy=copy)
