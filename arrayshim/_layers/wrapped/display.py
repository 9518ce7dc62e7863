"""The text of a wrapped array."""

from __future__ import annotations

import importlib.util

from ..._core.backend import Backend
from ..._core.types import Native


def describe(class_name: str, backend: Backend, native: Native) -> str:
    """Values if they are at hand, so that printing never runs a graph or breaks a trace."""
    if not isinstance(native, backend.array_types):  # a placeholder from a transform
        return f"{class_name}({native!r})"
    dtype = backend.dtypes.name_of(native) or native.dtype
    details = f"dtype={dtype}, backend={backend.library}"
    shape = backend.shape(native)
    if not backend.can_read(native):
        return f"{class_name}(..., shape={shape}, {details})"
    if importlib.util.find_spec("numpy") is None:
        return f"{class_name}({native!r})"
    import numpy

    host = backend.to_numpy(native)
    if host.size == 0 or host.size > numpy.get_printoptions()["threshold"]:
        details = f"shape={shape}, {details}"
    values = numpy.array2string(host, separator=", ", prefix=f"{class_name}(")
    return f"{class_name}({values}, {details})"
