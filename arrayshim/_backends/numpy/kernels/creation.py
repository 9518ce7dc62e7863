"""Creation and casting."""

from __future__ import annotations

from math import ceil
from typing import Any

import numpy as np

from ...._core.foreign import require_convertible
from ...._core.lattice import INTEGER_RANGE
from ...._core.types import Device, DType, Native
from ..backend import backend, checked, declare, require_cpu
from .summation import SLAB_SIZE

_FLOATS = backend.dtypes.among("float32", "float64")
_DOUBLE = backend.dtypes.among("float64") | {None}
# By dtype, the bounds within which NumPy's `arange` of integers is exact.
_BOUNDS = {"float32": (-(2**23), 2**23), "float64": (-(2**31), 2**31)} | {
    name: (max(low, -(2**31)), min(high, 2**31)) for name, (low, high) in INTEGER_RANGE.items()
}
_EXACT = {dtype: _BOUNDS[name] for dtype, name in backend.dtypes.names.items() if name in _BOUNDS}
_EXACT[None] = _BOUNDS["int64"]
_PYTHON_REALS = frozenset([int, float])
_NUMBERS = frozenset([int, float, *[np.dtype(code).type for code in "bhilBHILfd"]])
_arange = np.arange  # NumPy's module `__getattr__` makes each look-up slow
_PLAIN = _NUMBERS | {np.ndarray, bool, complex}

declare.native(np, "empty empty_like eye full full_like linspace meshgrid ones ones_like")
declare.native(np, "tril triu zeros zeros_like")
declare.native(np, "result_type")  # it agrees with the lattice, and is written in C
declare.kernels(_count=lambda length, dtype, device: np.arange(length, dtype=dtype))


def _spaced(first: float, last: float, step: float, dtype: DType | None) -> Native:
    """NumPy's step is the difference between its first two values, which are rounded."""
    if dtype in _DOUBLE and (start := float(first)) + step - start == step:
        return _arange(first, last, step, dtype)
    result = np.empty(length := ceil((last - first) / step), dtype)
    for begin in range(0, length, SLAB_SIZE):
        values = _arange(float(begin), min(begin + SLAB_SIZE, length))
        values *= step
        values += first
        result[begin : begin + SLAB_SIZE] = values
    return result


@declare.override
def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    is_plain = device is None and not kwargs
    first, last = (0, start) if stop is None else (start, stop)
    if is_plain and type(first) is type(last) is type(step) is int:
        low, high = _EXACT.get(dtype, (0, -1))
        if step and low <= first <= high and low <= last <= high:
            return _arange(first, last, step, dtype)
    elif kwargs or not (kinds := {type(first), type(last), type(step)}) <= _NUMBERS:  # as dates
        return _arange(first, last, step, dtype=dtype, device=device, **kwargs)
    elif is_plain and step and kinds <= _PYTHON_REALS:
        is_float = dtype is None or dtype in _FLOATS
        if is_float and 0 < (last - first) / step < 2**31:
            return _spaced(first, last, step, dtype)
    # NumPy wraps integers, works out their count in float64, and lets rounded steps add up.
    if dtype is not None and (dtype := np.dtype(dtype)) not in backend.dtypes.names:
        return _arange(first, last, step, dtype, device=device)
    return checked.arange(first, last, step, dtype=dtype, device=device)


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
    if type(obj) not in _PLAIN:
        if isinstance(obj, np.ndarray) and np.ma.is_masked(obj):
            require_cpu(device)
            return np.array(obj, dtype, copy=copy, **{**kwargs, "subok": True})
        require_convertible(obj, "asarray")
    if device is None and copy is None and not kwargs:
        return np.asarray(obj, dtype)
    require_cpu(device)
    return np.array(obj, dtype, copy=copy, **kwargs)


declare.kernels(
    _astype=lambda x, dtype: x.astype(dtype),
    _from_dlpack=lambda x, copy: np.from_dlpack(x, copy=copy),
)
