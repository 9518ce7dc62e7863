"""Functions that exist only to raise a declared gap's error."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from .._backend import Gap
from .._module import named
from .._namespace import signature_of
from .._spec import FUNCTIONS, Function
from ._backend import backend


def _refusal(function: Function) -> Callable[..., NoReturn]:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        """Not available in ONNX: raises NotImplementedError."""
        raise backend.gap_error(function.path)

    refuse.__signature__ = signature_of(function)  # type: ignore[attr-defined]
    return named(function.name, refuse)


def refusals(gap: Gap) -> dict[str, Callable[..., NoReturn]]:
    return {f.name: _refusal(f) for f in FUNCTIONS if f.path in gap.functions}
