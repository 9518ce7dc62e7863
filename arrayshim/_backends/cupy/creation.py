"""Creation and casting. `_devices` has already made `device=` the current device."""

from __future__ import annotations

from typing import Any

import array_api_compat.cupy as compat
import cupy as cp
import numpy as np

from ..._core.types import DLPACK_CPU, Device, DType, Native
from ..._formulas.creation import Creation
from .backend import backend, dtypes

_creation = Creation(backend)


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
    if stop is None and step == 1 and dtype is None:
        return cp.arange(start)
    # CuPy works out the length in float64, and refuses a negative step for an unsigned dtype.
    dtype = None if dtype is None else np.dtype(dtype)
    return _creation.arange_from_count(compat.arange, start, stop, step, dtype, device)


def asarray(
    obj: object,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
    **kwargs: Any,
) -> Native:
    """Convert to an array, copying only if needed or asked."""
    is_on_gpu = hasattr(obj, "__cuda_array_interface__")
    if copy is False:
        shared = cp.asarray(obj) if is_on_gpu and not isinstance(obj, cp.ndarray) else obj
        result = cp.asarray(shared, dtype, **kwargs) if is_on_gpu else None
        if result is not shared:
            raise ValueError("asarray() cannot make this array without a copy.")
        return result
    is_number = isinstance(obj, float | complex | np.generic)
    if is_number or (isinstance(obj, np.ndarray) and obj.ndim == 0):
        # CuPy stores a 0-d value with `fill`, which clears the memory for -0.0 as for 0.0.
        return cp.asarray(np.asarray(obj, dtype).reshape(1), **kwargs).reshape(())
    return cp.array(obj, dtype, copy=copy, **kwargs)


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    moved = x if device is None else cp.asarray(x)
    return moved.astype(dtype, copy=copy and moved is x)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack."""
    # CuPy's own refuses `device=` and host memory, and its exporter refuses copy=True.
    if x.__dlpack_device__()[0] == DLPACK_CPU:
        return asarray(np.from_dlpack(x), copy=copy)
    return backend.xp.asarray(cp.from_dlpack(x), device=device, copy=copy)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    endpoint: bool = True,
    **kwargs: Any,
) -> Native:
    """A number of evenly spaced values."""
    if not isinstance(start, complex) and not isinstance(stop, complex):
        return cp.linspace(start, stop, num, endpoint, dtype=dtype, **kwargs)
    # CuPy converts the ends with float().
    real = cp.linspace(start.real, stop.real, num, endpoint)
    result = backend.complex(real, cp.linspace(start.imag, stop.imag, num, endpoint))
    return result.astype(dtypes.default(complex) if dtype is None else dtype, copy=False)
