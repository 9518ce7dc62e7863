"""Derivatives by a backend's own differentiation, and by finite differences to judge them.

Each is taken in a real parameter `t`, along the line `start + t * direction`, so that no backend's
convention for complex gradients plays a part.
"""

import functools
import importlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

import arrayshim
from arrayshim import unwrap

from .checks import describe, outputs
from .verdicts import evaluate, results_or_errors

differentiating = pytest.mark.library("cupy", "dask", "jax", "mlx", "numpy", "tensorflow", "torch")
compiling = pytest.mark.library("jax", "mlx", "tensorflow", "torch")
DTYPES = [
    "float32",
    "complex64",
    pytest.param("float64", marks=pytest.mark.long),
    pytest.param("complex128", marks=pytest.mark.long),
]


def _torch_grad(function):
    import torch

    def gradient(ts):
        ts = [t if t.requires_grad else t.clone().requires_grad_() for t in ts]
        loss = function(ts)
        if not loss.requires_grad:
            return [torch.zeros_like(t) for t in ts]
        return torch.autograd.grad(loss, ts, create_graph=True, materialize_grads=True)

    return gradient


def _tensorflow_grad(function):
    import tensorflow as tf

    def gradient(ts):
        with tf.GradientTape() as tape:
            tape.watch(ts)
            loss = function(ts)
        return list(map(tf.convert_to_tensor, tape.gradient(loss, ts, None, "zero")))

    return gradient


def grad(backend, function):
    """The gradient of a real scalar function of a list of real arrays. It can be nested."""
    if own := {"torch": _torch_grad, "tensorflow": _tensorflow_grad}.get(backend.library):
        return own(function)
    module = {"jax": "jax", "mlx": "mlx.core"}.get(backend.library, "arrayshim.transforms")
    return importlib.import_module(module).grad(function)


def slope(backend, function, at):
    """The gradient of the sum of `function(x)`, at float32 values."""
    x = backend.array(np.asarray(at, "float32"))
    return backend.to_numpy(grad(backend, lambda xs: backend.xp.sum(function(*xs)))([x])[0])


def finite_differences(function, steps, order, noise):
    """A derivative of `function(t)` at 0, and a bound on its error, element by element.

    The steps rise. Small ones are spoilt by the function's `noise` and large ones by curvature or
    a kink, so the answer is the tightest estimate before the first that contradicts the others.
    """
    middle = function(0 * steps[0])

    def estimate(h):
        up, down = function(h), function(-h)
        return (up - down) / (2 * h) if order == 1 else (up - 2 * middle + down) / h**2

    best, bound, consistent = 0 * middle, np.inf, True
    for h in steps:
        value = estimate(h / 2)
        error = 2 * np.abs(value - estimate(h)) + 16 * noise / (h / 2) ** order
        consistent = consistent & (np.abs(value - best) <= error + bound)
        better = consistent & (error < bound)
        best, bound = np.where(better, value, best), np.where(better, error, bound)
    return best, bound


class Line(NamedTuple):
    """A call whose arguments move along a line, and what its loss's derivatives should be."""

    label: str
    run: Callable  # (xp, **inputs) -> arrays
    inputs: dict
    directions: dict  # for the inputs that move
    weights: list  # the loss is the sum of real(weight * output)
    t: np.ndarray  # zeros: one, or one for each point of an elementwise function
    expected: dict  # order -> (derivative, tolerance), which is infinite where nothing is asked


def _loss(backend, line, t):
    xp, given = backend.xp, {}
    for name, value in line.inputs.items():
        if isinstance(value, np.ndarray):
            value = backend.array(value)
        given[name] = getattr(xp, value.name) if isinstance(value, np.dtype) else value
    for name, direction in line.directions.items():
        given[name] = given[name] + xp.astype(t, given[name].dtype) * backend.array(direction)
    pairs = zip(line.weights, outputs(line.run(xp, **given)), strict=True)
    return sum(xp.sum(xp.real(xp.multiply(backend.array(w), y))) for w, y in pairs)


def _derivatives(backend, order, lines):
    def loss(ts):
        return sum(_loss(backend, line, t) for line, t in zip(lines, ts, strict=True))

    function = first = grad(backend, loss)
    if order == 2:
        function = grad(backend, lambda ts: sum(map(backend.xp.sum, first(ts))))
    if backend.batching_transform:
        function = backend.transforms[backend.batching_transform](function)
    return list(map(backend.to_numpy, function([backend.array(line.t) for line in lines])))


def _verdict(line, order, got):
    label = f"{line.label} derivative {order}"
    if isinstance(got, Exception):
        return f"{label} {describe(got)}"
    right, tolerance = line.expected[order]
    wrong = np.isfinite(tolerance) & ~(np.abs(got - right) <= tolerance)
    if not line.t.ndim:
        return f"{label} is {got:.7g}, not {right:.7g}" if wrong else None
    places = [
        f"{got[i]:.5g}, not {right[i]:.5g}, at {', '.join(str(x[i]) for x in line.inputs.values())}"
        for i in np.flatnonzero(wrong)
    ]
    shown = "; ".join(places[:: -(-len(places) // 3) or 1])
    return f"{label} is {shown} ({len(places)} points)" if places else None


def derivative_verdicts(backend, lines, order):
    lines = [line for line in lines if np.isfinite(line.expected[order][1]).any()]
    run = functools.partial(_derivatives, backend, order)
    batches = [lines] if backend.batching_transform else [[line] for line in lines]
    found = [got for batch in batches for got in results_or_errors(run, batch)]
    return [_verdict(line, order, got) for line, got in zip(lines, found, strict=True)]


def conversion_verdicts(backend, texts, **names):
    """Check expressions in a 0-d `x`, each of which gives `x` again after converting it.

    While a gradient is recorded, each has to keep it, raise, or warn. Otherwise none may warn.
    """

    def square(text, x):
        return x * unwrap(evaluate(text, x=x, xp=backend.xp, **names))

    for text in texts:
        function = functools.partial(square, text)
        try:
            backend.to_numpy(function(backend.array(np.asarray(3, "float32"))))
        except arrayshim.GradientWarning:
            yield f"{text} was refused although nothing was being recorded"
            continue
        except Exception:  # this backend has no such conversion
            continue
        try:
            found = slope(backend, function, 3)
            yield None if np.isclose(found, 6) else f"{text} gave the gradient {found}, not 6"
        except arrayshim.GradientWarning as error:
            yield None if "stop_gradient" in str(error) else f"{text} names no way round"
        except Exception as error:  # as loud, but in the backend's words
            is_wrapped = "wrap(x)" in text and not text.startswith(("wrapped(", "narrow("))
            yield f"{text} raised {error!r:.100}" if is_wrapped else None
