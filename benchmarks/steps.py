"""`random` beside each backend's own generator, and a step of `transforms` beside a native one."""

from __future__ import annotations

import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import arrayshim
from arrayshim import array_namespace, random, transforms

from .backends import BACKENDS
from .timing import Row, row

Function = Callable[..., Any]
COUNT = 1_000_000
_GENERATORS = {
    "numpy": "rng.random(n, 'float32')",
    "torch": "bare.rand(n)",
    "cupy": "bare.random.default_rng(0).random(n, 'float32')",
    "jax": "own.uniform(key, (n,))",
    "tensorflow": "bare.random.stateless_uniform((n,), (0, 1))",
    "mlx": "bare.random.uniform(shape=(n,))",
    "dask": "bare.random.default_rng(0).random(n, dtype='float32')",
}
_COMPILING = ("torch", "jax", "tensorflow", "mlx")


def random_numbers(backend: str, seconds: float) -> Iterator[Row]:
    """1,000,000 uniform numbers"""
    modules = BACKENDS[backend]
    names = {
        "bare": importlib.import_module(modules.bare),
        "own": importlib.import_module("jax.random") if backend == "jax" else None,
        "rng": np.random.default_rng(0),
        "key": random.key(0, xp=importlib.import_module(modules.ours)),
        "n": COUNT,
        "uniform": random.uniform,
        "compiled": transforms.jit(random.uniform),
    }
    own = modules.wait.format(_GENERATORS[backend]), names
    for name in ("compiled", "uniform")[backend not in _COMPILING :]:
        ours = modules.wait.format(f"{name}(key, (n,))")
        if name == "compiled":
            start = time.perf_counter()
            eval(ours, names)
            yield Row(backend, "compiled, first call", time.perf_counter() - start, None, None)
        yield row(backend, name, {"arrayshim": (ours, names), "bare": own}, seconds)
    few = {**names, "n": 8}
    yield row(backend, "uniform, 8", {"arrayshim": (ours, few), "bare": (own[0], few)}, seconds)


def _step(tanh: Function, mean: Function, grad: Function) -> Function:
    """One step of descent for a network with two layers."""

    def loss(weights: dict[str, Any], x: Any, y: Any) -> Any:
        hidden = tanh(x @ weights["w1"] + weights["b1"])
        error = hidden @ weights["w2"] + weights["b2"] - y
        return mean(error * error)

    def step(weights: dict[str, Any], x: Any, y: Any) -> dict[str, Any]:
        slopes = grad(loss)(weights, x, y)
        return {name: weights[name] - 0.1 * slopes[name] for name in weights}

    return step


def _native_step(backend: str) -> Function:
    own = importlib.import_module("jax" if backend == "jax" else BACKENDS[backend].bare)
    if backend == "torch":
        return own.compile(_step(own.tanh, own.mean, own.func.grad), fullgraph=True, dynamic=False)
    if backend == "jax":
        return own.jit(_step(own.numpy.tanh, own.numpy.mean, own.grad))
    if backend == "mlx":
        return own.compile(_step(own.tanh, own.mean, own.grad))

    def grad(loss: Function) -> Function:
        def gradient(weights: Any, *data: Any) -> Any:
            with own.GradientTape() as tape:
                tape.watch(weights)
                value = loss(weights, *data)
            return tape.gradient(value, weights)

        return gradient

    return own.function(_step(own.tanh, own.reduce_mean, grad), autograph=False)


def compiled_steps(backend: str, seconds: float) -> Iterator[Row]:
    """A compiled training step"""
    if backend not in _COMPILING:
        return
    modules, rng = BACKENDS[backend], np.random.default_rng(0)
    xp = importlib.import_module(modules.ours)

    def drawn(*shape: int) -> Any:
        return arrayshim.move_to(
            rng.normal(0, 0.1, shape).astype("float32"), xp, device=modules.device
        )

    for batch, width in ((32, 64), (256, 256)):
        weights = {
            "w1": drawn(64, width),
            "b1": drawn(width),
            "w2": drawn(width, 10),
            "b2": drawn(10),
        }
        names = {
            "args": (weights, drawn(batch, 64), drawn(batch, 10)),
            "bare": importlib.import_module(modules.bare),
        }
        ours = _step(
            lambda x: array_namespace(x).tanh(x),
            lambda x: array_namespace(x).mean(x),
            transforms.grad,
        )
        text = modules.wait.format("step(*args)" if backend == "mlx" else "step(*args)['w1']")
        steps = {"arrayshim": transforms.jit(ours), "bare": _native_step(backend)}
        contenders = {name: (text, {**names, "step": step}) for name, step in steps.items()}
        yield row(backend, f"batch {batch}, width {width}", contenders, seconds)
