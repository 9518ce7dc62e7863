"""SciPy's kernels, which are used where it is installed."""

from __future__ import annotations

import functools
import importlib
import importlib.util
from typing import Any

HAS_SCIPY = importlib.util.find_spec("scipy") is not None


@functools.cache
def scipy(module: str) -> Any:
    """Imported by the first call that needs it, since that takes longer than importing NumPy."""
    return importlib.import_module(f"scipy.{module}")
