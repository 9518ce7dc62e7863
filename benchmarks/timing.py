"""Interleaved timing, so that drift in the machine's speed hits every contender alike."""

from __future__ import annotations

import statistics
import time
import timeit
from typing import Any, NamedTuple

Contender = tuple[str, dict[str, Any]]  # a statement and its globals

_SAMPLE_SECONDS = 0.0005
_MIN_ROUNDS = 9


def compare(contenders: dict[str, Contender], seconds: float) -> dict[str, float]:
    """Each other contender's time over arrayshim's, as the median across rounds.

    The entry "seconds" is arrayshim's own median time for one call.
    """
    timers = {
        name: timeit.Timer(statement, globals=names)
        for name, (statement, names) in contenders.items()
    }
    for timer in timers.values():
        timer.timeit(2)  # compiles, and fills caches
    number = max(1, int(_SAMPLE_SECONDS / (timers["arrayshim"].timeit(3) / 3)))

    samples: dict[str, list[float]] = {name: [] for name in timers}
    order, deadline = list(timers), time.perf_counter() + seconds
    while len(samples["arrayshim"]) < _MIN_ROUNDS or time.perf_counter() < deadline:
        for name in order:
            samples[name].append(timers[name].timeit(number))
        order = order[1:] + order[:1]  # whoever runs first finds the coldest cache
    own = samples.pop("arrayshim")
    ratios = {
        name: statistics.median(theirs / ours for theirs, ours in zip(times, own, strict=True))
        for name, times in samples.items()
    }
    return {**ratios, "seconds": statistics.median(own) / number}


class Row(NamedTuple):
    backend: str
    what: str
    seconds: float | None  # arrayshim's time
    speed_up: float | None  # array-api-compat's time over arrayshim's
    cost: float | None  # arrayshim's time over the bare backend's


def row(backend: str, what: str, contenders: dict[str, Contender], seconds: float) -> Row:
    ratios = compare(contenders, seconds)
    cost = 1 / ratios["bare"] if "bare" in ratios else None
    return Row(backend, what, ratios["seconds"], ratios.get("compat"), cost)
