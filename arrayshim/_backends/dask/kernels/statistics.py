"""Reductions and scans. An argument beyond the standard selects Dask's own function."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from ...._core.shapes import normalize_axes
from ...._core.types import Axes, DType, Native
from ...numpy.kernels.summation import LONG, SINGLE, double
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import as_array, checked, declare, portable, xp
from ..support.blocks import along_whole, blockwise, elementwise, positions
from ..support.chunks import WHOLE, from_tasks, known, shape_of, task_name, tidy
from .moments import spread
from .reduction import count, per_block, tree

_Axes = tuple[int, ...]
_Blocked = Callable[[Native, _Axes, DType], Native]  # it keeps the reduced axes
_diff_by_slices = declare.default("_diff")


# Dask's wider calls


def _dasks_own(name: str) -> Callable[..., Native]:
    own = getattr(da, name)  # an empty block would make its `var` NaN
    return lambda x, *args, **kwargs: own(tidy(as_array(x)), *args, **kwargs)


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
        if not kwargs:
            return getattr(checked, name)(x, axis=axis, correction=correction, keepdims=keepdims)
        x, correction = as_array(x), kwargs.pop("ddof", correction)
        out = kwargs.pop("out", None)  # where Dask's `std` would leave the variance
        is_unknown = None in shape_of(x) and not hasattr(meta_from_array(x), "mask")
        if is_unknown and kwargs.keys() <= {"dtype", "split_every"}:  # any block may be empty
            result = function(x, axis, correction=correction, keepdims=keepdims)
            result = xp.asarray(result, dtype=kwargs.get("dtype"))
        else:
            result = _dasks_own(name)(x, axis, keepdims=keepdims, ddof=correction, **kwargs)
        return da.core.handle_out(out, result)

    return function


declare.own_arguments("all any argmax argmin count_nonzero max mean min", "axis", own=_dasks_own)
declare.own_arguments("prod sum", "axis dtype", own=_dasks_own)
declare.own_arguments("diff", "n axis prepend append")
declare.overrides(**{name: _spread(name) for name in ("std", "var")})


# Reductions


def _of_masked(
    name: str, x: Native, axis: Any, keepdims: bool, dtype: DType, correction: float | None
) -> Native:
    """Dask's own reductions leave out what a mask hides. In double precision they do not drift."""
    options: dict[str, Any] = {} if correction is None else {"ddof": correction}
    if name == "count_nonzero":
        name, x = "sum", portable.cast(x, np.bool_)
    if name in ("mean", "prod", "std", "sum", "var"):
        if dtype.kind in "fc":
            x = portable.cast(x, double(x.dtype))
        else:
            options["dtype"] = dtype
    return portable.cast(getattr(da, name)(x, axis, keepdims=keepdims, **options), dtype)


def _reduced(
    name: str, blocked: _Blocked, x: Native, axis: Any, keepdims: bool, **options: Any
) -> Native:
    """NumPy's reduction if each block has all that it needs, and `blocked` otherwise."""
    x, axes = tidy(x), normalize_axes(axis, x.ndim)
    function = functools.partial(getattr(eager, name), **options)
    with np.errstate(all="ignore"):
        dtype = function(np.ones(1, x.dtype)).dtype
    if any(x.numblocks[a] > 1 for a in axes):
        if hasattr(meta_from_array(x), "mask"):
            return _of_masked(name, x, axis, keepdims, dtype, options.get("correction"))
        return xp.squeeze(portable.cast(blocked(x, axes, dtype), dtype), () if keepdims else axes)
    kernel = functools.partial(function, axis=axis, keepdims=keepdims)
    labels = [WHOLE if a in axes else a for a in range(x.ndim)]
    kept = [a for a in range(x.ndim) if keepdims or a not in axes]
    return blockwise(kernel, kept, (x, labels), dtype=dtype, chunks=dict.fromkeys(axes, (1,)))


def _count_nonzero(x: Native, axes: _Axes, dtype: DType) -> Native:
    return tree(np.add, portable.cast(x, np.bool_), axes, dtype)


def _extreme(ufunc: Any, x: Native, axes: _Axes, dtype: DType) -> Native:
    if isinstance(total := count(x, axes), int):
        return tree(ufunc, x, axes, dtype)
    result = tree(ufunc, x, axes, dtype, initial=tasks.worst(ufunc, dtype))
    return elementwise(tasks._require_elements, result, total, dtype=dtype)


def _mean(x: Native, axes: _Axes, dtype: DType) -> Native:
    total = tree(np.add, x, axes, dtype)
    dtype = np.result_type(total.dtype, np.float64)
    return elementwise(tasks._divide_parts, total, as_array(count(x, axes)), dtype=dtype)


