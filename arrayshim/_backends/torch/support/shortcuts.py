"""What a wrapped array can leave to a tensor's own indexing and in-place methods."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ...._core.dtypes import DTypes
from ...._core.shortcuts import Shortcuts
from ...._core.types import DType, Native
from ..private import are_transforms_active, is_compiling

_WITHOUT_BOUNDS = frozenset([int, type(None), type(...)])
_INDEX_DTYPES = frozenset([torch.bool, torch.int64])
_FLOAT32_MAX = int(torch.finfo(torch.float32).max)
_REFUSALS = (IndexError, RuntimeError, TypeError, ValueError)


def are_apart(x: Native, other: Native) -> bool:
    """Whether they surely share no memory. PyTorch notices only some overlaps."""
    if is_dynamo_compiling():
        return False
    try:
        if x.is_contiguous() and other.is_contiguous():
            gap = other.data_ptr() - x.data_ptr()
            return gap >= x.nbytes if gap >= 0 else -gap >= other.nbytes
        first, second = x.untyped_storage(), other.untyped_storage()
        gap = second.data_ptr() - first.data_ptr()
        return gap >= first.nbytes() or -gap >= second.nbytes()
    except RuntimeError:  # a transform's tensor has no memory
        return False


def _is_basic(key: Any) -> bool:
    """Integers, None, one ellipsis, and slices that run forwards."""
    ellipses = 0
    for part in key if type(key) is tuple else (key,):
        if type(part) is slice:
            if part.step is not None and not (type(part.step) is int and part.step > 0):
                return False
        elif type(part) not in _WITHOUT_BOUNDS:
            return False
        elif part is ...:
            ellipses += 1
    return ellipses < 2


def _is_gather(x: Native, key: Any, *, is_written: bool = False) -> bool:
    """Index arrays and masks, among whole axes. An integer beside them would differ."""
    if not (is_compiling() or x.numel()):  # PyTorch would check no index
        return False
    for part in key if type(key) is tuple else (key,):
        if type(part) is Tensor:
            if part.dtype not in _INDEX_DTYPES or not part.ndim:
                return False
            if is_written and part.dtype is x.dtype and not are_apart(x, part):
                return False
        elif type(part) is not slice or not part.start is part.stop is part.step is None:
            return False
    return True


class TorchShortcuts(Shortcuts):
    plain_type = Tensor
    view_keys, array_keys = frozenset([int, slice, type(None)]), _INDEX_DTYPES

    def __init__(self, dtypes: DTypes) -> None:
        self._full = dtypes.among("float32", "float64")
        self._whole = dtypes.among("signed integer", "uint8")
        self._numbers = self._full | self._whole
        self._with_kernels = dtypes.among("bool", "floating") | self._whole
        floats, bits = dtypes.real_floating, self._whole | {torch.bool}
        self.updates = {
            # The namespace mends these for the other dtypes.
            "add": self._in_place(Tensor.add_, floats | self._whole),
            "subtract": self._in_place(Tensor.sub_, floats | self._whole),
            "multiply": self._in_place(Tensor.mul_, dtypes.inexact | self._whole),
            "divide": self._in_place(Tensor.div_, dtypes.inexact, numbers_on_cpu_only=True),
            "pow": self._power(self._in_place(Tensor.pow_, floats)),
            "floor_divide": self._in_place(Tensor.floor_divide_, self._whole),
            "remainder": self._in_place(Tensor.remainder_, self._whole),
            "bitwise_and": self._in_place(Tensor.bitwise_and_, bits),
            "bitwise_or": self._in_place(Tensor.bitwise_or_, bits),
            "bitwise_xor": self._in_place(Tensor.bitwise_xor_, bits),
            "bitwise_left_shift": self._in_place(Tensor.bitwise_left_shift_, self._whole),
            "bitwise_right_shift": self._in_place(Tensor.bitwise_right_shift_, self._whole),
        }

    def _takes_number(self, dtype: DType, number: Any) -> bool:
        if type(number) is float:
            return dtype in self._full and -_FLOAT32_MAX <= number <= _FLOAT32_MAX
        if type(number) is int:
            return dtype in self._numbers and 0 <= number < 128
        return type(number) is bool and dtype is torch.bool

    def _in_place(
        self,
        method: Callable[..., Native],
        direct: frozenset[DType],
        numbers_on_cpu_only: bool = False,
    ) -> Callable[[Native, Any], bool]:
        """CUDA divides by a number through its reciprocal."""
        full, takes_number = self._full, self._takes_number

        def update(x: Native, other: Any) -> bool:
            if (dtype := x.dtype) not in direct or x.requires_grad:
                return False
            if type(other) is Tensor:
                is_alike = other.dtype is dtype or (
                    dtype in full and other.dtype in full and other.ndim
                )
                if not is_alike or other.requires_grad or not (other is x or are_apart(x, other)):
                    return False
            elif not takes_number(dtype, other) or (numbers_on_cpu_only and not x.is_cpu):
                return False
            if is_dynamo_compiling():  # which fuses the long way, and cannot catch an error
                return False
            try:
                method(x, other)
            except RuntimeError as error:
                if "ZeroDivision" in str(error):  # part of `x` may have been written
                    raise
                return False
            return True

        return update

    def _power(self, update: Callable[[Native, Any], bool]) -> Callable[[Native, Any], bool]:
        """For a number of ±0.5 PyTorch takes a square root, which the namespace mends."""
        return lambda x, other: (type(other) is not float or abs(other) != 0.5) and update(x, other)

    def read(self, x: Native, key: Any) -> Native:
        kind = type(key)
        try:
            if kind is slice and key.step is None:
                return x[key]
            if kind is int:
                return x[key].clone() if x.ndim == 1 else x[key]
            if _is_basic(key):
                result = x[key]
                if result.ndim or ... in (key if kind is tuple else (key,)):
                    return result
                return result.clone()  # one element is a copy, as in `get_item`
            if x.dtype in self._with_kernels and _is_gather(x, key):
                return x[key]
        except _REFUSALS:
            pass
        return NotImplemented

    def write(self, x: Native, key: Any, value: Any) -> bool:
        dtype = x.dtype
        if type(value) is Tensor:
            is_alike = value.dtype is dtype or (dtype in self._full and value.dtype in self._full)
            if not is_alike or not are_apart(x, value):
                return False
        elif not self._takes_number(dtype, value) or is_dynamo_compiling():
            return False
        is_basic = type(key) is int or (type(key) is slice and key.step is None) or _is_basic(key)
        if not is_basic and not (
            dtype in self._with_kernels and _is_gather(x, key, is_written=True)
        ):
            return False
        if (
            not is_basic
            and type(value) is Tensor
            and (not x.is_cpu or is_compiling() or are_transforms_active())
        ):
            return False  # of the values for a repeated index, any one would stay
        try:
            x[key] = value
        except _REFUSALS:
            return False
        return True

    def may_update_by_parts(self, x: Native, other: Any) -> bool:
        if is_dynamo_compiling() or x.requires_grad or not x.is_cpu:
            return False
        if isinstance(other, Tensor):
            return not other.requires_grad and are_apart(x, other)
        return not is_compiling()
