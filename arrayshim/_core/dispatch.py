"""From an array to its namespace, considering only libraries that the caller has imported."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from .host import is_numpy_scalar
from .libraries import PACKAGE, library_of, library_of_type, mark
from .standard import check_api_version
from .structures import leaves_of

if TYPE_CHECKING:
    from .namespace import Namespace

_IGNORED = frozenset([bool, int, float, complex, type(None)])
_array_types: set[type] = set()


def is_wrapped(x: object) -> bool:
    """`isinstance(x, Array)`, without the time that importing the class takes."""
    return hasattr(type(x), "_is_arrayshim_array")


def _namespace_of(x: Any, api_version: str | None, use_compat: bool | None) -> Any:
    """None for Python scalars and None."""
    if type(x) in _IGNORED:
        return None
    if is_wrapped(x):
        return x.__array_namespace__(api_version=api_version)
    library = library_of(x)
    if library is not None and use_compat is False:
        return importlib.import_module(library.own_namespace)
    if library is not None:
        check_api_version(api_version)
        return library.namespace()
    if isinstance(x, (int, float, complex)):
        return None
    if not hasattr(x, "__array_namespace__"):
        is_sequence = isinstance(x, (list, tuple))
        raise TypeError(
            f"{type_name(x)} is not a supported array type. Convert it with xp.asarray()"
            + (", or unpack a sequence of arrays: array_namespace(*xs)." if is_sequence else ".")
        )
    if use_compat:
        raise ValueError(f"arrayshim does not adapt {type_name(x)}, so use_compat cannot be True.")
    return x.__array_namespace__(api_version=api_version)


def is_array_api_obj(x: object) -> bool:
    """Whether `x` is an array that follows the standard, by itself or through arrayshim."""
    library = library_of(x)
    return hasattr(x, "__array_namespace__") if library is None else library.is_array(x)


def arrays_in(structure: Any) -> list[Any]:
    """Those in nested containers. A NumPy scalar is a number beside an array, or else the array."""
    found: list[Any] = []
    if _collect(structure, found, 4):
        return found
    found = _arrays_in(structure)
    _array_types.update([type(x) for x in found if not is_numpy_scalar(x)])
    return found


def _collect(x: Any, found: list[Any], depth: int) -> bool:
    """False unless it has only plain containers, numbers, and arrays of types met before."""
    if not depth or (kind := type(x)) not in (tuple, list, dict):
        return False
    for item in x.values() if kind is dict else x:
        if type(item) in _array_types:
            found.append(item)
        elif type(item) not in _IGNORED and not _collect(item, found, depth - 1):
            return False
    return True


def _arrays_in(structure: Any) -> list[Any]:
    found = [
        x
        for x in leaves_of(structure, records=True)
        if type(x) not in _IGNORED and not isinstance(x, type) and is_array_api_obj(x)
    ]
    return [x for x in found if not is_numpy_scalar(x)] or found


mark(arrays_in, plain=_arrays_in)


def type_name(x: Any) -> str:
    module, name = type(x).__module__, type(x).__qualname__
    if is_wrapped(x):
        return f"a wrapped {x._dispatcher.library} array ({x.__array_namespace__()._call})"
    full_name = name if module == "builtins" else f"{module}.{name}"
    library = library_of(x)
    return f"{full_name} ({library.title})" if library else full_name


def _resolve(*xs: Any, api_version: str | None = None, use_compat: bool | None = None) -> Any:
    if use_compat not in (None, True, False):
        raise ValueError("use_compat must be None, True or False.")
    result = first = None
    for x in xs:
        xp = _namespace_of(x, api_version, use_compat)
        if result is None:
            result, first = xp, x
        elif xp is not None and xp is not result and xp.__name__ != result.__name__:
            result = _common_namespace(first, result, x, xp)
    if result is None:
        given = ", ".join([type_name(x) for x in xs]) or "no arguments"
        raise TypeError(
            f"array_namespace requires at least one array input, but got {given}. "
            "Convert a Python scalar with xp.asarray() first."
        )
    return result


def precedence(backend: Any) -> tuple[bool, ...]:
    return backend.is_wrapped, backend.is_narrow, backend.is_like_numpy


def _common_namespace(x1: Any, xp1: Any, x2: Any, xp2: Any) -> Any:
    """A wrapped namespace takes the native arrays of its library, and a narrowed one all."""
    if hasattr(xp1, "__backend__") and hasattr(xp2, "__backend__"):
        backend1, backend2 = xp1.__backend__, xp2.__backend__
        if backend1.library == backend2.library:
            return xp1 if precedence(backend1) >= precedence(backend2) else xp2
    raise TypeError(
        f"Multiple namespaces for array inputs: got {type_name(x1)} and {type_name(x2)}. "
        "Bring them into one library with arrayshim.move_to()."
    )


_ABSENT = object()
_namespace_by_type: dict[type, Any] = {}
_wrapped_types: set[type] = set()
_lender: Any = None  # the namespace of the library that `lends_array_type`


def _remember(x: object) -> None:
    global _lender
    if is_wrapped(x):
        _wrapped_types.add(type(x))
    elif type(x) not in _IGNORED and (library := library_of_type(x)):
        if library.lends_array_type:
            _lender = library.namespace()
        _namespace_by_type[type(x)] = library.namespace()


def array_namespace(
    x1: Any = _ABSENT,
    x2: object = _ABSENT,
    /,
    *others: object,
    api_version: str | None = None,
    use_compat: bool | None = None,
) -> Namespace:
    """The Array API namespace for these arrays. Python scalars and None are ignored.

    Arrays of a library that arrayshim does not adapt get that library's own namespace, as all
    do with `use_compat=False`. Raises TypeError unless the arrays are of one library.
    """
    first = type(x1)
    if (
        first in _namespace_by_type
        and (x2 is _ABSENT or type(x2) is first or type(x2) in _IGNORED)
        and api_version is None
        and use_compat is None
    ):
        if others:
            for other in others:
                if type(other) is not first and type(other) not in _IGNORED:
                    return _resolve(x1, x2, *others)
        xp = _namespace_by_type[first]
        if xp is not _lender or x1.itemsize:
            return xp
    elif first in _wrapped_types and api_version is None and use_compat is None:
        dispatcher = x1._dispatcher
        for other in () if x2 is _ABSENT else (x2, *others):
            if type(other) not in _IGNORED and not (
                type(other) is first and other._dispatcher is dispatcher  # type: ignore[attr-defined]
            ):
                return _resolve(x1, x2, *others)
        return dispatcher.namespace
    xs = () if x1 is _ABSENT else (x1,) if x2 is _ABSENT else (x1, x2, *others)
    xp = _resolve(*xs, api_version=api_version, use_compat=use_compat)
    if use_compat is not False:
        _remember(x1)
    return xp


# Naming the first two arguments saves a third of the time. The signature to show is the plain one.
array_namespace.__wrapped__ = _resolve  # type: ignore[attr-defined]
array_namespace.__module__ = PACKAGE
mark(array_namespace, plain=_resolve)
