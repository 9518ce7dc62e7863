"""The names of functions that factories make."""

from __future__ import annotations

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


def with_methods_of(ufunc: object, function: F) -> F:
    """Let a function that stands in for a ufunc keep its methods, such as `reduce`."""
    for method in ("accumulate", "at", "outer", "reduce", "reduceat"):
        if hasattr(ufunc, method):
            setattr(function, method, getattr(ufunc, method))
    return function
