"""What `arrayshim.transforms` needs of a backend, for functions of flat lists of native arrays.

The defaults suit a library without transforms. Loops run in Python, and where a condition cannot
be read, both ways are computed and one is selected.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from .._core.backend import Gap
from .._core.types import Native
from .portable import Portable

Arrays = list[Native]
Step = Callable[[Arrays], Arrays]
Test = Callable[[Arrays], Native]
Turn = Callable[[Arrays, Arrays], tuple[Arrays, Arrays]]  # state and row, to state and outputs
Loss = Callable[[Arrays], tuple[Native, Arrays]]  # its value, and other results
Gate = Callable[[Native], Native]
# A function of the caller's, given what is to be done to each array that it has captured.
Gated = Callable[[Gate | None], Step]

NO_GRADIENTS = Gap(
    ("grad", "value_and_grad"),
    (),
    "it has no automatic differentiation",
    "Bring the arrays to PyTorch, JAX, TensorFlow or MLX with move_to()",
)
UNBOUNDED_LOOP = Gap(
    ("while_loop",),
    (),
    "when it is traced or mapped, a loop has to be unrolled, and so needs a bound",
    "Give `max_steps`",
)


class Flow(Portable):
    gaps: tuple[Gap, ...] = (NO_GRADIENTS,)
    traces_scans = False  # even in eager code

    def gap(self, function: str) -> NotImplementedError:
        return self.backend.gap_error(function, among=self.gaps)

    # Compiling

    def compiles_now(self, arrays: Arrays) -> bool:
        """Otherwise a jitted function runs as it is, perhaps as a part of another's trace."""
        return False

    def signature(self, arrays: Arrays) -> Hashable:
        """All about the arguments that a trace may depend on."""
        return tuple([(x.shape, x.dtype) for x in arrays])

    def compiled(self, function: Step) -> Step:
        """It is called only on arrays of one signature."""
        raise NotImplementedError

    def lent(self, x: Native) -> tuple[Native, Callable[[], bool]]:
        """A traced argument for the function to have, and whether it has been written in place."""
        return x, lambda: False

    def version(self, x: Native) -> int:
        """A number that each write in place changes, if the library keeps one."""
        return 0

    def memory_of(self, x: Native) -> Hashable:
        """The same for all arrays that share elements."""
        return id(x)

    # Differentiating and mapping

    def value_and_gradients(self, loss: Loss, arrays: Arrays) -> tuple[Native, Arrays, Arrays]:
        """The two results of `loss`, and the gradients. That for a + bj is d/da + d/db * 1j."""
        raise self.gap("grad")

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        """Over the first axis, which has one size, and is not empty."""
        return self.stacked([self.own(function(row)) for row in self.rows(arrays)])

    def rows(self, arrays: Arrays) -> list[Arrays]:
        if None in [self.backend.shape(x)[0] for x in arrays]:
            raise ValueError("It needs to know the size of the axis that it goes along.")
        return [list(row) for row in zip(*map(self.xp.unstack, arrays), strict=True)]

    def stacked(self, rows: list[Arrays]) -> Arrays:
        return [self.xp.stack(column) for column in zip(*rows, strict=True)]

    def own(self, arrays: Arrays) -> Arrays:
        """Such that a later write into them, or into the originals, does not reach the other."""
        return [self.copied(x) if self.backend.is_writeable(x) else x for x in arrays]

    # Control flow

    def decided(self, condition: Native) -> bool | None:
        """Its value, unless that cannot be read now."""
        return bool(self.backend.item(condition)) if self.backend.has_values(condition) else None

    def gate(self, is_open: Native) -> Gate:
        """The identity. Unless it is open it lets no gradient through, not even NaN."""

        def through(x: Native) -> Native:
            if x.dtype in self.dtypes.inexact and self.backend.transforms.may_differentiate(x):
                return self.backend.select(is_open, x, self.backend.stop_gradient(x))
            return x

        return through

    def selected(self, condition: Native, first: Arrays, second: Arrays) -> Arrays:
        return [self.backend.select(condition, *pair) for pair in zip(first, second, strict=True)]

    def branch(
        self, condition: Native, if_true: Gated, if_false: Gated, operands: Arrays
    ) -> Arrays:
        """For a condition that is not `decided`."""
        gates = self.gate(condition), self.gate(self.xp.logical_not(condition))
        first, second = [
            way(gate)([gate(x) for x in self.own(operands)])
            for way, gate in zip((if_true, if_false), gates, strict=True)
        ]
        return self.selected(condition, first, second)

    def loop(self, test: Test, body: Gated, state: Arrays, limit: int | None) -> Arrays:
        """In Python for as long as the test can be read."""
        state, step = self.own(state), body(None)
        while limit != 0:
            goes_on, state = self.tested(test, state)
            if (is_live := self.decided(goes_on)) is None:
                return self.traced_loop(goes_on, test, body, state, limit)
            if not is_live:
                break
            state, limit = self.own(step(state)), limit and limit - 1
        return state

    def tested(self, test: Test, state: Arrays) -> tuple[Native, Arrays]:
        return test(state), state

    def traced_loop(
        self, is_live: Native, test: Test, body: Gated, state: Arrays, limit: int | None
    ) -> Arrays:
        """`is_live` is the test of this state. A finished step repeats the last that counted."""
        if limit is None:
            raise self.gap("while_loop")
        step, given = body(self.gate(is_live)), state
        for trip in range(limit):
            is_live = self.xp.logical_and(is_live, test(state)) if trip else is_live
            given = self.selected(is_live, state, [self.backend.stop_gradient(x) for x in given])
            state = self.selected(is_live, step(self.own(given)), state)
        return state

    def scan(self, turn: Turn, state: Arrays, xs: Arrays, length: Any) -> tuple[Arrays, Arrays]:
        """`length` is that of the first axis of each of `xs`, and is not 0."""
        state, outputs = self.own(state), []
        for row in self.rows(xs) if xs else [[]] * length:
            state, output = turn(state, row)
            outputs.append(self.own(output))
            state = self.own(state)  # it may be a row, or an array that `turn` has captured
        return state, self.stacked(outputs)
