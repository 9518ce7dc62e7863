"""MLX's transforms, and how its operators get at a wrapped array."""

from __future__ import annotations

import dis
import sys
import threading
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ..._core.libraries import PACKAGE
from ..._core.transforms import Flatten, Function, Transforms, Unflatten
from ..._core.types import Native
from .tracing import is_cut_off, is_traced

_OPERATORS = ("BINARY_", "COMPARE_OP", "INPLACE_", "STORE_SLICE", "STORE_SUBSCR")


def _is_called_by_operator() -> bool:
    """Whether the code outside this package is in the middle of an operator, such as `a * b`."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{PACKAGE}."):
        frame = frame.f_back
    return dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith(_OPERATORS)


class Conversions(threading.local):
    """MLX's operators try DLPack, then `complex()`, and only then `__mlx_array__`.

    The first two would lose the graph, and can change the dtype, so they are refused.
    """

    _refused: Native = None

    def before_dlpack(self, x: Native) -> None:
        if _is_called_by_operator():
            self._refused = None if x.ndim else x
            raise BufferError("An operator has to take a wrapped MLX array by `__mlx_array__`.")

    def before_number(self, x: Native) -> None:
        if self._refused is x:
            self._refused = None
            if _is_called_by_operator():
                raise TypeError("An operator has to take a wrapped MLX array by `__mlx_array__`.")


class MlxTransforms(Transforms):
    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        """MLX's transforms take no such class, but its operators ask for `__mlx_array__`."""

        def hook(container: Any) -> Callable[[], Native]:
            (native,), _ = flatten(container)
            if not isinstance(native, mx.array):
                raise AttributeError("__mlx_array__")
            return lambda: native

        cls.__mlx_array__ = property(hook)  # type: ignore[attr-defined]

    can_compile = True

    def compile(self, function: Function) -> Function:
        return mx.compile(function)

    can_differentiate = True

    def gradients(self, function: Function, arrays: list[Native]) -> list[Native]:
        return list(mx.grad(lambda given: function(*given))(list(arrays)))

    def may_differentiate(self, x: Native) -> bool:
        return is_traced(x)

    def is_recording(self, x: Native) -> bool:
        if not is_traced(x) or not mx.issubdtype(x.dtype, mx.inexact):
            return False
        try:
            mx.async_eval(mx.stop_gradient(x))  # which is refused only inside a transform
        except ValueError:
            return not is_cut_off(x)
        return False
