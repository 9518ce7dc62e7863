"""The part of `Transforms` for branches and loops.

By default a loop runs in Python. Where a condition cannot be read, a step is computed in any case,
and its results are selected. A gate on its inputs then keeps it from having any other effect.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from .errors import Gap
from .types import Native

Arrays = list[Native]
Step = Callable[[Arrays], Arrays]
Gate = Callable[[Native], Native]


class Body(NamedTuple):
    """A function of the caller's."""

    run: Step
    trace: Step  # the same, but it raises `CapturedWriteError` for a write outside itself
    captured: Callable[[], Arrays]  # the arrays that it can reach without being given them


class ControlFlow:
    backend: Any
    gaps: tuple[Gap, ...]

    def gap(self, function: str) -> NotImplementedError:
        return self.backend.gap_error(function, among=self.gaps)

    def own(self, arrays: Arrays) -> Arrays:
        """Such that a later write into them, or into the originals, does not reach the other."""
        backend = self.backend
        return [backend.xp.astype(x, x.dtype) if backend.is_writeable(x) else x for x in arrays]

    def rows(self, arrays: Arrays) -> list[Arrays]:
        if None in [self.backend.shape(x)[0] for x in arrays]:
            raise ValueError("It needs to know the size of the axis that it goes along.")
        columns = [self.backend.xp.unstack(x) for x in self.own(arrays)]
        return [list(row) for row in zip(*columns, strict=True)]

    def stacked(self, rows: list[Arrays]) -> Arrays:
        return [self.backend.xp.stack(column) for column in zip(*rows, strict=True)]

    # Conditions. Under `vmap`, one stands for as many as there are rows.

    def decided(self, condition: Native) -> bool | None:
        """Its value, unless that cannot be read now."""
        return bool(self.backend.item(condition)) if self.backend.can_read(condition) else None

    def awaited(self, state: Arrays) -> tuple[bool | None, Arrays]:
        """`decided` for the first array of a loop's state, at any cost, and the state to go on."""
        return self.decided(state[0]), state

    def held(self, arrays: Arrays) -> Arrays:
        """Computed, if the library is lazy, and still its own arrays."""
        return arrays

    def in_any_row(self, condition: Native) -> Native:
        """One condition for all rows, if the library lets us see them."""
        return condition

    def from_open_rows(self, is_open: Native, x: Native) -> Native:
        """`x`, likewise with each closed row replaced by an open one, on which a step is safe."""
        return x

    # Steps that may not count

    def may_differentiate(self, x: Native) -> bool:
        """Whether a derivative through `x` is being taken, or can be later, as that of a graph."""
        return False

    def gate(self, is_open: Native, x: Native) -> Native:
        """`x` where it is open. Elsewhere it lets no gradient through, not even NaN."""
        backend = self.backend
        if x.dtype in backend.dtypes.inexact and self.may_differentiate(x):
            return backend.select(
                is_open, x, self.from_open_rows(is_open, backend.stop_gradient(x))
            )
        return self.from_open_rows(is_open, x)

    def gating(self, body: Body, gate: Gate) -> contextlib.AbstractContextManager[Any]:
        """A context in which what the function has captured goes through the gate."""
        return contextlib.nullcontext()

    def gated(self, body: Body, is_open: Native, arrays: Arrays) -> Arrays:
        gate = functools.partial(self.gate, is_open)
        given = [gate(x) for x in arrays]
        with self.gating(body, gate):
            return self.own(body.trace(self.own(given)))

    def only_if(self, is_open: Native, body: Body, arrays: Arrays) -> Arrays:
        """Results that count only where it is open. A library may skip the work if none does."""
        return self.gated(body, is_open, arrays)

    def skipped_unless(self, is_open: Native, results: Arrays, given: Arrays) -> Arrays:
        """Results that a lazy library need not compute from the given arrays unless it is open."""
        return results

    def selected(self, condition: Native, first: Arrays, second: Arrays) -> Arrays:
        return [self.backend.select(condition, *pair) for pair in zip(first, second, strict=True)]

    def branch(self, condition: Native, if_true: Body, if_false: Body, operands: Arrays) -> Arrays:
        """For a condition that is not `decided`."""
        opposite = self.backend.xp.logical_not(condition)
        for closed, other in ((condition, if_false), (opposite, if_true)):
            if self.decided(self.in_any_row(closed)) is False:
                return other.trace(self.own(operands))
        first = self.only_if(condition, if_true, operands)
        return self.selected(condition, first, self.only_if(opposite, if_false, operands))

    # Loops

    def loop(self, body: Body, state: Arrays, limit: int | None) -> Arrays:
        """Step while the first array of the state holds, but at most `limit` times."""
        while limit != 0:
            is_live, state = self.awaited(state)
            if is_live is None:
                return self.traced_loop(body, state, limit)
            if not is_live:
                break
            state, limit = body.run(self.own(state)), limit and limit - 1
        return self.own(state)

    def traced_loop(self, body: Body, state: Arrays, limit: int | None) -> Arrays:
        """For a condition that is not `decided`. A finished row repeats its last step."""
        given = state
        while limit != 0:
            is_live, (_, *state) = self.awaited([self.in_any_row(state[0]), *state])
            if is_live is None and limit is None:
                raise self.gap("while_loop")
            if is_live is False:
                break
            given = self.selected(state[0], state, [*map(self.backend.stop_gradient, given)])
            state = self.selected(state[0], self.gated(body, state[0], given), state)
            limit = limit and limit - 1
        return self.own(state)

    def scan(self, body: Body, state: Arrays, xs: Arrays, length: Any) -> Arrays:
        """From a state and a row, a step gives the next state and outputs. `length` is not 0."""
        return self.scan_in_python(body.run, state, xs, length)

    def scan_in_python(self, step: Step, state: Arrays, xs: Arrays, length: Any) -> Arrays:
        count, state, outputs = len(state), self.own(state), []
        for row in self.rows(xs) if xs else itertools.repeat([], length):
            results = self.own(step([*state, *row]))  # one may be a row, or captured
            state = results[:count]
            if len(results) > count:
                outputs.append(results[count:])
        return [*state, *self.stacked(outputs)]
