from __future__ import annotations

from typing import Any

import dask.array as da
import numpy as np

from ..._assembly.declarations import Declarations
from ..._core.backend import HostBackend
from ..._core.types import Native
from ..numpy.backend import backend as _numpy_backend
from ..numpy.dtypes import NumPyDTypes
from . import LIBRARY
from .blocks import elementwise
from .chunks import shape_of
from .transforms import DaskTransforms


class DaskBackend(HostBackend):
    library = LIBRARY.title
    array_types = (da.Array,)
    dtypes = NumPyDTypes(library)
    transforms = DaskTransforms()

    def complex(self, real: Native, imag: Native) -> Native:
        dtype = np.result_type(real.dtype, imag.dtype, np.complex64)
        return elementwise(_numpy_backend.complex, real, imag, dtype=dtype)

    def shape(self, x: Native) -> tuple[int | None, ...]:
        return shape_of(x)

    def is_lazy(self, x: Native) -> bool:
        return True

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        from .indexing import read

        return read(x, key)

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        from .indexing import assigned

        return self.overwrite(x, assigned(x, key, value))

    def overwrite(self, x: Native, value: Native) -> Native:
        # What Dask's own assignment ends with. That refuses unknown sizes.
        x._meta, x._chunks, x.dask, x._name = value._meta, value.chunks, value.dask, value.name
        return x

    def split_up(self, x: Native) -> Native:
        return x.rechunk([max(1, (n + 1) // 2) for n in x.shape] or ())

    def require_unmasked(self, x: Native) -> None:
        if hasattr(x._meta, "mask"):
            raise TypeError("A masked Dask array would lose its mask. Call da.ma.filled() first.")

    def to_numpy(self, x: Native) -> Any:
        return np.asarray(x.compute())

    def dlpack(self, x: Native, **options: Any) -> Any:
        return self.to_numpy(x).__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return np.empty(0).__dlpack_device__()


def as_dask(x: Any) -> Native:
    """Dask's own functions take NumPy arrays and lists too."""
    return x if isinstance(x, da.Array) else backend.xp.asarray(x)


backend = DaskBackend(LIBRARY.our_namespace)
declare = Declarations(backend)
dtypes = backend.dtypes
require_cpu = backend.require_cpu
