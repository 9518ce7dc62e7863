"""Gradients on NumPy, beside eager PyTorch's, HIPS autograd's and a loop."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from arrayshim.transforms import grad, vmap

from .timing import Row, row

Loss = Callable[..., Any]


def _logistic(xp: Any) -> Loss:
    return lambda w, x, y: xp.mean(xp.log1p(xp.exp(-y * (x @ w[0] + w[1]))))


def _perceptron(xp: Any) -> Loss:
    def loss(w: list[Any], x: Any, y: Any) -> Any:
        hidden = xp.tanh(xp.tanh(x @ w[0] + w[1]) @ w[2] + w[3])
        return xp.mean((hidden @ w[4] - y) ** 2)

    return loss


def gradients(backend: str, seconds: float) -> Iterator[Row]:
    """Gradients on NumPy, against each other way"""
    if backend != "numpy":
        return
    import autograd.numpy
    import torch

    import arrayshim.numpy as xp

    rng = np.random.default_rng(0)
    for model, rows, n in [
        *[(_logistic, 32, 8), (_logistic, 100_000, 100)],
        *[(_perceptron, 32, 16), (_perceptron, 1024, 512)],
    ]:
        shapes = [(n,), ()] if model is _logistic else [(n, n), (n,), (n, n), (n,), (n,)]
        w = [np.asarray(rng.normal(size=shape) / n) for shape in shapes]
        x, y = rng.normal(size=(rows, n)), rng.choice([-1.0, 1.0], rows)
        names = {"w": w, "x": x, "y": y, "f": grad(model(xp))}
        tensors = {"x": torch.asarray(x), "y": torch.asarray(y), "f": model(torch), "torch": torch}
        tensors["w"] = [torch.tensor(one, requires_grad=True) for one in w]
        others = {
            "PyTorch": ("torch.autograd.grad(f(w, x, y), w)", tensors),
            "autograd": ("f(w, x, y)", {**names, "f": autograd.grad(model(autograd.numpy))}),
        }
        for other, bare in others.items():
            what = f"{model.__name__[1:]} {rows} x {n}, {other}"
            yield row(backend, what, {"arrayshim": ("f(w, x, y)", names), "bare": bare}, seconds)
    names = {"w": [rng.normal(size=8), np.zeros(())], "f": grad(_logistic(xp))}
    names |= {"x": rng.normal(size=(256, 8)), "y": np.ones(256), "vmap": vmap}
    contenders = {
        "arrayshim": ("vmap(f, in_axes=(None, 0, 0))(w, x, y)", names),
        "bare": ("[f(w, *pair) for pair in zip(x, y)]", names),
    }
    yield row(backend, "256 gradients by vmap, a loop", contenders, seconds)
