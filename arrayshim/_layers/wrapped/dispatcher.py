"""The wrapped namespace of one backend, and which operands its arrays take."""

from __future__ import annotations

import functools
import sys
import threading
from typing import Any

from ..._assembly.diagnosis import explain
from ..._core.backend import NO_CONTEXT, Backend
from ..._core.dispatch import array_namespace, is_array_api_obj, precedence, type_name
from ..._core.foreign import backend_of
from ..._core.host import is_numpy_scalar
from ..._core.lattice import SCALAR_RANK
from ..._core.libraries import PACKAGE, library_of
from ..._core.shortcuts import Shortcuts
from ..._core.structures import leaves_of
from ..._core.types import Device, Native
from ..._functions import DEFINITIONS, functions_in
from ..._functions.definition import Definition
from ..layer import Implementation, fill, new_layer
from ..narrow.namespace import narrowed
from . import views
from .array import Array, hold
from .functions import adapt
from .links import Link


class _Export:
    """A wrapped array's ways out, without the hooks by which a library takes it for its own."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __getattr__(self, name: str) -> Any:
        if name not in ("__array__", "__dlpack__", "__dlpack_device__", "dtype", "shape"):
            raise AttributeError(name)
        return getattr(self._array, name)


def _declined(x: Native, other: Any) -> bool:
    return False


class Dispatcher:
    """What all wrapped arrays of one backend share. It is their namespace's `__backend__`."""

    is_wrapped, is_like_numpy = True, False
    settles = False  # whether each new array goes through `Backend.settled`
    hold, item_of, store = hold, staticmethod(views.item_of), staticmethod(views.store)

    def __init__(self, backend: Backend, namespace: Any) -> None:
        self.namespace = namespace
        self.backend, self.library, self.gaps = backend, backend.library, backend.gaps
        self.is_narrow, xp = backend.is_narrow, backend.xp
        self.functions: dict[str, Any] = {
            f.name: self.computing(f, backend.for_users.get(f.name) or getattr(xp, f.name, None))
            for f in functions_in(None)
        }
        # An assignment that makes a new array would undo another thread's.
        self.writing: Any = NO_CONTEXT if backend.writes_in_place else threading.RLock()

        # What the array object uses in its common cases, each one look-up away.
        self.shortcuts = shortcuts = Shortcuts() if backend.is_narrow else backend.shortcuts
        self.plain_type, self.scalar_types = shortcuts.plain_type, shortcuts.scalar_types
        self.keys, self.assignable = shortcuts.keys, shortcuts.assignable
        self.read, self.write = shortcuts.read, shortcuts.write
        self.own_views = backend.own_views
        self.updates = {name: shortcuts.updates.get(name, _declined) for name in self.functions}
        self.is_recording, self.unplaced = backend.transforms.is_recording, backend.plain.unplaced
        self.device = backend.device if self.unplaced is None else self._shown_device
        self.has_plain_shapes = type(backend.plain).shape is Backend.shape
        self.plain_arguments = frozenset(
            [*SCALAR_RANK, str, type(None), *map(type, backend.dtypes.names)]
        )

        namespace.__backend__ = self
        namespace.__array_namespace_info__ = xp.__array_namespace_info__
        fill(namespace, backend, self.adapt)

    def _shown_device(self, x: Native) -> Device:
        device = self.backend.device(x)
        return self.unplaced if device is None else device

    def computing(self, function: Definition, own: Any) -> Implementation:
        """What computes a function on native arrays."""
        return own

    def adapt(self, function: Definition, own: Implementation) -> Implementation:
        return adapt(self, function, self.computing(function, own))

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.namespace, "__backend__")

    def narrowed(self) -> Dispatcher:
        return dispatcher_of(narrowed(self.backend))

    def pickled(self, native: Native) -> tuple[Any, ...]:
        wrap = sys.modules[PACKAGE].wrap
        maker = functools.partial(wrap, like_numpy=True) if self.is_like_numpy else wrap
        return maker, (self.backend.picklable(native),)

    def explain(self, name: str, error: Exception, *args: Any) -> None:
        explain(self.backend.plain, DEFINITIONS[name], error, args, {})

    def apply(self, name: str, *operands: Any) -> Native:
        try:
            return self.functions[name](*operands)
        except Exception as error:
            self.explain(name, error, *operands)
            raise

    def is_unchanged(self, source: Any, result: Native) -> bool:
        """Whether a conversion that need not copy has had nothing to do."""
        backend = self.backend
        return result is source or (
            backend.owns(source)
            and result.dtype == source.dtype
            and backend.device(result) == backend.device(source)
            and getattr(result, "weak_type", None) is getattr(source, "weak_type", None)
        )

    def shared_with(self, other: object) -> Dispatcher:
        """The dispatcher of a result: an operand with an option, on either side, passes it on."""
        if not isinstance(other, Array) or other._dispatcher.library != self.library:
            return self
        return other._dispatcher if precedence(other._dispatcher) > precedence(self) else self

    def operand(self, obj: Any) -> Any:
        """A native array of this backend, a Python scalar or a symbol, or else NotImplemented."""
        if type(obj) in SCALAR_RANK:
            return obj
        if isinstance(obj, Array):
            if obj._dispatcher.library == self.library:
                return obj._native
        elif self.backend.owns(obj) or self.backend.symbolic_type(obj):
            return obj
        elif not hasattr(obj, "dtype") or isinstance(obj, type):
            is_number = isinstance(obj, (int, float, complex))  # of a subclass, such as an enum
            return obj + 0 if is_number else NotImplemented
        elif is_numpy_scalar(obj):
            return obj.item()
        elif library_of(obj) is None and not hasattr(obj, "__array_namespace__"):
            return NotImplemented
        raise TypeError(
            f"Cannot combine a wrapped {self.library} array with {type_name(obj)}. "
            "Bring them into one library with arrayshim.move_to()."
        )

    def arrays_in(self, structure: Any) -> list[Native]:
        leaves = [x._native if isinstance(x, Array) else x for x in leaves_of(structure)]
        return [x for x in leaves if self.backend.owns(x)]

    def argument(self, obj: Any) -> Any:
        if isinstance(obj, (list, tuple)):
            items = []
            for item in obj:
                if type(item) is Array and item._dispatcher is self and item._own is not None:
                    items.append(item._own)
                else:
                    items.append(item if type(item) is int else self.argument(item))
            return items if isinstance(obj, list) else tuple(items)
        if obj is self.unplaced:
            return None
        operand = self.operand(obj)
        return obj if operand is NotImplemented else operand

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
        dispatcher = Dispatcher(backend, new_layer("wrapped", backend))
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
    return hold(dispatcher_of(backend_of(array_namespace(x))), x)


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
