"""NumPy's dtypes, which CuPy and Dask use too."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from ...._core import lattice
from ...._core.dtypes import DTypes
from ...._core.host import bfloat16
from ...._core.types import DType


class NumPyDTypes(DTypes):
    def __init__(self, library: str, *, with_bfloat16: bool = True) -> None:
        by_name = {name: np.dtype(name) for name in lattice.NAMES if name != "bfloat16"}
        if with_bfloat16:
            with contextlib.suppress(TypeError):
                by_name["bfloat16"] = bfloat16()
        aliases: dict[Any, str] = {dtype.type: name for name, dtype in by_name.items()}
        # Data from files often has the other byte order, and needs the same care.
        aliases |= {np.dtype(name).newbyteorder(): name for name in by_name if name != "bfloat16"}
        # Two C types can have one width, such as `long` and `long long`.
        aliases |= {np.dtype(code).type: np.dtype(code).name for code in "iIlLqQ"}
        super().__init__(library, by_name, aliases)

    def join(self, a: str, b: str) -> str:
        # Across kinds NumPy widens further than the lattice: int64 with float32 is float64.
        if lattice.RANK[a] == lattice.RANK[b]:
            return super().join(a, b)
        return np.add.resolve_dtypes((self.by_name[a], self.by_name[b], None))[-1].name

    def exposed(self, name: str) -> DType:
        return self.by_name[name].type  # as in NumPy itself: it equals the dtype, and can be called

    def requested(self, dtype: Any) -> DType:
        return np.dtype(dtype)

    def own_finfo(self, dtype: DType) -> object:
        if dtype.kind == "f":
            return np.finfo(dtype)
        import ml_dtypes

        return ml_dtypes.finfo(dtype)

    def beyond_lattice(self, function: str, *args: Any) -> Any:
        if function in ("finfo", "iinfo") and isinstance(args[0], np.ndarray):
            args = (args[0].dtype,)
        return self.asked_of(np, function, *args)
