"""Trace a function at one size, to run it at another.

A tracer takes a function of native arrays that returns a list of them, and example arguments. It
returns a function that is meant to take arrays of any size.
"""

import functools
import importlib
import tempfile

import numpy as np

from arrayshim import unwrap

from .backends.torch import require_dynamo
from .checks import describe
from .verdicts import evaluate, read_all


def torch_export(function, examples):
    import torch

    class Module(torch.nn.Module):
        def forward(self, arrays):
            return function(*arrays)

    shapes = [
        {a: torch.export.Dim.DYNAMIC for a, n in enumerate(x.shape) if n > 1} for x in examples
    ]
    module = torch.export.export(
        Module(), (examples,), dynamic_shapes=(shapes,), strict=False
    ).module()
    return lambda *arrays: module(list(arrays))


def torch_compile(function, examples):
    import torch

    require_dynamo()
    torch.compiler.reset()  # the sweeps' closures share one code object, and so one cache
    compiled = torch.compile(function, dynamic=True, fullgraph=True, backend="eager")
    compiled(*examples)
    return compiled


def jax_export(function, examples):
    """Equal sizes among the examples share a symbol."""
    import jax

    sizes = sorted({n for x in examples for n in x.shape if n > 1})
    names = [f"n{n}" for n in sizes]
    # JAX cannot order symbols, or compare them with a constant, unless it is told how.
    constraints = [f"{b} >= {a} + 1" for a, b in zip(["2", *names], names, strict=False)]
    symbols = jax.export.symbolic_shape(", ".join(names), constraints=constraints) if names else ()
    symbol_of = dict(zip(sizes, symbols, strict=True))
    specs = [
        jax.ShapeDtypeStruct([symbol_of.get(n, n) for n in x.shape], x.dtype) for x in examples
    ]
    return jax.export.export(jax.jit(function))(*specs).call


def mlx_compile(function, examples):
    import mlx.core as mx

    compiled = mx.compile(lambda *arrays: function(*arrays), shapeless=True)
    mx.eval(compiled(*examples))
    return compiled


def mlx_export(function, examples):
    """It traces as `mx.compile` does, but runs no C++ compiler for each fused kernel."""
    import mlx.core as mx

    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/traced.mlxfn"
        mx.export_function(path, lambda *arrays: function(*arrays), *examples, shapeless=True)
        return mx.import_function(path)


def tensorflow_function(function, examples):
    import tensorflow as tf

    specs = [tf.TensorSpec([None] * len(x.shape), x.dtype) for x in examples]
    return tf.function(function, input_signature=specs, autograph=False)


TRACERS = {
    "jax": [jax_export],
    "mlx": [mlx_export, mlx_compile],
    "tensorflow": [tensorflow_function],
    "torch": [torch_export, torch_compile],
}


def is_the_tracers_limit(backend, error, attempt):
    """Whether `attempt(module)` meets this very refusal with the bare library for a namespace."""
    try:
        attempt(importlib.import_module({"jax": "jax.numpy"}.get(backend.library, backend.library)))
    except Exception as own:
        return isinstance(error, type(own)) and str(own)[:20] in str(error)  # we may restate it
    return False


def symbolic_size_verdicts(backend, tracer, texts, xp, enter=unwrap):
    """Check expressions in a matrix `x` and its number of rows `n`, traced at 5 and run at 8."""
    first, second = (np.arange(n * 4, dtype="float32").reshape(n, 4) for n in (5, 8))

    def attempt(text, xp, enter=unwrap):
        expression = eval(f"lambda xp, x, n: {text}")

        def function(x):
            return [unwrap(expression(xp, enter(x), enter(x).shape[0]))]

        return read_all(backend, tracer(function, [backend.array(first)])(backend.array(second)))

    for text in texts:
        try:
            (got,) = attempt(text, xp, enter)
        except Exception as error:
            is_limit = is_the_tracers_limit(backend, error, functools.partial(attempt, text))
            yield None if is_limit else f"{text} {describe(error)}"
            continue
        right = evaluate(text, xp=np, x=second, n=len(second))
        is_right = got.shape == right.shape and np.allclose(got, right)
        yield None if is_right else f"{text} gave {got.tolist()}, not {right.tolist()}"[:250]


def with_unknown_sizes(text, arrays, enter, leave, **names):
    """Evaluate text under `tf.function`, which knows only the ranks of the named arrays."""
    used = {name: x for name, x in arrays.items() if name in text}

    def function(*tensors):
        return leave(evaluate(text, **dict(zip(used, map(enter, tensors), strict=True)), **names))

    return tensorflow_function(function, list(used.values()))(*used.values())
