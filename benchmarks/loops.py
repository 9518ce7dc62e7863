"""`python -m benchmarks.loops BACKEND`: compiled loops, with the backend's real compiler."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from arrayshim import array_namespace, move_to, to_numpy, wrap
from arrayshim.transforms import grad, jit, scan, vmap, while_loop
from examples.programs import adaptive_ode, sinkhorn

from .timing import compare

Function = Callable[..., Any]


def scanned(w: Any, xs: Any, reverse: bool = False) -> Any:
    xp = array_namespace(w)
    end, ys = scan(lambda c, x: (xp.tanh(c * w + x), xp.sum(c)), w, xs, reverse=reverse)
    return xp.sum(end) + xp.mean(ys)


def looped(w: Any, xs: Any) -> Any:
    xp, steps = array_namespace(w), xs.shape[0]
    body = lambda s: (s[0] + 1, xp.tanh(s[1] * w + 0.1))  # noqa: E731
    return xp.sum(while_loop(lambda s: s[0] < steps, body, (0, w))[1])


def nested(w: Any, xs: Any) -> Any:
    blocks = array_namespace(xs).reshape(xs, (-1, 50, xs.shape[1]))
    return scan(lambda total, block: (total / 2 + scanned(w, block), None), 0.0, blocks)[0]


def mapped(w: Any, xs: Any) -> Any:
    return vmap(scanned, in_axes=(0, None))(array_namespace(w).stack([w, w / 2]), xs)


CASES: dict[str, Function] = {
    "scan": scanned,
    "its gradient": grad(scanned),
    "while_loop": looped,
    "nested": nested,
    "mapped": mapped,
    "reversed": lambda w, xs: scanned(w, xs, reverse=True),
}


def _cost(function: Function, *args: Any) -> tuple[float, Any]:
    """Seconds of CPU, those of a compiler's processes too, and the result."""
    before = sum(os.times()[:4])
    result = to_numpy(function(*args))
    return sum(os.times()[:4]) - before, result


def table(xp: Any) -> None:
    def arguments(steps: int) -> list[Any]:
        arrays = np.linspace(0.1, 0.9, 8), np.random.default_rng(0).normal(size=(steps, 8))
        return [wrap(move_to(x.astype("float32"), xp)) for x in arrays]

    print(f"The compiler's own start: {_cost(jit(lambda w, _: w * 2 + 1), *arguments(1))[0]:.1f} s")
    print(
        f"{'':14}{'first, 100':>12}{'first, 5,000':>14}{'later':>8}{'eager':>8}{'difference':>12}"
    )
    for name, function in CASES.items():
        compiled, given = jit(function), arguments(5000)
        short, (first, found) = _cost(compiled, *arguments(100))[0], _cost(compiled, *given)
        later, (eager, expected) = _cost(compiled, *given)[0], _cost(function, *given)
        gap = np.max(np.abs(found - expected) / np.abs(expected).max())
        print(f"{name:14}{short:12.1f}{first:14.1f}{later:8.2f}{eager:8.2f}{gap:12.0e}", flush=True)


def beside_jax() -> None:
    """The two examples, beside the same arithmetic on `jax.numpy` and `lax.while_loop`."""
    import jax
    import jax.numpy as jnp

    def natively(module: Any, name: str) -> Function:
        names = {"array_namespace": lambda *_: jnp, "portable": lambda f: f}
        names["while_loop"] = jax.lax.while_loop
        with open(module.__file__) as file:
            lines = [line for line in file if not line.startswith("from arrayshim")]
        exec("".join(lines), scope := {**names, "Array": Any})
        return jax.jit(scope[name])

    points, masses = np.random.default_rng(0).random((2, 500, 2)), jnp.full(500, 1 / 500)
    cost = jnp.asarray(((points[0, :, None] - points[1]) ** 2).sum(-1))
    for module, name, args in (
        (adaptive_ode, "solve", (jnp.asarray([2.0, 0.0]), 200.0)),
        (sinkhorn, "plan", (masses, masses, cost)),
    ):
        ways = {"arrayshim": jit(getattr(module, name)), "jax": natively(module, name)}
        calls = {
            k: ("f(*args).block_until_ready()", {"f": f, "args": args}) for k, f in ways.items()
        }
        print(f"{module.__name__}: {1 / compare(calls, 2)['jax']:.2f} times JAX's own")


if __name__ == "__main__":
    table(importlib.import_module(f"arrayshim.{sys.argv[1]}"))
    if sys.argv[1] == "jax":
        beside_jax()
