"""A wrapped array, as the modules that it is built from see it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from ..._core.types import DType, Native
from .dispatcher import Dispatcher

# It takes a dispatcher, an array and more, and gives that array or its replacement.
Write = Callable[..., Native]


class Link:
    """How a wrapped array that has no native array of its own gets at its elements."""

    def read(self) -> Native:
        raise NotImplementedError

    def change(self, write: Write, args: tuple[Any, ...]) -> None:
        raise NotImplementedError

    def form(self) -> tuple[tuple[Any, ...], DType]:
        """The shape and the dtype."""
        raise NotImplementedError


class Holder(Protocol):
    _own: Native  # or None, and then there is a link
    _link: Link
    _dispatcher: Dispatcher

    @property
    def _native(self) -> Native: ...

    @property
    def dtype(self) -> DType: ...

    def _sizes(self) -> tuple[Any, ...]: ...

    def _change(self, write: Write, *args: Any) -> None: ...
