"""Functions that rearrange elements.

Where a library has no views, a kernel gives a new array object even if nothing changes: an
assignment to the result would otherwise reach the argument.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._core.shapes import (
    broadcast_shapes,
    differ,
    known,
    moved_axes,
    normalize_axes,
    normalize_axis,
)
from .._core.types import Axes, Native, Size
from .definition import SEQUENCE, VARIADIC, Chapter, X, define, kernel, primitive

Sizes = tuple[Size, ...]
_WHOLE, _REVERSED = slice(None), slice(None, None, -1)


class Manipulation(Chapter, name="manipulation"):
    def flat(self, x: Native) -> Native:
        return x if x.ndim == 1 else self.xp.reshape(x, (-1,))

    # Broadcasting

    @define((), accepts="all", result="metadata")
    def broadcast_shapes(self, *shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
        """The shape that `shapes` broadcast to. None is a size that is not known."""
        return broadcast_shapes(*shapes)

    @define(X, accepts="all", result="same")
    def broadcast_to(self, x: Native, /, shape: tuple[int, ...]) -> Native:
        """`x` repeated along new leading axes, and its axes of size 1, to fill `shape`.

        The result may be a view, and should not be written to.
        """
        x, sizes = self.array(x), self.natural_sizes(shape)
        pairs = zip(self.shape(x)[::-1], known(sizes)[::-1], strict=False)
        if x.ndim > len(sizes) or any(size != 1 and differ(size, new) for size, new in pairs):
            raise ValueError(f"Shape {self.shape(x)} cannot be broadcast to {known(sizes)}.")
        return self._broadcast_to(x, sizes)

    @primitive("broadcast_to")
    def _broadcast_to(self, x: Native, sizes: Sizes) -> Native: ...

    @define(VARIADIC, accepts="all", result="same")
    def broadcast_arrays(self, *arrays: Native) -> tuple[Native, ...]:
        """Each of `arrays`, in its own dtype, broadcast to their common shape."""
        checked = [self.array(x) for x in arrays]
        return self._broadcast_arrays(checked, broadcast_shapes(*map(self.shape, checked)))

    @kernel
    def _broadcast_arrays(self, arrays: list[Native], shape: Sizes) -> tuple[Native, ...]:
        """In `shape`, None is a size that is not known. This default cannot take one."""
        return tuple([self.xp.broadcast_to(x, shape) for x in arrays])

    # Joining and splitting

    def joinable(self, arrays: Sequence[Native]) -> list[Native]:
        checked = [self.array(x) for x in arrays]
        if not checked:
            raise ValueError("At least one array is needed to join.")
        for x in checked:
            if x.dtype != checked[0].dtype:
                return self.promote(*checked)
        return checked

    @define(SEQUENCE, accepts="all", result="same")
    def concat(self, arrays: Sequence[Native], /, *, axis: int | None = 0) -> Native:
        """`arrays` one after another along an axis. With `axis=None`, flattened first."""
        parts = self.joinable(arrays)
        if axis is None:
            parts, axis = [self.flat(x) for x in parts], 0
        axis = normalize_axis(axis, parts[0].ndim)
        self.require_alike(parts, axis)
        return self._concat(parts, axis)

    @primitive("concat")
    def _concat(self, arrays: list[Native], axis: int) -> Native: ...

    @define(SEQUENCE, accepts="all", result="same")
    def stack(self, arrays: Sequence[Native], /, *, axis: int = 0) -> Native:
        """`arrays`, all of one shape, one after another along a new axis."""
        parts = self.joinable(arrays)
        axis = normalize_axis(axis, parts[0].ndim + 1)
        self.require_alike(parts, None)
        return self._stack(parts, axis)

    @kernel
    def _stack(self, arrays: list[Native], axis: int) -> Native:
        return self.xp.concat([self.xp.expand_dims(x, axis) for x in arrays], axis=axis)

    @define(X, accepts="all", result="same")
    def unstack(self, x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
        """The slices of `x` along an axis, which they lose. Its size has to be known."""
        x = self.array(x)
        axis = normalize_axis(axis, x.ndim)
        if (count := self.shape(x)[axis]) is None:
            raise ValueError(f"It needs to know the size of axis {axis}, which is unknown.")
        return self._unstack(x, axis, count)

    @kernel
    def _unstack(self, x: Native, axis: int, count: int) -> tuple[Native, ...]:
        return tuple([self.part(x, axis, i) for i in range(count)])

    # Axes

    @define(X, accepts="all", result="same")
    def expand_dims(self, x: Native, /, axis: int | tuple[int, ...]) -> Native:
        """`x` with an axis of size 1 at each of these positions of the result."""
        x = self.array(x)
        if type(axis) is int or not isinstance(axis, Sequence):
            return self._expand_dims(x, [normalize_axis(axis, x.ndim + 1)])
        return self._expand_dims(x, sorted(normalize_axes(axis, x.ndim + len(axis))))

    @kernel
    def _expand_dims(self, x: Native, axes: list[int]) -> Native:
        """The axes ascend, and there may be none."""
        sizes = list(self.sizes(x))
        for axis in axes:
            sizes.insert(axis, 1)
        return self.xp.reshape(x, tuple(sizes))

    @define(X, accepts="all", result="same")
    def squeeze(self, x: Native, /, axis: int | tuple[int, ...]) -> Native:
        """`x` without these axes, each of which must have size 1."""
        x = self.array(x)
        axes, shape = normalize_axes(axis, x.ndim), self.shape(x)
        for one in axes:
            if differ(shape[one], 1):
                raise ValueError(f"It cannot remove axis {one}, of size {shape[one]}.")
        return self._squeeze(x, axes)

    @kernel
    def _squeeze(self, x: Native, axes: tuple[int, ...]) -> Native:
        return self.xp.reshape(x, tuple([n for i, n in enumerate(self.sizes(x)) if i not in axes]))

    @define(X, accepts="all", result="same")
    def permute_dims(self, x: Native, /, axes: tuple[int, ...]) -> Native:
        """`x` with its axes in the order `axes`, which names each once."""
        x = self.array(x)
        if len(order := normalize_axes(axes, x.ndim)) != x.ndim:
            raise ValueError(f"It needs all {x.ndim} axes, not {axes}.")
        return self._permute_dims(x, order)

    @primitive("permute_dims")
    def _permute_dims(self, x: Native, axes: tuple[int, ...]) -> Native: ...

    @define(X, accepts="all", result="same")
    def moveaxis(
        self, x: Native, source: int | tuple[int, ...], destination: int | tuple[int, ...], /
    ) -> Native:
        """`x` with each `source` axis moved to its `destination`. The others keep their order."""
        x = self.array(x)
        sources, destinations = normalize_axes(source, x.ndim), normalize_axes(destination, x.ndim)
        if len(sources) != len(destinations):
            raise ValueError("It needs one destination for each source.")
        return self._moveaxis(x, sources, destinations)

    @kernel
    def _moveaxis(
        self, x: Native, sources: tuple[int, ...], destinations: tuple[int, ...]
    ) -> Native:
        return self.xp.permute_dims(x, moved_axes(x.ndim, sources, destinations))

    @define(X, accepts="all", result="same")
    def reshape(self, x: Native, /, shape: tuple[int, ...], *, copy: bool | None = None) -> Native:
        """The same elements, in row-major order, in a new `shape`. One size may be -1.

        `copy=True` never gives a view, and `copy=False` raises ValueError where it cannot. On a
        backend that has no views, `copy` makes no difference.
        """
        x, sizes = self.array(x), self.backend.as_sizes(shape)
        before, after = self.shape(x), known(sizes)
        given = [n for n in after if n != -1 and n is not None]
        fits = (
            after.count(-1) < 2 and min(given, default=0) >= 0 and not (0 in given and -1 in after)
        )
        if fits and None not in after and None not in known(before):
            count, product = math.prod(before), math.prod(given)  # type: ignore[arg-type]
            sizes = tuple([count // product if n == -1 else n for n in sizes])
            fits = math.prod(sizes) == count
        if not fits:
            raise ValueError(f"An array of shape {before} cannot be reshaped to {after}.")
        return self._reshape(x, sizes, copy)

    @primitive("reshape")
    def _reshape(self, x: Native, sizes: Sizes, copy: bool | None) -> Native:
        """A -1 is left only if some size is not known."""

    # Order and repetition

    @define(X, accepts="all", result="same")
    def flip(self, x: Native, /, *, axis: Axes = None) -> Native:
        """`x` in reverse order along these axes, or along all."""
        x = self.array(x)
        return self._flip(x, normalize_axes(axis, x.ndim))

    @kernel
    def _flip(self, x: Native, axes: tuple[int, ...]) -> Native:
        key = [_REVERSED if axis in axes else _WHOLE for axis in range(x.ndim)]
        return self.backend.get_item(x, tuple(key))

    @define(X, accepts="all", result="same")
    def roll(self, x: Native, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Native:
        """`x` moved `shift` places along each axis. What falls off the end comes in at the start.

        One shift serves all the axes named. With `axis=None`, the flattened array is rolled.
        """
        x = self.array(x)
        if axis is None:
            total = sum(self.backend.as_sizes(shift))
            return self.backend.reshape_like(self._roll(self.flat(x), total, 0), x)
        named = axis if isinstance(axis, Sequence) else [axis]  # here one may occur twice
        axes, shifts = [normalize_axis(one, x.ndim) for one in named], self.backend.as_sizes(shift)
        if not isinstance(shift, Sequence):
            shifts *= len(axes)
        if len(shifts) != len(axes):
            raise ValueError(f"It got {len(shifts)} shifts for {len(axes)} axes.")
        for steps, one in zip(shifts, axes, strict=True):
            x = self._roll(x, steps, one)
        return x if axes else self.copied(x)

    @kernel
    def _roll(self, x: Native, shift: Size, axis: int) -> Native:
        xp, size = self.xp, self.sizes(x)[axis]
        if type(size) is not int or type(shift) is not int:
            places = xp.arange(size, device=self.backend.device(x))
            return xp.take(x, xp.remainder(xp.subtract(places, shift), size), axis=axis)
        if not (cut := -shift % (size or 1)):
            return self.copied(x)
        parts = [self.part(x, axis, part) for part in (slice(cut, None), slice(cut))]
        return xp.concat(parts, axis=axis)

    @define(X, accepts="all", result="same")
    def repeat(self, x: Native, repeats: Native | int, /, *, axis: int | None = None) -> Native:
        """Each element `repeats` times in a row, along an axis or else in the flattened array.

        `repeats` may be an array of integers with a count for each. The shape of the result
        then depends on the data, which most compilers refuse.
        """
        x = self.array(x)
        x, axis = (self.flat(x), 0) if axis is None else (x, normalize_axis(axis, x.ndim))
        if not self.is_array(repeats := self.operand(repeats)):
            (count,) = self.natural_sizes(repeats)
            self.backend.require_room((*self.shape(x), count), x.dtype)
            return self._repeat(x, count, axis)
        counts = self.integer_array(repeats, "counts")
        if counts.ndim > 1:
            raise ValueError(f"It needs a 1-d array of counts, not a {counts.ndim}-d one.")
        if self.shape(counts) not in ((), (1,), (None,)):
            counts = self.matching(counts, 0, x, axis)
        error = ValueError("repeat() cannot take a negative count.")
        counts = self.backend.require(self.xp.greater_equal(counts, 0), error, counts)
        return self._repeat_by_counts(x, counts, axis)

    @kernel
    def _repeat(self, x: Native, count: Size, axis: int) -> Native:
        xp, sizes = self.xp, self.sizes(x)
        before, after = sizes[:axis], sizes[axis + 1 :]
        x = xp.broadcast_to(xp.expand_dims(x, axis + 1), (*before, sizes[axis], count, *after))
        return xp.reshape(x, (*before, sizes[axis] * count, *after), copy=True)

    @kernel
    def _repeat_by_counts(self, x: Native, counts: Native, axis: int) -> Native:
        """The counts broadcast along the axis."""
        xp = self.xp
        counts = self.cast(self.backend.stop_gradient(counts), self.dtypes.default(int))
        counts = xp.broadcast_to(counts, (self.sizes(x)[axis],))
        places = xp.arange(xp.sum(counts), device=self.backend.device(x))
        self.backend.require_room((*self.shape(x)[:axis], *self.shape(places)), x.dtype)
        chosen = xp.searchsorted(xp.cumulative_sum(counts), places, side="right")
        return xp.take(x, chosen, axis=axis)

    @define(X, accepts="all", result="same")
    def tile(self, x: Native, repetitions: tuple[int, ...], /) -> Native:
        """The whole of `x`, as many times along each axis as `repetitions` says.

        The shorter of its shape and `repetitions` gets leading ones.
        """
        x, counts = self.array(x), self.natural_sizes(repetitions)
        self.backend.require_room((*self.shape(x), *counts), x.dtype)
        if len(counts) > x.ndim:
            x = self.xp.expand_dims(x, tuple(range(len(counts) - x.ndim)))
        return self._tile(x, (*[1] * (x.ndim - len(counts)), *counts))

    @primitive("tile")
    def _tile(self, x: Native, counts: Sizes) -> Native:
        """There is one count for each axis."""
