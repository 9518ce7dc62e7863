"""TensorFlow's protocols for a class of ours that holds one tensor or variable."""

from __future__ import annotations

from types import FunctionType
from typing import Any

import tensorflow as tf

from ..._core.types import DType, Native
from . import LIBRARY


def register_container(cls: Any, flatten: Any, unflatten: Any) -> None:
    """Let `tf.nest`, `tf.function` and TensorFlow's ops see through `cls`."""

    def to_parts(self: Any) -> tuple[Any, tuple[Native]]:
        children, context = flatten(self)
        return context, children

    def from_parts(cls: type, context: Any, children: tuple[Native]) -> Any:
        return unflatten(context, children)

    def tracing_type(self: Any, tracing_context: Any) -> Any:
        # Left to itself, tf.function takes whatever has `__array__` for a NumPy array.
        from tensorflow.core.function.trace_type import custom_nest_trace_type, from_value

        children, context = flatten(self)
        child_types = tuple([from_value(child, tracing_context) for child in children])
        return custom_nest_trace_type.CustomNestTraceType(type(self), context, child_types)

    def to_tensor(self: Any, dtype: DType | None = None, name: str | None = None) -> Native:
        # Otherwise `tensor + wrapped` would go through `__array__`, and lose the gradient.
        return tf.convert_to_tensor(self._native, dtype, name=name)

    for member in vars(cls).values():
        if isinstance(member, FunctionType):
            LIBRARY.mark(member, None)
    cls.__tf_flatten__ = to_parts
    cls.__tf_unflatten__ = classmethod(from_parts)
    cls.__tf_tracing_type__ = tracing_type
    cls.__tf_tensor__ = to_tensor
