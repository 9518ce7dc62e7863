"""Casting, and the functions on dtypes. A backend's `DTypes` carries out the latter."""

from __future__ import annotations

from .._core.dtypes import FloatInfo, IntInfo
from .._core.types import Device, DType, Native
from .definition import Chapter, X, define, primitive

OF_DTYPES = ("can_cast", "finfo", "iinfo", "isdtype", "result_type")


class DataType(Chapter, name="data_type"):
    @define(X, accepts="all", result="requested")
    def astype(
        self, x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
    ) -> Native:
        """`x` cast to `dtype`. With `copy=False`, `x` itself if nothing has to change.

        A number becomes True unless it is zero. Floats become integers by truncation, and what
        NaN or a value out of range then gives is the backend's own.
        """
        if not self.backend.owns(x):
            x = self.array(x)
        if dtype is not x.dtype:
            dtype = self.dtypes.requested(dtype)
        is_needed = copy or dtype != x.dtype
        if device is None:
            return self._astype(x, dtype) if is_needed else x
        with self.backend.placed(device):  # only that device may have the dtype
            x = self._astype(x, dtype) if is_needed else x
        return self.backend.to_device(x, device)

    @primitive("astype")
    def _astype(self, x: Native, dtype: DType) -> Native:
        """A new array, even if the dtype is the same."""

    @define((), accepts="all", result="metadata")
    def can_cast(self, from_: DType | Native, to: DType, /) -> bool:
        """Whether promoting `from_`, a dtype or an array, with the dtype `to` gives `to`."""
        return self.dtypes.can_cast(from_, to)

    @define((), accepts="all", result="metadata")
    def finfo(self, type: DType | Native, /) -> FloatInfo:
        """The limits of a floating-point `type`, a dtype or an array, as Python numbers.

        For a complex one, they are those of its parts.
        """
        return self.dtypes.finfo(type)

    @define((), accepts="all", result="metadata")
    def iinfo(self, type: DType | Native, /) -> IntInfo:
        """The limits of an integer `type`, a dtype or an array, as Python numbers."""
        return self.dtypes.iinfo(type)

    @define((), accepts="all", result="metadata")
    def isdtype(self, dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
        """Whether `dtype` is the dtype `kind`, is of that kind, or matches any in such a tuple.

        The kinds are "bool", "signed integer", "unsigned integer", "integral", "real floating",
        "complex floating" and "numeric".
        """
        return self.dtypes.isdtype(dtype, kind)

    @define((), accepts="all", result="metadata")
    def result_type(self, *arrays_and_dtypes: Native | complex | DType) -> DType:
        """The dtype that `arrays_and_dtypes` promote to. Python scalars may be among them.

        The standard's table leaves out mixed kinds. There a backend keeps its own answer, and
        one that has none makes an integer with a float that float.
        """
        return self.dtypes.result_type(*arrays_and_dtypes)
