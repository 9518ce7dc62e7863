"""Creation and casting. Functions that make a new shape also take Dask's `chunks=`."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ..._core.dispatch import is_wrapped
from ..._core.lattice import SCALAR_RANK
from ..._core.naming import named
from ..._core.shapes import as_shape
from ..._core.types import Device, DType, Native, Scalar
from ..._formulas.creation import Creation
from ..numpy.namespace import xp as eager
from .backend import as_dask, backend, dtypes, require_cpu
from .blocks import blockwise, elementwise, positions
from .chunks import automatic, shape_of, task_name

_xp, _creation = backend.xp, Creation(backend)


def _count(length: int, *, dtype: DType, device: Device | None = None, **kwargs: Any) -> Native:
    require_cpu(device)
    chunks = automatic((length,), dtype, kwargs.pop("chunks", "auto"))
    return da.arange(length, dtype=dtype, chunks=chunks, **kwargs)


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
    # Dask works out each block's length in floating point, and can get it wrong.
    if any(map(backend.owns, (start, stop, step))):
        raise TypeError("arange() needs Python scalars. Compute an array's value with int().")
    count = functools.partial(_count, **kwargs)
    dtype = None if dtype is None else np.dtype(dtype)
    return _creation.arange_from_count(count, start, stop, step, dtype, device)


def _unwrapped(obj: Any) -> Any:
    return obj._native if is_wrapped(obj) and backend.owns(obj._native) else obj


def _holds_dask(obj: Any) -> bool:
    if isinstance(obj, list | tuple):
        return not set(map(type, obj)) <= set(SCALAR_RANK) and any(map(_holds_dask, obj))
    return backend.owns(_unwrapped(obj))


def asarray(
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
    **kwargs: Any,
) -> Native:
    """Convert to an array. Data from outside Dask is always copied."""
    require_cpu(device)
    obj = _unwrapped(obj)
    if isinstance(obj, da.Array):
        dtype = obj.dtype if dtype is None else dtype
        if copy is False and obj.dtype != dtype:
            raise ValueError("asarray() cannot change the dtype without a copy.")
        return astype(obj, dtype, copy=bool(copy))
    if copy is False:
        raise ValueError(f"asarray() cannot put {type(obj).__name__} into Dask without a copy.")
    if _holds_dask(obj):  # NumPy would compute each one
        return _xp.stack([asarray(item, dtype=dtype) for item in obj])
    host = np.asarray(obj, dtype)
    chunks = automatic(host.shape, host.dtype, kwargs.pop("chunks", "auto"))
    return da.from_array(host, chunks=chunks, **kwargs)  # which copies


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    require_cpu(device)
    x, dtype = as_dask(x), np.dtype(dtype)
    if x.dtype == dtype:
        return x.copy() if copy else x
    return elementwise(operator.methodcaller("astype", dtype), x, dtype=dtype, name="astype")


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack."""
    require_cpu(device)
    if not backend.owns(_unwrapped(x)):
        x = eager.from_dlpack(x, device=device)
    return asarray(x, copy=copy)


