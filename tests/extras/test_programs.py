"""The programs in `examples/programs` give the same, and the right, results on every backend."""

import re

import numpy as np
import pytest

from arrayshim import array_namespace, random
from arrayshim.transforms import jit
from examples.programs import (
    adaptive_ode,
    conjugate_gradients,
    hamiltonian,
    k_means,
    kalman,
    ode_fit,
    sinkhorn,
)
from tests.harness import ROOT
from tests.harness.derivatives import differentiating

pytestmark = pytest.mark.usefixtures("without_inductor")
RNG = np.random.default_rng(0)
ROOTS, TARGET = RNG.normal(size=(8, 8)), RNG.normal(size=8)
CENTRES = np.array([[-4.0, 0], [0, 4], [4, 0]])
POINTS = (CENTRES + RNG.normal(size=(20, 3, 2)) / 2).reshape(-1, 2)
MEASURED = np.arange(4.0)[:, None] + RNG.normal(size=(4, 1))
SPREADS = np.array([1.0, 0.5])


@pytest.fixture
def run(backend, long):
    """Compiled, except where that takes seconds."""

    def function(program, *arrays, **options):
        is_quick = long or backend.library != "mlx"
        found = (jit(program) if is_quick else program)(*arrays, **options)
        return (
            [backend.to_numpy(x) for x in found]
            if isinstance(found, tuple)
            else backend.to_numpy(found)
        )

    return function


def test_no_program_names_a_backend():
    texts = [path.read_text() for path in (ROOT / "examples" / "programs").glob("*.py")]
    assert len(texts) == 8
    assert not re.search("(?i)numpy|torch|jax|tensorflow|mlx|dask|cupy|onnx", "".join(texts))


@pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx")
def test_adaptive_ode(backend, run):
    from scipy.integrate import solve_ivp

    right = solve_ivp(lambda _, y: adaptive_ode.van_der_pol(y), (0, 2), [2.0, 0], rtol=1e-9).y
    found = run(adaptive_ode.solve, backend.array(np.array([2.0, 0])), 2.0)
    np.testing.assert_allclose(found, right[:, -1], atol=1e-3)


@pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx")
def test_sinkhorn(backend, run):
    a, b, cost = np.full(8, 1 / 8), np.arange(1, 9) / 36, ROOTS**2
    found = run(sinkhorn.plan, *map(backend.array, (a, b, cost)), blur=0.5)
    np.testing.assert_allclose([found.sum(1), found.sum(0)], [a, b], atol=1e-5)
    logarithm = np.log(found) + cost / 0.5  # which is a row's term plus a column's
    np.testing.assert_allclose(np.diff(np.diff(logarithm, axis=0)), 0, atol=1e-9)


def test_conjugate_gradients(backend, run):
    a = ROOTS @ ROOTS.T + 30 * np.eye(8)
    x, steps = run(conjugate_gradients.solve, backend.array(a), backend.array(TARGET), max_steps=8)
    np.testing.assert_allclose(x, np.linalg.solve(a, TARGET), atol=1e-6)
    assert steps == conjugate_gradients.solve(a, TARGET)[1] < 8


def test_k_means(backend, run, long):
    if backend.slow_at_size and not long:
        pytest.skip("each draw takes a second")
    options = {"k": 3, "starts": 3, "steps": 3}
    centres, cost = run(
        k_means.cluster, random.key(1, xp=backend.xp), backend.array(POINTS), **options
    )
    on_numpy = k_means.cluster(random.key(1, xp=np), POINTS, **options)
    ordered = [x[np.argsort(x[:, 0])] for x in (centres, on_numpy[0])]  # two starts may tie
    np.testing.assert_allclose([*ordered[0].flat, cost], [*ordered[1].flat, on_numpy[1]])
    np.testing.assert_allclose(ordered[0], CENTRES, atol=0.3)


def _chain_by_hand(key, count, leaps=5, stride=0.3):
    first, second = random.split(key)
    draws = (
        random.normal(first, (count, 2), dtype=np.float64),
        random.uniform(second, count, dtype=np.float64),
    )
    position = np.zeros(2)
    for push, chance in zip(*draws, strict=True):
        x, p = position, push
        for _ in range(leaps):
            x = x + stride / 2 * p
            p = p - stride * x / SPREADS**2
            x = x + stride / 2 * p
        gain = push @ push - p @ p + np.sum((position**2 - x**2) / SPREADS**2)
        position = x if np.log(chance) < gain / 2 else position
        yield position


@differentiating
def test_hamiltonian_monte_carlo(backend, run):
    spreads = backend.array(SPREADS)

    def chain(key, start):
        return hamiltonian.sample(
            key, lambda x: -array_namespace(x).sum((x / spreads) ** 2) / 2, start, 4
        )

    right = np.array(list(_chain_by_hand(random.key(2, xp=np), 2000)))
    np.testing.assert_allclose(
        run(chain, random.key(2, xp=backend.xp), backend.array(np.zeros(2))), right[:4]
    )
    np.testing.assert_allclose(right.std(axis=0), SPREADS, rtol=0.15)


@differentiating
def test_an_ode_is_fitted(backend, long):
    if backend.library == "dask":
        pytest.skip("every step of the whole fit would stay in one graph")
    if backend.library == "mlx" and not long:
        pytest.skip("its compiler builds kernels for seconds")
    truth = {"stiffness": np.asarray(1.5), "damping": np.asarray(0.4)}
    guess = {"stiffness": backend.array(np.asarray(1.0)), "damping": backend.array(np.asarray(0.8))}
    found = ode_fit.fit(guess, backend.array(ode_fit.simulate(truth, 8)), steps=200)
    assert {name: backend.to_numpy(x).item() for name, x in found.items()} == pytest.approx(
        {"stiffness": 1.5, "damping": 0.4}, abs=1e-3
    )


def test_kalman_filter(backend, run):
    """With no noise in the motion, the last belief is that of a Bayesian line fit."""
    parts = np.array([[1.0, 1], [0, 1]]), np.zeros((2, 2)), np.array([[1.0, 0]]), np.eye(1)
    model, prior = (
        kalman.Model(*map(backend.array, parts)),
        kalman.Belief(*map(backend.array, (np.zeros(2), np.eye(2)))),
    )
    means, covariances = run(kalman.track, model, prior, backend.array(MEASURED))
    design, onwards = np.stack([np.ones(4), np.arange(1.0, 5)], 1), np.array([[1, 4], [0, 1]])
    spread = np.linalg.inv(np.eye(2) + design.T @ design)
    np.testing.assert_allclose(means[-1], onwards @ spread @ design.T @ MEASURED[:, 0])
    np.testing.assert_allclose(covariances[-1], onwards @ spread @ onwards.T)
