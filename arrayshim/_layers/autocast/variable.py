"""`AutoCastVariable`: stored in full precision, read in the precision of the scope."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from ..._core.backend import Backend
from ..._core.naming import named
from ..._core.types import Device, DType, Native, Scalar
from ..wrapped import indexing, updates
from ..wrapped.array import Array, hold
from ..wrapped.display import describe
from ..wrapped.indexing import as_value
from ..wrapped.space import Space, flatten, unflatten, wrap_leaf
from .scatter import scatter
from .scope import state, tell_compilers


def _scatter(method: str, name: str) -> Callable[[AutoCastVariable, Any, Any], AutoCastVariable]:
    def update(self: AutoCastVariable, indices: Any, updates: Any, /) -> AutoCastVariable:
        def write(space: Space, x: Native, indices: Any, updates: Any) -> Native:
            rows = space.namespace.asarray(indices, device=self.device)._native
            result = scatter(space.backend, name, x, rows, as_value(space, x, updates))
            return space.backend.overwrite(x, result)

        self._change(write, indices, _precise(updates))
        return self

    update.__doc__ = f"Apply `{name}` to the stored rows `indices`. Repeated indices accumulate."
    return named(method, update)


def _updated(space: Space, x: Native, name: str, other: Any) -> Native:
    return updates.updated(space, x, name, as_value(space, x, other))


def _assigned(space: Space, x: Native, name: str | None, value: Any) -> Native:
    """`x` replaced by a value or, given a function's name, updated by it. Only a 0-d broadcasts."""
    backend, value = space.backend, as_value(space, x, value)
    shape, wanted = backend.shape(value), backend.shape(x)
    if shape != wanted and (shape or name is None):
        raise ValueError(f"Cannot assign shape {shape} to a variable of shape {wanted}.")
    return backend.overwrite(x, value) if name is None else updates.updated(space, x, name, value)


def _as_read(space: Space, stored: Native) -> Native:
    if state.name is None:
        return stored
    backend = space.backend
    if state.name not in backend.dtypes.by_name:
        raise TypeError(f"{backend.library} has no {state.name} here to autocast to.")
    dtype = backend.dtypes.by_name[backend.dtypes.held(state.name)]
    return stored if dtype == stored.dtype else backend.xp.astype(stored, dtype)


def _precise(value: Any) -> Any:
    """A value to write. A variable, or a part of one, gives what is stored."""
    if isinstance(value, (list, tuple)):
        return [_precise(item) for item in value]
    is_cast = isinstance(value, (AutoCastVariable, _Part))
    return hold(value._space, value._stored) if is_cast else value


def _part(space: Space, native: Native, stored: Native) -> _Part:
    part = object.__new__(_Part)
    part._space, part._native, part._stored = space, native, stored
    return part


class _Part(Array):
    """What indexing a variable gives in a scope: a cast copy that remembers its stored values.

    Python runs `w[key] += step` as a read, an update and a write, which must not round `w`.
    """

    __slots__ = ("_stored",)

    _stored: Native

    def _changed(self, change: Callable[[Array], object]) -> None:
        backend, precise = self._space.backend, hold(self._space, self._stored)
        if not backend.writes_in_place:  # indexing may have returned the variable's own array
            precise = precise.__copy__()
        change(precise)
        self._stored = precise._native
        self._native = backend.overwrite(self._native, backend.xp.astype(self._stored, self.dtype))

    def _update(self, name: str, other: Any) -> None:
        self._changed(lambda precise: precise._update(name, _precise(other)))

    def __getitem__(self, key: Any, /) -> Array:
        native, stored = [hold(self._space, x)[key]._native for x in (self._native, self._stored)]
        return _part(self._space, native, stored)

    def __setitem__(self, key: Any, value: Any, /) -> None:
        self._changed(lambda precise: precise.__setitem__(key, _precise(value)))


