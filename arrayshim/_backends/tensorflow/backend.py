from __future__ import annotations

import contextlib
import copy as copying
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from ..._assembly.declarations import Declarations
from ..._core.backend import Backend
from ..._core.dtypes import DTypes
from ..._core.lattice import NAMES
from ..._core.shapes import require_possible
from ..._core.types import DLPACK_CPU, Device, DType, Native, Scalar, Size
from ..._formulas.scaling import Scaling
from . import LIBRARY
from .private import EagerTensor
from .support.gradients import recorded_order
from .support.indexing import TensorIndexing
from .support.shape import at_any_rank, reshaped, shape_of, sizes_of
from .support.tensors import (
    constant,
    devices,
    full_name,
    memory,
    opaque,
    ops,
    placed,
    require,
    require_of_sizes,
    tensor,
)
from .transforms import TensorFlowTransforms


class TensorFlowDTypes(DTypes):
    def default_name(self, rank: int) -> str:
        # TensorFlow's int32 could not index every tensor, and its own indices are int64.
        return ("bool", "int64", "float32", "complex64")[rank]

    def requested(self, dtype: Any) -> DType:
        # TensorFlow's dtypes compare equal to these other spellings.
        if type(dtype) is not tf.DType and isinstance(dtype, (str, type, np.dtype)):
            with contextlib.suppress(TypeError):
                dtype = tf.as_dtype(dtype)
        return super().requested(dtype)


