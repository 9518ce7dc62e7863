"""Taking the arrays out of nested containers, and putting others in their place."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .host import is_numpy_scalar
from .structures import children_of, is_container, with_children

# A layout is what remains. It is a tuple that starts with one of these, or with a container's
# class. Two are equal if a compiler may treat them alike.
Layout = tuple[Any, ...]
ARRAY, CONSTANT, OTHER = "array", "constant", "other"
# An instance, with its attributes as children: one to build anew, and one to pass as it is.
OBJECT, REFERENCE = "object", "reference"
Leaf = Callable[[Any], Layout]


def constant(x: Any) -> Layout:
    """With its type and a number's text, since 1, 1.0 and True are equal, as are 0.0 and -0.0."""
    if (kind := type(x)) is float and x != x:
        x = math.nan  # which in a tuple equals itself
    return CONSTANT, x, kind, repr(x) if kind in (float, complex) or is_numpy_scalar(x) else None


class _Empty:
    """A container of a class of its own, without its contents. Its class stands for it."""

    def __init__(self, container: Any) -> None:
        self.container = container

    def __eq__(self, other: object) -> bool:
        factories = [
            getattr(getattr(x, "container", x), "default_factory", None) for x in (self, other)
        ]
        return isinstance(other, _Empty) and factories[0] == factories[1]

    def __hash__(self) -> int:
        return 0


def layout_of(x: Any, leaf: Leaf) -> Layout:
    kind = type(x)
    if kind is tuple or kind is list:
        return kind, None, *[layout_of(item, leaf) for item in x]
    if kind is dict:
        return kind, tuple(x), *[layout_of(item, leaf) for item in x.values()]
    if not is_container(x):
        return leaf(x)
    items, attributes = children_of(x)
    if isinstance(x, (dict, list)) and getattr(x, "__dict__", x) is not x:
        attributes = vars(x) | attributes
    children = [*items, *attributes.values()]
    empty = _Empty(with_children(x, [None] * len(children), tuple(attributes)))
    head = kind, tuple(x) if isinstance(x, dict) else None, tuple(attributes), empty
    return OTHER, head, *[layout_of(child, leaf) for child in children]


def filled(layout: Layout, leaf: Callable[[Layout], Any]) -> Any:
    """The structure, with `leaf` called in order for each array and constant."""
    kind = layout[0]
    if kind is ARRAY or kind is CONSTANT:
        return leaf(layout)
    if kind is REFERENCE:
        return layout[1]()
    children = [filled(child, leaf) for child in layout[2:]]
    if kind is OBJECT:
        cls, names = layout[1]
        instance = cls.__new__(cls)
        vars(instance).update(zip(names, children, strict=True))
        return instance
    if kind is dict:
        return dict(zip(layout[1], children, strict=True))
    if kind is OTHER:
        _, _, names, empty = layout[1]
        return with_children(empty.container, children, names)
    return kind(children)


def outline(layout: Layout) -> Any:
    """To compare two structures by, and to show. Each array is a `*`."""
    kind = layout[0]
    if kind is ARRAY or kind is CONSTANT:
        return "*" if kind is ARRAY else repr(layout[1])
    name, keys = (layout[1][0], layout[1][1]) if kind is OTHER else layout[:2]
    children = [outline(child) for child in layout[2:]]
    if keys is not None:
        children[: len(keys)] = [
            f"{key!r}: {child}" for key, child in zip(keys, children, strict=False)
        ]
    return f"{name.__name__}({', '.join(children)})"


def in_order_of(layout: Layout, x: Any) -> Any:
    """`x`, with each plain dict's keys in the order that they have in the layout."""
    kind, children = layout[0], layout[2:]
    if kind is dict and type(x) is dict and x.keys() == set(layout[1]):
        return {key: in_order_of(one, x[key]) for key, one in zip(layout[1], children, strict=True)}
    if kind in (tuple, list) and type(x) is kind and len(x) == len(children):
        return kind([in_order_of(*pair) for pair in zip(children, x, strict=True)])
    return x
