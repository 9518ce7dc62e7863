"""Creation and casting."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import mlx.core as mx

from ..._core.lattice import RANK, SCALAR_RANK
from ..._core.naming import named
from ..._core.shapes import as_shape
from ..._core.types import DLPACK_CPU, Device, DType, Native, Scalar, Shape
from ..._formulas.creation import Creation, leaves
from ..._formulas.manipulation import Manipulation
from .backend import backend, dtypes

_creation, _manipulation = Creation(backend), Manipulation(backend)
_MEMORY = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if os.name == "posix" else 2**48

meshgrid = _manipulation.meshgrid
tril = _manipulation.tril
triu = _manipulation.triu


def affordable(shape: int | Sequence[int], dtype: DType) -> Shape:
    """A requested shape, checked, because MLX ends the process when an allocation fails."""
    shape = as_shape(shape)
    if math.prod(shape) * dtype.size > _MEMORY:
        raise MemoryError(f"An array of shape {shape} needs more memory than this machine has.")
    return shape


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    dtype = dtypes.requested(dtype)
    if device is not None:
        with backend.running_on(device):
            return astype(x, dtype, copy=copy)
    if not copy and x.dtype == dtype:
        return x
    # MLX would pass a gradient through the rounding to an integer.
    return mx.astype(x if dtype in dtypes.inexact else mx.stop_gradient(x), dtype)


def asarray(
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
) -> Native:
    """Convert to an MLX array, keeping float64. Gradients keep flowing."""
    dtype = dtypes.requested(dtype)
    if device is not None:
        with backend.running_on(device):
            return asarray(obj, dtype=dtype, copy=copy)
    if isinstance(obj, mx.array):
        if dtype is None or dtype == obj.dtype:
            return obj.astype(obj.dtype) if copy else obj
        if copy is False:
            raise ValueError("asarray(copy=False) cannot change an array's dtype.")
        return astype(obj, dtype)
    if copy is False:
        raise ValueError(f"MLX cannot share the memory of a {type(obj).__name__}.")
    if type(obj) in SCALAR_RANK or isinstance(obj, list | tuple | range):
        return _from_python(list(obj) if isinstance(obj, range) else obj, dtype)
    return asarray(_from_foreign(obj), dtype=dtype)


def _mapped(function: Callable[[Any], Any], obj: Any) -> Any:
    return [_mapped(function, x) for x in obj] if isinstance(obj, list | tuple) else function(obj)


def _from_python(obj: Any, dtype: DType | None) -> Native:
    items = leaves(obj)
    kinds = set(map(type, items))
    if not kinds <= SCALAR_RANK.keys():
        obj = _mapped(lambda x: x if type(x) in SCALAR_RANK else asarray(x), obj)
        return _stacked(obj, dtypes.result_type(*leaves(obj)) if dtype is None else dtype)
    if dtype is None:
        dtype = dtypes.default(max(kinds, key=SCALAR_RANK.__getitem__, default=float))
    if type(obj) in SCALAR_RANK:
        return backend.scalar(obj, dtype)
    # MLX takes numbers of another kind through float32, or refuses them.
    kind = list(SCALAR_RANK)[RANK[dtypes.names[dtype]]]
    if kinds != {kind}:
        obj = _mapped(kind, obj)
    if kind is int and items:  # MLX wraps them
        dtypes.require_fit(int(min(items)), dtype)
        dtypes.require_fit(int(max(items)), dtype)
        if max(items) >= 2**63:
            return mx.array(_mapped(lambda n: n - (n >> 63 << 64), obj), mx.int64).astype(dtype)
    return mx.array(obj, dtype)


def _stacked(obj: Any, dtype: DType) -> Native:
    if isinstance(obj, list) and obj:
        return mx.stack([_stacked(item, dtype) for item in obj])
    return asarray(obj, dtype=dtype)


def _from_foreign(obj: Any) -> Native:
    if hasattr(obj, "__dlpack__") and not hasattr(obj, "__array_interface__"):
        return from_dlpack(obj)
    if isinstance(obj, int | float | complex) and not hasattr(obj, "dtype"):  # such as an enum
        return asarray(_creation.operand(obj))
    import numpy

    host = numpy.asarray(obj)
    if host.dtype.kind in "OSU":
        raise TypeError(f"asarray() cannot make an MLX array from {type(obj).__name__}.")
    return backend.from_numpy(host)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack. Host memory is always copied."""
    if isinstance(x, mx.array):  # no export is needed, and a traced array has none
        return asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"{type(x).__name__} has no attribute '__dlpack__'.")
    with backend.running_on(device):
        if x.__dlpack_device__()[0] != DLPACK_CPU:
            return mx.from_dlpack(x, copy=copy)
        if copy is False:
            raise BufferError("MLX cannot take another library's host memory without a copy.")
        import numpy

        try:  # mx.from_dlpack would turn float64 into float32
            return backend.from_numpy(numpy.from_dlpack(x))
        except (BufferError, RuntimeError):  # NumPy has no bfloat16
            if "bfloat16" not in str(getattr(x, "dtype", "")):
                raise
            return mx.from_dlpack(x, copy=True)


