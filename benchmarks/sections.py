"""The measurements, one function for each section of the report."""

from __future__ import annotations

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import array_api_compat
import numpy as np

import arrayshim

from . import programs
from .adoption import adapters, newer_functions
from .backends import BACKENDS, inputs
from .beyond import extra_functions, special_functions
from .calls import EVERYDAY, MENDED, Call
from .gradients import gradients
from .steps import compiled_steps, random_numbers
from .timing import Contender, Row, row
from .wrapping import portable_programs, wrapped, wrapped_writes

SMALL, LARGE = 8, 1_000_000
WITH_COMPAT = ("numpy", "torch", "jax")


def _calls(backend: str, calls: list[Call], size: int, seconds: float) -> Iterator[Row]:
    modules, names = BACKENDS[backend], inputs(backend, size)
    for call in calls:
        spellings = {
            "arrayshim": (modules.ours, call.standard),
            "compat": (modules.compat, call.standard),
            "bare": (modules.bare, call.bare(backend)),
        }
        wait = modules.wait if call.gives_array else "{}"
        contenders = {
            name: (wait.format(f"xp.{text}"), {**names, "xp": importlib.import_module(module)})
            for name, (module, text) in spellings.items()
            if module and text and (name != "compat" or calls is EVERYDAY)
        }
        yield row(backend, call.standard, contenders, seconds)


def small(backend: str, seconds: float) -> Iterator[Row]:
    """Everyday calls, 8 elements"""
    if backend in WITH_COMPAT:
        yield from _calls(backend, EVERYDAY, SMALL, seconds)


def large(backend: str, seconds: float) -> Iterator[Row]:
    """Everyday calls, 1,000,000 elements"""
    yield from _calls(backend, EVERYDAY, LARGE, seconds)


def mended(backend: str, seconds: float) -> Iterator[Row]:
    """Mended calls, 1,000,000 elements"""
    calls = [call for call, backends in MENDED if backend in backends.split()]
    yield from _calls(backend, calls, LARGE, seconds)


def _both_libraries(statement: str, **names: object) -> dict[str, Contender]:
    libraries = {"arrayshim": arrayshim, "compat": array_api_compat}
    return {
        name: (statement, {**names, "array_namespace": library.array_namespace})
        for name, library in libraries.items()
    }


def dispatch(backend: str, seconds: float) -> Iterator[Row]:
    """array_namespace"""
    if backend in WITH_COMPAT:
        for arguments in ("x", "x, y", "x, y, i", "x, 1.0"):
            statement = f"array_namespace({arguments})"
            yield row(
                backend, statement, _both_libraries(statement, **inputs(backend, SMALL)), seconds
            )


def sorting(backend: str, seconds: float) -> Iterator[Row]:
    """NumPy's sorts, 1,000,000 elements"""
    if backend != "numpy":
        return
    rng = np.random.default_rng(0)
    floats, integers = rng.normal(size=LARGE), rng.integers(-(2**62), 2**62, LARGE)
    for function, values in (("sort", floats), ("argsort", floats), ("unique_values", integers)):
        arrangements = {
            "random": values,
            "sorted": np.sort(values),
            "reversed": np.sort(values)[::-1].copy(),
            "few-valued": rng.choice(values[:10], LARGE),
        }
        for arrangement, x in arrangements.items():
            contenders = _both_libraries(f"array_namespace(x).{function}(x)", x=x)
            yield row(backend, f"{function}, {arrangement} {x.dtype}", contenders, seconds)


def whole_programs(backend: str, seconds: float) -> Iterator[Row]:
    """Whole programs"""
    if backend in WITH_COMPAT:
        x = inputs(backend, 1600)["x"]
        names = {"signal": x, "points": x.reshape((-1, 8)), **vars(programs)}
        for statement in ("k_means(array_namespace, points)", "welch(array_namespace, signal)"):
            contenders = _both_libraries(BACKENDS[backend].wait.format(statement), **names)
            yield row(backend, statement.partition("(")[0], contenders, seconds)


def importing(backend: str, seconds: float) -> Iterator[Row]:
    """Import and first result, in fresh processes"""

    def time_start(package: str, bytecode: str) -> float:
        code = (
            f"import {backend}; x = {backend}.ones(3); from time import perf_counter as now; "
            f"t = now(); import {package}; {package}.array_namespace(x).sum(x); print(now() - t)"
        )
        environment = {**os.environ, "PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        return float(subprocess.check_output([sys.executable, "-c", code], env=environment))

    if backend in ("numpy", "torch"):
        with tempfile.TemporaryDirectory() as bytecode:  # both then load as installed packages do
            packages = ("arrayshim", "array_api_compat")
            _, *pairs = [[time_start(name, bytecode) for name in packages] for _ in range(4)]
        speed_up = statistics.median(theirs / ours for ours, theirs in pairs)
        yield Row(backend, "first sum", statistics.median(p[0] for p in pairs), speed_up, None)


SECTIONS = {
    section.__name__: section
    for group in (
        (dispatch, small, large, mended, sorting, whole_programs, importing),
        (wrapped, wrapped_writes, portable_programs),
        (extra_functions, special_functions, random_numbers, compiled_steps),
        (gradients, newer_functions, adapters),
    )
    for section in group
}
