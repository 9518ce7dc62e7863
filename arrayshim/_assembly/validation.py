"""Checks, at import, that what a backend declares fits the definitions."""

from __future__ import annotations

from collections.abc import Iterable
from types import FunctionType

from .._core.errors import DeclarationError
from .._functions.definition import Definition

_VAR_POSITIONAL, _VAR_KEYWORD = 0x04, 0x08  # flags of a code object


def require_known(name: str, what: str, names: Iterable[str]) -> None:
    if name not in names:
        import difflib

        near = "".join(
            f" Is {one!r} meant?" for one in difflib.get_close_matches(name, [*names], 1)
        )
        raise DeclarationError(f"{name!r} is declared, but there is no such {what}.{near}")


def require_kernel_fits(name: str, given: object, signature: FunctionType) -> None:
    if not isinstance(given, FunctionType) or given.__code__.co_flags & _VAR_POSITIONAL:
        return  # a library's own function, or one that passes everything on
    code, wanted_code = given.__code__, signature.__code__
    found = code.co_varnames[: code.co_argcount]
    wanted = wanted_code.co_varnames[1 : wanted_code.co_argcount]
    if found != wanted:
        raise DeclarationError(f"The kernel {name} must take {wanted}, not {found}.")


def require_override_fits(definition: Definition, given: object) -> None:
    """It may take more than the standard's calls, but never fewer."""
    if not isinstance(given, FunctionType):
        raise DeclarationError(f"The override of {definition.name} must be a Python function.")
    code = given.__code__
    positional = code.co_varnames[: code.co_argcount]
    keywords = code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount]
    passes_all_on = (
        not keywords and code.co_flags & _VAR_POSITIONAL and code.co_flags & _VAR_KEYWORD
    )
    if passes_all_on:
        return
    missing = [name for name in definition.keywords if name not in keywords]
    if not code.co_flags & _VAR_POSITIONAL:
        missing += [
            name
            for place, name in enumerate(definition.positional)
            if place >= len(positional)
            or (name in definition.keywords and positional[place] != name)
        ]
    if missing:
        raise DeclarationError(
            f"The override of {definition.name} must take `{missing[0]}` as its definition does."
        )
