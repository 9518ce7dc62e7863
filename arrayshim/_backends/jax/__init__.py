"""JAX."""

import sys
from typing import Any

from ..._core.libraries import PACKAGE, Library


class JaxLibrary(Library):
    name = "jax"
    title = "JAX"
    module = "jax"
    array_types = ("Array",)
    own_namespace = "jax.numpy"
    our_namespace = f"{PACKAGE}.jax"
    oldest_version = "0.8"
    helper_packages = ("jaxlib",)

    def claims(self, x: Any) -> bool:
        """JAX gives gradients for integer inputs as NumPy arrays with a dtype of its own."""
        return x.dtype == sys.modules["jax"].float0

    def is_replaying(self) -> bool:
        from .support.trace_key import is_tracing

        return is_tracing()

    def key_traces(self, key: object) -> None:
        from .support.trace_key import set_trace_key

        set_trace_key(key)


LIBRARY = JaxLibrary()
