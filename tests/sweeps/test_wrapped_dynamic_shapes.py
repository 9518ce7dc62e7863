"""Wrapped arrays whose sizes are symbolic or unknown, and what `infer` says of such sizes."""

import contextlib
import functools

import numpy as np
import pytest

from arrayshim import AutoCastVariable, Spec, infer, narrow, to_numpy, unwrap, wrap, wrapped
from tests.harness import dynamic
from tests.harness.checks import describe
from tests.harness.refusals import operands
from tests.harness.verdicts import assert_all_hold, evaluate, refusal_verdict, value_verdict

engines = pytest.mark.library("jax", "tensorflow", "torch")

SYMBOLIC_SIZES = [
    *["x / n", "x[: n // 2, :]", "xp.ones(n)", "x[n - 1, :]", "n - x", "x < n", "x % n"],
    *["x ** (n // 4)", "x * (1 / n)", "x / x.size", "xp.astype(x, xp.int32) + n"],
    *["x[n // 2 :, :]", "x[1 : n - 1, :]", "x[:n:2, :]", "x[n - 1 :: -1, :]", "x[::-1, :]"],
    *["x[::-2, :]", "x[n - 2 : 0 : -1, :]"],
    *["x[1:, :] - x[:-1, :]", "x[-1, :]", "x[-2:, :]", "x[xp.arange(n) // 2, xp.arange(n) % 4]"],
    *["xp.reshape(x, (2, n, 2))", "xp.where(x > 5, x, n)", "xp.full((n, 2), n)", "x.T @ x / n"],
]


@pytest.mark.library("jax", "torch")
def test_symbolic_sizes_as_operands_and_keys(backend, xp, long):
    tracer, texts = dynamic.TRACERS[backend.library][0], SYMBOLIC_SIZES[: None if long else 4]
    assert_all_hold(dynamic.symbolic_size_verdicts(backend, tracer, texts, wrapped(xp), wrap))


@pytest.mark.library("jax", "torch")
def test_symbolic_sizes_in_a_narrow_namespace(backend, xp):
    texts = ["xp.divide(x, n)", "xp.ones(n)", "xp.arange(n)", "xp.full((n,), n)", "xp.asarray(n)"]
    tracer = dynamic.TRACERS[backend.library][0]
    assert_all_hold(dynamic.symbolic_size_verdicts(backend, tracer, texts, narrow(xp)))


@pytest.mark.long
@pytest.mark.library("torch")
def test_symbolic_sizes_under_dynamic_compile(backend, xp):
    # Dynamo traces neither operator here: see the known faults.
    texts = [text for text in SYMBOLIC_SIZES if "@" not in text and text != "x < n"]
    tracer = dynamic.torch_compile
    assert_all_hold(dynamic.symbolic_size_verdicts(backend, tracer, texts, wrapped(xp), wrap))


@pytest.mark.library("tensorflow")
def test_indexing_mistakes_raise_when_sizes_are_unknown(backend):
    def computation(text):
        arrays = operands(backend.array)
        return functools.partial(dynamic.with_unknown_sizes, text, arrays, wrap, unwrap)

    texts = [
        *["three[two > 0]", "two[mask]", "three[one > 0]", "wide[tall > 0]", "wide[mask]"],
        *["three[two > 0] = 0; three", "three[one > 0] = 0; three", "one[mask] = 0; one"],
        *["wide[column > 0] = 0; wide", "three[mask] = three; three", "three[:] = two; three"],
        *["one[:] = two; one", "three[pair] = three; three", "wide[0, :] = two; wide"],
        *["one += two; one", "column *= wide; column", "three += two; three", "three @ one"],
        *["two[2]", "two[-3]", "two[2] = 0; two", "wide[0, 3]", "two[pair + 2]", "two[pair - 3]"],
        "tall @= wide; tall",
    ]
    kinds = pytest.importorskip("tensorflow").errors.InvalidArgumentError, IndexError, ValueError
    verdicts = [refusal_verdict(backend, text, computation(text), kinds) for text in texts]
    right = "three[mask] = two * 5; three"
    assert_all_hold([*verdicts, value_verdict(backend, right, computation(right), [5, 1, 5])])


# An expression in vectors of unknown size, and sizes at which it is defined.
TIED_SIZES = [
    ("xp.matmul(x[4:], y) * y", [(5, 1), (6, 2), (9, 5)]),
    ("xp.reshape(x, (-1, 28, 28))", [(784, 1), (1568, 1)]),
    ("xp.stack([x[::2], y])", [(1, 1), (4, 2), (9, 5)]),
    ("x[100:]", [(1, 1), (101, 1), (102, 1)]),
    ("xp.stack([x[37:], y])", [(38, 1), (40, 3)]),
    ("xp.stack([xp.concat([x, x, x]), y])", [(1, 3), (2, 6)]),
    ("xp.stack([xp.diff(x), y])", [(2, 1), (3, 2)]),
    ("xp.stack([xp.tile(x, (11,)), y[2:]])", [(1, 13), (2, 24)]),
    ("xp.reshape(x, (-1, 3, 5, 7))", [(105, 1), (210, 1)]),
    ("xp.reshape(x[1:], (-1, 13))", [(14, 1), (27, 1)]),
    ("xp.reshape(x, (y.shape[0], -1))", [(1, 1), (6, 2), (6, 3)]),
    ("xp.reshape(x, (224, 224, -1))", [(50176, 1), (100352, 1)]),
    ("x[10**6 :]", [(1, 1), (10**6 + 1, 1)]),
    ("x[::1_000_000]", [(1, 1), (10**6 + 1, 1)]),
    ("x[:200_000][150_000:]", [(1, 1), (150_001, 1)]),
    ("x[y.shape[0] :]", [(1, 1), (3, 1)]),
    ("x[50:60]", [(1, 1), (55, 1), (70, 1)]),
    ("xp.fft.rfft(x)", [(1, 1), (4, 1)]),
]


@engines
def test_infer_is_right_or_does_not_know(backend, xp, long):
    def verdict(text, sizes):
        shapes = {evaluate(text, xp=np, x=np.ones(m), y=np.ones(n)).shape for m, n in sizes}
        spec = Spec((None,), "float32")
        try:
            said = infer(lambda x, y: evaluate(text, xp=xp, x=x, y=y), spec, spec, xp=xp).shape
        except Exception as error:
            return f"infer of {text} {describe(error)}"
        fits = (n in (None, m) for shape in shapes for n, m in zip(said, shape, strict=True))
        return None if all(fits) else f"infer of {text} gave {said}, but it can be {sorted(shapes)}"

    assert_all_hold(verdict(*row) for row in TIED_SIZES[: None if long else 2])


@engines
@pytest.mark.parametrize("layer", [unwrap, wrapped])
def test_infer_changes_no_variable(backend, xp, layer):
    def verdict(holder, text):
        w = holder(backend.array(np.ones(2, "float32")))
        with contextlib.suppress(Exception):
            infer(lambda x: evaluate(f"{text}; x", w=w, x=x), Spec((2,), "float32"), xp=layer(xp))
        label = f"after infer of {text} on {holder.__name__}(...), it"
        return value_verdict(backend, label, lambda: to_numpy(w), [1, 1])

    updates = ["w += x", "w[0] = x[0]", "w[...] = x", "w *= 2", "w[0] = 5"]
    trials = [(holder, text) for holder in (wrap, AutoCastVariable) for text in updates]
    trials += [
        (AutoCastVariable, f"w.{name}(x)") for name in ("assign", "assign_add", "assign_sub")
    ]
    assert_all_hold(verdict(*trial) for trial in trials)
