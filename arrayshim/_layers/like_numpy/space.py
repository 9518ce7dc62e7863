"""The namespace of `Linked` arrays. A function that gives a view in NumPy links its result."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..._core.backend import Backend
from ..._core.shapes import moved_axes, normalize_axes, normalize_axis
from ..._functions.definition import Definition
from ..closed import Implementation, new_layer, with_info
from ..wrapped.space import Space, flatten, space_of, unflatten
from .array import Linked
from .defaults import WideInfo, require_64_bits, widened
from .paths import Component, Index, Path, Permutation, ReadOnly, Reshape

_WHOLE = slice(None)


def _index(x: Linked, part: Any, axes: tuple[int, ...], ndim: int) -> Index:
    return Index(x._path, x.shape, [part if axis in axes else _WHOLE for axis in range(ndim)])


def _expand_dims(x: Linked, result: Linked, axis: Any = 0) -> Path:
    return _index(x, None, normalize_axes(axis, result.ndim), result.ndim)


def _squeeze(x: Linked, result: Linked, axis: Any = None) -> Path:
    ones = tuple([one for one, size in enumerate(x.shape) if size == 1])
    return _index(x, 0, ones if axis is None else normalize_axes(axis, x.ndim), x.ndim)


def _flip(x: Linked, result: Linked, axis: Any = None) -> Path:
    return _index(x, slice(None, None, -1), normalize_axes(axis, x.ndim), x.ndim)


def _permute_dims(x: Linked, result: Linked, axes: Any = None) -> Path:
    order = normalize_axes(axes, x.ndim)
    return Permutation(x._path, x.shape, order[::-1] if axes is None else order)


def _matrix_transpose(x: Linked, result: Linked) -> Path:
    return Permutation(x._path, x.shape, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2])


def _moveaxis(x: Linked, result: Linked, source: Any, destination: Any) -> Path:
    sources, destinations = normalize_axes(source, x.ndim), normalize_axes(destination, x.ndim)
    return Permutation(x._path, x.shape, moved_axes(x.ndim, sources, destinations))


def _reshape(x: Linked, result: Linked, shape: Any, copy: bool | None = None) -> Path | None:
    sizes = x._space.argument(shape) if None in result.shape else result.shape
    path = Reshape(x._path, x.shape, sizes)
    return None if copy or (path.needs_copy and copy is None) else path


def _component(name: str, x: Linked, result: Linked) -> Path | None:
    if x.dtype in x._space.backend.dtypes.complex:
        return Component(x._path, x.shape, name)
    return _index(x, None, (), x.ndim) if name == "real" else None


def _diagonal(x: Linked, result: Linked, *args: Any, **kwargs: Any) -> Path:
    diagonal = x._space.backend.xp.linalg.diagonal
    return ReadOnly(x._path, x.shape, lambda source: diagonal(source, *args, **kwargs))


def _broadcast(x: Linked, result: Linked, *args: Any, **kwargs: Any) -> Path:
    if x.shape == result.shape:
        return _index(x, None, (), x.ndim)
    xp, outline = x._space.backend.xp, result._outline
    return ReadOnly(x._path, x.shape, lambda source: xp.broadcast_arrays(source, outline)[0])


# The path to a function's result from its first argument, or None where NumPy copies.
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


def _linking(name: str, adapted: Implementation) -> Implementation:
    def one(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = adapted(x, *args, **kwargs)
        if type(x) is not Linked:
            return result
        if x._has_own_views() and name != "flip" and result.ndim:
            return result
        path = _PATHS[name](x, result, *args, **kwargs)
        return result._detached() if path is None else result._link(x, path)

    def unstack(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        parts = adapted(x, *args, **kwargs)
        if type(x) is Linked and x.ndim > 1 and not x._has_own_views():
            axis = normalize_axis(args[0] if args else kwargs.get("axis", 0), x.ndim)
            for place, part in enumerate(parts):
                part._link(x, _index(x, place, (axis,), x.ndim))
        return parts

    def broadcast_arrays(*arrays: Any) -> Any:
        results = adapted(*arrays)
        for x, result in zip(arrays, results, strict=True):
            if type(x) is Linked and not x._has_own_views():
                result._link(x, _broadcast(x, result))
        return results

    several: dict[str, Implementation] = {"unstack": unstack, "broadcast_arrays": broadcast_arrays}
    return one if name in _PATHS else several.get(name, adapted)


class LikeNumPySpace(Space):
    is_like_numpy = True

    def __init__(self, backend: Backend) -> None:
        namespace = new_layer("wrapped", backend, like_numpy=True)
        super().__init__(backend, namespace, Linked)
        with_info(namespace, lambda: WideInfo(backend, namespace))
        # These would pass a view by.
        self.has_plain_shapes, self.plain_type, self.keys = False, None, frozenset()

    def computing(self, function: Definition, own: Implementation) -> Implementation:
        return widened(self.backend, function, own)

    def adapt(self, function: Definition, own: Implementation) -> Implementation:
        return _linking(function.name, super().adapt(function, own))


def like_numpy_space(backend: Backend) -> Space:
    if backend.is_narrow:
        raise ValueError("like_numpy=True asks for 64-bit dtypes, and narrow() for none.")
    require_64_bits(backend)
    if "like_numpy" not in backend.layers:
        space_of(backend)  # for what a transform hands back
        # If two threads get here together, both go on with the space that was stored first.
        space = LikeNumPySpace(backend)
        if backend.layers.setdefault("like_numpy", space) is space:
            backend.transforms.register_container(Linked, flatten, unflatten)
    return backend.layers["like_numpy"]
