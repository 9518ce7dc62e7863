from __future__ import annotations

import contextlib
import operator
from typing import Any

import ndonnx as ndx
import numpy as np

from ..._assembly.declarations import Declarations
from ..._core.backend import NO_CONTEXT, Backend, Rebuilt
from ..._core.dtypes import DTypes
from ..._core.errors import Gap
from ..._core.lattice import COMPLEX, NAMES
from ..._core.types import Device, DType, Native, Scalar, Size
from . import LIBRARY
from .support import graph as _graph
from .support.indexing import OnnxIndexing

_DEVICE = ndx.__array_namespace_info__().default_device()
_ELSEWHERE = "Compute it on another backend, outside the exported graph"

_COMPLEX = Gap(
    ("asarray", "from_dlpack", "full", "full_like", "linspace", "result_type"),
    COMPLEX,
    "ONNX has no arithmetic on complex numbers",
    "Keep the real and imaginary parts in two arrays",
)
_DECOMPOSITIONS = Gap(
    (
        *("linalg.eig", "linalg.eigh", "linalg.eigvals", "linalg.eigvalsh", "linalg.matrix_rank"),
        *("linalg.pinv", "linalg.qr", "linalg.svd", "linalg.svdvals"),
    ),
    (),
    "ONNX has no matrix decompositions",
    _ELSEWHERE,
)
SINGULAR_NORMS = _DECOMPOSITIONS._replace(functions=("linalg.matrix_norm",), orders=(2, -2, "nuc"))
_SPECTRA = Gap(
    tuple(
        f"fft.{inverse}{name}"
        for name in ("fft", "fftn", "hfft", "rfft", "rfftn")
        for inverse in ("", "i")
    ),
    (),
    "a spectrum is complex, and ONNX has no arithmetic on complex numbers",
    _ELSEWHERE,
)


def _require_device(device: Device | None) -> None:
    if device is not None and not isinstance(device, type(_DEVICE)):
        raise ValueError(f"An ONNX graph cannot choose a device, such as {device!r}.")


class OnnxDTypes(DTypes):
    def join(self, a: str, b: str) -> str:
        # Across kinds ndonnx widens further than the lattice: int32 with float32 is float64.
        with contextlib.suppress(TypeError):
            return self.names[ndx.result_type(self.by_name[a], self.by_name[b])]
        return super().join(a, b)

    def for_promotion(self, operands: tuple[Any, ...]) -> tuple[Any, ...]:
        if any(type(operand) is complex for operand in operands):
            raise self.backend.gap_error("result_type", "complex128")
        return operands

    def result_type(self, *arrays_and_dtypes: Native | Scalar | DType) -> DType:
        return super().result_type(*self.for_promotion(arrays_and_dtypes))


class OnnxBackend(Backend):
    library = LIBRARY.title
    array_types = (ndx.Array,)
    dtypes = OnnxDTypes(
        library, {name: getattr(ndx, name) for name in NAMES if name not in ("bfloat16", *COMPLEX)}
    )
    unchecked = ("floor_divide", "pow", "remainder")
    gaps = (_COMPLEX, _DECOMPOSITIONS, SINGULAR_NORMS, _SPECTRA)

    def devices(self) -> tuple[Device, ...]:
        return (_DEVICE,)

    def dtype_names(self, device: Device | None) -> tuple[str, ...]:
        _require_device(device)
        return super().dtype_names(device)

    def to_device(self, x: Native, device: Device, stream: Any = None) -> Native:
        if stream is not None:
            raise ValueError("ONNX has no streams.")
        _require_device(device)
        return x

    def placed(self, device: Device | None) -> contextlib.AbstractContextManager[Any]:
        _require_device(device)
        return NO_CONTEXT

    def as_size(self, size: Any) -> Size:
        if size is None:
            raise ValueError(
                "A shape cannot have an unknown dimension. "
                "Use -1 in reshape(), a *_like() function or broadcast_arrays()."
            )
        return size if self.owns(size) and not self.has_values(size) else operator.index(size)

    def scalar(self, value: Scalar, dtype: DType, like: Native) -> Native:
        self.dtypes.require_fit(value, dtype)
        with np.errstate(over="ignore"):
            return _graph.constant(value, dtype)

    def reshape_like(self, x: Native, like: Native) -> Native:
        return self.xp.reshape(x, self.sizes(like))

    def sizes(self, x: Native) -> tuple[Any, ...]:
        return _graph.sizes(x)

    def is_lazy(self, x: Native) -> bool:
        return True

    def has_values(self, x: Native) -> bool:
        return _graph.has_values(x)

    def get_item(self, x: Native, key: tuple[Any, ...]) -> Native:
        return indexing.get_item(x, key)

    def set_item(self, x: Native, key: tuple[Any, ...], value: Native) -> Native:
        return self.overwrite(x, indexing.set_item(x, key, value))

    def overwrite(self, x: Native, value: Native) -> Native:
        shape = x.shape
        x[()] = value  # the key that rebinds without a scatter
        return _graph.declared(x, shape)

    def picklable(self, x: Native) -> Any:
        return Rebuilt(ndx.asarray, self.to_numpy(x))  # without the graph that made it

    def to_numpy(self, x: Native) -> Any:
        if not self.has_values(x):
            raise ValueError(
                "This ndonnx array has no values until its graph runs. "
                "Export it with ndonnx.build() and run the model."
            )
        return x.unwrap_numpy().copy()  # the graph holds the original

    def from_numpy(self, host: Any) -> Native:
        if (name := host.dtype.name) in COMPLEX:
            raise self.gap_error("asarray", name)
        if name not in self.dtypes.by_name:
            raise TypeError(f"ndonnx has no standard dtype for values of {host.dtype}.")
        return _graph.constant(host, self.dtypes.by_name[name])

    def dlpack(self, x: Native, **options: Any) -> Any:
        if options.get("copy") is False or not self.has_values(x):
            raise BufferError("An ndonnx array exports only a copy, and only if it is a constant.")
        return self.to_numpy(x).__dlpack__(**options)

    def dlpack_device(self, x: Native) -> tuple[Any, int]:
        return np.empty(0).__dlpack_device__()


backend = OnnxBackend(LIBRARY.our_namespace)
declare = Declarations(backend)
dtypes = backend.dtypes
indexing = OnnxIndexing(backend)
