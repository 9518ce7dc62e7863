"""The names of functions that factories make, and the second names of arguments."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from .libraries import mark

F = TypeVar("F", bound=Callable[..., Any])


def named(name: str, function: F) -> F:
    """Give a function its own name, in `help` and in tracebacks.

    It also gets its own code object, because compilers count recompiles per code object.
    """
    function.__code__ = function.__code__.replace(co_name=name, co_qualname=name)
    function.__name__ = function.__qualname__ = name
    mark(function)
    return function


def either(name: str, value: Any, older_name: str, older_value: Any) -> Any:
    """An optional argument that a library also takes under an older name."""
    if value is not None and older_value is not None:
        raise TypeError(f"`{name}` and `{older_name}` are the same argument. Give only one.")
    return older_value if value is None else value


def with_methods_of(ufunc: object, function: F) -> F:
    """Let a function that stands in for a ufunc keep its methods, such as `reduce`."""
    for method in ("accumulate", "at", "outer", "reduce", "reduceat"):
        if hasattr(ufunc, method):
            setattr(function, method, getattr(ufunc, method))
    return function


def standing_in_for(own: Callable[..., Any], name: str, text: str, function: F) -> F:
    """Give a function that checks and then calls `own` the signature and methods of that."""
    functools.update_wrapper(function, own, assigned=("__module__",), updated=())
    function.__doc__ = text
    return with_methods_of(own, named(name, function))
