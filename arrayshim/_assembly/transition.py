"""Scaffolding for backends whose functions are not declared one by one yet."""

from __future__ import annotations

from types import FunctionType, ModuleType
from typing import Any

from .._functions import DEFINITIONS, functions_in
from .._functions.data_type import OF_DTYPES
from .declarations import Declarations


def declare_rest(
    declare: Declarations, modules: list[ModuleType], own: Any, extension: str | None = None
) -> None:
    for function in functions_in(extension):
        name = function.name
        if DEFINITIONS[name] is not function or name in OF_DTYPES:
            continue
        if name in declare._natives or name in declare._overrides or name in declare._elementwise:
            continue
        found = next((vars(m)[name] for m in modules if name in vars(m)), None)
        if isinstance(found, FunctionType) and found.__module__.count("._backends."):
            declare._overrides[name] = found
        elif (found := found or getattr(own, name, None)) is not None:
            declare._natives[name] = found
