"""What the wrapped arrays of one backend share, and which operands they take."""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..._assembly.diagnosis import explain
from ..._core.backend import NO_CONTEXT, Backend
from ..._core.dispatch import precedence, type_name
from ..._core.host import is_numpy_scalar
from ..._core.lattice import SCALAR_RANK
from ..._core.libraries import PACKAGE, library_of
from ..._core.shortcuts import Shortcuts
from ..._core.structures import leaves_of
from ..._core.types import Device, DType, Native
from ..._functions import DEFINITIONS, functions_in
from ..._functions.definition import Definition
from ..layer import Implementation


def _declined(x: Native, other: Any) -> bool:
    return False


_FROM_SHORTCUTS = (
    *("plain_type", "scalar_types", "keys", "view_keys", "array_keys"),
    *("assignable", "has_buffers", "read", "write"),
)


class Dispatcher:
    """What all wrapped arrays of one backend share. It is their namespace's `__backend__`."""

    # The accelerator reads these without a look-up.
    __slots__ = (*_FROM_SHORTCUTS, "functions", "has_plain_shapes", "updates", "__dict__")

    is_wrapped, is_like_numpy = True, False
    settles = False  # whether each new array goes through `Backend.settled`
    # From `_way`.
    shortcuts: Shortcuts
    plain_type: Any
    scalar_types: frozenset[type]
    keys: frozenset[type]
    view_keys: frozenset[type]
    array_keys: frozenset[DType]
    assignable: Mapping[type, frozenset[DType]]
    has_buffers: bool
    read: Callable[[Native, Any], Native]
    write: Callable[[Native, Any, Any], bool]
    updates: Mapping[str, Callable[[Native, Any], bool]]
    own_views: tuple[str, ...]
    # From `NamespaceDispatcher`.
    array_type: Any
    hold: Callable[..., Any]
    item_of: Callable[..., Any]
    store: Callable[..., None]
    source: Callable[..., Any]
    narrowed: Callable[..., Dispatcher]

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

        shortcuts = Shortcuts() if backend.is_narrow else backend.shortcuts
        self._ways = self._way(shortcuts, backend.own_views), self._way(Shortcuts(), ())
        with _turning:
            backend.plain.layers.setdefault("dispatchers", []).append(self)
            self.take_way(is_linking=backend.plain.layers.get("linking", 0) > 0)
        self.is_recording, self.unplaced = backend.transforms.is_recording, backend.plain.unplaced
        self.device = backend.device if self.unplaced is None else self._shown_device
        self.has_plain_shapes = type(backend.plain).shape is Backend.shape
        self.plain_arguments = frozenset(
            [*SCALAR_RANK, str, type(None), *map(type, backend.dtypes.names)]
        )

    def _way(self, shortcuts: Shortcuts, own_views: tuple[str, ...]) -> dict[str, Any]:
        """What the array object uses in its common cases, each one look-up away."""
        updates = {name: shortcuts.updates.get(name, _declined) for name in self.functions}
        way = {name: getattr(shortcuts, name) for name in _FROM_SHORTCUTS}
        return way | {"shortcuts": shortcuts, "own_views": own_views, "updates": updates}

    def take_way(self, *, is_linking: bool) -> None:
        for name, value in self._ways[is_linking].items():
            setattr(self, name, value)

    def _shown_device(self, x: Native) -> Device:
        device = self.backend.device(x)
        return self.unplaced if device is None else device

    def computing(self, function: Definition, own: Any) -> Implementation:
        """What computes a function on native arrays."""
        return own

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.namespace, "__backend__")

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

    def shared_with(self, other: Any) -> Dispatcher:
        """The dispatcher of a result: an operand with an option, on either side, passes it on."""
        if not isinstance(other, self.array_type) or other._dispatcher.library != self.library:
            return self
        return other._dispatcher if precedence(other._dispatcher) > precedence(self) else self

    def operand(self, obj: Any) -> Any:
        """A native array of this backend, a Python scalar or a symbol, or else NotImplemented."""
        if type(obj) in SCALAR_RANK:
            return obj
        if isinstance(obj, self.array_type):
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
        leaves = [x._native if isinstance(x, self.array_type) else x for x in leaves_of(structure)]
        return [x for x in leaves if self.backend.owns(x)]

    def argument(self, obj: Any) -> Any:
        if isinstance(obj, (list, tuple)):
            items = []
            for item in obj:
                if (
                    type(item) is self.array_type
                    and item._dispatcher is self
                    and item._own is not None
                ):
                    items.append(item._own)
                else:
                    items.append(item if type(item) is int else self.argument(item))
            return items if isinstance(obj, list) else tuple(items)
        if obj is self.unplaced:
            return None
        operand = self.operand(obj)
        return obj if operand is NotImplemented else operand


_turning = threading.Lock()


@contextlib.contextmanager
def linked_views(backend: Backend) -> Iterator[None]:
    """For a transform in which a write replaces an array, which a native view would not notice.

    Both kinds of view mean the same, so another thread loses only speed meanwhile.
    """

    def turn(step: int) -> None:
        with _turning:
            count = backend.layers["linking"] = backend.layers.get("linking", 0) + step
            for dispatcher in backend.layers.get("dispatchers", ()):
                dispatcher.take_way(is_linking=count > 0)

    turn(1)
    try:
        yield
    finally:
        turn(-1)
