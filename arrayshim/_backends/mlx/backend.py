from __future__ import annotations

import contextlib
import math
from typing import Any

import mlx.core as mx

from ..._core.backend import NO_CONTEXT, Backend, Rebuilt
from ..._core.dtypes import DTypes, FloatInfo
from ..._core.host import bfloat16
from ..._core.lattice import NAMES
from ..._core.types import Device, DType, Native, Scalar
from ..._formulas.portable import Portable
from . import LIBRARY
from .support import guards, threads
from .support.indexing import MlxIndexing
from .support.rules import joined, selected
from .support.shortcuts import MlxShortcuts
from .support.tracing import (
    buffer_size,
    counted,
    evaluate,
    is_inside_transform,
    is_shapeless,
    is_traced,
)
from .transforms import MlxTransforms, refuse_operators_complex


class Complex128:
    """The dtype that MLX lacks. Asking for it gives complex64.

    Libraries look the name up to compare with it. Were it complex64 itself, they would take a
    single-precision array for a double-precision one.
    """

    def __repr__(self) -> str:
        return f"{LIBRARY.our_namespace}.complex128"

    def __reduce__(self) -> str:
        return "complex128"


complex128 = Complex128()
complex128.__module__ = LIBRARY.our_namespace


class MlxDTypes(DTypes):
    placeholders = ("complex128",)

    def held(self, name: str) -> str:
        return "complex64" if name == "complex128" else name

    def default_name(self, rank: int) -> str:
        # MLX's own integers are int32, where the standard asks for int64 indices.
        return ("bool", "int64", "float32", "complex64")[rank]

    def finfo(self, type: DType | Native, /) -> FloatInfo:
        return super().finfo(mx.complex64 if type is complex128 else type)

    def requested(self, dtype: Any) -> DType:
        if isinstance(dtype, mx.Dtype):
            return dtype
        return mx.complex64 if dtype is complex128 else super().requested(dtype)


def _is_special(value: float) -> bool:
    return not math.isfinite(value) or (value == 0 and math.copysign(1, value) < 0)


