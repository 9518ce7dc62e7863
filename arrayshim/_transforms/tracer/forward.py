"""Forward mode: a box carries its tangent."""

from __future__ import annotations

from typing import Any

from ..._core.control_flow import Arrays
from ..._core.transforms import Rule
from ..._core.types import Native
from .levels import Level, Primitive, bind, bind_rule


class Forward(Level):
    def apply(self, primitive: Primitive, args: list[Any]) -> Native:
        backend, values = self.backend, self.opened(args)
        result = bind(primitive, *values)
        if primitive.pull is None or result.dtype not in backend.dtypes.inexact:
            return result
        if primitive.push is None:
            return self.box(result, bind(primitive, *map(self._tangent_or_option, args)))
        changes = [
            primitive.push(place, x.extra, result, *values)
            for place, x in enumerate(args)
            if self.holds(x)
        ]
        if not (changes := [change for change in changes if change is not None]):
            return result
        tangent = backend.fitted(sum(changes[1:], changes[0]), None, result.dtype)
        return self.box(
            result,
            tangent
            if tangent.shape == result.shape
            else backend.xp.broadcast_to(tangent, result.shape),
        )

    def _tangent_or_option(self, x: Any) -> Any:
        if self.holds(x):
            return x.extra
        is_floating = self.backend.owns(x) and x.dtype in self.backend.dtypes.inexact
        return self.backend.xp.zeros_like(x) if is_floating else x

    def apply_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        xs, ys = self.opened(arrays), self.opened(results)
        if not any(map(self.holds, arrays)):
            changes = [None] * len(results)
        else:
            changes = rule.push(xs, ys, [x.extra if self.holds(x) else None for x in arrays])
        found = []
        for value, y, change in zip(bind_rule(ys, xs, rule), results, changes, strict=True):
            parts = [
                part for part in (y.extra if self.holds(y) else None, change) if part is not None
            ]
            found.append(
                self.box(value, self.backend.detached(sum(parts[1:], parts[0]))) if parts else value
            )
        return found
