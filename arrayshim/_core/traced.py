"""Where a library without transforms meets the arrays of our own tracer, which is loaded later."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

from .lattice import SCALAR_RANK
from .tracing import innermost

Function = Callable[..., Any]


class Traced:
    """The base of the tracer's array. Such a library counts it among its own."""

    __slots__ = ()


def holds_traced(values: Iterable[Any]) -> bool:
    for x in values:
        if isinstance(x, Traced):
            return True
        is_nested = isinstance(x, (list, tuple)) and not set(map(type, x)) <= SCALAR_RANK.keys()
        if is_nested and holds_traced(x):
            return True
    return False


def or_traced(backend: Any, name: str, own: Function) -> Function:
    """A function of the standard, which leaves a call with a traced array to the tracer."""
    awaited, awaited_from = backend.dtypes.awaited, backend.dtypes.awaited_from

    def function(*args: Any, **kwargs: Any) -> Any:
        if awaited and awaited_from in sys.modules:
            backend.dtypes.catch_up()
        if backend.tracer and (holds_traced(args) or (kwargs and holds_traced(kwargs.values()))):
            return backend.tracer.call(name, args, kwargs)
        return own(*args, **kwargs)

    vars(function)["__wrapped__"] = own  # for its signature
    return function


def or_traced_extra(backend: Any, name: str, own: Function, *, is_like_numpy: bool) -> Function:
    """The same beyond the standard, where an argument that is a function may capture one."""

    def function(*args: Any, **kwargs: Any) -> Any:
        if backend.tracer and (
            holds_traced((*args, *kwargs.values()))
            or (any(map(callable, args)) and innermost("grad", "vmap"))
        ):
            return backend.tracer.call_extra(name, args, kwargs, is_like_numpy=is_like_numpy)
        return own(*args, **kwargs)

    return function
