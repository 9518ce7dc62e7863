"""The tracer's array, as a function sees it. It behaves as NumPy's, or raises."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..._core.dispatch import is_wrapped
from ..._core.host import host_backend
from ..._core.naming import named
from ..._core.types import Native
from ..._layers.wrapped.array import hold
from ..._layers.wrapped.indexing import WITHOUT_ARRAYS
from ..._layers.wrapped.methods import NumPyMethods
from ..._layers.wrapped.namespace import dispatcher_of
from .levels import Box, current, innermost_value, layers

Function = Callable[..., Any]


class Origin(NamedTuple):
    """How a view is taken from the array that has its elements."""

    root: Any
    before: Origin | None
    step: Function
    seen: list[Any]  # the root's value when the view last read it

    def read(self, x: Native) -> Native:
        steps, one = [], self
        while one is not None:
            steps.append(one.step)
            one = one.before  # type: ignore[assignment]
        for step in reversed(steps):
            x = step(x)
        return x

    def positions(self) -> Any:
        """Those of its elements among the root's, or None if NumPy would have copied them."""
        import numpy

        everywhere = numpy.arange(self.root.size).reshape(self.root.shape)
        found = self.read(everywhere)
        return found if numpy.may_share_memory(found, everywhere) else None

    def refresh(self, view: Any) -> None:
        if self.seen[0] is not self.root.value:
            self.seen[0], view.origin = self.root.value, None
            if self.positions() is not None:
                view.become(self.read(self.root.twin())).origin = self


def as_view(x: Any, result: Any, step: Function) -> Any:
    """`step` takes such a view of any array."""
    if isinstance(x, Box) and isinstance(result, Box) and result.shape and result is not x:
        root = x if x.origin is None else x.origin.root
        result.origin = Origin(root, x.origin, step, [root.value])
    return result


def _binary(dunder: str, name: str, *, is_reflected: bool = False) -> Function:
    def method(self: TracedArray, other: Any, /) -> Any:
        if is_wrapped(other):
            return NotImplemented
        function = getattr(self.level.backend.xp, name)
        return function(other, self) if is_reflected else function(self, other)

    return named(dunder, method)


def _arithmetic(stem: str, name: str) -> tuple[Function, Function, Function]:
    def in_place(self: TracedArray, other: Any, /) -> Any:
        if not self.shape:  # which stands for a NumPy scalar
            return NotImplemented
        self._write(lambda wrapped: getattr(wrapped, f"__i{stem}__")(other))
        return self

    return (
        _binary(f"__{stem}__", name),
        _binary(f"__r{stem}__", name, is_reflected=True),
        named(f"__i{stem}__", in_place),
    )


def _unary(dunder: str, name: str) -> Function:
    return named(dunder, lambda self: getattr(self.level.backend.xp, name)(self))


class TracedArray(Box, NumPyMethods):
    __slots__ = ("__weakref__",)
    __array_priority__ = 999  # above a masked array's, and below a wrapped one's
    __hash__ = None  # type: ignore[assignment]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def device(self) -> Any:
        return self.level.backend.base.device(innermost_value(self))

    @property
    def T(self) -> Any:
        return self.transpose()

    @property
    def mT(self) -> Any:
        return self.__array_namespace__().matrix_transpose(self)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        return self.level.backend.public

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and hasattr(self.level.backend.base.array_types[0], name):
            self.level.backend.give_up_mapping([self])
        raise AttributeError(f"An array inside grad() or vmap() has no attribute {name!r}.")

    def __repr__(self) -> str:
        return f"TracedArray({innermost_value(self)!r})" if layers(self) else repr(current(self))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("A 0-d array has no length.")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    # Operators

    __abs__, __invert__ = _unary("__abs__", "abs"), _unary("__invert__", "bitwise_invert")
    __neg__, __pos__ = _unary("__neg__", "negative"), _unary("__pos__", "positive")
    __eq__, __ne__ = _binary("__eq__", "equal"), _binary("__ne__", "not_equal")
    __ge__, __gt__ = _binary("__ge__", "greater_equal"), _binary("__gt__", "greater")
    __le__, __lt__ = _binary("__le__", "less_equal"), _binary("__lt__", "less")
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
        found = round(self._wrapped(), ndigits)
        return found._native if is_wrapped(found) else found

    # Indexing and writing, by the wrapped array's rules

    def _wrapped(self) -> Any:
        backend = self.level.backend
        return hold(dispatcher_of(backend.base), backend.detached(self))

    def __getitem__(self, key: Any, /) -> Any:
        result, parts = self._wrapped()[key]._native, key if type(key) is tuple else (key,)
        if all(
            type(part) in WITHOUT_ARRAYS
            or (hasattr(part, "__index__") and not hasattr(part, "__len__"))
            for part in parts
        ):
            return as_view(self, result, operator.itemgetter(key))
        return result

    def __setitem__(self, key: Any, value: Any, /) -> None:
        self._write(lambda wrapped: wrapped.__setitem__(key, value))

    def _write(self, change: Function) -> None:
        backend = self.level.backend
        change(wrapped := self._wrapped())
        if self.origin is None or (positions := self.origin.positions()) is None:
            target, new = self, wrapped._native
        elif not positions.flags.writeable:
            raise ValueError("A broadcast array or a diagonal is read-only. Copy it first.")
        else:
            target, xp = self.origin.root, backend.xp
            key = (backend.base.from_numpy(positions),)
            new = xp.reshape(
                backend.set_item(xp.reshape(target, (-1,)), key, wrapped._native), target.shape
            )
        if not isinstance(new, Box) or (target.scope is not new.scope):
            raise backend.refused_write(target)
        target.become(new).origin = None

    # Leaving the transform

    def __bool__(self, /) -> bool:
        return bool(self.level.backend.values_of(self, "bool()"))

    def __int__(self, /) -> int:
        return int(self.level.backend.values_of(self, "int()"))

    def __index__(self, /) -> int:
        return operator.index(self.level.backend.values_of(self, "An index"))

    def __format__(self, spec: str) -> str:
        return (
            format(self.level.backend.values_of(self, "Formatting"), spec) if spec else repr(self)
        )

    def _leaving(self, way: str) -> Native:
        self.level.backend.require_unrecorded(self, way)
        return self.level.backend.values_of(self, way)

    def __float__(self, /) -> float:
        return float(self._leaving("float()"))

    def __complex__(self, /) -> complex:
        return complex(self._leaving("complex()"))

    def item(self) -> Any:
        return self.level.backend.base.item(self._leaving("item()"))

    def tolist(self) -> Any:
        return self.level.backend.base.to_list(self._leaving("tolist()"))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        host = self.level.backend.base.to_numpy(self._leaving("Converting to NumPy"))
        return host_backend().xp.asarray(host, dtype=dtype, copy=copy)

    def __dlpack__(self, /, **options: Any) -> Any:
        return self.level.backend.base.dlpack(self._leaving("DLPack"), **options)

    def __dlpack_device__(self, /) -> Any:
        return self.level.backend.base.dlpack_device(innermost_value(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._leaving("Pickling").__reduce_ex__(protocol)

    def __copy__(self) -> Any:
        return self.level.backend.detached(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self.level.backend.detached(self)

    # NumPy's own functions

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        if any(map(is_wrapped, inputs)):
            return NotImplemented
        return self.level.backend.call_own(
            ufunc if method == "__call__" else getattr(ufunc, method), inputs, kwargs
        )

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return self.level.backend.call_own(function, args, kwargs)
