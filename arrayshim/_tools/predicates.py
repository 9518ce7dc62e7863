"""The helpers of array-api-compat's top level, aware of our namespaces and wrapped arrays.

`is_torch_array` and its kind are false for wrapped arrays and namespaces: callers use them to
decide whether the library's own methods are there.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._core.backend import Backend
from .._core.libraries import LIBRARIES, library_of, library_of_namespace
from .._core.naming import named
from .._core.types import Device
from .._layers.wrapped.array import Array
from .._layers.wrapped.links import View


def _compat() -> Any:
    import array_api_compat

    return array_api_compat


def _native_backend(x: object) -> Backend | None:
    library = library_of(x)
    return None if library is None else library.namespace().__backend__


def _is_array(name: str) -> Callable[[object], bool]:
    def predicate(x: object) -> bool:
        return library_of(x) is LIBRARIES[name]

    predicate.__doc__ = f"Whether `x` is a native {LIBRARIES[name].title} array."
    return named(f"is_{name}_array", predicate)


def _is_namespace(name: str) -> Callable[[Any], bool]:
    def predicate(xp: Any) -> bool:
        backend = getattr(xp, "__backend__", None)
        is_layer = backend is not None and (backend.is_wrapped or backend.is_narrow)
        return not is_layer and library_of_namespace(xp) is LIBRARIES[name]

    predicate.__doc__ = f"Whether `xp` is a namespace that has all of {LIBRARIES[name].title}."
    return named(f"is_{name}_namespace", predicate)


is_cupy_array, is_cupy_namespace = _is_array("cupy"), _is_namespace("cupy")
is_dask_array, is_dask_namespace = _is_array("dask"), _is_namespace("dask")
is_jax_array, is_jax_namespace = _is_array("jax"), _is_namespace("jax")
is_mlx_array, is_mlx_namespace = _is_array("mlx"), _is_namespace("mlx")
is_ndonnx_array, is_ndonnx_namespace = _is_array("ndonnx"), _is_namespace("ndonnx")
is_numpy_array, is_numpy_namespace = _is_array("numpy"), _is_namespace("numpy")
is_tensorflow_array, is_tensorflow_namespace = _is_array("tensorflow"), _is_namespace("tensorflow")
is_torch_array, is_torch_namespace = _is_array("torch"), _is_namespace("torch")


def _from_compat(name: str) -> Callable[[Any], bool]:
    def array_predicate(x: object) -> bool:
        return getattr(_compat(), name)(x)

    def namespace_predicate(xp: Any) -> bool:
        return getattr(_compat(), name)(xp)

    predicate: Callable[..., bool]
    predicate = array_predicate if name.endswith("_array") else namespace_predicate
    predicate.__doc__ = f"array-api-compat's `{name}`, for a library that we do not adapt."
    return named(name, predicate)


is_array_api_strict_namespace = _from_compat("is_array_api_strict_namespace")
is_dpnp_array = _from_compat("is_dpnp_array")
is_dpnp_namespace = _from_compat("is_dpnp_namespace")
is_mparray_array = _from_compat("is_mparray_array")
is_mparray_namespace = _from_compat("is_mparray_namespace")
is_pydata_sparse_array = _from_compat("is_pydata_sparse_array")
is_pydata_sparse_namespace = _from_compat("is_pydata_sparse_namespace")


def is_lazy_array(x: object) -> bool:
    """Whether reading the values of `x` may be costly or impossible."""
    if isinstance(x, Array):
        return x._dispatcher.backend.is_lazy(x._native)
    backend = _native_backend(x)
    return _compat().is_lazy_array(x) if backend is None else backend.is_lazy(x)


def is_writeable_array(x: object) -> bool:
    """Whether `x[key] = value` works."""
    if isinstance(x, Array):
        if x._own is None and isinstance(link := x._link, View):
            return link.path.is_writeable() and is_writeable_array(link.base)
        flags = getattr(x._native, "flags", None)
        return x.ndim == 0 or getattr(flags, "writeable", True)
    backend = _native_backend(x)
    return _compat().is_writeable_array(x) if backend is None else backend.is_writeable(x)


def device(x: Any, /) -> Device:
    """The device that `x` is on."""
    if isinstance(x, Array):
        return x.device
    backend = _native_backend(x)
    return _compat().device(x) if backend is None else backend.device(x)


def to_device(x: Any, device: Device, /, *, stream: Any = None) -> Any:
    """`x` on a device of its own library. To change library, use `move_to`."""
    if isinstance(x, Array):
        return x.to_device(device, stream=stream)
    backend = _native_backend(x)
    if backend is None:
        return _compat().to_device(x, device, stream=stream)
    return backend.to_device(x, device, stream)


def size(x: Any) -> int | None:
    """The number of elements, or None if that is not known yet."""
    backend = _native_backend(x)
    shape = x.shape if backend is None else backend.shape(x)
    if any(n is None or n != n for n in shape):  # some lazy libraries use NaN for unknown
        return None
    return math.prod(shape)  # type: ignore[arg-type]
