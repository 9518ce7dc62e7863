"""What NumPy returns as a view is one: the backend's own if it has such, and otherwise a link."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..._core.host import is_numpy_scalar
from ..._core.shapes import moved_axes, normalize_axes, normalize_axis
from ..._core.types import Key, Native
from ..layer import Implementation
from . import indexing
from .array import Array, hold
from .dispatcher import Dispatcher
from .indexing import WITHOUT_ARRAYS
from .links import CachedView, View
from .paths import READ_ONLY, Component, Index, Path, Permutation, ReadOnly, Reshape
from .selection import deferred

_WHOLE = slice(None)


def _origin(x: Array) -> tuple[Array, Path | None]:
    """The array that has the elements of `x`, and the way from it to `x`."""
    if x._own is None and isinstance(link := x._link, View):
        return link.base, link.path  # type: ignore[return-value]
    return x._as_base(), None


def base_of(x: Array) -> Array:
    """The array that has the elements of `x`."""
    return _origin(x)[0]


def _has_own_view(x: Array, kind: str) -> bool:
    native = x._own
    return native is not None and kind in x._dispatcher.own_views and not is_numpy_scalar(native)


def _linked(dispatcher: Dispatcher, base: Array, path: Path, value: Native = None) -> Array:
    result = object.__new__(Array)
    result._dispatcher, result._own = dispatcher, None
    result._link = (View if dispatcher.backend.writes_in_place else CachedView)(
        dispatcher, base, path, value
    )
    return result


def alias(dispatcher: Dispatcher, x: Array) -> Array:
    """`x` as an array of this dispatcher, such that a write to either shows in both."""
    if type(x) is Array and x._dispatcher is dispatcher:
        return x
    if _has_own_view(x, "forward"):
        return hold(dispatcher, x._own)
    with x._dispatcher.writing:
        (base, before), native = _origin(x), x._native
        shape = dispatcher.backend.shape(native)
        return _linked(dispatcher, base, Index(before, shape, [_WHOLE] * len(shape)), native)


# Indexing


def _checked(x: Array, key: Any) -> tuple[Key, tuple[Any, ...], Native]:
    """The whole key, the shape of `x`, and its native array if the check had to take that."""
    dispatcher = x._dispatcher
    given = key if type(key) is tuple else (key,)
    if x._own is None and WITHOUT_ARRAYS.issuperset(map(type, given)):
        shape = x._sizes()
        return indexing.normalize(dispatcher, None, key, shape), shape, None
    shape = dispatcher.backend.shape(native := x._native)
    return indexing.normalize(dispatcher, native, key, shape), shape, native


def _path_to(x: Array, shape: tuple[Any, ...], parts: Key) -> tuple[Array, Index | None]:
    """The base and the way from it, or no way for a key that gives a copy."""
    backend, (base, before), key = x._dispatcher.backend, _origin(x), []
    for part in parts:
        if part is Ellipsis:
            return base, None
        if type(part) not in WITHOUT_ARRAYS and backend.owns(part):
            if backend.shape(part) or part.dtype not in backend.dtypes.integral:
                return base, None
            part = backend.duplicate(
                part, None
            )  # a later write to the index must not move the view
        key.append(part)
    return base, Index(before, shape, key)


def item_of(x: Array, key: Any) -> Array:
    """`x[key]`, for what the backend's shortcuts decline."""
    dispatcher, backend = x._dispatcher, x._dispatcher.backend
    given = key if isinstance(key, tuple) else (key,)
    if type(key) in (tuple, int, Array) and x._own is not None:
        if not WITHOUT_ARRAYS.issuperset(map(type, given)):
            given = tuple([indexing.unwrapped(dispatcher, part) for part in given])
        if (result := dispatcher.read(x._own, given)) is not NotImplemented:
            return hold(dispatcher, result)

    with dispatcher.writing:  # or the view could miss a write that another thread makes meanwhile
        parts, shape, native = _checked(x, key)
        base, path = _path_to(x, shape, parts)
        # As in NumPy, one element is a copy, unless the key has an ellipsis.
        has_axes = bool([1 for part in parts if part is None or type(part) is slice])
        if path is not None and (has_axes or [1 for part in given if part is Ellipsis]):
            is_own = has_axes and _has_own_view(x, path.kind)
            if is_own and not [1 for part in parts if backend.owns(part)]:
                return hold(dispatcher, backend.get_item(x._own, parts))
            if backend.writes_in_place:
                return _linked(dispatcher, base, path)
            return _linked(dispatcher, base, path, _read(x, native, base, path, parts))
    try:
        value = _read(x, native, base, path, parts)
    except Exception as error:
        if (selection := deferred(dispatcher, x._native, key, error)) is None:
            raise
        return selection
    return hold(dispatcher, value if shape or has_axes else backend.duplicate(value, None))


