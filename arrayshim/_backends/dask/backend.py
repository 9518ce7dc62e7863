from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from ..._assembly.declarations import Declarations
from ..._core.backend import HostBackend
from ..._core.traced import Traced
from ..._core.types import DType, Native, Size
from ..._formulas.portable import Portable
from ..numpy.backend import backend as _numpy_backend
from ..numpy.support.dtypes import NumPyDTypes
from ..numpy.support.masks import IGNORING, honours_mask, refusing_masks
from . import LIBRARY, tasks
from .support.blocks import elementwise, size_along
from .support.chunks import shape_of
from .support.selection import assigned, read
from .transforms import DaskTransforms


class DaskDTypes(NumPyDTypes):
    """A block may have any of NumPy's dtypes, and gets NumPy's answers."""

    def floating(self, dtype: DType) -> DType:
        return np.dtype(np.float64 if np.dtype(dtype).kind in "biu" else dtype)

    def accumulated(self, dtype: DType) -> DType:
        return (
            super().accumulated(dtype)
            if dtype in self.names
            else np.sum(np.empty(0, dtype), keepdims=True).dtype
        )

    def real_of(self, dtype: DType) -> DType:
        return np.empty(0, dtype).real.dtype

    def complex_of(self, dtype: DType) -> DType:
        return (
            super().complex_of(dtype)
            if dtype in self.names
            else np.result_type(dtype, np.complex64)
        )


class DaskBackend(HostBackend):
    library = LIBRARY.title
    array_types = (da.Array, Traced)
    is_traceable = True
    dtypes = DaskDTypes(library)
    transforms = DaskTransforms()
    checks_later = True

    def for_callers(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        # Dask joins masked blocks rightly, and the products leave theirs to our NumPy functions.
        if name not in IGNORING or name in ("concat", "stack", "matmul", "tensordot", "vecdot"):
            return function

        def checked(x: Any) -> Any:  # a graph need not declare that its blocks have masks
            is_dask = isinstance(x, da.Array)
            return elementwise(tasks.unmasked, x, dtype=x.dtype) if is_dask else x

        @functools.wraps(function)
        def with_checked_blocks(*args: Any, **kwargs: Any) -> Any:
            first = len(args) if honours_mask(name, args, kwargs) else IGNORING[name]
            return function(*args[:first], *map(checked, args[first:]), **kwargs)

        return refusing_masks(self, name, with_checked_blocks)

    def as_array(self, obj: Any) -> Native:
        # Dask's own functions take NumPy arrays and lists too.
        x = obj if isinstance(obj, da.Array) else self.xp.asarray(obj)
        # The blocks may be of a library with dtypes of its own.
        if getattr(x.dtype, "isnative", True) or x.dtype not in self.dtypes.names:
            return x
        # NumPy's results have the machine's byte order, and a graph must declare their dtype.
        dtype = x.dtype.newbyteorder("=")
        return elementwise(operator.methodcaller("astype", dtype), x, dtype=dtype, name="astype")

    def as_size(self, size: Any) -> Size:
        is_unknown = size is None or (isinstance(size, float) and math.isnan(size))
        return None if is_unknown else operator.index(size)

    def size_as_operand(self, x: Native, axis: int) -> Any:
        return size_along(self.xp, x, axis)

    def require(self, condition: Native, error: Exception, x: Native) -> Native:
        if condition.chunks != x.chunks:  # or else each block is checked by itself
            condition = self.xp.all(condition)
        check = functools.partial(tasks.required, error)
        return elementwise(check, x, condition, dtype=x.dtype, name="require")

    def complex(self, real: Native, imag: Native) -> Native:
        dtype = np.result_type(real.dtype, imag.dtype, np.complex64)
        return elementwise(_numpy_backend.complex, real, imag, dtype=dtype)

    def shape(self, x: Native) -> tuple[int | None, ...]:
        return shape_of(x)

    def is_lazy(self, x: Native) -> bool:
        return True

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        return read(self.xp, x, key)

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        if not hasattr(meta_from_array(x), "mask"):
            self.require_unmasked(value)
        return self.overwrite(x, assigned(self.xp, x, key, value))

    def overwrite(self, x: Native, value: Native) -> Native:
        # What Dask's own assignment ends with. That refuses unknown sizes.
        x._meta, x._chunks, x.dask, x._name = value._meta, value.chunks, value.dask, value.name
        if (x.name, x.dtype, x.numblocks) != (value.name, value.dtype, value.numblocks):
            raise NotImplementedError(
                "With this release of Dask, arrayshim cannot assign to arrays."
            )
        return x

    def split_up(self, x: Native) -> Native:
        return x.rechunk([max(1, (n + 1) // 2) for n in x.shape] or ())

    def computed_pieces(self, x: Native) -> list[tuple[tuple[int | None, ...], Any]]:
        chunks = [[None if math.isnan(n) else n for n in sizes] for sizes in x.chunks]
        blocks = map(np.asarray, da.compute(*x.to_delayed().flat))
        return list(zip(itertools.product(*chunks), blocks, strict=True))

    def require_unmasked(self, x: Native) -> None:
        _numpy_backend.require_unmasked(x)  # Dask's functions take NumPy arrays too
        if isinstance(x, da.Array) and hasattr(meta_from_array(x), "mask"):
            raise TypeError("A masked Dask array would lose its mask. Call da.ma.filled() first.")

    def to_numpy(self, x: Native) -> Any:
        self.require_unmasked(x)
        _numpy_backend.require_unmasked(host := x.compute())  # which a graph need not declare
        return np.asarray(host)

    def dlpack(self, x: Native, **options: Any) -> Any:
        return self.to_numpy(x).__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return np.empty(0).__dlpack_device__()


backend = DaskBackend(LIBRARY.our_namespace)
declare = Declarations(backend)
portable = Portable(backend)
as_array, checked, dtypes, xp = backend.as_array, declare.checked, backend.dtypes, backend.xp
