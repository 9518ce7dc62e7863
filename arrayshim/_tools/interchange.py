"""`to_numpy` and `move_to`. Each backend's hooks decide when sharing memory is safe."""

from __future__ import annotations

from typing import Any

from .._core.backend import Backend
from .._core.dispatch import array_namespace, is_array_api_obj, type_name
from .._core.foreign import backend_of
from .._core.host import host_backend
from .._core.lattice import NARROWED, STANDARD
from .._core.types import DLPACK_CUDA, Device, Native
from .._layers.api import narrow, unwrap, wrapped
from .._layers.narrow.backend import NarrowBackend
from .._layers.wrapped.array import Array, hold
from .._layers.wrapped.views import alias


def to_numpy(x: Any, /) -> Any:
    """The values of any library's array, native or wrapped, as a NumPy array of the same dtype.

    The result shares memory with `x` where that is safe, and may be read-only. This is the way to
    read values without their gradient, so it raises no `GradientWarning`.
    """
    return _to_host(*_source("to_numpy", x))


def move_to(x: Any, xp: Any, /, *, device: Device | None = None) -> Any:
    """`x` as an array of the namespace `xp`, with the same dtype and values.

    The result shares memory with `x` where that is safe. Raises TypeError if `xp` cannot hold
    the dtype, unless `xp` is narrowed and so asks for 32 bits. No gradient passes from one library
    to another, so an array that is recording one raises `GradientWarning`.
    """
    source, native = _source("move_to", x)
    target, given = backend_of(xp), native
    if source.library != target.library:
        source.require_unrecorded(native, f"Moving to {target.library}")
        native = _change_library(source, native, target, device)
    elif isinstance(target, NarrowBackend):
        native = target.xp.asarray(native)
    if device is not None:
        native = target.to_device(native, device)
    if not hasattr(xp, "__backend__") or xp.__backend__ is target:
        return native
    dispatcher = wrapped(xp).__backend__  # type: ignore[attr-defined]
    is_unchanged = isinstance(x, Array) and dispatcher.is_unchanged(given, native)
    return alias(dispatcher, x) if is_unchanged else hold(dispatcher, native)


def _source(function: str, x: Any) -> tuple[Backend, Native]:
    if isinstance(x, (list, tuple, dict)) or not (is_array_api_obj(x) or hasattr(x, "dtype")):
        raise TypeError(
            f"{function}() needs an array, not {type_name(x)}. Convert it with xp.asarray()."
        )
    native = unwrap(x)
    return backend_of(array_namespace(native)), native


def _to_host(source: Backend, native: Native) -> Any:
    # A write through shared memory would corrupt a gradient without autograd noticing.
    native = source.kept_for_gradient(native, 0)
    is_recording = source.transforms.is_recording(native)
    return source.to_numpy(source.stop_gradient(native) if is_recording else native)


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
        host = host.view(host.dtype.name)  # some refuse `ulonglong`, a second uint64
    if target.is_narrow and host.dtype.name in NARROWED:
        host = narrow(host_backend().xp).asarray(host)
    if not target.holds_any_numpy_dtype:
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
    if source.cuda_memory is None or target.cuda_memory is None:
        return False
    if target.is_narrow or not source.has_values(native):
        return False
    if not source.is_on_one_device(native):
        return False  # DLPack describes one device's memory
    return source.dlpack_device(native)[0] == DLPACK_CUDA and any(
        kind in str(one).lower() for one in target.devices() for kind in ("cuda", "gpu")
    )


def _through_dlpack(
    source: Backend, native: Native, target: Backend, device: Device | None
) -> Native:
    _require_held(source.dtypes.name_of(native) or str(native.dtype), target, device)
    is_reversed = any(stride < 0 for stride in getattr(native, "strides", ()))
    may_share = source.cuda_memory == target.cuda_memory == "mutable"
    native = source.stop_gradient(source.kept_for_gradient(native, 0))
    if is_reversed or not may_share:
        # The copy is nobody else's. Flattening makes it compact, as some libraries require.
        xp = source.xp
        native = xp.reshape(xp.reshape(native, (-1,), copy=True), native.shape)
    return target.xp.from_dlpack(wrapped(source.xp).asarray(native))
