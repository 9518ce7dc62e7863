"""NumPy's everyday methods, with its signatures. Each is one call of the array's namespace."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from ..._core.lattice import NAMES
from ..._core.naming import named
from ..._core.shapes import normalize_axis
from ..._core.types import Axes, DType


def _no_out(name: str, out: Any) -> None:
    if out is not None:
        raise TypeError(f"{name}() takes no `out`. Assign its result with `out[...] = `.")


def _sequence(items: tuple[Any, ...]) -> tuple[Any, ...]:
    """Sizes or axes, which may come one by one."""
    return tuple(items[0]) if len(items) == 1 and isinstance(items[0], (tuple, list)) else items


def _dtype(x: Any, given: Any) -> DType:
    """As NumPy code names one: `float`, "int32" or `numpy.float32`."""
    name = given if isinstance(given, str) else getattr(given, "__name__", None)
    name = {"int": "int64", "float": "float64", "complex": "complex128"}.get(name, name)  # type: ignore[arg-type]
    return getattr(x.__array_namespace__(), name, given) if name in NAMES else given


def _reduction(name: str) -> Callable[..., Any]:
    def method(self: Any, axis: Axes = None, out: None = None, keepdims: bool = False) -> Any:
        _no_out(name, out)
        return getattr(self.__array_namespace__(), name)(self, axis=axis, keepdims=keepdims)

    return named(name, method)


def _accumulation(name: str) -> Callable[..., Any]:
    def method(
        self: Any, axis: Axes = None, dtype: DType = None, out: None = None, keepdims: bool = False
    ) -> Any:
        _no_out(name, out)
        x = self if dtype is None else self.astype(dtype, copy=False)
        options = {} if dtype is None or name == "mean" else {"dtype": x.dtype}
        return getattr(self.__array_namespace__(), name)(x, axis=axis, keepdims=keepdims, **options)

    return named(name, method)


def _spread(name: str) -> Callable[..., Any]:
    def method(
        self: Any,
        axis: Axes = None,
        dtype: DType = None,
        out: None = None,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Any:
        _no_out(name, out)
        x = self if dtype is None else self.astype(dtype, copy=False)
        return getattr(self.__array_namespace__(), name)(
            x, axis=axis, correction=ddof, keepdims=keepdims
        )

    return named(name, method)


def _running(name: str, standard: str) -> Callable[..., Any]:
    def method(self: Any, axis: int | None = None, dtype: DType = None, out: None = None) -> Any:
        _no_out(name, out)
        x = self.ravel() if axis is None else self
        return getattr(self.__array_namespace__(), standard)(x, axis=axis, dtype=_dtype(x, dtype))

    return named(name, method)


def dot(xp: Any, a: Any, b: Any) -> Any:
    if not (a.ndim and (ndim := getattr(b, "ndim", 0))):
        return xp.multiply(a, b)
    return xp.matmul(a, b) if ndim <= 2 else xp.tensordot(a, b, axes=((-1,), (-2,)))


class NumPyMethods:
    __slots__ = ()

    __array_namespace__: Any
    dtype: Any
    ndim: Any
    shape: Any

    all, any, argmax, argmin = map(_reduction, ("all", "any", "argmax", "argmin"))
    max, min = _reduction("max"), _reduction("min")
    mean, prod, sum = map(_accumulation, ("mean", "prod", "sum"))
    std, var = _spread("std"), _spread("var")
    cumprod, cumsum = _running("cumprod", "cumulative_prod"), _running("cumsum", "cumulative_sum")

    @property
    def real(self) -> Self:
        return self.__array_namespace__().real(self)

    @property
    def imag(self) -> Self:
        xp = self.__array_namespace__()
        return xp.imag(self) if xp.isdtype(self.dtype, "complex floating") else xp.zeros_like(self)

    def conj(self) -> Self:
        return self.__array_namespace__().conj(self)

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Self:
        if order == "F":
            return self.transpose().reshape(_sequence(shape)[::-1], copy=copy).transpose()
        if order != "C":
            raise ValueError(f"reshape(): `order` must be 'C' or 'F', not {order!r}.")
        options = {} if copy is None else {"copy": copy}
        return self.__array_namespace__().reshape(self, _sequence(shape), **options)

    def ravel(self, order: str = "C") -> Self:
        return self.reshape(-1, order=order)

    def flatten(self, order: str = "C") -> Self:
        return self.reshape(-1, order=order, copy=True)

    def transpose(self, *axes: Any) -> Self:
        is_reversed = not axes or axes[0] is None
        order = tuple(range(self.ndim))[::-1] if is_reversed else _sequence(axes)
        return self.__array_namespace__().permute_dims(self, order)

    def swapaxes(self, axis1: int, axis2: int, /) -> Self:
        axes = list(range(self.ndim))
        first, second = normalize_axis(axis1, self.ndim), normalize_axis(axis2, self.ndim)
        axes[first], axes[second] = second, first
        return self.transpose(axes)

    def squeeze(self, axis: Axes = None) -> Self:
        ones = tuple([one for one, size in enumerate(self.shape) if size == 1])
        return self.__array_namespace__().squeeze(self, axis=ones if axis is None else axis)

    def astype(self, dtype: DType, *, copy: bool = True) -> Self:
        return self.__array_namespace__().astype(self, _dtype(self, dtype), copy=copy)

    def copy(self) -> Self:
        return self.__array_namespace__().asarray(self, copy=True)

    def dot(self, other: Any, /) -> Self:
        return dot(self.__array_namespace__(), self, other)

    def clip(self, min: Any = None, max: Any = None, out: None = None) -> Self:
        _no_out("clip", out)
        return self.__array_namespace__().clip(self, min, max)

    def round(self, decimals: int = 0, out: None = None) -> Self:
        _no_out("round", out)
        return self.__round__(decimals)  # type: ignore[attr-defined]

    def argsort(
        self, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
    ) -> Self:
        """It is always stable."""
        x, axis = (self.ravel(), 0) if axis is None else (self, axis)
        return self.__array_namespace__().argsort(x, axis=axis)

    def nonzero(self) -> tuple[Self, ...]:
        return self.__array_namespace__().nonzero(self)
