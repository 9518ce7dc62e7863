"""Creation and casting.

XLA aborts the process on an impossible size, so sizes are checked first. Results are never
weakly typed, since such an array would not promote by its dtype.
"""

from __future__ import annotations

import array
from numbers import Real
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ...._core.foreign import require_convertible
from ...._core.lattice import SCALAR_RANK
from ...._core.shapes import arange_length, require_possible
from ...._core.structures import elements
from ...._core.types import DLPACK_CPU, Device, DType, Native, Scalar, Shape, Size
from ..backend import backend, declare, dtypes, on_host, possible, readable
from ..support.host_operands import require_held
from .signs import INT32, require_signed_fit

_HOLD_ANY_COUNT = {None, *dtypes.among("int32", "int64", "uint32", "uint64"), *dtypes.inexact}
_NUMPY_TYPES = (np.generic, np.ndarray)
_exact_arange = declare.default("_arange")

declare.native(jnp, "empty_like ones_like tril triu zeros_like")


# Ranges


@declare.override
def arange(
    start: Any,
    /,
    stop: Any = None,
    step: Any = 1,
    dtype: DType | None = None,
    *,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    step = 1 if step is None else step
    is_count = stop is None and type(step) is int and step == 1
    if is_count and type(start) is int and 0 <= start < 2**31 and dtype in _HOLD_ANY_COUNT:
        return jnp.arange(start, dtype=dtype, device=device, **kwargs)
    numbers = [n for n in (start, stop, step) if n is not None]
    if all(isinstance(n, Real) or (backend.owns(n) and backend.has_values(n)) for n in numbers):
        if dtype is None and not set(map(type, numbers)) <= SCALAR_RANK.keys():
            dtype = jnp.result_type(*numbers)  # a typed number decides, as in JAX

        def checked() -> Native:
            return declare.checked.arange(start, stop, step, dtype=dtype, device=device)

        if not kwargs:
            return checked()
        jax.eval_shape(checked)
    x = jnp.arange(start, stop, None if is_count else step, dtype, device=device, **kwargs)
    if stop is None or x.dtype not in dtypes.inexact:
        return x
    # JAX reads the values of these, which cuts their gradients.
    for number, slope in ((start, 1), (step, jnp.arange(x.size))):
        if backend.transforms.is_recording(number):
            x = x + ((number - backend.stop_gradient(number)) * slope).astype(x.dtype)
    return x


@declare.kernel
def _count(length: Size, dtype: DType, device: Device | None) -> Native:
    return jnp.arange(length, dtype=dtype, device=device)


@declare.kernel
def _arange(start: float, step: float, length: int, dtype: DType, device: Device | None) -> Native:
    if start == 0 and step == 1 and length < 2**31:
        return _count(length, dtype, device)
    if dtype in dtypes.inexact and jax.__version_info__ < (0, 10):  # 0.8 adds up a rounded step
        return _exact_arange(start, step, length, dtype, device)
    # JAX wants an end, from which it finds the length in floating point.
    stop = start + step * (length if type(start) is type(step) is int else length - 0.5)
    if max(abs(start), abs(stop), abs(step)) < 2**31 and arange_length(start, stop, step) == length:
        return jnp.arange(start, stop, step, dtype, device=device)
    return _exact_arange(start, step, length, dtype, device)


def _as_end(number: Any) -> Any:
    return float(number) if type(number) is int else number  # JAX takes none beyond int32


declare.native(jnp, "empty linspace ones zeros")
declare.convert("linspace", start=_as_end, stop=_as_end, num=possible)
declare.convert("empty ones zeros", shape=possible)


# From other objects


def _host_array(obj: Any, dtype: DType | None) -> Any:
    if type(obj) is not np.ndarray:
        require_convertible(obj, "asarray")
    host = readable(np.asarray(obj))
    require_held(backend, host, dtype)
    return host


def _is_foreign(x: Any) -> bool:
    return hasattr(x, "__array__") and not backend.owns(x)


def _source_and_dtype(obj: Any, dtype: DType | None) -> tuple[Any, DType | None]:
    """What JAX can convert without misreading it."""
    if type(obj) in SCALAR_RANK:
        dtype = dtypes.default(type(obj)) if dtype is None else dtype
        return on_host(obj, dtype), dtype
    if isinstance(obj, list | tuple):
        if not set(map(type, elements(obj))) <= SCALAR_RANK.keys():
            obj = jax.tree.map(lambda x: _host_array(x, dtype) if _is_foreign(x) else x, obj)
    elif isinstance(obj, range):
        dtype = dtypes.default(int) if dtype is None else dtype
        for end in (*obj[:1], *obj[-1:]):
            on_host(end, dtype)  # for its error
    elif hasattr(obj, "__array__") or isinstance(obj, memoryview | array.array):
        obj = _host_array(obj, dtype)
    return obj, dtype


def _shared(obj: Any, host: Any, dtype: DType | None, device: Device | None) -> Native:
    """An array in the memory of a NumPy array or a buffer. JAX would copy it in silence."""
    x, start = jax.device_put(host, device), np.asarray(obj).ctypes.data
    is_shared = not backend.has_values(x) or not x.size or x.unsafe_buffer_pointer() == start
    if not is_shared or (dtype is not None and dtypes.requested(dtype) != x.dtype):
        raise ValueError(
            "It needs a copy: JAX shares only contiguous, aligned memory, and in its own dtype."
        )
    return x


@declare.override
def asarray(
    obj: Any,
    /,
    dtype: DType | None = None,
    order: str | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
    **kwargs: Any,
) -> Native:
    if isinstance(obj, jax.Array):
        if dtype is None and device is None and not copy and not kwargs:
            return obj
        moved = device is not None and backend.device(obj) not in (None, device)
        if copy is False and (moved or (dtype is not None and dtype != obj.dtype)):
            raise ValueError("It needs a copy.")  # which JAX would make regardless
        return jnp.asarray(obj, dtype, order, device=device, copy=copy, **kwargs)
    source, dtype = _source_and_dtype(obj, dtype)
    if copy is False:
        if type(obj) in SCALAR_RANK or not isinstance(source, np.ndarray):
            return declare.checked.asarray(obj, copy=False)
        return _shared(obj, source, dtype, device)
    x = jnp.asarray(source, dtype, order, device=device, copy=copy, **kwargs)
    if dtype is None and x.dtype is INT32 and isinstance(obj, list | tuple):
        require_signed_fit(elements(obj))
    return jax.lax.convert_element_type(x, x.dtype) if x.weak_type else x


@declare.kernel
def _from_dlpack(x: Any, copy: bool | None) -> Native:
    host = _host_view(x) if x.__dlpack_device__()[0] == DLPACK_CPU else None
    if host is not None:
        require_held(backend, host)
        if copy is not False:  # JAX takes neither read-only nor strided memory
            return asarray(host, copy=True)
        if readable(host) is not host:
            raise ValueError("It needs a copy, since JAX takes True only as 1.")
    return jnp.from_dlpack(x, copy=copy)


def _host_view(x: Any) -> Any:
    try:
        return np.from_dlpack(x)
    except RuntimeError:  # NumPy has no bfloat16 of its own
        return None


@declare.override
def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    if x.dtype != dtype:  # the cast makes a new array anyway
        return jnp.astype(x, dtype, device=device)
    if not copy and device is None and not getattr(x, "weak_type", True):
        return x
    return jnp.astype(x, dtype, copy=copy, device=device)


# One value throughout


@declare.override
def full(
    shape: int | Shape,
    fill_value: Scalar,
    dtype: DType | None = None,
    *,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    require_possible(shape)
    is_on_host = type(fill_value) in SCALAR_RANK or isinstance(fill_value, _NUMPY_TYPES)
    value, dtype = _source_and_dtype(fill_value, dtype) if is_on_host else (fill_value, dtype)
    return jnp.full(shape, value, dtype, device=device, **kwargs)


@declare.override
def full_like(
    x: Native,
    /,
    fill_value: Scalar,
    dtype: DType | None = None,
    shape: Shape | None = None,
    *,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    dtype = x.dtype if dtype is None else dtype
    value = on_host(fill_value, dtype) if type(fill_value) in SCALAR_RANK else fill_value
    return jnp.full_like(x, value, dtype, shape, device=device, **kwargs)


# Matrices and grids


@declare.override
def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DType | None = None,
    *,
    device: Device | None = None,
    M: int | None = None,  # jax.numpy's name for `n_cols`
) -> Native:
    n_cols = M if n_cols is None else n_cols
    require_possible((n_rows, n_rows if n_cols is None else n_cols))
    return jnp.eye(n_rows, n_cols, k, dtype, device=device)  # `k` may be traced


@declare.override
def meshgrid(*arrays: Native, indexing: Any = "xy", **kwargs: Any) -> tuple[Native, ...]:
    if not kwargs.get("sparse"):
        require_possible([x.size for x in arrays])
    return tuple(jnp.meshgrid(*arrays, indexing=indexing, **kwargs))
