"""`AutoCastVariable`: stored in full precision, read in the precision of the scope."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from ..._core.backend import Backend
from ..._core.naming import named
from ..._core.types import Device, DType, Native, Scalar
from ..wrapped import indexing
from ..wrapped.array import Array, hold
from ..wrapped.display import describe
from ..wrapped.space import Space, wrap
from .scatter import scatter
from .scope import state, tell_compilers


def _scatter(method: str, name: str) -> Callable[[AutoCastVariable, Any, Any], AutoCastVariable]:
    def update(self: AutoCastVariable, indices: Any, updates: Any, /) -> AutoCastVariable:
        space, backend = self._space, self._space.backend
        indices = space.namespace.asarray(indices, device=self.device)._native
        with backend.untracked():
            result = scatter(backend, name, self._stored, indices, self._value(updates))
            self._stored = backend.overwrite(self._stored, result)
        return self

    update.__doc__ = f"Apply `{name}` to the stored rows `indices`. Repeated indices accumulate."
    return named(method, update)


class AutoCastVariable(Array):
    """A floating-point array that reads as the dtype of the enclosing `autocast` scope.

    It holds `x` without a copy, as `wrap` does. Updates act on the stored value, and `dtype` is
    always the stored one.
    """

    __module__ = Array.__module__
    __slots__ = ("_stored",)

    _stored: Native

    def __init__(self, x: Any, /) -> None:
        array = wrap(x)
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
        if state.name is None:
            return self._stored
        backend = self._space.backend
        if state.name not in backend.dtypes.by_name:
            raise TypeError(f"{backend.library} has no {state.name} here to autocast to.")
        dtype = backend.dtypes.by_name[backend.dtypes.held(state.name)]
        return self._stored if dtype == self.dtype else backend.xp.astype(self._stored, dtype)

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

    def __repr__(self) -> str:
        return describe(type(self).__name__, self._space.backend, self._stored)

    def __copy__(self) -> AutoCastVariable:
        return AutoCastVariable(hold(self._space, self._stored).__copy__())

    def __reduce__(self) -> tuple[Any, ...]:
        return AutoCastVariable, (hold(self._space, self._stored),)

    # Updates

    def _value(self, value: Any) -> Native:
        """A value in the stored dtype. Another variable gives its stored value too."""
        if isinstance(value, AutoCastVariable):
            value = hold(value._space, value._stored)
        return indexing.as_value(self._space, self._stored, value)

    def _shaped_value(self, value: Any, *, may_be_0d: bool) -> Native:
        value = self._value(value)
        shape = self._space.backend.shape(value)
        if shape != self.shape and not (may_be_0d and shape == ()):
            raise ValueError(f"Cannot assign shape {shape} to a variable of shape {self.shape}.")
        return value

    def _update(self, name: str, other: Array | Native | Scalar) -> None:
        stored = hold(self._space, self._stored)
        with self._space.backend.untracked():
            stored._update(name, self._value(other))
        self._stored = stored._native

    def __setitem__(self, key: Any, value: Any, /) -> None:
        with self._space.backend.untracked():
            self._stored = indexing.assign(self._space, self._stored, key, self._value(value))

    def assign(self, value: Any, /) -> Self:
        """Replace the stored value with one of the same shape."""
        backend = self._space.backend
        with backend.untracked():
            self._stored = backend.overwrite(
                self._stored, self._shaped_value(value, may_be_0d=False)
            )
        return self

    def assign_add(self, delta: Any, /) -> Self:
        """Add a scalar, or an array of the same shape, to the stored value."""
        self._update("add", self._shaped_value(delta, may_be_0d=True))
        return self

    def assign_sub(self, delta: Any, /) -> Self:
        """Subtract a scalar, or an array of the same shape, from the stored value."""
        self._update("subtract", self._shaped_value(delta, may_be_0d=True))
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


def _flatten(variable: AutoCastVariable) -> tuple[tuple[Native], Space]:
    return (variable._stored,), variable._space


def _unflatten(space: Space, children: tuple[Native]) -> AutoCastVariable:
    variable = object.__new__(AutoCastVariable)
    (variable._stored,), variable._space = children, space
    return variable
