"""Reductions and scans. An argument beyond the standard selects Dask's own function."""

from __future__ import annotations

import builtins
import functools
import math
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ..._core.naming import named
from ..._core.shapes import along, normalize_axes, normalize_axis, required_axis
from ..._core.types import Axes, DType, Native
from ..numpy.namespace import xp as eager
from .backend import as_dask, backend, dtypes
from .blocks import along_whole, blockwise, elementwise, positions
from .chunks import WHOLE, from_tasks, known, shape_of, task_name, tidy
from .indexing import sliced
from .reduction import block_count, count, per_block, tree, worst

_xp = backend.xp
_Axes = tuple[int, ...]
_NOWHERE = np.iinfo(np.int64).max  # the index of an empty block's extreme


def _dasks_own(name: str, *args: Any, keepdims: bool, **kwargs: Any) -> Native:
    """`keepdims` is passed only if set, since it may be among the positional arguments."""
    return getattr(da, name)(*args, **({"keepdims": True} if keepdims else {}), **kwargs)


def _reduced(
    name: str, blocked: Callable[..., Native], x: Native, axis: Axes, keepdims: bool, **options: Any
) -> Native:
    """NumPy's reduction if each block has all that it needs, and `blocked` otherwise."""
    x = tidy(as_dask(x))
    axes = normalize_axes(axis, x.ndim)
    if name.endswith(("max", "min")) and 0 in [x.shape[a] for a in axes]:
        raise ValueError(f"{name}() has no result for an axis of size 0.")
    function = functools.partial(getattr(eager, name), **options)
    with np.errstate(all="ignore"):
        dtype = function(np.ones(1, x.dtype)).dtype
    if builtins.any(x.numblocks[a] > 1 for a in axes):
        result = _xp.astype(blocked(x, axes, dtype), dtype, copy=False)
        return _xp.squeeze(result, () if keepdims else axes)
    kernel = functools.partial(function, axis=axis, keepdims=keepdims)
    labels = [WHOLE if a in axes else a for a in range(x.ndim)]
    kept = [a for a in range(x.ndim) if keepdims or a not in axes]
    return blockwise(kernel, kept, (x, labels), dtype=dtype, chunks=dict.fromkeys(axes, (1,)))


def _widened(x: Native, dtype: DType) -> Native:
    """As `dtype` or, if that is half precision, as the float32 in which it accumulates."""
    x = _xp.astype(x, dtype, copy=False)
    return _xp.astype(x, np.float32) if x.dtype in dtypes.half else x


def _fold(ufunc: Any, x: Native, axes: _Axes, dtype: DType) -> Native:
    if dtype in dtypes.half:
        return tree(ufunc, _widened(x, dtype), axes, np.float32)
    return tree(ufunc, x, axes, dtype)


def _count_nonzero(x: Native, axes: _Axes, dtype: DType) -> Native:
    return tree(np.add, _xp.astype(x, np.bool_), axes, dtype)


def _require_elements(result: Any, found: Any) -> Any:
    if not np.all(found):
        raise ValueError("The array turned out to be empty, so it has no largest or least element.")
    return result


def _extreme(ufunc: Any, x: Native, axes: _Axes, dtype: DType) -> Native:
    if isinstance(total := count(x, axes), int):
        return tree(ufunc, x, axes, dtype)
    result = tree(ufunc, x, axes, dtype, initial=worst(ufunc, dtype))
    return elementwise(_require_elements, result, total, dtype=dtype)


def _divide_parts(total: Any, number: Any) -> Any:
    """Complex division would spread one part's NaN to the other."""
    if total.dtype.kind == "c":
        return eager.__backend__.complex(total.real / number, total.imag / number)
    return total / number


def _mean(x: Native, axes: _Axes, dtype: DType) -> Native:
    total = _fold(np.add, x, axes, dtype)
    dtype = np.result_type(total.dtype, np.float64)
    return elementwise(_divide_parts, total, as_dask(count(x, axes)), dtype=dtype)


