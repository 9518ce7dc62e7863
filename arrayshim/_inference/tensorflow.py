"""Abstract evaluation by tracing a TensorFlow graph."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import tensorflow as tf

# TensorFlow's own None also stands for a size that depends on data, or that it lost track of.
SYMBOLIC = False


def trace(function: Callable[..., None], arguments: list[tuple[Any, Any]]) -> None:
    traced = tf.function(function, autograph=False)
    traced.get_concrete_function(*[tf.TensorSpec(shape, dtype) for shape, dtype in arguments])


def needs_values(error: Exception) -> bool:
    is_refused = isinstance(error, tf.errors.OperatorNotAllowedInGraphError)
    return is_refused or bool(
        re.search(r"has no values|symbolic ?(tf\.)?tensor", str(error), re.IGNORECASE)
    )
