"""Running a kernel of many operations as one compiled call."""

from __future__ import annotations

import functools
from typing import Any

import jax

from ...._functions.extras_chapter import Function
from .declared import declare


def fused(kernel: Function) -> Function:
    """Jitted. Its arrays are traced, inside tuples too, and all else is static."""

    def run(structure: Any, constants: tuple[Any, ...], arrays: list[Any]) -> Any:
        pairs = zip(constants, arrays, strict=True)
        return kernel(*jax.tree.unflatten(structure, [x if c is None else c[0] for c, x in pairs]))

    run.__name__ = run.__qualname__ = getattr(kernel, "__name__", "kernel").strip("_")
    jitted = jax.jit(run, static_argnums=(0, 1))

    def function(*args: Any) -> Any:
        leaves, structure = jax.tree.flatten(args)
        arrays = [x if isinstance(x, jax.Array) else None for x in leaves]
        # With its text, since 1, 1.0 and True are equal, as are 0.0 and -0.0.
        constants = [None if isinstance(x, jax.Array) else (x, repr(x)) for x in leaves]
        return jitted(structure, tuple(constants), arrays)

    return functools.wraps(kernel)(function)


def fuse(names: str) -> None:
    """Declare that of the portable defaults of these kernels."""
    declare.kernels(**{name: fused(declare.default(name)) for name in names.split()})
