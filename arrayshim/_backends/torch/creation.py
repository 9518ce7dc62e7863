"""Creation and casting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..._core.naming import named
from ..._core.shapes import as_shape
from ..._core.types import Device, DType, Native, Scalar, Shape
from ..._formulas.creation import Creation, leaves
from .backend import FLOAT32_MAX, FULL, backend, dtypes
from .unsigned import SIGNED, on_bits

_creation = Creation(backend)
_ARANGE_DTYPES = frozenset([None, torch.int64, torch.float32, torch.float64])
_COUNT_DTYPES = _ARANGE_DTYPES | {torch.int32}
_FLOATS = FULL | {None}
_EXACT = 2**52  # PyTorch works out some lengths and values of a range in float64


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
    is_count = stop is None and type(start) is int and type(step) is int and step == 1
    if is_count and 0 <= start < 2**31 and dtype in _COUNT_DTYPES and not kwargs:
        return torch.arange(start, dtype=dtype, device=device)
    first, last = (0, start) if stop is None else (start, stop)
    # PyTorch raises for an empty range, and has no kernel for some dtypes.
    ascends = -_EXACT < first <= last < _EXACT and 0 < step < _EXACT
    if (ascends and dtype in _ARANGE_DTYPES) or kwargs:
        return torch.arange(first, last, step, dtype=dtype, device=device, **kwargs)
    first, last, step = [n.item() if isinstance(n, Tensor) else n for n in (first, last, step)]
    return _creation.arange_from_count(torch.arange, first, last, step, dtype, device)


def asarray(
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
    **kwargs: Any,
) -> Native:
    """Convert to a tensor, copying only if needed or asked. Gradients keep flowing."""
    if kwargs:
        return torch.asarray(obj, dtype=dtype, device=device, copy=copy, **kwargs)
    if isinstance(obj, Tensor):
        if dtype is None and device is None and not copy:
            return obj
        result = obj.to(dtype=dtype, device=device, copy=bool(copy))
        if copy is False and result is not obj:
            raise ValueError("asarray(copy=False) cannot change a tensor's dtype or device.")
        return result
    if isinstance(obj, (list, tuple, int, float, complex)):
        if copy is False:
            raise ValueError(f"asarray(copy=False) cannot share a {type(obj).__name__}'s memory.")
        return _from_python(obj, dtype, device)
    return _from_buffer(obj, dtype, device, copy)


def _from_python(obj: Any, dtype: DType | None, device: Device | None) -> Native:
    items = leaves(obj)
    if any(issubclass(kind, Tensor) for kind in set(map(type, items))):
        # PyTorch would read the tensors' values, and lose their gradients.
        if device is None:
            device = next(leaf for leaf in items if isinstance(leaf, Tensor)).device
        return backend.xp.stack([asarray(item, dtype=dtype, device=device) for item in obj])
    if dtype in dtypes.integral and items:  # PyTorch wraps -1 to a uint8 of 255
        dtypes.require_fit(min(items), dtype)
        dtypes.require_fit(max(items), dtype)
        if dtype in SIGNED and torch.compiler.is_compiling() and max(items) < 2**63:
            # Inductor fails on a short constant of these dtypes.
            return torch.tensor(obj, dtype=torch.int64, device=device).to(dtype)
    return torch.tensor(obj, dtype=dtype, device=device)


def _from_buffer(obj: Any, dtype: DType | None, device: Device | None, copy: bool | None) -> Native:
    """PyTorch reads a buffer's bytes as `dtype`, whatever they hold. NumPy reads its format."""
    if hasattr(obj, "__dlpack__") and not type(obj).__module__.startswith("numpy"):
        shared = from_dlpack(obj)
    else:
        import numpy

        host = numpy.asarray(obj, copy=False if copy is False else None)
        if host.dtype.kind in "OSU":
            raise TypeError(f"asarray() cannot make a tensor from {type(obj).__name__}.")
        shared = backend.from_numpy(host, may_copy=copy is not False)
    return asarray(shared, dtype=dtype, device=device, copy=copy)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    """Take an array from any library that exports DLPack."""
    if isinstance(x, Tensor):  # no export is needed, and a traced tensor has none
        return asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack__") and type(x).__name__ != "PyCapsule":
        raise AttributeError(f"{type(x).__name__} has no attribute '__dlpack__'.")
    if hasattr(x, "__array_interface__"):  # PyTorch aborts on a negative stride
        import numpy

        shared = backend.from_numpy(numpy.asarray(x), may_copy=copy is not False)
    else:
        shared = torch.from_dlpack(x)
    return asarray(shared, device=device, copy=copy)


