"""The array object. Its operators call the namespace's functions and have no rules of their own.

A frame costs as much as a small operation on NumPy, so the common cases are written out here.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ..._core.errors import GradientWarning
from ..._core.libraries import PACKAGE
from ..._core.naming import named
from ..._core.standard import check_api_version, warn
from ..._core.types import Device, DType, Native
from . import indexing, updates
from .display import describe
from .hints import add_hints
from .rounding import to_digits

if TYPE_CHECKING:
    from ..._core.namespace import Namespace
    from .space import Space

Write = Callable[["Space", Native, Any, Any], Native]  # gives the array, or its replacement
PICKLE_FORMAT = 2
_new = object.__new__


def hold(space: Space, native: Native) -> Array:
    result = _new(space.array_type)
    result._space = space
    result._native = native
    return result


def _unary(dunder: str, name: str) -> Callable[[Array], Array]:
    def method(self: Array, /) -> Array:
        space = self._space
        result = _new(space.array_type)
        result._space = space
        try:
            result._native = space.functions[name](self._native)
        except Exception as error:
            space.explain(name, error, self._native)
            raise
        return result

    return named(dunder, method)


def _binary(dunder: str, name: str) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any, /) -> Array:
        space = self._space
        if type(other) is Array and other._space is space:
            other = other._native
        elif type(other) is not float and type(other) is not int:
            space = space.shared_with(other)
            if (other := space.operand(other)) is NotImplemented:
                return NotImplemented
        result = _new(space.array_type)
        result._space = space
        try:
            result._native = space.functions[name](self._native, other)
        except Exception as error:
            space.explain(name, error, self._native, other)
            raise
        return result

    return named(dunder, method)


def _reflected(dunder: str, name: str) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any, /) -> Array:
        space = self._space
        if type(other) is not float and type(other) is not int:
            if space.is_writeable_native(other) and updates.is_updating_in_place(sys._getframe(1)):
                target = hold(space, other)
                target._update(name, self)
                return target._native
            if (other := space.operand(other)) is NotImplemented:
                return NotImplemented
        result = _new(space.array_type)
        result._space = space
        try:
            result._native = space.functions[name](other, self._native)
        except Exception as error:
            space.explain(name, error, other, self._native)
            raise
        return result

    return named(dunder, method)


def _in_place(dunder: str, name: str) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any, /) -> Array:
        space = self._space
        if type(other) is Array and other._space is space:
            operand = other._native
        elif type(other) is float or type(other) is int:
            operand = other
        elif (operand := space.operand(other)) is NotImplemented:
            return NotImplemented
        if type(self) is not Array or not space.updates[name](self._native, operand):
            self._update(name, other)
        return self

    return named(dunder, method)


def _arithmetic(stem: str, name: str) -> tuple[Callable[[Array, Any], Array], ...]:
    return (
        _binary(f"__{stem}__", name),
        _reflected(f"__r{stem}__", name),
        _in_place(f"__i{stem}__", name),
    )


class Array:
    """A backend's array, held without a copy, whose operators, indexing and attributes conform.

    Make one with `wrap`, or with the creation functions of `wrapped(xp)`.
    """

    __module__ = PACKAGE
    __slots__ = ("__weakref__", "_native", "_space")
    __array_priority__ = 1000  # a NumPy operand on the left then defers to this class
    _is_arrayshim_array = True
    __hash__ = None  # type: ignore[assignment]

    _native: Native
    _space: Space

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("Make an Array with arrayshim.wrap(x).")

    def __dir__(self) -> list[str]:
        return [name for name in object.__dir__(self) if name not in _HINTED]

    # Attributes

    @property
    def dtype(self) -> DType:
        return self._native.dtype

    @property
    def device(self) -> Device:
        return self._space.device(self._native)

    @property
    def shape(self) -> tuple[Any, ...]:
        """The size of each dimension, or None where that is unknown."""
        if self._space.has_plain_shapes:
            return tuple(self._native.shape)
        return self._space.backend.shape(self._native)

    @property
    def ndim(self) -> int:
        return self._native.ndim if self._space.has_plain_shapes else len(self.shape)

    @property
    def size(self) -> int | None:
        shape = self._native.shape if self._space.has_plain_shapes else self.shape
        return None if None in shape else math.prod(shape)

    @property
    def mT(self) -> Array:
        return hold(self._space, self._space.apply("matrix_transpose", self._native))

    @property
    def T(self) -> Array:
        native, space = self._native, self._space
        if type(native) is space.plain_type and native.ndim == 2:
            result = _new(Array)
            result._native = native.T
            result._space = space
            return result
        if self.ndim != 2:
            raise ValueError(f".T needs 2 dimensions, not {self.ndim}. Use .mT or permute_dims().")
        return self.mT

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Namespace:
        if api_version is not None:
            check_api_version(api_version)
        return self._space.namespace

    def to_device(self, device: Device, /, *, stream: Any = None) -> Array:
        native = self._native
        moved = self._space.backend.to_device(native, device, stream)
        return self if moved is native else hold(self._space, moved)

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

    def __round__(self, ndigits: int | None = None, /) -> Any:
        """A 0-d array gives an int, as a number does. Any other call gives an array."""
        if ndigits is None and not self.ndim:
            return round(self._item("int", "complex floating"))
        return hold(self._space, to_digits(self._space.backend, self._native, ndigits or 0))

    # Changes

    def _update(self, name: str, other: Any) -> None:
        self._change(updates.updated, name, self._space.operand(other))

    def _change(self, write: Write, *args: Any) -> None:
        space = self._space
        with space.writing:  # the array is read under the lock too
            x = self._native
            self._rebind(
                space.backend.change(
                    x, lambda: space.arrays_in(args), lambda: write(space, x, *args)
                )
            )

    def _rebind(self, native: Native) -> None:
        updates.rebind(self, native)

    # Indexing

    def __getitem__(self, key: Any, /) -> Array:
        result = _new(Array)
        result._space = space = self._space
        kind = type(key)
        if kind is tuple:
            if len(key) == 2:
                first, second = key
                if type(second) in space.keys and (
                    type(first) in space.keys or (first is ... and self._native.ndim > 1)
                ):
                    result._native = self._native[key]
                    return result
        elif kind in space.keys:
            result._native = self._native[key]
            return result
        elif kind is Array and key._space is space:
            key = key._native
        native = space.read(self._native, key)
        if native is NotImplemented:
            return space.item_of(self._native, key)
        result._native = native
        return result

    def __setitem__(self, key: Any, value: Any, /) -> None:
        space, native = self._space, self._native
        if type(value) is Array:
            if value._space is space:
                value = value._native
        elif (
            type(key) in space.keys
            and type(native) is space.plain_type
            and native.dtype in space.assignable.get(type(value), ())
        ):
            native[key] = value
            return
        if type(key) is Array and key._space is space:
            key = key._native
        if not space.write(native, key, value):
            self._change(indexing.assign, key, value)

    def __len__(self) -> int:
        shape = self._native.shape if self._space.has_plain_shapes else self.shape
        if not shape:
            raise TypeError("A 0-d array has no length.")
        if shape[0] is None:
            raise TypeError("The length of this array is not known until it is computed.")
        return shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    # Conversion

    def _item(self, target: str, *refused_kinds: str) -> Any:
        backend = self._space.backend
        if self.ndim:
            raise TypeError(f"Only a 0-d array converts to {target}, not shape {self.shape}.")
        if refused_kinds and backend.dtypes.isdtype(self.dtype, refused_kinds):
            raise TypeError(f"An array of {self.dtype} does not convert to {target}.")
        return backend.item(self._native)

    def _leaving(self, converted: Any, way: str) -> Any:
        """What was read from this array, once the caller knows of any gradient that it cuts."""
        if self._space.is_recording(self._native):
            message = (
                f"{way} cuts a gradient that is being recorded. Compute with the array instead or, "
                "if that is meant, stop its gradient first."
            )
            warn(message, GradientWarning)
        return converted

    def __bool__(self, /) -> bool:
        native = self._native
        if type(native) in self._space.scalar_types or (
            type(native) is self._space.plain_type and not native.ndim
        ):
            return True if native else False  # noqa: SIM210, since the call costs as much again
        if self.ndim and self.size != 1:
            raise ValueError(f"An array of shape {self.shape} has no truth value. Use any or all.")
        return bool((self[(0,) * self.ndim] if self.ndim else self)._item("bool"))

    def __int__(self, /) -> int:
        native, space = self._native, self._space
        if type(native) in space.scalar_types:
            return int(native)
        if type(native) is space.plain_type and not native.ndim:
            return int(native.item())
        return int(self._item("int", "complex floating"))

    def __index__(self, /) -> int:
        native, space = self._native, self._space
        is_plain = type(native) is space.plain_type or type(native) in space.scalar_types
        if is_plain and not native.ndim and native.dtype in space.backend.dtypes.integral:
            return int(native)
        return operator.index(self._item("an index", "bool", "real floating", "complex floating"))

    def __float__(self, /) -> float:
        native = self._native
        if type(native) in self._space.scalar_types:
            return float(native)
        space = self._space
        if type(native) is space.plain_type and not native.ndim and not space.is_recording(native):
            return float(native.item())
        return self._leaving(float(self._item("float", "complex floating")), "float()")

    def __complex__(self, /) -> complex:
        value = self._leaving(self._item("complex"), "complex()")
        is_real_nan = isinstance(value, float) and math.isnan(value)
        return complex(value, value) if is_real_nan else complex(value)

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.ndim and self.size != 1:
            raise ValueError(f"item() needs an array of one element, not shape {self.shape}.")
        only = self[(0,) * self.ndim] if self.ndim else self
        return self._leaving(only._item("a number"), "item()")

    def tolist(self) -> Any:
        """The elements, as nested lists of Python numbers."""
        return self._leaving(self._space.backend.to_list(self._native), "tolist()")

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Any:
        import numpy

        to_numpy = self._space.backend.to_numpy
        host = self._leaving(to_numpy(self._native), "Converting to NumPy")
        if copy is False and host.size and not numpy.may_share_memory(host, to_numpy(self._native)):
            raise ValueError("This array cannot become a NumPy array without a copy.")
        return numpy.array(host, dtype=dtype, copy=copy)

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
        capsule = self._space.backend.dlpack(self._native, **given)
        if copy:  # PyTorch leaves the flag unset, and some backends copy before they export
            from ..._core.capsules import mark_as_copied  # ctypes is slow to import

            mark_as_copied(capsule)
        return self._leaving(capsule, "DLPack")

    def __dlpack_device__(self, /) -> tuple[Any, int]:
        return self._space.backend.dlpack_device(self._native)

    def __repr__(self) -> str:
        return describe("Array", self._space.backend, self._native)

    def __format__(self, spec: str) -> str:
        return format(self._item("a formatted number"), spec) if spec else repr(self)

    # Copying and pickling

    def __copy__(self) -> Array:
        return hold(self._space, self._space.backend.duplicate(self._native, None))

    def __deepcopy__(self, memo: dict[int, Any]) -> Array:
        return hold(self._space, self._space.backend.duplicate(self._native, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        space = self._space
        # The oldest format that can hold it, so that older releases read what they can.
        state = {"format": 2 if space.is_like_numpy else 1, "narrow": space.is_narrow}
        return *space.pickled(self._native), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > PICKLE_FORMAT:
            raise ValueError("This array was pickled by a newer arrayshim. Upgrade to load it.")
        if state["narrow"]:
            self._space = self._space.narrowed()


_HINTED = add_hints(Array)
