"""PyTorch's dtypes, devices and array object."""

from __future__ import annotations

import copy
import functools
import math
import operator
import re
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..._assembly.declarations import Declarations
from ..._core.backend import NO_CONTEXT, Backend, Rebuilt
from ..._core.dtypes import DTypes
from ..._core.host import bfloat16
from ..._core.lattice import NAMES
from ..._core.tracing import innermost
from ..._core.types import DLPACK_CPU, Device, DType, Native, Scalar, Size
from ..._formulas.scaling import Scaling
from . import LIBRARY, private
from .private import is_compiling
from .support import indexing as _indexing
from .support import unsigned as _unsigned
from .support.recording import is_recording, may_be_transformed
from .support.shortcuts import TorchShortcuts
from .transforms import TorchTransforms

_OF_PYTHON_TYPES = {
    bool: torch.bool,
    int: torch.int64,
    float: torch.float64,
    complex: torch.complex128,
}
# How the RuntimeError begins that `gather` raises for a bad index, and assignment for a bad shape.
_MISTAKES = {
    IndexError: r"index -?\d+ is out of bounds",
    ValueError: r"The expanded size of|shape mismatch: value|expand\(.* the number of sizes",
}


class TorchDTypes(DTypes):
    def default_name(self, rank: int) -> str:
        if rank < 2:
            return super().default_name(rank)
        real = self.names[torch.get_default_dtype()]
        return real if rank == 2 else self._joins[real]["complex64"]

    def requested(self, dtype: Any) -> DType:
        if isinstance(dtype, torch.dtype):
            return dtype
        if isinstance(dtype, type) and dtype in _OF_PYTHON_TYPES:
            return _OF_PYTHON_TYPES[dtype]
        return super().requested(dtype)

    def own_finfo(self, dtype: DType) -> object:
        return torch.finfo(dtype)

    def result_type(self, *arrays_and_dtypes: Native | Scalar | DType) -> DType:
        if len(arrays_and_dtypes) == 2:
            a, b = arrays_and_dtypes
            if type(a) is type(b) is Tensor and (dtype := a.dtype) is b.dtype:  # type: ignore[union-attr]
                return dtype
        return DTypes.result_type(self, *arrays_and_dtypes)

    def beyond_lattice(self, function: str, *args: Any) -> Any:
        """PyTorch's answer for its other dtypes, such as float8."""
        found = [getattr(arg, "dtype", arg) for arg in args]
        if not any(isinstance(d, torch.dtype) and d not in self.names for d in found):
            return super().beyond_lattice(function, *args)
        if function == "result_type":
            own = [dtype for dtype in found if isinstance(dtype, torch.dtype)]
            return functools.reduce(torch.promote_types, own)
        if function == "isdtype":
            dtype, kind = args
            kinds = kind if isinstance(kind, tuple) else (kind,)
            like = torch.complex64 if dtype.is_complex else torch.float32
            has_kind = dtype.is_complex or dtype.is_floating_point
            named = tuple([one for one in kinds if isinstance(one, str)])
            return dtype in kinds or (has_kind and self.isdtype(like, named))
        return getattr(torch, function)(*found)


def _writable(x: Native, *sources: Any) -> Native:
    """`x`, or under our transforms a copy that can take these tensors.

    A gradient may need the old values, and `vmap` cannot give a tensor more rows in place.
    """
    if not private.are_transforms_active() or not innermost("grad", "vmap"):
        return x
    for source in (x, *sources):
        if isinstance(source, Tensor) and private.is_transformed(source):
            is_new = source.new_zeros((), dtype=torch.bool, device=x.device)
            x = _unsigned.on_bits(lambda old, new=is_new: torch.where(new, old, old), x)
    return x


