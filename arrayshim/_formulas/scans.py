"""Algorithms that double their reach at each step, and so have no loop over the elements."""

from __future__ import annotations

from collections.abc import Callable

from .._core.types import Native
from .portable import Portable

Binary = Callable[[Native, Native], Native]
_LONGEST = 2**31 - 1  # how far they are unrolled for a size that is not known


def _longest(on: Portable, x: Native, axis: int) -> int:
    size = on.backend.shape(x)[axis]
    return size if isinstance(size, int) else _LONGEST


def running(on: Portable, combine: Binary, x: Native, axis: int) -> Native:
    """Each element combined with all that come before it along an axis."""
    result, distance = on.copied(x), 1
    while distance < _longest(on, x, axis):
        parts = slice(distance), slice(-distance), slice(distance, None)
        head, earlier, later = [on.part(result, axis, part) for part in parts]
        result, distance = on.xp.concat([head, combine(earlier, later)], axis=axis), 2 * distance
    return on.backend.reshape_like(result, x)


def bisect(on: Portable, ordered: Native, values: Native, precedes: Binary) -> Native:
    """How many elements of a sorted vector precede each value, found a binary digit at a time."""
    xp, (size,) = on.xp, on.backend.sizes(ordered)
    spare = xp.zeros(1, dtype=ordered.dtype, device=on.backend.device(ordered))
    padded = xp.concat([spare, ordered])
    count = xp.zeros_like(values, dtype=on.dtypes.default(int))
    for digit in reversed(range(_longest(on, ordered, 0).bit_length())):
        more = xp.add(count, xp.minimum(xp.subtract(size, count), 2**digit))
        count = xp.where(precedes(xp.take(padded, more), values), more, count)
    return count
