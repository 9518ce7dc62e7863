"""TensorFlow's transforms. Abstract evaluation traces a graph."""

from __future__ import annotations

import re
from types import FunctionType
from typing import Any

import tensorflow as tf

from ..._core.transforms import Flatten, Function, ScopedRead, Transforms, Unflatten, stale_scope
from ..._core.types import DType, Native
from . import LIBRARY
from .private import NestType, type_of_value
from .support.gradients import recorded_order
from .support.tensors import tensor


class TensorFlowTransforms(Transforms):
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

    def compile(self, function: Function) -> Function:
        # AutoGraph would rewrite the branches on values that no other compiler accepts.
        return tf.function(function, autograph=False)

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

    def gradients(self, function: Function, arrays: list[Native]) -> list[Native]:
        arrays = [tf.identity(tensor(x)) for x in arrays]  # one tensor may be given twice
        with tf.GradientTape() as tape:
            tape.watch(arrays)
            result = function(*arrays)
        found = tape.gradient(result, arrays, unconnected_gradients="zero")
        return [tf.convert_to_tensor(gradient) for gradient in found]  # some are IndexedSlices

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
