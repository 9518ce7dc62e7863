"""NumPy arrays as operands. With x64 off, JAX wraps their 64-bit integers without a warning.

See https://github.com/jax-ml/jax/issues/18385.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ...._assembly.diagnosis import explain
from ...._core.backend import Backend
from ...._core.types import DType
from ...._functions import DEFINITIONS

_MAY_HOLD_HOST_DATA = (np.ndarray, np.generic, list, tuple)


def require_held(backend: Backend, host: Any, dtype: DType | None = None) -> None:
    """Raise if the integers of a NumPy array would wrap, in their own dtype or in this one."""
    dtypes = backend.dtypes
    if host.dtype.kind in "iu" and host.size:
        own = host.dtype.newbyteorder("=") if dtype is None else dtypes.requested(dtype)
        if (name := dtypes.names.get(own)) is not None and dtypes.held(name) != name:
            for extreme in (host.min(), host.max()):
                dtypes.require_fit(int(extreme), dtypes.by_name[name])


def _check(backend: Backend, operands: Iterable[Any]) -> None:
    for x in operands:
        if isinstance(x, (list, tuple)):
            _check(backend, x)
        elif isinstance(x, (np.ndarray, np.generic)):
            if np.ma.is_masked(x):
                raise TypeError("JAX has no masked arrays. Fill this one first, with its filled().")
            require_held(backend, x)


def with_host_operands(backend: Backend, name: str, own: Callable[..., Any]) -> Callable[..., Any]:
    if not DEFINITIONS[name].operands or DEFINITIONS[name].result == "metadata":
        return own  # the conversions check for themselves, knowing the dtype that is asked for

    def function(*args: Any, **kwargs: Any) -> Any:
        for x in (*args, *kwargs.values()) if kwargs else args:
            if isinstance(x, _MAY_HOLD_HOST_DATA):
                _check(backend, (x,))
        try:
            return own(*args, **kwargs)
        except Exception as error:
            explain(backend, DEFINITIONS[name], error, args, kwargs)
            raise

    vars(function)["__wrapped__"] = own  # for its signature
    return function
