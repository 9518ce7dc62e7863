"""`AutoCastVariable`: stored in full precision, read in the precision of the scope."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, Self

from ..._core.backend import Backend
from ..._core.libraries import is_interpreted, library_of_namespace
from ..._core.naming import named
from ..._core.transforms import ScopedRead
from ..._core.types import Device, DType, Native
from ..wrapped import indexing, updates
from ..wrapped.array import Array, Write
from ..wrapped.dispatcher import Dispatcher
from ..wrapped.display import describe
from ..wrapped.indexing import as_value
from ..wrapped.links import Link, View
from ..wrapped.namespace import flatten, holding, unflatten, wrap_leaf
from .scatter import scatter
from .scope import current_name, is_entered_inside, tell_compilers

_NO_VIEW = Link()


def _base_of(x: Array) -> Array:
    return x._link.base if x._own is None and isinstance(x._link, View) else x  # type: ignore[return-value]


def _scatter(method: str, name: str) -> Callable[[AutoCastVariable, Any, Any], AutoCastVariable]:
    def update(self: AutoCastVariable, indices: Any, updates: Any, /) -> AutoCastVariable:
        def write(dispatcher: Dispatcher, x: Native, indices: Any, updates: Any) -> Native:
            rows = dispatcher.namespace.asarray(indices, device=self.device)._native
            result = scatter(dispatcher.backend, name, x, rows, as_value(dispatcher, x, updates))
            return dispatcher.backend.overwrite(x, result)

        self._change(write, indices, self._operand(updates))
        return self

    update.__doc__ = f"Apply `{name}` to the stored rows `indices`. Repeated indices accumulate."
    return named(method, update)


def _updated(dispatcher: Dispatcher, x: Native, name: str, other: Any) -> Native:
    return updates.updated(dispatcher, x, name, as_value(dispatcher, x, other))


def _assigned(dispatcher: Dispatcher, x: Native, name: str | None, value: Any) -> Native:
    """`x` replaced by a value or, given a function's name, updated by it. Only a 0-d broadcasts."""
    backend, value = dispatcher.backend, as_value(dispatcher, x, value)
    shape, wanted = backend.shape(value), backend.shape(x)
    if shape != wanted and (shape or name is None):
        raise ValueError(f"Cannot assign shape {shape} to a variable of shape {wanted}.")
    return (
        backend.overwrite(x, value) if name is None else updates.updated(dispatcher, x, name, value)
    )


class _Stored(Array):
    """Stored values that read as a dtype. An update acts on what is store."""

    __slots__ = ("_stored",)

    _stored: Array

    def _read_as(self) -> DType:
        raise NotImplementedError

    @property
    def _native(self) -> Native:
        stored, dtype = self._stored._native, self._read_as()
        return (
            stored if dtype == stored.dtype else self._dispatcher.backend.xp.astype(stored, dtype)
        )

    def _part(self, stored: Array) -> Array:
        if (dtype := self._read_as()) == stored.dtype:
            return stored
        part = object.__new__(_Part)
        part._dispatcher, part._own, part._link = self._dispatcher, None, _NO_VIEW
        part._stored, part._dtype = stored, dtype
        return part

    def _as_base(self) -> Array:
        return self._part(self._stored)

    # These describe the stored array, and so spare the cast.

    @property
    def device(self) -> Device:
        return self._dispatcher.backend.device(self._stored._native)

    def _sizes(self) -> tuple[Any, ...]:
        return self._stored._sizes()

    # Updates

    def _untracked(self) -> Any:
        return self._dispatcher.backend.untracked(_base_of(self._stored)._native)

    def _operand(self, value: Any) -> Any:
        """A value to write. A variable, or a part of one, gives what is stored."""
        if isinstance(value, (list, tuple)):
            return [self._operand(item) for item in value]
        if isinstance(value, _Stored):
            return value._stored
        is_own = isinstance(value, Array) and _base_of(value) is _base_of(self._stored)
        if not is_own and not isinstance(self._untracked(), contextlib.nullcontext):
            for x in self._dispatcher.arrays_in(value):
                self._dispatcher.backend.require_unrecorded(x, "Writing into a trainable variable")
        return value

    def _change(self, write: Write, *args: Any) -> None:
        with self._untracked():
            self._stored._change(write, *args)

    def _update(self, name: str, other: Any, operand: Any) -> None:
        self._change(_updated, name, self._operand(other))

    def __getitem__(self, key: Any, /) -> Array:  # type: ignore[override]
        return self._part(self._stored[key])

    def __setitem__(self, key: Any, value: Any, /) -> None:
        self._change(indexing.assign, key, self._operand(value))