def _reduction(name: str, blocked: Callable[..., Native]) -> Callable[..., Native]:
    def function(
        x: Native, /, axis: Axes = None, *args: Any, keepdims: bool = False, **kwargs: Any
    ) -> Native:
        if args or kwargs:
            return _dasks_own(name, x, axis, *args, keepdims=keepdims, **kwargs)
        return _reduced(name, blocked, x, axis, keepdims)

    return named(name, function)


all = _reduction("all", functools.partial(_fold, np.logical_and))
any = _reduction("any", functools.partial(_fold, np.logical_or))
count_nonzero = _reduction("count_nonzero", _count_nonzero)
max = _reduction("max", functools.partial(_extreme, np.maximum))
mean = _reduction("mean", _mean)
min = _reduction("min", functools.partial(_extreme, np.minimum))


def _accumulation(name: str, ufunc: Any) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        axis: Axes = None,
        dtype: DType | None = None,
        *args: Any,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if args or kwargs:
            return _dasks_own(name, x, axis, dtype, *args, keepdims=keepdims, **kwargs)
        return _reduced(name, functools.partial(_fold, ufunc), x, axis, keepdims, dtype=dtype)

    return named(name, function)


prod = _accumulation("prod", np.multiply)
sum = _accumulation("sum", np.add)


def _block_extreme(ufunc: Any, find: Any, axes: _Axes, block: Any, places: Any) -> tuple[Any, Any]:
    value = ufunc.reduce(block, axes, keepdims=True, initial=worst(ufunc, block.dtype))
    if not len(places):
        return value, np.full(value.shape, _NOWHERE)
    return value, places[find(block, axis=axes[0], keepdims=True)]


def _place_of_extreme(ufunc: Any, find: Any, x: Native, axes: _Axes, dtype: DType) -> Native:
    """Dask's own fails on unknown sizes, and over all axes may give a later one of equal values."""
    if len(axes) > 1:
        flat = _place_of_extreme(ufunc, find, _xp.reshape(x, (-1,)), (0,), dtype)
        return _xp.reshape(flat, (1,) * x.ndim)
    x = tidy(x)
    kernel = functools.partial(_block_extreme, ufunc, find)
    values, places = per_block(kernel, x, axes, (x.dtype, dtype), (positions(x, axes[0]), axes))
    wins = _xp.logical_or(_xp.equal(values, tree(ufunc, values, axes, x.dtype)), _xp.isnan(values))
    first = tree(np.minimum, _xp.where(wins, places, _NOWHERE), axes, dtype)
    return elementwise(_require_elements, first, _xp.less(first, _NOWHERE), dtype=dtype)


argmax = _reduction("argmax", functools.partial(_place_of_extreme, np.maximum, np.argmax))
argmin = _reduction("argmin", functools.partial(_place_of_extreme, np.minimum, np.argmin))


def _block_moments(axes: _Axes, block: Any) -> tuple[Any, Any, Any]:
    number = block_count(axes, block)
    centre = block.sum(axes, np.result_type(block, np.float64), keepdims=True) / number.clip(1)
    return number, centre, np.square(np.abs(block - centre)).sum(axes, keepdims=True)


def _variance(correction: float, x: Native, axes: _Axes) -> Native:
    """In one pass, from each block's count, mean and scatter. Dask's is NaN if one is empty."""
    x = _widened(x, x.dtype)
    kinds = np.int64, np.result_type(x.dtype, np.float64), np.float64
    counts, means, within = per_block(_block_moments, x, axes, kinds)
    total = tree(np.add, counts, axes, np.int64)
    centre = _xp.divide(tree(np.add, _xp.multiply(means, counts), axes, means.dtype), total)
    offsets = _xp.where(_xp.greater(counts, 0), _xp.abs(_xp.subtract(means, centre)), 0.0)
    between = _xp.multiply(_xp.square(offsets), counts)
    freedom = _xp.subtract(total, float(correction))
    freedom = _xp.where(_xp.greater(freedom, 0), freedom, math.nan)
    return _xp.divide(tree(np.add, _xp.add(within, between), axes, np.float64), freedom)


