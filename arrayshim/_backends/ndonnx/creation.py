"""Creation and casting. A size may be a 0-d array, as `Backend.sizes` gives for a lazy one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import ndonnx as ndx
import numpy as np

from ..._core.naming import named
from ..._core.types import Device, DType, Native, Scalar
from ..._formulas.creation import Creation, leaves
from ..._formulas.manipulation import Manipulation
from .backend import backend, dtypes, require_device
from .graph import cast, constant, node, op, sizes
from .manipulation import broadcast_to

_creation, _manipulation = Creation(backend), Manipulation(backend)

eye = _manipulation.eye
meshgrid = _manipulation.meshgrid
tril = _manipulation.tril
triu = _manipulation.triu


def _require_dtype(dtype: DType) -> None:
    if not isinstance(dtype, ndx.DType) or dtype not in dtypes.names:
        raise TypeError(f"Expected one of the namespace's dtypes, but got {dtype!r}.")


def _from_host(function: str, obj: Any, dtype: DType | None) -> Native:
    if np.iscomplexobj(obj):
        raise backend.gap_error(function, np.asarray(obj).dtype.name)
    if dtype is None:
        host = np.asarray(obj)
        if host.dtype.name not in dtypes.by_name:
            if all(isinstance(leaf, int) for leaf in leaves(obj)):
                raise OverflowError("These integers do not fit in int64.")
            raise TypeError(f"ndonnx has no standard dtype for values of {host.dtype}.")
        return constant(host, dtypes.by_name[host.dtype.name])
    _require_dtype(dtype)
    with np.errstate(over="ignore"):
        return constant(obj, dtype)


def asarray(
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
) -> Native:
    """Convert to an array, copying only if needed or asked."""
    require_device(device)
    is_ready = backend.owns(obj) and (dtype is None or dtype == obj.dtype)
    if copy is False and not is_ready:
        raise ValueError("asarray() cannot make this array without a copy.")
    if backend.owns(obj):
        return astype(obj, obj.dtype if dtype is None else dtype, copy=bool(copy))
    if isinstance(obj, list | tuple) and any(map(backend.owns, leaves(obj))):
        dtype = dtypes.result_type(*leaves(obj)) if dtype is None else dtype
        return backend.xp.stack([asarray(item, dtype=dtype) for item in obj])
    return _from_host("asarray", obj, dtype)


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    require_device(device)
    _require_dtype(dtype)
    return x.copy() if copy and x.dtype == dtype else cast(x, dtype)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack. It becomes a constant of the graph."""
    if backend.owns(x):
        return asarray(x, device=device, copy=copy)
    require_device(device)
    host = np.from_dlpack(x)
    if copy is False:
        raise ValueError("from_dlpack() cannot put values into a graph without a copy.")
    return _from_host("from_dlpack", host, None)


def _count(length: int | Native, *, dtype: DType, device: Device | None) -> Native:
    limit = cast(length, ndx.int64) if backend.owns(length) else constant(length)
    return cast(node(op.range, constant(0), limit, constant(1)), dtype)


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
    require_device(device)
    if stop is None and step == 1 and backend.owns(start):
        return _count(start, dtype=dtype or ndx.int64, device=device)
    return _creation.arange_from_count(_count, start, stop, step, dtype, device)


def full(
    shape: int | Sequence[int],
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Native:
    """An array that has one value throughout."""
    require_device(device)
    value = _from_host("full", fill_value, dtype)
    return broadcast_to(value, tuple(shape) if isinstance(shape, Sequence) else (shape,))


def full_like(
    x: Native, /, fill_value: Scalar, *, dtype: DType | None = None, device: Device | None = None
) -> Native:
    """An array of the shape of `x` that has one value throughout."""
    return full(sizes(x), fill_value, dtype=dtype or x.dtype, device=device)


def _filled(name: str, value: float) -> Any:
    def function(
        shape: int | Sequence[int], *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        return full(shape, value, dtype=dtype, device=device)

    return named(name, function)


def _filled_like(name: str, value: float) -> Any:
    def function(
        x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        return full_like(x, value, dtype=dtype, device=device)

    return named(name, function)


empty, empty_like = _filled("empty", 0.0), _filled_like("empty_like", 0.0)
ones, ones_like = _filled("ones", 1.0), _filled_like("ones_like", 1.0)
zeros, zeros_like = _filled("zeros", 0.0), _filled_like("zeros_like", 0.0)


def linspace(
    start: float,
    stop: float,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    endpoint: bool = True,
) -> Native:
    """`num` evenly spaced values from `start` to `stop`."""
    if isinstance(start, complex) or isinstance(stop, complex):
        raise backend.gap_error("linspace", "complex128")
    return _manipulation.linspace(start, stop, num, dtype=dtype, device=device, endpoint=endpoint)