def _place_of_extreme(ufunc: Any, find: Any, x: Native, axes: _Axes, dtype: DType) -> Native:
    """Dask's own fails on unknown sizes, and over all axes may give a later one of equal values."""
    if len(axes) > 1:
        flat = _place_of_extreme(ufunc, find, xp.reshape(x, (-1,)), (0,), dtype)
        return xp.reshape(flat, (1,) * x.ndim)
    x = tidy(x)
    kernel = functools.partial(tasks._block_extreme, ufunc, find)
    values, places = per_block(kernel, x, axes, (x.dtype, dtype), (positions(x, axes[0]), axes))
    wins = xp.logical_or(xp.equal(values, tree(ufunc, values, axes, x.dtype)), xp.isnan(values))
    first = tree(np.minimum, xp.where(wins, places, tasks.NOWHERE), axes, dtype)
    return elementwise(tasks._require_elements, first, xp.less(first, tasks.NOWHERE), dtype=dtype)


_BLOCKED: dict[str, _Blocked] = {
    "all": functools.partial(tree, np.logical_and),
    "any": functools.partial(tree, np.logical_or),
    "argmax": functools.partial(_place_of_extreme, np.maximum, np.argmax),
    "argmin": functools.partial(_place_of_extreme, np.minimum, np.argmin),
    "count_nonzero": _count_nonzero,
    "max": functools.partial(_extreme, np.maximum),
    "mean": _mean,
    "min": functools.partial(_extreme, np.minimum),
}
declare.kernels(
    **{f"_{name}": functools.partial(_reduced, name, blocked) for name, blocked in _BLOCKED.items()}
)


def _folded(name: str, ufunc: Any, x: Native, dtype: DType, axes: _Axes, keepdims: bool) -> Native:
    # NumPy refuses a `dtype=` that has a unit of time, even the array's own.
    options = {} if dtype == x.dtype and dtype.kind not in "biu" else {"dtype": dtype}
    return _reduced(name, functools.partial(tree, ufunc), x, axes, keepdims, **options)


declare.kernels(
    _prod=functools.partial(_folded, "prod", np.multiply),
    _sum=functools.partial(_folded, "sum", np.add),
)


def _moment(name: str, x: Native, axes: _Axes, correction: float, keepdims: bool) -> Native:
    def blocked(x: Native, axes: _Axes, dtype: DType) -> Native:
        return spread(x, axes, correction, name == "std")

    return _reduced(name, blocked, x, axes, keepdims, correction=correction)


declare.kernels(_std=functools.partial(_moment, "std"), _var=functools.partial(_moment, "var"))


# Scans and differences


def scan(ufunc: Any, x: Native, dtype: DType, axis: int) -> Native:
    """Dask's own scans fail on an empty block, and on unknown sizes."""
    x = portable.cast(tidy(x), dtype)
    name, graph = task_name("accumulate", ufunc, x.name, axis), {}
    may_drift = ufunc is np.add and dtype in SINGLE and not x.shape[axis] <= LONG  # or is unknown
    step = functools.partial(tasks._continue, ufunc, axis)
    carry = functools.partial(tasks._carry, axis)
    for index in np.ndindex(x.numblocks):
        previous = (f"carry-{name}", *index[:axis], index[axis] - 1, *index[axis + 1 :])
        before = [previous] if index[axis] else []
        if may_drift:
            both = f"sums-{name}", *index
            graph[both] = (functools.partial(tasks._continue_sum, axis), (x.name, *index), *before)
            graph[name, *index] = (operator.itemgetter(0), both)
            graph[f"carry-{name}", *index] = (operator.itemgetter(1), both)
        else:
            graph[name, *index] = (step, (x.name, *index), *before)
            graph[f"carry-{name}", *index] = (carry, (name, *index), *before)
    return from_tasks(name, graph, x.chunks, x.dtype, x)


declare.kernels(
    _cumulative_prod=functools.partial(scan, np.multiply),
    _cumulative_sum=functools.partial(scan, np.add),
)


@declare.kernel
def _diff(x: Native, axis: int, n: int) -> Native:
    x, size = tidy(x), known(x.shape[axis])
    if size is not None and x.numblocks[axis] > 1:
        return _diff_by_slices(x, axis, n)
    kernel, dtype = functools.partial(np.diff, n=n, axis=axis), np.diff(np.empty(0, x.dtype)).dtype
    return along_whole(kernel, x, {axis: size and max(size - n, 0)}, dtype)
