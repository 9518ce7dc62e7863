"""What the shared code needs from a backend beyond the standard's functions."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ._dtypes import DTypes
from ._lattice import STANDARD
from ._types import Device, DType, Native, Scalar


class Gap(NamedTuple):
    """Something that a backend cannot do. It feeds both the error and the support table."""

    functions: tuple[str, ...]  # as `Function.path` spells them
    dtypes: tuple[str, ...]  # empty for every dtype
    reason: str
    way_forward: str


class Rebuilt:
    """Pickles as the call `function(*args)`, for an array whose own pickle is faulty."""

    def __init__(self, function: Callable[..., Native], *args: Any) -> None:
        self._call = function, args

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class Backend:
    """A library's array object, devices and compiler. The defaults suit a conforming library.

    Each namespace holds its one instance as `xp.__backend__`.
    """

    library: str  # the name in messages
    array_types: tuple[Any, ...]
    dtypes: DTypes
    gaps: tuple[Gap, ...] = ()
    max_dimensions: int | None = 64
    data_dependent_shapes = True
    depth = 0  # how many layers lie between this and the library; see `_dispatch`

    def __init__(self, module_name: str) -> None:
        # The module is still being imported, so only look into it at call time.
        self.xp: Any = sys.modules[module_name]
        self.dtypes.backend = self
        # What `wrapped` and `narrow` have built on this backend.
        self.layers: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _backend_of_module, (self.xp.__name__,)

    def gap_error(self, function: str, dtype: DType | None = None) -> NotImplementedError:
        """The error for a call that falls into a declared gap."""
        name = dtype if dtype is None or isinstance(dtype, str) else self.dtypes.names[dtype]
        gap = next(
            gap
            for gap in self.gaps
            if function in gap.functions and (not gap.dtypes or name in gap.dtypes)
        )
        return NotImplementedError(
            f"{function}() is not available on {self.library} for {name or 'any dtype'}: "
            f"{gap.reason}. {gap.way_forward}."
        )

    # Devices

    def devices(self) -> tuple[Device, ...]:
        return self.xp.__array_namespace_info__().devices()

    def default_device(self) -> Device:
        return self.devices()[0]

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        """The standard's dtypes that this device can hold now."""
        dtypes = self.dtypes
        return tuple(n for n in STANDARD if n in dtypes.by_name and dtypes.held(n) == n)

    def device(self, x: Native) -> Device:
        return x.device

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        return x.to_device(device, stream=stream)

    # Building blocks for portable code

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        """A 0-d array on the device of `like`."""
        self.dtypes.require_fit(value, dtype)
        return self.xp.asarray(value, dtype=dtype, device=self.device(like))

    def complex(self, real: Native, imag: Native) -> Native:
        """Join two parts. `real + 1j * imag` would spread NaN and lose signed zeros."""
        raise NotImplementedError(f"{self.library} cannot build complex numbers from parts.")

    def stop_gradient(self, x: Native) -> Native:
        return x

    def reshape_like(self, x: Native, like: Native) -> Native:
        """Overridden where a shape may be known only when a graph runs."""
        return self.xp.reshape(x, like.shape)

    # The array object

    def owns(self, obj: object) -> bool:
        """Whether this is one of the library's own arrays."""
        return isinstance(obj, self.array_types)

    def shape(self, x: Native) -> tuple[int | None, ...]:
        """A plain tuple, with None for an unknown dimension."""
        return tuple(x.shape)

    def sizes(self, x: Native) -> tuple[Any, ...]:
        """The shape to compute with: an unknown dimension is a 0-d array, if the backend can."""
        return self.shape(x)

    def is_lazy(self, x: Native) -> bool:
        """Whether reading values may be costly or impossible: what `is_lazy_array` reports."""
        return False

    def has_values(self, x: Native) -> bool:
        """Whether values can be read now, without breaking a trace or running a graph."""
        return not self.is_lazy(x)

    def can_show(self, x: Native) -> bool:
        """Whether `repr` prints the values."""
        return self.has_values(x)

    def is_writeable(self, x: Native) -> bool:
        """Whether the native `x[key] = value` works."""
        return True

    def item(self, x: Native) -> Scalar:
        """The value of a 0-d array."""
        return self.to_numpy(x).item()

    def extremes(self, x: Native) -> list[Any]:
        """The least and greatest of the values that `x` has at hand. It must not be empty."""
        return [self.item(pick(self.stop_gradient(x))) for pick in (self.xp.min, self.xp.max)]

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        """Index as NumPy does, with a key that `_wrapped.indexing.normalize` has checked."""
        return x[key]

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        """Assign an array of the dtype of `x`. Return `x`, or a new array if `x` is immutable."""
        x[key] = value
        return x

    def overwrite(self, x: Native, value: Native) -> Native:
        """`set_item` for the whole of `x`, given a value of the same shape."""
        return self.set_item(x, (...,), value)

    def kept_for_gradient(self, x: Native, other: Native | Scalar) -> Native:
        """`x`, or a copy if an operation on the two needs its values after `overwrite`."""
        return x

    def untracked(self) -> contextlib.AbstractContextManager[Any]:
        """A context in which writing to a trainable array is allowed, and not recorded."""
        return contextlib.nullcontext()

    def picklable(self, x: Native) -> Any:
        """What to pickle so that `x` comes back."""
        return x

    def to_numpy(self, x: Native) -> Any:
        """The values as a NumPy array of the same dtype, sharing memory if that is safe."""
        import numpy

        return numpy.from_dlpack(x)

    def from_numpy(self, host: Any) -> Native:
        """An array of the same dtype, sharing memory if that is safe."""
        return self.xp.asarray(host)

    def dlpack(self, x: Native, **options: Any) -> Any:
        """`__dlpack__`, given only those of the standard's keywords that are not None."""
        return x.__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return x.__dlpack_device__()

    def register_container(
        self,
        cls: type,
        flatten: Callable[[Any], tuple[tuple[Native], Any]],
        unflatten: Callable[[Any, tuple[Native]], Any],
    ) -> None:
        """Let the backend's transforms see through a class that holds one native array."""


class HostBackend(Backend):
    """A library whose only device is "cpu"."""

    def require_cpu(self, device: Device | None) -> None:
        if device is not None and device != "cpu":
            raise ValueError(f"{self.library} has only the device 'cpu', not {device!r}.")

    def devices(self) -> tuple[Device, ...]:
        return ("cpu",)

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        self.require_cpu(device)
        return super().dtype_names(device)

    def device(self, x: Native) -> Device:
        return "cpu"

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is not None:
            raise ValueError(f"{self.library} has no streams.")
        self.require_cpu(device)
        return x


def _backend_of_module(name: str) -> Backend:
    from ._foreign import backend_of

    return backend_of(importlib.import_module(name))
