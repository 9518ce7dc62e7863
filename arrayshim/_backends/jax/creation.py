"""Creation and casting.

XLA aborts the process on an impossible size, so sizes are checked first. Results are never
weakly typed, since such an array would not promote by its dtype.
"""

from __future__ import annotations

import array
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..._core.lattice import SCALAR_RANK
from ..._core.naming import named
from ..._core.shapes import arange_length, require_possible
from ..._core.types import DLPACK_CPU, Device, DType, Native, Scalar, Shape
from ..._formulas.creation import Creation, leaves
from .backend import backend, dtypes, on_host

_creation = Creation(backend)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: DType | None = None,
    *,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """Evenly spaced values from `start` up to `stop`."""
    is_count = stop is None and type(start) is int and type(step) is int and step == 1
    if is_count and 0 <= start < 2**31:
        return jnp.arange(start, dtype=dtype, device=device, **kwargs)
    first, last, step = (0, start, step) if stop is None else (start, stop, step)
    step = 1 if step is None else step
    if all(isinstance(n, int | float | np.integer | np.floating) for n in (first, last, step)):
        arange_length(first, last, step)
        if max(abs(first), abs(last), abs(step)) >= 2**31 and not kwargs:
            return _creation.arange_from_count(jnp.arange, first, last, step, dtype, device)
    if stop is None and step == 1:
        return jnp.arange(start, dtype=dtype, device=device, **kwargs)
    return jnp.arange(first, last, step, dtype=dtype, device=device, **kwargs)


def _require_fit(host: Any, dtype: DType | None) -> None:
    """With x64 off, JAX wraps 64-bit integers to 32 bits without a warning."""
    name = dtypes.names.get(host.dtype if dtype is None else dtype)
    if name is not None and dtypes.held(name) != name and host.dtype.kind in "iu" and host.size:
        for extreme in (host.min(), host.max()):
            dtypes.require_fit(int(extreme), dtypes.by_name[dtypes.held(name)])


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
    """Convert to an array, copying only if needed or asked."""
    if isinstance(obj, jax.Array):
        if dtype is None and device is None and not copy and not kwargs:
            return obj
        moved = device is not None and backend.device(obj) not in (None, device)
        if copy is False and (moved or (dtype is not None and dtype != obj.dtype)):
            raise ValueError("asarray(copy=False) cannot change an array's dtype or device.")
    elif type(obj) in SCALAR_RANK:
        if copy is not False:
            dtype = dtypes.default(type(obj)) if dtype is None else dtype
            obj = on_host(obj, dtype)
    elif isinstance(obj, list | tuple):
        for leaf in leaves(obj):
            if isinstance(leaf, np.ndarray):
                _require_fit(leaf, dtype)
    elif hasattr(obj, "__array__") or isinstance(obj, memoryview | array.array):
        obj = np.asarray(obj)
        _require_fit(obj, dtype)
    if copy is False and not isinstance(obj, jax.Array | np.ndarray):
        raise ValueError(f"asarray(copy=False) cannot share a {type(obj).__name__}'s memory.")
    result = jnp.asarray(obj, dtype, order, device=device, copy=copy, **kwargs)
    return result if isinstance(obj, jax.Array) else _strong(result)


def _strong(x: Native) -> Native:
    return jax.lax.convert_element_type(x, x.dtype) if x.weak_type else x


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack."""
    if isinstance(x, jax.Array):  # no export is needed, and a tracer has none
        return asarray(x, device=device, copy=copy)
    host = _host_view(x) if x.__dlpack_device__()[0] == DLPACK_CPU else None
    if host is not None:
        _require_fit(host, None)
        if copy is not False:  # JAX takes neither read-only nor strided memory
            return asarray(host, device=device, copy=True)
    return jnp.from_dlpack(x, device=device, copy=copy)


def _host_view(x: Any) -> Any:
    try:
        return np.from_dlpack(x)
    except RuntimeError:  # NumPy has no bfloat16 of its own
        return None


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    if x.dtype != dtype:  # the cast makes a new array anyway
        return jnp.astype(x, dtype, device=device)
    if not copy and device is None and not getattr(x, "weak_type", True):
        return x
    return jnp.astype(x, dtype, copy=copy, device=device)


def _of_shape(name: str) -> Callable[..., Native]:
    own = getattr(jnp, name)

    def function(
        shape: int | Shape,
        dtype: DType | None = None,
        *,
        device: Device | None = None,
        **kwargs: Any,
    ) -> Native:
        require_possible(shape)
        return own(shape, dtype, device=device, **kwargs)

    return named(name, function)


empty = _of_shape("empty")
ones = _of_shape("ones")
zeros = _of_shape("zeros")


def full(
    shape: int | Shape,
    fill_value: Scalar,
    dtype: DType | None = None,
    *,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """An array filled with one value."""
    require_possible(shape)
    if type(fill_value) in SCALAR_RANK:
        dtype = dtypes.default(type(fill_value)) if dtype is None else dtype
        fill_value = on_host(fill_value, dtype)
    elif isinstance(fill_value, np.generic | np.ndarray):
        _require_fit(fill_value, dtype)
    return jnp.full(shape, fill_value, dtype, device=device, **kwargs)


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
    """An array shaped like `x`, filled with one value."""
    dtype = x.dtype if dtype is None else dtype
    if type(fill_value) in SCALAR_RANK:
        fill_value = on_host(fill_value, dtype)
    return jnp.full_like(x, fill_value, dtype, shape, device=device, **kwargs)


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
    """A matrix with ones on the k-th diagonal."""
    n_cols = M if n_cols is None else n_cols
    require_possible((n_rows, n_rows if n_cols is None else n_cols))
    return jnp.eye(n_rows, n_cols, k, dtype, device=device)


def linspace(
    start: Scalar,
    stop: Scalar,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DType | None = None,
    axis: int = 0,
    *,
    device: Device | None = None,
) -> Native:
    """`num` evenly spaced values from `start` to `stop`."""
    require_possible(num)
    if type(start) is int or type(stop) is int:  # JAX takes none beyond its default dtype
        start, stop = [float(n) if type(n) is int else n for n in (start, stop)]
    return jnp.linspace(start, stop, num, endpoint, retstep, dtype, axis, device=device)


def meshgrid(*arrays: Native, indexing: str = "xy", **kwargs: Any) -> tuple[Native, ...]:
    """Coordinate grids from coordinate vectors."""
    if not kwargs.get("sparse"):
        require_possible([x.size for x in arrays])
    return tuple(jnp.meshgrid(*arrays, indexing=indexing, **kwargs))
