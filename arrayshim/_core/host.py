"""The host: its memory, and NumPy as the common ground, which is imported only when needed."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any

from .libraries import LIBRARIES, imported
from .types import DType


@functools.cache
def host_backend() -> Any:
    return LIBRARIES["numpy"].backend()  # the public module would import all of NumPy's parts


def is_numpy_scalar(x: object) -> bool:
    numpy = imported("numpy")
    return numpy is not None and isinstance(x, numpy.generic)


def is_numpy_array(x: object) -> bool:
    numpy = imported("numpy")
    return numpy is not None and isinstance(x, (numpy.ndarray, numpy.generic))


def bfloat16() -> DType:
    import numpy

    try:
        import ml_dtypes
    except ImportError as error:
        raise TypeError("NumPy holds bfloat16 only if ml_dtypes is installed.") from error
    return numpy.dtype(ml_dtypes.bfloat16)


def memory() -> int:
    """The most bytes of the host's memory that this process could ever hold."""
    if sys.platform == "win32":
        return 2**48
    import resource

    caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([machine, *[cap for cap in caps if cap != resource.RLIM_INFINITY]])
