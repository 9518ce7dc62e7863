"""The exceptions of our own. Every other mistake raises a built-in one."""

from __future__ import annotations

from .libraries import PACKAGE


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


# One for each kind of mistake that a caller can make.
KINDS = (AxisError, NoExportError, IndexError, ValueError, TypeError, OverflowError)
