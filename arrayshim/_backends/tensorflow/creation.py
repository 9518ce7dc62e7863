"""Creation and casting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from ..._core.lattice import SCALAR_RANK
from ..._core.naming import named
from ..._core.types import DLPACK_CPU, Device, DType, Native, Scalar, Shape
from ..._formulas.creation import Creation
from ..._formulas.manipulation import Manipulation
from .backend import backend, dtypes
from .shape import new_sizes, sizes_of, vector
from .tensors import constant, creating, on_tensors, ops, placed, tensor

_creation, _manipulation = Creation(backend), Manipulation(backend)
_ALIGNMENT = 64  # TensorFlow aborts on memory that is aligned to less

eye = creating(_manipulation.eye)
linspace = creating(_manipulation.linspace)
meshgrid = on_tensors(_manipulation.meshgrid)
tril = on_tensors(_manipulation.tril)
triu = on_tensors(_manipulation.triu)


def _checked(dtype: DType) -> DType:
    if dtype not in dtypes.names:
        raise TypeError(f"Expected one of the namespace's dtypes, such as xp.float32: {dtype!r}.")
    return dtype


def _count(length: int, *, dtype: DType, device: Device | None) -> Native:
    with placed(device):
        start, limit, delta = [tf.constant(n, dtype) for n in (0, length, 1)]
        return ops.Range(start=start, limit=limit, delta=delta)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Native:
    """Evenly spaced values from `start` up to `stop`."""
    if any(map(tf.is_symbolic_tensor, (start, stop, step))):
        with placed(device):
            values = tf.range(start, stop, step)
        default = tf.int64 if values.dtype.is_integer else values.dtype
        return _cast(values, default if dtype is None else dtype)
    if type(start) is type(step) is int and (stop, step) == (None, 1) and dtype in (None, tf.int64):
        return _count(*new_sizes(max(start, 0)), dtype=tf.int64, device=device)
    start, stop, step = [backend.item(n) if backend.owns(n) else n for n in (start, stop, step)]  # type: ignore[assignment]
    with placed(device):
        return _creation.arange_from_count(_count, start, stop, step, dtype, device)


def _cast(x: Native, dtype: DType) -> Native:
    if x.dtype == _checked(dtype):
        return x
    if x.dtype in dtypes.complex:
        if dtype == tf.bool:  # Cast looks at the real part only
            return ops.NotEqual(x=x, y=constant(0, x.dtype))
        return tf.cast(x, dtype)  # warns if it drops the imaginary part
    if dtype in dtypes.complex:  # the gradient of Cast would give that warning
        real = _cast(x, dtypes.real_of(dtype))
        return backend.complex(real, constant(0, real.dtype))
    return ops.Cast(x=x, DstT=dtype)


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    result = x if not copy and x.dtype == dtype else _cast(tensor(x), dtype)
    if copy and result is x:
        result = ops.Identity(input=x)  # nothing can write to a tensor, so its memory is shared
    return result if device is None else backend.to_device(result, device)


def asarray(
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
) -> Native:
    """Convert to a tensor. A variable stays one, unless it has to be copied."""
    if backend.owns(obj):
        result = astype(obj, obj.dtype if dtype is None else dtype, copy=bool(copy), device=device)
        if copy is False and result is not obj:
            raise ValueError("asarray(copy=False) cannot change a tensor's dtype or device.")
        return result
    if isinstance(obj, list | tuple | range) or type(obj) in SCALAR_RANK:
        if copy is False:
            raise ValueError(f"asarray(copy=False) cannot share a {type(obj).__name__}'s memory.")
        return backend.to_device(_from_python(obj, dtype), device)
    if copy is False:
        shared = _shared(np.asarray(obj, copy=False))
        return asarray(shared, dtype=dtype, device=device, copy=False)
    if hasattr(obj, "__tf_tensor__") or isinstance(obj, tf.IndexedSlices):
        return asarray(tf.convert_to_tensor(obj), dtype=dtype, device=device, copy=copy)
    return asarray(backend.from_numpy(np.asarray(obj)), dtype=dtype, device=device)


def _leaf_types(obj: Any) -> set[type]:
    if not isinstance(obj, list | tuple | range):
        return {type(obj)}
    found = set(map(type, obj))
    return found if found <= SCALAR_RANK.keys() else set().union(*map(_leaf_types, obj))


def _from_python(obj: Any, dtype: DType | None) -> Native:
    found = _leaf_types(obj)
    if any(issubclass(kind, backend.array_types) for kind in found):
        numbers = [item for item in obj if type(item) in SCALAR_RANK]
        items = [item if type(item) in SCALAR_RANK else asarray(item, dtype=dtype) for item in obj]
        return backend.xp.stack(_creation.promote(*items) if numbers else items)
    if dtype is None and found <= SCALAR_RANK.keys():
        dtype = dtypes.default(max(found, key=SCALAR_RANK.__getitem__, default=float))
    if dtype is None or not found <= SCALAR_RANK.keys():
        return asarray(np.asarray(obj), dtype=dtype)
    return constant(obj, _checked(dtype))


def _can_share(host: Any) -> bool:
    flags = host.flags
    is_plain = flags.c_contiguous and flags.writeable and host.dtype.isnative
    return is_plain and host.size > 0 and host.ctypes.data % _ALIGNMENT == 0


def _shared(host: Any) -> Native:
    if not _can_share(host):
        raise ValueError(
            f"A tensor can share only writeable, contiguous memory aligned to {_ALIGNMENT} bytes."
        )
    return tf.experimental.dlpack.from_dlpack(host.__dlpack__())


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack."""
    if backend.owns(x):  # no export is needed, and a traced tensor has none
        return asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"{type(x).__name__} has no attribute '__dlpack__'.")
    if x.__dlpack_device__()[0] != DLPACK_CPU:
        result = tf.experimental.dlpack.from_dlpack(x.__dlpack__())
        result = ops.DeepCopy(x=result) if copy else result
    else:  # NumPy shows the layout, which TensorFlow does not check
        host = np.from_dlpack(x)
        shares = copy is False or (copy is None and _can_share(host))
        result = _shared(host) if shares else backend.from_numpy(host)
    return asarray(result, device=device, copy=False if copy is False else None)


def full(
    shape: int | Shape,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Native:
    """An array filled with one value."""
    value = _creation.operand(fill_value)
    if backend.owns(value):
        value = asarray(value, dtype=dtype)
    else:
        dtype = dtypes.default(type(value)) if dtype is None else _checked(dtype)
        value = backend.scalar(value, dtype, None)
    with placed(device):
        return ops.Fill(dims=vector(new_sizes(shape)), value=value)


def full_like(
    x: Native, /, fill_value: Scalar, *, dtype: DType | None = None, device: Device | None = None
) -> Native:
    """An array shaped like `x`, filled with one value."""
    x = tensor(x)
    with tf.device(x.device):
        return full(
            sizes_of(x), fill_value, dtype=x.dtype if dtype is None else dtype, device=device
        )


def _of_shape(name: str, value: int) -> Callable[..., Native]:
    def function(
        shape: int | Shape, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        dtype = dtypes.default(float) if dtype is None else dtype
        return full(shape, value, dtype=dtype, device=device)

    return named(name, function)


def _like(name: str, value: int) -> Callable[..., Native]:
    def function(
        x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        return full_like(x, value, dtype=dtype, device=device)

    return named(name, function)


empty, empty_like = _of_shape("empty", 0), _like("empty_like", 0)
ones, ones_like = _of_shape("ones", 1), _like("ones_like", 1)
zeros, zeros_like = _of_shape("zeros", 0), _like("zeros_like", 0)
