"""Creation and casting."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf

from ...._core.types import DLPACK_CPU, Device, DType, Native, Size
from ..backend import backend, declare, dtypes, portable, xp
from ..support.gradients import copied
from ..support.shape import sizes_of, vector
from ..support.tensors import constant, ops, require

_ALIGNMENT = 64  # TensorFlow aborts on memory that is aligned to less


@declare.kernel
def _count(length: Size, dtype: DType, device: Device | None) -> Native:
    start, limit, delta = [tf.constant(n, dtype) for n in (0, length, 1)]
    return ops.Range(start=start, limit=limit, delta=delta)


@declare.kernel
def _arange_of_arrays(
    start: Any, stop: Any, step: Any, dtype: DType | None, device: Device | None
) -> Native:
    """`tf.range` has no gradient, counts in single precision, and refuses to be empty."""
    common = dtypes.result_type(start, stop, step)
    is_whole = common in dtypes.integral
    if dtype is None and is_whole:
        dtype = dtypes.default(int)
    elif dtype is None:  # eagerly, as if no tape had kept the arrays from becoming numbers
        dtype = dtypes.default(float) if tf.executing_eagerly() else common
    wide = tf.int64 if is_whole else tf.float64
    is_count = type(start) is type(step) is int and (start, step) == (0, 1) and is_whole
    start, stop, step = [xp.asarray(x, dtype=wide) for x in (start, stop, step)]
    if is_count:
        values = ops.Range(start=start, limit=xp.maximum(stop, 0), delta=step)
    else:
        error: Exception = ValueError("arange() needs a step other than 0.")
        step = require(xp.not_equal(step, 0), error, step)
        length = xp.negative(xp.floor_divide(start - stop, step))
        error = ValueError("arange() has no finite length.")
        length = require(xp.less(length, 2**62), error, length)
        steps = tf.range(xp.astype(xp.maximum(length, 0), tf.int64))
        values = portable.cast(steps, wide) * step + start
    if dtype in dtypes.integral and dtype != wide:
        limits = dtypes.iinfo(dtype)
        fits = xp.greater(values, limits.min - 1) & xp.less(values, limits.max + 1)
        values = require(fits, OverflowError(f"arange() leaves the range of {dtype.name}."), values)
    return portable.cast(values, dtype)


@declare.kernel
def _full(sizes: tuple[Size, ...], value: Any, dtype: DType, device: Device | None) -> Native:
    value = value if backend.owns(value) else backend.scalar(value, dtype, None)
    return ops.Fill(dims=vector(sizes), value=value)


@declare.kernel
def _full_like(x: Native, value: Any, dtype: DType, device: Device | None) -> Native:
    with tf.device(x.device):  # in a graph, it may name a device only in part
        return xp.full(sizes_of(x), value, dtype=dtype, device=device)


@declare.kernel
def _astype(x: Native, dtype: DType) -> Native:
    if x.dtype == dtype:
        return copied(x)
    if x.dtype in dtypes.complex:
        if dtype == tf.bool:  # Cast looks at the real part only
            return ops.NotEqual(x=x, y=constant(0, x.dtype))
        return tf.cast(x, dtype)  # warns if it drops the imaginary part
    if dtype in dtypes.complex:  # the gradient of Cast would give that warning
        real = portable.cast(x, dtypes.real_of(dtype))
        return backend.complex(real, constant(0, real.dtype))
    return ops.Cast(x=x, DstT=dtype)


@declare.kernel
def _from_numbers(obj: Any, dtype: DType, device: Device | None) -> Native:
    return backend.to_device(constant(obj, dtype), device)


@declare.kernel
def _from_foreign(obj: Any, dtype: DType | None, copy: bool | None) -> Native:
    if copy is False:
        return _shared(np.asarray(obj, copy=False))
    if hasattr(obj, "__tf_tensor__") or isinstance(obj, tf.IndexedSlices):
        return tf.convert_to_tensor(obj)
    return backend.from_numpy(np.asarray(obj))


def _can_share(host: Any) -> bool:
    flags = host.flags
    is_plain = flags.c_contiguous and flags.writeable and host.dtype.isnative
    if not (is_plain and host.size > 0 and host.ctypes.data % _ALIGNMENT == 0):
        return False
    return host.dtype != bool or host.view(np.uint8).max() <= 1


def _shared(host: Any) -> Native:
    if not _can_share(host):
        raise ValueError(
            f"A tensor can share only writeable, contiguous memory aligned to {_ALIGNMENT} bytes, "
            "in which True is 1."
        )
    return tf.experimental.dlpack.from_dlpack(host.__dlpack__())


@declare.kernel
def _from_dlpack(x: Any, copy: bool | None) -> Native:
    if x.__dlpack_device__()[0] != DLPACK_CPU:
        result = tf.experimental.dlpack.from_dlpack(x.__dlpack__())
        return ops.DeepCopy(x=result) if copy else result
    host = np.from_dlpack(x)  # NumPy shows the layout, which TensorFlow does not check
    shares = copy is False or (copy is None and _can_share(host))
    return _shared(host) if shares else backend.from_numpy(host)
