"""What surrounds every function: checks on sizes, which MLX would die of or get wrong."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._assembly.declarations import Declarations
from ...._core.host import memory
from ...._core.shapes import require_possible
from ...._core.types import DType, Native, Size
from ...._functions.definition import Definition
from .summation import LONGEST_RUN, gradient_would_drift, spread
from .tracing import is_shapeless, pinned

Function = Callable[..., Any]

FEW = 2**22  # elements, for which there is taken to be room
# These give views, or leave any copy to another function. A broadcast may be of any size.
_VIEWING = (
    *("asarray", "broadcast_arrays", "broadcast_to", "expand_dims", "matrix_transpose"),
    *("meshgrid", "moveaxis", "permute_dims", "squeeze"),
)
_READING_IN_PLACE = ("flip", "take", "take_along_axis", "unstack")
# The graphs of these, and of the Fourier transforms, hold sizes of their first operand.
_SIZED = ("cross", "diagonal", "diff", "flip", "repeat", "roll", "tile", "unstack")


def require_room(sizes: tuple[Size, ...], dtype: DType) -> None:
    """MLX ends the process if an allocation fails."""
    if (count := math.prod(sizes)) > FEW and count * dtype.size > memory():
        require_possible(sizes)
        raise MemoryError(f"An array of shape {sizes} needs more memory than this process can get.")


def _each(change: Callable[[Native], Native], result: Any) -> Any:
    if isinstance(result, mx.array):
        return change(result)
    return getattr(type(result), "_make", tuple)(map(change, result))


def within_memory(x: Native) -> Native:
    require_room(x.shape, x.dtype)
    return x


def after_broadcasting(function: Function, result: Native, *operands: Any) -> Native:
    """A long result of an elementwise function, made again if a gradient would drift."""
    if result.size > FEW:
        within_memory(result)
    drifting = [gradient_would_drift(x, result) for x in operands]
    if not any(drifting):
        return result
    pairs = zip(operands, drifting, strict=True)
    return function(*[spread(x, result.shape) if drifts else x for x, drifts in pairs])


def _unary(function: Function) -> Function:
    def guarded(x: Any, /) -> Native:
        result = function(x)
        return result if result.size <= FEW else within_memory(result)

    return guarded


def _binary(function: Function) -> Function:
    def guarded(x1: Any, x2: Any, /) -> Native:
        result = function(x1, x2)
        return (
            result if result.size <= LONGEST_RUN else after_broadcasting(function, result, x1, x2)
        )

    return guarded


def _general(function: Function, is_sized: bool, may_copy: bool) -> Function:
    def unusual(x: Native, *args: Any, **kwargs: Any) -> Any:
        if not x.size and is_shapeless():  # the result is often a constant
            check = mx.any(mx.stop_gradient(pinned(x)).astype(mx.bool_))
            return _each(lambda y: mx.where(check, y, y), function(x, *args, **kwargs))
        result = function(pinned(x) if is_sized and is_shapeless() else x, *args, **kwargs)
        if may_copy and result is not x:
            within_memory(x)
        return result

    def guarded(*args: Any, **kwargs: Any) -> Any:
        x = args[0] if args else None
        if type(x) is mx.array and (not 0 < x.size <= FEW or (is_sized and is_shapeless())):
            result = unusual(*args, **kwargs)
        else:
            result = function(*args, **kwargs)
        if type(result) is mx.array and (result.size <= FEW or result is x):
            return result
        return _each(within_memory, result)

    return guarded


class GuardedDeclarations(Declarations):
    """The guards go round each function as defined. A fast path is for few elements."""

    def _checked(self, definition: Definition) -> Function | None:
        function, name = super()._checked(definition), definition.name
        if function is None or definition.result == "metadata" or name in _VIEWING:
            return function
        if definition.elementwise:
            guarded = (_unary if len(definition.operands) == 1 else _binary)(function)
        else:
            is_sized = name in _SIZED or definition.chapter == "fft"
            guarded = _general(function, is_sized, name not in _READING_IN_PLACE)
        return functools.wraps(function)(guarded)
