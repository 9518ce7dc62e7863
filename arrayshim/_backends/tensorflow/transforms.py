"""TensorFlow's transforms. Abstract evaluation traces a graph."""

from __future__ import annotations

import functools
import re
from collections.abc import Hashable
from types import FunctionType
from typing import Any

import tensorflow as tf

from ..._core.control_flow import Arrays, Body, Step
from ..._core.tracing import Tracing
from ..._core.transforms import (
    Flatten,
    Function,
    Rule,
    ScopedRead,
    Split,
    Transforms,
    Unflatten,
    stale_scope,
)
from ..._core.types import DType, Native
from . import LIBRARY
from .private import NestType, nothing_records, type_of_value
from .support import graphs
from .support.gradients import recorded_order, with_gradient
from .support.tensors import tensor


class TensorFlowTransforms(Transforms):
    gaps = ()
    can_compile = can_differentiate = can_infer = True
    # TensorFlow's own None also stands for a size that depends on data, or that it lost track of.
    infers_symbolically = False

    def register_container(self, cls: Any, flatten: Flatten, unflatten: Unflatten) -> None:
        """Let `tf.nest`, `tf.function` and TensorFlow's ops see through `cls`."""

        def to_parts(holder: Any) -> tuple[Any, tuple[Native]]:
            children, context = flatten(holder)
            return context, children

        def from_parts(cls: type, context: Any, children: tuple[Native]) -> Any:
            return unflatten(context, children)

        def tracing_type(holder: Any, tracing_context: Any) -> Any:
            # Left to itself, tf.function takes whatever has `__array__` for a NumPy array.
            children, context = flatten(holder)
            child_types = tuple([type_of_value(child, tracing_context) for child in children])
            return NestType(type(holder), context, child_types)

        def to_tensor(holder: Any, dtype: DType | None = None, name: str | None = None) -> Native:
            # Otherwise `tensor + wrapped` would go through `__array__`, and lose the gradient.
            return tf.convert_to_tensor(holder._native, dtype, name=name)

        for member in vars(cls).values():
            if isinstance(member, FunctionType):
                LIBRARY.mark(member, None)
        cls.__tf_flatten__ = to_parts
        cls.__tf_unflatten__ = classmethod(from_parts)
        cls.__tf_tracing_type__ = tracing_type
        cls.__tf_tensor__ = to_tensor

    def compiles_now(self, arrays: Arrays) -> bool:
        return tf.executing_eagerly()

    def signature(self, arrays: Arrays) -> Hashable:
        return nothing_records(), *[(tuple(x.shape), x.dtype) for x in arrays]

    def compiled(self, body: Body) -> Step:
        return self._as_graph(body.run)

    def _as_graph(self, function: Step) -> Step:
        noted = Tracing("tape", self.backend) if graphs.is_recorded() else None
        # AutoGraph would rewrite the branches on values that no other compiler accepts.
        return tf.function(
            lambda arrays: noted.during(function, arrays)[0] if noted else function(arrays),
            autograph=False,
        )

    def trace_level(self) -> object:
        return None if tf.executing_eagerly() else tf.compat.v1.get_default_graph()

    def branch(self, condition: Native, if_true: Body, if_false: Body, operands: Arrays) -> Arrays:
        return tf.cond(condition, lambda: if_true.trace(operands), lambda: if_false.trace(operands))

    def traced_loop(self, body: Body, state: Arrays, limit: int | None) -> Arrays:
        return tf.while_loop(
            lambda old: old[0],
            lambda old: [graphs.shaped(body.trace(old), old)],
            [graphs.tensors(state)],
            maximum_iterations=limit,
        )[0]

    def scan(self, body: Body, state: Arrays, xs: Arrays, length: Any) -> Arrays:
        if tf.executing_eagerly():
            return super().scan(body, state, xs, length)
        return graphs.scan(body.trace, state, xs, length)

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        in_graph = functools.partial(graphs.mapped, function)
        return (self._as_graph(in_graph) if tf.executing_eagerly() else in_graph)(arrays)

    def require_fresh_scope(self, read: ScopedRead) -> None:
        name, current_name = read.name, read.current_name

        def check() -> list[Native]:
            if current_name() != name:
                raise stale_scope("a tf.function that was traced before")
            return []  # a tensor would keep the function from being saved

        graph = tf.compat.v1.get_default_graph()
        while graph.outer_graph.building_function:
            graph = graph.outer_graph
        # TensorFlow runs this before each call of the graph, in the caller's context.
        graph.capture_call_time_value(check, [], key=(stale_scope, name), default_value=[])

    def pullback(
        self, function: Split, arrays: Arrays, *, is_reused: bool = True
    ) -> tuple[Arrays, Arrays, Step]:
        arrays = [tf.identity(tensor(x)) for x in arrays]  # one tensor may be given twice
        with tf.GradientTape(is_reused, watch_accessed_variables=False) as tape:
            tape.watch(arrays)
            results, others = function(arrays)
            results = [tf.identity(y) for y in results]

        def pull(cotangents: Arrays) -> Arrays:
            found = tape.gradient(results, arrays, cotangents, unconnected_gradients="zero")
            return graphs.shaped([*map(tf.convert_to_tensor, found)], arrays)  # from IndexedSlices

        return results, others, pull

    def value_and_gradients(self, loss: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Arrays]:
        value, others, pull = self.pullback(loss, arrays, is_reused=False)
        return value, others, pull([tf.ones_like(value[0])])

    def with_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        count = len(results)

        def gradient(upstream: Any, _: Any, *given: Native) -> Arrays:
            cotangents = tf.nest.flatten(upstream)
            return [*cotangents, *rule.pull([*given[count:]], [*given[:count]], cotangents)]

        def change(tangents: Arrays, _: Any, *given: Native) -> Arrays:
            changes = rule.push([*given[count:]], [*given[:count]], tangents[count:])
            return [a + b for a, b in zip(tangents, changes, strict=False)]

        same = with_gradient(lambda *given: [*map(tf.identity, given[:count])], gradient, change)
        return same(*results, *arrays)

    def may_differentiate(self, x: Native) -> bool:
        return not tf.executing_eagerly() or recorded_order(x) > 0

    def is_recording(self, x: Native) -> bool:
        return recorded_order(x) > 0

    def trace_abstractly(self, function: Function, arguments: list[tuple[Any, Any]]) -> None:
        traced = tf.function(function, autograph=False)
        traced.get_concrete_function(*[tf.TensorSpec(shape, dtype) for shape, dtype in arguments])

    def needs_values(self, error: Exception) -> bool:
        is_refused = isinstance(error, tf.errors.OperatorNotAllowedInGraphError)
        return is_refused or bool(
            re.search(r"has no values|symbolic ?(tf\.)?tensor", str(error), re.IGNORECASE)
        )
