"""Creation and casting. Functions that make a new shape also take Dask's `chunks=` and the like."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, Literal

import dask.array as da
import numpy as np

from ...._assembly.own_arguments import own_keywords, passing
from ...._core.dispatch import is_wrapped
from ...._core.lattice import SCALAR_RANK
from ...._core.types import Device, DType, Native, Size
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import as_array, backend, checked, declare, dtypes, portable, xp
from ..support.blocks import blockwise, elementwise, positions
from ..support.chunks import automatic, shape_of, task_name

declare.own_arguments("arange empty empty_like eye full_like ones ones_like", to_kernels=True)
declare.own_arguments("zeros zeros_like", to_kernels=True)
declare.own_arguments("tril triu", "k")

# Ranges


@declare.kernel
def _count(length: Size, dtype: DType, device: Device | None) -> Native:
    # Given other bounds, Dask rounds its way to wrong lengths for the blocks.
    keywords = own_keywords()
    chunks = automatic((length,), dtype, keywords.pop("chunks", "auto"))
    return da.arange(length, dtype=dtype, chunks=chunks, **keywords)


@declare.kernel
def _arange_of_arrays(
    start: Any, stop: Any, step: Any, dtype: DType | None, device: Device | None
) -> Native:
    raise TypeError("It needs Python scalars. Compute an array's value with int().")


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
    if dtype is None and (backend.owns(start) or backend.owns(stop)):
        dtype = dtypes.result_type(*_ends(portable.operand(start), portable.operand(stop)))
    return passing(
        kwargs, checked.linspace, start, stop, num, dtype=dtype, device=device, endpoint=endpoint
    )


def _ends(start: Any, stop: Any) -> list[Native]:
    return [as_array(end * 1.0) for end in (start, stop)]


@declare.kernel
def _linspace(
    start: Any, stop: Any, num: int, endpoint: bool, dtype: DType, device: Device | None
) -> Native:
    # Dask's own lacks complex values, and its rounding errors grow from block to block.
    kernel = functools.partial(tasks._linspace, max(num - endpoint, 1), dtype)
    return elementwise(kernel, *_ends(start, stop), _count(num, np.int64, device), dtype=dtype)


# From other objects


def _holds_dask(obj: Any) -> bool:
    if isinstance(obj, list | tuple):
        return not set(map(type, obj)) <= set(SCALAR_RANK) and any(map(_holds_dask, obj))
    return backend.owns(obj._native if is_wrapped(obj) else obj)


@declare.override
def asarray(
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
    **kwargs: Any,
) -> Native:
    if isinstance(obj, da.Array) and dtype is None and device is None and not copy:
        return obj
    holds_dask = _holds_dask(obj)
    if copy is False or (holds_dask and not isinstance(obj, list | tuple)):
        return checked.asarray(obj, dtype=dtype, device=device, copy=copy)
    backend.require_cpu(device)
    if holds_dask:  # NumPy would compute each one
        return xp.stack([asarray(item, dtype=dtype) for item in obj])
    host = np.asanyarray(eager.asarray(obj, dtype=dtype))  # which refuses a traced one
    chunks = automatic(host.shape, host.dtype, kwargs.pop("chunks", "auto"))
    return da.from_array(host, chunks=chunks, **kwargs)  # which copies


@declare.kernel
def _from_dlpack(x: Any, copy: bool | None) -> Native:
    return asarray(eager.from_dlpack(x), copy=copy)


@declare.kernel
def _astype(x: Native, dtype: DType) -> Native:
    if x.dtype == dtype:
        return x.copy()
    return elementwise(operator.methodcaller("astype", dtype), x, dtype=dtype, name="astype")


# One value throughout


@declare.override
def full(
    shape: int | tuple[int, ...],
    fill_value: Any,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    if isinstance(fill_value, np.generic):  # it brings its dtype, and need not be a number
        dtype = fill_value.dtype if dtype is None else dtype
        fill_value = fill_value if fill_value.dtype in dtypes.names else as_array(fill_value)
    return passing(kwargs, checked.full, shape, fill_value, dtype=dtype, device=device)


@declare.kernel
def _full(sizes: tuple[Size, ...], value: Any, dtype: DType, device: Device | None) -> Native:
    if backend.owns(value) and (value.ndim or not sizes):
        return xp.broadcast_to(value, sizes)
    if None in sizes:
        raise TypeError("It needs known sizes. The functions named *_like take unknown ones.")
    keywords = own_keywords()
    chunks = automatic(sizes, dtype, keywords.pop("chunks", "auto"))
    if backend.owns(value):
        return da.broadcast_to(value, sizes, chunks=chunks)
    value = np.asarray(value, dtype)
    keywords.setdefault("name", task_name("full", value, chunks))
    return da.full(sizes, value[()], dtype=value.dtype, chunks=chunks, **keywords)


@declare.kernel
def _full_like(x: Native, value: Any, dtype: DType, device: Device | None) -> Native:
    keywords = own_keywords()
    if (shape := keywords.pop("shape", None)) is not None:
        return full(shape, value, dtype=dtype, device=device, **keywords)
    if None not in shape_of(x):
        return full(x.shape, value, dtype=dtype, device=device, **{"chunks": x.chunks, **keywords})
    return elementwise(
        tasks._filled_like, x, asarray(value, dtype=dtype, device=device), dtype=dtype
    )


# Matrices and grids


def _with_indices(task: Callable[..., Any], x: Native, k: int) -> Native:
    """Call `task(k, block, rows, columns)` on each block of a stack of matrices."""
    indices = [(positions(x, axis), [axis]) for axis in (x.ndim - 2, x.ndim - 1)]
    labels = range(x.ndim)
    return blockwise(functools.partial(task, k), labels, (x, labels), *indices, dtype=x.dtype)


declare.kernels(
    _tril=functools.partial(_with_indices, tasks._tril),
    _triu=functools.partial(_with_indices, tasks._triu),
)


@declare.kernel
def _eye(rows: Size, columns: Size, k: int, dtype: DType, device: Device | None) -> Native:
    return _with_indices(tasks._eye, _full((rows, columns), 0, dtype, device), k)


@declare.override
def meshgrid(
    *arrays: Native, indexing: Literal["xy", "ij"] = "xy", sparse: bool = False
) -> tuple[Native, ...]:
    vectors = [xp.reshape(x, (-1,)) for x in arrays]
    if sparse:
        return tuple(da.meshgrid(*vectors, indexing=indexing, sparse=True))
    return checked.meshgrid(*vectors, indexing=indexing)
