from __future__ import annotations

from typing import Any

import dask.array as da
import numpy as np

from ..._backend import Backend
from ..._numpy_dtypes import NumPyDTypes
from ..._types import Device, Native
from ...numpy._backend import backend as _numpy_backend
from ._blocks import elementwise
from ._chunks import shape_of


class DaskBackend(Backend):
    library = "Dask"
    array_types = (da.Array,)
    dtypes = NumPyDTypes(library)

    def devices(self) -> tuple[Device, ...]:
        return ("cpu",)

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        require_cpu(device)
        return super().dtype_names(device)

    def device(self, x: Native) -> Device:
        return "cpu"

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is not None:
            raise ValueError("Dask has no streams.")
        require_cpu(device)
        return x

    def complex(self, real: Native, imag: Native) -> Native:
        dtype = np.result_type(real.dtype, imag.dtype, np.complex64)
        return elementwise(_numpy_backend.complex, real, imag, dtype=dtype)

    def shape(self, x: Native) -> tuple[int | None, ...]:
        return shape_of(x)

    def is_lazy(self, x: Native) -> bool:
        return True

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        from ._indexing import read

        return read(x, key)

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        from ._indexing import assigned

        return self.overwrite(x, assigned(x, key, value))

    def overwrite(self, x: Native, value: Native) -> Native:
        # What Dask's own assignment ends with. That refuses unknown sizes.
        x._meta, x._chunks, x.dask, x._name = value._meta, value.chunks, value.dask, value.name
        return x

    def to_numpy(self, x: Native) -> Any:
        return np.asarray(x.compute())

    def dlpack(self, x: Native, **options: Any) -> Any:
        return self.to_numpy(x).__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return np.empty(0).__dlpack_device__()


def require_cpu(device: Device | None) -> None:
    if device is not None and device != "cpu":
        raise ValueError(f"Dask has only the device 'cpu', not {device!r}.")


def as_dask(x: Any) -> Native:
    """Dask's own functions take NumPy arrays and lists too."""
    return x if isinstance(x, da.Array) else backend.xp.asarray(x)


backend = DaskBackend(__package__)
dtypes = backend.dtypes