class AutoCastVariable(Array):
    """A floating-point array that reads as the dtype of the enclosing `autocast` scope.

    It holds `x` without a copy, as `wrap` does. Updates act on the stored value, and `dtype` is
    always the stored one.
    """

    __module__ = Array.__module__
    __slots__ = ("_stored",)

    _stored: Native

    def __init__(self, x: Any, /) -> None:
        array = x if isinstance(x, (dict, list, tuple)) else wrap_leaf(x)
        if not isinstance(array, Array):
            raise TypeError(f"AutoCastVariable needs an array, not {type(x).__name__}.")
        self._space = array._space
        self._stored = array._stored if isinstance(array, AutoCastVariable) else array._native
        if self.dtype not in self._space.backend.dtypes.real_floating:
            raise TypeError(f"AutoCastVariable needs a real floating dtype, not {self.dtype}.")
        register_variables(self._space.backend.plain)
        tell_compilers()  # a library may have been imported since the scope was entered

    @property
    def _native(self) -> Native:
        return _as_read(self._space, self._stored)

    @_native.setter
    def _native(self, value: Native) -> None:
        self._stored = value

    # These describe the stored array, and so spare the cast.

    @property
    def dtype(self) -> DType:
        return self._stored.dtype

    @property
    def device(self) -> Device:
        return self._space.backend.device(self._stored)

    @property
    def shape(self) -> tuple[Any, ...]:
        return self._space.backend.shape(self._stored)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __repr__(self) -> str:
        return describe(type(self).__name__, self._space.backend, self._stored)

    def __copy__(self) -> AutoCastVariable:
        return AutoCastVariable(hold(self._space, self._stored).__copy__())

    def __deepcopy__(self, memo: dict[int, Any]) -> AutoCastVariable:
        return AutoCastVariable(hold(self._space, self._stored).__deepcopy__(memo))

    def __reduce__(self) -> tuple[Any, ...]:
        return AutoCastVariable, (hold(self._space, self._stored),)

    # Updates

    def _change(self, write: Callable[[Space, Native, Any, Any], Native], *args: Any) -> None:
        space = self._space
        with space.writing, space.backend.untracked():
            x = self._stored
            self._rebind(
                space.backend.change(
                    x, lambda: space.arrays_in(args), lambda: write(space, x, *args)
                )
            )

    def _rebind(self, native: Native) -> None:
        if native is not self._stored and updates.journal.entries is not None:
            updates.journal.entries.append((self, self._stored))
        self._stored = native

    def _update(self, name: str, other: Array | Native | Scalar) -> None:
        self._change(_updated, name, _precise(other))

    def __getitem__(self, key: Any, /) -> Array:
        stored = hold(self._space, self._stored)[key]
        native = _as_read(self._space, stored._native)
        if native is stored._native:
            return stored
        if self._space.backend.writes_in_place and not getattr(key, "ndim", 0):
            stored = stored.__copy__()  # a view would follow later writes, unlike the cast
        return _part(self._space, native, stored._native)

    def __setitem__(self, key: Any, value: Any, /) -> None:
        self._change(indexing.assign, key, _precise(value))

    def assign(self, value: Any, /) -> Self:
        """Replace the stored value with one of the same shape."""
        self._change(_assigned, None, _precise(value))
        return self

    def assign_add(self, delta: Any, /) -> Self:
        """Add a scalar, or an array of the same shape, to the stored value."""
        self._change(_assigned, "add", _precise(delta))
        return self

    def assign_sub(self, delta: Any, /) -> Self:
        """Subtract a scalar, or an array of the same shape, from the stored value."""
        self._change(_assigned, "subtract", _precise(delta))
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


def _flatten(variable: AutoCastVariable) -> tuple[tuple[Native], Space]:
    return (variable._stored,), variable._space


def _unflatten(space: Space, children: tuple[Native]) -> AutoCastVariable:
    variable = object.__new__(AutoCastVariable)
    (variable._stored,), variable._space = children, space
    return variable
