"""Reverse mode: each step goes onto a tape, which is then read backwards without recursion."""

from __future__ import annotations

import threading
from typing import Any, NamedTuple

from ..._core.control_flow import Arrays
from ..._core.transforms import Rule
from ..._core.types import Native
from .levels import Box, Level, Primitive, bind, bind_rule

_LARGE = 2**15  # elements, from which a copy would show beside the arithmetic
# The NumPy arrays that may not be written to for now, each with the number of tapes that say so.
frozen: dict[int, list[Any]] = {}
_freezing = threading.Lock()


def memory_owners(x: Any) -> list[Any]:
    """A NumPy array, and those that it is a view of."""
    return [x, *memory_owners(x.base)] if hasattr(getattr(x, "flags", None), "writeable") else []


class Embedded(NamedTuple):
    """A cotangent that is 0 but for one slice, so that a loop over rows is not quadratic."""

    key: tuple[Any, ...]
    part: Native


class Reverse(Level):
    def __init__(self, backend: Any, *, is_reused: bool) -> None:
        super().__init__(backend)
        self.is_reused = is_reused
        self.tape: list[Any] = []
        self._frozen: dict[int, Any] = {}

    def watched(self, x: Native) -> Box:
        self.tape.append(None)
        return self.box(self._retained(x), len(self.tape) - 1)

    def _retained(self, x: Any) -> Any:
        """A constant as it is now, though the function may write into it later."""
        base = self.backend.base
        if isinstance(x, Box) or not base.owns(x):
            return self.backend.detached(x)
        if self.is_reused or x.size < _LARGE or not (owners := memory_owners(x)):
            return x.copy()
        with _freezing:
            for one in owners:
                if id(one) not in self._frozen and (one.flags.writeable or id(one) in frozen):
                    frozen.setdefault(id(one), [one, 0])[1] += 1
                    self._frozen[id(one)], one.flags.writeable = one, False
        return x

    def release(self) -> None:
        self.tape = []
        if self._frozen:
            with _freezing:
                for key in self._frozen:
                    frozen[key][1] -= 1
                # A view can be made writeable only once what it is a view of is.
                for key, (x, count) in sorted(
                    frozen.items(), key=lambda pair: pair[1][0].base is not None
                ):
                    if not count and not any(
                        frozen.get(id(one), (0, 0))[1] for one in memory_owners(x)
                    ):
                        x.flags.writeable = True
                        del frozen[key]
            self._frozen = {}

    def apply(self, primitive: Primitive, args: list[Any]) -> Native:
        values, parents, is_nested = args.copy(), [], False
        for place, x in enumerate(args):
            if isinstance(x, Box):
                if x.level is self:
                    values[place] = x.value
                    parents.append((place, x.extra, x.shape, x.dtype))
                is_nested = is_nested or isinstance(values[place], Box)
        result = bind(primitive, *values) if is_nested else primitive.run(*values)
        inexact = self.backend.dtypes.inexact
        if primitive.pull is None or result.dtype not in inexact:
            return result
        for place, x in enumerate(args):
            if hasattr(x, "shape") and hasattr(x, "dtype") and not isinstance(x, type):
                if not primitive.saves and x.dtype in inexact:
                    values[place] = None
                elif x is values[place]:
                    values[place] = self._retained(x)
        self.tape.append((primitive.pull, parents, result if primitive.saves else None, values))
        return self.box(result, len(self.tape) - 1)

    def apply_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        """One step for the rule, and after it one for each result, which hands its cotangent on."""
        xs, ys = [
            [x.value if self.holds(x) else self._retained(x) for x in part]
            for part in (arrays, results)
        ]
        parents = [
            (place, x.extra, x.shape, x.dtype) for place, x in enumerate(arrays) if self.holds(x)
        ]
        joint = len(self.tape)
        self.tape.append((rule, parents, ys, xs))
        found = []
        for place, (value, y) in enumerate(zip(bind_rule(ys, xs, rule), results, strict=True)):
            self.tape.append((None, joint, place, y.extra if self.holds(y) else None))
            found.append(self.box(value, len(self.tape) - 1))
        return found

    def backward(self, results: Arrays, cotangents: Arrays, inputs: list[Box]) -> Arrays:
        backend, tape = self.backend, self.tape
        xp, fitted = backend.xp, backend.fitted
        totals: dict[int, Any] = {}
        buffers: set[int] = set()  # the totals that are ours alone to add into

        def add(node: int, change: Any, shape: Any = None) -> None:
            if type(change) is Embedded:
                if backend.base.writes_in_place and not isinstance(change.part, Box):
                    if node not in buffers or isinstance(totals[node], Box):
                        add(
                            node,
                            xp.zeros(
                                shape, dtype=change.part.dtype, device=backend.device(change.part)
                            ),
                        )
                    if not isinstance(totals[node], Box):
                        if not backend.base.is_writeable(totals[node]):  # a NumPy scalar
                            totals[node] = xp.asarray(totals[node])
                        buffers.add(node)
                        totals[node][change.key] += change.part
                        return
                change = backend.embedded(change.part, change.key, shape)
            totals[node] = totals[node] + change if node in totals else change

        for y, cotangent in zip(results, cotangents, strict=True):
            if self.holds(y):
                add(y.extra, cotangent)
        for node in range(len(tape) - 1, -1, -1):
            step = tape[node]
            if step is None or node not in totals:
                continue
            if not self.is_reused:
                tape[node] = None
            total, (pull, parents, result, values) = totals.pop(node), step
            if pull is None:
                totals.setdefault(parents, {})[result] = total
                if values is not None:
                    add(values, total)
                continue
            if type(pull) is Rule and parents:
                given = [total[i] if i in total else xp.zeros_like(y) for i, y in enumerate(result)]
                changes = pull.pull(values, result, given)
            for place, parent, shape, dtype in parents:
                change = (
                    changes[place]
                    if type(pull) is Rule
                    else pull(place, total, shape, result, *values)
                )
                if change is not None:
                    add(
                        parent,
                        change if type(change) is Embedded else fitted(change, shape, dtype),
                        shape,
                    )
        return [totals[x.extra] if x.extra in totals else xp.zeros_like(x.value) for x in inputs]
