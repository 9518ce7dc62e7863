"""The exceptions of our own. Every other mistake raises a built-in one."""

from __future__ import annotations

from typing import NamedTuple

from .libraries import PACKAGE


class Gap(NamedTuple):
    """Something that a backend cannot do. It feeds both the error and the support table."""

    functions: tuple[str, ...]  # as `Definition.path` spells them
    dtypes: tuple[str, ...]  # empty for every dtype
    reason: str
    way_forward: str
    orders: tuple[object, ...] = ()  # the values of `ord` that it is limited to, if it is


class AxisError(ValueError, IndexError):
    """An axis is out of range. The standard names one base class or the other, by function."""

    __module__ = PACKAGE
    __init__ = Exception.__init__  # a tracer that rewrites errors then keeps the class


class NoExportError(TypeError, AttributeError):
    """An object has no DLPack. It is no array, and the standard names the second class for it."""


class GradientWarning(UserWarning):
    """Raised where a conversion or a write would cut a gradient that is being recorded."""

    __module__ = PACKAGE


class DeclarationError(ImportError):
    """What a backend declares does not fit the definitions."""


class UncompilableError(Exception):
    """Inside `jit`: no trace could stand for this call, and so the function has to run as it is."""


class CapturedWriteError(UncompilableError, RuntimeError):
    """A function that is traced or mapped wrote into an array from outside."""


class UnmappableError(UncompilableError, TypeError):
    """Inside `vmap`: the function needs the values of one row, and so has to run on each."""


# One for each kind of mistake that a caller can make.
KINDS = (AxisError, NoExportError, IndexError, ValueError, TypeError, OverflowError)
