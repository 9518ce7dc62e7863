"""What the shared code needs from a backend beyond the standard's functions."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, Literal, cast

from . import tracing
from .dtypes import DTypes
from .errors import Gap, GradientWarning
from .lattice import STANDARD
from .shapes import require_possible
from .shortcuts import Shortcuts
from .transforms import Transforms
from .types import Device, DType, Key, Native, Scalar, Size

NO_CONTEXT = contextlib.nullcontext()


class Rebuilt:
    """Pickles as the call `function(*args)`, for an object without a sound pickle of its own."""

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
    plain_types: frozenset[type] = frozenset()  # for fast paths, if not just the first of those
    dtypes: DTypes
    gaps: tuple[Gap, ...] = ()
    max_dimensions: int | None = 64
    data_dependent_shapes = True
    transforms_reals = False  # whether its complex Fourier transforms take real input too
    unplaced: Device = None  # what a wrapped array shows as its device, if `device` gives None
    transforms = Transforms()
    # Whether our own tracer differentiates and maps its arrays, and that tracer once it is in use.
    is_traceable, tracer = False, cast(Any, None)
    shortcuts = Shortcuts()
    # Whether a Python frame shows beside its calls, and no compiler reads Python to trace them.
    has_quick_calls = False
    writes_in_place = False  # whether an assignment changes only the memory that it names
    own_views: tuple[str, ...] = ()  # those that it makes: "forward", "reversed" and "read-only"
    # The functions that would answer for a bad value, and so get one of `value_checks`.
    unchecked: tuple[str, ...] = ()
    own_results: Mapping[str, type] = {}  # its own named tuples, where its functions return those
    other_names: dict[str | None, ModuleType]  # see `Declarations.assemble`
    # A layer's namespace has a stand-in for this class, on which some of these are true.
    is_wrapped = is_narrow = is_like_numpy = False

    def __init__(self, name: str) -> None:
        """`name` is that of the public module."""
        # The standard's names. They are filled in last, so look into it only at call time.
        self.xp: Any = ModuleType(name)
        self.dtypes.backend = self
        self.transforms = copy.copy(self.transforms)
        self.transforms.backend = self
        self.plain = self  # beneath a stand-in, the library's own backend
        # What `wrapped` and `narrow` have built on this backend.
        self.layers: dict[str, Any] = {}
        # The functions that `for_callers` has changed. Our own code calls those of `xp`.
        self.for_users: dict[str, Callable[..., Native]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.picklable_namespace(), "__backend__")

    def picklable_namespace(self) -> Any:
        return Rebuilt(importlib.import_module, self.xp.__name__)  # a module has no pickle

    def for_callers(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """A function of the public module, which may be given what our own code never passes."""
        return function

    @property
    def has_gradients(self) -> bool:
        return self.is_traceable or self.transforms.can_differentiate

    # Errors

    def mistake_in(self, error: Exception) -> Exception | None:
        """An error of the library's as one of `errors.KINDS`, if bad values are its cause."""
        return None

    def gap_error(
        self, function: str, dtype: DType | None = None, among: Sequence[Gap] = ()
    ) -> NotImplementedError:
        """The error for a call that falls into a declared gap: one of its own, or of these."""
        name = dtype if dtype is None or isinstance(dtype, str) else self.dtypes.names[dtype]
        gap = next(
            gap
            for gap in among or self.gaps
            if function in gap.functions and (not gap.dtypes or name in gap.dtypes)
        )
        orders = " or ".join(map(repr, gap.orders))
        scope = f"an `ord` of {orders}" if orders else name or "any dtype"
        return NotImplementedError(
            f"{function}() is not available on {self.library} for {scope}: "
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

    def placed(self, device: Device | None) -> contextlib.AbstractContextManager[Any]:
        """A context in which new arrays are made on `device`. It raises if there is none such."""
        return NO_CONTEXT

    def widest_dtypes(self) -> contextlib.AbstractContextManager[Any]:
        """A context in which the library holds every dtype that it can. It is for tests."""
        return NO_CONTEXT

    # Arguments, as the definitions take them

    def as_array(self, obj: Any) -> Native:
        """An argument that has to be an array, in the form that the kernels expect."""
        if isinstance(obj, self.array_types):
            return obj
        raise TypeError(
            f"Expected a {self.library} array, but got {type(obj).__name__}. "
            "Convert it with xp.asarray()."
        )

    def as_plain_array(self, x: Native) -> Native:
        """An array as the functions beyond the standard take it, with nothing but its values."""
        self.require_unmasked(x)
        return self.as_array(x)

    def symbolic_type(self, obj: Any) -> type | None:
        """int or float, if this is no array but a symbol for a number, as a traced size may be."""
        return None

    def as_number(self, x: Native) -> Any:
        """An array in the place of a number, as that number if it has a value by now."""
        return self.item(x) if self.has_values(x) else x

    def as_size(self, size: Any) -> Size:
        """An int, or the library's stand-in for a size that is not known yet."""
        return operator.index(size)

    def as_sizes(self, shape: Any) -> tuple[Size, ...]:
        is_sequence = type(shape) is tuple or isinstance(shape, Sequence)  # the second is slow
        sizes = shape if is_sequence else (shape,)
        return tuple([size if type(size) is int else self.as_size(size) for size in sizes])

    def require_room(self, sizes: tuple[Size, ...], dtype: DType) -> None:
        """Refuse an array that is too big to allocate."""
        require_possible(sizes)

    # Checks of values. Go on with the array that each returns, or a graph leaves the check out.

    @property
    def checks_later(self) -> bool:
        """Whether `require` can check values that cannot be read now."""
        return tracing.collecting(self) is not None

    def bounds(self, x: Native) -> list[Any]:
        """The least and the greatest element, or nothing if those cannot be read now."""
        return self.extremes(x) if 0 not in self.shape(x) and self.can_read(x) else []

    def require(self, condition: Native, error: Exception, x: Native) -> Native:
        """`x`, having raised `error` unless the condition holds everywhere, where that can be."""
        xp = self.plain.xp
        if self.can_read(condition):
            if not self.item(xp.all(condition)):
                raise error
        elif self.checks_later:
            failed = xp.astype(xp.logical_not(xp.all(condition)), xp.int32)
            tracing.defer(self, failed, [error])
        return x

    def require_within(
        self, x: Native, low: Any, high: Any, kind: type[Exception], message: str
    ) -> tuple[Native, list[Any]]:
        """`x`, whose elements may be `low` to `high`, and its `bounds`. `{}` shows one outside."""
        for value in (bounds := self.bounds(x)):
            if not low <= value <= high:
                raise kind(message.format(value))
        if not bounds and self.checks_later:
            sides = [self.xp.greater_equal(x, low)] if low != -math.inf else []
            sides += [self.xp.less_equal(x, high)] if high != math.inf else []
            fits = functools.reduce(self.xp.logical_and, sides)
            x = self.require(fits, kind(message.replace(" {}", "")), x)
        return x, bounds

    def assigns_in_order(self, x: Native) -> bool:
        """Whether `set_item` keeps the last of the values for a repeated index, as NumPy does."""
        return True

    def checks_indices(self, x: Native) -> bool:
        """Whether reading or assigning `x` raises by itself for an index out of range."""
        return True

    def require_indices(self, x: Native, indices: Native, axis: int, size: Size) -> Native:
        """Integers that are to index an axis of `x`."""
        if type(size) is int and not self.checks_indices(x):
            message = f"Index {{}} is out of bounds for axis {axis} of size {size}."
            indices = self.require_within(indices, -size, size - 1, IndexError, message)[0]
        if indices.dtype in self.dtypes.unsigned:  # a cast would make the largest negative
            limit = self.dtypes.iinfo(self.dtypes.default(int)).max
            if self.dtypes.iinfo(indices.dtype).max > limit:
                return self.xp.minimum(indices, limit)
        return indices

    def require_unrecorded(self, x: Native, way: str) -> None:
        """For an array whose values are about to go where no gradient follows."""
        if self.transforms.is_recording(x):
            raise GradientWarning(
                f"{way} would cut a gradient that {self.library} is recording. Compute with the "
                "array instead or, if that is meant, call transforms.stop_gradient() on it first."
            )

    def require_same_size_later(
        self, x: Native, axis: int, other: Native, other_axis: int, error: Exception
    ) -> Native:
        """`x`, with a check for when a graph runs. One of the two sizes is unknown."""
        return x

    # Building blocks for portable code

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        """A 0-d array on the device of `like`. The value may also be of a `symbolic_type`."""
        self.dtypes.require_fit(value, dtype)
        return self.xp.asarray(value, dtype=dtype, device=self.device(like))

    def complex(self, real: Native, imag: Native) -> Native:
        """Join two parts. `real + 1j * imag` would spread NaN and lose signed zeros."""
        raise NotImplementedError(f"{self.library} cannot build complex numbers from parts.")

    def stop_gradient(self, x: Native) -> Native:
        return x

    # If the library can: `reinterpret(x, dtype)` is the bits of `x` in a dtype of the same width.
    reinterpret: Callable[[Native, DType], Native] | None = None

    def fenced(self, x: Native) -> Native:
        """Floats that a compiler has to compute as written, and not merge into what follows."""
        return x

    def select(self, condition: Native, x1: Native, x2: Native) -> Native:
        """`where` for arrays of one dtype. No NaN in a gradient reaches the side not chosen."""
        return self.xp.where(condition, x1, x2)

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

    def size_as_operand(self, x: Native, axis: int) -> Any:
        """The size of an axis, as an int or else as an integer array."""
        return self.sizes(x)[axis]

    def is_lazy(self, x: Native) -> bool:
        """Whether reading values may be costly or impossible: what `is_lazy_array` reports."""
        return False

    def has_values(self, x: Native) -> bool:
        """Whether values can be read now, without breaking a trace or running a graph."""
        return not self.is_lazy(x)

    def can_read(self, x: Native) -> bool:
        """`has_values`, after any evaluation that the library's eager code does unasked."""
        return self.has_values(x)

    def is_at_hand(self, x: Native) -> bool:
        """Whether its values lie in the host's memory, so that a look may save a costly mend."""
        return False

    def is_symbolic(self, x: Native) -> bool:
        """Whether `x` may belong to a trace, outside which it cannot be used."""
        return False

    def is_writeable(self, x: Native) -> bool:
        """Whether the native `x[key] = value` works."""
        return True

    def item(self, x: Native) -> Scalar:
        """The value of a 0-d array."""
        return self.to_numpy(x).item()

    def change(
        self, x: Native, operands: Callable[[], list[Native]], write: Callable[[], Native]
    ) -> Native:
        """Call `write`, which changes `x`, in such a way that other threads can go on with it."""
        return write()

    def settled(self, x: Native) -> Native:
        """`x`, made such that any thread can read it."""
        return x

    def before_complex(self, holder: Any) -> None:
        """Called as `complex()` starts on a wrapped array."""

    def to_list(self, x: Native) -> Any:
        return self.to_numpy(x).tolist()

    def duplicate(self, x: Native, memo: dict[int, Any] | None) -> Native:
        """For `copy.copy` or, with a memo, for `copy.deepcopy`: that one trains by itself."""
        return self.xp.asarray(x, copy=True)

    def extremes(self, x: Native) -> list[Any]:
        """The least and greatest of the values that `x` has at hand. It must not be empty."""
        if (host := self.host_view(x)) is not None:
            return [host.min().item(), host.max().item()]
        return [self.item(pick(self.stop_gradient(x))) for pick in (self.xp.min, self.xp.max)]

    def host_view(self, x: Native) -> Any:
        """`x` as a NumPy array, if that costs no copy and NumPy would check its values sooner."""
        return None

    def get_item(self, x: Native, key: Key) -> Native:
        """Index as NumPy does, with a key that has been checked and covers every axis."""
        return x[key]

    def set_item(self, x: Native, key: Key, value: Native) -> Native:
        """Assign an array of the dtype of `x`. Return `x`, or a new array if `x` is immutable."""
        x[key] = value
        return x

    def overwrite(self, x: Native, value: Native) -> Native:
        """`set_item` for the whole of `x`, given a value of the same shape."""
        return self.set_item(x, (...,), value)

    def kept_for_gradient(self, x: Native, other: Native | Scalar) -> Native:
        """`x`, or a copy if an operation on the two needs its values after `overwrite`."""
        return x

    def untracked(self, x: Native) -> contextlib.AbstractContextManager[Any]:
        """If `x` is trainable, a context in which writing to it is allowed, and not recorded."""
        return NO_CONTEXT

    def split_up(self, x: Native) -> Native:
        """`x` in several pieces, if the library's arrays come in pieces. It is for tests."""
        return x

    def computed_pieces(self, x: Native) -> list[tuple[tuple[int | None, ...], Any]]:
        """The declared shape and NumPy value of each piece, if the two could disagree."""
        return []

    # Between libraries

    holds_any_numpy_dtype = False
    # How it treats CUDA memory that it exchanges through DLPack, if it does.
    cuda_memory: Literal["mutable", "immutable"] | None = None

    def require_unmasked(self, x: Native) -> None:
        """Raise TypeError for an array with a mask that hides something."""

    def is_on_one_device(self, x: Native) -> bool:
        return True

    def picklable(self, x: Native) -> Any:
        """What to pickle so that `x` comes back."""
        return x

    def to_numpy(self, x: Native) -> Any:
        """The values as a NumPy array of the same dtype, sharing memory if that is safe."""
        import numpy

        return numpy.from_dlpack(x)

    def to_plain_numpy(self, x: Native) -> Any:
        """`to_numpy`, for a consumer that would ignore a mask."""
        self.require_unmasked(x)
        return self.to_numpy(x)

    def shares_with_numpy(self, x: Native) -> bool:
        """Whether a write into the result of `to_numpy` changes `x`."""
        return False

    def from_numpy(self, host: Any) -> Native:
        """An array of the same dtype, sharing memory if that is safe."""
        return self.xp.asarray(host)

    def dlpack(self, x: Native, **options: Any) -> Any:
        """`__dlpack__`, given only those of the standard's keywords that are not None."""
        return x.__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return x.__dlpack_device__()


class HostBackend(Backend):
    """A library whose only device is "cpu"."""

    def require_cpu(self, device: Device | None) -> None:
        if device is not None and device != "cpu":
            raise ValueError(f"Unsupported device {device!r}: {self.library} has only 'cpu'.")

    def devices(self) -> tuple[Device, ...]:
        return ("cpu",)

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        self.require_cpu(device)
        return super().dtype_names(device)

    def device(self, x: Native) -> Device:
        return "cpu"

    def placed(self, device: Device | None) -> contextlib.AbstractContextManager[Any]:
        self.require_cpu(device)
        return NO_CONTEXT

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is not None:
            raise ValueError(f"{self.library} has no streams.")
        self.require_cpu(device)
        return x
