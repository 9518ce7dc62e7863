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
from .._core.structures import contents_of, is_container, leaves_of, map_structure, refill
from .._layers.api import unwrap
from .._layers.wrapped.array import Array, hold
from .._layers.wrapped.namespace import dispatcher_of
from .._layers.wrapped.symbols import as_compared

F = TypeVar("F", bound=Callable[..., Any])
_INERT = frozenset([bool, int, float, complex, str, bytes, type(None)])


class _Call:
    """The passage of one call's arguments, and of what the function does to them."""

    __slots__ = ("copies", "has_numpy_scalars", "is_nested", "takes_numpy_scalars", "wrappers")

    def __init__(self) -> None:
        self.wrappers: dict[int, tuple[Array, Any]] = {}  # with the native array, by its identity
        self.copies: list[_Copy] = []
        self.is_nested = self.has_numpy_scalars = self.takes_numpy_scalars = False

    def leaf(self, x: Any) -> Any:
        if type(x) in _INERT:
            return as_compared(x)
        if isinstance(x, Array):
            self.is_nested = True
            return x
        if isinstance(x, type) or not is_array_api_obj(x):
            return x
        if is_numpy_scalar(x) and not self.takes_numpy_scalars:
            self.has_numpy_scalars = True
            return x
        if id(x) not in self.wrappers:
            self.wrappers[id(x)] = hold(dispatcher_of(backend_of(array_namespace(x))), x), x
        return self.wrappers[id(x)][0]

    def copied(self, original: Any, copy: Any) -> Any:
        if isinstance(original, tuple):
            return copy
        # A model's own code knows only native arrays. Dynamo cannot ask a dict.
        if not isinstance(original, (dict, list)) and callable(original):
            return original
        for earlier in self.copies:
            if id(earlier.original) == id(original):
                return earlier.copy
        self.copies.append(_Copy(original, copy, contents_of(copy)))
        return copy

    def inward(self, x: Any) -> Any:
        if is_container(x):
            return map_structure(self.leaf, x, records=True, lazily=True, copied=self.copied)
        return self.leaf(x)

    def all_inward(self, values: list[Any]) -> list[Any]:
        """A NumPy scalar is a number beside an array, and otherwise is the array."""
        result = [self.inward(x) for x in values]
        if self.has_numpy_scalars and not self.wrappers and not self.is_nested:
            self.takes_numpy_scalars = True
            return [self.inward(x) for x in values]
        return result

    def pass_on_changes(self) -> None:
        """What the function has added to, or replaced in, a list, dict or dataclass."""
        for one in self.copies:
            keys, values = now = contents_of(one.copy)
            if keys != one.contents[0] or [*map(id, values)] != [*map(id, one.contents[1])]:
                refill(one.original, keys, [self.as_given(x) for x in values])
                one.contents = now

    def as_given(self, x: Any) -> Any:
        for one in self.copies:
            if id(x) == id(one.copy):
                return one.original
        if not self.is_nested:
            return _outward(x)
        is_ours = isinstance(x, Array) and self.wrappers.get(id(x._own), (None,))[0] is x
        return x._own if is_ours else x

    def require_writes_to_arrive(self, result: Any) -> None:
        for wrapper, native in self.wrappers.values():
            # A NumPy scalar stands for a number, which `+=` does not change for the caller either.
            if wrapper._own is not native and wrapper._native is not native:
                if wrapper._dispatcher.backend.is_writeable(native):  # a transform has replaced it
                    native[...] = wrapper._native
                    wrapper._own = native
                elif not is_numpy_scalar(native) and not _is_among(wrapper, result):
                    raise TypeError(
                        "A portable function wrote into an argument, but the caller's "
                        f"{wrapper._dispatcher.library} array cannot be changed. Copy the argument "
                        "first, or return it, or have the caller pass a wrapped array."
                    )

    def outward(self, result: Any) -> Any:
        self.require_writes_to_arrive(result)
        return result if self.is_nested else _outward(result)


class _Copy:
    """A container of the caller's, and the one with wrapped arrays that the function has got."""

    def __init__(self, original: Any, copy: Any, contents: tuple[list[Any], list[Any]]) -> None:
        self.original, self.copy, self.contents = original, copy, contents


def _is_among(x: Array, result: Any) -> bool:
    return bool([1 for leaf in leaves_of(result, records=True) if leaf is x])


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


def _yielding(passage: _Call, inner: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    resume: Callable[[Any], Any] = inner.send
    given = None
    while True:
        try:
            value = resume(given)
        except StopIteration as stop:
            return passage.outward(stop.value)
        finally:
            passage.pass_on_changes()
        value = passage.outward(value)
        # What has been yielded has arrived, so only a later write could be lost.
        passage.wrappers = {key: (x, x._native) for key, (x, _) in passage.wrappers.items()}
        try:
            sent = yield value
            resume, given = inner.send, sent if passage.is_nested else _inward(sent)
        except GeneratorExit:
            inner.close()
            raise
        except BaseException as error:
            resume, given = inner.throw, error


async def _awaiting(passage: _Call, inner: Any) -> Any:
    try:
        return passage.outward(await inner)
    finally:
        passage.pass_on_changes()


def _takes_self(function: Callable[..., Any]) -> bool:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code is not None and code.co_varnames[: min(code.co_argcount, 1)] in (
        ("self",),
        ("cls",),
    )


def portable(function: F, /) -> F:
    """Let a function's callers pass and get native arrays, while its body sees wrapped ones.

    Arrays are wrapped, and results unwrapped, also inside lists, tuples, dicts and dataclasses.
    If any argument arrives wrapped the results stay so, and portable functions can
    thus call each other. Otherwise an argument that is a function gets native arrays.

    A write into an argument reaches the caller. If the caller's array is native and immutable, it
    raises TypeError instead, unless the function returns that argument.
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
        try:
            result = function(*args[:skipped], *values, **kwargs)
        finally:
            passage.pass_on_changes()
        if type(result) is GeneratorType:
            return _yielding(passage, result)
        if type(result) is CoroutineType:
            return _awaiting(passage, result)
        if skipped and args and result is args[0]:
            passage.require_writes_to_arrive(None)
            return result
        return passage.outward(result)

    def generate(*args: Any, **kwargs: Any) -> Any:
        return (yield from call(*args, **kwargs))

    name = getattr(function, "__name__", "portable")
    decorated = generate if inspect.isgeneratorfunction(function) else call
    return functools.wraps(function)(named(name, decorated))  # type: ignore[return-value]
