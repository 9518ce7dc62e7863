"""A look at values on the host may skip a mend. One odd element among many must still get it."""

import numpy as np
import pytest

import arrayshim.numpy
from arrayshim import extra
from arrayshim.transforms import jit

pytestmark = pytest.mark.library("mlx", "tensorflow", "torch")
SIZE = 30_011
ODDITIES = [1.5, np.nan, np.inf, -np.inf, 0.0, -0.0, 3e38, -1e-30]
CALLS = {
    "sign": lambda xp, x, y, i: xp.abs(xp.sign(x)) + 2 * xp.sign(x),
    "remainder": lambda xp, x, y, i: xp.remainder(x, y),
    "remainder by it": lambda xp, x, y, i: xp.remainder(y, x),
    "zero remainder": lambda xp, x, y, i: xp.remainder(y * -4, y),
    "vector_norm": lambda xp, x, y, i: xp.linalg.vector_norm(x),
    "tiny vector_norm": lambda xp, x, y, i: xp.linalg.vector_norm(y * 1e-22),
    "at.max": lambda xp, x, y, i: extra.at(y)[i].max(x),
    "at.min into it": lambda xp, x, y, i: extra.at(x)[i].min(y),
    "nanmax": lambda xp, x, y, i: extra.nanmax(xp.reshape(x, (-1, 1)), axis=1),
    "nanquantile": lambda xp, x, y, i: extra.nanquantile(x, (0.1, 0.5)),
    "top_k": lambda xp, x, y, i: extra.top_k(x, 7)[1],
    "take": lambda xp, x, y, i: xp.take(x, i),
}


def assert_same(got, right):
    np.testing.assert_allclose(got, right, rtol=2e-6)
    assert np.array_equal(np.signbit(got[right == 0]), np.signbit(right[right == 0]))


@pytest.mark.parametrize("name", CALLS)
def test_one_odd_number(backend, name):
    rng = np.random.default_rng(0)
    x, y = (rng.integers(1, 500, (2, SIZE)) * rng.choice([-1, 1], (2, SIZE)) / 1024).astype("f")
    i = rng.integers(-SIZE, SIZE, SIZE)
    for place, oddity in zip([-1, 777] * 4, ODDITIES, strict=True):
        (odd := x.copy())[place] = oddity
        got = CALLS[name](backend.xp, *map(backend.array, (odd, y, i)))
        assert_same(backend.to_numpy(got), np.asarray(CALLS[name](arrayshim.numpy, odd, y, i)))


@pytest.mark.parametrize("name", ["expm1", "log1p", "tan", "tanh"])
def test_one_odd_complex_number(backend, name):
    for oddity in (0.5 + 2j, complex(np.inf, 0), complex(-0.0, 0), complex(np.nan, 0)):
        z = np.array([0.3 - 1j, oddity, -0.7 + 0.4j], "complex64")
        got = backend.to_numpy(getattr(backend.xp, name)(backend.array(z)))
        right = getattr(arrayshim.numpy, name)(z)
        np.testing.assert_allclose(got.view("f"), right.view("f"), rtol=1e-5)


@pytest.mark.library("torch")
@pytest.mark.filterwarnings("ignore")
def test_a_trace_of_ordinary_values_keeps_the_mend(backend):
    import torch

    traced = torch.jit.trace(lambda x: backend.xp.sign(x), torch.ones(SIZE))
    assert traced(torch.full((SIZE,), np.nan)).isnan().all()


@pytest.mark.parametrize("name", ["at.max", "nanmax", "nanquantile", "remainder", "top_k"])
@pytest.mark.usefixtures("without_inductor")
def test_an_array_that_a_compiled_function_has_captured(backend, name):
    x, i = np.linspace(-1, 1, SIZE, dtype="float32"), np.arange(SIZE) // 2
    captured = backend.array(x)
    got = jit(lambda y, i: CALLS[name](backend.xp, captured, y, i))(*map(backend.array, (x + 2, i)))
    assert_same(backend.to_numpy(got), CALLS[name](arrayshim.numpy, x, x + 2, i))
