"""What `wrapped` and `narrow` share: a closed namespace, built from the definitions."""

from __future__ import annotations

import importlib
import operator
from collections.abc import Callable
from types import MethodType, ModuleType
from typing import Any

from .._assembly.missing_names import missing
from .._core.backend import Backend, Rebuilt
from .._core.inspection import info_function
from .._core.lattice import NAMES
from .._core.libraries import PACKAGE, library_of_namespace
from .._core.naming import named
from .._core.standard import API_VERSION, CONSTANTS, EXTENSIONS
from .._functions import FUNCTIONS
from .._functions.definition import Definition

Implementation = Callable[..., Any]


class Layer(ModuleType):
    """A namespace with the standard's names, `float16` and `bfloat16`, and nothing else."""

    __all__: list[str]
    __backend__: Any
    __array_namespace_info__: Any
    _recipe: tuple[Any, ...]  # how to unpickle it
    _call: str  # that gives it, for `repr`
    _path: str  # from the package to it, by which its functions pickle

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe

    def __dir__(self) -> list[str]:
        return list({*vars(self), *self.__all__})  # with a dtype that is not loaded yet

    def __repr__(self) -> str:
        return f"<namespace {self._call}>"


class WrappedLayer(Layer):
    @property
    def special(self) -> ModuleType:
        """Where SciPy looks for a namespace's special functions."""
        return importlib.import_module(f"{PACKAGE}.special")


def new_layer(maker: str, backend: Backend, **options: bool) -> Any:
    """An empty namespace that is shown, and pickled, as the call of this public function."""
    # Libraries put the name into patterns, and take its last part for the library's own.
    base = backend.xp.__name__.removeprefix(f"{PACKAGE}.")
    layer = (WrappedLayer if maker == "wrapped" else Layer)(
        ".".join([PACKAGE, base, maker, *options])
    )
    arguments = [getattr(backend.xp, "_call", backend.xp.__name__), *[f"{o}=True" for o in options]]
    layer._call = f"{PACKAGE}.{maker}({', '.join(arguments)})"
    call = operator.methodcaller(maker, backend.picklable_namespace(), **options)
    layer._recipe = call, (Rebuilt(importlib.import_module, PACKAGE),)
    library = library_of_namespace(backend.xp)
    start = getattr(backend.xp, "_path", None) or f"__layers__.{library.name if library else None}"
    layer._path = ".".join([start, maker, *options])
    return layer


def with_info(layer: Layer, make: Callable[[], Any]) -> None:
    info = layer.__array_namespace_info__ = info_function(make)
    info.__module__, info.__qualname__ = PACKAGE, f"{layer._path}.{info.__name__}"


def refuse_keywords(function: Definition, kwargs: dict[str, Any], allowed: frozenset[str]) -> None:
    for keyword in kwargs:
        if keyword not in allowed:
            raise TypeError(f"{function.name}() got {keyword!r}, which is not in the standard.")


def fill(
    layer: Layer, backend: Backend, adapt: Callable[[Definition, Implementation], Implementation]
) -> None:
    """Give `layer` the constants and dtypes of a backend, and an adaptation of each function."""
    base = backend.xp
    members: dict[str, Any] = {"__array_api_version__": API_VERSION}
    for name in (*CONSTANTS, *NAMES):
        if hasattr(base, name):
            members[name] = getattr(base, name)
    for name in EXTENSIONS:
        if hasattr(base, name):
            members[name] = extension = Layer(f"{layer.__name__}.{name}")
            extension._recipe, extension._call = (getattr, (layer, name)), f"{layer._call}.{name}"
            extension.__all__ = []

    for function in FUNCTIONS:
        in_extension = function.chapter in EXTENSIONS
        source = getattr(base, function.chapter, None) if in_extension else base
        if not hasattr(source, function.name):  # only in a library that we do not adapt
            continue
        own = backend.for_users.get(function.name) or getattr(source, function.name)
        adapted = named(function.name, adapt(function, own))
        adapted.__doc__ = function.text
        adapted.__module__, adapted.__qualname__ = PACKAGE, f"{layer._path}.{function.path}"
        vars(adapted)["__wrapped__"] = MethodType(function.body, layer)  # for its signature
        if in_extension:
            setattr(members[function.chapter], function.name, adapted)
            members[function.chapter].__all__.append(function.name)
        else:
            members[function.name] = adapted

    def __getattr__(name: str) -> Any:
        if dtype := backend.plain.dtypes.on_first_use(name):
            return dtype
        raise missing(layer.__name__, name)

    for home in (layer, *[members[name] for name in EXTENSIONS if name in members]):
        vars(home)["__getattr__"] = __getattr__
    vars(layer).update(
        members,
        __all__=sorted([*members, *backend.plain.dtypes.awaited, "__array_namespace_info__"]),
    )
