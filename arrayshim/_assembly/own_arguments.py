"""Calls that a library takes beyond the standard: its own keywords, and options by position."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from inspect import Parameter, Signature
from types import MethodType
from typing import Any, NamedTuple

from .._functions.definition import Definition

Function = Callable[..., Any]
CLIP_ALIASES = {"a_min": "min", "a_max": "max"}  # NumPy's older names, which others have copied

_FOR_KERNELS: ContextVar[dict[str, Any]] = ContextVar("own keywords")


def own_keywords() -> dict[str, Any]:
    """For a kernel, those of the call that it serves. The definition in between knows none."""
    return dict(_FOR_KERNELS.get({}))


def passing(keywords: dict[str, Any], defined: Function, *args: Any, **kwargs: Any) -> Any:
    """Call a function as defined, whose kernel finds `keywords` with `own_keywords`."""
    token = _FOR_KERNELS.set(keywords)
    try:
        return defined(*args, **kwargs)
    finally:
        _FOR_KERNELS.reset(token)


class OwnArguments(NamedTuple):
    by_position: Sequence[str] = ()  # the options that may follow the standard's positional ones
    aliases: Mapping[str, str] = {}  # from the library's name for an option to the standard's
    write: Function | None = None  # `write(out, result)` serves `out=`
    # A call with any other argument goes to `own`, or those go to the kernels, or it is refused.
    own: Function | None = None
    to_kernels: bool = False
    only_if: Callable[..., Any] | None = None  # or else a standard call goes to `own` too


def with_own_arguments(definition: Definition, taken: OwnArguments, defined: Function) -> Function:
    by_position, aliases, write, own, to_kernels, only_if = taken
    positional, standard = definition.positional, frozenset(definition.keywords)
    most = 2**30 if definition.is_variadic else len(positional)

    def is_standard(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        for key in kwargs:
            if key not in standard:
                return False
        return len(args) <= most

    def restated(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """Spell as much of a call as the standard does. It changes `kwargs`."""
        for alias, name in aliases.items():
            if alias in kwargs and (value := kwargs.pop(alias)) is not None:
                if kwargs.get(name) is not None or name in positional[: len(args)]:
                    raise TypeError(f"`{name}` and `{alias}` are the same argument. Give only one.")
                kwargs[name] = value
        for name in positional[len(args) :]:
            if name not in kwargs or name in standard:
                break
            args = (*args, kwargs.pop(name))
        named = dict(zip(by_position, args[most:], strict=False))
        if len(args) > most + len(named) or [name for name in named if name in kwargs]:
            return args
        kwargs.update(named)
        return args[:most]

    def function(*args: Any, **kwargs: Any) -> Any:
        if not is_standard(args, kwargs):
            if write and (out := kwargs.pop("out", None)) is not None:
                return write(out, function(*args, **kwargs))
            args = restated(args, kwargs)
            if own and not is_standard(args, kwargs):
                return own(*args, **kwargs)
        if to_kernels:
            others = {key: kwargs.pop(key) for key in kwargs.keys() - standard}
            return passing(others, defined, *args, **kwargs)
        if only_if and not only_if(*args, **kwargs):
            return own(*args, **kwargs)  # type: ignore[misc]
        return defined(*args, **kwargs)

    is_mostly_own = only_if and not definition.keywords  # then its signature has all that ours has
    shown = {} if is_mostly_own else {"__signature__": signature(definition, taken)}
    vars(function).update(shown, __wrapped__=own if is_mostly_own else defined)
    return function


def with_conversions(
    definition: Definition,
    conversions: Mapping[str, Function],
    result: Function | None,
    general: Function,
) -> Function:
    """`general`, with a function applied to some arguments, by name, and to its result."""
    order = list(dict.fromkeys([*definition.positional, *definition.keywords]))
    steps = [(order.index(name), name, convert) for name, convert in conversions.items()]

    def function(*args: Any, **kwargs: Any) -> Any:
        given = list(args)
        for place, name, convert in steps:
            if place < len(given):
                given[place] = convert(given[place])
            elif name in kwargs:
                kwargs[name] = convert(kwargs[name])
            elif name not in definition.keywords:
                raise TypeError(f"{definition.name}() takes `{name}` by position.")
        return result(general(*given, **kwargs)) if result else general(*given, **kwargs)

    vars(function)["__wrapped__"] = general
    return function


def signature(definition: Definition, taken: OwnArguments) -> Signature:
    """The standard's, with what is added to it."""
    standard = inspect.signature(MethodType(definition.body, definition))
    rest = dict(standard.parameters)
    leading = [rest.pop(name) for name in definition.positional]
    leading += [
        rest.pop(name).replace(kind=Parameter.POSITIONAL_OR_KEYWORD) for name in taken.by_position
    ]
    if taken.own and not definition.is_variadic:
        leading.append(Parameter("args", Parameter.VAR_POSITIONAL))
    takes_others = taken.own or taken.to_kernels or taken.aliases or taken.write
    others = [Parameter("kwargs", Parameter.VAR_KEYWORD)] if takes_others else []
    return standard.replace(parameters=[*leading, *rest.values(), *others])