def _read(x: Array, native: Native, base: Array, path: Index | None, parts: Key) -> Native:
    if native is None and path is not None and path.before is None:  # without taking all of `x`
        return indexing.read(x._dispatcher, base._native, path.key)
    return indexing.read(x._dispatcher, x._native if native is None else native, parts)


def store(x: Array, key: Any, value: Any) -> None:
    """`x[key] = value`, where either may be a view."""
    (base, way), dispatcher = _origin(x), x._dispatcher
    is_plain = type(base._own) is dispatcher.plain_type
    if (way and not way.is_writeable()) or (
        is_plain and not dispatcher.backend.is_writeable(base._own)
    ):
        raise ValueError(READ_ONLY)  # before any mistake in the key, as in NumPy
    link = value._link if type(value) is Array and value._own is None else None
    may_be_same = isinstance(link, View) and link.base is base
    if may_be_same or (x._own is None and isinstance(x._link, View)):
        parts, shape, _ = _checked(x, key)
        base, path = _path_to(x, shape, parts)
        if path is not None:
            if may_be_same and path.is_same_as(link.path):  # type: ignore[union-attr]
                return  # the end of `x[key] += y`, which has written through the view
            if path.before is None:  # which touches only the elements named
                x, key = base, path.key
    x._change(indexing.assign, key, value)


# Functions. Each of these gives the path to the result, or None where NumPy copies.


class _Source:
    """The first argument of such a function."""

    def __init__(self, x: Array) -> None:
        self.dispatcher, (self.base, self.path), self.shape = x._dispatcher, _origin(x), x._sizes()
        self.array, self.ndim = x, len(self.shape)

    def index(self, part: Any, axes: tuple[int, ...], ndim: int) -> Index:
        key = [part if axis in axes else _WHOLE for axis in range(ndim)]
        return Index(self.path, self.shape, key)


def _expand_dims(x: _Source, result: Native, axis: Any = 0) -> Path:
    return x.index(None, normalize_axes(axis, result.ndim), result.ndim)


def _squeeze(x: _Source, result: Native, axis: Any = None) -> Path:
    ones = tuple([one for one, size in enumerate(x.shape) if size == 1])
    return x.index(0, ones if axis is None else normalize_axes(axis, x.ndim), x.ndim)


def _flip(x: _Source, result: Native, axis: Any = None) -> Path | None:
    return x.index(slice(None, None, -1), normalize_axes(axis, x.ndim), x.ndim) if x.ndim else None


def _permute_dims(x: _Source, result: Native, axes: Any = None) -> Path:
    order = normalize_axes(axes, x.ndim)
    return Permutation(x.path, x.shape, order[::-1] if axes is None else order)


def _matrix_transpose(x: _Source, result: Native) -> Path:
    return Permutation(x.path, x.shape, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2])


def _moveaxis(x: _Source, result: Native, source: Any, destination: Any) -> Path:
    sources, destinations = normalize_axes(source, x.ndim), normalize_axes(destination, x.ndim)
    return Permutation(x.path, x.shape, moved_axes(x.ndim, sources, destinations))


