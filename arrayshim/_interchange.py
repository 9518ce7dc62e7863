"""`to_numpy` and `move_to`. Each backend's hooks decide when sharing memory is safe."""

from __future__ import annotations

from typing import Any

from ._backend import Backend
from ._dispatch import array_namespace, namespace_named, type_name
from ._foreign import backend_of
from ._helpers import is_array_api_obj
from ._lattice import NARROWED, STANDARD
from ._precision.narrowing import narrow
from ._types import Device, Native
from ._wrapped.api import unwrap, wrapped
from ._wrapped.array import Array, hold

_DLPACK_CUDA = 2
# The libraries that take CUDA memory through DLPack, and whether their arrays can be written to.
_MUTABLE_ON_CUDA = {"PyTorch": True, "CuPy": True, "JAX": False}


def to_numpy(x: Any, /) -> Any:
    """The values of any library's array, native or wrapped, as a NumPy array of the same dtype.

    The result shares memory with `x` where that is safe, and may be read-only.
    """
    return _to_host(*_source("to_numpy", x))


def move_to(x: Any, xp: Any, /, *, device: Device | None = None) -> Any:
    """`x` as an array of the namespace `xp`, with the same dtype and values.

    The result shares memory with `x` where that is safe. Raises TypeError if `xp` cannot hold
    the dtype, unless `xp` is narrowed and so asks for 32 bits.
    """
    source, native = _source("move_to", x)
    target = backend_of(xp)
    is_narrowed = target.depth > 0
    if source.library != target.library:
        native = _change_library(source, native, target, device)
    elif is_narrowed:
        native = target.xp.asarray(native)
    if device is not None:
        native = target.to_device(native, device)
    if not hasattr(xp, "__backend__") or xp.__backend__ is target:
        return native
    space = wrapped(xp).__backend__  # type: ignore[attr-defined]
    is_unchanged = type(x) is Array and x._space is space and x._native is native
    return x if is_unchanged else hold(space, native)


def _source(function: str, x: Any) -> tuple[Backend, Native]:
    if isinstance(x, (list, tuple, dict)) or not (is_array_api_obj(x) or hasattr(x, "dtype")):
        raise TypeError(
            f"{function}() needs an array, not {type_name(x)}. Convert it with xp.asarray()."
        )
    native = unwrap(x)
    return backend_of(array_namespace(native)), native


def _to_host(source: Backend, native: Native) -> Any:
    if hasattr(getattr(native, "_meta", None), "mask"):
        raise TypeError("A masked Dask array would lose its mask. Call da.ma.filled() first.")
    # A write through shared memory would corrupt a gradient without autograd noticing.
    return source.to_numpy(source.kept_for_gradient(native, 0))


def _change_library(
    source: Backend, native: Native, target: Backend, device: Device | None
) -> Native:
    if _stays_on_cuda(source, native, target):
        return _through_dlpack(source, native, target, device)

    import numpy

    host = _to_host(source, native)
    if hasattr(host, "mask"):
        raise TypeError(f"{target.library} has no masked arrays. Call .filled() first.")
    host = numpy.asarray(host, None if host.dtype.isnative else host.dtype.newbyteorder("="))
    if host.dtype.name in STANDARD:
        host = host.view(host.dtype.name)  # PyTorch refuses `ulonglong`, a second uint64
    if target.depth > 0 and host.dtype.name in NARROWED:
        host = narrow(namespace_named("numpy")).asarray(host)
    if target.library != "NumPy":
        _require_held(host.dtype.name, target, device)
    return target.from_numpy(host)


def _require_held(name: str, target: Backend, device: Device | None) -> None:
    dtypes = target.dtypes
    if name in STANDARD:
        is_held = name in target.dtype_names(device)
    else:
        is_held = name in dtypes.by_name and dtypes.held(name) == name
    if is_held:
        return
    where = target.library if device is None else f"{target.library} on {device}"
    remedy = "Cast it with astype() first; arrayshim.narrow() changes only 64-bit dtypes."
    if name in NARROWED:
        remedy = f"To get {NARROWED[name]} instead, use move_to(x, arrayshim.narrow(xp))."
    raise TypeError(f"{where} cannot hold {name} as it is set up now. {remedy}")


def _stays_on_cuda(source: Backend, native: Native, target: Backend) -> bool:
    if source.library not in _MUTABLE_ON_CUDA or target.library not in _MUTABLE_ON_CUDA:
        return False
    if target.depth > 0 or not source.has_values(native):
        return False
    if len(getattr(getattr(native, "sharding", None), "device_set", ())) > 1:
        return False  # DLPack describes one device's memory
    return source.dlpack_device(native)[0] == _DLPACK_CUDA and any(
        kind in str(one).lower() for one in target.devices() for kind in ("cuda", "gpu")
    )


def _through_dlpack(
    source: Backend, native: Native, target: Backend, device: Device | None
) -> Native:
    _require_held(source.dtypes.name_of(native) or str(native.dtype), target, device)
    is_reversed = any(stride < 0 for stride in getattr(native, "strides", ()))
    may_share = _MUTABLE_ON_CUDA[source.library] and _MUTABLE_ON_CUDA[target.library]
    native = source.stop_gradient(source.kept_for_gradient(native, 0))
    if is_reversed or not may_share:
        # The copy is nobody else's. Flattening makes it compact, as JAX requires.
        xp = source.xp
        native = xp.reshape(xp.reshape(native, (-1,), copy=True), native.shape)
    return target.xp.from_dlpack(wrapped(source.xp).asarray(native))
