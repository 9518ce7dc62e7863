"""`arrayshim.extra` on TensorFlow."""

from __future__ import annotations

import contextlib
import math
from typing import Any

import tensorflow as tf

from ...._core.types import Native
from ...._formulas.pivots import Pivots
from ...._formulas.scatter import COMBINATIONS, Scatters
from ...._functions.extra.padding import repeats_once, single_number
from ..backend import backend, dtypes
from ..kernels.sorting import in_order
from ..kernels.sums import rounds_factors
from ..support.shape import MAX_BROADCAST_RANK, shape_of, sizes_of
from ..support.tensors import ops
from .declared import declare, xp

_scatters = Scatters(backend)
_SEGMENTS = {
    "add": ops.UnsortedSegmentSum,
    "multiply": ops.UnsortedSegmentProd,
    "min": ops.UnsortedSegmentMin,
    "max": ops.UnsortedSegmentMax,
}
_FULL = dtypes.among("float32", "float64")


def _in_order(bits: Native) -> Native:
    """A float's bits as integers in the same order, and back."""
    return xp.where(xp.less(bits, 0), xp.bitwise_xor(bits, bits.dtype.max), bits)


def _is_finite(x: Native) -> bool:
    """False if that cannot be seen."""
    if x.dtype not in dtypes.inexact:
        return True
    return backend.is_at_hand(x) and bool(tf.reduce_all(tf.math.is_finite(x)))


def _float_extreme(x: Native, positions: Native, values: Native, operation: str) -> Native:
    """Among integers, since the kernels for floats pass over NaN and know no infinity."""
    integer = tf.int32 if x.dtype == tf.float32 else tf.int64
    nan = integer.max if operation == "max" else integer.min
    keys = [
        xp.where(xp.isnan(one), nan, _in_order(tf.bitcast(one, integer))) for one in (x, values)
    ]
    return tf.bitcast(_in_order(_scatter(keys[0], positions, keys[1], operation)), x.dtype)


@declare.kernel
def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    if operation == "set":
        if not backend.assigns_in_order(x):
            return _scatters.last_values(_scatter, x, positions, values)
        return ops.TensorScatterUpdate(tensor=x, indices=positions[:, None], updates=values)
    if operation in ("min", "max") and not (_is_finite(x) and _is_finite(values)):
        return _float_extreme(x, positions, values, operation)
    count = tf.cast(sizes_of(x)[0], tf.int64)
    totals = _SEGMENTS[operation](data=values, segment_ids=positions, num_segments=count)
    return getattr(xp, COMBINATIONS[operation])(x, totals)


@declare.kernel
def _bincount(x: Native, weights: Native | None, length: Any, bounds: list[int]) -> Native:
    if weights is not None or not bounds or not backend.is_at_hand(x) or length >= 2**31:
        return declare.default("_bincount")(x, weights, length, bounds)
    numbers, size = (
        xp.minimum(x, 2**62) if x.dtype == tf.uint64 else x,
        tf.constant(length, tf.int64),
    )
    return ops.DenseBincount(
        input=tf.cast(numbers, tf.int64), size=size, weights=tf.zeros(0, tf.int64)
    )


@declare.kernel
def _top_indices(x: Native, k: int, is_largest: bool) -> Native:
    return in_order(x, x.ndim - 1, is_largest, values=False, count=k)


@declare.kernel
def _order_statistics(x: Native, ranks: Any) -> Native:
    is_few = isinstance(ranks, tuple) and len(set(ranks)) <= 4
    # This op is only for the CPU, and has another gradient at ties.
    if not is_few or not backend.is_at_hand(x) or backend.transforms.may_differentiate(x):
        return declare.default("_order_statistics")(x, ranks)
    if x.dtype in dtypes.inexact:  # a NaN breaks its order, and makes the result NaN anyway
        x = xp.where(xp.isnan(x), math.inf, x)
    found = {rank: ops.NthElement(input=x, n=rank) for rank in set(ranks)}
    return tf.stack([found[rank] for rank in ranks], -1)


@declare.kernel
def _pad(x: Native, widths: Any, mode: str, values: Any) -> Native:
    if x.ndim <= MAX_BROADCAST_RANK and x.dtype in _FULL and 0 not in (shape := shape_of(x)):
        if mode == "constant":
            if (fill := single_number(values)) is not None:
                return ops.PadV2(
                    input=x, paddings=widths, constant_values=backend.scalar(fill, x.dtype, x)
                )
        elif mode in ("reflect", "symmetric") and all(
            repeats_once(mode, size, max(pair)) for size, pair in zip(shape, widths, strict=True)
        ):
            return ops.MirrorPad(input=x, paddings=widths, mode=mode.upper())
    return declare.default("_pad")(x, widths, mode, values)


@declare.kernel
def _correlate(x: Native, taps: Native) -> Native:
    if x.dtype not in _FULL or rounds_factors(x):
        return declare.default("_correlate")(x, taps)
    return tf.nn.conv1d(x[None, :, None], taps[:, None, None], 1, "VALID")[0, :, 0]


@declare.kernel
def _solve_triangular(a: Native, b: Native, upper: bool) -> Native:
    return ops.MatrixTriangularSolve(matrix=a, rhs=b, lower=not upper)


@declare.kernel
def _correlate_grids(x: Native, taps: Native) -> Native:
    if x.dtype not in _FULL or x.ndim != 2 or rounds_factors(x):
        return declare.default("_correlate_grids")(x, taps)
    return tf.nn.conv2d(x[None, ..., None], taps[..., None, None], 1, "VALID")[0, ..., 0]


@declare.kernel
def _lu_factor(a: Native) -> tuple[Native, Native]:
    # Its own raises for a singular matrix, and chooses other pivots in a complex one.
    if tf.executing_eagerly() and a.dtype in _FULL and a.shape[-1] == a.shape[-2]:
        with contextlib.suppress(tf.errors.InvalidArgumentError):
            lu, order = tf.linalg.lu(a)
            return lu, Pivots(backend).swaps(
                order, lambda x, i: tf.gather(x, i, batch_dims=x.ndim - 1)
            )
    return declare.default("_lu_factor")(a)
