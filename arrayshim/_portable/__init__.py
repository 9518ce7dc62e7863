"""Implementations that backends share, written in terms of the standard's own functions.

A backend takes the ones it lacks as bound methods, which keep their name and signature and
add no frame: `unique_all = SetFunctions(backend).unique_all`.

Operators appear here only between floating-point or boolean arrays of one dtype, where every
backend's array object can be trusted. Both sides of `&`, `|` and `!=` must derive from the same
arguments, because MLX's vmap gets these wrong when only one side is mapped.
"""

from __future__ import annotations

import sys
from numbers import Complex, Integral, Real
from typing import Any

from .._backend import Backend
from .._lattice import SCALAR_RANK
from .._types import DType, Native, Scalar


def is_numpy_scalar(x: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(x, numpy.generic)


class Portable:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.dtypes = backend.dtypes
        self.xp: Any = backend.xp

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.backend,)

    def cast(self, x: Native, dtype: DType) -> Native:
        return x if x.dtype == dtype else self.xp.astype(x, dtype)

    def operand(self, x: Any) -> Any:
        """An array as it is, and any kind of number as a plain Python scalar."""
        if type(x) in SCALAR_RANK or isinstance(x, self.backend.array_types):
            return x
        for kind, scalar_type in ((Integral, int), (Real, float), (Complex, complex)):
            if isinstance(x, kind):
                return scalar_type(x)  # type: ignore[arg-type,call-overload]
        if is_numpy_scalar(x):
            return x.item()
        raise TypeError(
            f"Expected a {self.backend.library} array or a Python scalar, "
            f"but got {type(x).__name__}. Convert it with xp.asarray()."
        )

    def promote(self, *operands: Native | Scalar, floating: bool = False) -> list[Native]:
        """Arrays and Python scalars, as arrays of their common dtype."""
        checked = [self.operand(x) for x in operands]
        arrays = [x for x in checked if type(x) not in SCALAR_RANK]
        if not arrays:
            raise TypeError("At least one operand must be an array, not a Python scalar.")
        dtype = self.dtypes.result_type(*checked)
        if floating:
            dtype = self.dtypes.floating(dtype)
        return [
            self.backend.scalar(x, dtype, arrays[0])
            if type(x) in SCALAR_RANK
            else self.cast(x, dtype)
            for x in checked
        ]

    def comparable(self, x1: Native | Scalar, x2: Native | Scalar) -> list[Native]:
        """`promote` for comparisons, which have an answer even for an integer out of range."""
        for array, number in ((x1, x2), (x2, x1)):
            is_array = isinstance(array, self.backend.array_types)
            if type(number) is int and is_array and not self.dtypes.fits(number, array.dtype):  # type: ignore[union-attr]
                # Every element is on the same side of the number as zero is.
                stand_ins = [self.xp.zeros_like(array, dtype=self.xp.int8), 1 if number > 0 else -1]
                return self.promote(*(stand_ins if array is x1 else stand_ins[::-1]))
        return self.promote(x1, x2)

    def with_gradient_of(self, value: Native, source: Native) -> Native:
        """`value`, signed zeros included, differentiating as the finite array `source` does."""
        stop_gradient = self.backend.stop_gradient
        return stop_gradient(value) - (stop_gradient(source) - source)
