"""`python -m arrayshim`: list the installed backends, and run one portable function on each."""

from __future__ import annotations

import importlib.util
import math
import os
import sys
from typing import Any

from . import __version__, array_namespace
from ._core.accelerator import compiled
from ._core.libraries import LIBRARIES
from ._core.standard import API_VERSION

POINTS = [[3.0, 4.0], [5.0, 12.0], [8.0, 15.0]]
EXPECTED = (5 + 13 + 17) / 3


def mean_distance(points: Any) -> Any:
    """The mean distance of 2-d points from the origin."""
    xp = array_namespace(points)
    x, y = xp.unstack(points, axis=1)
    return xp.mean(xp.hypot(x, y))


def check(name: str) -> tuple[bool, str]:
    """Whether nothing is wrong with a backend, and a line about it."""
    if importlib.util.find_spec(name) is None:
        return True, "not installed"
    try:
        xp, version = LIBRARIES[name].namespace(), LIBRARIES[name].version()
        if not xp.__array_namespace_info__().devices():
            return True, f"{version:<13} no device to run on"
        value = xp.__backend__.item(mean_distance(xp.asarray(POINTS, dtype=xp.float32)))
    except Exception as error:
        return False, f"failed: {type(error).__name__}: {error}"
    is_right = math.isclose(value, EXPECTED, rel_tol=1e-6)
    return is_right, f"{version:<13} mean distance {value:.4f}  {'ok' if is_right else 'WRONG'}"


def main() -> int:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    print(f"arrayshim {__version__}, Array API standard {API_VERSION}")
    print(
        "With the compiled accelerator" if compiled else "In pure Python, without the accelerator"
    )
    all_right = True
    for name in sorted(LIBRARIES):
        is_right, line = check(name)
        all_right &= is_right
        print(f"  {LIBRARIES[name].title:<12}{line}", flush=True)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
