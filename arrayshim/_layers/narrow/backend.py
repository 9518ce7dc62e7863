"""A backend seen without its 64-bit dtypes."""

from __future__ import annotations

import math
from typing import Any

from ..._core.backend import Backend
from ..._core.dtypes import DTypes, FloatInfo, IntInfo
from ..._core.lattice import JOIN, NARROWED, SCALAR_RANK
from ..._core.types import Device, DType, Native, Scalar


class NarrowDTypes(DTypes):
    """Still recognises the 64-bit dtypes, but never answers with one."""

    def __init__(self, base: DTypes) -> None:
        self.base = base
        super().__init__(base.library, base.by_name, base.names)
        self.wide = self.among(*NARROWED)

    def held(self, name: str) -> str:
        return NARROWED.get(name, name)

    def join(self, a: str, b: str) -> str:
        return self.held(JOIN[self.held(a)][self.held(b)])

    def own_finfo(self, dtype: DType) -> object:
        return self.base.own_finfo(dtype)

    def narrowed(self, dtype: DType) -> DType:
        name = self.name_of(dtype)
        if name is None:
            if isinstance(dtype, str) and dtype in self.by_name:
                return self.by_name[self.held(dtype)]
            if isinstance(dtype, type) and dtype in SCALAR_RANK:
                return self.default(dtype)
            raise TypeError(f"A narrowed namespace has no dtype {dtype!r}.")
        return self.by_name[self.held(name)]

    def result_type(self, *arrays_and_dtypes: Native | Scalar | DType) -> DType:
        return super().result_type(*self.base.for_promotion(arrays_and_dtypes))

    def can_cast(self, from_: DType | Native, to: DType, /, **kwargs: Any) -> bool:
        return super().can_cast(from_, self.narrowed(to), **kwargs)

    def finfo(self, type: DType | Native, /) -> FloatInfo:
        return super().finfo(self.narrowed(type))

    def iinfo(self, type: DType | Native, /) -> IntInfo:
        return super().iinfo(self.narrowed(type))


class NarrowBackend:
    """Stands in for a `Backend`, and leaves all but dtypes to the one beneath."""

    is_narrow = True

    def __init__(self, base: Backend, xp: Any) -> None:
        self.plain = base
        self.xp = xp
        self.library, self.gaps, self.array_types = base.library, base.gaps, base.array_types
        self.layers: dict[str, Any] = {}
        self.for_users: dict[str, Any] = {}  # its functions are built on those of the base
        base.dtypes.on_first_use("bfloat16")
        self.dtypes = NarrowDTypes(base.dtypes)
        self.dtypes.backend = self

    def __getattr__(self, name: str) -> Any:
        return getattr(self.plain, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.xp, "__backend__")

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        return tuple([name for name in self.plain.dtype_names(device) if name not in NARROWED])

    def picklable_namespace(self) -> Any:
        return self.xp

    def for_promotion(self, operand: Any) -> Any:
        """A symbolic size promotes as the Python number that it stands for."""
        kind = self.plain.symbolic_type(operand)
        return operand if kind is None else kind()

    def require_fit(self, x: Native, dtype: DType) -> Native:
        """`x`, whose values have to be within an integer dtype's range once they are truncated."""
        limits, name = self.plain.dtypes.iinfo(dtype), self.plain.dtypes.names[dtype]
        low, high = limits.min, limits.max
        if x.dtype in self.plain.dtypes.inexact:
            low, high = math.nextafter(low - 1, 0), math.nextafter(high + 1, 0)
        message = f"The value {{}} does not fit in {name}."
        return self.plain.require_within(x, low, high, OverflowError, message)[0]

    def cast(self, x: Native, dtype: DType) -> Native:
        """A cast that narrowing brought about, and that so must not wrap an integer."""
        if x.dtype == dtype:
            return x
        dtypes = self.plain.dtypes
        between_integers = x.dtype in dtypes.integral and dtype in dtypes.integral
        if (
            between_integers
            and JOIN[dtypes.names[x.dtype]][dtypes.names[dtype]] != dtypes.names[dtype]
        ):
            x = self.require_fit(x, dtype)
        return self.plain.xp.astype(x, dtype)

    def narrow(self, obj: Any) -> Any:
        """An array, or a sequence of them, without 64-bit dtypes. Anything else is unchanged."""
        if isinstance(obj, self.array_types):
            return (
                self.cast(obj, self.dtypes.narrowed(obj)) if obj.dtype in self.dtypes.wide else obj
            )
        if isinstance(obj, (list, tuple)):
            items = [self.narrow(item) for item in obj]
            return items if isinstance(obj, list) else tuple(items)
        return obj
