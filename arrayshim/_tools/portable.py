"""`portable`: native arrays outside a function, and wrapped ones inside."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from types import CoroutineType, GeneratorType
from typing import Any, TypeVar

from .._core.dispatch import array_namespace, is_array_api_obj
from .._core.foreign import backend_of
from .._core.host import is_numpy_scalar
from .._core.naming import named
from .._core.structures import map_structure
from .._layers.api import unwrap
from .._layers.wrapped.array import Array, hold
from .._layers.wrapped.space import space_of

F = TypeVar("F", bound=Callable[..., Any])
_INERT = frozenset([bool, int, float, complex, str, bytes, type(None)])


class _Call:
    """The passage of one call's arguments."""

    __slots__ = ("has_numpy_scalars", "is_nested", "takes_numpy_scalars", "wrappers")

    def __init__(self) -> None:
        self.wrappers: dict[int, Array] = {}  # by the identity of the native array
        self.is_nested = self.has_numpy_scalars = self.takes_numpy_scalars = False

    def leaf(self, x: Any) -> Any:
        if type(x) in _INERT:
            return x
        if isinstance(x, Array):
            self.is_nested = True
            return x
        if isinstance(x, type) or not is_array_api_obj(x):
            return x
        if is_numpy_scalar(x) and not self.takes_numpy_scalars:
            self.has_numpy_scalars = True
            return x
        if id(x) not in self.wrappers:
            self.wrappers[id(x)] = hold(space_of(backend_of(array_namespace(x))), x)
        return self.wrappers[id(x)]

    def inward(self, x: Any) -> Any:
        if isinstance(x, (dict, list, tuple)):
            return map_structure(self.leaf, x, lazily=True)
        return self.leaf(x)

    def all_inward(self, values: list[Any]) -> list[Any]:
        """A NumPy scalar is a number beside an array, and otherwise is the array."""
        result = [self.inward(x) for x in values]
        if self.has_numpy_scalars and not self.wrappers and not self.is_nested:
            self.takes_numpy_scalars = True
            return [self.inward(x) for x in values]
        return result


def _inward(x: Any) -> Any:
    return _Call().all_inward([x])[0]


def _outward_leaf(x: Any) -> Any:
    return x.own if type(x) is _Callback else unwrap(x) if isinstance(x, Array) else x


def _outward(x: Any) -> Any:
    if type(x) is Array:
        return x._native
    return map_structure(_outward_leaf, x, records=True, lazily=True)


class _Callback:
    """A function of the caller's, which knows only native arrays."""

    def __init__(self, own: Callable[..., Any]) -> None:
        self.own = own

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _inward(self.own(*_outward(args), **_outward(kwargs)))

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("own"), name)

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        return self.own  # for its signature

    def __eq__(self, other: object) -> bool:
        return self.own == (other.own if type(other) is _Callback else other)

    def __hash__(self) -> int:
        return hash(self.own)


def _is_function(x: Any) -> bool:
    """Functions and methods of every make have a name. A model has none, and a dtype is a class."""
    if isinstance(x, (type, dict, list, tuple)) or not callable(x):  # Dynamo cannot ask a dict
        return False
    return isinstance(x, functools.partial) or hasattr(x, "__name__")


def _yielding_natives(inner: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    resume: Callable[[Any], Any] = inner.send
    given = None
    while True:
        try:
            value = resume(given)
        except StopIteration as stop:
            return _outward(stop.value)
        try:
            resume, given = inner.send, _inward((yield _outward(value)))
        except GeneratorExit:
            inner.close()
            raise
        except BaseException as error:
            resume, given = inner.throw, error


async def _awaiting_natives(inner: Any) -> Any:
    return _outward(await inner)


def _takes_self(function: Callable[..., Any]) -> bool:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code is not None and code.co_varnames[: min(code.co_argcount, 1)] in (
        ("self",),
        ("cls",),
    )


def portable(function: F, /) -> F:
    """Let a function's callers pass and get native arrays, while its body sees wrapped ones.

    Arrays are wrapped also inside lists, tuples and dicts, and results unwrapped inside those and
    dataclasses. If any argument arrives wrapped the results stay so, and portable functions can
    thus call each other. Otherwise an argument that is a function gets native arrays.

    Whether a write into an argument reaches the caller depends on the backend: copy it first.
    """
    if isinstance(function, (classmethod, staticmethod)):
        return type(function)(portable(function.__func__))
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"portable() decorates a function or a method, not {function!r}.")
    skipped = int(_takes_self(function))

    def call(*args: Any, **kwargs: Any) -> Any:
        passage = _Call()
        values = passage.all_inward([*args[skipped:], *kwargs.values()])
        if not passage.is_nested:
            for place, value in enumerate(values):
                if type(value) is not Array and _is_function(value):
                    values[place] = _Callback(value)
        if kwargs:
            count = len(values) - len(kwargs)
            values, kwargs = values[:count], dict(zip(kwargs, values[count:], strict=True))
        result = function(*args[:skipped], *values, **kwargs)
        if passage.is_nested or (skipped and args and result is args[0]):
            return result
        if type(result) is GeneratorType:
            return _yielding_natives(result)
        return _awaiting_natives(result) if type(result) is CoroutineType else _outward(result)

    def generate(*args: Any, **kwargs: Any) -> Any:
        return (yield from call(*args, **kwargs))

    name = getattr(function, "__name__", "portable")
    decorated = generate if inspect.isgeneratorfunction(function) else call
    return functools.wraps(function)(named(name, decorated))  # type: ignore[return-value]
