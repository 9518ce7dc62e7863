from __future__ import annotations

import math
import operator
from collections.abc import Callable
from numbers import Number
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, lax
from jax.sharding import AbstractMesh, NamedSharding, PartitionSpec

from ..._assembly.declarations import Declarations
from ..._core.backend import Backend, Rebuilt
from ..._core.dtypes import DTypes
from ..._core.host import memory
from ..._core.lattice import NAMES, NARROWED, RANK, SCALAR_RANK
from ..._core.shapes import require_possible
from ..._core.types import Device, DType, Native, Scalar, Size
from ..._formulas.scaling import Scaling
from . import LIBRARY
from .private import ConcreteArray
from .support.devices import moved, on_its_device
from .support.host_operands import with_host_operands
from .transforms import JaxTransforms


class JaxDTypes(DTypes):
    way_to_64_bits = "Turn x64 on, with JAX_ENABLE_X64=1 or jax.config.update()."

    def held(self, name: str) -> str:
        return name if jax.config.jax_enable_x64 else NARROWED.get(name, name)

    def require_fit(self, value: Scalar, dtype: DType) -> None:
        if dtype in _WIDE_INTEGERS:  # with x64 off, JAX wraps these to 32 bits
            dtype = self.by_name[self.held(self.names[dtype])]
        if not self.fits(value, dtype):
            super().require_fit(value, dtype)

    def exposed(self, name: str) -> DType:
        return getattr(jnp, name)  # it equals the dtype, and can be called

    def requested(self, dtype: Any) -> DType:
        is_python_type = isinstance(dtype, type) and dtype in SCALAR_RANK
        return self.default(dtype) if is_python_type else jnp.dtype(dtype)

    def own_finfo(self, dtype: DType) -> object:
        return jnp.finfo(dtype)

    def beyond_lattice(self, function: str, *args: Any) -> Any:
        try:
            return getattr(jnp, function)(*args)
        except TypeError as error:
            raise TypeError(f"{function}(): {error}") from None

    def floating(self, dtype: DType) -> DType:
        return super().floating(dtype) if dtype in self.names else dtype  # such as a float8

    def for_promotion(self, operands: tuple[Any, ...]) -> tuple[Any, ...]:
        # jit turns a Python scalar into a weakly typed array, which must still act as a scalar.
        weak = [x for x in operands if getattr(x, "weak_type", False) is True]
        others = [x for x in operands if getattr(x, "weak_type", False) is not True]
        if not weak or all(type(x) in SCALAR_RANK for x in others):
            return operands
        return (*others, *[list(SCALAR_RANK)[RANK[self.names[x.dtype]]](0) for x in weak])

    def result_type(self, *arrays_and_dtypes: Native | Scalar | DType) -> DType:
        return super().result_type(*self.for_promotion(arrays_and_dtypes))


