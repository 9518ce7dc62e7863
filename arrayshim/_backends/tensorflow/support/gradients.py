"""Finding out whether derivatives are wanted, and replacing those of TensorFlow's ops."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...._core.types import Native
from ..private import nothing_records, order_recorded, record, stop_recording
from .tensors import ops, tensor

Function = Callable[..., Any]


def recorded_order(*arrays: Native) -> int:
    """0 if no derivative in these is being recorded, 1 if only the first can be, and else 2."""
    # A tape starts to watch a variable when that is read.
    return 0 if nothing_records() else order_recorded([tensor(x) for x in arrays])


def with_gradient(
    function: Function, gradient: Function, change: Function | None = None, *, from_order: int = 1
) -> Function:
    """`function` of tensors, whose gradients are `gradient(upstream, result, *tensors)`.

    Its own serve if no derivative of `from_order` can be taken. Any can be taken of a graph.
    They also serve around `tf.vectorized_map`, which drops custom gradients. A gradient that uses
    a tape misleads `ForwardAccumulator`, which so needs `change(tangents, result, *tensors)`.
    """

    def run(*arrays: Native) -> Any:
        is_eager = tf.executing_eagerly()
        if is_eager and (nothing_records() or recorded_order(*arrays) < from_order):
            return function(*arrays)
        # A graph for `backward` can reach only the tensors of the graph that it differentiates.
        arrays = tuple(map(tensor if is_eager else tf.identity, arrays))

        def backward(*upstream: Native) -> list[Native]:
            dense = tuple(map(tf.convert_to_tensor, upstream))  # some are IndexedSlices
            return tf.nest.flatten(gradient(dense if dense[1:] else dense[0], result, *arrays))

        if not is_eager:
            result = tf.custom_gradient(lambda *arrays: (function(*arrays), backward))(*arrays)
            return result
        # This is what `tf.custom_gradient` comes to, after inspections that take longer than an op.
        with stop_recording():
            result = function(*arrays)
        forward = change and (lambda *tangents: change([*tangents], result, *arrays))
        record("Custom", tf.nest.flatten(result), list(arrays), backward, forward)
        return result

    return run


def gradient_of(function: Function) -> Function:
    """The `gradient` that is that of another function of one tensor, which is run to find it."""

    def gradient(upstream: Any, result: Any, x: Native) -> Native:
        x = tf.identity(x)
        with tf.GradientTape() as tape:
            tape.watch(x)
            again = function(x)
        return tape.gradient(again, x, upstream, unconnected_gradients="zero")

    return gradient


def unbroadcast(gradient: Native, x: Native) -> Native:
    """A gradient summed over the axes along which `x` was broadcast."""
    if x.shape.is_fully_defined() and x.shape == gradient.shape:
        return gradient
    axes, _ = ops.BroadcastGradientArgs(s0=tf.shape(x), s1=tf.shape(gradient))
    return tf.reshape(tf.reduce_sum(gradient, axes), tf.shape(x))


_deep_copy = with_gradient(lambda x: ops.DeepCopy(x=x), lambda upstream, result, x: upstream)


def copied(x: Native) -> Native:
    """`x` in memory of its own, which matters once DLPack shares it. A graph has only values."""
    return _deep_copy(x) if tf.executing_eagerly() else ops.Identity(input=x)
