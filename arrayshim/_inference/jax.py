"""Abstract evaluation by `jax.eval_shape`, with a symbol for each unknown dimension."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import jax
from jax import errors, export

SYMBOLIC = True
_NEEDS_VALUES = (
    errors.ConcretizationTypeError,
    errors.NonConcreteBooleanIndexError,
    errors.TracerArrayConversionError,
    errors.TracerIntegerConversionError,
)


def trace(function: Callable[..., None], arguments: list[tuple[Any, Any]]) -> None:
    scope = export.SymbolicScope()
    symbols = (export.symbolic_shape(f"n{i}", scope=scope)[0] for i in itertools.count())
    abstract = [
        jax.ShapeDtypeStruct([next(symbols) if n is None else n for n in shape], dtype)
        for shape, dtype in arguments
    ]
    jax.eval_shape(function, *abstract)


def needs_values(error: Exception) -> bool:
    return isinstance(error, _NEEDS_VALUES) or isinstance(error.__cause__, _NEEDS_VALUES)
