"""One class of exception for each kind of mistake, whatever a library would raise for it."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any

from .libraries import PACKAGE


class AxisError(ValueError, IndexError):
    """Of both types, since the standard names one or the other depending on the function."""


class GradientWarning(UserWarning):
    """A conversion is about to cut a gradient that is being recorded."""

    __module__ = PACKAGE


KINDS: tuple[type[Exception], ...] = (AxisError, IndexError, ValueError, TypeError, OverflowError)


class _Restated(Exception):
    """Our message, on classes that may each have a constructor and a text of their own."""

    def __init__(self, message: str) -> None:
        BaseException.__init__(self, message)

    def __str__(self) -> str:
        return self.args[0]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or self.__cause__ is None:
            raise AttributeError(name)
        return getattr(self.__cause__, name)  # such as the `axis` of NumPy's own error

    def __reduce__(self) -> tuple[Any, ...]:
        return error_of, (type(self).__bases__, self.args[0])


@functools.cache
def _class_of(bases: tuple[type[Exception], ...]) -> type[Exception]:
    return type(bases[0].__name__, (_Restated, *bases), {"__module__": PACKAGE})


def error_of(classes: Iterable[type[Exception]], message: str) -> Exception:
    """An exception that `except` catches under any of these classes."""
    flat: list[Any] = []
    for cls in classes:
        flat += cls.__bases__ if _Restated in cls.__bases__ else [cls]
    flat = [cls for cls in dict.fromkeys(flat) if cls is not _Restated]
    bases = [cls for cls in flat if not any(cls in other.__mro__[1:] for other in flat)]
    if len(bases) == 1 and bases[0] in KINDS:
        return bases[0](message)
    return _class_of(tuple(bases))(message)
