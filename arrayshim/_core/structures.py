"""Nested containers of arrays or numbers."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

from .libraries import is_interpreted

Function = Callable[[Any], Any]
_NUMBERS = frozenset([bool, int, float, complex])


def is_container(x: Any, records: bool = True) -> bool:
    """Tuples, lists, dicts and their subclasses are, and with `records` so are dataclasses."""
    return isinstance(x, (dict, list, tuple)) or (
        records and hasattr(type(x), "__dataclass_fields__")
    )


def _holds_itself(x: Any, above: tuple[Any, ...]) -> bool:
    return not is_interpreted() and id(x) in map(id, above)


def map_structure(
    function: Function,
    x: Any,
    *,
    records: bool = False,
    lazily: bool = False,
    copied: Callable[[Any, Any], Any] | None = None,
) -> Any:
    """Apply a function to each leaf of nested tuples, lists and dicts, which keep their types.

    With `records`, dataclasses count as containers too. One of those in which nothing changes is
    returned as it is, and `lazily` so is any other container. `copied` gets each other container
    and its copy, and says which to use.
    """

    def mapped(x: Any, above: tuple[Any, ...]) -> tuple[Any, bool]:
        """The result, and whether it is new. torch.compile cannot ask that of two containers."""
        if not is_container(x, records):
            leaf = function(x)
            return leaf, leaf is not x
        if above and _holds_itself(x, above):
            return x, False

        items, attributes = children_of(x, records)
        new, has_changed, path = [], False, (*above, x)
        for old in [*items, *attributes.values()]:
            value, is_new = mapped(old, path)
            new.append(value)
            has_changed = has_changed or is_new
        if (lazily or (records and hasattr(type(x), "__dataclass_fields__"))) and not has_changed:
            return x, False
        result = with_children(x, new, tuple(attributes))
        return result if copied is None else copied(x, result), True

    return mapped(x, ())[0]


def contents_of(x: Any) -> tuple[list[Any], list[Any]]:
    """The keys, places or attributes of a dict, list or dataclass, and what it has there."""
    items, attributes = children_of(x)
    keys = list(x) if isinstance(x, dict) else list(range(len(items)))
    return [*keys, *attributes], [*items, *attributes.values()]


def refill(x: Any, keys: list[Any], values: list[Any]) -> None:
    """Give a container these contents in place of its own."""
    if isinstance(x, list):
        x[:] = values
    elif isinstance(x, dict):
        x.clear()
        for key, value in zip(keys, values, strict=True):
            x[key] = value
    else:
        for name in [name for name in contents_of(x)[0] if name not in keys]:
            delattr(x, name)
        for name, value in zip(keys, values, strict=True):
            object.__setattr__(x, name, value)  # it may be frozen


def children_of(x: Any, records: bool = True) -> tuple[list[Any], dict[str, Any]]:
    """A container's items, and its attributes."""
    kind = type(x)
    items = (
        list(x.values()) if isinstance(x, dict) else list(x) if isinstance(x, (list, tuple)) else []
    )
    is_record = records and hasattr(kind, "__dataclass_fields__")
    return items, {} if kind in (dict, list, tuple) else _attributes(x, is_record, records)


def with_children(x: Any, children: list[Any], names: tuple[str, ...]) -> Any:
    """A container like `x`. The last of the children are its attributes of these names."""
    count = len(children) - len(names)
    result = _rebuilt(x, children[:count])
    for name, value in zip(names, children[count:], strict=True):
        if name in getattr(x, "__dict__", ()):  # SciPy puts a read-only property over it
            vars(result)[name] = value
        else:
            object.__setattr__(result, name, value)  # it may be frozen
    return result


def _attributes(x: Any, is_record: bool, records: bool) -> dict[str, Any]:
    """A dataclass's, or those that a tuple has beside its items, as SciPy's results do."""
    if not is_record and not (records and isinstance(x, tuple)):
        return {}
    names = [*getattr(x, "__dataclass_fields__", ()), *getattr(x, "__dict__", ())]
    return {name: getattr(x, name) for name in names if hasattr(x, name)}


def _rebuilt(x: Any, items: list[Any]) -> Any:
    """Without calling a constructor of the user's, whose arguments are not known."""
    kind = type(x)
    if kind is dict:
        return dict(zip(x, items, strict=True))
    if kind is list or kind is tuple:
        return kind(items)
    if isinstance(x, tuple):
        if not hasattr(x, "_fields"):  # such as a result type that is written in C
            return kind(items)
        if not hasattr(x, "__dict__"):
            return kind._make(items)
        result = tuple.__new__(kind, items)
        vars(result).update(vars(x))
        return result
    if isinstance(x, dict):
        mapping = copy.copy(x)
        for key, item in zip(x, items, strict=True):
            mapping[key] = item
        return mapping
    if isinstance(x, list):
        sequence = copy.copy(x)
        sequence[:] = items
        return sequence
    return object.__new__(kind)


def leaves_of(x: Any, *, records: bool = False, above: tuple[Any, ...] = ()) -> list[Any]:
    """The leaves that `map_structure` visits, in its order."""
    if not is_container(x, records):
        return [x]
    if above and _holds_itself(x, above):
        return []
    items, attributes = children_of(x, records)
    found = []
    for child in [*items, *attributes.values()] if attributes else items:
        if is_container(child, records):
            found += leaves_of(child, records=records, above=(*above, x))
        else:
            found.append(child)
    return found


def elements(obj: Any) -> list[Any]:
    """The items of the nested sequences that `asarray` takes. It is quick on long ones."""
    if not isinstance(obj, (list, tuple, range)):
        return [obj]
    if set(map(type, obj)) <= _NUMBERS:
        return list(obj)
    return [element for item in obj for element in elements(item)]