def full(
    shape: int | tuple[int, ...],
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """An array filled with one value."""
    require_cpu(device)
    shape = as_shape(shape)
    if backend.owns(fill_value):
        return _xp.broadcast_to(asarray(fill_value, dtype=dtype), shape)
    value = np.asarray(fill_value, dtype)
    chunks = automatic(shape, value.dtype, kwargs.pop("chunks", "auto"))
    kwargs.setdefault("name", task_name("full", value, chunks))
    return da.full(shape, value[()], dtype=value.dtype, chunks=chunks, **kwargs)


def _filled_like(block: Any, value: Any) -> Any:
    return np.full(block.shape, value)


def full_like(
    x: Native,
    /,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """An array with the shape and chunks of `x`, filled with one value."""
    require_cpu(device)
    x = as_dask(x)
    dtype = x.dtype if dtype is None else dtype
    if (shape := kwargs.pop("shape", None)) is not None:
        return full(shape, fill_value, dtype=dtype, **kwargs)
    if None not in shape_of(x):
        return full(x.shape, fill_value, dtype=dtype, **{"chunks": x.chunks, **kwargs})
    return elementwise(_filled_like, x, asarray(fill_value, dtype=dtype), dtype=dtype)


def _constant(name: str, value: int) -> Callable[..., Native]:
    def function(
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        **kwargs: Any,
    ) -> Native:
        dtype = dtypes.default(float) if dtype is None else dtype
        return full(shape, value, dtype=dtype, device=device, **kwargs)

    return named(name, function)


def _constant_like(name: str, value: int) -> Callable[..., Native]:
    def function(
        x: Native, /, *, dtype: DType | None = None, device: Device | None = None, **kwargs: Any
    ) -> Native:
        return full_like(x, value, dtype=dtype, device=device, **kwargs)

    return named(name, function)


empty, empty_like = _constant("empty", 0), _constant_like("empty_like", 0)
ones, ones_like = _constant("ones", 1), _constant_like("ones_like", 1)
zeros, zeros_like = _constant("zeros", 0), _constant_like("zeros_like", 0)


def _with_indices(kernel: Callable[..., Any], x: Native, k: int) -> Native:
    """Call `kernel(k, block, rows, columns)` on each block of a stack of matrices."""
    if x.ndim < 2:
        raise ValueError(f"Expected at least 2 dimensions, not {x.ndim}.")
    indices = [(positions(x, axis), [axis]) for axis in (x.ndim - 2, x.ndim - 1)]
    kernel, labels = functools.partial(kernel, operator.index(k)), range(x.ndim)
    return blockwise(kernel, labels, (x, labels), *indices, dtype=x.dtype)


def _eye(k: int, block: Any, rows: Any, columns: Any) -> Any:
    return (columns - rows[:, None] == k).astype(block.dtype)


def _tril(k: int, block: Any, rows: Any, columns: Any) -> Any:
    return np.where(columns - rows[:, None] <= k, block, np.zeros((), block.dtype))


def _triu(k: int, block: Any, rows: Any, columns: Any) -> Any:
    return np.where(columns - rows[:, None] >= k, block, np.zeros((), block.dtype))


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
    shape = (n_rows, n_rows if n_cols is None else n_cols)
    return _with_indices(_eye, zeros(shape, dtype=dtype, device=device, **kwargs), k)


def tril(x: Native, /, k: int = 0) -> Native:
    """Zero the elements above the k-th diagonal."""
    return _with_indices(_tril, as_dask(x), k)


def triu(x: Native, /, k: int = 0) -> Native:
    """Zero the elements below the k-th diagonal."""
    return _with_indices(_triu, as_dask(x), k)


def _linspace(steps: int, dtype: DType, start: Any, stop: Any, index: Any) -> Any:
    """One block, whose `index` ascends."""
    values = index * ((stop - start) / steps)
    values += start
    values[-1:][index[-1:] == steps] = stop
    values[:1][index[:1] == 0] = start
    return (np.floor(values) if dtype in dtypes.integral else values).astype(dtype, copy=False)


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
    """`num` evenly spaced values."""
    # Dask's own lacks complex values, and its rounding errors grow from block to block.
    ends = [as_dask(_creation.operand(end) * 1.0) for end in (start, stop)]
    if any(end.ndim for end in ends):
        raise ValueError("linspace() needs one start and one stop, not arrays of them.")
    dtype = dtypes.result_type(*ends) if dtype is None else np.dtype(dtype)
    index = _count(as_shape(num)[0], dtype=np.int64, device=device, **kwargs)
    kernel = functools.partial(_linspace, max(num - bool(endpoint), 1), dtype)
    return elementwise(kernel, *ends, index, dtype=dtype)


def meshgrid(*arrays: Native, indexing: str = "xy", sparse: bool = False) -> tuple[Native, ...]:
    """Coordinate grids from coordinate vectors."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid() needs indexing 'xy' or 'ij', not {indexing!r}.")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    lines = [
        _xp.expand_dims(_xp.reshape(x, (-1,)), tuple([a for a in axes if a != axis]))
        for x, axis in zip(arrays, axes, strict=True)
    ]
    return tuple(lines) if sparse else _xp.broadcast_arrays(*lines)
