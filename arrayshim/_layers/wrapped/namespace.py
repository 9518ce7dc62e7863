"""The wrapped namespace of one backend."""

from __future__ import annotations

from typing import Any

from ..._core.accelerator import compiled
from ..._core.backend import Backend
from ..._core.dispatch import array_namespace, is_array_api_obj, type_name
from ..._core.foreign import backend_of
from ..._core.lattice import SCALAR_RANK
from ..._core.libraries import library_of
from ..._core.standard import EXTENSIONS
from ..._core.types import Native
from ..._functions import FUNCTIONS
from ..._functions.definition import Definition
from ..layer import Implementation, fill, new_layer
from ..narrow.namespace import narrowed
from . import views
from .array import Array, hold
from .dispatcher import Dispatcher
from .functions import adapt, with_accelerator
from .holder import Link


class _Export:
    """A wrapped array's ways out, without the hooks by which a library takes it for its own."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __getattr__(self, name: str) -> Any:
        if name not in ("__array__", "__dlpack__", "__dlpack_device__", "dtype", "shape"):
            raise AttributeError(name)
        return getattr(self._array, name)


class NamespaceDispatcher(Dispatcher):
    """A dispatcher that fills its namespace, and so is where arrays, views and functions meet."""

    array_type, hold = Array, hold
    item_of, store = staticmethod(views.item_of), staticmethod(views.store)

    def __init__(self, backend: Backend, namespace: Any) -> None:
        super().__init__(backend, namespace)
        namespace.__backend__ = self
        namespace.__array_namespace_info__ = backend.xp.__array_namespace_info__
        self._own: dict[str, Implementation] = {}
        fill(namespace, backend, self.adapt)
        for function in FUNCTIONS if compiled and backend.plain.has_quick_calls else ():
            home = (
                getattr(namespace, function.chapter)
                if function.chapter in EXTENSIONS
                else namespace
            )
            own, adapted = self._own[function.path], getattr(home, function.name)
            setattr(home, function.name, with_accelerator(self, function, own, adapted))

    def adapt(self, function: Definition, own: Implementation) -> Implementation:
        own = self._own[function.path] = self.computing(function, own)
        return adapt(self, function, own)

    def narrowed(self) -> Dispatcher:
        return dispatcher_of(narrowed(self.backend))

    def source(self, obj: Any) -> Any:
        """What `asarray` is to convert. Another library's array goes in the form it exports."""
        if isinstance(obj, (list, tuple)):
            is_plain = set(map(type, obj)) <= SCALAR_RANK.keys()
            return obj if is_plain else [self.source(item) for item in obj]
        if (library := library_of(obj)) and not library.exports_arrays:
            obj = wrap_leaf(obj)
        if isinstance(obj, Array):
            return obj._native if obj._dispatcher.library == self.library else _Export(obj)
        return obj


def dispatcher_of(backend: Backend) -> Dispatcher:
    if "wrapped" not in backend.layers:
        # If two threads get here together, both go on with the dispatcher that was stored first.
        dispatcher = NamespaceDispatcher(backend, new_layer("wrapped", backend))
        if backend.is_narrow:
            dispatcher_of(backend.plain)  # which registers the class
        if backend.layers.setdefault("wrapped", dispatcher) is dispatcher and not backend.is_narrow:
            backend.transforms.register_container(Array, flatten, unflatten)
    return backend.layers["wrapped"]


def wrap_leaf(x: Any) -> Any:
    if isinstance(x, Array) or x is None or type(x) in (bool, int, float, complex, str):
        return x
    if not is_array_api_obj(x):
        raise TypeError(f"wrap() needs an array, not {type_name(x)}. Convert it with xp.asarray().")
    (backend := backend_of(array_namespace(x))).dtypes.catch_up()
    return hold(dispatcher_of(backend), x)


def flatten(x: Array) -> tuple[tuple[Native], Dispatcher]:
    return (x._native,), x._dispatcher


class _Placeholder(Link):
    def read(self) -> None:
        return None


def holding(dispatcher: Dispatcher, child: Any) -> Array:
    """`hold`, for whatever a transform puts in the place of a native array."""
    result = hold(dispatcher, child)
    if child is None:
        result._link = _Placeholder()
    return result


def unflatten(dispatcher: Dispatcher, children: tuple[Native]) -> Array:
    (native,) = children
    # A transform may turn a NumPy array into one of its own.
    if not isinstance(native, dispatcher.backend.array_types) and library_of(native):
        return wrap_leaf(native)
    return holding(dispatcher, native)
