"""Gradients and `vmap` for the libraries that have none: NumPy, CuPy and Dask.

The tracer is one more backend, whose kernels are a few primitives over the library's own functions.
Start with `levels`.
"""

from __future__ import annotations

import threading
from typing import Any

from .kernels import assembled

_building = threading.Lock()


def tracer_of(base: Any) -> Any:
    with _building:
        if base.tracer is None:
            base.tracer = assembled(base)
    return base.tracer
