"""The wrapped namespace with NumPy's default dtypes."""

from __future__ import annotations

from typing import Any

from ..._core.backend import Backend
from ..._core.host import is_numpy_array, is_numpy_scalar
from ..._core.structures import map_structure
from ..._functions.definition import Definition
from ..layer import Implementation, new_layer, with_info
from ..wrapped.dispatcher import Dispatcher
from ..wrapped.namespace import NamespaceDispatcher, dispatcher_of
from .defaults import WideInfo, require_64_bits, require_64_bits_on_device, with_64_bit_defaults


class LikeNumPyDispatcher(NamespaceDispatcher):
    is_like_numpy = True

    def __init__(self, backend: Backend) -> None:
        # Code for NumPy passes arrays between threads.
        self.settles = type(backend).settled is not Backend.settled
        namespace = new_layer("wrapped", backend, like_numpy=True)
        super().__init__(backend, namespace)
        with_info(namespace, lambda: WideInfo(backend, namespace))

    def operand(self, obj: Any) -> Any:
        """Code for NumPy also mixes in NumPy's own arrays, which are read as constants."""
        if is_numpy_array(obj) and not (is_numpy_scalar(obj) or self.backend.owns(obj)):
            return self.namespace.asarray(obj, copy=True)._native
        return super().operand(obj)

    def computing(self, function: Definition, own: Implementation) -> Implementation:
        compute = with_64_bit_defaults(self.backend, function, own)

        def settling(*args: Any, **kwargs: Any) -> Any:
            return map_structure(self.backend.settled, compute(*args, **kwargs), lazily=True)

        return settling if self.settles and function.result != "metadata" else compute


def like_numpy_dispatcher(backend: Backend) -> Dispatcher:
    if backend.is_narrow:
        raise ValueError("like_numpy=True asks for 64-bit dtypes, and narrow() for none.")
    require_64_bits(backend)
    require_64_bits_on_device(backend)
    if "like_numpy" not in backend.layers:
        dispatcher_of(backend)  # which registers the class with the backend's transforms
        # If two threads get here together, both go on with the dispatcher that was stored first.
        backend.layers.setdefault("like_numpy", LikeNumPyDispatcher(backend))
    return backend.layers["like_numpy"]