class TorchBackend(Backend):
    library = LIBRARY.title
    array_types = (Tensor,)
    plain_types = frozenset([Tensor, torch.nn.Parameter])
    dtypes = TorchDTypes(library, {name: getattr(torch, name) for name in NAMES})
    transforms = TorchTransforms()
    shortcuts = TorchShortcuts(dtypes)
    writes_in_place = transforms_reals = True
    own_views = ("forward",)
    unchecked = ("pow", "take", "take_along_axis")
    cuda_memory = "mutable"

    def mistake_in(self, error: Exception) -> Exception | None:
        if isinstance(error, RuntimeError):
            for kind, pattern in _MISTAKES.items():
                if re.match(pattern, str(error)):
                    return kind(str(error))
        return None

    def symbolic_type(self, obj: Any) -> type | None:
        if isinstance(obj, torch.SymInt):
            return int
        return float if isinstance(obj, torch.SymFloat) else None

    def as_number(self, x: Native) -> Any:
        return x if is_recording(x) else super().as_number(x)

    def as_size(self, size: Any) -> Size:
        # `operator.index` would tie a trace to the present value of a symbolic size.
        return size if type(size) is int or isinstance(size, torch.SymInt) else operator.index(size)

    def devices(self) -> tuple[Device, ...]:
        found = [torch.device("cpu")]
        if torch.accelerator.is_available():
            kind = torch.accelerator.current_accelerator().type
            found += [torch.device(kind, i) for i in range(torch.accelerator.device_count())]
        return (*found, torch.device("meta"))

    def default_device(self) -> Device:
        return torch.empty(0).device

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        names = super().dtype_names(device)
        if self.has_float64(self.default_device() if device is None else device):
            return names
        return tuple([name for name in names if name not in ("float64", "complex128")])

    kinds_without_float64 = ("mps",)

    # Before this release, vmap has no rule for a view of the bits.
    reinterpret = staticmethod(torch.Tensor.view) if private.RELEASE >= (2, 13) else None

    def assigns_in_order(self, x: Native) -> bool:
        # Under vmap it even transposes the values: https://github.com/pytorch/functorch/issues/862
        return x.is_cpu and not (is_compiling() or private.are_transforms_active())

    def has_float64(self, device: Device) -> bool:
        return torch.device(device).type not in self.kinds_without_float64

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is None:
            return x.to(device)
        if not isinstance(stream, torch.Stream):
            raise ValueError(f"The stream must be a torch.Stream, not {stream!r}.")
        with stream:
            return x.to(device, non_blocking=True)

    def fill_value(self, value: Scalar, dtype: DType) -> Scalar:
        """A Python scalar in a form that PyTorch converts to `dtype` as IEEE 754 does."""
        dtypes = self.dtypes
        if isinstance(value, (torch.SymInt, torch.SymFloat)):  # looking at it would specialise it
            return value
        if dtype in dtypes.integral:
            dtypes.require_fit(value, dtype)
        elif dtype in dtypes.inexact:
            # PyTorch raises on overflow, and takes no integer beyond 64 bits.
            if isinstance(value, complex):
                real = dtypes.real_of(dtype)
                parts = self.fill_value(value.real, real), self.fill_value(value.imag, real)
                return complex(*parts)
            limits = dtypes.finfo(dtype)
            # torch.compile may hold the limit as a symbol, which it cannot compare with NaN.
            if value == value and abs(value) > limits.max:
                rounds_down = abs(value) < limits.max * (1 + limits.eps / 4)
                return math.copysign(limits.max if rounds_down else math.inf, value)
            return float(value)
        return value

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        value = self.fill_value(value, dtype)
        if dtype is torch.uint64 and value >= 2**63:  # type: ignore[operator]
            # torch.compile holds integer constants as int64.
            return torch.full((), value - 2**64, dtype=torch.int64, device=like.device).view(dtype)
        return torch.full((), value, dtype=dtype, device=like.device)

    def complex(self, real: Native, imag: Native) -> Native:
        return torch.complex(real, imag)

    def stop_gradient(self, x: Native) -> Native:
        return x.detach()

    def has_values(self, x: Native) -> bool:
        if is_compiling() or x.is_meta:
            return False
        while private.is_transformed(x):
            if private.is_batched(x):
                return False
            x = private.unwrapped(x)
        return True

    def is_at_hand(self, x: Native) -> bool:
        is_plain = type(x) is torch.Tensor and x.is_cpu
        return is_plain and not (is_compiling() or may_be_transformed(x) or torch.jit.is_tracing())

    def checks_indices(self, x: Native) -> bool:
        return x.is_cpu  # CUDA asserts on the device, after which the process cannot use it

    def extremes(self, x: Native) -> list[Any]:
        if x.dtype is torch.int64 or x.dtype is torch.int32 or x.dtype in FULL:  # in one pass
            return [
                extreme.item() for extreme in torch.aminmax(x.detach() if x.requires_grad else x)
            ]
        return super().extremes(x)

    def item(self, x: Native) -> Scalar:
        return x.item()

    def to_list(self, x: Native) -> Any:
        return x.tolist()

    def duplicate(self, x: Native, memo: dict[int, Any] | None) -> Native:
        if memo is not None and x.is_leaf and x.requires_grad:
            return copy.deepcopy(x, memo)  # a clone would send its gradient to `x`
        return x.clone()

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        result = _unsigned.on_bits(_indexing.get_item, x, key)
        # One element is a copy, as in NumPy, or `x[0], x[1] = x[1], x[0]` would lose one.
        return result.clone() if x.ndim and not result.ndim else result

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        x = _writable(x, value, *key)
        _indexing.set_item(_unsigned.bits(x), key, _unsigned.bits(value))
        return x

    def overwrite(self, x: Native, value: Native) -> Native:
        return _writable(x, value).copy_(value)

    def kept_for_gradient(self, x: Native, other: Native | Scalar) -> Native:
        is_recorded = x.requires_grad or (isinstance(other, Tensor) and other.requires_grad)
        return x.clone() if is_recorded and torch.is_grad_enabled() else x

    def untracked(self, x: Native) -> Any:
        return torch.no_grad() if x.requires_grad and x.is_leaf else NO_CONTEXT

    def picklable(self, x: Native) -> Any:
        if x.dtype not in _unsigned.SIGNED:
            return x
        # PyTorch pickles these dtypes, but cannot load them again.
        return Rebuilt(operator.methodcaller("view", x.dtype), _unsigned.bits(x))

    def to_numpy(self, x: Native) -> Any:
        if private.are_transforms_active() and self.has_values(x):
            while private.is_transformed(x):
                x = private.unwrapped(x)
            with private.outside_transforms():  # they would wrap it again, which hides its memory
                return self._to_numpy(x)
        return self._to_numpy(x)

    def _to_numpy(self, x: Native) -> Any:
        if x.dtype is torch.bfloat16:  # PyTorch knows no NumPy dtype for it
            return x.detach().resolve_neg().view(torch.int16).numpy(force=True).view(bfloat16())
        return x.numpy(force=True)

    def shares_with_numpy(self, x: Native) -> bool:
        return x.is_cpu and not x.is_conj() and not x.is_neg()

    def from_numpy(self, host: Any, *, may_copy: bool = True) -> Native:
        # Tensors are always writeable and of native byte order, and have no negative strides.
        odd_strides = any(stride < 0 or stride % host.itemsize for stride in host.strides)
        if odd_strides or not host.flags.writeable or not host.dtype.isnative:
            if not may_copy:
                raise ValueError("A read-only or reversed array cannot be shared with a tensor.")
            host = host.astype(host.dtype.newbyteorder("="), order="C")
        if host.dtype.name == "bfloat16":
            return torch.from_numpy(host.view("int16")).view(torch.bfloat16)
        return torch.from_numpy(host)

    def dlpack(self, x: Native, **options: Any) -> Any:
        # DLPack has no flag for PyTorch's lazy conjugation and negation.
        if options.get("copy") is False and (x.is_conj() or x.is_neg()):
            raise BufferError("A lazily conjugated tensor cannot be exported without a copy.")
        x = x.resolve_conj().resolve_neg()
        if private.RELEASE >= (2, 9):
            return x.__dlpack__(**options)
        # It takes only `stream` before that.
        if tuple(options.get("dl_device", here := x.__dlpack_device__())) != here:
            if options["dl_device"][0] != DLPACK_CPU or options.get("copy") is False:
                raise BufferError(
                    "This PyTorch exports to another device only by a copy to the CPU."
                )
            x = x.cpu()
        return (x.clone() if options.get("copy") else x).__dlpack__(options.get("stream"))


