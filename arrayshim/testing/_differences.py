"""Finite differences, each with a bound on its error."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ._comparison import default_rtol

_MOST_PROBES = 32  # for one array. Those of a larger one each move several elements.
_STEPS = 0.013 / 9.7 ** np.arange(6)  # relative to an element; no round number, as kinks lie there
_NOISE = {2e-2: 2.0**-5, 2e-3: 2.0**-8, 1e-5: 2.0**-20}  # by the tolerance of a result's dtype
_DOUBLE_NOISE = 2.0**-48


class Probe(NamedTuple):
    """A way to move an array: `x.flat[places] + t * direction`."""

    places: Any
    direction: Any


class Slope(NamedTuple):
    value: float
    error: float  # infinite if nothing is known


def typical_size(x: Any) -> float:
    sizes = abs(x[np.isfinite(x) & (x != 0)]).astype(float)
    return float(np.median(sizes)) if sizes.size else 1.0


def probes(x: Any, random: np.random.Generator) -> Iterator[Probe]:
    """Between them, they move each finite element along each of its parts."""
    flat, typical = x.reshape(-1), typical_size(x)
    movable = random.permutation(np.flatnonzero(np.isfinite(flat)))
    for first in range(min(movable.size, _MOST_PROBES)):
        places = movable[first::_MOST_PROBES]
        sizes = np.where(flat[places] == 0, typical, abs(flat[places]))
        if places.size > 1:  # so that errors in several elements do not cancel
            sizes = (
                sizes * random.uniform(0.5, 1, places.size) * random.choice([-1, 1], places.size)
            )
        for unit in (1, 1j) if x.dtype.kind == "c" else (1,):
            yield Probe(places, sizes * unit)


def slopes(
    function: Callable[[Any], list[Any] | None], x: Any, probe: Probe, weights: list[Any]
) -> list[Slope]:
    """For each result `y`, that of `sum(real(weight * y))` in `t`, at the step that does best.

    At a kink, the bound covers the slopes on both sides. `function` gives None outside its domain.
    """

    def moved(t: float) -> list[Any] | None:
        point = x.copy()
        point.reshape(-1)[probe.places] += t * probe.direction
        return function(point)

    best, earlier = [Slope(0.0, np.inf)] * len(weights), [np.nan] * len(weights)
    middle = moved(0.0)
    for step in _STEPS if middle else ():
        above, below = moved(step), moved(-step)
        for i, ys in enumerate(zip(below, middle, above, strict=True) if above and below else ()):  # type: ignore[arg-type]
            noise = _NOISE.get(default_rtol(ys[1].dtype), _DOUBLE_NOISE)
            low, centre, high = [np.real(weights[i] * y.astype(complex)) for y in ys]
            value = float(np.sum(high - low)) / (2 * step)
            bend = float(np.sum(abs(high - 2 * centre + low))) / (2 * step)
            rounding = noise * float(np.linalg.norm(centre) + np.max(abs(centre))) / step
            error = abs(value - earlier[i]) + bend + rounding
            if error < best[i].error:  # which NaN is not
                best[i] = Slope(value, error)
            earlier[i] = value
    return best
