"""Creation and casting."""

from __future__ import annotations

import array
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling
from torch.utils.dlpack import DLDeviceType

from ..._core.shapes import arange_length
from ..._core.structures import elements
from ..._core.types import Device, DType, Native, Scalar, Shape, Size
from . import dlpack
from .backend import FLOAT32_MAX, FULL, PLAIN, backend, checked, declare, dtypes
from .keywords import Function, quick, with_own_keywords
from .private import is_compiling
from .unsigned import SIGNED, on_bits

_ARANGE_DTYPES = frozenset([None, torch.int64, torch.float32, torch.float64])
_COUNT_DTYPES = _ARANGE_DTYPES | {torch.int32}
_NUMBERS = (int, float)
_FLOATS = FULL | {None}
_EXACT = 2**52  # PyTorch works out some lengths and values of a range in float64
_ALLOCATION = ("layout", "memory_format", "pin_memory", "requires_grad")

declare.native(torch, "empty_like ones_like zeros_like")


def _allocating(name: str) -> Function:
    """The function as defined, with PyTorch's keywords for a new tensor."""

    def own(*args: Any, **kwargs: Any) -> Native:
        options = {key: kwargs.pop(key) for key in _ALLOCATION if key in kwargs}
        values = getattr(checked, name)(*args, **kwargs)
        with torch.no_grad():
            return torch.empty_like(values, **options).copy_(values)

    return with_own_keywords(name, own)


_any_arange, _any_linspace = _allocating("arange"), _allocating("linspace")
_any_eye, _any_full = _allocating("eye"), _allocating("full")
_any_full_like = _allocating("full_like")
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


@declare.override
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
    is_count = stop is None and type(start) is int and type(step) is int and step == 1
    if is_count and 0 <= start < 2**31 and dtype in _COUNT_DTYPES and not kwargs:
        return torch.arange(start, dtype=dtype, device=device)
    first, last = (0, start) if stop is None else (start, stop)
    # PyTorch raises for an empty range, and has no kernel for some dtypes.
    is_plain = type(first) in _NUMBERS and type(last) in _NUMBERS and type(step) in _NUMBERS
    ascends = is_plain and -_EXACT < first <= last < _EXACT and 0 < step < _EXACT
    if ascends and dtype in _ARANGE_DTYPES:
        return torch.arange(first, last, step, dtype=dtype, device=device, **kwargs)
    return _any_arange(start, stop, step, dtype=dtype, device=device, **kwargs)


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


@declare.override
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
    if kwargs or (dtype is not None and dtype not in dtypes.inexact):
        options = {"dtype": dtype, "device": device, "endpoint": endpoint, **kwargs}
        return _any_linspace(start, stop, num, **options)
    if endpoint and dtype is None and device is None:
        if type(start) is type(stop) is float:
            return torch.linspace(start, stop, num)
        if type(start) is type(stop) is int:
            return torch.linspace(start * 1.0, stop * 1.0, num)
    if num >= 0 and not (isinstance(start, Tensor) or isinstance(stop, Tensor)):
        return _linspace(start, stop, num, endpoint, dtype, device)
    return _any_linspace(start, stop, num, dtype=dtype, device=device, endpoint=endpoint)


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
            try:
                return obj.to(dtype=dtype, device=device, copy=bool(copy))
            except Exception as error:
                declare.explain("asarray", error, obj, dtype=dtype, device=device)
                raise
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
    if isinstance(obj, (list, tuple, int, float, complex)) and copy is not False:
        # NumPy would make its own default dtypes of them.
        return torch.tensor(obj, dtype=dtype, device="cpu" if _is_on_host(obj) else None)
    if hasattr(obj, "__dlpack__") and not type(obj).__module__.startswith("numpy"):
        return _from_dlpack(obj, copy)
    return _from_buffer(obj, copy)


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


