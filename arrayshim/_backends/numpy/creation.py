"""Creation and casting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.naming import named
from ..._core.types import Device, DType, Native, Scalar, Shape
from ..._formulas.creation import Creation
from .backend import backend, require_cpu

_creation = Creation(backend)
_FLOATS = backend.dtypes.among("float32", "float64")
_EXACT = 2**52  # NumPy works out the length of an integer range in float64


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
    """Evenly spaced values from `start` up to `stop`."""
    if stop is None and type(step) is int and step == 1 and device is None and not kwargs:
        return np.arange(start, dtype=dtype)
    first, last = (0, start) if stop is None else (start, stop)
    if type(first) is type(last) is type(step) is int and not 0 < abs(last - first) < _EXACT:
        return _creation.arange_from_count(np.arange, start, stop, step, dtype, device)
    return np.arange(first, last, step, dtype=dtype, device=device, **kwargs)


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
    if device is None and copy is None and not kwargs:
        return np.asarray(obj, dtype)
    require_cpu(device)
    return np.array(obj, dtype, copy=copy, **kwargs)


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    if device is not None:
        require_cpu(device)
    if copy:
        return x.astype(dtype)
    return x if x.dtype == dtype else x.astype(dtype, copy=False)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """A matrix with ones on the k-th diagonal."""
    return np.eye(n_rows, n_cols, k, dtype, device=device, **kwargs)


def full(
    shape: int | Shape,
    fill_value: Scalar,
    dtype: DType | None = None,
    *args: Any,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """An array filled with one value."""
    if type(fill_value) is not float or dtype not in _FLOATS or args or kwargs:
        return np.full(shape, fill_value, dtype, *args, device=device, **kwargs)
    result = np.empty(shape, dtype, device=device)
    result.fill(fill_value)  # far less to set up than NumPy's own `copyto`
    return result


def _filled_like(name: str, value: int) -> Callable[..., Native]:
    own = getattr(np, name)

    def function(
        x: Native,
        /,
        dtype: DType | None = None,
        *args: Any,
        device: Device | None = None,
        **kwargs: Any,
    ) -> Native:
        if (
            type(x) is not np.ndarray
            or dtype is not None
            or x.dtype not in _FLOATS
            or args
            or kwargs
        ):
            return own(x, dtype, *args, device=device, **kwargs)
        result = np.empty_like(x, device=device)
        result.fill(value)
        return result

    return named(name, function)


ones_like = _filled_like("ones_like", 1)
zeros_like = _filled_like("zeros_like", 0)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack."""
    # NumPy gives 0-d results as scalars, which lack `__dlpack__`.
    return np.from_dlpack(
        np.asarray(x) if isinstance(x, np.generic) else x, device=device, copy=copy
    )


def meshgrid(*arrays: Native, indexing: str = "xy", **kwargs: Any) -> tuple[Native, ...]:
    """Coordinate grids from coordinate vectors."""
    return tuple(np.meshgrid(*arrays, indexing=indexing, **kwargs))
