"""Creation and casting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._core.lattice import RANK, SCALAR_RANK
from ...._core.types import DLPACK_CPU, Device, DType, Native, Shape
from ..backend import backend, declare, dtypes, portable
from ..support.tracing import is_shapeless

_xp = backend.xp
_from_host = declare.default("_from_foreign")


@declare.kernel
def _astype(x: Native, dtype: DType) -> Native:
    # MLX would pass a gradient through the rounding to an integer.
    return mx.astype(x if dtype in dtypes.inexact else mx.stop_gradient(x), dtype)


def _mapped(function: Callable[[Any], Any], obj: Any) -> Any:
    if isinstance(obj, (list, tuple, range)):
        return [_mapped(function, item) for item in obj]
    return function(obj)


def _holds_only(kind: type, items: Any) -> bool:
    kinds = set(map(type, items))
    return kinds == {kind} or (kinds <= {list, tuple} and all(_holds_only(kind, x) for x in items))


@declare.kernel
def _from_numbers(obj: Any, dtype: DType, device: Device | None) -> Native:
    if type(obj) in SCALAR_RANK:
        return backend.scalar(obj, dtype)
    if dtype == mx.uint64:  # MLX reads Python integers as int64
        signed = _mapped(lambda n: (int(n) + 2**63) % 2**64 - 2**63, obj)
        return mx.array(signed, mx.int64).astype(dtype)
    # MLX takes numbers of another kind through float32, or refuses them.
    kind = list(SCALAR_RANK)[RANK[dtypes.names[dtype]]]
    return mx.array(obj if _holds_only(kind, obj) else _mapped(kind, obj), dtype)


@declare.kernel
def _from_foreign(obj: Any, dtype: DType | None, copy: bool | None) -> Native:
    if copy is not False:
        if isinstance(obj, (list, tuple)):  # NumPy would make its Python floats float64
            items = _mapped(lambda x: x if type(x) in SCALAR_RANK else _xp.asarray(x), obj)
            return _xp.asarray(items, dtype=dtype)
        if hasattr(obj, "__dlpack__") and not hasattr(obj, "__array_interface__"):
            return _from_dlpack(obj, None)
        if isinstance(obj, (int, float, complex)) and not hasattr(obj, "dtype"):  # such as an enum
            return _xp.asarray(portable.operand(obj))
    x = _from_host(obj, dtype, copy and None)  # `from_numpy` copies anyway
    if x.dtype != mx.float64 or backend.has_float64():
        return x
    if dtype is None:  # no operation would take it
        raise TypeError("This device has no float64. Give dtype=xp.float32, or use the CPU.")
    return x.astype(dtype, stream=mx.cpu)


@declare.kernel
def _from_dlpack(x: Any, copy: bool | None) -> Native:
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


def _filled(everywhere: Native, value: Native) -> Native:
    """mx.full multiplies the gradient by the value."""
    return _xp.where(everywhere, value, mx.array(0, value.dtype))


@declare.kernel
def _full(sizes: Shape, value: Any, dtype: DType, device: Device | None) -> Native:
    if type(value) is int and value in (0, 1):  # which is faster
        return (mx.ones if value else mx.zeros)(sizes, dtype)
    if type(value) in SCALAR_RANK:
        return mx.full(sizes, backend.scalar(value, dtype), dtype)
    return _filled(mx.ones(sizes, mx.bool_), mx.broadcast_to(value, sizes) if value.ndim else value)


@declare.kernel
def _full_like(x: Native, value: Any, dtype: DType, device: Device | None) -> Native:
    # Unlike `full`, these follow the shape of `x` in a shapeless graph.
    if device is None and type(value) is int and value in (0, 1):
        return (mx.ones_like if value else mx.zeros_like)(mx.stop_gradient(x), dtype)
    with backend.placed(device):
        if isinstance(value, mx.array) and value.ndim:
            return _full(x.shape, _xp.astype(value, dtype), dtype, device)
        if not isinstance(value, mx.array):
            return mx.full_like(mx.stop_gradient(x), _xp.full((), value, dtype=dtype), dtype)
        return _filled(mx.ones_like(mx.stop_gradient(x), mx.bool_), _xp.astype(value, dtype))


def _triangle(own: Callable[..., Native], compare: Callable[..., Native]) -> Callable[..., Native]:
    def kernel(x: Native, k: int) -> Native:
        if x.size and not is_shapeless():
            return own(x, max(-x.shape[-2], min(k, x.shape[-1])))
        ones = mx.ones_like(mx.stop_gradient(x), mx.int64)
        offsets = mx.cumsum(ones, -1) - mx.cumsum(ones, -2) if x.size else ones
        return mx.where(compare(offsets, max(-(2**31), min(k, 2**31))), x, mx.array(0, x.dtype))

    return kernel


declare.kernels(_tril=_triangle(mx.tril, mx.less_equal), _triu=_triangle(mx.triu, mx.greater_equal))


@declare.kernel
def _count(length: int, dtype: DType, device: Device | None) -> Native:
    # Only for counting: MLX's `arange` adds up its steps in the result's dtype.
    if length >= 2**31:
        raise ValueError(f"An MLX array cannot have {length} elements along one axis.")
    backend.require_room((length,), dtype)
    return mx.arange(length, dtype=dtype)


@declare.kernel
def _arange_of_arrays(
    start: Any, stop: Any, step: Any, dtype: DType | None, device: Device | None
) -> Native:
    """The values give the length, and the arrays the gradient."""
    numbers: list[Any] = [x.item() if isinstance(x, mx.array) else x for x in (start, stop, step)]
    values = _xp.arange(*numbers, dtype=dtype, device=device)
    if values.dtype not in dtypes.inexact:
        return values
    line = _xp.add(start, _xp.multiply(step, mx.arange(values.size, dtype=mx.float32)))
    return portable.with_gradient_of(values, line.astype(values.dtype))
