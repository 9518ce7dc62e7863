"""Calls that a library takes beyond the standard: its own keywords, and options by position."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from inspect import Parameter, Signature
from types import MethodType
from typing import Any

from .._functions.definition import Definition

Function = Callable[..., Any]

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


def with_own_arguments(
    definition: Definition,
    defined: Function,
    by_position: Sequence[str],
    own: Function | None,
    to_kernels: bool,
) -> Function:
    """`by_position` names the options that may follow the standard's positional arguments.

    A call with other keywords goes to `own`, or they go `to_kernels`, or else it is refused.
    """
    count, standard = len(definition.positional), frozenset(definition.keywords)

    def function(*args: Any, **kwargs: Any) -> Any:
        if by_position and count < len(args) <= count + len(by_position):
            named = dict(zip(by_position, args[count:], strict=False))
            if not named.keys() & kwargs.keys():
                args, kwargs = args[:count], named | kwargs
        if to_kernels:
            others = {key: kwargs.pop(key) for key in kwargs.keys() - standard}
            return passing(others, defined, *args, **kwargs)
        is_standard = standard.issuperset(kwargs) and (len(args) <= count or not count)
        return (defined if is_standard or own is None else own)(*args, **kwargs)

    vars(function)["__signature__"] = _signature(definition, by_position, own, to_kernels)
    return function


def _signature(
    definition: Definition, by_position: Sequence[str], own: Function | None, to_kernels: bool
) -> Signature:
    """The standard's, with what is added to it."""
    standard = inspect.signature(MethodType(definition.body, definition))
    rest = dict(standard.parameters)
    leading = [rest.pop(name) for name in definition.positional]
    leading += [rest.pop(n).replace(kind=Parameter.POSITIONAL_OR_KEYWORD) for n in by_position]
    if own and not [1 for one in rest.values() if one.kind is Parameter.VAR_POSITIONAL]:
        leading.append(Parameter("args", Parameter.VAR_POSITIONAL))
    others = [Parameter("kwargs", Parameter.VAR_KEYWORD)] if own or to_kernels else []
    return standard.replace(parameters=[*leading, *rest.values(), *others])
