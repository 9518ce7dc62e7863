"""Nested containers of arrays or numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

_NUMBERS = frozenset([bool, int, float, complex])


def map_structure(function: Callable[[Any], Any], x: Any) -> Any:
    """Apply a function to each leaf of nested tuples, lists, dicts and named tuples."""
    if isinstance(x, dict):
        mapped = {key: map_structure(function, value) for key, value in x.items()}
        if type(x) is dict:
            return mapped
        result = x.copy()  # keeps an OrderedDict or a defaultdict as it was
        result.update(mapped)
        return result
    if isinstance(x, (list, tuple)):
        items = [map_structure(function, item) for item in x]
        return type(x)(*items) if hasattr(x, "_fields") else type(x)(items)
    return function(x)


def leaves_of(structure: Any) -> list[Any]:
    """The leaves that `map_structure` visits, in its order."""
    found: list[Any] = []
    map_structure(found.append, structure)
    return found


def elements(obj: Any) -> list[Any]:
    """The items of the nested sequences that `asarray` takes. It is quick on long ones."""
    if not isinstance(obj, (list, tuple, range)):
        return [obj]
    if set(map(type, obj)) <= _NUMBERS:
        return list(obj)
    return [element for item in obj for element in elements(item)]
