"""The standard's signatures, as protocols for type checkers and as data for `help`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._spec import Function
from .extensions import FFT, Linalg
from .main import Namespace

if TYPE_CHECKING:
    from inspect import Signature

__all__ = ["Namespace", "signature_of"]


def signature_of(function: Function) -> Signature:
    import inspect  # slow to import, and not needed before a backend is in use

    protocol = {"linalg": Linalg, "fft": FFT}.get(function.chapter, Namespace)
    method = inspect.signature(getattr(protocol, function.name))
    _, *parameters = method.parameters.values()
    return method.replace(parameters=parameters)