class _Part(_Stored):
    """What indexing a variable gives in a scope, or taking any other view of it."""

    __slots__ = ("_dtype",)

    _dtype: DType

    def _read_as(self) -> DType:
        return self._dtype

    @property
    def dtype(self) -> DType:
        return self._dtype


class AutoCastVariable(_Stored):
    """A floating-point array that reads as the dtype of the enclosing `autocast` scope.

    It holds `x` without a copy, as `wrap` does. Updates act on the stored value, and `dtype` is
    always the stored one.
    """

    __module__ = Array.__module__
    __slots__ = ("_names",)

    def __init__(self, x: Any, /) -> None:
        array = x if isinstance(x, (dict, list, tuple)) else wrap_leaf(x)
        if not isinstance(array, Array):
            raise TypeError(f"AutoCastVariable needs an array, not {type(x).__name__}.")
        self._hold(array._stored if isinstance(array, AutoCastVariable) else array)
        if self.dtype not in self._dispatcher.backend.dtypes.real_floating:
            raise TypeError(f"AutoCastVariable needs a real floating dtype, not {self.dtype}.")
        register_variables(self._dispatcher.backend.plain)
        tell_compilers()  # a library may have been imported since the scope was entered

    def _hold(self, stored: Array) -> None:
        self._dispatcher, self._own, self._link, self._stored = (
            stored._dispatcher,
            None,
            _NO_VIEW,
            stored,
        )
        self._names: set[str | None] = set()  # of the scopes that it has been read in

    def _read_as(self) -> DType:
        name, backend = current_name(), self._dispatcher.backend
        if not is_interpreted():
            library = library_of_namespace(backend.xp)
            if library is None or not library.is_replaying():
                self._names.add(name)
            elif not is_entered_inside(library.title):
                stored = self._stored._native
                read = ScopedRead(stored, name, self._names, current_name, tell_compilers)
                backend.transforms.require_fresh_scope(read)
        if name is None:
            return self.dtype
        if name not in backend.dtypes.by_name:
            raise TypeError(f"{backend.library} has no {name} here to autocast to.")
        return backend.dtypes.by_name[backend.dtypes.held(name)]

    @property
    def dtype(self) -> DType:
        return self._stored.dtype

    def __repr__(self) -> str:
        return describe(type(self).__name__, self._dispatcher.backend, self._stored._native)

    def __copy__(self) -> AutoCastVariable:
        return AutoCastVariable(self._stored.__copy__())

    def __deepcopy__(self, memo: dict[int, Any]) -> AutoCastVariable:
        return AutoCastVariable(self._stored.__deepcopy__(memo))

    def __reduce__(self) -> tuple[Any, ...]:
        return AutoCastVariable, (self._stored,)

    def assign(self, value: Any, /) -> Self:
        """Replace the stored value with one of the same shape."""
        self._change(_assigned, None, self._operand(value))
        return self

    def assign_add(self, delta: Any, /) -> Self:
        """Add a scalar, or an array of the same shape, to the stored value."""
        self._change(_assigned, "add", self._operand(delta))
        return self

    def assign_sub(self, delta: Any, /) -> Self:
        """Subtract a scalar, or an array of the same shape, from the stored value."""
        self._change(_assigned, "subtract", self._operand(delta))
        return self

    scatter_add = _scatter("scatter_add", "add")
    scatter_sub = _scatter("scatter_sub", "subtract")
    scatter_mul = _scatter("scatter_mul", "multiply")
    scatter_div = _scatter("scatter_div", "divide")
    scatter_min = _scatter("scatter_min", "minimum")
    scatter_max = _scatter("scatter_max", "maximum")


def register_variables(backend: Backend) -> None:
    """Let the backend's transforms see through variables, once for each library."""
    if "variable" not in backend.layers:
        claim = object()
        if backend.layers.setdefault("variable", claim) is claim:
            backend.transforms.register_container(AutoCastVariable, _flatten, _unflatten)
            backend.transforms.register_container(_Part, flatten, unflatten)


def _flatten(variable: AutoCastVariable) -> tuple[tuple[Native], Dispatcher]:
    return (variable._stored._native,), variable._dispatcher


def _unflatten(dispatcher: Dispatcher, children: tuple[Native]) -> AutoCastVariable:
    variable = object.__new__(AutoCastVariable)
    variable._hold(holding(dispatcher, children[0]))
    return variable
