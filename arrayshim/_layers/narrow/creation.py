"""The narrowed functions that choose a dtype: creation, conversion and casting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..._core.backend import Backend
from ..._core.foreign import require_convertible
from ..._core.host import host_backend, is_numpy_array, is_numpy_scalar
from ..._core.lattice import SCALAR_RANK
from ..._core.shapes import arange_length
from ..._core.structures import elements, map_structure
from ..._core.types import DLPACK_CPU, Device, DType, Native
from ..._formulas.portable import Portable
from ..layer import Implementation
from .backend import NarrowBackend


class NarrowCreation:
    def __init__(self, backend: NarrowBackend, narrowed: Callable[[Backend], Any]) -> None:
        self.backend, self.dtypes, self.base = backend, backend.dtypes, backend.plain
        self.operand, self.narrowed = Portable(backend.plain).operand, narrowed

    def adapt(self, name: str, own: Implementation) -> Implementation:
        """`own`, with `dtype=` always given: the narrowed request, or else the narrow default."""

        def adapted(*args: Any, dtype: DType | None = None, **kwargs: Any) -> Native:
            if name.endswith("_like"):
                x, *rest = args
                dtype = self.dtypes.narrowed(x if dtype is None else dtype)
                return own(x, *self.backend.narrow(rest), dtype=dtype, **kwargs)
            args = self.backend.narrow(args)
            dtype = self._default(name, args, kwargs) if dtype is None else dtype
            dtype = self.dtypes.narrowed(dtype)
            if name == "arange" and dtype in self.dtypes.integral:
                self._require_range_fits(dtype, *args, **kwargs)
            return own(*args, dtype=dtype, **kwargs)

        return adapted

    def _default(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> DType:
        if name == "arange":
            values = [0, *args, kwargs.get("stop"), kwargs.get("step")]
        elif name == "linspace":
            values = [0.0, *args[:2]]
        elif name == "full":
            values = [args[1] if len(args) > 1 else kwargs["fill_value"]]
        else:
            values = [0.0]
        operands = [self.backend.for_promotion(self.operand(n)) for n in values if n is not None]
        if all(type(operand) in SCALAR_RANK for operand in operands):
            return self.dtypes.default(*map(type, operands))
        return self.dtypes.result_type(*operands)

    def _require_range_fits(
        self, dtype: DType, start: Any, stop: Any = None, step: Any = 1, device: Any = None
    ) -> None:
        start, stop = (0, start) if stop is None else (start, stop)
        start, stop, step = [self.operand(n) for n in (start, stop, step)]
        if all(type(n) in SCALAR_RANK for n in (start, stop, step)):
            length = arange_length(start, stop, step)
            for value in (start, start + (length - 1) * step) if length else ():
                self.dtypes.require_fit(int(value), dtype)

    def _checked_target(self, x: Native, requested: DType | None) -> tuple[Native, DType]:
        """`x`, and the dtype to cast it to. Raises if narrowing would change an integer."""
        dtypes = self.dtypes
        target = dtypes.narrowed(x if requested is None else requested)
        if target in dtypes.integral and x.dtype != target:
            was_narrowed = (
                requested is not None and dtypes.name_of(requested) != dtypes.names[target]
            )
            is_real = x.dtype in dtypes.integral or x.dtype in dtypes.real_floating
            if is_real and (was_narrowed or x.dtype in dtypes.among("int64", "uint64")):
                x = self.backend.require_fit(x, target)
        return x, target

    def astype(
        self, x: Native, dtype: DType, /, *, copy: bool = True, device: Device | None = None
    ) -> Native:
        xp, (x, target) = self.base.xp, self._checked_target(x, dtype)
        if device is not None and x.dtype in self.dtypes.wide:  # the device may not hold it
            x, copy = xp.astype(x, target), False
        return xp.astype(x, target, copy=copy, device=device)

    def asarray(
        self,
        obj: Any,
        /,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        copy: bool | None = None,
    ) -> Native:
        xp = self.base.xp
        if self.base.owns(obj):
            obj, target = self._checked_target(obj, dtype)
            if target != obj.dtype and copy is not False:
                return self.astype(obj, target, device=device)
            return xp.asarray(obj, dtype=target, device=device, copy=copy)
        items = elements(obj)
        if any(map(self.base.symbolic_type, items)):
            items = [self.backend.for_promotion(item) for item in items]
        if set(map(type, items)) <= set(SCALAR_RANK):
            return xp.asarray(obj, dtype=self._dtype_for(items, dtype), device=device, copy=copy)
        kinds = [self._kind_of(one) for one in {type(item): item for item in items}.values()]
        if isinstance(obj, (list, tuple)) and all(kinds):
            if dtype is None:
                dtype = self.dtypes.result_type(*map(self.dtypes.narrowed, kinds))
            numbers = map_structure(lambda n: n if type(n) in SCALAR_RANK else n.item(), obj)
            return self.asarray(numbers, dtype=dtype, device=device, copy=copy)
        if all(map(is_numpy_array, items)) and len({item.dtype for item in items}) == 1:
            return self._from_host(obj, dtype, device, copy)
        if isinstance(obj, (list, tuple)) and copy is not False:
            parts = [self.asarray(item, dtype=dtype, device=device) for item in obj]
            return self.backend.xp.stack(parts)
        return self._from_host(obj, dtype, device, copy)

    def _kind_of(self, item: Any) -> type | str | None:
        """A Python scalar's type, or the name of a NumPy scalar's dtype if the backend has it."""
        if type(item) in SCALAR_RANK:
            return type(item)
        is_known = is_numpy_scalar(item) and item.dtype.name in self.dtypes.by_name
        return item.dtype.name if is_known else None

    def _dtype_for(self, scalars: list[Any], requested: DType | None) -> DType:
        if requested is None:
            requested = self.dtypes.default(*(set(map(type, scalars)) or [float]))
        dtype = self.dtypes.narrowed(requested)
        if dtype in self.dtypes.integral and scalars:
            self.dtypes.require_fit(min(scalars), dtype)
            self.dtypes.require_fit(max(scalars), dtype)
        return dtype

    def _from_host(
        self, obj: Any, dtype: DType | None, device: Device | None, copy: bool | None
    ) -> Native:
        """Narrow a buffer or another library's array in NumPy, before a device sees it."""
        require_convertible(obj, "asarray")
        numpy = host_backend().xp
        requested = (
            None if dtype is None else getattr(numpy, self.dtypes.name_of(dtype) or "", dtype)
        )
        host = numpy.asarray(obj, copy=False if copy is False else None)
        host = self.narrowed(host_backend()).xp.asarray(
            host, dtype=requested, copy=False if copy is False else None
        )
        return self.base.xp.asarray(host, device=device, copy=copy)

    def from_dlpack(
        self, x: Any, /, *, device: Device | None = None, copy: bool | None = None
    ) -> Native:
        if not self.base.owns(x):
            on_host = x.__dlpack_device__()[0] == DLPACK_CPU
            if on_host and str(getattr(x, "dtype", "")).rstrip("'>").endswith(("64", "128")):
                return self._from_host(host_backend().xp.from_dlpack(x), None, device, copy)
            x = self.base.xp.from_dlpack(x, copy=False if copy is False else None)
        return self.asarray(x, device=device, copy=copy)
