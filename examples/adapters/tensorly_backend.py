"""TensorLy's backend for any library. After `use(namespace)`, its tensors are of that one."""

from __future__ import annotations

from typing import Any

import numpy
import tensorly
from tensorly.backend.core import Backend, backend_basic_math, backend_types

import arrayshim
from arrayshim import Array, extra, special

_OF_THE_STANDARD = [
    *backend_types,
    *backend_basic_math,
    *[
        "abs",
        "conj",
        "log2",
        "matmul",
        "maximum",
        "minimum",
        "moveaxis",
        "nan",
        "sign",
        "sqrt",
        "zeros_like",
    ],
]
_WITH_AXIS = "all any argmax argmin count_nonzero flip max mean min prod sum"


def use(namespace: Any) -> ArrayshimBackend:
    ArrayshimBackend.namespace = namespace
    if "arrayshim" not in (names := tensorly.backend.available_backend_names):
        names.append("arrayshim")
    tensorly.set_backend(backend := tensorly.backend.load_backend("arrayshim"))
    for name in backend_types:  # which TensorLy copies from its backend only on import
        setattr(tensorly, name, getattr(backend, name))
    return backend


class ArrayshimBackend(Backend, backend_name="arrayshim"):  # type: ignore[call-arg]
    # The base class has properties of these names, which would hide an instance's own.
    e = pi = inf = nan = int32 = int64 = float32 = float64 = complex64 = complex128 = None
    namespace: Any

    def __init__(self) -> None:
        self.xp = xp = arrayshim.wrapped(self.namespace, like_numpy=True)
        for name in _OF_THE_STANDARD:
            setattr(self, name, getattr(xp, name.replace("arc", "a")))
        for name in _WITH_AXIS.split():
            setattr(self, name, _with_axis(getattr(xp, name), None))
        self.concatenate, self.stack = _with_axis(xp.concat, 0), _with_axis(xp.stack, 0)
        self.argsort = Array.argsort
        self.solve, self.eigh, self.qr = xp.linalg.solve, xp.linalg.eigh, xp.linalg.qr
        for name in ("arange", "eye", "ones", "zeros"):
            setattr(self, name, self._with_dtype(getattr(xp, name)))
        self.trace, self.finfo = xp.linalg.trace, lambda dtype: xp.finfo(self._dtype(dtype))
        self.copy, self.dot, self.cumsum = Array.copy, Array.dot, Array.cumsum
        self.diag, self.digamma, self.einsum = extra.diag, special.digamma, extra.einsum

    def _dtype(self, given: Any) -> Any:
        """TensorLy also names dtypes as NumPy and Python do."""
        return getattr(self.xp, numpy.dtype(given).name) if isinstance(given, type) else given

    def _with_dtype(self, function: Any) -> Any:
        return lambda *args, dtype=None: function(*args, dtype=self._dtype(dtype))

    def tensor(self, data: Any, dtype: Any = None, **context: Any) -> Array:
        return self.xp.asarray(data, dtype=self._dtype(dtype), copy=True)

    def context(self, tensor: Array) -> dict[str, Any]:
        return {"dtype": tensor.dtype}

    def is_tensor(self, tensor: Any) -> bool:
        return isinstance(tensor, Array)

    def to_numpy(self, tensor: Any) -> Any:
        return arrayshim.to_numpy(self.xp.asarray(tensor)).copy()

    def shape(self, tensor: Any) -> tuple[int, ...]:
        return self.xp.asarray(tensor).shape if isinstance(tensor, list) else tensor.shape

    def ndim(self, tensor: Array) -> int:
        return tensor.ndim

    def reshape(self, tensor: Array, newshape: Any) -> Array:
        return tensor.reshape(newshape)

    def transpose(self, tensor: Array, axes: Any = None) -> Array:
        return tensor.transpose(axes)

    def clip(self, tensor: Array, a_min: Any = None, a_max: Any = None) -> Array:
        return self.xp.clip(tensor, a_min, a_max)

    def sort(self, tensor: Array, axis: int | None = -1) -> Array:
        return self.xp.sort(tensor.ravel()) if axis is None else self.xp.sort(tensor, axis=axis)

    def where(self, condition: Array, *values: Any) -> Any:
        return self.xp.where(condition, *values) if values else condition.nonzero()

    def tensordot(self, a: Array, b: Array, axes: Any = 2) -> Array:
        return self.xp.tensordot(a, b, axes=axes)

    def svd(self, matrix: Array, full_matrices: bool = True) -> Any:
        return self.xp.linalg.svd(matrix, full_matrices=full_matrices)

    def lstsq(self, a: Array, b: Array, rcond: float | None = None) -> Any:
        """TensorLy wants no residuals unless the solution is unique and there can be some."""
        x, residuals, rank, values = extra.lstsq(a, b, rtol=rcond)
        return x, residuals if a.shape[0] > a.shape[1] == rank else residuals[:0], rank, values

    def norm(self, tensor: Array, order: Any = 2, axis: Any = None) -> Array:
        return self.xp.linalg.vector_norm(
            tensor, ord=float(order), axis=None if axis == () else axis
        )

    def logsumexp(self, tensor: Array, axis: Any = 0) -> Array:
        return special.logsumexp(tensor, axis=axis)


def _with_axis(function: Any, default: int | None) -> Any:
    """TensorLy gives an axis by position too."""
    return lambda tensor, axis=default, **options: function(tensor, axis=axis, **options)
