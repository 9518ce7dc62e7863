"""The base of all code that serves every backend.

Operators appear in such code only between floating-point or boolean arrays of one dtype, where
every library's array object can be trusted. Both sides of `&`, `|` and `!=` must derive from the
same arguments, because not every vmap gets these right when only one side is mapped.
"""

from __future__ import annotations

from collections.abc import Callable
from numbers import Complex, Integral, Real
from typing import TYPE_CHECKING, Any

from .._core.backend import Backend
from .._core.host import is_numpy_scalar
from .._core.lattice import SCALAR_RANK
from .._core.types import Device, DType, Native, Scalar

if TYPE_CHECKING:
    from .._core.namespace import Namespace


class Portable:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.dtypes = backend.dtypes
        self.xp: Namespace = backend.xp

    def cast(self, x: Native, dtype: DType) -> Native:
        return x if x.dtype == dtype else self.xp.astype(x, dtype)

    def copied(self, x: Native) -> Native:
        return self.xp.astype(x, x.dtype, copy=True)

    def floating(self, x: Native) -> Native:
        """`x`, with integers and booleans cast as a floating-point function takes them."""
        return (
            x if x.dtype in self.dtypes.inexact else self.cast(x, self.floating_dtype(x.dtype, x))
        )

    def floating_dtype(self, dtype: DType, like: Native) -> DType:
        """That in which a floating-point function takes this dtype, on the device of `like`."""
        if dtype in self.dtypes.inexact:
            return dtype
        floating = self.dtypes.floating(dtype)
        is_wide = self.dtypes.names.get(floating) == "float64"
        return self.widest_real(self.backend.device(like)) if is_wide else floating

    def widest_real(self, device: Device | None) -> DType:
        has_float64 = "float64" in self.backend.dtype_names(device)
        return self.dtypes.by_name["float64" if has_float64 else "float32"]

    def in_float32(
        self, function: Callable[..., Native], x: Native, dtype: DType | None = None, **kwargs: Any
    ) -> Native:
        """Compute in float32, for a half-precision result: `dtype`, or else that of `x`."""
        dtype = x.dtype if dtype is None else dtype
        wide = self.xp.astype(self.cast(x, dtype), self.xp.float32)
        return self.xp.astype(function(wide, **kwargs), dtype)

    def in_index_dtype(self, indices: Native) -> Native:
        dtypes = self.dtypes
        index = dtypes.default(int)
        if dtypes.iinfo(indices.dtype).max > dtypes.iinfo(index).max:  # it would turn negative
            indices = self.xp.minimum(indices, dtypes.iinfo(index).max)
        return self.cast(indices, index)

    def is_array(self, x: Any) -> bool:
        return isinstance(x, self.backend.array_types)

    def operand(self, x: Any) -> Any:
        """An array or a symbol as it is, and any other kind of number as a plain Python scalar."""
        if type(x) in SCALAR_RANK or isinstance(x, self.backend.array_types):
            return x
        if self.backend.symbolic_type(x):
            return x
        for kind, scalar_type in ((Integral, int), (Real, float), (Complex, complex)):
            if isinstance(x, kind):
                return scalar_type(x)  # type: ignore[arg-type,call-overload]
        return x.item() if is_numpy_scalar(x) else self.backend.as_array(x)

    def promote(self, *operands: Native | Scalar, floating: bool = False) -> list[Native]:
        """Arrays and Python scalars, as arrays of their common dtype."""
        checked = [self.operand(x) for x in operands]
        array_types, symbolic_type = self.backend.array_types, self.backend.symbolic_type
        arrays = [x for x in checked if isinstance(x, array_types)]
        if not arrays:
            raise TypeError("At least one operand must be an array, not a Python scalar.")
        numbers = [
            x if type(x) in SCALAR_RANK else symbolic_type(x)()  # type: ignore[misc]
            for x in checked
            if not isinstance(x, array_types)
        ]
        dtype = self.dtypes.result_type(*arrays, *numbers)
        if floating:
            dtype = self.floating_dtype(dtype, arrays[0])
        return [
            self.cast(x, dtype)
            if isinstance(x, array_types)
            else self.backend.scalar(x, dtype, arrays[0])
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

    def part(self, x: Native, axis: int, part: slice | int) -> Native:
        """A part of one axis, by NumPy's rules for slices whatever the library's are."""
        key = [part if one == axis else slice(None) for one in range(x.ndim)]
        return self.backend.get_item(x, tuple(key))

    def with_gradient_of(self, value: Native, source: Native) -> Native:
        """`value`, signed zeros included, differentiating as the finite array `source` does."""
        stop_gradient = self.backend.stop_gradient
        return stop_gradient(value) - (stop_gradient(source) - source)

    def may_hold(self, condition: Native) -> bool:
        """False only if it can be seen to hold nowhere, so that a costly formula can be skipped."""
        return not self.backend.can_read(condition) or self.backend.item(self.xp.any(condition))  # type: ignore[return-value]

    def finite_part(self, x: Native) -> Native:
        """`x`, with 0 for each infinity and NaN: a source for `with_gradient_of`."""
        return self.xp.where(self.xp.isfinite(x), x, 0.0)

    def before(self, x: Native, ndim: int) -> Native:
        """`x` with axes of size 1 at its end, so that it lines up with another's first axes."""
        return x if x.ndim == ndim else self.xp.expand_dims(x, axis=tuple(range(x.ndim, ndim)))

    def root(self, squares: Native) -> Native:
        """The square root that ends a norm, with a gradient of 0 at 0 instead of NaN."""
        xp, is_zero = self.xp, self.xp.equal(squares, 0)
        return xp.where(is_zero, 0.0, xp.sqrt(xp.where(is_zero, 1.0, squares)))

    def adjoint(self, x: Native) -> Native:
        x = self.xp.matrix_transpose(x)
        return self.xp.conj(x) if x.dtype in self.dtypes.complex else x
