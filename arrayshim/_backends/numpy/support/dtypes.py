"""NumPy's dtypes, which CuPy and Dask use too."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
from typing import Any

import numpy as np

from ...._core import lattice
from ...._core.dtypes import DTypes, FloatInfo
from ...._core.host import bfloat16
from ...._core.types import DType


class NumPyDTypes(DTypes):
    awaited_from = "ml_dtypes"

    def __init__(self, library: str, *, with_bfloat16: bool = True, is_late: bool = False) -> None:
        """ml_dtypes takes several times as long to import as NumPy, and so may be `is_late`."""
        by_name = {name: np.dtype(name) for name in lattice.NAMES if name != "bfloat16"}
        if is_late and "ml_dtypes" not in sys.modules:
            self.awaited = ["bfloat16"] if importlib.util.find_spec("ml_dtypes") else []  # type: ignore[assignment]
        elif with_bfloat16:
            with contextlib.suppress(TypeError):
                by_name["bfloat16"] = bfloat16()
        aliases: dict[Any, str] = {dtype.type: name for name, dtype in by_name.items()}
        # Data from files often has the other byte order, and needs the same care.
        aliases |= {np.dtype(name).newbyteorder(): name for name in by_name if name != "bfloat16"}
        # Two C types can have one width, such as `long` and `long long`.
        aliases |= {np.dtype(code).type: np.dtype(code).name for code in "iIlLqQ"}
        super().__init__(library, by_name, aliases)

    def on_first_use(self, name: str) -> DType | None:
        if name in self.awaited:
            self._take_in(bfloat16())
        return self.exposed(name) if name == "bfloat16" and name in self.by_name else None

    def catch_up(self) -> None:
        if self.awaited and hasattr(sys.modules.get("ml_dtypes"), "finfo"):
            self._take_in(bfloat16())

    def _take_in(self, dtype: DType) -> None:
        """In place, since the kernels and copies of this hold its tables. It may run twice."""
        name, spellings = "bfloat16", (dtype, dtype.type)
        self.by_name[name], self.backend.xp.bfloat16 = dtype, dtype.type
        self._finfo[name] = FloatInfo(name, dtype, self.own_finfo(dtype))
        self._joins.update({a: {b: self.join(a, b) for b in self.by_name} for a in self.by_name})
        for dtypes in self.with_half:
            dtypes.update(spellings)
        self.names.update(dict.fromkeys(spellings, name))
        self._dtype_types.add(type(dtype))
        self.awaited.clear()  # type: ignore[attr-defined]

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