def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    """Cast to a dtype."""
    if device is None:  # by keyword, PyTorch finds the overload sooner
        return x.to(dtype=dtype, copy=copy)
    return x.to(device=device, dtype=dtype, copy=copy)


def _of_shape(name: str) -> Callable[..., Native]:
    own = getattr(torch, name)

    def function(
        shape: int | Shape,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        **kwargs: Any,
    ) -> Native:
        if device is None and not kwargs:  # each keyword costs time in PyTorch's parser
            if type(shape) is int:
                return own(shape) if dtype is None else own(shape, dtype=dtype)
            return own(size=shape) if dtype is None else own(size=shape, dtype=dtype)
        return own(shape, dtype=dtype, device=device, **kwargs)

    return named(name, function)


empty = _of_shape("empty")
ones = _of_shape("ones")
zeros = _of_shape("zeros")


def full(
    shape: int | Shape,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """An array filled with one value."""
    is_plain = type(fill_value) is float and dtype in _FLOATS and abs(fill_value) <= FLOAT32_MAX
    if is_plain and type(shape) is tuple and device is None and not kwargs:
        return torch.full(shape, fill_value, dtype=dtype)
    if not isinstance(fill_value, Tensor):
        fill_value = _creation.operand(fill_value)
        dtype = dtypes.default(type(fill_value)) if dtype is None else dtype
        fill_value = backend.fill_value(fill_value, dtype)
    size = shape if isinstance(shape, tuple) else as_shape(shape)
    return torch.full(size, fill_value, dtype=dtype, device=device, **kwargs)


def full_like(
    x: Native,
    /,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    """An array shaped like `x`, filled with one value."""
    if not isinstance(fill_value, Tensor):
        fill_value = backend.fill_value(fill_value, x.dtype if dtype is None else dtype)
    return torch.full_like(x, fill_value, dtype=dtype, device=device, **kwargs)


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
    n_cols = n_rows if n_cols is None else n_cols
    if k == 0 and dtype not in SIGNED:
        return torch.eye(n_rows, n_cols, dtype=dtype, device=device, **kwargs)
    result = torch.zeros(n_rows, n_cols, dtype=dtype, device=device, **kwargs)
    with torch.no_grad():
        result.diagonal(max(-n_rows, min(k, n_cols))).fill_(1)
    return result


def linspace(
    start: Scalar,
    stop: Scalar,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    endpoint: bool = True,
    **kwargs: Any,
) -> Native:
    """`num` evenly spaced values from `start` to `stop`."""
    if num < 0:
        raise ValueError(f"linspace() needs a count of 0 or more, not {num}.")
    if dtype in SIGNED:
        wide = linspace(start, stop, num, dtype=torch.float64, device=device, endpoint=endpoint)
        return wide.to(dtype)
    if type(start) is int or type(stop) is int:  # PyTorch takes none beyond 64 bits
        start, stop = start * 1.0, stop * 1.0
    if not endpoint:
        return torch.linspace(start, stop, num + 1, dtype=dtype, device=device, **kwargs)[:-1]
    if dtype is None and device is None and not kwargs:
        return torch.linspace(start, stop, num)
    return torch.linspace(start, stop, num, dtype=dtype, device=device, **kwargs)


def meshgrid(*arrays: Native, indexing: str = "xy") -> tuple[Native, ...]:
    """Coordinate grids from coordinate vectors."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid() needs indexing 'xy' or 'ij', not {indexing!r}.")
    return torch.meshgrid(*arrays, indexing=indexing) if arrays else ()


def tril(x: Native, /, *, k: int = 0) -> Native:
    """Zero what lies above the k-th diagonal."""
    return on_bits(torch.tril, x, k)


def triu(x: Native, /, *, k: int = 0) -> Native:
    """Zero what lies below the k-th diagonal."""
    return on_bits(torch.triu, x, k)
