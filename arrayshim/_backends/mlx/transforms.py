"""MLX's transforms, and how its operators get at a wrapped array."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ..._core.transforms import Flatten, Function, ScopedRead, Transforms, Unflatten, stale_scope
from ..._core.types import Native
from .support.tracing import is_cut_off, is_differentiated, is_inside_ours, is_traced

# MLX's operators try DLPack, then `complex()`, and only then `__mlx_array__`. The first two would
# lose the graph, and cast to another dtype, so they have to be refused.
_refusal = threading.local()


class _HiddenFromOperators:
    """`__dlpack__`. MLX calls what it finds in the class itself, where Python gets the method."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self.method = method

    def __get__(self, holder: Any, owner: type | None = None) -> Callable[..., Any]:
        return self.method.__get__(holder, owner)

    def __call__(self, holder: Any, /, **options: Any) -> Any:
        if not isinstance(native := holder._native, mx.array):
            return self.method(holder, **options)
        _refusal.holder = None if native.ndim else weakref.ref(holder)
        raise BufferError("MLX has to take a wrapped array of its own by `__mlx_array__`.")


def refuse_operators_complex(holder: Any) -> None:
    """The call that follows such a refusal is the operator's next attempt."""
    refused, _refusal.holder = getattr(_refusal, "holder", None), None
    if refused is not None and refused() is holder:
        raise TypeError("MLX has to take a wrapped array of its own by `__mlx_array__`.")


class MlxTransforms(Transforms):
    defers_checks = True

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        """MLX's transforms take no such class, but its operators ask for `__mlx_array__`."""

        def hook(container: Any) -> Callable[[], Native]:
            (native,), _ = flatten(container)
            if not isinstance(native, mx.array):
                raise AttributeError("__mlx_array__")
            return lambda: native

        cls.__mlx_array__ = property(hook)  # type: ignore[attr-defined]
        if "__dlpack__" in vars(cls):
            cls.__dlpack__ = _HiddenFromOperators(vars(cls)["__dlpack__"])  # type: ignore[attr-defined]

    can_compile = True

    def compile(self, function: Function) -> Function:
        return mx.compile(function)

    def require_fresh_scope(self, read: ScopedRead) -> None:
        """No code of ours runs when mx.compile reuses a trace, and it looks like any transform."""
        is_ours = is_inside_ours.get()  # our `jit` traces anew for each scope
        if read.name is not None and not is_ours and not is_differentiated(read.stored):
            raise stale_scope("a function under one of MLX's transforms")

    can_differentiate = True

    def gradients(self, function: Function, arrays: list[Native]) -> list[Native]:
        return list(mx.grad(lambda given: function(*given))(list(arrays)))

    def may_differentiate(self, x: Native) -> bool:
        return is_traced(x)

    def is_recording(self, x: Native) -> bool:
        if not mx.issubdtype(x.dtype, mx.inexact) or not is_traced(x):
            return False
        return is_differentiated(x) and not is_cut_off(x)
