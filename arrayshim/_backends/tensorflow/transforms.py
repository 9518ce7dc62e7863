"""TensorFlow's transforms. Abstract evaluation traces a graph."""

from __future__ import annotations

import re
from typing import Any

import tensorflow as tf

from ..._core.transforms import Flatten, Function, Transforms, Unflatten
from .containers import register_container


class TensorFlowTransforms(Transforms):
    can_compile = can_infer = True
    # TensorFlow's own None also stands for a size that depends on data, or that it lost track of.
    infers_symbolically = False

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        register_container(cls, flatten, unflatten)

    def compile(self, function: Function) -> Function:
        # AutoGraph would rewrite the branches on values that no other compiler accepts.
        return tf.function(function, autograph=False)

    def trace_abstractly(self, function: Function, arguments: list[tuple[Any, Any]]) -> None:
        traced = tf.function(function, autograph=False)
        traced.get_concrete_function(*[tf.TensorSpec(shape, dtype) for shape, dtype in arguments])

    def needs_values(self, error: Exception) -> bool:
        is_refused = isinstance(error, tf.errors.OperatorNotAllowedInGraphError)
        return is_refused or bool(
            re.search(r"has no values|symbolic ?(tf\.)?tensor", str(error), re.IGNORECASE)
        )
