"""The chart that the docs show."""

from __future__ import annotations

from pathlib import Path

from .timing import Row

_COLOURS = {"numpy": "#1f77b4", "torch": "#d9541e"}


def draw(rows: list[Row], path: Path) -> None:
    """Each call's speed-up over array-api-compat."""
    from matplotlib.figure import Figure

    speed_ups = {(row.backend, row.what): row.speed_up for row in rows if row.backend in _COLOURS}
    calls = list(dict.fromkeys(what for _, what in speed_ups))
    figure = Figure(figsize=(7.5, 1.2 + 0.2 * len(calls)), layout="constrained")
    axes = figure.subplots()
    for backend, colour in _COLOURS.items():
        values = [speed_ups.get((backend, what)) for what in calls]
        axes.plot(values, calls, "o", color=colour, label=backend, alpha=0.85, markersize=5)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 5, 10], ["0.5", "1", "2", "5", "10"])
    axes.set_xlabel("times as fast as array-api-compat, at 8 elements")
    axes.set_ylim(len(calls), -1)
    axes.tick_params(axis="y", labelsize=8)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=100)
