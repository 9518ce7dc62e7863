"""What a wrapped array can leave to NumPy's own indexing and in-place operators."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ...._core.dtypes import DTypes
from ...._core.shortcuts import Shortcuts
from ...._core.types import Native

_BASIC = frozenset([int, slice, type(None), type(...)])
_SCALARS = frozenset([np.dtype(code).type for code in "?bhilBHILefd"])
_OPERANDS = _SCALARS | {ndarray, bool, int, float, complex}
_KIND_RANK = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
_FLOAT32, _FLOAT64, _INDEX = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.intp)
_BOOL = np.dtype(bool)
_FEW = 512  # elements, which are copied in less time than a test for overlap takes


def overlaps(x: Native, value: Native) -> bool:
    owns_memory = x.base is None and value.base is None
    return x is value if owns_memory else np.may_share_memory(x, value)


def assign(x: Native, key: Any, value: Native) -> None:
    """NumPy goes wrong for a value that overlaps `x`, except in a shift along one axis."""
    if overlaps(x, value):
        is_shift = type(key) is slice and x.ndim == 1 and x[key].strides == value.strides
        value = value if is_shift else value.copy()
    x[key] = value


def _is_plain(key: Any) -> bool:
    """Whether NumPy means by a key what the other backends do."""
    for part in key if type(key) is tuple else (key,):
        if type(part) is ndarray:
            # It reads the largest uint64 as negative, and copies for a 0-d integer.
            if not part.ndim or (part.dtype is not _INDEX and part.dtype.kind not in "bi"):
                return False
        elif type(part) not in _BASIC:
            return False
    return True


def _is_part_of(x: Native, key: Any) -> bool:
    for part in key if type(key) is tuple else (key,):
        if type(part) is ndarray and overlaps(x, part):
            return True
    return False


def _takes(x: Native, value: Native) -> bool:
    return _KIND_RANK.get(value.dtype.kind, 4) <= _KIND_RANK.get(x.dtype.kind, -1)


def _in_place(apply: Callable[[Native, Any], Native]) -> Callable[[Native, Any], bool]:
    def update(x: Native, other: Any) -> bool:
        if type(x) is not ndarray or type(other) not in _OPERANDS:
            return False
        try:
            apply(x, other)
        except (TypeError, ValueError):
            return False
        return True

    return update


_power, _floor_divide = _in_place(operator.ipow), _in_place(operator.ifloordiv)


class NumPyShortcuts(Shortcuts):
    plain_type = ndarray
    scalar_types = _SCALARS
    keys = frozenset([int, slice, type(None)])
    array_keys = frozenset([_BOOL, _INDEX])
    has_buffers = True

    def __init__(self, dtypes: DTypes) -> None:
        self.assignable = {
            bool: dtypes.among("all"),
            int: dtypes.among("numeric"),
            float: dtypes.inexact,
            complex: dtypes.complex,
        }
        self.updates = {
            "add": _in_place(operator.iadd),
            "subtract": _in_place(operator.isub),
            "multiply": _in_place(operator.imul),
            "divide": _in_place(operator.itruediv),
            "remainder": _in_place(operator.imod),
            "bitwise_and": _in_place(operator.iand),
            "bitwise_or": _in_place(operator.ior),
            "bitwise_xor": _in_place(operator.ixor),
            "bitwise_left_shift": _in_place(operator.ilshift),
            "bitwise_right_shift": _in_place(operator.irshift),
            # The namespace mends these two for other operands.
            "floor_divide": lambda x, other: x.dtype.kind in "iu" and _floor_divide(x, other),
            "pow": lambda x, other: (
                type(other) in (int, float) and other != 0.5 and _power(x, other)
            ),
        }

    def read(self, x: Native, key: Any) -> Native:
        try:
            if type(key) is ndarray and key.dtype in self.array_keys and key.ndim:
                return x[key]
            return x[key] if isinstance(x, ndarray) and _is_plain(key) else NotImplemented
        except (IndexError, ValueError):
            return NotImplemented

    def write(self, x: Native, key: Any, value: Any) -> bool:
        if type(x) is not ndarray:
            return False
        if type(key) is ndarray:
            if key.dtype is not _INDEX and key.dtype is not _BOOL and not _is_plain(key):
                return False
        elif type(key) not in _BASIC and not _is_plain(key):
            return False
        dtype = x.dtype
        if dtype is not _FLOAT64 and dtype is not _FLOAT32 and _is_part_of(x, key):
            return False
        try:
            if type(value) is ndarray:
                if value.dtype is not dtype and not _takes(x, value):
                    return False
                if type(key) is ndarray and key.dtype is _INDEX:
                    x[key] = value  # here NumPy looks for overlap itself: numpy/numpy#26558
                elif value.size < _FEW:
                    x[key] = value.copy()
                else:
                    assign(x, key, value)
            elif dtype in self.assignable.get(type(value), ()) or (
                type(value) in _SCALARS and value.dtype == dtype
            ):
                x[key] = value
            else:
                return False
        except (IndexError, TypeError, ValueError):
            return False
        return True

    def may_update_by_parts(self, x: Native, other: Any) -> bool:
        is_apart = type(other) is not ndarray or not overlaps(x, other)
        return type(x) is ndarray and type(other) in _OPERANDS and is_apart
