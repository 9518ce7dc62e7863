"""The array object. Its operators call the namespace's functions and have no rules of their own.

A frame costs as much as a small operation on NumPy, so the common cases are written out here. They
read the slot `_own`, which is None in a view, and all other code reads the property `_native`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ..._core.accelerator import compiled
from ..._core.libraries import PACKAGE, mark
from ..._core.naming import named
from ..._core.standard import check_api_version
from ..._core.types import Device, DType, Native
from . import exports, updates
from .acceleration import accelerate_class
from .dispatcher import Dispatcher
from .display import describe
from .hints import add_hints
from .holder import Link, Write
from .methods import NumPyMethods
from .native_operators import applied_to, on_ufunc
from .rounding import to_digits
from .symbols import as_compared

if TYPE_CHECKING:
    from ..._core.namespace import Namespace

PICKLE_FORMAT = 2
_new = object.__new__


def hold(dispatcher: Dispatcher, native: Native) -> Array:
    result = _new(Array)
    result._dispatcher = dispatcher
    result._own = dispatcher.backend.settled(native) if dispatcher.settles else native
    return result


def _unary(dunder: str, name: str) -> Callable[[Array], Array]:
    def method(self: Array, /) -> Array:
        if (x := self._own) is None:
            x = self._native
        result = _new(Array)
        result._dispatcher = dispatcher = self._dispatcher
        try:
            result._own = dispatcher.functions[name](x)
        except Exception as error:
            dispatcher.explain(name, error, x)
            raise
        return result

    return named(dunder, method)


def _binary(dunder: str, name: str) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any, /) -> Array:
        dispatcher = self._dispatcher
        if type(other) is Array and other._dispatcher is dispatcher:
            if (y := other._own) is None:
                y = other._native
        elif type(other) is float or type(other) is int:
            y = other
        elif (y := (dispatcher := dispatcher.shared_with(other)).operand(other)) is NotImplemented:
            return NotImplemented
        if (x := self._own) is None:
            x = self._native
        result = _new(Array)
        result._dispatcher = dispatcher
        try:
            result._own = dispatcher.functions[name](x, y)
        except Exception as error:
            dispatcher.explain(name, error, x, y)
            raise
        return result

    return named(dunder, method)


def _reflected(dunder: str, name: str) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any, /) -> Array:
        dispatcher = self._dispatcher
        if type(other) is not float and type(other) is not int:  # noqa: SIM102
            if (other := dispatcher.operand(other)) is NotImplemented:
                return NotImplemented
        if (x := self._own) is None:
            x = self._native
        result = _new(Array)
        result._dispatcher = dispatcher
        try:
            result._own = dispatcher.functions[name](other, x)
        except Exception as error:
            dispatcher.explain(name, error, other, x)
            raise
        return result

    return named(dunder, method)


def _in_place(dunder: str, name: str) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any, /) -> Array:
        dispatcher = self._dispatcher
        if type(other) is Array and other._dispatcher is dispatcher:
            if (y := other._own) is None:
                y = other._native
        elif type(other) is float or type(other) is int:
            y = other
        elif (y := dispatcher.operand(other)) is NotImplemented:
            return NotImplemented
        if (x := self._own) is None or not dispatcher.updates[name](x, y):
            self._update(name, other, y)
        return self

    return named(dunder, method)


def _arithmetic(stem: str, name: str) -> tuple[Callable[[Array, Any], Array], ...]:
    return (
        _binary(f"__{stem}__", name),
        _reflected(f"__r{stem}__", name),
        _in_place(f"__i{stem}__", name),
    )


class Array(NumPyMethods):
    """A backend's array, held without a copy, whose operators, indexing and attributes conform.

    Make one with `wrap`, or with the creation functions of `wrapped(xp)`.
    """

    __module__ = PACKAGE
    __slots__ = ("__weakref__", "_dispatcher", "_link", "_own")
    __array_priority__ = 1000  # a masked array or a sparse one on the left then defers to this
    _is_arrayshim_array = True
    __hash__ = None  # type: ignore[assignment]

    _own: Native  # or None, and then there is a link
    _link: Link
    _dispatcher: Dispatcher

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("Make an Array with arrayshim.wrap(x).")

    def __dir__(self) -> list[str]:
        return [name for name in object.__dir__(self) if name not in _HINTED]

    @property
    def _native(self) -> Native:
        """The native array that has these elements now."""
        return self._link.read() if (native := self._own) is None else native

    def _as_base(self) -> Array:
        """What a view of this array reads from and writes into."""
        return self

    # Attributes

    @property
    def dtype(self) -> DType:
        return self._link.form()[1] if (native := self._own) is None else native.dtype

    @property
    def device(self) -> Device:
        return self._dispatcher.device(self._native)

    def _sizes(self) -> tuple[Any, ...]:
        native = self._own
        return self._link.form()[0] if native is None else self._dispatcher.backend.shape(native)

    @property
    def shape(self) -> tuple[Any, ...]:
        """The size of each dimension, or None where that is unknown."""
        if (native := self._own) is not None and self._dispatcher.has_plain_shapes:
            return tuple(native.shape)
        return self._sizes()

    @property
    def ndim(self) -> int:
        if (native := self._own) is not None and self._dispatcher.has_plain_shapes:
            return native.ndim
        return len(self._sizes())

    @property
    def size(self) -> int | None:
        return None if None in (shape := self.shape) else math.prod(shape)

    @property
    def mT(self) -> Array:
        return self._dispatcher.namespace.matrix_transpose(self)

    @property
    def T(self) -> Array:
        native, dispatcher = self._own, self._dispatcher
        if type(native) is dispatcher.plain_type and native.ndim == 2:
            result = _new(Array)
            result._own = native.T
            result._dispatcher = dispatcher
            return result
        if dispatcher.is_like_numpy:
            return dispatcher.namespace.permute_dims(self, tuple(range(self.ndim))[::-1])
        if self.ndim != 2:
            raise ValueError(f".T needs 2 dimensions, not {self.ndim}. Use .mT or permute_dims().")
        return dispatcher.namespace.matrix_transpose(self)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Namespace:
        if api_version is not None:
            check_api_version(api_version)
        return self._dispatcher.namespace

    def to_device(self, device: Device, /, *, stream: Any = None) -> Array:
        native, backend = self._native, self._dispatcher.backend
        moved = backend.to_device(native, device, stream)
        has_moved = moved is not native and backend.device(moved) != backend.device(native)
        return hold(self._dispatcher, moved) if has_moved else self

    # Operators

    __abs__ = _unary("__abs__", "abs")
    __invert__ = _unary("__invert__", "bitwise_invert")
    __neg__ = _unary("__neg__", "negative")
    __pos__ = _unary("__pos__", "positive")

    if TYPE_CHECKING:  # pyright would keep `object`'s bool for an assigned method

        def __eq__(self, other: Any, /) -> Array: ...  # type: ignore[override]
        def __ne__(self, other: Any, /) -> Array: ...  # type: ignore[override]

    else:
        __eq__ = _binary("__eq__", "equal")
        __ne__ = _binary("__ne__", "not_equal")

    __ge__ = _binary("__ge__", "greater_equal")
    __gt__ = _binary("__gt__", "greater")
    __le__ = _binary("__le__", "less_equal")
    __lt__ = _binary("__lt__", "less")

    __add__, __radd__, __iadd__ = _arithmetic("add", "add")
    __and__, __rand__, __iand__ = _arithmetic("and", "bitwise_and")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floordiv", "floor_divide")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("lshift", "bitwise_left_shift")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("matmul", "matmul")
    __mod__, __rmod__, __imod__ = _arithmetic("mod", "remainder")
    __mul__, __rmul__, __imul__ = _arithmetic("mul", "multiply")
    __or__, __ror__, __ior__ = _arithmetic("or", "bitwise_or")
    __pow__, __rpow__, __ipow__ = _arithmetic("pow", "pow")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("rshift", "bitwise_right_shift")
    __sub__, __rsub__, __isub__ = _arithmetic("sub", "subtract")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("truediv", "divide")
    __xor__, __rxor__, __ixor__ = _arithmetic("xor", "bitwise_xor")

    __array_ufunc__, _applied_to = on_ufunc, applied_to

    def __round__(self, ndigits: int | None = None, /) -> Any:
        """A 0-d array gives an int, as a number does. Any other call gives an array."""
        if ndigits is None and not self.ndim:
            return round(self._item("int", "complex floating"))
        return hold(
            self._dispatcher, to_digits(self._dispatcher.backend, self._native, ndigits or 0)
        )

    # Changes

    def _update(self, name: str, other: Any, operand: Any) -> None:
        """An in-place operator. `operand` is `other` as a native array or a number."""
        self._change(updates.updated, name, operand)

    def _change(self, write: Write, *args: Any) -> None:
        with self._dispatcher.writing:  # the array is read under the lock too
            if self._own is None:
                self._link.change(write, args)
            else:
                updates.change(self, write, args)

    # Indexing

    # Without `unused`, CPython would inline this method, and skip the accelerator's slot.
    def __getitem__(self, key: Any, /, *, unused: None = None) -> Array:
        x, dispatcher = self._own, self._dispatcher
        if type(x) is not dispatcher.plain_type:
            return dispatcher.item_of(self, key)
        result = _new(Array)
        result._dispatcher = dispatcher
        kind = type(key)
        if kind is tuple:
            if len(key) == 2:
                first, second = key
                if type(second) in dispatcher.keys and (
                    type(first) in dispatcher.keys or first is ...
                ):
                    result._own = x[key]
                    return result
        elif kind in dispatcher.keys:
            result._own = x[key]
            return result
        elif kind is Array and key._dispatcher is dispatcher and key._own is not None:
            key = key._own
        result._own = native = dispatcher.read(x, key)
        return dispatcher.item_of(self, key) if native is NotImplemented else result

    def __setitem__(self, key: Any, value: Any, /) -> None:
        x, dispatcher = self._own, self._dispatcher
        if type(value) is Array:
            if value._dispatcher is dispatcher and value._own is not None:
                value = value._own
        elif (
            type(key) in dispatcher.keys
            and type(x) is dispatcher.plain_type
            and x.dtype in dispatcher.assignable.get(type(value), ())
        ):
            x[key] = value
            return
        if type(key) is Array and key._dispatcher is dispatcher and key._own is not None:
            key = key._own
        if x is None or not dispatcher.write(x, key, value):
            dispatcher.store(self, key, value)

    def __len__(self) -> int:
        if not (shape := self.shape):
            raise TypeError("A 0-d array has no length.")
        if shape[0] is None:
            raise TypeError("The length of this array is not known until it is computed.")
        return shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    # Conversion

    def _item(self, target: str, *refused_kinds: str) -> Any:
        backend = self._dispatcher.backend
        if self.ndim:
            raise TypeError(f"Only a 0-d array converts to {target}, not shape {self.shape}.")
        for kind in refused_kinds:
            if backend.dtypes.isdtype(self.dtype, kind):
                raise TypeError(f"An array of {self.dtype} does not convert to {target}.")
        backend.require_unmasked(native := self._native)
        return backend.item(native)

    def _leaving(self, way: str) -> Array:
        """This array, whose values are about to be taken without their gradient."""
        self._dispatcher.backend.require_unrecorded(self._native, way)
        return self

    def __bool__(self, /) -> bool:
        native = self._own
        if type(native) in self._dispatcher.scalar_types or (
            type(native) is self._dispatcher.plain_type and not native.ndim
        ):
            return True if native else False  # noqa: SIM210, since the call costs as much again
        if (ndim := self.ndim) and self.size != 1:
            raise ValueError(f"An array of shape {self.shape} has no truth value. Use any or all.")
        return bool((self[(0,) * ndim] if ndim else self)._item("bool"))

    def __int__(self, /) -> int:
        native, dispatcher = self._own, self._dispatcher
        if type(native) in dispatcher.scalar_types:
            return int(native)
        if type(native) is dispatcher.plain_type and not native.ndim:
            return int(native.item())
        return int(self._item("int", "complex floating"))

    def __index__(self, /) -> int:
        native, dispatcher = self._own, self._dispatcher
        is_plain = type(native) is dispatcher.plain_type or type(native) in dispatcher.scalar_types
        if is_plain and not native.ndim and native.dtype in dispatcher.backend.dtypes.integral:
            return int(native)
        return operator.index(self._item("an index", "bool", "real floating", "complex floating"))

    def __float__(self, /) -> float:
        native = self._own
        if type(native) in self._dispatcher.scalar_types:
            return float(native)
        dispatcher = self._dispatcher
        if (
            type(native) is dispatcher.plain_type
            and not native.ndim
            and not dispatcher.is_recording(native)
        ):
            return float(native.item())
        return float(self._leaving("float()")._item("float", "complex floating"))

    def __complex__(self, /) -> complex:
        self._dispatcher.backend.before_complex(self)
        value = self._leaving("complex()")._item("complex")
        is_real_nan = isinstance(value, float) and math.isnan(value)
        return complex(value, value) if is_real_nan else complex(value)

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.ndim and self.size != 1:
            raise ValueError(f"item() needs an array of one element, not shape {self.shape}.")
        only = self[(0,) * self.ndim] if self.ndim else self
        return only._leaving("item()")._item("a number")

    def tolist(self) -> Any:
        """The elements, as nested lists of Python numbers."""
        return self._dispatcher.backend.to_list(self._leaving("tolist()")._native)

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Any:
        return exports.as_numpy(self._leaving("Converting to NumPy"), dtype, copy)

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[Any, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        options = {"stream": stream, "max_version": max_version, "dl_device": dl_device}
        given = {k: v for k, v in {**options, "copy": copy}.items() if v is not None}
        return exports.as_capsule(self._leaving("DLPack"), given)

    def __dlpack_device__(self, /) -> tuple[Any, int]:
        return self._dispatcher.backend.dlpack_device(self._native)

    def __repr__(self) -> str:
        return describe("Array", self._dispatcher.backend, self._native)

    def __format__(self, spec: str) -> str:
        return format(self._item("a formatted number"), spec) if spec else repr(self)

    # Copying and pickling

    def __copy__(self) -> Array:
        return hold(self._dispatcher, self._dispatcher.backend.duplicate(self._native, None))

    def __deepcopy__(self, memo: dict[int, Any]) -> Array:
        return hold(self._dispatcher, self._dispatcher.backend.duplicate(self._native, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        dispatcher = self._dispatcher
        # The oldest format that can hold it, so that older releases read what they can.
        state = {"format": 2 if dispatcher.is_like_numpy else 1, "narrow": dispatcher.is_narrow}
        return *dispatcher.pickled(self._native), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > PICKLE_FORMAT:
            raise ValueError("This array was pickled by a newer arrayshim. Upgrade to load it.")
        if state["narrow"]:
            self._dispatcher = self._dispatcher.narrowed()


_HINTED = add_hints(Array)

mark(vars(Array)["shape"].fget, lambda x: tuple([as_compared(n) for n in x._sizes()]))
if compiled:
    accelerate_class(Array)
