"""The wrapped namespace of one backend, and the passage of arguments and results through it."""

from __future__ import annotations

from typing import Any

from ..._assembly.diagnosis import explain
from ..._core.backend import Backend
from ..._core.dispatch import array_namespace, is_array_api_obj, type_name
from ..._core.foreign import backend_of
from ..._core.host import is_numpy_scalar
from ..._core.lattice import SCALAR_RANK
from ..._core.libraries import PACKAGE, library_of
from ..._core.structures import map_structure
from ..._core.types import Native
from ..._functions import DEFINITIONS, functions_in
from ..._functions.definition import Definition
from ..closed import Implementation, fill, new_layer, refuse_keywords
from ..narrow.namespace import narrowed
from .array import Array, hold

_CONVERSIONS = ("asarray", "from_dlpack")  # these take any library's arrays


class _Export:
    """A wrapped array's ways out, without the hooks by which a library takes it for its own."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __getattr__(self, name: str) -> Any:
        if name not in ("__array__", "__dlpack__", "__dlpack_device__", "dtype", "shape"):
            raise AttributeError(name)
        return getattr(self._array, name)


class Space:
    """What all wrapped arrays of one backend share. It is their namespace's `__backend__`."""

    is_wrapped = True

    def __init__(self, backend: Backend) -> None:
        self.backend, self.library, self.gaps = backend, backend.library, backend.gaps
        self.is_narrow = backend.is_narrow
        xp = backend.xp
        self.functions: dict[str, Any] = {
            f.name: getattr(xp, f.name, None) for f in functions_in(None)
        }

        self.namespace: Any = new_layer("wrapped", backend)
        self.namespace.__backend__ = self
        self.namespace.__array_namespace_info__ = xp.__array_namespace_info__
        fill(self.namespace, xp, self._adapt)

    def narrowed(self) -> Space:
        return space_of(narrowed(self.backend))

    def pickled(self, native: Native) -> tuple[Any, ...]:
        return wrap, (self.backend.picklable(native),)

    def explain(self, name: str, error: Exception, *args: Any) -> None:
        explain(self.backend.plain, DEFINITIONS[name], error, args, {})

    def shared_with(self, other: object) -> Space:
        """The space of a result: a narrowed operand on either side narrows it."""
        narrows = isinstance(other, Array) and other._space.is_narrow
        return other._space if narrows and other._space.library == self.library else self  # type: ignore[attr-defined]

    def operand(self, obj: Any) -> Any:
        """A native array of this backend or a Python scalar, or else NotImplemented."""
        if type(obj) in SCALAR_RANK:
            return obj
        if isinstance(obj, Array):
            if obj._space.library == self.library:
                return obj._native
        elif not hasattr(obj, "dtype") or isinstance(obj, type):
            is_number = isinstance(obj, (int, float, complex))  # of a subclass, such as an enum
            return obj + 0 if is_number else NotImplemented
        elif self.backend.owns(obj):
            return obj
        elif is_numpy_scalar(obj):
            return obj.item()
        elif library_of(obj) is None and not hasattr(obj, "__array_namespace__"):
            return NotImplemented
        raise TypeError(
            f"Cannot combine a wrapped {self.library} array with {type_name(obj)}. "
            "Bring them into one library with arrayshim.move_to()."
        )

    def _argument(self, obj: Any) -> Any:
        if isinstance(obj, (list, tuple)):
            items = [self._argument(item) for item in obj]
            return items if isinstance(obj, list) else tuple(items)
        operand = self.operand(obj)
        return obj if operand is NotImplemented else operand

    def _source(self, obj: Any) -> Any:
        """What `asarray` is to convert. Another library's array goes in the form it exports."""
        if isinstance(obj, (list, tuple)) and not set(map(type, obj)) <= set(SCALAR_RANK):
            return [self._source(item) for item in obj]
        if (library := library_of(obj)) and not library.exports_arrays:
            obj = wrap(obj)
        if isinstance(obj, Array):
            return obj._native if obj._space.library == self.library else _Export(obj)
        return obj

    def _adapt(self, function: Definition, own: Implementation) -> Implementation:
        allowed = frozenset(function.keywords)
        convert = self._source if function.name in _CONVERSIONS else self._argument
        gives_array = function.result != "metadata"
        may_return_input = function.name in (*_CONVERSIONS, "astype")
        copies_by_default = function.name == "astype"
        fields = function.fields

        def adapted(*args: Any, **kwargs: Any) -> Any:
            natives = [
                x._native if type(x) is Array and x._space is self else convert(x) for x in args
            ]
            if kwargs:
                refuse_keywords(function, kwargs, allowed)
                kwargs = {name: self._argument(value) for name, value in kwargs.items()}
            try:
                result = own(*natives, **kwargs)
            except Exception as error:
                explain(self.backend.plain, function, error, tuple(natives), kwargs)
                raise
            if not gives_array:
                return result
            if isinstance(result, (tuple, list)):
                items = [hold(self, item) for item in result]
                return fields(*items) if fields else tuple(items)
            if (
                may_return_input
                and result is natives[0]
                and not kwargs.get("copy", copies_by_default)
                and type(args[0]) is Array
                and args[0]._space is self
            ):
                return args[0]  # so that an assignment that rebinds shows through both names
            return hold(self, result)

        return adapted


def space_of(backend: Backend) -> Space:
    if "wrapped" not in backend.layers:
        # If two threads get here together, both go on with the space that was stored first.
        space = Space(backend)
        if backend.is_narrow:
            space_of(backend.plain)  # which registers the class
        if backend.layers.setdefault("wrapped", space) is space and not backend.is_narrow:
            backend.transforms.register_container(Array, _flatten, _unflatten)
    return backend.layers["wrapped"]


def _wrap_leaf(x: Any) -> Any:
    if isinstance(x, Array) or x is None or type(x) in (bool, int, float, complex, str):
        return x
    if not is_array_api_obj(x):
        raise TypeError(f"wrap() needs an array, not {type_name(x)}. Convert it with xp.asarray().")
    return hold(space_of(backend_of(array_namespace(x))), x)


def wrap(x: Any, /) -> Any:
    """The conforming `Array` that holds `x`, without a copy.

    Tuples, lists, dicts and named tuples are wrapped item by item. Wrapped arrays, Python
    scalars, strings and None stay as they are.
    """
    return map_structure(_wrap_leaf, x)


wrap.__module__ = PACKAGE  # pickles name it


def _flatten(x: Array) -> tuple[tuple[Native], Space]:
    return (x._native,), x._space


def _unflatten(space: Space, children: tuple[Native]) -> Array:
    (native,) = children
    # A transform may put a placeholder here, or turn a NumPy array into one of its own.
    if not isinstance(native, space.backend.array_types) and library_of(native):
        return wrap(native)
    return hold(space, native)
