"""Reductions across chunks: long, near the ends of the range, and with masks."""

import numpy as np
import pytest

import arrayshim.numpy as eager
from tests.backends.test_dask import hidden
from tests.harness.backends.dask import chunked

pytestmark = pytest.mark.library("dask")


def run(call, xp, x):
    return eval(f"xp.{call}", {"xp": xp, "x": x})


@pytest.mark.parametrize("unknown", [(), (0,)])
@pytest.mark.parametrize(
    "call",
    [
        *["sum(x, axis=0)", "mean(x, axis=0)", "cumulative_sum(x, axis=0)", "matmul(x.T, x)"],
        *["vecdot(x, x, axis=-2)", "linalg.vector_norm(x, axis=0)", "std(x, axis=0)"],
    ],
)
def test_long_chunks_do_not_drift(backend, xp, call, unknown):
    x = np.tile(np.float32([[0.1, 0.7], [0.1, 0.7], [0.3, 0.1]]), (200_000, 1))
    got = run(call, xp, hidden(x, ((250_000, 0, 350_000), (2,)), unknown))
    np.testing.assert_allclose(backend.to_numpy(got), run(call, eager, x.astype(float)), rtol=1e-4)


@pytest.mark.parametrize("power", [-1000, -600, 600, 1015])
@pytest.mark.parametrize("call", ["std(x)", "std(x, axis=1)", "linalg.vector_norm(x, ord=-2)"])
def test_squares_stay_in_range(backend, xp, call, power):
    x = np.random.default_rng(0).random((2, 600)) + 1
    x[:, :20] = 1.5  # a chunk without any spread
    got = backend.to_numpy(run(call, xp, chunked(np.ldexp(x, power), (1, 20))))
    np.testing.assert_allclose(np.ldexp(got, -power), run(call, np, x), rtol=1e-13)


def test_a_constant_has_no_spread(backend, xp):
    assert backend.to_numpy(xp.std(chunked(np.full(7, 3.0), 3))) == 0


@pytest.mark.parametrize(
    "name", ["sum", "prod", "mean", "std", "var", "max", "min", "argmax", "argmin", "any", "all"]
)
@pytest.mark.parametrize("axis", [None, 1])
@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_reductions_leave_out_what_a_mask_hides(xp, name, axis, dtype):
    import dask.array as da

    x = np.ma.array([[2, 90, 3, 0], [0, -90, 0, 0]], dtype, mask=[[0, 1, 0, 1], [0, 1, 0, 0]])
    got = getattr(xp, name)(da.from_array(x, chunks=(1, 3)), axis=axis)
    assert got.dtype == getattr(eager, name)(x.data, axis=axis).dtype
    np.testing.assert_allclose(got.compute(), getattr(np, name)(x, axis=axis), rtol=1e-6)


def test_assignment_keeps_a_mask():
    import dask.array as da

    from arrayshim import wrap

    x = da.from_array(np.ma.masked_greater([1.0, 2.0, 300.0], 100), chunks=2)
    wrap(x)[da.from_array(np.asarray([0]))] = 5.0
    assert x.compute().tolist() == [5, 2, None]
