"""Branches, loops and maps in a graph. AutoGraph stays off, so that a branch on a value raises."""

from __future__ import annotations

import contextlib
from typing import Any

import tensorflow as tf

from ...._core.control_flow import Arrays, Step
from ...._core.tracing import innermost
from ...._core.types import Native
from ..private import nothing_records
from .tensors import tensor


def tensors(arrays: Arrays) -> Arrays:
    return [tensor(x) for x in arrays]


def shaped(new: Arrays, old: Arrays) -> Arrays:
    """A loop's state may not forget a size."""
    return [tf.ensure_shape(x, like.shape) for x, like in zip(new, old, strict=True)]


def _traced(function: Step, whole: Arrays, by_rows: Arrays) -> Any:
    specs = [tf.TensorSpec(x.shape, x.dtype) for x in whole]
    specs += [tf.TensorSpec(x.shape[1:], x.dtype) for x in by_rows]
    return tf.function(lambda arrays: function(arrays), autograph=False).get_concrete_function(
        specs
    )


def is_recorded() -> bool:
    """A trace sees no tape from outside, so `compiled` leaves a note."""
    return innermost("tape") is not None or not nothing_records()


def _can_vectorize(graph: Any) -> bool:
    """`vectorized_map` fails on loops or on their gradients, and drops custom gradients."""
    nodes = [*graph.node, *[node for inner in graph.library.function for node in inner.node_def]]
    if is_recorded() and any("_gradient_op_type" in node.attr for node in nodes):
        return False
    return not any(node.op.removeprefix("Stateless") in ("If", "While") for node in nodes)


def mapped(function: Step, arrays: Arrays) -> Arrays:
    """What TensorFlow's own map cannot take gets a loop."""
    traced, length = _traced(function, [], arrays := tensors(arrays)), arrays[0].shape[0]
    if not traced.structured_outputs or (
        length != 0 and _can_vectorize(traced.graph.as_graph_def())
    ):
        call = tf.autograph.experimental.do_not_convert(lambda row: traced(row))
        with contextlib.suppress(TypeError, ValueError):  # some of its rules refuse int64 sizes
            return tf.vectorized_map(call, arrays, warn=False)
    return scan(traced, [], arrays, length)


def scan(turn: Step, state: Arrays, xs: Arrays, length: Any) -> Arrays:
    state, xs, held = tensors(state), tensors(xs), len(state)
    count = tf.shape(xs[0])[0] if length is None else length
    rows = [tf.TensorArray(x.dtype, count, element_shape=x.shape[1:]).unstack(x) for x in xs]
    traced = _traced(turn, state, xs)  # for the outputs' dtypes
    samples = traced.structured_outputs[held:]
    columns = [tf.TensorArray(y.dtype, count, element_shape=y.shape) for y in samples]

    def step(i: Native, state: Arrays, columns: list[Any]) -> tuple[Any, ...]:
        results = traced([*state, *[row.read(i) for row in rows]])
        written = [column.write(i, y) for column, y in zip(columns, results[held:], strict=True)]
        return i + 1, shaped(results[:held], state), written

    start = tf.constant(0), state, columns
    _, state, columns = tf.while_loop(
        lambda i, *_: i < count, step, start, maximum_iterations=count
    )
    pairs = zip(columns, samples, strict=True)
    return [*state, *[tf.ensure_shape(column.stack(), [length, *y.shape]) for column, y in pairs]]
