"""The functions that run on blocks.

A pickled Dask array is its graph, which names these functions and holds their first arguments. So
each keeps its name, underscore and all, and its signature, or such pickles would stop working.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._core.shapes import along
from ..._core.types import DType
from ..numpy.backend import backend as numpy_backend
from ..numpy.kernels.summation import running_sum
from ..numpy.namespace import xp as eager

NOWHERE = np.iinfo(np.int64).max  # the index of an empty block's extreme

Kernel = Callable[..., Any]
_Axes = tuple[int, ...]
_Pairs = list[list[tuple[int, int]]]  # groups of (operand, axis) that need one size


# Blocks


def _run(kernel: Kernel, count: int, paired: _Pairs, *given: Any) -> Any:
    blocks = []
    for block in given[:count]:
        while isinstance(block, list):  # how Dask passes an axis that the result lacks
            (block,) = block
        blocks.append(block)
    for group in paired:
        if len({blocks[operand].shape[axis] for operand, axis in group}) > 1:
            raise ValueError(
                "Arrays of unknown size turned out to differ in their chunks. If their shapes "
                "match, call compute_chunk_sizes() on the Dask arrays before combining them."
            )
    return kernel(*blocks)


def required(error: Exception, block: Any, condition: Any) -> Any:
    if not np.all(np.ma.filled(condition, True)):
        raise copy.copy(error)  # the graph may be run again
    return block


def unmasked(block: Any) -> Any:
    numpy_backend.require_unmasked(block)
    return block


def _next_positions(axis: int, block: Any, before: range) -> range:
    return range(before.stop, before.stop + block.shape[axis])


def _as_array(numbers: range) -> Any:
    return np.arange(numbers.start, numbers.stop, dtype=np.int64)


def _join(axes: tuple[int, ...], blocks: Any) -> Any:
    if not axes:
        return blocks
    return joined([_join(axes[1:], part) for part in blocks], axes[0])


def joined(blocks: Sequence[Any], axis: int) -> Any:
    """NumPy's plain `concatenate` would drop masks."""
    is_masked = any(hasattr(block, "mask") for block in blocks)
    return (np.ma if is_masked else np).concatenate(blocks, axis=axis)


# Elementwise functions and creation


def _with_scalars(function: Callable[..., Any], scalars: dict[int, Any], *blocks: Any) -> Any:
    operands = list(blocks)
    for position, scalar in scalars.items():
        operands.insert(position, scalar)
    return function(*operands)


def _filled_like(block: Any, value: Any) -> Any:
    return np.full(block.shape, value)


def _eye(k: int, block: Any, rows: Any, columns: Any) -> Any:
    return (columns - rows[:, None] == k).astype(block.dtype)


def _tril(k: int, block: Any, rows: Any, columns: Any) -> Any:
    return np.where(columns - rows[:, None] <= k, block, np.zeros((), block.dtype))


def _triu(k: int, block: Any, rows: Any, columns: Any) -> Any:
    return np.where(columns - rows[:, None] >= k, block, np.zeros((), block.dtype))


def _linspace(steps: int, dtype: DType, start: Any, stop: Any, index: Any) -> Any:
    """One block, whose `index` ascends."""
    values = index * ((stop - start) / steps)
    values += start
    values[-1:][index[-1:] == steps] = stop
    values[:1][index[:1] == 0] = start
    return (np.floor(values) if dtype.kind in "iu" else values).astype(dtype, copy=False)


# Indexing


def _select(axis: int, block: Any, mask: Any) -> Any:
    return block[(*[slice(None)] * axis, mask)]


def _filled(template: tuple[Any, ...], arrays: tuple[Any, ...]) -> tuple[Any, ...]:
    remaining = iter(arrays)
    return tuple([next(remaining) if part is ... else part for part in template])


def _get(template: tuple[Any, ...], block: Any, *arrays: Any) -> Any:
    return block[_filled(template, arrays)]


def _set(template: tuple[Any, ...], block: Any, value: Any, *arrays: Any) -> Any:
    block = np.ma.array(block, copy=True) if hasattr(value, "mask") else np.array(block, subok=True)
    block[_filled(template, arrays)] = value
    return block


def _from_start(indices: Any, size: Any) -> Any:
    outside = (indices < -size) | (indices >= size)
    if outside.any():
        raise IndexError(f"Index {indices[outside][0]} is out of bounds for size {size}.")
    return np.where(indices < 0, indices + size, indices)


def _requests(indices: Any, places: Any) -> Any:
    """Which of the indices fall in a block that covers these places."""
    if not len(places):
        return np.empty((1, 0), np.int64)
    return np.flatnonzero((indices >= places[0]) & (indices <= places[-1]))[None]


def _answers(axis: int, indices: Any, places: Any, block: Any) -> Any:
    return block.take(indices[_requests(indices, places)[0]] - places[:1], axis)[None]


def _in_order(axis: int, requests: Any, answers: Any) -> Any:
    return answers[0].take(np.argsort(requests[0]), axis)


def _holder(indices: Any, ends: Any) -> Any:
    return np.searchsorted(ends, indices, "right")


def _take_own(axis: int, number: int, block: Any, indices: Any, ends: Any) -> Any:
    return block.take(indices - (ends[number] - block.shape[axis]), axis)


# Manipulation


def _broadcast_block(position: int, *blocks: Any) -> Any:
    return np.broadcast_arrays(*blocks)[position]


def _stretch(shape: tuple[int | None, ...], block: Any) -> Any:
    return np.broadcast_to(block, [block.shape[a] if n is None else n for a, n in enumerate(shape)])


