"""What `at` computes, given a key that has been checked and covers every axis."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from ..._core.errors import AxisError
from ..._core.shapes import broadcast_shapes, require_index
from ..._core.types import Key, Native
from ..._formulas.scatter import COMBINATIONS
from ..definition import X, define, kernel
from ..extras_chapter import ExtrasChapter

_WHOLE = slice(None)


class Choice(NamedTuple):
    """An array in a key, and the axes that it covers once the rest of the key is applied."""

    array: Native
    axes: tuple[int, ...]


class Updates(ExtrasChapter, name="internal"):
    @define(X, accepts="all", result="same")
    def update(self, x: Native, key: Key, value: Native, operation: str) -> Native:
        """A copy of `x` with `value`, of its dtype, combined into `x[key]`."""
        xp, dtypes = self.xp, self.dtypes
        if operation in ("min", "max"):
            self.real(x)
        if (operation == "divide" and x.dtype not in dtypes.inexact) or (
            operation == "subtract" and x.dtype == xp.bool
        ):
            raise TypeError(f"It does not take {dtypes.name_of(x)}. Cast the array first.")

        basic, choices, first = self.split(key)
        block = self.backend.get_item(x, basic) if self.is_partial(basic) else x
        if choices:
            new = self.chosen_updated(block, choices, first, value, operation)
        else:
            value = self.fitted(value, self.shape(block))
            new = value if operation == "set" else self.combined(block, value, operation)
        is_whole = not self.is_partial(basic) and (choices or operation != "set")
        return new if is_whole else self._assigned(x, basic, new)

    @kernel
    def _assigned(self, x: Native, key: Key, value: Native) -> Native:
        """A copy of `x` after `x[key] = value`, for a key without arrays."""
        return self.backend.set_item(self.copied(x), key, value)

    def is_partial(self, basic: Key) -> bool:
        return bool([part for part in basic if part != _WHOLE])

    def split(self, key: Key) -> tuple[Key, list[Choice], int]:
        """The key without its arrays; those; and where in `x[key]` their axes come."""
        basic: list[Any] = []
        choices, places, axis = [], [], 0
        for place, part in enumerate(key):
            if self.backend.owns(part):
                is_mask = part.dtype == self.xp.bool
                width = part.ndim if is_mask else 1
                basic += [_WHOLE] * width if width else [None]
                array = part if width else self.xp.expand_dims(part, axis=0)
                choices.append(Choice(array, tuple(range(axis, axis + max(width, 1)))))
                axis += max(width, 1)
            else:
                basic.append(part)
                axis += part is None or isinstance(part, slice)
            if part is not None and not isinstance(
                part, slice
            ):  # beside an array, an integer is one
                places.append(place)
        are_together = bool(places) and places[-1] - places[0] == len(places) - 1
        return tuple(basic), choices, places[0] if are_together else 0

    def fitted(self, value: Native, shape: tuple[Any, ...]) -> Native:
        """`value` with as many axes as the shape that it has to broadcast to."""
        own, spare = self.shape(value), value.ndim - len(shape)
        for size, wanted in zip(own[::-1], (*shape[::-1], *[1] * spare), strict=False):
            if size is not None and wanted is not None and size not in (1, wanted):
                raise ValueError(
                    f"A value of shape {own} does not fit a selection of shape {shape}."
                )
        if spare > 0:
            return self.xp.squeeze(value, axis=tuple(range(spare)))
        return self.xp.expand_dims(value, axis=tuple(range(-spare))) if spare else value

    def combined(self, old: Native, value: Native, operation: str) -> Native:
        xp = self.xp
        if old.dtype == xp.bool:
            return (xp.logical_or if operation in ("add", "max") else xp.logical_and)(old, value)
        function = getattr(xp, COMBINATIONS.get(operation, operation))
        if operation not in ("min", "max") or old.dtype not in self.dtypes.inexact:
            return function(old, value)

        def sharing(a: Native, b: Native) -> Native:
            mean = xp.add(self.finite_part(a) * 0.5, self.finite_part(b) * 0.5)
            result = function(a, b)
            return xp.where(xp.equal(a, b), self.with_gradient_of(result, mean), result)

        return self.transforms.with_derivatives_of(sharing, function, old, value)

    def chosen_updated(
        self, x: Native, choices: list[Choice], first: int, value: Native, operation: str
    ) -> Native:
        """The chosen axes go to the front, in `x` and in the value."""
        xp = self.xp
        axes = tuple([axis for choice in choices for axis in choice.axes])
        front = tuple(range(len(axes)))
        moved = x if axes == front else xp.moveaxis(x, axes, front)
        rest = self.shape(moved)[len(axes) :]
        shapes = [(None,) if c.array.dtype == xp.bool else self.shape(c.array) for c in choices]
        chosen = broadcast_shapes(*shapes)
        value = self.fitted(value, (*rest[:first], *chosen, *rest[first:]))
        if first and chosen:
            own = tuple(range(len(chosen)))
            value = xp.moveaxis(value, tuple([first + axis for axis in own]), own)

        if len(choices) == 1 and choices[0].array.dtype == xp.bool and self.shape(value)[0] == 1:
            result = self.masked(moved, choices[0].array, xp.squeeze(value, axis=0), operation)
        else:
            # What the other arrays or the value say about how many elements a mask selects.
            lengths = [n for n in (*chosen[-1:], *self.shape(value)[: len(chosen)][-1:]) if n != 1]
            is_known = None not in self.shape(value) and None not in self.shape(moved)
            length = next(iter([n for n in lengths if n is not None]), -1) if is_known else None
            positions, are_inside = self.positions(x, choices, length)
            result = self.scattered(moved, len(axes), positions, value, operation, are_inside)
        return result if axes == front else xp.moveaxis(result, front, axes)

    def masked(self, x: Native, mask: Native, value: Native, operation: str) -> Native:
        xp, mask = self.xp, self.before(mask, x.ndim)
        if operation == "set":
            return xp.where(mask, value, x)
        # An infinity that is not selected must stay out of the value's gradient.
        is_product = operation in ("multiply", "divide") and x.dtype in self.dtypes.inexact
        old = xp.where(mask, x, 1.0) if is_product else x
        return xp.where(mask, self.combined(old, value, operation), x)

    def scattered(
        self,
        x: Native,
        count: int,
        positions: Native,
        value: Native,
        operation: str,
        are_inside: bool,
    ) -> Native:
        """`positions` are those in the first `count` axes, taken as one."""
        xp, sizes, chosen = self.xp, self.sizes(x), self.shape(positions)
        rest = sizes[count:]
        target: Any = (*chosen, *self.shape(x)[count:])
        value = self.fitted(value, target)
        if None in target or None in self.shape(value):
            row = xp.any(xp.zeros_like(x, dtype=xp.bool), axis=tuple(range(count)))
            value = xp.broadcast_arrays(value, self.before(positions, len(target)), row)[0]
        elif self.shape(value) != target:
            value = xp.broadcast_to(value, target)
        if 0 in target or 0 in self.shape(x):
            return self.copied(x)
        if len(chosen) != 1:
            positions, value = xp.reshape(positions, (-1,)), xp.reshape(value, (-1, *rest))
        if count == 1:
            return self.extras.scatter(x, positions, value, operation, are_inside)
        rows = self.extras.scatter(
            xp.reshape(x, (-1, *rest)), positions, value, operation, are_inside
        )
        return self.backend.reshape_like(rows, x)

    def positions(
        self, x: Native, choices: list[Choice], length: int | None
    ) -> tuple[Native, bool]:
        """Those in the chosen axes taken as one, and whether all are known to be inside."""
        xp, total, found, checks = self.xp, 1, None, []
        masks = [xp.reshape(c.array, (-1,)) for c in choices if c.array.dtype == xp.bool]
        selections = self.selected(masks, length, len(choices) > 1)
        for array, axes in choices:
            size: Any = 1
            for axis in axes:
                size = self.times(size, self.backend.size_as_operand(x, axis))
            if array.dtype == xp.bool:
                place, is_inside = selections.pop(0)
            else:
                place, is_inside = self.from_start(array, axes[0], size)
            try:
                found = place if found is None else xp.add(xp.multiply(found, size), place)
            except ValueError:
                raise AxisError(
                    "The masks and the index arrays do not select equally many."
                ) from None
            checks += [] if is_inside is None else [is_inside]
            total = self.times(total, size)
        for is_inside in checks:
            found = xp.where(is_inside, found, total)
        return found, not checks

    def times(self, size1: Any, size2: Any) -> Any:
        has_array = self.is_array(size1) or self.is_array(size2)
        return self.xp.multiply(size1, size2) if has_array else size1 * size2

    def from_start(self, indices: Native, axis: int, size: Any) -> tuple[Native, Native | None]:
        """The indices, none negative, and which are in range unless all are known to be."""
        xp, bounds = self.xp, self.bounds(indices) if type(size) is int else []
        for index in bounds:
            require_index(index, axis, size)
        indices = self.in_index_dtype(indices)
        if not bounds or bounds[0] < 0:
            indices = xp.where(xp.less(indices, 0), xp.add(indices, size), indices)
        if bounds:
            return indices, None
        is_inside = xp.logical_and(xp.greater_equal(indices, 0), xp.less(indices, size))
        error = IndexError(f"An index is out of bounds for axis {axis}.")
        return self.backend.require(is_inside, error, indices), is_inside

    def selected(
        self, masks: list[Native], length: int | None, broadcasts: bool
    ) -> list[tuple[Native, Native | None]]:
        """`from_start` for each 1-d mask. Each gives `length` indices, so no shape has to wait.

        A length of -1 is one that nothing but the masks tells.
        """
        xp, backend = self.xp, self.backend
        hidden = [mask for mask in masks if not backend.can_read(mask)]
        if length is None or not hidden or [1 for mask in masks if 0 in self.shape(mask)]:
            return [(xp.nonzero(mask)[0], None) for mask in masks]
        ranks = [xp.cumulative_sum(self.cast(mask, self.dtypes.default(int))) for mask in masks]
        counts = [self.part(one, 0, -1) for one in ranks]
        needed: Any = length
        if length == -1:  # a mask that selects one element goes with any other, even an empty one
            length = max([self.shape(mask)[0] for mask in masks])  # type: ignore[type-var]
            needed = functools.reduce(lambda a, b: xp.where(xp.equal(a, 1), b, a), counts)
        turns, found = xp.arange(1, length + 1, device=backend.device(masks[0])), []  # type: ignore[operator]
        for one, count in zip(ranks, counts, strict=True):
            is_single = xp.logical_and(xp.equal(count, 1), broadcasts)
            error = AxisError("A mask does not select as many elements as there are values.")
            wanted = xp.where(is_single, 1, turns)
            wanted = backend.require(
                xp.logical_or(xp.equal(count, needed), is_single), error, wanted
            )
            is_inside = xp.logical_and(xp.less_equal(wanted, count), xp.less_equal(turns, needed))
            found.append((xp.searchsorted(one, wanted), is_inside))
        return found