def _spread(name: str) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        axis: Axes = None,
        *,
        correction: float = 0.0,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Native:
        if kwargs:
            kwargs.setdefault("ddof", correction)
            return _dasks_own(name, x, axis, keepdims=keepdims, **kwargs)

        def blocked(x: Native, axes: _Axes, dtype: DType) -> Native:
            variance = _variance(correction, x, axes)
            return _xp.sqrt(variance) if name == "std" else variance

        return _reduced(name, blocked, x, axis, keepdims, correction=correction)

    return named(name, function)


std = _spread("std")
var = _spread("var")


def _continue(ufunc: Any, axis: int, block: Any, carry: Any = None) -> Any:
    """Accumulate a block, starting from the last result before it, if there is one."""
    if carry is None:
        return ufunc.accumulate(block, axis, block.dtype)
    joined = ufunc.accumulate(np.concatenate([carry, block], axis), axis, block.dtype)
    return joined[along(axis, slice(1, None))]


def _carry(axis: int, accumulated: Any, carry: Any = None) -> Any:
    return accumulated[along(axis, slice(-1, None))].copy() if accumulated.shape[axis] else carry


def _scan(ufunc: Any, x: Native, axis: int) -> Native:
    """Dask's own scans fail on an empty block, and on unknown sizes."""
    name, tasks = task_name("accumulate", ufunc, x.name, axis), {}
    step, carry = functools.partial(_continue, ufunc, axis), functools.partial(_carry, axis)
    for index in np.ndindex(x.numblocks):
        previous = (f"carry-{name}", *index[:axis], index[axis] - 1, *index[axis + 1 :])
        before = [previous] if index[axis] else []
        tasks[name, *index] = (step, (x.name, *index), *before)
        tasks[f"carry-{name}", *index] = (carry, (name, *index), *before)
    return from_tasks(name, tasks, x.chunks, x.dtype, x)


def _cumulative(name: str, ufunc: Any) -> Callable[..., Native]:
    def function(
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: bool = False,
    ) -> Native:
        x = tidy(as_dask(x) if np.ndim(x) else _xp.reshape(x, (1,)))
        axis = required_axis(axis, x.ndim)
        dtype = getattr(eager, name)(np.empty(0, x.dtype), dtype=dtype).dtype
        result = _xp.astype(_scan(ufunc, _widened(x, dtype), axis), dtype, copy=False)
        if not include_initial:
            return result
        fold = sum if ufunc is np.add else prod
        initial = fold(sliced(x, {axis: slice(0, 0)}), axis=axis, dtype=dtype, keepdims=True)
        return _xp.concat([initial, result], axis=axis)

    return named(name, function)


cumulative_prod = _cumulative("cumulative_prod", np.multiply)
cumulative_sum = _cumulative("cumulative_sum", np.add)


def diff(
    x: Native,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: Native | None = None,
    append: Native | None = None,
) -> Native:
    """The n-th forward difference along an axis."""
    x = as_dask(x)
    axis = normalize_axis(axis, x.ndim)
    if n < 0:
        raise ValueError(f"diff() needs an order of 0 or more, not {n}.")
    edge = (*shape_of(x)[:axis], 1, *shape_of(x)[axis + 1 :])
    parts = [as_dask(part) for part in (prepend, x, append) if part is not None]
    x = _xp.concat([part if part.ndim else _xp.broadcast_to(part, edge) for part in parts], axis)
    size = known(x.shape[axis])
    if n and (size is None or x.numblocks[axis] == 1):
        kernel = functools.partial(np.diff, n=n, axis=axis)
        dtype = np.diff(np.empty(0, x.dtype)).dtype
        return along_whole(kernel, x, {axis: size and builtins.max(size - n, 0)}, dtype)
    difference = _xp.not_equal if x.dtype == bool else _xp.subtract
    for _ in range(n):
        x = difference(sliced(x, {axis: slice(1, None)}), sliced(x, {axis: slice(-1)}))
    return x
