"""`arrayshim.transforms` on TensorFlow. AutoGraph stays off, so that a branch on a value raises."""

from __future__ import annotations

import contextlib
import contextvars
import functools
from collections.abc import Hashable
from typing import Any

import tensorflow as tf

from ...._core.types import Native
from ...._formulas.flow import Arrays, Flow, Gated, Loss, Step, Test, Turn
from ..private import nothing_records
from ..support.tensors import tensor

_traced_under_tape = contextvars.ContextVar("traced_under_tape", default=False)


def _tensors(arrays: Arrays) -> Arrays:
    return [tensor(x) for x in arrays]


def _shaped(new: Arrays, old: Arrays) -> Arrays:
    """A loop's state may not forget a size."""
    return [tf.ensure_shape(x, like.shape) for x, like in zip(new, old, strict=True)]


def _specs(arrays: Arrays, first_axis: int) -> list[Any]:
    return [tf.TensorSpec(x.shape[first_axis:], x.dtype) for x in arrays]


def _traced(function: Any, *specs: list[Any]) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def _is_recorded() -> bool:
    return _traced_under_tape.get() or not nothing_records()


def _can_vectorize(graph: Any) -> bool:
    """`vectorized_map` fails on loops or on their gradients, and drops custom gradients."""
    nodes = [*graph.node, *[node for inner in graph.library.function for node in inner.node_def]]
    if _is_recorded() and any("_gradient_op_type" in node.attr for node in nodes):
        return False
    return not any(node.op.removeprefix("Stateless") in ("If", "While") for node in nodes)


class TensorFlowFlow(Flow):
    gaps = ()

    def compiles_now(self, arrays: Arrays) -> bool:
        return tf.executing_eagerly()

    def signature(self, arrays: Arrays) -> Hashable:
        return nothing_records(), *[(tuple(x.shape), x.dtype) for x in arrays]

    def compiled(self, function: Step) -> Step:
        is_recorded = _is_recorded()  # a trace sees no tape from outside

        def run(arrays: Arrays) -> Arrays:
            token = _traced_under_tape.set(is_recorded)
            try:
                return function(arrays)
            finally:
                _traced_under_tape.reset(token)

        return tf.function(run, autograph=False)

    def value_and_gradients(self, loss: Loss, arrays: Arrays) -> tuple[Native, Arrays, Arrays]:
        arrays = [tf.identity(x) for x in _tensors(arrays)]  # one tensor may be given twice
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(arrays)
            value, others = loss(arrays)
        found = tape.gradient(value, arrays, unconnected_gradients="zero")
        dense = [tf.convert_to_tensor(gradient) for gradient in found]  # some are IndexedSlices
        return value, others, _shaped(dense, arrays)

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        """What its own map cannot take gets a loop."""
        if tf.executing_eagerly():
            return self.compiled(functools.partial(self.mapped, function))(arrays)
        arrays = _tensors(arrays)
        traced = _traced(function, _specs(arrays, 1))
        if not traced.structured_outputs or _can_vectorize(traced.graph.as_graph_def()):
            call = tf.autograph.experimental.do_not_convert(lambda row: traced(row))
            with contextlib.suppress(TypeError, ValueError):  # some of its rules refuse int64 sizes
                return tf.vectorized_map(call, arrays, warn=False)
        return self.scan(lambda _, row: ([], traced(row)), [], arrays, arrays[0].shape[0])[1]

    def branch(
        self, condition: Native, if_true: Gated, if_false: Gated, operands: Arrays
    ) -> Arrays:
        first, second = if_true(None), if_false(None)
        return tf.cond(condition, lambda: first(operands), lambda: second(operands))

    def traced_loop(
        self, is_live: Native, test: Test, body: Gated, state: Arrays, limit: int | None
    ) -> Arrays:
        step = body(None)
        return tf.while_loop(
            test, lambda old: [_shaped(step(old), old)], [_tensors(state)], maximum_iterations=limit
        )[0]

    def scan(self, turn: Turn, state: Arrays, xs: Arrays, length: Any) -> tuple[Arrays, Arrays]:
        if tf.executing_eagerly():
            return super().scan(turn, state, xs, length)
        state, xs = _tensors(state), _tensors(xs)
        count = tf.shape(xs[0])[0] if length is None else length
        rows = [tf.TensorArray(x.dtype, count, element_shape=x.shape[1:]).unstack(x) for x in xs]
        traced = _traced(turn, _specs(state, 0), _specs(xs, 1))  # for the outputs' dtypes
        samples = traced.structured_outputs[1]
        columns = [tf.TensorArray(y.dtype, count, element_shape=y.shape) for y in samples]

        def step(i: Native, state: Arrays, columns: list[Any]) -> tuple[Any, ...]:
            new, output = traced(state, [row.read(i) for row in rows])
            written = [column.write(i, y) for column, y in zip(columns, output, strict=True)]
            return i + 1, _shaped(new, state), written

        start = tf.constant(0), state, columns
        _, state, columns = tf.while_loop(
            lambda i, *_: i < count, step, start, maximum_iterations=count
        )
        pairs = zip(columns, samples, strict=True)
        return state, [tf.ensure_shape(column.stack(), [length, *y.shape]) for column, y in pairs]