class TensorFlowBackend(Backend):
    library = LIBRARY.title
    array_types = (tf.Tensor, tf.Variable)
    dtypes = TensorFlowDTypes(library, {name: getattr(tf, name) for name in NAMES})
    transforms = TensorFlowTransforms()
    checks_later = True
    max_dimensions = 8  # every function reaches this, and most have no limit

    @functools.cached_property
    def indexing(self) -> TensorIndexing:
        return TensorIndexing(self)

    def mistake_in(self, error: Exception) -> Exception | None:
        if isinstance(error, tf.errors.InvalidArgumentError):  # a ValueError while it traces
            return ValueError("It has no result for these arguments.")
        return None

    def devices(self) -> tuple[Device, ...]:
        return devices()

    def default_device(self) -> Device:
        with tf.init_scope():
            return tf.identity(0.5).device

    def device(self, x: Native) -> Device:
        """None for a tensor in a graph that has not been placed."""
        return full_name(x.device) if x.device else None

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is not None:
            raise ValueError("TensorFlow has no streams to copy on.")
        if device is None or (isinstance(device, str) and full_name(device) == self.device(x)):
            return x
        with placed(device):
            return tf.identity(x)

    def placed(self, device: Device | None) -> contextlib.AbstractContextManager[Any]:
        return placed(device)

    def as_array(self, obj: Any) -> Native:
        if type(obj) is EagerTensor:
            return obj
        shape_of(x := tensor(obj))  # raises for an unknown rank, which `ndim` gives as -1
        return x

    def as_number(self, x: Native) -> Any:
        # An eager tensor keeps its value while a function is traced.
        is_kept = tf.is_symbolic_tensor(x := tensor(x)) or (
            x.dtype in self.dtypes.inexact and recorded_order(x) > 0
        )
        return x if is_kept else self.item(x)

    def as_size(self, size: Any) -> Size:
        if size is None:
            raise ValueError("A size cannot be None. For an unknown one, pass tf.shape(x)[axis].")
        if self.owns(size) and tf.is_symbolic_tensor(size := tensor(size)):
            return tf.cast(size, tf.int64)
        return operator.index(size)

    def as_sizes(self, shape: Any) -> tuple[Size, ...]:
        if type(shape) is int:
            return (shape,)
        if isinstance(shape, tf.TensorShape):
            shape = tuple(shape)
        elif self.owns(shape) and shape.shape.rank:  # as `tf.shape` gives
            shape = tf.unstack(shape)
        return super().as_sizes(shape)

    def require_room(self, sizes: tuple[Size, ...], dtype: DType) -> None:
        require_possible(sizes)
        # A graph may run on another machine, or never.
        if tf.executing_eagerly() and math.prod(sizes) * dtype.size > memory():
            # TensorFlow would wait ten seconds for memory to come free.
            message = f"An array of shape {sizes} needs more memory than this machine has."
            raise tf.errors.ResourceExhaustedError(None, None, message)

    def require(self, condition: Native, error: Exception, x: Native) -> Native:
        return require(condition, error, x)

    def require_same_size_later(
        self, x: Native, axis: int, other: Native, other_axis: int, error: Exception
    ) -> Native:
        size, other_size = sizes_of(x)[axis], sizes_of(other)[other_axis]
        return require_of_sizes(self.xp.equal(size, other_size), error, x)

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        if dtype not in self.dtypes.inexact:
            self.dtypes.require_fit(value, dtype)
            if type(value) is int and dtype.is_integer:  # TensorFlow's cache is safe for these
                return tf.constant(value, dtype)
            return constant(value, dtype)
        if value == 0:
            return opaque(constant(value, dtype))
        return tf.constant(value if isinstance(value, complex) else float(value), dtype)

    def complex(self, real: Native, imag: Native) -> Native:
        return ops.Complex(real=real, imag=imag, Tout=self.dtypes.complex_of(real.dtype))

    def stop_gradient(self, x: Native) -> Native:
        return tf.stop_gradient(x)

    def reshape_like(self, x: Native, like: Native) -> Native:
        return reshaped(x, sizes_of(like))

    def shape(self, x: Native) -> tuple[int | None, ...]:
        return shape_of(x)

    def sizes(self, x: Native) -> tuple[Any, ...]:
        return sizes_of(x)

    def is_lazy(self, x: Native) -> bool:
        # While tracing, whatever is computed from an eager tensor is symbolic too.
        return not tf.executing_eagerly() or tf.is_symbolic_tensor(x)

    def is_symbolic(self, x: Native) -> bool:
        return tf.is_symbolic_tensor(x)

    def reinterpret(self, x: Native, dtype: DType) -> Native:
        return tf.bitcast(x, dtype)

    def assigns_in_order(self, x: Native) -> bool:
        return self.is_at_hand(tensor(x))

    def host_view(self, x: Native) -> Any:
        return self.to_numpy(x) if self.is_at_hand(x) else None

    def is_at_hand(self, x: Native) -> bool:
        return self.has_values(x) and ":CPU:" in x.device

    def change(
        self, x: Native, operands: Callable[[], list[Native]], write: Callable[[], Native]
    ) -> Native:
        for operand in operands() if isinstance(x, tf.Variable) else ():
            if operand is not x:
                self.require_unrecorded(operand, "Writing into a tf.Variable")
        return write()

    def is_writeable(self, x: Native) -> bool:
        return False

    def duplicate(self, x: Native, memo: dict[int, Any] | None) -> Native:
        if isinstance(x, tf.Variable) and tf.executing_eagerly():  # a trace may not make variables
            return copying.deepcopy(x, memo)
        return super().duplicate(x, memo)

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        return self.indexing.get_item(tensor(x), key)

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        return self.overwrite(x, self.indexing.set_item(tensor(x), key, tensor(value)))

    def overwrite(self, x: Native, value: Native) -> Native:
        if not isinstance(x, tf.Variable):
            return value
        x.assign(value)
        return x

    def _with_values(self, x: Native) -> Native:
        if tf.is_symbolic_tensor(x := tensor(x)):
            raise TypeError(
                "A tensor has no values while tf.function traces. "
                "Use xp.where() instead of a Python branch, or return the tensor first."
            )
        return x

    def to_numpy(self, x: Native) -> Any:
        x = self._with_values(x)
        host = np.asarray(x if x.ndim else x.numpy()).view()  # a 0-d bfloat16 has no `__array__`
        host.flags.writeable = False  # TensorFlow hands out its own memory as writeable
        return host

    def from_numpy(self, host: Any) -> Native:
        if host.dtype.name not in NAMES:
            raise TypeError(f"TensorFlow's namespace has no dtype for {host.dtype}.")
        if host.dtype == bool:  # NumPy takes any byte but 0 for True, and TensorFlow only 1
            return tf.constant(np.asarray(host.view(np.uint8) != 0, order="C"))
        # TensorFlow adopts memory that happens to be aligned, and takes it never to change.
        return tf.constant(np.array(host, host.dtype.newbyteorder("="), order="C"))

    def dlpack(self, x: Native, **options: Any) -> Any:
        # TensorFlow refuses every `dl_device` and `copy=True`.
        x, copy = self._with_values(x), options.pop("copy", None)
        wanted = tuple(options.pop("dl_device", x.__dlpack_device__()))
        if wanted != x.__dlpack_device__():
            if wanted != (DLPACK_CPU, 0) or copy is False:
                raise BufferError(f"A tensor on {x.device} cannot be exported to {wanted}.")
            x = self.to_device(x, "CPU:0")
        elif copy:
            with placed(x.device):
                x = ops.DeepCopy(x=x)
        return x.__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return self._with_values(x).__dlpack_device__()


backend = TensorFlowBackend(LIBRARY.our_namespace)
declare = Declarations(backend, broadcasting=at_any_rank)
dtypes, portable, xp = backend.dtypes, Scaling(backend), backend.xp
