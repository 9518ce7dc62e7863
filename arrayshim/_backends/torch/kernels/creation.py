"""Creation and casting."""

from __future__ import annotations

import array
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling
from torch.utils.dlpack import DLDeviceType

from ...._core.libraries import imported
from ...._core.shapes import arange_length
from ...._core.structures import elements, map_structure
from ...._core.types import Device, DType, Native, Size
from ..backend import backend, checked, declare, dtypes
from ..private import is_compiling
from ..support.unsigned import SIGNED, on_bits
from . import dlpack
from .keywords import Function, take_keywords

_ALLOCATION = ("layout", "memory_format", "pin_memory", "requires_grad")

declare.native(torch, "empty_like ones_like zeros_like")


def _allocating(name: str) -> Function:
    """The function as defined, with PyTorch's keywords for a new tensor."""

    def own(*args: Any, **kwargs: Any) -> Native:
        options = {key: kwargs.pop(key) for key in _ALLOCATION if key in kwargs}
        values = getattr(checked, name)(*args, **kwargs)
        with torch.no_grad():
            return torch.empty_like(values, **options).copy_(values)

    return own


for _name in ("arange", "empty", "eye", "full", "full_like", "linspace", "ones", "zeros"):
    take_keywords(_name, own=_allocating(_name))
take_keywords("tril triu")
_default_linspace = declare.default("_linspace")

# Ranges


@declare.kernel
def _count(length: Size, dtype: DType, device: Device | None) -> Native:
    return torch.arange(length, dtype=dtype, device=device)


def _widest(device: Device | None) -> DType:
    return torch.float64 if "float64" in backend.dtype_names(device) else torch.float32


@declare.kernel
def _arange_of_arrays(
    start: Any, stop: Any, step: Any, dtype: DType | None, device: Device | None
) -> Native:
    numbers = start, stop, step
    if not (tensors := [n for n in numbers if isinstance(n, Tensor)]):  # some are symbolic sizes
        counted = torch.arange(start, stop, step, device=device)
        return counted if dtype is None else counted.to(dtype)
    if not all(map(backend.has_values, tensors)):
        return torch.arange(start, stop, step, dtype=dtype, device=device)
    # They are being differentiated.
    length = arange_length(*[n.detach().item() if isinstance(n, Tensor) else n for n in numbers])
    device = device or tensors[0].device
    steps = torch.arange(length, dtype=_widest(device), device=device)
    return (steps * step + start).to(dtype or dtypes.default(float))


@declare.kernel
def _linspace(
    start: Any, stop: Any, num: int, endpoint: bool, dtype: DType, device: Device | None
) -> Native:
    if isinstance(start, Tensor) or isinstance(stop, Tensor):  # PyTorch's own detaches them
        return _default_linspace(start, stop, num, endpoint, dtype, device)
    if dtype in SIGNED:
        return _linspace(start, stop, num, endpoint, _widest(device), device).to(dtype)
    if type(start) is int or type(stop) is int:  # PyTorch takes none beyond 64 bits
        start, stop = start * 1.0, stop * 1.0
    if endpoint:
        return torch.linspace(start, stop, num, dtype=dtype, device=device)
    return torch.linspace(start, stop, num + 1, dtype=dtype, device=device)[:-1]


# From other objects


def _from_plain(obj: Any, dtype: DType | None) -> Native | None:
    """A tensor from one of the common kinds of object that need no checks."""
    if is_dynamo_compiling():
        return None
    kinds = set(map(type, obj)) if type(obj) is list else {type(obj)}
    if kinds == {float} and (dtype is None or dtype is torch.float32 or dtype is torch.float64):
        return torch.tensor(obj, dtype=dtype)
    if dtype is None and type(obj).__module__ == "numpy" and type(obj).__name__ == "ndarray":
        return torch.as_tensor(backend.from_numpy(obj)) if obj.dtype.char in "fdl" else None
    return None


def _is_on_host(obj: Any) -> bool:
    """A NumPy array, a buffer, or a list of those. These go to the default device."""
    while isinstance(obj, (list, tuple)) and obj:
        obj = obj[0]
    return hasattr(obj, "__array_interface__") or isinstance(obj, (memoryview, array.array))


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
    if kwargs:
        return torch.asarray(obj, dtype=dtype, device=device, copy=copy, **kwargs)
    if isinstance(obj, Tensor):
        if dtype is None and device is None and not copy:
            return obj
        if copy is not False:
            return obj.to(dtype=dtype, device=device, copy=bool(copy))
    elif device is None and copy is None and (tensor := _from_plain(obj, dtype)) is not None:
        return tensor
    elif device is None and copy is not False and _is_on_host(obj):
        device = backend.default_device()
    return checked.asarray(obj, dtype=dtype, device=device, copy=copy)


