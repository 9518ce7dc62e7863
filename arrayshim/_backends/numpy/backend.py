from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib import _arraysetops_impl
from numpy.linalg import _linalg

from ..._assembly.declarations import Declarations
from ..._core.backend import HostBackend
from ..._core.traced import Traced
from ..._core.types import DType, Native
from ..._formulas.scaling import Scaling
from . import LIBRARY
from .support.dtypes import NumPyDTypes
from .support.masks import IGNORING, refusing_masks
from .support.shortcuts import NumPyShortcuts, assign

# NumPy returns these, but does not export them.
_RESULTS = {
    name: cls
    for module in (_arraysetops_impl, _linalg)
    for name, cls in vars(module).items()
    if name.endswith("Result") and name != "EigResult"  # `eig` is mended, and returns ours
}


class NumPyBackend(HostBackend):
    library = LIBRARY.title
    array_types = (np.ndarray, np.generic, Traced)
    is_traceable = has_quick_calls = True
    dtypes = NumPyDTypes(library, is_late=True)
    shortcuts = NumPyShortcuts(dtypes)
    holds_any_numpy_dtype = writes_in_place = True
    own_views = ("forward", "reversed", "read-only")
    own_results = _RESULTS

    def as_array(self, obj: Any) -> Native:
        return np.asanyarray(obj)

    def as_plain_array(self, x: Native) -> Native:
        if hasattr(x, "mask"):
            raise TypeError("A masked array would lose its mask. Call its filled() first.")
        return np.asarray(x, x.dtype.type)  # in this machine's byte order

    def complex(self, real: Native, imag: Native) -> Native:
        shape = np.broadcast_shapes(real.shape, imag.shape)
        result = np.empty(shape, np.result_type(real, imag, np.complex64))
        result.real, result.imag = real, imag
        return result[()] if result.ndim == 0 else result

    # NumPy gives 0-d results as scalars, which can be neither written to nor exported.

    def reinterpret(self, x: Native, dtype: DType) -> Native:
        return x.view(dtype)

    def extremes(self, x: Native) -> list[Any]:
        return [np.minimum.reduce(x, None).item(), np.maximum.reduce(x, None).item()]

    def is_at_hand(self, x: Native) -> bool:
        return isinstance(x, np.ndarray)

    def is_writeable(self, x: Native) -> bool:
        return isinstance(x, np.ndarray) and x.flags.writeable

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        return x[key or ...]

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        if not hasattr(x, "mask"):
            self.require_unmasked(value)
        assign(x := np.asanyarray(x), key, value)
        return x

    def duplicate(self, x: Native, memo: dict[int, Any] | None) -> Native:
        return np.array(x, subok=True)  # with its mask, if it has one

    def require_unmasked(self, x: Native) -> None:
        if hasattr(x, "mask") and np.ma.is_masked(x):
            raise TypeError("A masked array would lose its mask. Call its filled() first.")

    def shares_with_numpy(self, x: Native) -> bool:
        return isinstance(x, np.ndarray)

    def to_numpy(self, x: Native) -> Any:
        return np.asanyarray(x)

    def dlpack(self, x: Native, **options: Any) -> Any:
        return np.asarray(x).__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return np.asarray(x).__dlpack_device__()


def _around(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    return refusing_masks(backend, name, function) if name in IGNORING else function


backend = NumPyBackend(LIBRARY.our_namespace)
declare = Declarations(backend, around=_around, diagnoses=False)
checked, dtypes, portable = declare.checked, backend.dtypes, Scaling(backend)
require_cpu = backend.require_cpu
