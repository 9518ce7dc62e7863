"""Shapes with unknown dimensions, and ways round TensorFlow's limits on rank.

A size is a Python integer or, where only the running graph knows it, a 0-d int64 tensor.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

import tensorflow as tf

from ...._core.shapes import broadcast_shapes, known, require_possible
from ...._core.types import Native, Size
from .tensors import ops

MAX_BROADCAST_RANK = 5
MAX_SLICE_RANK = 8


def shape_of(x: Native) -> tuple[int | None, ...]:
    if (shape := x.shape).rank is None:
        raise ValueError("This needs a tensor of known rank. Declare it with tf.ensure_shape().")
    return tuple(shape.as_list())


def sizes_of(x: Native) -> tuple[Size, ...]:
    shape = shape_of(x)
    if None not in shape:
        return shape
    running = tf.unstack(tf.shape(x, tf.int64), len(shape))
    return tuple([running[axis] if size is None else size for axis, size in enumerate(shape)])


@functools.lru_cache(maxsize=256)
def _eager_vector(sizes: tuple[int, ...]) -> Native:
    """Making one takes as long as running an op."""
    return tf.constant(sizes, tf.int64)


def vector(sizes: Sequence[Size]) -> Native:
    if all(type(size) is int for size in sizes):
        return (
            _eager_vector(tuple(sizes)) if tf.executing_eagerly() else tf.constant(sizes, tf.int64)
        )
    return tf.stack([tf.convert_to_tensor(size, tf.int64) for size in sizes])


def reshaped(x: Native, sizes: Sequence[Size]) -> Native:
    return ops.Reshape(tensor=x, shape=vector(sizes))


def around(x: Native, axis: int) -> Native:
    """`x` with three axes: all before `axis`, that one, and all after it."""
    sizes = sizes_of(x)
    return reshaped(x, (math.prod(sizes[:axis]), sizes[axis], math.prod(sizes[axis + 1 :])))


def _broadcast_to(x: Native, sizes: Sequence[Size]) -> Native:
    if not tf.executing_eagerly() and all(type(size) is int and size < 2**31 for size in sizes):
        # `tf.vectorized_map` has no rule for a shape of int64.
        return ops.BroadcastTo(input=x, shape=tf.constant(sizes, tf.int32))
    return ops.BroadcastTo(input=x, shape=vector(sizes))


def repeated(x: Native, axis: int, count: Size, *, each: bool) -> Native:
    """Repeat each element along an axis, or the axis as a whole. Tile lacks some dtypes."""
    sizes = sizes_of(x)
    before, after = math.prod(sizes[: axis + each]), math.prod(sizes[axis + each :])
    result = (*sizes[:axis], sizes[axis] * count, *sizes[axis + 1 :])
    x = _broadcast_to(reshaped(x, (before, 1, after)), (before, count, after))
    return reshaped(x, result)


def broadcast(x: Native, sizes: Sequence[Size]) -> Native:
    """`x` with the given sizes, which it has to fit."""
    shape, target = shape_of(x), known(sizes)
    if shape == target and None not in shape:
        return x
    require_possible(target)
    if len(sizes) <= MAX_BROADCAST_RANK:
        return _broadcast_to(x, sizes)
    x = reshaped(x, (*[1] * (len(sizes) - len(shape)), *sizes_of(x)))
    for axis, (size, wanted) in enumerate(zip(sizes_of(x), sizes, strict=True)):
        if type(size) is not int or type(wanted) is not int or size != wanted:
            lines = around(x, axis)
            before, _, after = sizes_of(lines)
            lines = _broadcast_to(lines, (before, wanted, after))
            x = reshaped(lines, (*sizes[: axis + 1], *sizes_of(x)[axis + 1 :]))
    return x


def common_sizes(*all_sizes: Sequence[Size]) -> tuple[Size, ...]:
    """The sizes that these broadcast to."""
    shape = broadcast_shapes(*map(known, all_sizes))
    if None not in shape:
        return shape
    running = vector(())
    for sizes in all_sizes:
        running = tf.broadcast_dynamic_shape(running, vector(sizes))
    return tuple([running[axis] if size is None else size for axis, size in enumerate(shape)])


def broadcast_together(*tensors: Native) -> tuple[Native, ...]:
    sizes = common_sizes(*map(sizes_of, tensors))
    return tuple([broadcast(x, sizes) for x in tensors])


def at_any_rank(kernel: Callable[..., Native]) -> Callable[..., Native]:
    """An elementwise kernel that broadcasts more axes than TensorFlow's do."""

    def run(*operands: Native) -> Native:
        for x in operands:
            if (x.shape.rank or 0) > MAX_BROADCAST_RANK:
                operands = broadcast_together(*operands)
                flat = kernel(*[reshaped(operand, (-1,)) for operand in operands])
                return reshaped(flat, sizes_of(operands[0]))
        return kernel(*operands)

    return run
