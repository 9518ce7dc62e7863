"""`python -m benchmarks`: arrayshim against array-api-compat and the bare backend."""

from __future__ import annotations

import argparse
import importlib.metadata
import platform
import statistics
from pathlib import Path

from . import chart
from .backends import installed, move_to_gpu
from .sections import SECTIONS
from .timing import Row


def _line(row: Row) -> str:
    cells = [row.seconds and row.seconds * 1e6, row.speed_up, row.cost]
    numbers = "".join(f"{'':>12}" if cell is None else f"{cell:12.2f}" for cell in cells)
    return f"{row.backend:<11}{row.what:<38}{numbers}"


def _geometric_mean(rows: list[Row]) -> Row:
    def mean(values: list[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return statistics.geometric_mean(known) if known else None

    speed_up, cost = mean([row.speed_up for row in rows]), mean([row.cost for row in rows])
    return Row(rows[0].backend, "geometric mean", None, speed_up, cost)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--backend", nargs="+", choices=[*installed(), "cupy"])
    parser.add_argument("--gpu", action="store_true", help="CuPy, PyTorch and JAX on a CUDA GPU")
    parser.add_argument("--section", nargs="+", choices=list(SECTIONS), default=list(SECTIONS))
    parser.add_argument("--seconds", type=float, default=0.3, help="time to spend on each row")
    parser.add_argument("--chart", type=Path, default=Path("speed.png"), help="where to draw")
    options = parser.parse_args()
    if options.gpu:
        move_to_gpu()
    elif "cupy" in (options.backend or ()):
        parser.error("cupy needs --gpu")
    backends = options.backend or (["cupy", "torch", "jax"] if options.gpu else installed())

    compat = importlib.metadata.version("array-api-compat")
    print(f"Python {platform.python_version()}, {platform.machine()}, array-api-compat {compat}")
    print("speed-up: array-api-compat's time over ours. cost: our time over the bare backend's.")
    charted: list[Row] = []
    for name in options.section:
        print(f"\n{SECTIONS[name].__doc__:<49}{'µs':>12}{'speed-up':>12}{'cost':>12}")
        for backend in backends:
            rows = []
            for row in SECTIONS[name](backend, options.seconds):
                rows.append(row)
                print(_line(row), flush=True)
            if rows and name in ("small", "large", "wrapped"):
                print(_line(_geometric_mean(rows)))
            if name in ("dispatch", "small"):
                charted += rows
    if charted:
        chart.draw(charted, options.chart)
        print(f"\nChart: {options.chart}")


if __name__ == "__main__":
    main()