def on_parts(function: Callable[..., Native], *zs: Native, **kwargs: Any) -> Native:
    """Apply a real elementwise function to both parts of complex tensors, in one pass."""
    parts = function(*[torch.view_as_real(z.resolve_conj()) for z in zs], **kwargs)
    return torch.view_as_complex(parts if parts.stride(-1) == 1 else parts.contiguous())


backend = TorchBackend(LIBRARY.our_namespace)
declare = Declarations(backend)
checked, dtypes, portable = declare.checked, backend.dtypes, Scaling(backend)

# With those beyond the lattice, such as float8, which are left to PyTorch.
EVERY = frozenset([value for value in vars(torch).values() if isinstance(value, torch.dtype)])
PLAIN = EVERY - frozenset(_unsigned.SIGNED)
WHOLE = dtypes.among("integral or bool")
# The dtypes that take a Python float up to this size as it is, and need no mend for most calls.
FULL = dtypes.among("float32", "float64")
# With `dynamic=True`, a global float becomes a symbol, which cannot be compared with NaN.
FLOAT32_MAX = int(dtypes.finfo(torch.float32).max)
# In an extremum of these, inductor lets the unused lanes of a vector count.
# https://github.com/pytorch/pytorch/issues/191499
BYTES = dtypes.among("bool", "int8", "uint8")
SINGLE = dtypes.among("float32", "complex64")


def as_default_floating(x: Native) -> Native:
    """For functions that PyTorch itself extends to integers, of whatever width."""
    return x.to(dtypes.default(float)) if getattr(x, "dtype", None) in WHOLE else x
