"""Arithmetic on shapes and axes, with the errors that bad ones get."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from .errors import AxisError
from .types import Size

# No machine addresses this many elements, and some backends abort on counts near 2**63.
_IMPOSSIBLE_SIZE = 2**48


def normalize_axis(axis: int, ndim: int) -> int:
    axis = operator.index(axis)
    if not -ndim <= axis < ndim:
        raise AxisError(f"axis {axis} is out of bounds for array of dimension {ndim}")
    return axis + ndim if axis < 0 else axis


def normalize_axes(axes: int | Sequence[int] | None, ndim: int) -> tuple[int, ...]:
    """Non-negative axes, in the order given. None stands for all of them."""
    if axes is None:
        return tuple(range(ndim))
    if type(axes) is int or not isinstance(axes, Sequence):  # the second test is slow
        return (normalize_axis(axes, ndim),)
    result = tuple([normalize_axis(axis, ndim) for axis in axes])
    if len(set(result)) != len(result):
        raise AxisError(f"The axes {tuple(axes)} name a dimension twice.")
    return result


def moved_axes(ndim: int, sources: Sequence[int], destinations: Sequence[int]) -> tuple[int, ...]:
    """The permutation that `moveaxis` makes."""
    order = [axis for axis in range(ndim) if axis not in sources]
    for position, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(position, axis)
    return tuple(order)


def required_axis(axis: int | None, ndim: int) -> int:
    """For functions whose `axis` may be left out only for a 1-d array."""
    if axis is None and ndim > 1:
        raise ValueError(f"It needs `axis` for an array of {ndim} dimensions.")
    return normalize_axis(0 if axis is None else axis, ndim)


def require_elements(shape: Sequence[int | None], axes: Sequence[int]) -> None:
    if 0 in shape and 0 in [shape[axis] for axis in axes]:
        raise ValueError("It has no result for an axis of size 0.")


def require_index(index: int, axis: int, size: int | None) -> None:
    if size is not None and not -size <= index < size:
        raise IndexError(f"Index {index} is out of bounds for axis {axis} of size {size}.")


def reduced_count(shape: Sequence[int], axes: int | Sequence[int] | None) -> int:
    """How many elements go into each result of a reduction."""
    if axes is None:
        return math.prod(shape)
    return math.prod([shape[axis] for axis in normalize_axes(axes, len(shape))])


def known(sizes: Sequence[Size]) -> tuple[int | None, ...]:
    """The sizes, with None for each that only a running graph knows."""
    return tuple([size if type(size) is int else None for size in sizes])


def differ(size1: int | None, size2: int | None) -> bool:
    """Whether two sizes are known to differ."""
    return size1 is not None and size2 is not None and size1 != size2


def along(axis: int, part: slice | int) -> tuple[Any, ...]:
    """The key that selects `part` of a non-negative axis."""
    return (*[slice(None)] * axis, part, ...)


def as_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    """A requested shape as a tuple, checked to be one that could exist."""
    sizes = tuple(shape) if isinstance(shape, Sequence) else (shape,)
    sizes = tuple([operator.index(size) for size in sizes])
    if sizes and min(sizes) < 0:
        raise ValueError(f"A shape cannot have a negative dimension: {sizes}.")
    require_possible(sizes)
    return sizes


def require_possible(shape: Any) -> None:
    """Refuse a shape too big for any machine. Symbolic sizes are let through."""
    if type(shape) is int and shape < _IMPOSSIBLE_SIZE:
        return
    count = 1
    for size in shape if isinstance(shape, (tuple, list)) else (shape,):
        if type(size) is int or isinstance(size, Integral):
            count *= int(size) or 1  # a sum along an empty axis has the size of the others
    if count >= _IMPOSSIBLE_SIZE:
        raise ValueError(f"An array of shape {shape} is too big.")


def arange_length(start: float, stop: float, step: float) -> int:
    """Exact for integers, which backends divide in floating point."""
    if step == 0:
        raise ValueError("arange() needs a step other than 0.")
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        length = -((start - stop) // step)
    elif math.isfinite(steps := (stop - start) / step):
        length = math.ceil(steps)
    elif steps == -math.inf:
        length = 0
    else:
        raise ValueError(f"arange({start}, {stop}, {step}) has no finite length.")
    return as_shape(max(length, 0))[0]


def broadcast_shapes(*shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
    """The shape that these broadcast to. None is a dimension of unknown size."""
    result: list[int | None] = []
    for shape in shapes:
        sizes = tuple(shape) if hasattr(shape, "__iter__") else (shape,)
        result[:0] = [1] * (len(sizes) - len(result))
        for axis, size in enumerate(sizes, len(result) - len(sizes)):
            known = result[axis]
            if size is not None and size < 0:  # type: ignore[operator]
                raise ValueError(f"A shape cannot have a negative dimension: {sizes}.")
            if known == 1 or (known is None and size != 1):
                result[axis] = size  # type: ignore[assignment]
            elif size is not None and size != 1 and size != known:
                listed = " and ".join([str(shape) for shape in shapes])
                raise ValueError(f"The shapes {listed} cannot be broadcast together.")
    return tuple(result)


def sizes_and_axes(
    name: str, shape: Sequence[Size], s: Sequence[int] | None, axes: Sequence[int] | None
) -> tuple[tuple[Size, ...], tuple[int, ...]]:
    """The `s` and `axes` of an n-dimensional Fourier transform, with None and -1 worked out."""
    if axes is None:
        axes = range(len(shape)) if s is None else range(-len(s), 0)
    axes = tuple([normalize_axis(axis, len(shape)) for axis in axes])
    if s is not None and len(s) != len(axes):
        raise ValueError(f"{name}() needs one size in `s` for each of its {len(axes)} axes.")
    whole = [shape[axis] for axis in axes]
    if name == "irfftn" and whole and whole[-1] is not None:
        whole[-1] = 2 * (whole[-1] - 1)
    if s is None:
        return tuple(whole), axes
    return tuple([w if n is None or n == -1 else n for w, n in zip(whole, s, strict=True)]), axes
