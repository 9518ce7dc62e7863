"""Each transform around each other and each kind of loop, against plain Python."""

import types

import numpy as np
import pytest

from arrayshim import GradientWarning, array_namespace, to_numpy, transforms, unwrap, wrap
from tests.harness.checks import describe
from tests.harness.verdicts import assert_all_hold

pytestmark = pytest.mark.usefixtures("without_inductor")

# The last row takes no trip, and would give NaN in the branch or the trip that it does not take.
POINTS = np.array([[0.7, 1.3, 0.4], [2.1, 0.6, 1.1], [-0.5, 9.0, -2.0]])


def straight(t, w):
    xp = array_namespace(w)
    return xp.sum(xp.sin(w) * w)


def branching(t, w):
    xp = array_namespace(w)
    return t.cond(
        xp.min(w) > 0, lambda x: xp.sum(xp.sqrt(x) * xp.sqrt(w)), lambda x: xp.sum(x * w), w * w * w
    )


def looping(t, w):
    xp = array_namespace(w)

    def body(state):
        return {"trips": state["trips"] + 1, "x": state["x"] + xp.sqrt(state["x"]) * xp.sqrt(w)}

    end = t.while_loop(lambda s: xp.sum(s["x"]) < 6, body, {"x": w, "trips": 0}, max_steps=3)
    return xp.sum(end["x"] ** 2) * (xp.astype(xp.asarray(end["trips"]), w.dtype) + 1)


def looping_towards_nan(t, w):
    """One trip more would take the root of a negative number."""
    xp = array_namespace(w)
    return t.while_loop(lambda x: x > 0, lambda x: xp.sqrt(x) * w[1] - 1.3, w[0], max_steps=3)


def scanning(t, w):
    xp = array_namespace(w)
    end, (ys, _) = t.scan(lambda c, x: (xp.tanh(c * x + w), (xp.sum(c) * x, None)), w, w * w)
    return xp.sum(end) + xp.sum(ys * w)


def all_in_one(t, w):
    def step(total, x):
        grown = t.while_loop(lambda y: y < 1, lambda y: y + branching(t, w * x), x, max_steps=2)
        return total + grown, None

    return t.scan(step, w[0], w[:2])[0]


def _while_loop(test, body, state, max_steps):
    for _ in range(max_steps):
        state = body(state) if test(state) else state
    return state


def _scan(f, state, xs):
    ys = []
    for x in xs:
        state, y = f(state, x)
        ys.append(y)
    return state, ys[0] and (np.array([y[0] for y in ys]), None)


def _grad(f):
    def gradient(w):
        steps = np.eye(w.size).reshape(-1, *w.shape) * 1e-4
        return np.reshape([(f(w + h) - f(w - h)) / 2e-4 for h in steps], w.shape)

    return gradient


PLAIN = types.SimpleNamespace(
    cond=lambda pred, yes, no, *xs: yes(*xs) if pred else no(*xs),
    while_loop=_while_loop,
    scan=_scan,
    jit=lambda f: f,
    grad=_grad,
    vmap=lambda f: lambda ws: np.array([f(w) for w in ws]),
)
PROGRAMS = [straight, branching, looping, looping_towards_nan, scanning, all_in_one]
NESTINGS = [
    *("", "jit", "grad", "vmap", "jit grad", "grad jit", "vmap grad", "grad vmap", "jit vmap"),
    *("vmap jit", "grad grad", "jit jit", "vmap vmap", "jit vmap grad", "vmap grad jit"),
    "grad vmap jit",
]


def nested(t, program, nesting):
    def total(f):
        return lambda w: array_namespace(w).sum(f(w))

    def function(w):
        return program(t, w)

    for name in reversed(nesting.split()):
        function = getattr(t, name)(total(function) if name == "grad" else function)
    return function


def _verdict(backend, program, nesting, is_wrapped):
    label, depth = f"{nesting} {program.__name__}", nesting.count("vmap")
    function = nested(transforms, program, nesting)
    for w in ([POINTS[0], POINTS[2]], [POINTS], [np.stack([POINTS, POINTS[::-1]])])[depth]:
        try:
            given = backend.array(w)
            got = backend.to_numpy(unwrap(function(wrap(given) if is_wrapped else given)))
        except Exception as error:
            return f"{label} {describe(error)}"
        right = nested(PLAIN, program, nesting)(w)
        if got.shape != np.shape(right) or not np.allclose(got, right, 1e-4, 1e-5):
            return f"{label} gave {got.tolist()}, not {np.asarray(right).tolist()}"
    return None


@pytest.mark.parametrize("program", PROGRAMS)
def test_nestings(backend, program, long):
    nestings = [n for n in NESTINGS if backend.gradient or "grad" not in n]
    if not long:
        if backend.library == "mlx":  # its compiler builds kernels for seconds
            nestings = [
                n for n in nestings if "jit" not in n or (program, n) == (straight, "jit grad")
            ]
        elif backend.library != "numpy":
            nestings = nestings[PROGRAMS.index(program) :: len(PROGRAMS)] or nestings[:1]
    assert_all_hold(_verdict(backend, program, n, len(n) % 2) for n in nestings)


@pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask")
def test_only_to_numpy_reads_values_under_grad(backend):
    def slope(read):
        weighted = transforms.grad(lambda x: x @ wrap(backend.array(read(2 * x).copy())))
        return to_numpy(weighted(wrap(backend.array(np.float32([1, 3]))))).tolist()

    assert slope(to_numpy) == [2, 6]
    with pytest.raises(GradientWarning):
        slope(np.asarray)
