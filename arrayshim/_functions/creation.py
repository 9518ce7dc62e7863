"""Functions that make an array."""

from __future__ import annotations

import operator
from typing import Any, Literal

from .._core.dispatch import is_wrapped
from .._core.errors import NoExportError
from .._core.foreign import warn_of_lost_gradient
from .._core.host import is_numpy_scalar
from .._core.lattice import BITS, SCALAR_RANK
from .._core.shapes import arange_length
from .._core.structures import elements, map_structure
from .._core.types import Device, DType, Native, Scalar, Size
from .definition import VARIADIC, Chapter, X, define, kernel, primitive, require_choice

Sizes = tuple[Size, ...]


class Creation(Chapter, name="creation"):
    def dtype_or(self, dtype: DType | None, *scalar_types: type) -> DType:
        """The dtype asked for, or else that of an array of such Python scalars."""
        return self.dtypes.default(*scalar_types) if dtype is None else self.dtypes.requested(dtype)

    def number(self, value: Any) -> Any:
        """A Python scalar, unless `value` is a symbol, or an array whose value has to wait."""
        value = self.operand(value)
        if not self.is_array(value):
            return value
        if self.shape(value):
            raise ValueError(
                f"It needs a single number, not an array of shape {self.shape(value)}."
            )
        return self.backend.as_number(value)

    def widest_real(self, device: Device | None) -> DType:
        has_float64 = "float64" in self.backend.dtype_names(device)
        return self.dtypes.by_name["float64" if has_float64 else "float32"]

    # Ranges

    @define((), accepts="all", result="requested")
    def arange(
        self,
        start: float,
        /,
        stop: float | None = None,
        step: float = 1,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """Values that are `step` apart, from `start` up to but without `stop`.

        Without `stop`, they run from 0 up to `start`. The default dtype is that of the numbers
        given. Integers are exact at any size, and one that the dtype cannot hold raises
        OverflowError.
        """
        dtypes = self.dtypes
        start, stop = (0, start) if stop is None else (start, stop)
        numbers = start, stop, step = [self.number(value) for value in (start, stop, step)]
        with self.backend.placed(device):
            if not set(map(type, numbers)) <= SCALAR_RANK.keys():
                dtype = None if dtype is None else dtypes.requested(dtype)
                return self._arange_of_arrays(start, stop, step, dtype, device)
            dtype = self.dtype_or(dtype, int, *map(type, numbers))
            (length,) = self.new_sizes(arange_length(start, stop, step), dtype)
            if length and dtype in dtypes.integral:
                dtypes.require_fit(int(start), dtype)
                dtypes.require_fit(int(start + (length - 1) * step), dtype)
            if start == 0 and step == 1 and dtypes.names.get(dtype) in ("int32", "int64"):
                return self._count(length, dtype, device)
            return self._arange(start, step, length, dtype, device)

    @primitive("arange")
    def _count(self, length: Size, dtype: DType, device: Device | None) -> Native:
        """0 up to `length`, as int32 or int64."""

    @kernel
    def _arange(
        self, start: float, step: float, length: int, dtype: DType, device: Device | None
    ) -> Native:
        xp, dtypes = self.xp, self.dtypes
        is_wide = dtypes.names.get(dtype) in ("int64", "uint64")
        index = dtypes.by_name[dtypes.held("int64")] if is_wide else dtypes.default(int)
        steps = self._count(length, index, device)
        if dtype in dtypes.integral and isinstance(start, int) and isinstance(step, int):
            # Modular arithmetic lands on the right values, since they all fit in the end.
            half = 2 ** (BITS[dtypes.names[index]] - 1)
            start, step = [(value + half) % (2 * half) - half for value in (start, step)]
        else:
            steps, start, step = (
                xp.astype(steps, self.widest_real(device)),
                float(start),
                float(step),
            )
        return self.cast(xp.add(xp.multiply(steps, step), start), dtype)

    @kernel
    def _arange_of_arrays(
        self, start: Any, stop: Any, step: Any, dtype: DType | None, device: Device | None
    ) -> Native:
        """At least one of the three is a symbol, or a 0-d array without a value."""
        if (type(start), type(step)) != (int, int) or (start, step) != (0, 1):
            raise TypeError("It needs Python numbers, or an array without values only as a count.")
        counted = self._count(self.backend.as_size(stop), self.dtypes.default(int), device)
        return counted if dtype is None else self.cast(counted, dtype)

    @define((), accepts="all", result="requested")
    def linspace(
        self,
        start: complex,
        stop: complex,
        /,
        num: int,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        endpoint: bool = True,
    ) -> Native:
        """`num` evenly spaced values from `start` to `stop`, which `endpoint=False` leaves out.

        The default dtype is the default real or complex one.
        """
        start, stop = self.number(start), self.number(stop)
        is_complex = any(
            type(end) is complex or (self.is_array(end) and end.dtype in self.dtypes.complex)
            for end in (start, stop)
        )
        dtype = self.dtype_or(dtype, complex if is_complex else float)
        if is_complex and dtype not in self.dtypes.complex:
            raise TypeError(f"It cannot give complex values as {dtype}.")
        (num,) = self.new_sizes(operator.index(num), dtype)
        with self.backend.placed(device):
            return self._linspace(start, stop, num, bool(endpoint), dtype, device)

    @kernel
    def _linspace(
        self, start: Any, stop: Any, num: int, endpoint: bool, dtype: DType, device: Device | None
    ) -> Native:
        """An end is a Python scalar, or a 0-d array without a value."""
        xp, dtypes = self.xp, self.dtypes
        steps = xp.astype(xp.arange(num, device=device), self.widest_real(device))
        intervals = max(num - endpoint, 1)

        def line(first: Any, last: Any, dtype: DType) -> Native:
            is_known = type(first) is type(last) is float
            # Halving is exact, and keeps the span from overflowing.
            scale = 2.0 if is_known and abs(last - first) > dtypes.finfo(steps.dtype).max else 1.0
            step = (last / scale - first / scale) / intervals
            values = xp.add(xp.multiply(steps, step), first / scale)
            values = values if scale == 1 else xp.multiply(values, scale)
            # The ends are the numbers given, whatever the rounding has made of them.
            ends = xp.asarray([first, last], dtype=steps.dtype, device=device)
            values, ends = [
                self.cast(xp.floor(x) if dtype in dtypes.integral else x, dtype)
                for x in (values, ends)
            ]
            if num < 2:
                return ends[:num]
            return xp.concat([ends[:1], values[1:intervals], ends[1 : 1 + num - intervals]])

        def part(end: Any, name: str) -> Any:
            if type(end) in SCALAR_RANK:
                return float(getattr(end, name))
            return self.cast(getattr(xp, name)(end), steps.dtype)

        if dtype not in dtypes.complex:
            return line(part(start, "real"), part(stop, "real"), dtype)
        real = dtypes.real_of(dtype)
        return self.backend.complex(
            *[line(part(start, name), part(stop, name), real) for name in ("real", "imag")]
        )

    # From other objects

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
                warn_of_lost_gradient(source, "asarray")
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
            warn_of_lost_gradient(source, "from_dlpack")
            with self.backend.placed(device):
                source, copy = self._from_dlpack(source, copy), False if copy is False else None
        return self.xp.asarray(source, device=device, copy=copy)

    @kernel
    def _from_dlpack(self, x: Any, copy: bool | None) -> Native:
        import numpy

        return self._from_foreign(numpy.from_dlpack(x), None, copy)

    # One value throughout

    def filled(self, shape: Any, value: Any, dtype: DType | None, device: Device | None) -> Native:
        with self.backend.placed(device):
            if dtype is None and is_numpy_scalar(value):
                dtype = self.xp.asarray(value).dtype
            if type(value := self.operand(value)) in SCALAR_RANK:
                dtype = self.dtype_or(dtype, type(value))
                self.dtypes.require_fit(value, dtype)
            else:
                value = self.xp.asarray(value, dtype=dtype)
                dtype = value.dtype
            return self._full(self.new_sizes(shape, dtype), value, dtype, device)

    def filled_like(
        self, x: Native, value: Any, dtype: DType | None, device: Device | None
    ) -> Native:
        x = self.array(x)
        dtype = x.dtype if dtype is None else self.dtypes.requested(dtype)
        return self._full_like(x, value, dtype, device)

    @kernel
    def _full(self, sizes: Sizes, value: Any, dtype: DType, device: Device | None) -> Native:
        """`value` is a Python scalar that fits, or an array of the dtype."""
        value = self.xp.asarray(value, dtype=dtype, device=device)
        return self.copied(self.xp.broadcast_to(value, sizes))

    @kernel
    def _full_like(self, x: Native, value: Any, dtype: DType, device: Device | None) -> Native:
        device = self.backend.device(x) if device is None else device
        return self.filled(self.sizes(x), value, dtype, device)

    @define((), accepts="all", result="requested")
    def full(
        self,
        shape: int | tuple[int, ...],
        fill_value: complex,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of `fill_value`, whose kind sets the default dtype."""
        return self.filled(shape, fill_value, dtype, device)

    @define((), accepts="all", result="requested")
    def empty(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape` with unspecified values. The default dtype is real floating."""
        return self.filled(shape, 0, self.dtype_or(dtype, float), device)

    @define((), accepts="all", result="requested")
    def ones(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of ones. The default dtype is real floating."""
        return self.filled(shape, 1, self.dtype_or(dtype, float), device)

    @define((), accepts="all", result="requested")
    def zeros(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of zeros. The default dtype is real floating."""
        return self.filled(shape, 0, self.dtype_or(dtype, float), device)

    @define(X, accepts="all", result="requested")
    def full_like(
        self,
        x: Native,
        /,
        fill_value: Scalar,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """`fill_value` throughout, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, fill_value, dtype, device)

    @define(X, accepts="all", result="requested")
    def empty_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Unspecified values, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, 0, dtype, device)

    @define(X, accepts="all", result="requested")
    def ones_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Ones, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, 1, dtype, device)

    @define(X, accepts="all", result="requested")
    def zeros_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Zeros, in the shape of `x` and by default in its dtype."""
        return self.filled_like(x, 0, dtype, device)

    # Matrices and grids

    def against_diagonal(
        self, compare: Any, rows: Size, columns: Size, k: int, device: Device | None
    ) -> Native:
        """`compare(column, row + k)` at each place of a matrix."""
        xp = self.xp
        row, column = xp.arange(rows, device=device), xp.arange(columns, device=device)
        limit = self.dtypes.iinfo(row.dtype).max // 2
        return compare(column, xp.expand_dims(xp.add(row, max(-limit, min(k, limit))), axis=-1))

    @define((), accepts="all", result="requested")
    def eye(
        self,
        n_rows: int,
        n_cols: int | None = None,
        /,
        *,
        k: int = 0,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """A matrix of zeros with ones on the diagonal `k` places above the main one.

        It is `n_rows` by `n_cols`, or square. The default dtype is real floating.
        """
        dtype = self.dtype_or(dtype, float)
        rows, columns = self.new_sizes((n_rows, n_rows if n_cols is None else n_cols), dtype)
        with self.backend.placed(device):
            return self._eye(rows, columns, operator.index(k), dtype, device)

    @kernel
    def _eye(
        self, rows: Size, columns: Size, k: int, dtype: DType, device: Device | None
    ) -> Native:
        return self.cast(self.against_diagonal(self.xp.equal, rows, columns, k, device), dtype)

    def triangle(self, compare: Any, x: Native, k: int) -> Native:
        device, (*_, rows, columns) = self.backend.device(x), self.sizes(x)
        kept = self.against_diagonal(compare, rows, columns, k, device)
        return self.xp.where(kept, x, self.xp.zeros((), dtype=x.dtype, device=device))

    @define(X, accepts="all", result="same")
    def tril(self, x: Native, /, *, k: int = 0) -> Native:
        """Each matrix, with zeros above the diagonal that is `k` places above the main one."""
        return self._tril(self.with_dimensions(x, 2), operator.index(k))

    @kernel
    def _tril(self, x: Native, k: int) -> Native:
        return self.triangle(self.xp.less_equal, x, k)

    @define(X, accepts="all", result="same")
    def triu(self, x: Native, /, *, k: int = 0) -> Native:
        """Each matrix, with zeros below the diagonal that is `k` places above the main one."""
        return self._triu(self.with_dimensions(x, 2), operator.index(k))

    @kernel
    def _triu(self, x: Native, k: int) -> Native:
        return self.triangle(self.xp.greater_equal, x, k)

    @define(VARIADIC, accepts="numeric", result="same")
    def meshgrid(self, *arrays: Native, indexing: Literal["xy", "ij"] = "xy") -> tuple[Native, ...]:
        """For each of the 1-d `arrays`, its coordinate at every point of their grid.

        With `indexing="ij"` each array varies along its own axis. With "xy" the first two swap.
        """
        require_choice("indexing", indexing, "xy", "ij")
        vectors = [self.array(x) for x in arrays]
        if any(x.ndim != 1 for x in vectors):
            raise ValueError("It needs 1-d arrays.")
        axes = list(range(len(vectors)))
        if indexing == "xy":
            axes[:2] = axes[:2][::-1]
        return self._meshgrid(vectors, axes)

    @kernel
    def _meshgrid(self, vectors: list[Native], axes: list[int]) -> tuple[Native, ...]:
        """Each vector varies along its entry of `axes`."""
        lines = [
            self.xp.expand_dims(x, tuple([other for other in axes if other != axis]))
            for x, axis in zip(vectors, axes, strict=True)
        ]
        return self.xp.broadcast_arrays(*lines)
