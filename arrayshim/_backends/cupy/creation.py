"""Creation and casting. `on_its_device` has already made `device=` the current device."""

from __future__ import annotations

from typing import Any

import array_api_compat.cupy as compat
import cupy as cp
import numpy as np

from ..._core.foreign import require_convertible
from ..._core.types import DLPACK_CPU, Device, DType, Native, Scalar, Shape
from .backend import backend, declare, dtypes

declare.native(compat, "empty empty_like eye meshgrid ones ones_like tril triu zeros zeros_like")


def _storable(value: Any, dtype: DType | None) -> Any:
    """CuPy refuses an int of over 64 bits, even for a floating dtype."""
    if type(value) is int and dtype is not None and np.dtype(dtype).kind in "fc":
        return np.asarray(value, dtype)[()]
    return value


@declare.override
def full(
    shape: int | Shape,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    return compat.full(shape, _storable(fill_value, dtype), dtype=dtype, device=device, **kwargs)


@declare.override
def full_like(
    x: Native,
    /,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    value = _storable(fill_value, x.dtype if dtype is None else dtype)
    return compat.full_like(x, value, dtype=dtype, device=device, **kwargs)


@declare.override
def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Native:
    if stop is None and step == 1 and dtype is None:
        return cp.arange(start)
    # CuPy works out the length in float64, and refuses a negative step for an unsigned dtype.
    return declare.checked.arange(start, stop, step, dtype=dtype, device=device)


@declare.kernel
def _count(length: int, dtype: DType, device: Device | None) -> Native:
    return compat.arange(length, dtype=dtype, device=device)


@declare.override
def asarray(
    obj: object,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
    **kwargs: Any,
) -> Native:
    if not isinstance(obj, cp.ndarray):
        require_convertible(obj, "asarray")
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


@declare.override
def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    moved = x if device is None else cp.asarray(x)
    return moved.astype(dtype, copy=copy and moved is x)


@declare.kernel
def _from_dlpack(x: Any, copy: bool | None) -> Native:
    # CuPy's own refuses `device=` and host memory, and its exporter refuses copy=True.
    if x.__dlpack_device__()[0] == DLPACK_CPU:
        return asarray(np.from_dlpack(x), copy=copy)
    return backend.xp.asarray(cp.from_dlpack(x), copy=copy)


@declare.override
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
    if not isinstance(start, complex) and not isinstance(stop, complex):
        return cp.linspace(start, stop, num, endpoint, dtype=dtype, **kwargs)
    # CuPy converts the ends with float().
    real = cp.linspace(start.real, stop.real, num, endpoint)
    result = backend.complex(real, cp.linspace(start.imag, stop.imag, num, endpoint))
    return result.astype(dtypes.default(complex) if dtype is None else dtype, copy=False)