@declare.kernel
def _from_numbers(obj: Any, dtype: DType, device: Device | None) -> Native:
    if dtype in SIGNED and is_compiling() and max([0, *elements(obj)]) < 2**63:
        # Inductor fails on a short constant of these dtypes.
        return torch.tensor(obj, dtype=torch.int64, device=device).to(dtype)
    return torch.tensor(obj, dtype=dtype, device=device)


@declare.kernel
def _from_foreign(obj: Any, dtype: DType | None, copy: bool | None) -> Native:
    if kind := backend.symbolic_type(obj):
        return torch.full((), obj, dtype=dtype or dtypes.default(kind))
    if isinstance(obj, (list, tuple)) and copy is not False and _are_alike_host_arrays(obj):
        return _from_buffer(imported("numpy").array(obj), None)  # PyTorch would read each element
    if isinstance(obj, (list, tuple, int, float, complex)) and copy is not False:
        # NumPy would make its own default dtypes of them.
        return torch.tensor(
            map_structure(_unboxed, obj), dtype=dtype, device="cpu" if _is_on_host(obj) else None
        )
    if hasattr(obj, "__dlpack__") and not type(obj).__module__.startswith("numpy"):
        return _from_dlpack(obj, copy)
    return _from_buffer(obj, copy)


def _are_alike_host_arrays(items: Any) -> bool:
    is_plain = set(map(type, items)) == {getattr(imported("numpy"), "ndarray", None)}
    return is_plain and len({(x.dtype, x.shape) for x in items}) == 1


def _unboxed(item: Any) -> Any:
    """PyTorch asks a 0-D NumPy array in a list for its length, but takes a NumPy scalar."""
    return item[()] if hasattr(item, "__array_interface__") and item.ndim == 0 else item


def _from_buffer(obj: Any, copy: bool | None) -> Native:
    """PyTorch reads a buffer's bytes as `dtype`, whatever they hold. NumPy reads its format."""
    import numpy

    host = numpy.asarray(obj, copy=False if copy is False else None)
    if host.dtype.kind in "OSU":
        raise TypeError(f"Unsupported input for a tensor: {type(obj).__name__} of {host.dtype}.")
    shared = backend.from_numpy(host, may_copy=copy is not False)
    return shared.clone() if copy else shared


@declare.kernel
def _from_dlpack(x: Any, copy: bool | None) -> Native:
    if hasattr(x, "__array_interface__"):
        return _from_buffer(x, copy)
    try:
        shared = dlpack.shared(x, copy)
    except dlpack.ReversedError:
        if x.__dlpack_device__()[0] != DLDeviceType.kDLCPU:
            raise
        import numpy

        return _from_buffer(numpy.from_dlpack(x), copy)
    return shared.clone() if copy else shared


declare.convert("from_dlpack", x=lambda x: dlpack.shared(x) if dlpack.is_capsule(x) else x)


@declare.override
def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    return x.to(device=device, dtype=dtype, copy=copy)  # only that device may have the dtype


# One value throughout


_default_full, _default_full_like = declare.default("_full"), declare.default("_full_like")


@declare.kernel
def _full(sizes: tuple[Size, ...], value: Any, dtype: DType, device: Device | None) -> Native:
    if isinstance(value, Tensor):
        return _default_full(sizes, value, dtype, device)
    return torch.full(sizes, backend.fill_value(value, dtype), dtype=dtype, device=device)


@declare.kernel
def _full_like(x: Native, value: Any, dtype: DType, device: Device | None) -> Native:
    if isinstance(value, Tensor):
        return _default_full_like(x, value, dtype, device)
    return torch.full_like(x, backend.fill_value(value, dtype), dtype=dtype, device=device)


# Matrices and grids


@declare.kernel
def _eye(rows: Size, columns: Size, k: int, dtype: DType, device: Device | None) -> Native:
    if k == 0 and dtype not in SIGNED:
        return torch.eye(rows, columns, dtype=dtype, device=device)
    result = torch.zeros(rows, columns, dtype=dtype, device=device)
    result.diagonal(max(-rows, min(k, columns))).fill_(1)
    return result


declare.kernels(
    _tril=lambda x, k: on_bits(torch.tril, x, k), _triu=lambda x, k: on_bits(torch.triu, x, k)
)
declare.convert("meshgrid", result=lambda views: tuple([view.clone() for view in views]))
