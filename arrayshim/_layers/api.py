"""`wrap`, `unwrap`, `wrapped` and `narrow`."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from .._core.backend import Backend
from .._core.foreign import backend_of
from .._core.libraries import LIBRARIES, build_with
from .._core.structures import map_structure
from .autocast.variable import register_variables
from .like_numpy.dispatcher import like_numpy_dispatcher
from .narrow.namespace import narrowed
from .wrapped.array import Array, hold
from .wrapped.namespace import dispatcher_of, wrap_leaf
from .wrapped.views import alias

if TYPE_CHECKING:
    from .._core.namespace import Namespace


def _wrap_like_numpy(x: Any) -> Any:
    if type(array := wrap_leaf(x)) is not Array:
        return array
    dispatcher = like_numpy_dispatcher(array._dispatcher.backend)
    return alias(dispatcher, x) if array is x else hold(dispatcher, x)


def wrap(x: Any, /, *, like_numpy: bool = False) -> Any:
    """The conforming `Array` that holds `x`, without a copy.

    Tuples, lists, dicts and their subclasses are wrapped item by item. Wrapped arrays, Python
    scalars, strings and None stay as they are. `like_numpy` is that of `wrapped`; an array that was
    wrapped without it gives a view that has it.
    """
    return map_structure(_wrap_like_numpy if like_numpy else wrap_leaf, x)


def _unwrap_leaf(x: Any) -> Any:
    return x._native if isinstance(x, Array) else x


def unwrap(x: Any, /) -> Any:
    """The native array that `x` holds. The inverse of `wrap`.

    It goes through tuples, lists, dicts, their subclasses and dataclasses, which keep their types.
    """
    return x._native if type(x) is Array else map_structure(_unwrap_leaf, x, records=True)


def _is_like_numpy(xp: Any) -> bool:
    return hasattr(xp, "__backend__") and xp.__backend__.is_like_numpy


def wrapped(xp: Any, /, *, like_numpy: bool = False) -> Namespace:
    """The namespace whose functions take and return wrapped arrays of the backend of `xp`.

    `like_numpy=True` is for code that assumes of NumPy what the standard does not promise: default
    dtypes of 64 bits, `.T` of any rank, and a `numpy.asarray(x)` that can be written to.
    """
    if like_numpy or _is_like_numpy(xp):
        return like_numpy_dispatcher(backend_of(xp)).namespace
    return dispatcher_of(backend_of(xp)).namespace


def narrow(xp: Any, /) -> Namespace:
    """The namespace `xp` with nothing 64-bit, in inputs, requests, defaults or results.

    An integer that does not fit raises OverflowError, unless the array is traced.
    Given a wrapped namespace, it returns a wrapped one.
    """
    backend = narrowed(backend_of(xp))
    if _is_like_numpy(xp):
        return like_numpy_dispatcher(backend).namespace  # which refuses
    is_wrapped = hasattr(xp, "__backend__") and xp.__backend__.is_wrapped
    return dispatcher_of(backend).namespace if is_wrapped else backend.xp


class Path:
    """Where pickles find a layer's functions, as in `torch.narrow.wrapped.linalg.det`."""

    def __init__(self, xp: Any = None) -> None:
        self._xp = xp

    def __getattr__(self, name: str) -> Any:
        if self._xp is None and name in LIBRARIES:
            return Path(LIBRARIES[name].namespace())
        like_numpy = functools.partial(wrapped, like_numpy=True)
        layers: dict[str, Any] = {"narrow": narrow, "wrapped": wrapped, "like_numpy": like_numpy}
        layer = layers.get(name)
        return getattr(self._xp, name) if layer is None else Path(layer(self._xp))


def build_layers(backend: Backend) -> None:
    """Build now what would otherwise be built on first use."""
    dispatcher_of(narrowed(backend))
    like_numpy_dispatcher(backend)
    register_variables(backend)


build_with(build_layers)
