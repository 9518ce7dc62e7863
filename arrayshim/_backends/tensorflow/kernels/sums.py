"""Long single-precision sums and matrix products, which Eigen adds up one element at a time.

See https://github.com/tensorflow/tensorflow/issues/51419
See https://github.com/tensorflow/tensorflow/issues/62687
"""

from __future__ import annotations

import math

import tensorflow as tf

from ...._core.types import Native
from ...._formulas.blocks import BLOCK, Blocks
from ..backend import backend, dtypes, xp
from ..private import RELEASE
from ..support.shape import shape_of, sizes_of
from ..support.tensors import has_gpu, is_compiling, ops

AxisTuple = tuple[int, ...]

_blocks = Blocks(backend)
SINGLE = dtypes.among("float32", "complex64")
SHORT_SUM, SHORT_PRODUCT = 2 * BLOCK, 4 * BLOCK


def in_double(x: Native) -> Native:
    return xp.astype(x, tf.complex128 if x.dtype.is_complex else tf.float64)


def _outer(axes: AxisTuple, rank: int) -> list[int]:
    """The axes that come before one that is kept. Along the others, Eigen adds in pairs."""
    while rank - 1 in axes:
        rank -= 1
    return [axis for axis in axes if axis < rank]


def sum_drifts(x: Native, axes: AxisTuple) -> bool:
    if x.dtype not in SINGLE or len(axes) == len(shape := x.shape.as_list()):
        return False
    sizes = [shape[axis] for axis in axes]
    is_long = None in sizes or math.prod(sizes) > SHORT_SUM
    return is_long and bool(_outer(axes, len(shape))) and not is_compiling()  # XLA adds in a tree


def steady_sum(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    shape = shape_of(x)
    outer = _outer(axes, len(shape))
    if inner := [axis for axis in axes if axis not in outer]:
        x = ops.Sum(input=x, axis=inner, keep_dims=True)
    for axis in sorted(outer, key=lambda axis: -(shape[axis] or 0)):
        if (size := shape[axis]) is not None and size <= SHORT_SUM:
            x = ops.Sum(input=x, axis=axis, keep_dims=True)
            continue
        sums = in_double(_blocks.folded(tf.reduce_sum, x, axis, sizes_of(x)[axis] // BLOCK + 1))
        x = xp.astype(ops.Sum(input=sums, axis=axis, keep_dims=True), x.dtype)
    return x if keepdims else ops.Squeeze(input=x, axis=list(axes))


def rounds_factors(x: Native) -> bool:
    """Whether a product would keep only three digits of each factor, as GPUs do by default."""
    if x.dtype not in SINGLE or not tf.config.experimental.tensor_float_32_execution_enabled():
        return False
    return has_gpu() and not backend.is_at_hand(x)


def cumulative_sum(x: Native, axis: int) -> Native:
    is_long = x.dtype in SINGLE and ((size := x.shape[axis]) is None or size > SHORT_SUM)
    if is_long and not is_compiling():
        return xp.astype(ops.Cumsum(x=in_double(x), axis=axis), x.dtype)
    return ops.Cumsum(x=x, axis=axis)


def steady_matmul(a: Native, b: Native) -> Native:
    """For stacks of matrices. The thicker they are, the more of the blocking Eigen does itself."""
    (rows, size), columns = sizes_of(a)[-2:], sizes_of(b)[-1]
    if is_compiling():  # XLA cannot split by a size that depends on data
        rows, columns = [side if type(side) is int else 4 for side in (rows, columns)]
    if type(rows) is type(columns) is int:
        block = BLOCK * max(1, min(rows, columns, 64))
    else:
        block = BLOCK * xp.clip(xp.minimum(rows, columns), 1, 64)

    def by_rows() -> Native:
        return ops.Sum(input=xp.multiply(a, xp.matrix_transpose(b)), axis=-1, keep_dims=True)

    def by_blocks() -> Native:
        a_blocks, a_rest = _blocks.split(a, a.ndim - 1, block)
        b_blocks, b_rest = _blocks.split(b, b.ndim - 2, block)
        products = tf.linalg.matmul(xp.moveaxis(a_blocks, -2, -3), b_blocks)
        return xp.add(xp.sum(products, axis=-3), tf.linalg.matmul(a_rest, b_rest))

    def directly() -> Native:
        return tf.linalg.matmul(a, b)

    mended, limit = by_blocks, block * (SHORT_PRODUCT // BLOCK)
    if shape_of(b)[-1] == 1:  # splitting the rows of `a` would copy it twice
        # Given several rows, Eigen keeps at least four sums for each.
        mended, limit = by_rows, SHORT_PRODUCT * (4 if (shape_of(a)[-2] or 0) > 1 else 1)
    if type(size) is type(limit) is int:
        return mended() if size > limit else directly()
    if not is_compiling():
        return tf.cond(xp.greater(size, limit), mended, directly)
    return _compiled_matmul(a, b)


def _compiled_matmul(a: Native, b: Native) -> Native:
    """Only products with a vector drift. XLA learns the sizes, and drops the ways not chosen."""
    if RELEASE < (2, 22):  # where every product does
        return xp.astype(tf.linalg.matmul(in_double(a), in_double(b)), a.dtype)
    product = tf.linalg.matmul(a, b)
    if shape_of(a)[-2] in (1, None):
        row = xp.expand_dims(ops.Sum(input=a, axis=-2), -1)
        summed = ops.Sum(input=xp.multiply(row, b), axis=-2, keep_dims=True)
        product = tf.where(tf.shape(a)[-2] == 1, summed, product)
    if shape_of(b)[-1] in (1, None):
        column = xp.expand_dims(ops.Sum(input=b, axis=-1), -2)
        summed = ops.Sum(input=xp.multiply(a, column), axis=-1, keep_dims=True)
        product = tf.where(tf.shape(b)[-1] == 1, summed, product)
    return product
