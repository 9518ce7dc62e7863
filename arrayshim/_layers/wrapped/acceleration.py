"""Putting the C extension, if there is one, in front of the wrapped array's methods."""

from __future__ import annotations

from typing import Any

from ..._core.accelerator import compiled
from .dispatcher import Dispatcher


def accelerate_class(cls: Any) -> None:
    class Attribute(compiled.Attribute):
        """A property, with room for its text."""

    for name in ("dtype", "ndim", "shape", "T"):
        setattr(cls, name, Attribute(vars(cls)[name].fget).forwarding(name))

    def __init_subclass__(subclass: type, **options: Any) -> None:
        super(cls, subclass).__init_subclass__(**options)
        compiled.install_operators(subclass)

    cls.__init_subclass__ = classmethod(__init_subclass__)
    compiled.install(cls, Dispatcher)
