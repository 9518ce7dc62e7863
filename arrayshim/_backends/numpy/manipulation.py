"""Manipulation. For a plain ndarray, its methods skip the cost of NumPy's Python wrappers."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from ..._assembly.fast_paths import of_array, with_option
from ..._core.types import Axes, Native, Shape
from .backend import checked, declare, dtypes

_UINT64 = dtypes.among("uint64")

declare.native(np, "broadcast_arrays broadcast_to concat matrix_transpose moveaxis")
declare.native(np, "permute_dims squeeze tile")
declare.fast_path("matrix_transpose", of_array, operator.attrgetter("mT"))
declare.fast_path("permute_dims", with_option, ndarray.transpose, option="axes", kind=tuple)
declare.fast_path("squeeze", with_option, ndarray.squeeze, option="axis", kind=int)
declare.diagnose("take_along_axis")


def as_intp(indices: Any) -> Any:
    """NumPy refuses uint64 for some indices and counts. Elsewhere the largest turn negative."""
    if getattr(indices, "dtype", None) not in _UINT64:
        return indices
    return np.minimum(indices, np.iinfo(np.intp).max).astype(np.intp)


def _require_whole(function: str, role: str, numbers: Any) -> None:
    """NumPy drops the fraction of a Python float."""
    values = np.asarray(numbers)
    if values.dtype.kind == "f" and (values != np.trunc(values)).any():
        raise TypeError(f"{function}(): The {role} must be integers, not {numbers}.")


@declare.override
def expand_dims(x: Native, /, axis: int | tuple[int, ...]) -> Native:
    if type(x) is ndarray and type(axis) is int and -x.ndim - 1 <= axis <= x.ndim:
        shape = list(x.shape)
        shape.insert(axis % (x.ndim + 1), 1)
        return x.reshape(shape)
    return np.expand_dims(x, axis)


@declare.override
def flip(x: Native, /, axis: Axes = None) -> Native:
    return x[::-1] if type(x) is ndarray and axis is None and x.ndim == 1 else np.flip(x, axis)


@declare.override
def repeat(x: Native, /, repeats: int | Native, axis: int | None = None) -> Native:
    if type(repeats) is not int:
        _require_whole("repeat", "counts", repeats)
        repeats = as_intp(repeats)
    return x.repeat(repeats, axis) if type(x) is ndarray else np.repeat(x, repeats, axis)


@declare.override
def reshape(x: Native, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Native:
    if type(x) is ndarray and copy is None and order == "C":
        return x.reshape(shape)
    return np.reshape(x, shape, order=order, copy=copy)


@declare.override
def roll(x: Native, /, shift: int | tuple[int, ...], axis: Axes = None) -> Native:
    if type(shift) is not int:
        _require_whole("roll", "shifts", shift)
    # NumPy fails on a 0-d array with no axes.
    return x.copy() if type(axis) is tuple and not axis else np.roll(x, shift, axis)


@declare.override
def stack(arrays: Sequence[Native], /, axis: int = 0, *args: Any, **kwargs: Any) -> Native:
    if axis == 0 and not (args or kwargs) and type(arrays) in (list, tuple) and arrays:
        first = arrays[0]
        for x in arrays:
            if type(x) is not ndarray or x.shape != first.shape or x.dtype is not first.dtype:
                break
        else:
            return np.concatenate(arrays, None).reshape(len(arrays), *first.shape)
    return np.stack(arrays, axis, *args, **kwargs)


@declare.override
def take(
    x: Native, /, indices: Native, axis: int | None = None, *args: Any, **kwargs: Any
) -> Native:
    if type(x) is type(indices) is ndarray and indices.dtype.kind == "i" and not (args or kwargs):
        return x.take(indices, axis)
    if np.size(indices) and np.asarray(indices).dtype.kind not in "iu":  # it would be cast
        return checked.take(x, indices, axis=axis)
    return np.take(
        x, as_intp(np.asanyarray(indices)) if np.size(indices) else indices, axis, *args, **kwargs
    )


@declare.override
def take_along_axis(x: Native, /, indices: Native, axis: int | None = -1) -> Native:
    if axis is None:
        return np.take_along_axis(x, as_intp(indices), None)
    return np.take_along_axis(np.asanyarray(x), as_intp(np.asanyarray(indices)), axis)


@declare.override
def unstack(x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
    return np.unstack(np.asanyarray(x) if isinstance(x, list | tuple) else x, axis=axis)
