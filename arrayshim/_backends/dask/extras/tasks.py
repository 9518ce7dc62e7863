"""The functions that run on blocks. Pickled graphs name them, as they do those of `..tasks`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...numpy.extras import functions as eager
from ...numpy.extras.declared import declare as _numpy
from ..tasks import unmasked


def _plain(block: Any) -> Any:
    return np.asarray(unmasked(block))


def call(name: str, options: dict[str, Any], *blocks: Any) -> Any:
    """A function beyond the standard, as NumPy has it."""
    return getattr(eager, name)(*map(_plain, blocks), **options)


def call_kernel(name: str, options: tuple[Any, ...], *blocks: Any) -> Any:
    with np.errstate(all="ignore"):
        return _numpy.declared(name)(*map(_plain, blocks), *options)


def quantile(q: Any, method: str, x: Any, *others: Any) -> Any:
    """`others` are the weights, if there are any, and then `q` unless that is given."""
    weights = others[: len(others) - (q is None)]
    x, *weights = np.broadcast_arrays(*map(_plain, (x, *weights)))
    q = others[-1] if q is None else q
    result = eager.quantile(x, q, axis=-1, method=method, weights=(*weights, None)[0])
    return np.moveaxis(result, 0, -1)


def candidates(k: int, is_largest: bool, x: Any, places: Any) -> tuple[Any, Any]:
    """A block's best along its last axis, and their places."""
    mode = "largest" if is_largest else "smallest"
    values, indices = eager.top_k(x, min(k, x.shape[-1]), mode=mode)
    return values, np.take_along_axis(np.broadcast_to(places, x.shape), indices, -1)


def best(k: int, is_largest: bool, x: Any, places: Any) -> tuple[Any, Any]:
    if x.shape[-1] < k:
        raise ValueError(f"top_k() cannot take {k} elements from an axis of size {x.shape[-1]}.")
    return candidates(k, is_largest, x, places)


def by_destination(ends: Any, positions: Any, values: Any) -> tuple[Any, Any, Any]:
    """A parcel for `exchange`: the block that each update is for, and the update."""
    kept = positions < ends[-1]
    return np.searchsorted(ends, positions[kept], "right"), positions[kept], values[kept]


def scattered(operation: str, number: int, ends: Any, block: Any, parcel: tuple[Any, ...]) -> Any:
    _, positions, values = parcel
    return eager.scatter(block, positions - (ends[number] - len(block)), values, operation, True)


def neutral_scattered(operation: str, start: Any, count: int, positions: Any, values: Any) -> Any:
    """One block's share of a scatter, along a new first axis."""
    rows = np.full((count, *values.shape[1:]), start, values.dtype)
    return eager.scatter(rows, positions, values, operation, not (positions >= count).any())[None]


def counted(minlength: int, x: Any, weights: Any = None) -> Any:
    kept = x >= 0
    return eager.bincount(x[kept], None if weights is None else weights[kept], minlength=minlength)


def added_up(*counts: Any) -> Any:
    total = np.zeros(max(map(len, counts)), counts[0].dtype)
    for one in counts:
        total[: len(one)] += one
    return total


def histogram(are_even: bool, edges: Any, x: Any, weights: Any = None) -> Any:
    return call_kernel("_histogram", (weights, are_even), x, edges)[None]


def chosen_only(condition: Any, x: Any) -> Any:
    """NumPy computes on NaN without a warning."""
    condition, x = np.broadcast_arrays(condition, x)
    stand_in = np.nan if x.dtype.kind in "fc" else x[condition][0] if condition.any() else 1
    return np.where(condition, x, np.array(stand_in, x.dtype))


def product(subscripts: str, added: int, a: Any, b: Any) -> Any:
    return np.expand_dims(eager.einsum(subscripts, a, b), tuple(range(added)))


def convolved(start: int, spare: int, taps: Any, block: Any, previous: Any = None) -> Any:
    if previous is not None:
        block = np.concatenate([previous[len(previous) - len(taps) + 1 :], block])
    full = np.convolve(block, taps)
    return full[start : len(full) - spare]


def words(start: int, shape: tuple[int, ...], width: int, key: Any) -> Any:
    return call_kernel("_words", (start, math.prod(shape), width), key).reshape(shape)


def hashed(high: int, key: Any, low: Any) -> Any:
    with np.errstate(all="ignore"):
        return _numpy.declared("_hash")(key, high, low)


def interpolated(x: Any, knots: Any, values: Any, left: Any, right: Any) -> Any:
    """NumPy can see whether its own kernel would round an integer."""
    x, knots, values, left, right = map(_plain, (x, knots, values, left, right))
    with np.errstate(all="ignore"):
        return eager.interp(x, knots, values, left=left, right=right).astype(values.dtype)
