from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import array_api_compat
import cupy as cp
import cupyx

from ..._assembly.declarations import Declarations
from ..._core.backend import Backend
from ..._core.traced import Traced
from ..._core.types import DLPACK_CPU, Device, DType, Native, Scalar
from ..._formulas.portable import Portable
from ..numpy.support.dtypes import NumPyDTypes
from . import LIBRARY
from .support.devices import checked, on_its_device


class CuPyBackend(Backend):
    library = LIBRARY.title
    array_types = (cp.ndarray, Traced)
    is_traceable = True
    dtypes = NumPyDTypes(library)
    cuda_memory = "mutable"
    writes_in_place = True
    own_views = ("forward", "reversed")
    unchecked = ("floor_divide", "pow", "remainder", "take", "take_along_axis")

    def devices(self) -> tuple[Device, ...]:
        try:
            count = cp.cuda.runtime.getDeviceCount()
        except cp.cuda.runtime.CUDARuntimeError:  # no driver, or no GPU
            return ()
        return tuple([cp.cuda.Device(number) for number in range(count)])

    def default_device(self) -> Device:
        return cp.cuda.Device()  # the current one

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        if device is not None:
            checked(device)
        return super().dtype_names(device)

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        return array_api_compat.to_device(x, checked(device), stream=stream)

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        self.dtypes.require_fit(value, dtype)
        with like.device:
            return self.xp.full(
                (), value, dtype=dtype
            )  # a kernel's argument, so nothing is transferred

    def complex(self, real: Native, imag: Native) -> Native:
        shape = cp.broadcast_shapes(real.shape, imag.shape)
        result = cp.empty(shape, self.dtypes.result_type(real, imag, cp.complex64))
        result.real, result.imag = real, imag
        return result

    def checks_indices(self, x: Native) -> bool:
        return False  # they wrap round

    def assigns_in_order(self, x: Native) -> bool:
        return False

    def reinterpret(self, x: Native, dtype: DType) -> Native:
        return x.view(dtype)

    def item(self, x: Native) -> Scalar:
        return x.item()

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        with x.device:
            result = x[key]
            # CuPy gives one element as a view, so `x[0], x[1] = x[1], x[0]` would lose one.
            return result.copy() if x.ndim and not result.ndim else result

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        with x.device:
            # CuPy copies contiguous memory in one go, whether or not it overlaps.
            return super().set_item(
                x, key, value.copy() if cp.may_share_memory(x, value) else value
            )

    def to_numpy(self, x: Native) -> Any:
        return x.get()

    def dlpack(self, x: Native, **options: Any) -> Any:
        # CuPy honours copy=True only for an export to the host.
        if options.get("copy") and options.get("dl_device", (None,))[0] != DLPACK_CPU:
            x, options = self.xp.asarray(x, copy=True), {**options, "copy": None}
        return x.__dlpack__(**options)


_SOLVED = "cholesky eig eigh eigvals eigvalsh inv matrix_power pinv qr solve svd svdvals"


def _raising(own: Callable[..., Any]) -> Callable[..., Any]:
    """By default CuPy does not wait for cuSOLVER's status, and returns a part-done result."""

    @functools.wraps(own)
    def function(*args: Any, **kwargs: Any) -> Any:
        with cupyx.errstate(linalg="raise"):
            return own(*args, **kwargs)

    return function


def _around(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    function = _raising(function) if name in _SOLVED.split() else function
    return on_its_device(function, functools.partial(declare.explain, name))


backend = CuPyBackend(LIBRARY.our_namespace)
declare: Declarations = Declarations(backend, around=_around, diagnoses=False)
dtypes, portable = backend.dtypes, Portable(backend)