@declare.override
def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Native:
    if isinstance(x, Tensor):
        return asarray(x, device=device, copy=copy)
    source = dlpack.shared(x) if dlpack.is_capsule(x) else x
    return checked.from_dlpack(source, device=device, copy=copy)


@declare.override
def astype(
    x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
) -> Native:
    try:
        if device is None:  # by keyword, PyTorch finds the overload sooner
            return x.to(dtype=dtype, copy=copy)
        return x.to(device=device, dtype=dtype, copy=copy)
    except Exception as error:
        declare.explain("astype", error, x, dtype)
        raise


# One value throughout


def _of_shape(name: str) -> Function:
    own = getattr(torch, name)

    def function(
        shape: int | Shape,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        **kwargs: Any,
    ) -> Native:
        try:
            if device is None and not kwargs:  # each keyword costs time in PyTorch's parser
                if type(shape) is not tuple:
                    return own(shape) if dtype is None else own(shape, dtype=dtype)
                return own(size=shape) if dtype is None else own(size=shape, dtype=dtype)
            return own(shape, dtype=dtype, device=device, **kwargs)
        except Exception as error:
            declare.explain(name, error, shape, dtype=dtype, device=device)
            raise

    return function


declare.overrides(empty=_of_shape("empty"), ones=_of_shape("ones"), zeros=_of_shape("zeros"))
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


@declare.override
def full(
    shape: int | Shape,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    if type(fill_value) is float:
        is_plain = dtype in _FLOATS and abs(fill_value) <= FLOAT32_MAX
    else:
        limit = _EXACT if dtype in _ARANGE_DTYPES else 128  # every dtype holds the second
        is_plain = type(fill_value) in (bool, int) and 0 <= fill_value < limit  # type: ignore[operator]
    if is_plain and type(shape) in (tuple, int) and device is None and not kwargs:
        try:
            return torch.full((shape,) if type(shape) is int else shape, fill_value, dtype=dtype)
        except Exception as error:
            declare.explain("full", error, shape, fill_value, dtype=dtype)
            raise
    return _any_full(shape, fill_value, dtype=dtype, device=device, **kwargs)


@declare.override
def full_like(
    x: Native,
    /,
    fill_value: Scalar,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **kwargs: Any,
) -> Native:
    is_plain = type(fill_value) in (int, float) and isinstance(x, Tensor) and x.dtype in FULL
    if is_plain and dtype is None and device is None and not kwargs:
        return torch.full_like(x, backend.fill_value(fill_value, x.dtype))
    return _any_full_like(x, fill_value, dtype=dtype, device=device, **kwargs)


# Matrices and grids


@declare.kernel
def _eye(rows: Size, columns: Size, k: int, dtype: DType, device: Device | None) -> Native:
    if k == 0 and dtype not in SIGNED:
        return torch.eye(rows, columns, dtype=dtype, device=device)
    result = torch.zeros(rows, columns, dtype=dtype, device=device)
    result.diagonal(max(-rows, min(k, columns))).fill_(1)
    return result


@declare.override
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
    if kwargs:
        return _any_eye(n_rows, n_cols, k=k, dtype=dtype, device=device, **kwargs)
    return _eye(n_rows, n_rows if n_cols is None else n_cols, k, dtype, device)


declare.kernels(
    _tril=lambda x, k: on_bits(torch.tril, x, k), _triu=lambda x, k: on_bits(torch.triu, x, k)
)


@quick
def tril(x: Native, /, *, k: int = 0) -> Native | None:
    return x.tril(k) if x.dtype in PLAIN else None


@quick
def triu(x: Native, /, *, k: int = 0) -> Native | None:
    return x.triu(k) if x.dtype in PLAIN else None


@declare.override
def meshgrid(*arrays: Native, indexing: Any = "xy") -> tuple[Native, ...]:
    if not arrays:
        return checked.meshgrid(indexing=indexing)
    # PyTorch's own also takes 0-d tensors, and a list of vectors. It gives views of them.
    return tuple([grid.clone() for grid in torch.meshgrid(*arrays, indexing=indexing)])
