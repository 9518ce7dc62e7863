"""`wrap`, `unwrap`, `wrapped` and `narrow`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._core.backend import Backend
from .._core.foreign import backend_of
from .._core.libraries import LIBRARIES
from .._core.structures import map_structure
from .autocast.variable import register_variables
from .narrow.namespace import narrowed
from .wrapped.array import Array
from .wrapped.space import space_of
from .wrapped.space import wrap as wrap

if TYPE_CHECKING:
    from .._core.namespace import Namespace


def _unwrap_leaf(x: Any) -> Any:
    return x._native if isinstance(x, Array) else x


def unwrap(x: Any, /) -> Any:
    """The native array that `x` holds. The inverse of `wrap`.

    It goes through tuples, lists, dicts, their subclasses and dataclasses, which keep their types.
    """
    return x._native if type(x) is Array else map_structure(_unwrap_leaf, x, records=True)


def wrapped(xp: Any, /) -> Namespace:
    """The namespace whose functions take and return wrapped arrays of the backend of `xp`."""
    return space_of(backend_of(xp)).namespace


def narrow(xp: Any, /) -> Namespace:
    """The namespace `xp` with nothing 64-bit, in inputs, requests, defaults or results.

    An integer that does not fit raises OverflowError, unless the array is traced or lazy.
    Given a wrapped namespace, it returns a wrapped one.
    """
    backend = narrowed(backend_of(xp))
    is_wrapped = hasattr(xp, "__backend__") and xp.__backend__.is_wrapped
    return space_of(backend).namespace if is_wrapped else backend.xp


class Path:
    """Where pickles find a layer's functions, as in `torch.narrow.wrapped.linalg.det`."""

    def __init__(self, xp: Any = None) -> None:
        self._xp = xp

    def __getattr__(self, name: str) -> Any:
        if self._xp is None and name in LIBRARIES:
            return Path(LIBRARIES[name].namespace())
        layer = {"narrow": narrow, "wrapped": wrapped}.get(name)
        return getattr(self._xp, name) if layer is None else Path(layer(self._xp))


def build_layers(backend: Backend) -> None:
    """Build now what would otherwise be built on first use."""
    space_of(narrowed(backend))
    register_variables(backend)
