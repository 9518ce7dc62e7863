"""Creation and casting. `on_its_device` has already made `device=` the current device."""

from __future__ import annotations

from typing import Any

import array_api_compat.cupy as compat
import cupy as cp
import numpy as np

from ...._assembly.own_arguments import own_keywords
from ...._core.foreign import require_convertible
from ...._core.types import DLPACK_CPU, Device, DType, Native, Shape
from ..backend import backend, declare, dtypes

declare.native(compat, "empty empty_like eye meshgrid ones ones_like tril triu zeros zeros_like")


declare.own_arguments("full full_like", to_kernels=True)
# CuPy converts the ends with float(). Its `arange` is left to the definition too: it works out
# the length in float64, and refuses a negative step for an unsigned dtype.
declare.native(
    compat, "linspace", unless=lambda *ends, **_: any(isinstance(n, complex) for n in ends)
)


@declare.kernel
def _full(sizes: Shape, value: Any, dtype: DType, device: Device | None) -> Native:
    if type(value) is int and dtype in dtypes.inexact:  # CuPy refuses one of over 64 bits
        value = np.asarray(value, dtype)[()]
    keywords = own_keywords()
    return cp.full(keywords.pop("shape", sizes), value, dtype, **keywords)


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


@declare.kernel
def _astype(x: Native, dtype: DType) -> Native:
    with x.device:
        return x.astype(dtype)


@declare.kernel
def _from_dlpack(x: Any, copy: bool | None) -> Native:
    # CuPy's own refuses `device=` and host memory, and its exporter refuses copy=True.
    if x.__dlpack_device__()[0] == DLPACK_CPU:
        return asarray(np.from_dlpack(x), copy=copy)
    return backend.xp.asarray(cp.from_dlpack(x), copy=copy)
