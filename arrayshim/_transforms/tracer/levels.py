"""How a primitive is applied to traced arrays.

Each running transform is a level. A box belongs to one level, and holds an array or a box of an
older level. The newest level among the operands opens its boxes, and applies the primitive again.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

from ..._core.control_flow import Arrays, Gate
from ..._core.traced import Traced
from ..._core.transforms import Rule
from ..._core.types import DType, Native, Shape

Function = Callable[..., Any]


class Primitive(NamedTuple):
    """Its arguments are arrays and options. Without `pull`, its result has no derivative."""

    run: Function
    batch: Function  # `(is_mapped, *args)`, each mapped argument and the result with rows first
    pull: Function | None = None  # `(place, cotangent, shape, result, *args)`, for one argument
    push: Function | None = None  # `(place, tangent, result, *args)`, or None if it is linear
    saves: bool = True  # whether those need floating arguments or the result


class Scope:
    """A branch or a step that may not count. Each box from outside goes through its gate."""

    def __init__(self, gate: Gate) -> None:
        self.gate, self.outer = gate, scope.get()
        self.gated: dict[int, tuple[Box, Native]] = {}

    def entered(self, x: Box) -> Native:
        if id(x) not in self.gated:
            token = scope.set(self.outer)
            try:
                self.gated[id(x)] = x, self.gate(x)
            finally:
                scope.reset(token)
        return self.gated[id(x)][1]


scope: ContextVar[Scope | None] = ContextVar("scope", default=None)


class Box(Traced):
    """`origin` is for a view: the box that it reads from, how, and what that held when it did."""

    __slots__ = ("dtype", "extra", "level", "origin", "scope", "shape", "value")

    level: Level
    value: Native
    extra: Any  # its place on a tape, or its tangent
    shape: Shape
    dtype: DType
    scope: Scope | None
    origin: Any

    def become(self, other: Box) -> Box:
        self.level, self.value, self.extra = other.level, other.value, other.extra
        self.shape, self.dtype, self.scope = other.shape, other.dtype, other.scope
        return self

    def twin(self) -> Box:
        """One that no later write reaches."""
        result = object.__new__(type(self))
        result.origin = None
        return result.become(self)


def current(x: Any) -> Any:
    """An argument as it is now: after writes, gates, and the end of levels."""
    while isinstance(x, Box):
        if x.origin is not None:
            x.origin.refresh(x)
        if not x.level.is_over:
            here = scope.get()
            return x if here is None or x.scope is here else here.entered(x)
        x = x.level.after(x)
    return x


def newest(args: Any) -> tuple[Level | None, list[Any]]:
    top, here, given = None, scope.get(), list(args)
    for place, x in enumerate(args):
        if isinstance(x, Box):
            if (
                x.origin is not None
                or x.level.is_over
                or (here is not None and x.scope is not here)
            ):
                x = given[place] = current(x)
                if not isinstance(x, Box):
                    continue
            if top is None or x.level.number > top.number:
                top = x.level
    return top, given


def bind(primitive: Primitive, *args: Any) -> Native:
    top, given = newest(args)
    if top is None:
        return primitive.run(*given)
    if scope.get() is None:
        return top.apply(primitive, given)
    return _ungated(top.apply, primitive, given)


def bind_rule(results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
    top, given = newest([*results, *arrays])
    if top is None:
        return given[: len(results)]
    return _ungated(top.apply_rule, given[: len(results)], given[len(results) :], rule)


def _ungated(function: Function, *args: Any) -> Any:
    """What is inside a box has been through the gate with it."""
    token = scope.set(None)
    try:
        found = function(*args)
    finally:
        scope.reset(token)
    for x in found if isinstance(found, list) else [found]:
        if isinstance(x, Box):
            x.scope = scope.get()
    return found


def layers(x: Any) -> list[Box]:
    """The boxes round an array, from the outside in."""
    found, x = [], current(x)
    while isinstance(x, Box):
        found += [] if x.level.is_over else [x]
        x = x.value
    return found


def innermost_value(x: Any) -> Native:
    x = current(x)
    while isinstance(x, Box):
        x = x.value
    return x


class Level:
    _numbers = itertools.count()
    differentiates = True

    def __init__(self, backend: Any) -> None:
        self.backend, self.number, self.is_over = backend, next(self._numbers), False

    def box(self, value: Native, extra: Any = None) -> Box:
        result = object.__new__(self.backend.box_type)
        result.level, result.value, result.extra = self, value, extra
        result.shape = value.shape if self.differentiates else value.shape[1:]
        result.dtype, result.scope, result.origin = value.dtype, scope.get(), None
        return result

    def holds(self, x: Any) -> bool:
        return isinstance(x, Box) and x.level is self

    def opened(self, args: Sequence[Any]) -> list[Any]:
        return [x.value if isinstance(x, Box) and x.level is self else x for x in args]

    def after(self, x: Box) -> Native:
        """What a box is once the level has ended."""
        return x.value

    def apply(self, primitive: Primitive, args: list[Any]) -> Native:
        raise NotImplementedError

    def apply_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        raise NotImplementedError
