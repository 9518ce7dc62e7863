"""One class of exception for each kind of mistake, whatever a library would raise for it."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any

from .libraries import PACKAGE


class AxisError(ValueError, IndexError):
    """Of both types, since the standard names one or the other depending on the function."""

    __init__ = Exception.__init__  # a tracer that rewrites errors then keeps the class


# These are of their first class, and of the one under which programs have been catching them.


class DTypeError(TypeError, ValueError):
    """A function on dtypes, or a `dtype=`, has got one of the wrong kind."""


class NoExportError(TypeError, AttributeError):
    """An object has no DLPack."""


class OptionError(ValueError, TypeError):
    """An option has a value of the wrong type."""


class ZeroStepError(ValueError, ZeroDivisionError):
    """A range would never get anywhere."""


_OF_TWO_CLASSES = (DTypeError, NoExportError, OptionError, ZeroStepError)


class GradientWarning(UserWarning):
    """Raised where a conversion or a write would cut a gradient that is being recorded."""

    __module__ = PACKAGE


KINDS: tuple[type[Exception], ...] = (AxisError, IndexError, ValueError, TypeError, OverflowError)


def kind_of(error: BaseException) -> type[Exception] | None:
    """The kind of mistake that an exception reports, unless it is of a library's own class."""
    cls = type(error)
    if cls in KINDS:
        return cls
    return cls.__bases__[0] if cls in _OF_TWO_CLASSES else None


class _Restated(Exception):
    """Our message, on classes that may each have a constructor and a text of their own."""

    __init__ = Exception.__init__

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
