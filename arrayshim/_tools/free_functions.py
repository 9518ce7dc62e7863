"""Free functions, which take native or wrapped arrays of any library and return the same kind."""

from __future__ import annotations

from collections.abc import Iterable
from types import MethodType
from typing import Any

from .._assembly.diagnosis import restate
from .._assembly.extras import extras_of
from .._core.dispatch import array_namespace, arrays_in, is_wrapped
from .._core.foreign import backend_of
from .._core.host import is_numpy_scalar
from .._core.libraries import PACKAGE, library_of_type, mark
from .._core.naming import named
from .._functions.definition import Definition
from .._functions.extras_chapter import Function
from .._functions.modules import functions_of
from .._layers import api  # noqa: F401 (it builds ahead what a compiler could not)
from .._layers.wrapped.array import Array, hold
from .._layers.wrapped.symbols import as_compared

_INERT = frozenset([bool, int, float, complex, str, type(None)])


_passages: dict[Any, Passage] = {}  # by the type of a native array, or a wrapped one's dispatcher


def passage_for(name: str, values: list[Any]) -> Passage:
    """Quickly, if the only arrays are like the first argument."""
    kind = type(values[0]) if values else None
    key = values[0]._dispatcher if kind is Array else kind
    if (passage := _passages.get(key)) is not None:
        for x in values:
            if type(x) is kind:
                if kind is Array and x._dispatcher is not key:
                    break
            elif not (type(x) in passage.inert or (type(x) is tuple and {*map(type, x)} <= _INERT)):
                break
        else:
            return passage
    passage = _passage_for(name, values)
    is_native = passage.dispatcher is None and library_of_type(values[0])
    if (is_native and not is_numpy_scalar(values[0])) or (
        kind is Array and key is passage.dispatcher
    ):
        _passages[key] = Passage(array_namespace(values[0]))
    return passage


def _passage_for(name: str, values: list[Any]) -> Passage:
    arrays = arrays_in(values)
    if not arrays:
        given = ", ".join([type(x).__name__ for x in values]) or "nothing"
        raise TypeError(f"{name}() needs an array, but got {given}. Convert it with xp.asarray().")
    return Passage(array_namespace(*arrays), keeps_scalars=is_numpy_scalar(arrays[0]))


mark(passage_for, plain=_passage_for)


class Passage:
    """The way from one namespace's arrays to its backend's functions, and back."""

    def __init__(self, xp: Any, *, keeps_scalars: bool = False) -> None:
        self.backend, self.keeps_scalars = backend_of(xp), keeps_scalars
        layer: Any = getattr(xp, "__backend__", self.backend)
        self.dispatcher = layer if layer.is_wrapped else None
        self.inert = _INERT | {type(dtype) for dtype in self.backend.dtypes.names}
        functions = extras_of(self.backend.plain)
        self.functions = functions.like_numpy if layer.is_like_numpy else functions

    def inward(self, x: Any) -> Any:
        if type(x) in self.inert:
            return x
        if isinstance(x, (list, tuple)):
            return tuple([self.inward(item) for item in x])
        backend: Any = self.backend
        x = x._native if (is_held := is_wrapped(x)) else x
        if not (is_held or self.keeps_scalars) and is_numpy_scalar(x):
            return x.item()
        if not backend.owns(x):
            return x
        x = backend.as_plain_array(x)
        if backend.dtypes.name_of(x.dtype) is None:
            raise TypeError(
                f"It takes only the standard's dtypes and half precision, not {x.dtype}."
            )
        return backend.narrow(x) if backend.is_narrow else x

    def outward(self, x: Any) -> Any:
        if self.dispatcher is None and not self.backend.is_narrow:
            return x
        if isinstance(x, tuple):
            items = [self.outward(item) for item in x]
            return tuple(items) if type(x) is tuple else type(x)(*items)
        backend: Any = self.backend
        if not backend.owns(x):
            return x if self.dispatcher is None else as_compared(x)
        x = backend.narrow(x) if backend.is_narrow else x
        return x if self.dispatcher is None else hold(self.dispatcher, x)

    def callback(self, function: Function) -> Function:
        """A function of the caller's, which gets arrays of the kind that the caller gave."""
        return lambda *natives: self.inward(function(*self.outward(natives)))

    def call(self, name: str, shown_as: str, args: Iterable[Any], kwargs: dict[str, Any]) -> Any:
        natives: list[Any] = []
        try:
            natives = [self.inward(x) for x in args]
            options = {keyword: self.inward(x) for keyword, x in kwargs.items()}
            return self.outward(getattr(self.functions, name)(*natives, **options))
        except Exception as error:
            restate(self.backend.plain, shown_as, error, natives)
            raise


def _free_function(definition: Definition) -> Function:
    name, key = definition.name, definition.key
    takes_functions = "Function" in definition.body.__annotations__.values()
    takes_namespace = "xp" in definition.keywords

    def function(*args: Any, **kwargs: Any) -> Any:
        if takes_namespace and "xp" not in kwargs:
            raise TypeError(f"{name}() needs `xp`, the namespace in which to make its result.")
        passage = (
            Passage(kwargs["xp"])
            if takes_namespace
            else passage_for(name, [*args, *kwargs.values()])
        )
        if takes_functions:
            args = tuple([passage.callback(x) if callable(x) else x for x in args])
        return passage.call(key, name, args, kwargs)

    function.__doc__, function.__module__ = definition.text, f"{PACKAGE}.{definition.chapter}"
    vars(function)["__wrapped__"] = MethodType(definition.body, definition)  # for its signature
    return named(name, function)


def publish(module: dict[str, Any], *others: Any) -> None:
    """Fill a public module, given its `globals()`, with its functions and these other members."""
    definitions = functions_of(module["__name__"].rpartition(".")[2])
    results = [definition.fields for definition in definitions if definition.fields]
    members = [*map(_free_function, definitions), *results, *others]
    for member in members:
        member.__module__ = module["__name__"]  # so that a pickle names nothing private
        module[member.__name__] = member
    module["__all__"] = sorted([member.__name__ for member in members])