def _same_across(axis: int, block: Any, other: Any) -> Any:
    if any(
        n != m for a, (n, m) in enumerate(zip(block.shape, other.shape, strict=True)) if a != axis
    ):
        raise ValueError("The arrays to join turned out to differ in size.")
    return block


def _reshape_rows(row: tuple[int, ...], count: int, block: Any) -> Any:
    return block.reshape(len(block) * count, *row)


# Reductions and scans


def _reduce(ufunc: Any, options: dict[str, Any], block: Any, axis: Any, keepdims: bool) -> Any:
    if ufunc is np.add and type(block) is np.ndarray:
        return eager.sum(block, axis=axis, keepdims=keepdims, **options)
    return ufunc.reduce(block, axis=axis, keepdims=keepdims, **options)


def block_count(axes: tuple[int, ...], block: Any) -> Any:
    shape = [1 if axis in axes else size for axis, size in enumerate(block.shape)]
    return np.full(shape, math.prod([block.shape[a] for a in axes]), np.int64)


def worst(ufunc: Any, dtype: DType) -> Any:
    """The value that `maximum` or `minimum` prefers to no other."""
    if dtype.kind in "iu":
        return np.iinfo(dtype).min if ufunc is np.maximum else np.iinfo(dtype).max
    low, high = (False, True) if dtype.kind == "b" else (-math.inf, math.inf)
    return low if ufunc is np.maximum else high


def _require_elements(result: Any, found: Any) -> Any:
    if not np.all(found):
        raise ValueError("The array turned out to be empty, so it has no largest or least element.")
    return result


def _divide_parts(total: Any, number: Any) -> Any:
    """Complex division would spread one part's NaN to the other."""
    if total.dtype.kind == "c":
        return numpy_backend.complex(total.real / number, total.imag / number)
    return total / number


def _block_extreme(ufunc: Any, find: Any, axes: _Axes, block: Any, places: Any) -> tuple[Any, Any]:
    value = ufunc.reduce(block, axes, keepdims=True, initial=worst(ufunc, block.dtype))
    if not len(places):
        return value, np.full(value.shape, NOWHERE)
    return value, places[find(block, axis=axes[0], keepdims=True)]


def _block_moments(axes: _Axes, block: Any) -> tuple[Any, Any, Any]:
    number = block_count(axes, block)
    centre = block.sum(axes, np.result_type(block, np.float64), keepdims=True) / number.clip(1)
    return number, centre, np.square(np.abs(block - centre)).sum(axes, keepdims=True)


def _continue(ufunc: Any, axis: int, block: Any, carry: Any = None) -> Any:
    """Accumulate a block, starting from the last result before it, if there is one."""
    if carry is None:
        return ufunc.accumulate(block, axis, block.dtype)
    joined = ufunc.accumulate(np.concatenate([carry, block], axis), axis, block.dtype)
    return joined[along(axis, slice(1, None))]


def _continue_sum(axis: int, block: Any, carry: Any = None) -> tuple[Any, Any]:
    return running_sum(block, axis, block.dtype, carry)


def _carry(axis: int, accumulated: Any, carry: Any = None) -> Any:
    return accumulated[along(axis, slice(-1, None))].copy() if accumulated.shape[axis] else carry


# Searching and sets


def _select_indices(axis: int, rows: Any, block: Any) -> Any:
    found = np.nonzero(block)[axis]
    return rows[found] if axis == 0 else found


def _count_before(side: str, wanted: Any, pool: Any) -> Any:
    return np.searchsorted(pool, wanted, side)[None]


def _occurs(wanted: Any, pool: Any) -> Any:
    return np.isin(wanted, pool)[None]


def _last(block: Any) -> Any:
    return block[-1:].copy()


def _first_to_reach(side: str, wanted: Any, ends: Any, lasts: Any) -> Any:
    """The block in which each value belongs, given the last element of each that has one."""
    filled = np.flatnonzero(np.diff(ends, prepend=0))
    return np.append(filled, len(ends) - 1)[np.searchsorted(lasts, wanted, side)]


def _place(side: str, number: int, block: Any, wanted: Any, ends: Any, lasts: Any) -> Any:
    return np.searchsorted(block, wanted, side) + (ends[number] - len(block))


def _bucket(count: int, values: Any) -> Any:
    """A hash that is the same for equal numbers of any dtypes."""
    with np.errstate(all="ignore"):
        bits = (values.real.astype(np.float64) + 0.0).view(np.uint64)  # -0 becomes +0
    mixed = (bits ^ (bits >> 32)) * np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
    return ((mixed >> 32) * count >> 32).astype(np.int64)


def _occurs_in(number: int, pool: Any, wanted: Any) -> Any:
    return np.isin(wanted, pool)


def _block_counts(block: Any) -> Any:
    return eager.unique_counts(block).counts


def _add_counts(candidates: Any, counts: Any) -> tuple[Any, Any]:
    values, inverse = eager.unique_inverse(candidates)
    totals = np.zeros(len(values), np.int64)
    np.add.at(totals, inverse, counts)
    return values, totals


# Linear algebra


def _partial_product(multiply: Callable[..., Any], added: int, block1: Any, block2: Any) -> Any:
    return np.expand_dims(multiply(block1, block2), tuple(range(added)))


def _as_dtype(dtype: DType, block: Any) -> Any:
    return block.astype(dtype, copy=False)


def _above_cutoff(singular: Any, rtol: Any) -> Any:
    return singular > singular[..., :1] * rtol[..., None].astype(singular.dtype)


def run_if(task: Any, keys: list[Any], is_open: Any, *values: Any) -> Any:
    return task(dict(zip(keys, values, strict=True))) if is_open else None


def or_zeros(shape: tuple[int, ...], dtype: Any, block: Any) -> Any:
    return np.zeros(shape, dtype) if block is None else block
