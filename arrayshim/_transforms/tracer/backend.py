"""The tracer as a backend, over one that has no transforms."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._assembly.extras import extras_of
from ..._core.backend import Backend
from ..._core.errors import CapturedWriteError
from ..._core.libraries import library_of_namespace
from ..._core.standard import EXTENSIONS
from ..._core.structures import leaves_of, map_structure
from ..._core.traced import holds_traced
from ..._core.types import Device, DType, Key, Native, Scalar, Shape
from ..._formulas.indexing import Indexing
from ..._formulas.matrix_derivatives import MatrixDerivatives
from ..._functions import DEFINITIONS, FUNCTIONS
from ..._layers.wrapped.methods import dot
from ..._layers.wrapped.views import KINDS
from .array import TracedArray, as_view
from .levels import Box, bind, current, innermost_value, layers
from .primitives import Primitives
from .reverse import frozen, memory_owners
from .transforms import TracerTransforms

Function = Callable[..., Any]
# The methods of the library's own backend that may be given a box.
_SHARED = """
    as_array as_plain_array assigns_in_order can_read checks_indices complex dlpack duplicate
    extremes get_item has_values is_lazy is_symbolic is_writeable item picklable require
    require_indices require_unrecorded require_within select shape size_as_operand stop_gradient
    to_device to_list to_numpy
