"""POT's backend for any library. After `register(namespace)`, POT takes its wrapped arrays."""

from __future__ import annotations

import timeit
from functools import partial
from typing import Any

import ot.backend

import arrayshim
from arrayshim import Array, extra, random, special, transforms

_OF_THE_STANDARD = """
    abs atan2 conj exp floor isfinite isinf isnan log matmul maximum minimum real sign sqrt
"""
_OF_LINALG = "det eigh inv qr slogdet solve trace"
_METHODS = "any argmax argmin argsort copy cumsum dot mean reshape squeeze std"

_with_gradients = transforms.custom_vjp(lambda value, inputs, gradients: value)
_with_gradients.defvjp(
    lambda value, inputs, gradients: (value, gradients),
    lambda gradients, weight: (None, tuple([weight * one for one in gradients]), None),
)


def register(namespace: Any) -> ArrayshimBackend:
    ArrayshimBackend.xp = arrayshim.wrapped(namespace, like_numpy=True)
    implementations = ot.backend.get_available_backend_implementations()
    if ArrayshimBackend not in implementations:
        implementations.insert(0, ArrayshimBackend)
    backend = ot.backend.get_backend(ArrayshimBackend.xp.zeros(()))
    backend.__init__()  # POT keeps one instance
    return backend


class ArrayshimBackend(ot.backend.Backend):
    __name__, __type__ = "arrayshim", Array
    xp: Any

    def __init__(self) -> None:
        xp = self.xp
        self.__type_list__ = [xp.ones((), dtype=xp.float32), xp.ones((), dtype=xp.float64)]
        self.key = random.key(0, xp=xp)
        for home, names in ((xp, _OF_THE_STANDARD), (xp.linalg, _OF_LINALG), (Array, _METHODS)):
            for name in names.split():
                setattr(self, name, getattr(home, name))
        self.arccos, self.power, self.tile = xp.acos, xp.pow, xp.tile
        self._detach, self.einsum = transforms.stop_gradient, extra.einsum

    # Making arrays

    def _like(self, type_as: Array | None) -> dict[str, Any]:
        return {} if type_as is None else {"dtype": type_as.dtype, "device": type_as.device}

    def _from_numpy(self, a: Any, type_as: Array | None = None) -> Array:
        return self.xp.asarray(a, **self._like(type_as))

    def _to_numpy(self, a: Any) -> Any:
        return arrayshim.to_numpy(a).copy() if isinstance(a, Array) else a

    def zeros(self, shape: Any, type_as: Array | None = None) -> Array:
        return self.xp.zeros(shape, **self._like(type_as))

    def ones(self, shape: Any, type_as: Array | None = None) -> Array:
        return self.xp.ones(shape, **self._like(type_as))

    def full(self, shape: Any, fill_value: Any, type_as: Array | None = None) -> Array:
        return self.xp.full(shape, fill_value, **self._like(type_as))

    def eye(self, N: int, M: int | None = None, type_as: Array | None = None) -> Array:
        return self.xp.eye(N, M, **self._like(type_as))

    def arange(self, stop: Any, start: Any = 0, step: Any = 1, type_as: Any = None) -> Array:
        return self.xp.arange(start, stop, step, device=self._like(type_as).get("device"))

    def linspace(self, start: Any, stop: Any, num: int, type_as: Array | None = None) -> Array:
        return self.xp.linspace(start, stop, num, **self._like(type_as))

    def seed(self, seed: int | None = None) -> None:
        if seed is not None:
            self.key = random.key(seed, xp=self.xp)

    def _next_key(self) -> Array:
        self.key, key = random.split(self.key)
        return key

    def rand(self, *size: int, type_as: Array | None = None) -> Array:
        dtype = self._like(type_as).get("dtype", self.xp.float64)
        return random.uniform(self._next_key(), size, dtype=dtype)

    def randn(self, *size: int, type_as: Array | None = None) -> Array:
        dtype = self._like(type_as).get("dtype", self.xp.float64)
        return random.normal(self._next_key(), size, dtype=dtype)

    def randperm(self, size: int, type_as: Array | None = None) -> Array:
        if not isinstance(size, int):
            raise ValueError("The size must be an integer.")
        return random.permutation(self._next_key(), size)

    def set_gradients(self, val: Array, inputs: Any, grads: Any) -> Array:
        return _with_gradients(
            self.xp.asarray(val), tuple(inputs), tuple(map(self.xp.asarray, grads))
        )

    # Where POT's arguments are not the standard's

    def sum(self, a: Array, axis: Any = None, keepdims: bool = False) -> Array:
        return self.xp.sum(a, axis=axis, keepdims=keepdims)

    def max(self, a: Array, axis: Any = None, keepdims: bool = False) -> Array:
        return self.xp.max(a, axis=axis, keepdims=keepdims)

    def min(self, a: Array, axis: Any = None, keepdims: bool = False) -> Array:
        return self.xp.min(a, axis=axis, keepdims=keepdims)

    def prod(self, a: Array, axis: Any = 0) -> Array:
        return self.xp.prod(a, axis=axis)

    def median(self, a: Array, axis: Any = None) -> Array:
        return extra.median(a, axis=axis)

    def norm(self, a: Array, axis: Any = None, keepdims: bool = False) -> Array:
        return self.xp.linalg.vector_norm(a, axis=axis, keepdims=keepdims)

    def logsumexp(self, a: Array, axis: Any = None, keepdims: bool = False) -> Array:
        return special.logsumexp(a, axis=axis, keepdims=keepdims)

    def kl_div(
        self, p: Array, q: Array, mass: bool = False, eps: float = 1e-16, axis: Any = None
    ) -> Array:
        value = self.xp.sum(p * self.xp.log(p / q + eps), axis=axis)
        return value + self.xp.sum(q - p, axis=axis) if mass else value

    def clip(self, a: Array, a_min: Any = None, a_max: Any = None) -> Array:
        return self.xp.clip(a, a_min, a_max)

    def imag(self, a: Array) -> Array:
        return a.imag

    def nan_to_num(
        self, x: Array, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
    ) -> Array:
        xp, largest = self.xp, self.xp.finfo(x.dtype).max
        x = xp.where(x == xp.inf, largest if posinf is None else posinf, x)
        x = xp.where(x == -xp.inf, -largest if neginf is None else neginf, x)
        return xp.where(xp.isnan(x), nan, x)

    def where(self, condition: Array, x: Any = None, y: Any = None) -> Any:
        if x is None and y is None:
            return condition.nonzero()
        are_numbers = not (isinstance(x, Array) or isinstance(y, Array))
        return self.xp.where(condition, self.xp.asarray(x) if are_numbers else x, y)

    def allclose(
        self, a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
    ) -> Array:
        return extra.allclose(a, b, rtol=rtol, atol=atol, equal_nan=equal_nan)

    def array_equal(self, a: Array, b: Array) -> bool:
        return a.shape == b.shape and bool((a == b).all())

    def sort(self, a: Array, axis: int = -1) -> Array:
        return self.xp.sort(a, axis=axis)

    def sort2(self, a: Array, axis: int = -1) -> tuple[Array, Array]:
        order = a.argsort(axis)
        return self.take_along_axis(a, order, axis), order

    def searchsorted(self, a: Array, v: Any, side: str = "left") -> Array:
        def search(a: Array, v: Any) -> Array:
            return self.xp.searchsorted(a, v, side=side)

        return search(a, v) if a.ndim == 1 else transforms.vmap(search)(a, v)

    def unique(self, a: Array, return_inverse: bool = False) -> Any:
        values = self.xp.sort(extra.materialize(self.xp.unique_values(a)))
        return (values, self.xp.searchsorted(values, a)) if return_inverse else values

    def take_along_axis(self, arr: Array, indices: Array, axis: int) -> Array:
        return self.xp.take_along_axis(arr, indices, axis=axis)

    def concatenate(self, arrays: Any, axis: int = 0) -> Array:
        return self.xp.concat(list(arrays), axis=axis)

    def stack(self, arrays: Any, axis: int = 0) -> Array:
        return self.xp.stack(list(arrays), axis=axis)

    def flip(self, a: Array, axis: Any = None) -> Array:
        return self.xp.flip(a, axis=axis)

    def repeat(self, a: Array, repeats: Any, axis: int | None = None) -> Array:
        return self.xp.repeat(a, repeats, axis=axis)

    def transpose(self, a: Array, axes: Any = None) -> Array:
        return a.transpose(axes)

    def unsqueeze(self, a: Array, axis: int) -> Array:
        return self.xp.expand_dims(a, axis=axis)

    def zero_pad(self, a: Array, pad_width: Any, value: Any = 0) -> Array:
        return extra.pad(a, pad_width, constant_values=value)

    def meshgrid(self, a: Array, b: Array) -> Any:
        return self.xp.meshgrid(a, b)

    def diag(self, a: Array, k: int = 0) -> Array:
        return extra.diag(a, k=k)

    def outer(self, a: Array, b: Array) -> Array:
        return self.xp.linalg.outer(a.ravel(), b.ravel())

    def pinv(self, a: Array, hermitian: bool = False) -> Array:
        return self.xp.linalg.pinv(a)

    def sqrtm(self, a: Array) -> Array:
        return extra.matrix_function(a, self.xp.sqrt)

    # Sparse matrices are held dense, as in POT's own backend for JAX.

    def coo_matrix(
        self, data: Array, rows: Array, cols: Array, shape: Any = None, type_as: Any = None
    ) -> Array:
        data, rows, cols = map(self.xp.asarray, (data, rows, cols))
        shape = shape or (int(rows.max()) + 1, int(cols.max()) + 1)
        zeros = self.zeros(shape, data if type_as is None else type_as)
        return extra.at(zeros)[rows, cols].add(data)

    def issparse(self, a: Any) -> bool:
        return False

    def todense(self, a: Array) -> Array:
        return a

    tocsr = todense

    def eliminate_zeros(self, a: Array, threshold: float = 0.0) -> Array:
        return self.xp.where(abs(a) <= threshold, 0, a)

    def sparse_coo_data(self, a: Array) -> Any:
        rows, columns = a.nonzero()
        return *map(arrayshim.to_numpy, (rows, columns, a[rows, columns])), a.shape

    # About arrays

    def is_floating_point(self, a: Array) -> bool:
        return self.xp.isdtype(a.dtype, "real floating")

    def dtype_device(self, a: Array) -> tuple[Any, Any]:
        return a.dtype, a.device

    def assert_same_dtype_device(self, a: Array, b: Array) -> None:
        assert self.dtype_device(a) == self.dtype_device(b), "The dtypes or the devices differ."

    def bitsize(self, type_as: Array) -> int:
        return self.xp.finfo(type_as.dtype).bits

    def device_type(self, type_as: Array) -> str:
        return "CPU" if "cpu" in str(type_as.device).lower() else "GPU"

    def _bench(self, callable: Any, *args: Any, n_runs: int = 1, warmup_runs: int = 1) -> Any:
        seconds = {}
        for type_as in self.__type_list__:
            inputs = [self.from_numpy(x, type_as=type_as) for x in args]
            times = timeit.repeat(partial(callable, *inputs), number=1, repeat=warmup_runs + n_runs)
            key = self.__name__, self.device_type(type_as), self.bitsize(type_as)
            seconds[key] = sum(times[warmup_runs:]) / n_runs
        return seconds
