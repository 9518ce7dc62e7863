"""Algorithms that double their reach at each step, and so have no loop over the elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.types import Native
from .portable import Portable

Binary = Callable[[Native, Native], Native]
_LONGEST = 2**31 - 1  # how far they are unrolled for a size that is not known
_RUN, _SHORT = 8, 64


def longest(on: Portable, x: Native, axis: int) -> int:
    size = on.backend.shape(x)[axis]
    return size if isinstance(size, int) else _LONGEST


def running(on: Portable, combine: Binary, x: Native, axis: int) -> Native:
    """Each element combined with all that come before it along an axis."""
    result, distance = on.copied(x), 1
    while distance < longest(on, x, axis):
        parts = slice(distance), slice(-distance), slice(distance, None)
        head, earlier, later = [on.part(result, axis, part) for part in parts]
        result, distance = on.xp.concat([head, combine(earlier, later)], axis=axis), 2 * distance
    return on.backend.reshape_like(result, x)


def running_in_runs(on: Portable, combine: Binary, x: Native, axis: int) -> Native:
    """`running` in a few passes, for a `combine` that may take an element twice, as `maximum`."""
    xp, size = on.xp, on.backend.shape(x)[axis]
    if size is None or size <= _SHORT:
        return running(on, combine, x, axis)
    sizes, length = on.backend.sizes(x), -(-size // _RUN)
    if spare := length * _RUN - size:
        x = xp.concat([x, on.part(x, axis, slice(spare))], axis=axis)
    runs = xp.reshape(x, (*sizes[:axis], length, _RUN, *sizes[axis + 1 :]))
    steps = list(xp.unstack(xp.moveaxis(runs, axis + 1, 0)))
    for step in range(1, _RUN):
        steps[step] = combine(steps[step - 1], steps[step])
    ends = running_in_runs(on, combine, steps[-1], axis)
    carried = xp.concat(
        [on.part(steps[0], axis, slice(1)), on.part(ends, axis, slice(-1))], axis=axis
    )
    runs = xp.moveaxis(combine(carried, xp.stack(steps)), 0, axis + 1)
    return on.part(
        xp.reshape(runs, (*sizes[:axis], length * _RUN, *sizes[axis + 1 :])), axis, slice(size)
    )


def bisect(on: Portable, ordered: Native, values: Native, precedes: Binary) -> Native:
    """How many elements of a sorted vector precede each value, found a binary digit at a time."""
    xp, (size,) = on.xp, on.backend.sizes(ordered)
    spare = xp.zeros(1, dtype=ordered.dtype, device=on.backend.device(ordered))
    padded = xp.concat([spare, ordered])
    count = xp.zeros_like(values, dtype=on.dtypes.default(int))
    for digit in reversed(range(longest(on, ordered, 0).bit_length())):
        more = xp.add(count, xp.minimum(xp.subtract(size, count), 2**digit))
        count = xp.where(precedes(xp.take(padded, more), values), more, count)
    return count


def bisected(
    on: Portable, holds: Callable[[Native], Native], zeros: Native, end: Any, most: int
) -> Native:
    """For how many of the places below `end` something holds that then holds for no later one.

    There is a search for each of the `zeros`. `most` is a number that `end` does not exceed.
    """
    xp, digits = on.xp, most.bit_length()

    def narrowed(count: Native, stride: Native) -> tuple[Native, Native]:
        more = xp.add(count, xp.minimum(xp.subtract(end, count), stride))
        is_passed = holds(xp.maximum(xp.subtract(more, 1), 0))
        return xp.where(is_passed, more, count), xp.floor_divide(stride, 2)

    stride = on.backend.scalar(2**digits // 2, zeros.dtype, zeros)
    return on.backend.transforms.repeated(digits, narrowed, (zeros, stride))[0]
