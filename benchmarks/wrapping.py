"""Wrapped arrays against native ones: the same statement, or the same program, on each."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import arrayshim

from . import programs
from .backends import BACKENDS, inputs
from .timing import Contender, Row, row

WRAPPED = ("numpy", "torch", "jax", "tensorflow", "mlx")
MUTABLE = ("numpy", "torch")

READS = """
    x + y; x * 2.0; 1 - x; x / y; x ** 2; -x; x < y; x == 0.5; mask & mask; ~mask; m @ t
    x[1]; x[1:5]; x[::2]; m[0, 1]; m[:, 1]; x[None]; m[..., 0]; x[mask]; x[indices]
    x.shape; x.ndim; x.dtype; m.T; float(s); bool(s)
    xp.exp(x); xp.sum(x); xp.sum(m, axis=1); xp.maximum(x, y); xp.where(mask, x, y)
    xp.reshape(x, (2, 4)); xp.concat([x, y]); xp.zeros(8); xp.ones_like(x); xp.arange(8)
    xp.asarray(x); array_namespace(x)
"""
WRITES = """
    x.__iadd__(y); x.__imul__(1.0); x[1] = 0.5; x[2:4] = half; m[:, 1] = 0.5; m[..., 0] = half
    x[mask] = 0.5; x[indices] = y
"""
LARGE_WRITES = "x.__iadd__(y); x.__imul__(1.0); x.__itruediv__(y); x[:] = y; x[1:] = 0.5"


def _statements(text: str) -> list[str]:
    return [one.strip() for line in text.splitlines() for one in line.split(";") if one.strip()]


def _contenders(backend: str, statement: str, names: dict[str, Any]) -> dict[str, Contender]:
    xp = importlib.import_module(BACKENDS[backend].ours)
    arrays = {name: arrayshim.wrap(x) for name, x in names.items() if name not in ("n", "bare")}
    shared = {"array_namespace": arrayshim.array_namespace}
    return {
        "arrayshim": (statement, {**arrays, **shared, "xp": arrayshim.wrapped(xp)}),
        "bare": (statement, {**names, **shared, "xp": xp}),
    }


def wrapped(backend: str, seconds: float) -> Iterator[Row]:
    """Wrapped against native, 8 elements"""
    if backend not in WRAPPED:
        return
    names = inputs(backend, 8)
    names |= {"s": names["x"][0], "half": names["y"][:2]}
    lacking = {"tensorflow": ("x[indices]", "m.T"), "mlx": ("x[mask]",)}.get(backend, ())
    for statement in _statements(READS + (WRITES if backend in MUTABLE else "")):
        if statement not in lacking:
            yield row(backend, statement, _contenders(backend, statement, names), seconds)


def wrapped_writes(backend: str, seconds: float) -> Iterator[Row]:
    """Wrapped against native, 10,000,000 elements"""
    if backend in MUTABLE:
        xp = importlib.import_module(BACKENDS[backend].ours)
        names = {"x": xp.ones(10**7, dtype=xp.float32), "y": xp.ones(10**7, dtype=xp.float32)}
        for statement in _statements(LARGE_WRITES):
            yield row(backend, statement, _contenders(backend, statement, names), seconds)


def _compilers(backend: str) -> dict[str, Callable[[Any], Any]]:
    library = importlib.import_module(backend)
    compilers: dict[str, Callable[[Any], Any]] = {"": lambda function: function}
    if backend == "jax":
        compilers[", compiled"] = library.jit
    if backend == "torch":
        compilers[", compiled"] = lambda function: library.compile(function, fullgraph=True)
    return compilers


def portable_programs(backend: str, seconds: float) -> Iterator[Row]:
    """@portable against native, 100,000 elements"""
    if backend not in WRAPPED:
        return
    xp = importlib.import_module(BACKENDS[backend].ours)
    x = arrayshim.move_to(np.random.default_rng(0).random(10**5, "float32"), xp)
    for program in (programs.conjugate_gradients, programs.clusters):
        for suffix, compiler in _compilers(backend).items():
            statement = BACKENDS[backend].wait.format("f(x)")
            names = {"x": x, "bare": importlib.import_module(BACKENDS[backend].bare)}
            contenders = {
                "arrayshim": (statement, {**names, "f": compiler(arrayshim.portable(program))}),
                "bare": (statement, {**names, "f": compiler(program)}),
            }
            yield row(backend, program.__name__ + suffix, contenders, seconds)