class MlxBackend(Backend):
    library = LIBRARY.title
    array_types = (mx.array,)
    dtypes: MlxDTypes = MlxDTypes(
        library,
        {name: getattr(mx, "bool_" if name == "bool" else name, complex128) for name in NAMES},
    )
    transforms, shortcuts = MlxTransforms(), MlxShortcuts()
    max_dimensions, has_quick_calls = None, True
    unchecked = ("floor_divide", "pow", "remainder", "take", "take_along_axis")
    change, settled = staticmethod(threads.change), staticmethod(threads.settled)
    require_room = staticmethod(guards.require_room)

    def __init__(self, module_name: str) -> None:
        super().__init__(module_name)
        self.indexing = MlxIndexing(self)

    # An MLX array is on no device. A device is where operations run.

    def devices(self) -> tuple[Device, ...]:
        return tuple(
            [mx.Device(kind, i) for kind in (mx.cpu, mx.gpu) for i in range(mx.device_count(kind))]
        )

    def default_device(self) -> Device:
        return mx.default_device()

    def device(self, x: Native) -> Device:
        return mx.default_device()

    def checked_device(self, device: Device | None) -> Device:
        if device is None:
            return mx.default_device()
        if not isinstance(device, mx.Device | mx.DeviceType):
            raise ValueError(f"Expected an MLX device, such as mx.cpu, but got {device!r}.")
        return device if isinstance(device, mx.Device) else mx.Device(device)

    def placed(self, device: Device | None) -> contextlib.AbstractContextManager[Any]:
        if device is None or (device := self.checked_device(device)) == mx.default_device():
            return NO_CONTEXT
        if not mx.is_available(device):
            raise ValueError(f"MLX cannot use {device} on this machine.")
        return mx.stream(device)

    def has_float64(self, device: Device | None = None) -> bool:
        return self.checked_device(device).type == mx.cpu

    def assigns_in_order(self, x: Native) -> bool:
        return mx.default_device().type == mx.cpu

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        has_float64 = self.has_float64(device)
        return tuple([n for n in super().dtype_names(device) if has_float64 or n != "float64"])

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is not None and not isinstance(stream, mx.Stream):
            raise ValueError(f"The stream must be an mx.Stream, not {stream!r}.")
        with self.placed(device):
            return x

    def as_number(self, x: Native) -> Any:
        return x if x.dtype in self.dtypes.inexact and is_traced(x) else x.item()

    def scalar(self, value: Scalar, dtype: DType, like: Native = None) -> Native:
        if dtype in self.dtypes.inexact:
            value = value if isinstance(value, complex) else float(value)
            if dtype == mx.complex64 or isinstance(value, complex) or _is_special(value):
                # mx.compile writes a plain constant into its kernel's source, where -0.0 becomes 0
                # and a complex NaN does not compile.
                return mx.array([value], dtype).squeeze()
        elif dtype in self.dtypes.integral:
            value = int(value)  # type: ignore[arg-type]
            self.dtypes.require_fit(value, dtype)
            if value >= 2**63:  # MLX reads Python integers as int64
                return mx.array(value - 2**64, mx.int64).astype(dtype)
        else:
            value = bool(value)
        return mx.array(value, dtype)

    def complex(self, real: Native, imag: Native) -> Native:
        return joined(*mx.broadcast_arrays(real.astype(mx.float32), imag.astype(mx.float32)))

    def stop_gradient(self, x: Native) -> Native:
        return mx.stop_gradient(x)

    def select(self, condition: Native, x1: Native, x2: Native) -> Native:
        if (
            x1.dtype in self.dtypes.inexact
            and (is_traced(x1) or is_traced(x2))
            and not is_shapeless()
        ):
            return selected(*mx.broadcast_arrays(mx.stop_gradient(condition), x1, x2))
        return super().select(condition, x1, x2)

    def size_as_operand(self, x: Native, axis: int) -> Any:
        return mx.max(counted(x, (axis,))) if x.size and is_shapeless() else x.shape[axis]

    def is_lazy(self, x: Native) -> bool:
        return True

    def has_values(self, x: Native) -> bool:
        try:
            buffer_size(x)
        except ValueError:  # it has not been evaluated
            return False
        return True

    def can_read(self, x: Native) -> bool:
        try:
            if not self.has_values(x):
                evaluate(x)  # as printing MLX's own array does
        except ValueError:  # it is being traced
            return False
        return True

    def is_at_hand(self, x: Native) -> bool:
        is_on_cpu = mx.default_device().type == mx.cpu
        return is_on_cpu and self.has_values(x) and not is_inside_transform()

    def is_symbolic(self, x: Native) -> bool:
        return is_inside_transform() and is_traced(x)

    def checks_indices(self, x: Native) -> bool:
        return False  # see `indexing`

    def extremes(self, x: Native) -> list[Any]:
        if x.dtype not in self.dtypes.integral:
            return super().extremes(x)
        numbers = x.reshape(-1) if x.size <= 64 else mx.stack([mx.min(x), mx.max(x)])
        return [pick(self.evaluated("A check", numbers)) for pick in (min, max)]

    def evaluated(self, function: str, x: Native) -> Any:
        """The values of `x` in Python, for a function whose result's shape depends on them."""
        try:
            if not self.has_values(x):
                evaluate(x)
            return x.tolist()
        except ValueError as error:
            raise ValueError(
                f"{function} has to evaluate, since the shape of its result depends on the data, "
                "and so cannot run under mx.compile or mx.vmap. Use where() to keep shapes fixed."
            ) from error

    def item(self, x: Native) -> Scalar:
        if not self.has_values(x):
            evaluate(x)
        return x.item()

    def before_complex(self, holder: Any) -> None:
        refuse_operators_complex(holder)

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        return self.indexing.get_item(x, key)

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        return self.overwrite(x, self.indexing.set_item(x, key, value))

    def overwrite(self, x: Native, value: Native) -> Native:
        x[...] = value
        return x

    def picklable(self, x: Native) -> Any:
        # MLX unpickles float64 as float32.
        return Rebuilt(self.xp.asarray, self.to_numpy(x)) if x.dtype == mx.float64 else x

    def to_numpy(self, x: Native) -> Any:
        import numpy

        # A second handle keeps the memory alive when an assignment rebinds `x`.
        handle = x.astype(x.dtype)
        mx.eval(handle)  # an error would otherwise be raised inside the buffer protocol
        if x.dtype == mx.bfloat16:
            host = numpy.asarray(handle.view(mx.int16)).view(bfloat16())
        else:
            # The view turns `ulonglong`, which PyTorch refuses, into uint64.
            host = numpy.asarray(memoryview(handle)).view(self.dtypes.names[x.dtype])
        host.flags.writeable = False  # MLX shares memory between arrays that count as copies
        return host

    def from_numpy(self, host: Any) -> Native:
        if host.dtype.name not in NAMES:
            raise TypeError(f"MLX has no dtype for {host.dtype}.")
        dtype = self.dtypes.by_name[self.dtypes.held(host.dtype.name)]
        if dtype == mx.bool_:  # MLX misreads a True that is stored as any byte but 1
            return mx.array(host.view("uint8").copy(order="C")).astype(dtype)
        host = host.astype(host.dtype.newbyteorder("="), order="C", copy=False)
        if min(host.strides, default=0) < 0:  # along an axis of size 1, where NumPy ignores it
            host = host.copy()
        if dtype == mx.bfloat16:
            return mx.array(host.view("int16")).view(dtype)
        return mx.array(host, dtype)  # without the dtype, float64 would become float32

    def dlpack(self, x: Native, **options: Any) -> Any:
        if options.get("copy"):  # MLX accepts the keyword, and shares its memory all the same
            x = mx.stack([x, x])[0]
        return x.astype(x.dtype).__dlpack__(**options)


backend = MlxBackend(LIBRARY.our_namespace)
declare = guards.GuardedDeclarations(backend)
dtypes, portable = backend.dtypes, Portable(backend)