def full(
    shape: int | Shape,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Native:
    """An array filled with one value."""
    with backend.running_on(device):
        value = asarray(fill_value, dtype=dtype)
        return mx.full(affordable(shape, value.dtype), value, value.dtype)


def full_like(
    x: Native, /, fill_value: Scalar, *, dtype: DType | None = None, device: Device | None = None
) -> Native:
    """An array shaped like `x`, filled with one value."""
    return full(x.shape, fill_value, dtype=dtypes.requested(dtype, x.dtype), device=device)


def _of_shape(name: str, own: Callable[..., Native]) -> Callable[..., Native]:
    def function(
        shape: int | Shape, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        dtype = dtypes.requested(dtype, mx.float32)
        with backend.running_on(device):
            return own(affordable(shape, dtype), dtype)

    return named(name, function)


def _like(name: str, of_shape: Callable[..., Native]) -> Callable[..., Native]:
    def function(
        x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        return of_shape(x.shape, dtype=dtypes.requested(dtype, x.dtype), device=device)

    return named(name, function)


empty = _of_shape("empty", mx.zeros)
ones = _of_shape("ones", mx.ones)
zeros = _of_shape("zeros", mx.zeros)
empty_like = _like("empty_like", empty)
ones_like = _like("ones_like", ones)
zeros_like = _like("zeros_like", zeros)


def _number(value: Any) -> Any:
    return value.item() if isinstance(value, mx.array) else value


def _count(length: int, *, dtype: DType, device: Device | None = None) -> Native:
    if length >= 2**31:
        raise ValueError(f"An MLX array cannot have {length} elements along one axis.")
    return mx.arange(*affordable(length, dtype), dtype=dtype)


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
    # MLX's own adds up the steps in the result's dtype, and counts them in float64.
    dtype = dtypes.requested(dtype)
    with backend.running_on(device):
        if stop is None and type(start) is int and step == 1 and type(step) is int and not dtype:
            return _count(max(start, 0), dtype=mx.int64)
        start, stop, step = map(_number, (start, stop, step))
        return _creation.arange_from_count(_count, start, stop, step, dtype, device)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Native:
    """A matrix with ones on the k-th diagonal."""
    dtype = dtypes.requested(dtype, mx.float32)
    shape = affordable((n_rows, n_rows if n_cols is None else n_cols), dtype)
    with backend.running_on(device):
        return _manipulation.eye(*shape, k=k, dtype=dtype)


def linspace(
    start: Scalar,
    stop: Scalar,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    endpoint: bool = True,
) -> Native:
    """`num` evenly spaced values from `start` to `stop`."""
    start, stop = map(_number, (start, stop))
    with backend.running_on(device):
        dtype = dtypes.requested(dtype)
        return _manipulation.linspace(start, stop, num, dtype=dtype, endpoint=endpoint)
