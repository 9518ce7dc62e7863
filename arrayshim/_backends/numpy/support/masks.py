"""Refusing masked arrays where NumPy ignores the mask.

See https://github.com/numpy/numpy/issues/18675.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...._assembly.diagnosis import explain
from ...._core.backend import Backend
from ...._functions import DEFINITIONS, FUNCTIONS

Function = Callable[..., Any]

_PLAIN = frozenset([np.ndarray, bool, int, float, complex, str, type(None)])
_OF_ANY_ARGUMENT = """
    broadcast_arrays broadcast_to concat cumulative_prod cumulative_sum diff full isin linspace
    matmul meshgrid searchsorted stack tensordot tril triu vecdot where
"""
# The functions that would ignore a mask, each with the first argument in which it would.
IGNORING = {
    **{one.name: 0 for one in FUNCTIONS if one.chapter in ("linalg", "fft")},
    **dict.fromkeys(_OF_ANY_ARGUMENT.split(), 0),
    **dict.fromkeys(["full_like", "repeat", "take", "take_along_axis"], 1),
}
del IGNORING["diagonal"], IGNORING["matrix_transpose"], IGNORING["fftfreq"], IGNORING["rfftfreq"]


def honours_mask(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """`diff` loses one only where it joins arrays."""
    joined = (*args[3:], kwargs.get("prepend"), kwargs.get("append"))
    return name == "diff" and all(x is None for x in joined)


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
        for x in (*args[first:], *kwargs.values()) if first or kwargs else args:
            if type(x) not in _PLAIN:
                for item in x if type(x) is list else (x,):
                    if type(item) not in _PLAIN and not honours_mask(name, args, kwargs):
                        _require_unmasked(backend, name, item)
        try:
            return own(*args, **kwargs) if kwargs else own(*args)
        except Exception as error:
            explain(backend, DEFINITIONS[name], error, args, kwargs)
            raise

    vars(function)["__wrapped__"] = own  # for its signature
    return function