def _reshape(
    x: _Source, result: Native, shape: Any, order: str = "C", copy: bool | None = None
) -> Path | None:
    sizes = x.dispatcher.backend.shape(result)
    path = Reshape(x.path, x.shape, x.dispatcher.argument(shape) if None in sizes else sizes)
    return None if copy or order != "C" or (path.needs_copy and copy is None) else path


def _component(name: str, x: _Source, result: Native) -> Path | None:
    if x.array.dtype in x.dispatcher.backend.dtypes.complex:
        return Component(x.path, x.shape, name)
    return x.index(None, (), x.ndim) if name == "real" else None


def _diagonal(x: _Source, result: Native, *args: Any, **kwargs: Any) -> Path:
    diagonal = x.dispatcher.backend.xp.linalg.diagonal
    return ReadOnly(x.path, x.shape, lambda source: diagonal(source, *args, **kwargs))


def _broadcast(x: _Source, result: Native, *args: Any, **kwargs: Any) -> Path:
    xp = x.dispatcher.backend.xp
    shape: Any = x.dispatcher.backend.shape(result)
    if x.shape == shape:
        return x.index(None, (), x.ndim)
    if None in shape:
        return ReadOnly(x.path, x.shape, lambda source: xp.broadcast_arrays(source, result)[0])
    return ReadOnly(x.path, x.shape, lambda source: xp.broadcast_to(source, shape))


_PATHS: dict[str, Callable[..., Path | None]] = {
    "broadcast_to": _broadcast,
    "diagonal": _diagonal,
    "expand_dims": _expand_dims,
    "flip": _flip,
    "imag": functools.partial(_component, "imag"),
    "matrix_transpose": _matrix_transpose,
    "moveaxis": _moveaxis,
    "permute_dims": _permute_dims,
    "real": functools.partial(_component, "real"),
    "reshape": _reshape,
    "squeeze": _squeeze,
}
# Each function that gives views, and their kind.
KINDS = dict.fromkeys([*_PATHS, "unstack"], "forward") | {"flip": "reversed"}
KINDS |= dict.fromkeys(["broadcast_arrays", "broadcast_to", "diagonal"], "read-only")


def linking(dispatcher: Dispatcher, name: str, adapted: Implementation) -> Implementation:
    """One of `KINDS`, with its results linked to its arguments where the backend does not."""
    backend, kind = dispatcher.backend, KINDS[name]

    def link(given: Any, result: Array, find: Any, *args: Any, **kwargs: Any) -> Array:
        x = hold(dispatcher, given) if backend.owns(given) else given
        if not isinstance(x, Array) or type(result) is not Array:
            return result
        value = result._native
        if _has_own_view(x, kind) and backend.shape(value):
            return result
        if backend.is_narrow and x.dtype in backend.dtypes.wide:  # type: ignore[attr-defined]
            return result  # it was cast
        source = _Source(x)
        if (path := find(source, value, *args, **kwargs)) is not None:
            return _linked(dispatcher, source.base, path, value)
        return (
            hold(dispatcher, backend.duplicate(value, None)) if backend.writes_in_place else result
        )

    def one(x: Any, /, *args: Any, **kwargs: Any) -> Array:
        with dispatcher.writing:
            return link(x, adapted(x, *args, **kwargs), _PATHS[name], *args, **kwargs)

    def row(x: _Source, result: Native, place: int, axis: int = 0) -> Path | None:
        return x.index(place, (normalize_axis(axis, x.ndim),), x.ndim) if x.ndim > 1 else None

    def unstack(x: Any, /, *args: Any, **kwargs: Any) -> tuple[Array, ...]:
        with dispatcher.writing:
            parts = enumerate(adapted(x, *args, **kwargs))
            return tuple([link(x, part, row, place, *args, **kwargs) for place, part in parts])

    def broadcast_arrays(*arrays: Any, **kwargs: Any) -> tuple[Array, ...]:
        with dispatcher.writing:
            pairs = zip(arrays, adapted(*arrays, **kwargs), strict=True)
            return tuple([link(x, result, _broadcast) for x, result in pairs])

    several: dict[str, Implementation] = {"unstack": unstack, "broadcast_arrays": broadcast_arrays}
    return several.get(name, one)
