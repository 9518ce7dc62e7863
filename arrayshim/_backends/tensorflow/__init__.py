"""TensorFlow."""

import sys
from collections.abc import Callable
from typing import Any

from ..._core.libraries import PACKAGE, Library


class TensorFlowLibrary(Library):
    name = "tensorflow"
    title = "TensorFlow"
    module = "tensorflow"
    array_types = ("Tensor", "Variable")
    own_namespace = "tensorflow"
    our_namespace = f"{PACKAGE}.tensorflow"
    oldest_version = "2.20"

    def is_replaying(self) -> bool:
        return sys.modules["tensorflow"].inside_function()

    def mark(self, function: Any, plain: Callable[..., Any] | None) -> None:
        # tf.function then calls it as it is. Rewriting its source would take AutoGraph seconds.
        function.autograph_info__ = None


LIBRARY = TensorFlowLibrary()
