"""A native array's operators, when the other operand is wrapped: `native + x` and `native += x`."""

from __future__ import annotations

from typing import Any

from ..._core.dispatch import is_wrapped
from ..._core.host import is_numpy_array
from ..._core.types import Native
from .dispatcher import Dispatcher
from .holder import Holder

# NumPy's operators call these ufuncs. By each one's name, the operator's.
_ARITHMETIC = {
    **{"add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv", "power": "pow"},
    **{"floor_divide": "floordiv", "remainder": "mod", "matmul": "matmul"},
    **{"bitwise_and": "and", "bitwise_or": "or", "bitwise_xor": "xor"},
    **{"left_shift": "lshift", "right_shift": "rshift"},
}
_REFLECTED = {
    **{name: f"__r{stem}__" for name, stem in _ARITHMETIC.items()},
    **{"equal": "__eq__", "not_equal": "__ne__", "less": "__gt__", "greater": "__lt__"},
    **{"less_equal": "__ge__", "greater_equal": "__le__"},
}


def applied_to(self: Holder, native: Native, stem: str) -> Native:
    """`native` after the in-place operator of this name, such as "add", with this operand."""
    dispatcher = self._dispatcher
    target = dispatcher.hold(Dispatcher.operand(dispatcher, native))  # no other library's array
    return getattr(target, f"__i{stem}__")(self)._native


def on_ufunc(self: Holder, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
    """An operator's ufunc does what that operator does. Any other gets NumPy arrays."""
    import numpy

    name, left, outputs = ufunc.__name__, inputs[0], kwargs.get("out", ())
    is_array = self._dispatcher.backend.owns(left) or is_numpy_array(left)
    if method == "__call__" and is_array and inputs[-1] is self:
        if name in _REFLECTED and not kwargs:
            # A NumPy scalar's comparisons make a 0-d array of it first.
            is_scalar = type(left) is numpy.ndarray and not left.ndim
            return getattr(self, _REFLECTED[name])(left[()] if is_scalar else left)
        # `@=` passes `axes` too.
        if (
            name in _ARITHMETIC
            and outputs
            and outputs[0] is left
            and kwargs.keys() <= {"out", "axes"}
        ):
            return applied_to(self, left, _ARITHMETIC[name])
    if [x for x in (*outputs, left if method == "at" else None) if is_wrapped(x)]:
        return NotImplemented  # the write could be lost
    operands = [numpy.asarray(x) if is_wrapped(x) else x for x in inputs]
    options = {key: numpy.asarray(x) if is_wrapped(x) else x for key, x in kwargs.items()}
    return getattr(ufunc, method)(*operands, **options)
