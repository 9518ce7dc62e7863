"""For a plain ndarray, its methods and `ufunc.reduce` skip NumPy's Python wrappers and ours."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np
from numpy import ndarray

from ..._assembly.fast_paths import (
    Function,
    Path,
    cast,
    guarded,
    of_array,
    of_pair,
    reduction,
    selection,
    unchanged,
    with_option,
)
from ..._core.types import Axes, Native
from .backend import declare, dtypes
from .kernels.sorting import MIN_LENGTH
from .kernels.summation import LONG

_FULL = dtypes.among("float32", "float64")
_WHOLE = (slice(None),)
fast = declare.fast_path


def _filled(empty: Function, like: Any, value: float, dtype: Any = None) -> Native:
    result = empty(like, dtype)
    result.fill(value)  # far less to set up than NumPy's own `copyto`
    return result


def _are_plain(arrays: Any, axis: Any = 0) -> bool:
    if type(arrays) not in (list, tuple):
        return False
    for x in arrays:  # noqa: SIM110 (`all` is slower)
        if type(x) is not ndarray:
            return False
    return True


def _with_new_axis(x: Native, axis: int) -> Native:
    return x[(*_WHOLE * axis, None) if axis >= 0 else (..., None, *_WHOLE * ~axis)]


def _by_ufunc(path: Path) -> Function:
    """A template for `ufunc.reduce`, whose options come in another order."""
    reduce, general = path.native, path.general

    def function(
        x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if type(x) is ndarray and not (args or kwargs or x.dtype.hasobject):
            return reduce(x, axis, None, None, keepdims)
        return general(x, axis, *args, **({"keepdims": True} if keepdims else {}), **kwargs)

    return function


def _by_count(path: Path) -> Function:
    """A template for `arange` up to a number that every dtype holds."""
    native, general = path.native, path.general

    def function(n: Any, /, *args: Any, dtype: Any = None, **kwargs: Any) -> Native:
        if type(n) is int and n < 128 and not (args or kwargs):
            return native(n, dtype=dtype)
        return general(n, *args, dtype=dtype, **kwargs)

    return function


def _sorted(x: Native) -> Native:
    (result := x.copy("K")).sort(-1, "stable")
    return result


fast("arange", _by_count, np.arange)
fast("sort", of_array, _sorted, when=lambda x: x.size < MIN_LENGTH)
fast("astype", cast, ndarray.astype)
fast("ones_like", of_array, lambda x: _filled(np.empty_like, x, 1), _FULL)
fast("zeros_like", of_array, lambda x: _filled(np.empty_like, x, 0), _FULL)
fast(
    "full",
    guarded,
    functools.partial(_filled, np.empty),
    when=lambda shape, value, dtype=None: type(value) is float and dtype in _FULL,
)

for _name in ("acosh", "expm1", "log1p", "sign", "tan", "tanh"):
    fast(_name, of_array, getattr(np, _name), dtypes.real_floating)
fast("pow", with_option, operator.pow, when=lambda x, n: n != 0.5, option="x2", kinds=(int, float))
fast(
    "clip",
    guarded,
    ndarray.clip,
    when=lambda x, min, max: (
        type(x) is ndarray and type(min) is type(max) is float and x.dtype in _FULL
    ),
)
fast(
    "where", selection, np.where, boolean=np.dtype(bool), is_ordinary=lambda n, _: type(n) is float
)

fast("concat", guarded, np.concatenate, when=_are_plain)
fast("stack", guarded, np.array, when=lambda xs: _are_plain(xs) and xs[0].dtype in _FULL)
fast("expand_dims", with_option, _with_new_axis, option="axis")
fast("flip", of_array, operator.itemgetter(slice(None, None, -1)), when=lambda x: x.ndim == 1)
fast("matrix_transpose", of_array, operator.attrgetter("mT"))
fast("permute_dims", with_option, ndarray.transpose, option="axes", kinds=(tuple,))
fast("repeat", with_option, ndarray.repeat, option="repeats")
fast("reshape", with_option, ndarray.reshape, option="shape", kinds=(tuple,))
fast("squeeze", with_option, ndarray.squeeze, option="axis")
fast(
    "take",
    guarded,
    ndarray.take,
    when=lambda x, indices, axis=None: (
        type(x) is type(indices) is ndarray and indices.dtype.kind == "i"
    ),
)

fast("all", _by_ufunc, np.logical_and.reduce)
fast("any", _by_ufunc, np.logical_or.reduce)
fast("max", _by_ufunc, np.maximum.reduce)
fast("min", _by_ufunc, np.minimum.reduce)
fast("argmax", reduction, ndarray.argmax, takes_tuples=False, takes_keepdims=False)
fast("argmin", reduction, ndarray.argmin, takes_tuples=False, takes_keepdims=False)
for _name in ("matmul", "vecdot"):
    fast(
        _name, of_pair, getattr(np, _name), when=lambda x1, x2: x1.size <= LONG and x1.itemsize != 2
    )
fast("asarray", of_array, unchanged)

direct = declare.compiled_path
_undispatched = operator.attrgetter("__wrapped__")  # plain arrays override nothing
direct("argmax", ndarray.argmax, 1, int, keywords="axis")
direct("argmin", ndarray.argmin, 1, int, keywords="axis")
direct("asarray", np.asarray, 1)
direct("astype", ndarray.astype, 2, type, *map(type, dtypes.names))
direct("concat", _undispatched(np.concatenate), 1, list, tuple, ndarray, int, keywords="axis")
direct("permute_dims", ndarray.transpose, 2, tuple, int)
direct("pow", operator.pow, 2, int)
direct("reshape", ndarray.reshape, 2, tuple, int)
direct("squeeze", ndarray.squeeze, 1, int, keywords="axis")
direct("where", _undispatched(np.where), 3, ndarray, float)
