"""Refusing masked arrays where NumPy ignores the mask.

See https://github.com/numpy/numpy/issues/18675.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.backend import Backend
from ..._core.naming import named, with_methods_of
from ..._functions import FUNCTIONS

Function = Callable[..., Any]

_PLAIN = frozenset([np.ndarray, bool, int, float, complex, str, type(None)])
_OF_ANY_ARGUMENT = """
    broadcast_arrays broadcast_to concat cumulative_prod cumulative_sum diff full full_like isin
    linspace matmul meshgrid searchsorted stack tensordot tril triu vecdot where
"""
# The functions that would ignore a mask, each with the first argument in which it would.
IGNORING = {
    **{one.name: 0 for one in FUNCTIONS if one.chapter in ("linalg", "fft")},
    **dict.fromkeys(_OF_ANY_ARGUMENT.split(), 0),
    **dict.fromkeys(["repeat", "take", "take_along_axis"], 1),
}
del IGNORING["diagonal"], IGNORING["matrix_transpose"], IGNORING["fftfreq"], IGNORING["rfftfreq"]


def _require_unmasked(backend: Backend, name: str, x: Any) -> None:
    if isinstance(x, (list, tuple)):
        for item in x:
            if type(item) not in _PLAIN:
                _require_unmasked(backend, name, item)
        return
    try:
        backend.require_unmasked(x)
    except TypeError as error:
        raise TypeError(f"{name}(): {error}") from None


def refusing_masks(backend: Backend, name: str, own: Function) -> Function:
    first = IGNORING[name]

    def function(*args: Any, **kwargs: Any) -> Any:
        for x in args[first:] if first else args:
            if type(x) not in _PLAIN:
                _require_unmasked(backend, name, x)
        if not kwargs:
            return own(*args)
        for x in kwargs.values():
            if type(x) not in _PLAIN:
                _require_unmasked(backend, name, x)
        return own(*args, **kwargs)

    return with_methods_of(own, functools.wraps(own, updated=())(named(name, function)))
