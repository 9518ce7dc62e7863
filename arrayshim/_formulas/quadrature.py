"""Integrals of `exp(-decay(u))` from 0 on, for a convex `decay` that starts at 0.

A fixed rule takes the same steps for every argument, and so compiles and differentiates anywhere.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from .._core.types import Native
from .portable import Portable


def _gauss_legendre(count: int) -> list[tuple[float, float]]:
    """The nodes and weights on 0 to 1, by Newton's method."""
    rule = []
    for i in range(count):
        x = math.cos(math.pi * (i + 0.75) / (count + 0.5))
        for _ in range(5):
            before, value = 1.0, x
            for n in range(2, count + 1):
                before, value = value, ((2 * n - 1) * x * value - (n - 1) * before) / n
            slope = count * (x * value - before) / (x * x - 1)
            x -= value / slope
        rule.append(((1 + x) / 2, 1 / ((1 - x * x) * slope * slope)))
    return rule


# By precision, the decay beyond which nothing counts, and the rule up to there.
_RULES = {"float32": (16.0, _gauss_legendre(12)), "float64": (31.0, _gauss_legendre(24))}
_MANY = 2**15


class Quadrature(Portable):
    def integral(
        self, decay: Callable[..., Native], slope: Native, curvature: Native, *parameters: Native
    ) -> Native:
        """Of `decay(u, *parameters)`, whose first two derivatives at 0 roughly give its reach."""
        xp, stop_gradient = self.xp, self.backend.stop_gradient
        limit, rule = _RULES[self.dtypes.names[slope.dtype]]
        slope, fixed = stop_gradient(slope), [stop_gradient(x) for x in parameters]
        spread = xp.sqrt(stop_gradient(curvature)) * math.sqrt(2 * limit)
        reach = xp.reciprocal(slope + xp.hypot(slope, spread)) * (limit / 2)
        for factor in (4, 2, 2**0.5, 2**0.25):
            reach = xp.where(decay(reach * factor, *fixed) < limit, reach * factor, reach)
        reach = reach * 2**0.25
        # Nodes along an axis of their own take fewer operations, but more memory.
        sizes, total = [n if type(n) is int else _MANY for n in self.backend.shape(reach)], 0.0
        count = len(rule) if math.prod(sizes) < _MANY else 3
        for start in range(0, len(rule), count):
            device = self.backend.device(reach)
            table = xp.asarray(rule[start : start + count], dtype=reach.dtype, device=device)
            nodes, weights = [self.before(x, reach.ndim + 1) for x in xp.unstack(table, axis=1)]
            terms = xp.exp(-decay(xp.multiply(reach, nodes), *parameters))
            total = xp.sum(terms * weights, axis=0) + total
        return total * reach
