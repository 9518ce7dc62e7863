"""Finding out whether derivatives are wanted, and replacing those of TensorFlow's ops."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python import pywrap_tfe

from ..._core.types import Native
from .tensors import ops, tensor

Function = Callable[..., Any]

# TensorFlow has no public way to ask its tapes and forward accumulators what they watch.
_nothing_records = pywrap_tfe.TFE_Py_TapeSetIsEmpty
_order_recorded = pywrap_tfe.TFE_Py_TapeSetPossibleGradientTypes


def recorded_order(*arrays: Native) -> int:
    """0 if no derivative in these is being recorded, 1 if only the first can be, and else 2."""
    # A tape starts to watch a variable when that is read.
    return 0 if _nothing_records() else _order_recorded([tensor(x) for x in arrays])


def with_gradient(function: Function, gradient: Function, *, from_order: int = 1) -> Function:
    """`function` of tensors, whose gradients are `gradient(upstream, *tensors)`.

    Its own serve if no derivative of `from_order` can be taken. Any can be taken of a graph.
    """

    @tf.custom_gradient
    def replaced(*arrays: Native) -> Any:
        def backward(*upstream: Native) -> Any:
            return gradient(upstream if len(upstream) > 1 else upstream[0], *arrays)

        return function(*map(tf.stop_gradient, arrays)), backward

    def run(*arrays: Native) -> Any:
        if tf.executing_eagerly() and recorded_order(*arrays) < from_order:
            return function(*arrays)
        return replaced(*map(tensor, arrays))

    return run


def gradient_of(function: Function) -> Function:
    """The `gradient` of a function of one tensor, which is run again to find it."""

    def gradient(upstream: Any, x: Native) -> Native:
        x = tf.identity(x)
        with tf.GradientTape() as tape:
            tape.watch(x)
            result = function(x)
        return tape.gradient(result, x, upstream, unconnected_gradients="zero")

    return gradient


def unbroadcast(gradient: Native, x: Native) -> Native:
    """A gradient summed over the axes along which `x` was broadcast."""
    if x.shape.is_fully_defined() and x.shape == gradient.shape:
        return gradient
    axes, _ = ops.BroadcastGradientArgs(s0=tf.shape(x), s1=tf.shape(gradient))
    return tf.reshape(tf.reduce_sum(gradient, axes), tf.shape(x))


_deep_copy = with_gradient(lambda x: ops.DeepCopy(x=x), lambda upstream, x: upstream)


def copied(x: Native) -> Native:
    """`x` in memory of its own, which matters once DLPack shares it. A graph has only values."""
    return _deep_copy(x) if tf.executing_eagerly() else ops.Identity(input=x)
