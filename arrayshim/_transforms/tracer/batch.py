"""`vmap`: a box holds every row, along a first axis that it does not show."""

from __future__ import annotations

from typing import Any

from ..._core.control_flow import Arrays, Step
from ..._core.errors import UnmappableError
from ..._core.transforms import Rule
from ..._core.types import Native
from .levels import Box, Level, Primitive, bind_rule, current, layers


class Batch(Level):
    differentiates = False

    def __init__(self, backend: Any, size: int) -> None:
        super().__init__(backend)
        self.size = size
        self.is_refused = False  # the function may have caught the error, or NumPy changed it

    def refusal(self, what: str) -> UnmappableError:
        self.is_refused = True
        return UnmappableError(f"{what} needs the values of one row, which vmap() does not have.")

    def after(self, x: Box) -> Native:
        raise RuntimeError(
            "This array stood for a row inside a vmap() that has ended. Return it instead."
        )

    def rows_of(self, x: Native) -> Native:
        x = current(x)
        return x.value if self.holds(x) else self.backend.xp.broadcast_to(x, (self.size, *x.shape))

    def apply(self, primitive: Primitive, args: list[Any]) -> Native:
        return self.box(primitive.batch([self.holds(x) for x in args], *self.opened(args)))

    def apply_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        if not [1 for x in arrays for box in layers(x) if box.level.differentiates]:
            return results

        def for_rows(way: Any) -> Any:
            def call(xs: Arrays, ys: Arrays, changes: Arrays) -> Arrays:
                count, given = len(xs), len(xs) + len(ys)
                return mapped(
                    self.backend,
                    lambda row: way(row[:count], row[count:given], row[given:]),
                    [*xs, *ys, *changes],
                )

            return call

        ys, xs = [[self.rows_of(x) for x in part] for part in (results, arrays)]
        found = bind_rule(ys, xs, Rule(for_rows(rule.push), for_rows(rule.pull), rule.is_forward))
        return [self.box(y) for y in found]


def mapped(backend: Any, function: Step, arrays: Arrays) -> Arrays:
    """An array or a result may be None."""
    level = Batch(backend, next(x.shape[0] for x in arrays if x is not None))
    try:
        results = function([None if x is None else level.box(backend.entering(x)) for x in arrays])
        found = [None if y is None else level.rows_of(y) for y in results]
    except Exception:
        if not level.is_refused:
            raise
    finally:
        level.is_over = True
    if level.is_refused:
        raise UnmappableError("A function that needs the values of a row cannot be mapped here.")
    return found