"""


class _Indexing(Indexing):
    backend: Any

    def sliced(self, x: Native, key: Key) -> Native:
        return bind(self.backend.sliced, x, key)

    def gather(self, x: Native, positions: Native) -> Native:
        flat = positions if positions.ndim == 1 else self.xp.reshape(positions, (-1,))
        found = bind(self.backend.gather, x, flat)
        return (
            found if flat is positions else self.xp.reshape(found, (*positions.shape, *x.shape[1:]))
        )

    def scatter(self, x: Native, positions: Native, values: Native) -> Native:
        return extras_of(self.backend).scatter(x, positions, values, "set", True)

    def in_range(self, indices: Native, size: Any) -> Native:
        message = f"Index {{}} is out of bounds for an axis of size {size}."
        return self.backend.require_within(indices, -size, size - 1, IndexError, message)[0]


class _Shared:
    """A method of the library's own backend, or the tracer's for a call with a box."""

    __slots__ = ("base", "name", "ours", "own", "writes")

    def __init__(self, tracer: TracerBackend, name: str) -> None:
        self.base, self.name, self.writes = tracer.base, name, name in ("set_item", "overwrite")
        self.own, self.ours = getattr(tracer.base, name), getattr(tracer, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_frozen = self.writes and frozen and any(id(x) in frozen for x in memory_owners(args[0]))
        return (self.ours if is_frozen or holds_traced(args) else self.own)(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.base, self.name)


class TracerBackend(Backend):
    box_type = TracedArray
    transforms = TracerTransforms()
    checks_later = True

    def __init__(self, base: Any) -> None:
        self.base, self.library, self.array_types = base, base.library, base.array_types
        self.dtypes, self.public = copy.copy(base.dtypes), library_of_namespace(base.xp).namespace()  # type: ignore[union-attr]
        super().__init__(f"{base.xp.__name__}.traced")
        for name in (
            "devices",
            "default_device",
            "dtype_names",
            "placed",
            "as_size",
            "require_room",
            "from_numpy",
            "mistake_in",
        ):
            setattr(self, name, getattr(base, name))
        self.primitives = make = Primitives(self)
        self.indexing, self.matrices = _Indexing(self), MatrixDerivatives(self)
        self.sliced, self.assigned, self.gather = make.sliced(), make.assigned(), make.gather()
        self.scatters = {
            name: make.scatter(name) for name in ("add", "max", "min", "multiply", "set")
        }
        self.from_open_rows, self._joined = make.from_open_rows(), make.joined()
        self._constant = make.each(lambda x: x)
        self._required = make.identity(lambda x, check: check(x))
        self._of_own = {
            getattr(getattr(np, f.chapter) if f.chapter in EXTENSIONS else np, f.name, None): f.name
            for f in FUNCTIONS
        }

    def share(self) -> None:
        """From now on, the library's own backend leaves boxes to this one."""
        for name in (*_SHARED.split(), "set_item", "overwrite"):
            setattr(self.base, name, _Shared(self, name))

    # Calls from the library's namespace

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if args and isinstance(x := args[0], TracedArray) and x.level.backend is not self:
            return self.functions[name](
                x._leaving(f"Moving to {self.library}"), *args[1:], **kwargs
            )
        try:
            result = self.functions[name](*args, **kwargs)
        except TypeError:  # perhaps for a keyword of the library's own
            self.give_up_mapping(args)
            raise
        if name in KINDS and not kwargs.get("copy") and not isinstance(result, tuple):
            again = self.functions[name]
            return as_view(args[0], result, lambda x: again(x, *args[1:], **kwargs))
        if name == "unstack":
            axis = kwargs.get("axis", 0) % args[0].ndim
            return tuple(
                [
                    as_view(args[0], row, lambda x, i=i: x[(*[slice(None)] * axis, i)])
                    for i, row in enumerate(result)
                ]
            )
        return result

    @functools.cached_property
    def functions(self) -> dict[str, Function]:
        homes = {
            name: getattr(self.xp, f.chapter) if f.chapter in EXTENSIONS else self.xp
            for name, f in DEFINITIONS.items()
        }
        return {name: getattr(home, name) for name, home in homes.items()}

    def call_extra(
        self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], *, is_like_numpy: bool
    ) -> Any:
        functions = extras_of(self)
        with np.errstate(all="ignore"):
            return getattr(functions.like_numpy if is_like_numpy else functions, name)(
                *args, **kwargs
            )

    def call_own(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """For one of NumPy's functions. Those of the standard are ours too."""
        if function is np.transpose and len(args) == 1 and not kwargs:
            return args[0].transpose()
        if (name := self._of_own.get(function)) and "out" not in kwargs:
            return self.call(name, args, kwargs)
        if function is np.dot and len(args) == 2 and not kwargs:
            return dot(self.xp, *map(self.as_array, args))
        if function in (np.shape, np.ndim, np.size, np.iscomplexobj):
            return function(
                np.broadcast_to(np.zeros((), args[0].dtype), args[0].shape), *args[1:], **kwargs
            )
        way = "Writing into a NumPy array" if "out" in kwargs else f"numpy.{function.__name__}()"
        given = map_structure(
            lambda x: x._leaving(way) if isinstance(x, TracedArray) else x, (args, kwargs)
        )
        return function(*given[0], **given[1])

    # For the levels

    def detached(self, x: Any) -> Any:
        """A box that no later write reaches. Anything else stays as it is."""
        return x.twin() if isinstance(x := current(x), Box) else x

    def entering(self, x: Native) -> Native:
        return self.detached(self.as_array(x))

    def fitted(self, change: Native, shape: Shape | None, dtype: DType) -> Native:
        """A derivative in this dtype, and summed over the axes that were broadcast."""
        xp = self.xp
        if shape is not None and change.shape != shape:
            lead = change.ndim - len(shape)
            spread = [
                lead + axis
                for axis, size in enumerate(shape)
                if size == 1 != change.shape[lead + axis]
            ]
            change = xp.sum(change, axis=(*range(lead), *spread))
            change = xp.reshape(change, shape) if spread else change
        if change.dtype == dtype:
            return change
        return xp.astype(change if dtype in self.dtypes.complex else xp.real(change), dtype)

    def embedded(self, part: Native, key: Key, shape: Shape) -> Native:
        return bind(
            self.assigned,
            self.xp.zeros(shape, dtype=part.dtype, device=self.device(part)),
            part,
            key,
        )

    def give_up_mapping(self, args: Any) -> None:
        for box in [box for x in leaves_of(args) for box in layers(x)]:
            if not box.level.differentiates:
                box.level.is_refused = True  # type: ignore[attr-defined]

    def values_of(self, x: Native, way: str) -> Native:
        for box in layers(x):
            if not box.level.differentiates:
                raise box.level.refusal(way)  # type: ignore[attr-defined]
        return innermost_value(x)

    def refused_write(self, x: Native) -> Exception:
        self.give_up_mapping([x])
        return CapturedWriteError(
            "This traced array is from outside the branch, or the transform, that writes into it."
        )

    # What the definitions and the wrapped array ask

    def as_array(self, obj: Any) -> Native:
        if isinstance(obj, Box):
            return obj
        return self.xp.asarray(obj) if holds_traced([obj]) else self.base.as_plain_array(obj)

    def as_plain_array(self, x: Native) -> Native:
        return self.as_array(x)

    def as_number(self, x: Native) -> Any:
        return x if self.transforms.is_recording(x) else self.item(x)

    def device(self, x: Native) -> Device:
        return self.base.device(innermost_value(x))

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if self.base.to_device(value := innermost_value(x), device, stream) is not value:
            raise NotImplementedError("An array cannot change its device inside grad() or vmap().")
        return x

    def shape(self, x: Native) -> tuple[int | None, ...]:
        return tuple([n if n == n else None for n in x.shape])

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        return self.base.scalar(value, dtype, innermost_value(like))

    def complex(self, real: Native, imag: Native) -> Native:
        return bind(self._joined, real, imag)

    def stop_gradient(self, x: Native) -> Native:
        return bind(self._constant, x)

    def require(self, condition: Native, error: Exception, x: Native) -> Native:
        if self.base.can_read(holds := self.base.xp.all(innermost_value(condition))):
            self.base.require(holds, error, holds)
            return x
        return bind(self._required, x, functools.partial(self.base.require, holds, error))

    def is_lazy(self, x: Native) -> bool:
        return any(not box.level.differentiates for box in layers(x)) or self.base.is_lazy(
            innermost_value(x)
        )

    def is_symbolic(self, x: Native) -> bool:
        return isinstance(x, Box)

    def is_writeable(self, x: Native) -> bool:
        return bool(x.shape) if isinstance(x, Box) else self.base.is_writeable(x)

    def checks_indices(self, x: Native) -> bool:
        return False

    def item(self, x: Native) -> Scalar:
        return self.base.item(self.values_of(x, "Reading an element"))

    def to_numpy(self, x: Native) -> Any:
        return self.base.to_numpy(self.values_of(x, "Converting to NumPy"))

    def picklable(self, x: Native) -> Any:
        return x

    def duplicate(self, x: Native, memo: dict[int, Any] | None) -> Native:
        x = current(x)
        return x.twin() if isinstance(x, Box) else self.base.duplicate(x, memo)

    def get_item(self, x: Native, key: Key) -> Native:
        return self.indexing.get_item(x, key)

    def set_item(self, x: Native, key: Key, value: Native) -> Native:
        if any(map(self.owns, key)):
            return self.indexing.set_item(x, key, value)
        shape = self.indexing.sliced(
            self.xp.broadcast_to(self.scalar(0, x.dtype, x), x.shape), key
        ).shape
        if value.ndim > len(shape):  # NumPy drops leading axes of size 1
            value = self.xp.squeeze(value, axis=tuple(range(value.ndim - len(shape))))
        return bind(self.assigned, x, self.xp.broadcast_to(value, shape), key)

    def overwrite(self, x: Native, value: Native) -> Native:
        return self.duplicate(value, None)
