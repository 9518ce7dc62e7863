"""Creation and casting. Whatever comes from outside the graph becomes a constant of it."""

from __future__ import annotations

from typing import Any

import ndonnx as ndx
import numpy as np

from ...._core.types import Device, DType, Native, Size
from ..backend import backend, declare
from ..support.graph import cast, constant, node, op

_from_host = declare.default("_from_foreign")


@declare.kernel
def _astype(x: Native, dtype: DType) -> Native:
    return x.copy() if x.dtype == dtype else cast(x, dtype)


@declare.kernel
def _from_foreign(obj: Any, dtype: DType | None, copy: bool | None) -> Native:
    if dtype is not None and not np.iscomplexobj(obj):  # the model then holds only that dtype
        with np.errstate(over="ignore"):
            obj = np.asarray(obj, dtype.unwrap_numpy())
    return _from_host(obj, dtype, copy)


@declare.kernel
def _count(length: Size, dtype: DType, device: Device | None) -> Native:
    limit = cast(length, ndx.int64) if backend.owns(length) else constant(length)
    return cast(node(op.range, constant(0), limit, constant(1)), dtype)


@declare.kernel
def _frequencies(n: int, d: float, dtype: DType, device: Device | None, one_sided: bool) -> Native:
    return constant((np.fft.rfftfreq if one_sided else np.fft.fftfreq)(n, d), dtype)
