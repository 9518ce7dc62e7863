"""Checks round the functions that some libraries answer for a bad value."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .backend import Backend
from .types import Native

Function = Callable[..., Native]


def _is_integral(backend: Backend, x: Any) -> bool:
    """False for what is no array or number too, which the function itself then refuses."""
    name = backend.dtypes.names.get(getattr(x, "dtype", None), "")
    return isinstance(x, int) or "int" in name or name == "bool"


def _pow(backend: Backend, own: Function) -> Function:
    message = "pow(): An integer cannot be raised to a negative integer power {}. Cast it first."
    signed = backend.dtypes.among("signed integer")

    def function(x1: Any, x2: Any, /, *args: Any, **kwargs: Any) -> Native:
        if type(x2) is int:
            if x2 < 0 and _is_integral(backend, x1):
                raise ValueError(message.format(x2))
        elif getattr(x2, "dtype", None) in signed and _is_integral(backend, x1):
            exponent = x2 if backend.owns(x2) else backend.xp.asarray(x2)
            backend.require_within(exponent, 0, math.inf, ValueError, message)
        return own(x1, x2, *args, **kwargs) if args or kwargs else own(x1, x2)

    return function


def _division(backend: Backend, own: Function) -> Function:
    def function(x1: Any, x2: Any, /, *args: Any, **kwargs: Any) -> Native:
        if type(x2) is int and x2 == 0 and _is_integral(backend, x1):
            raise ZeroDivisionError("Integers cannot be divided by 0.")
        return own(x1, x2, *args, **kwargs)

    return function


def _taking(default_axis: int | None) -> Callable[[Backend, Function], Function]:
    def checking(backend: Backend, own: Function) -> Function:
        def function(x: Any, indices: Any, /, *args: Any, **kwargs: Any) -> Native:
            axis = args[0] if args else kwargs.get("axis", default_axis)
            # JAX's own `mode` and `fill_value` ask for an answer.
            is_standard = len(args) < 2 and "mode" not in kwargs and "fill_value" not in kwargs
            is_integer = getattr(indices, "dtype", None) in backend.dtypes.integral
            if is_standard and is_integer and isinstance(x, backend.array_types):
                shape: Any = backend.shape(x)
                if axis is None:  # which flattens
                    axis, shape = 0, (None if None in shape else math.prod(shape),)
                if type(axis) is int and -len(shape) <= axis < len(shape):
                    given = indices if backend.owns(indices) else backend.xp.asarray(indices)
                    indices = backend.require_indices(x, given, axis % len(shape), shape[axis])
            return own(x, indices, *args, **kwargs)

        return function

    return checking


CHECKS: dict[str, Callable[[Backend, Function], Function]] = {
    "floor_divide": _division,
    "pow": _pow,
    "remainder": _division,
    "take": _taking(None),
    "take_along_axis": _taking(-1),
}


def with_check(backend: Backend, name: str, own: Function) -> Function:
    if name not in backend.unchecked:
        return own
    function: Any = CHECKS[name](backend, own)
    function.__wrapped__ = own  # for its signature
    return function