class JaxBackend(Backend):
    library = LIBRARY.title
    array_types = (jax.Array, np.ndarray)  # jax.numpy takes NumPy arrays too
    plain_types = frozenset([ConcreteArray])
    dtypes = JaxDTypes(
        library,
        {name: jnp.dtype(name) for name in NAMES},
        {
            spelling: name
            for name in NAMES
            for spelling in (getattr(jnp, name), jnp.dtype(name).type)
        },
    )
    transforms = JaxTransforms()
    unchecked = ("floor_divide", "pow", "remainder", "take", "take_along_axis")
    cuda_memory = "immutable"
    # Libraries take None for no array at all. JAX takes this as a `device` that asks for nothing.
    unplaced = NamedSharding(AbstractMesh((), ()), PartitionSpec())

    def for_callers(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        return with_host_operands(self, name, function)

    def devices(self) -> tuple[Device, ...]:
        platforms = jax.config.jax_platforms  # if it is set, JAX refuses to name any other
        has_cpu = not platforms or "cpu" in platforms.split(",")
        return tuple(dict.fromkeys([*jax.devices(), *(jax.devices("cpu") if has_cpu else ())]))

    def default_device(self) -> Device:
        return None  # an array that is on no chosen device follows the other operands

    def device(self, x: Native) -> Device:
        return None if isinstance(x, jax.core.Tracer) else x.device

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is not None:
            raise ValueError("JAX has no streams.")
        device = None if device is self.unplaced else device
        return moved(x, jax.devices("cpu")[0] if device == "cpu" else device)

    def as_array(self, obj: Any) -> Native:
        if isinstance(obj, self.array_types):
            return obj
        is_number = isinstance(obj, Number | np.generic) or export.is_symbolic_dim(obj)
        if is_number or hasattr(obj, "__jax_array__"):  # jax.numpy takes these too
            return jnp.asarray(obj)
        return super().as_array(obj)

    def symbolic_type(self, obj: Any) -> type | None:
        return int if export.is_symbolic_dim(obj) else None

    def as_size(self, size: Any) -> Size:
        return size if export.is_symbolic_dim(size) else super().as_size(size)

    def as_sizes(self, shape: Any) -> tuple[Size, ...]:
        return super().as_sizes(tuple(shape) if getattr(shape, "ndim", 0) else shape)

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        if export.is_symbolic_dim(value):
            return jnp.astype(jnp.asarray(value), dtype)
        return jnp.asarray(on_host(value, dtype))  # on no chosen device, and so at home on any

    def complex(self, real: Native, imag: Native) -> Native:
        return lax.complex(*jnp.broadcast_arrays(real, imag))

    def stop_gradient(self, x: Native) -> Native:
        return lax.stop_gradient(x)

    def reinterpret(self, x: Native, dtype: DType) -> Native:
        return jax.lax.bitcast_convert_type(x, dtype)

    def fenced(self, x: Native) -> Native:
        """XLA neither simplifies this away nor hands it to YNNPACK, as it would a barrier."""
        if x.dtype in self.dtypes.complex:
            return jax.lax.complex(self.fenced(jnp.real(x)), self.fenced(jnp.imag(x)))
        info = jnp.finfo(x.dtype)
        return jax.lax.reduce_precision(x, info.nexp, info.nmant)

    def require_room(self, sizes: tuple[Size, ...], dtype: DType) -> None:
        """JAX would compile first, which for such a size can take minutes."""
        super().require_room(sizes, dtype)
        size = math.prod([n for n in sizes if type(n) is int]) * np.dtype(dtype).itemsize
        if size > 2**32 and not self.transforms.fixes_shapes():  # a trace may run elsewhere
            limits = [(one.memory_stats() or {}).get("bytes_limit", 0) for one in jax.devices()]
            if size > max(sum(limits), memory()):
                raise MemoryError(f"An array of shape {sizes} needs more memory than there is.")

    def assigns_in_order(self, x: Native) -> bool:
        return self.has_values(x) and all(one.platform == "cpu" for one in x.devices())

    def owns(self, obj: object) -> bool:
        return isinstance(obj, jax.Array)

    def is_lazy(self, x: Native) -> bool:
        return True

    def has_values(self, x: Native) -> bool:
        return not isinstance(x, jax.core.Tracer)

    def is_symbolic(self, x: Native) -> bool:
        return isinstance(x, jax.core.Tracer)

    def checks_indices(self, x: Native) -> bool:
        return False  # it clamps, fills or drops

    def is_writeable(self, x: Native) -> bool:
        return False

    def item(self, x: Native) -> Scalar:
        return lax.stop_gradient(x).item() if isinstance(x, jax.core.Tracer) else x.item()

    def host_view(self, x: Native) -> Any:
        return self.to_numpy(x) if isinstance(x, np.ndarray) or self.assigns_in_order(x) else None

    def extremes(self, x: Native) -> list[Any]:
        with jax.ensure_compile_time_eval():  # under jit, work on a constant would be traced too
            return super().extremes(x)

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        return jnp.asarray(x)[self._widened(key)]

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        return jnp.asarray(x).at[self._widened(key)].set(value)

    def _widened(self, key: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple([as_index(part) for part in key])

    def overwrite(self, x: Native, value: Native) -> Native:
        return value

    def picklable(self, x: Native) -> Any:
        if x.dtype not in _WIDE_INTEGERS:
            return x
        # With x64 off, JAX's own unpickling wraps these to 32 bits.
        call = operator.methodcaller("asarray", self.to_numpy(x))
        return Rebuilt(call, self.picklable_namespace())

    def to_numpy(self, x: Native) -> Any:
        return np.asarray(_settled(x))

    def from_numpy(self, host: Any) -> Native:
        # JAX may keep the memory or read it later, and assumes that it never changes.
        return jnp.asarray(readable(host).copy())

    def dlpack(self, x: Native, **options: Any) -> Any:
        # JAX refuses an old `max_version`, though the consumer has to check the version anyway.
        options.pop("max_version", None)
        try:
            return _settled(x).__dlpack__(**options)
        except RuntimeError as error:
            if "dl_device" in options and "Unknown backend" in str(error):
                raise BufferError(f"JAX has no device {options['dl_device']} here.") from error
            raise

    def is_on_one_device(self, x: Native) -> bool:
        return len(x.sharding.device_set) == 1

    def widest_dtypes(self) -> Any:
        return jax.enable_x64(True)


def _settled(x: Native) -> Native:
    """Raise if `x` failed to allocate. Asked for its memory, JAX would end the process."""
    return x.block_until_ready() if hasattr(x, "is_ready") else x


def on_host(value: Scalar, dtype: DType) -> Any:
    """A Python scalar with a dtype, as an argument to JAX, which would itself go through int32."""
    dtypes.require_fit(value, dtype)
    with np.errstate(over="ignore"):
        host = np.asarray(value, dtype)
    if host.dtype in _WIDE_INTEGERS:  # whichever way that was spelt, and from a float too
        dtypes.require_fit(int(host), host.dtype)
    return host


def readable(host: Any) -> Any:
    """A NumPy array that XLA reads rightly: it takes no other byte order, and True only as 1."""
    if host.dtype.kind == "b" and host.size and (stored := host.view("uint8")).max() > 1:
        return np.asarray(stored != 0)
    return host if host.dtype.isnative else host.astype(host.dtype.newbyteorder("="))


def possible(shape: Any) -> Any:
    """XLA aborts the process on an impossible size."""
    require_possible(shape)
    return shape


def static_axes(axis: Any) -> Any:
    """Axes as a static argument, which a list or an array cannot be."""
    if axis is None or type(axis) is int or type(axis) is tuple:
        return axis
    return tuple(map(operator.index, axis)) if np.ndim(axis) else operator.index(axis)


def as_index(x: Any) -> Any:
    """Integer arrays in the index dtype: JAX adds an axis's size to them in their own."""
    if (dtype := getattr(x, "dtype", None)) not in dtypes.integral:
        return x
    index = dtypes.by_name[dtypes.held("int64")]  # quicker than `default`
    return x if dtype == index else x.astype(index)


backend = JaxBackend(LIBRARY.our_namespace)
declare: Declarations = Declarations(backend, around=on_its_device)
dtypes, portable = backend.dtypes, Scaling(backend)
_WIDE_INTEGERS = dtypes.among("int64", "uint64")
