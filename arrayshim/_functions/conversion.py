"""Functions that make an array from another object."""

from __future__ import annotations

from typing import Any

from .._core.dispatch import is_wrapped
from .._core.errors import NoExportError
from .._core.foreign import require_convertible
from .._core.lattice import SCALAR_RANK
from .._core.structures import elements, map_structure
from .._core.types import DLPACK_CPU, Device, DType, Native
from .definition import Chapter, define, kernel


class _Moved:
    """A producer that is asked to export to another kind of device, which only it can do."""

    def __init__(self, producer: Any, device: tuple[Any, int], copy: bool | None) -> None:
        self._producer, self._device, self._copy = producer, device, copy

    def __dlpack_device__(self) -> tuple[Any, int]:
        return self._device

    def __dlpack__(self, **options: Any) -> Any:
        return self._producer.__dlpack__(
            **{**options, "dl_device": self._device, "copy": self._copy}
        )


class Conversion(Chapter, name="creation"):
    @define((), accepts="all", result="requested")
    def asarray(
        self,
        obj: object,
        /,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        copy: bool | None = None,
    ) -> Native:
        """`obj` as an array. It may be an array, a buffer, a number or nested sequences.

        `copy=True` always copies, and `copy=False` raises ValueError where it would have to.
        Without `dtype`, an array keeps its own and numbers get the default one of their highest
        kind. Gradients keep flowing, also from arrays inside a list. An integer that the dtype
        cannot hold raises OverflowError.
        """
        source: Any = self.unwrapped(obj)
        dtype = None if dtype is None else self.dtypes.requested(dtype)
        with self.backend.placed(device):
            if type(source) in SCALAR_RANK or isinstance(source, (list, tuple, range)):
                if copy is False:
                    raise ValueError(f"The memory of a {type(obj).__name__} cannot be shared.")
                return self.from_sequence(source, dtype, device)
            if not self.backend.owns(source):
                require_convertible(source, "asarray")
                source = self._from_foreign(source, dtype, copy)
                copy = False if copy is False else None
            dtype = source.dtype if dtype is None else dtype
            result = self.xp.astype(source, dtype, copy=bool(copy), device=device)
        if copy is False and result is not source:
            raise ValueError("An array's dtype or device cannot be changed without a copy.")
        return result

    def unwrapped(self, obj: Any) -> Any:
        """The native array inside a wrapped one of this library. Anything else is unchanged."""
        return obj._native if is_wrapped(obj) and self.backend.owns(obj._native) else obj

    def from_sequence(self, obj: Any, dtype: DType | None, device: Device | None) -> Native:
        xp, dtypes, items = self.xp, self.dtypes, elements(obj)
        kinds = set(map(type, items))
        if kinds <= SCALAR_RANK.keys():
            dtype = dtypes.default(*(kinds or [float])) if dtype is None else dtype
            if complex in kinds and dtype not in dtypes.complex and dtype != xp.bool:
                raise TypeError(f"Complex numbers cannot be held as {dtypes.names[dtype]}.")
            if items and dtype in dtypes.integral:
                dtypes.require_fit(int(min(items)), dtype)
                dtypes.require_fit(int(max(items)), dtype)
                if float in kinds:  # PyTorch refuses -0.5 as unsigned
                    obj = map_structure(lambda n: int(n) if type(n) is float else n, obj)
            return self._from_numbers(list(obj) if isinstance(obj, range) else obj, dtype, device)
        items = [self.unwrapped(item) for item in items]
        if not (arrays := [item for item in items if self.backend.owns(item)]):
            require_convertible(obj, "asarray")
            return xp.asarray(self._from_foreign(obj, dtype, None), dtype=dtype, device=device)
        if dtype is None:
            dtype = dtypes.result_type(
                *[item if type(item) in SCALAR_RANK else xp.asarray(item) for item in items]
            )
        device = self.backend.device(arrays[0]) if device is None else device
        return xp.stack([xp.asarray(item, dtype=dtype, device=device) for item in obj])

    @kernel
    def _from_numbers(self, obj: Any, dtype: DType, device: Device | None) -> Native:
        """A Python scalar or nested sequences of them, which fit the dtype."""
        import numpy

        with numpy.errstate(over="ignore"):
            host = numpy.array(obj, self.dtypes.names[dtype])
        return self.xp.asarray(self.backend.from_numpy(host), device=device)

    @kernel
    def _from_foreign(self, obj: Any, dtype: DType | None, copy: bool | None) -> Native:
        """A buffer or another library's array, honouring `copy`. The cast may be left undone."""
        import numpy

        if copy is False:
            raise ValueError(
                f"{self.backend.library} cannot share a {type(obj).__name__}'s memory."
            )
        host = numpy.asarray(obj)
        if host.dtype.kind in "OSU":
            raise TypeError(
                f"Unsupported input for an array: {type(obj).__name__} of {host.dtype}."
            )
        return self.backend.from_numpy(host.copy() if copy else host)

    @define((), accepts="all", result="requested")
    def from_dlpack(
        self, x: object, /, *, device: Device | None = None, copy: bool | None = None
    ) -> Native:
        """Another library's array, with its dtype, taken through DLPack.

        Memory is shared where that is safe. `copy=True` never shares it, and `copy=False` raises
        where it cannot.
        """
        source = self.unwrapped(x)
        if not self.backend.owns(source):  # our own needs no export, and a traced one has none
            if not hasattr(source, "__dlpack__"):
                raise NoExportError(f"{type(x).__name__} has no attribute '__dlpack__'.")
            require_convertible(source, "from_dlpack")
            kind = (
                source.__dlpack_device__()[0]
                if device is not None and hasattr(source, "__dlpack_device__")
                else DLPACK_CPU
            )
            if kind != DLPACK_CPU:
                wanted = self.backend.dlpack_device(self.xp.empty(0, device=device))
                source = source if wanted[0] == kind else _Moved(source, wanted, copy)
            with self.backend.placed(device):
                source, copy = self._from_dlpack(source, copy), False if copy is False else None
        return self.xp.asarray(source, device=device, copy=copy)

    @kernel
    def _from_dlpack(self, x: Any, copy: bool | None) -> Native:
        import numpy

        return self._from_foreign(numpy.from_dlpack(x), None, copy)
