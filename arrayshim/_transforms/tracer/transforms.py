"""The tracer's `Transforms`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import numpy as np

from ..._core.control_flow import Arrays, Body, Gate, Step
from ..._core.traced import holds_traced
from ..._core.transforms import Rule, Split, Transforms
from ..._core.types import Native
from . import batch
from .forward import Forward
from .levels import Box, Scope, bind, bind_rule, current, innermost_value, layers, scope
from .reverse import Reverse


class TracerTransforms(Transforms):
    """The slopes that `where` discards may overflow, and so NumPy's warnings are off for them."""

    gaps = ()
    can_differentiate = replaces_on_write = True

    def own(self, arrays: Arrays) -> Arrays:
        base = self.backend.base.transforms
        return [x.twin() if isinstance(x, Box) else base.own([x])[0] for x in map(current, arrays)]

    def _results(self, arrays: Arrays) -> Arrays:
        """Each in memory of its own, which a broadcast view has not."""
        return [x.twin() if isinstance(x, Box) else x.copy() for x in map(current, arrays)]

    def may_differentiate(self, x: Native) -> bool:
        return any(box.level.differentiates for box in layers(x))

    is_recording = may_differentiate

    def _recorded(
        self, level: Reverse, function: Split, arrays: Arrays
    ) -> tuple[Arrays, Arrays, Step]:
        inputs = [level.watched(self.backend.entering(x)) for x in arrays]
        try:
            results, others = function([x.twin() for x in inputs])
            results, others = [[*map(self.backend.detached, part)] for part in (results, others)]
        finally:
            level.is_over = True

        def pull(cotangents: Arrays) -> Arrays:
            with np.errstate(all="ignore"):
                return self._results(
                    level.backward(results, [*map(self.backend.detached, cotangents)], inputs)
                )

        return (
            self._results(level.opened(results)),
            [self._results([x.value])[0] if level.holds(x) else x for x in others],
            pull,
        )

    def pullback(self, function: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Step]:
        return self._recorded(Reverse(self.backend, is_reused=True), function, arrays)

    def value_and_gradients(self, loss: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Arrays]:
        level = Reverse(self.backend, is_reused=False)
        try:
            (value,), others, pull = self._recorded(level, loss, arrays)
            return [value], others, pull([self.backend.scalar(1.0, value.dtype, value)])
        finally:
            level.release()

    def pushforward(self, function: Split, arrays: Arrays, tangents: Arrays) -> tuple[Arrays, ...]:
        level, entering = Forward(self.backend), self.backend.entering
        pairs = zip(
            self.own([*map(entering, arrays)]), self.own([*map(entering, tangents)]), strict=True
        )
        try:
            with np.errstate(all="ignore"):
                results, others = function([level.box(*pair) for pair in pairs])
            results, others = [[*map(current, part)] for part in (results, others)]
        finally:
            level.is_over = True
        changes = [y.extra if level.holds(y) else self.backend.xp.zeros_like(y) for y in results]
        return self._results(level.opened(results)), level.opened(others), self._results(changes)

    def with_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        return bind_rule(results, arrays, rule)

    def value_after(self, x: Native) -> Native:
        return current(x)

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        if None in [self.backend.shape(x)[0] for x in arrays]:
            raise ValueError("It needs to know the size of the axis that it goes along.")
        return self._results(batch.mapped(self.backend, function, arrays))

    # Control flow

    def in_any_row(self, condition: Native) -> Native:
        return (
            self.backend.base.xp.any(innermost_value(condition))
            if layers(condition)
            else current(condition)
        )

    def from_open_rows(self, is_open: Native, x: Native) -> Native:
        return bind(self.backend.from_open_rows, is_open, x) if layers(x) and layers(is_open) else x

    @contextlib.contextmanager
    def gating(self, body: Body, gate: Gate) -> Iterator[None]:
        token = scope.set(Scope(gate))
        try:
            yield
        finally:
            scope.reset(token)

    def gated(self, body: Body, is_open: Native, arrays: Arrays) -> Arrays:
        with self.gating(body, lambda x: self.gate(is_open, x)):
            return self.own(body.trace(self.own(arrays)))

    def only_if(self, is_open: Native, body: Body, arrays: Arrays) -> Arrays:
        results, base = self.gated(body, is_open, arrays), self.backend.base.transforms
        if not base.is_always_deferred:
            return results
        flag, given = self.in_any_row(is_open), [*map(innermost_value, [*arrays, *body.captured()])]
        if not holds_traced(results):
            return base.skipped_unless(flag, results, given)
        skipping = self.backend.primitives.identity(
            lambda x: base.skipped_unless(flag, [x], given)[0]
        )
        return [bind(skipping, y) for y in results]

    def held(self, arrays: Arrays) -> Arrays:
        if not (base := self.backend.base.transforms).is_always_deferred:
            return arrays
        holding = self.backend.primitives.identity(lambda x: base.held([x])[0])
        return [bind(holding, x) for x in arrays]

    def awaited(self, state: Arrays) -> tuple[bool | None, Arrays]:
        base, state = self.backend.base.transforms, [*map(current, state)]
        if not holds_traced(state):
            return base.awaited(state)
        state = self.held(state)
        return None if layers(state[0]) else base.awaited(state[:1])[0], state
