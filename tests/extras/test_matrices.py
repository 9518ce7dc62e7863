"""`lstsq`, LU, `expm` and `matrix_function` on hard input, and the grids' edges."""

import itertools

import mpmath
import numpy as np
import pytest
from scipy import linalg, ndimage, signal

import arrayshim.numpy
from arrayshim import array_namespace, extra
from arrayshim._formulas.pivots import Pivots
from arrayshim.transforms import grad, hessian, vmap
from tests.harness.derivatives import differentiating

RNG = np.random.default_rng(0)
A, B = RNG.normal(size=(6, 6)), RNG.normal(size=(6, 2))
decomposing = pytest.mark.library("cupy", "dask", "jax", "mlx", "numpy", "tensorflow", "torch")


@decomposing
@pytest.mark.parametrize("scale", [1e-8, 1e6])
def test_least_squares_of_any_rank(run, scale):
    for a in (A[:, :3] @ A[:3, :4], A[:, :2], np.hstack([A, A]), A * 0, linalg.hilbert(6)):
        x, residuals, rank, values = run(extra.lstsq, a * scale, B)
        right = np.linalg.lstsq(a * scale, B)
        np.testing.assert_allclose(x, right[0], rtol=1e-7, atol=1e-12 / scale)
        np.testing.assert_allclose(residuals, ((a * scale @ x - B) ** 2).sum(axis=0), atol=1e-12)
        np.testing.assert_allclose(values, right[3], atol=1e-13 * scale)
        assert rank == right[2]


@pytest.mark.filterwarnings("ignore:Diagonal number")
def test_lu_is_scipys(run):
    singular = np.array([[0, 1, 2], [0, 3, 1], [0, 6, 2.0]])
    for a in (A, A[:3], singular, np.stack([A, A[::-1]])):
        right = linalg.lu_factor(a)
        lu, pivots = run(extra.lu_factor, a.astype("float32"))
        np.testing.assert_allclose(lu, right[0], atol=1e-5)
        np.testing.assert_array_equal(pivots, right[1], strict=True)


def test_a_singular_system_gives_nan(backend):
    a = backend.array(np.float32([[1, 2], [2, 4]]))
    assert np.isnan(backend.to_numpy(extra.lu_solve(extra.lu_factor(a), a))).all()


def test_swaps_and_orders_are_inverses():
    pivots = Pivots(arrayshim.numpy.__backend__)
    orders = np.array([*itertools.permutations(range(6))])
    take = arrayshim.numpy.take_along_axis
    swaps = pivots.swaps(orders, take)
    assert (swaps >= np.arange(6)).all()
    np.testing.assert_array_equal(pivots.order(swaps, 6), orders)
    np.testing.assert_array_equal(pivots.swaps(np.roll(np.arange(33), 1), take), 32)


def test_exponentials_at_every_scale(run):
    skew, stiff = A - A.T, np.diag([-1e6, -1, 0, 1, -50, 2.0])
    uneven = np.diag([1, -1, 0.5, 0, 2, 1.0]) + np.diag([1e6], 5)
    stack = np.stack([A * 1e-8, A, A * 20, skew * 1e3, -1e6 * np.eye(6), stiff, uneven, A * 0])
    with mpmath.workdps(40):
        right = np.array([mpmath.expm(mpmath.matrix(a)).tolist() for a in stack], float)
    error = abs(run(extra.expm, stack) - right).max(axis=(1, 2))
    assert (error <= 1e-10 * abs(right).max(axis=(1, 2))).all(), error


@differentiating
def test_a_matrix_function_has_its_gradient_where_values_repeat(backend):
    weights = (A + A.T)[:3, :3]

    def loss(a, rate):
        xp = array_namespace(a)
        return xp.sum(extra.matrix_function(a, lambda w: xp.exp(w * rate)) * backend.array(weights))

    for a in (np.eye(3), np.diag([1e-9, 2e-9, 1]), np.diag([2, 2 + 1e-7, -1]), weights):
        found = grad(loss, argnums=(0, 1))(backend.array(a), backend.array(np.float64(0.5)))
        right = linalg.expm_frechet(a / 2, weights)[1] / 2, (a @ linalg.expm(a / 2) * weights).sum()
        for one, other in zip(found, right, strict=True):
            np.testing.assert_allclose(backend.to_numpy(one), other, rtol=1e-7, atol=1e-9)


def test_the_second_derivative_of_a_matrix_function_is_right_or_nan():
    def through(function, start):
        return hessian(lambda t: function(start + t * (A + A.T))[0, 1])(np.zeros(()))

    def by_values(a):
        return extra.matrix_function(a, np.exp)

    np.testing.assert_allclose(through(by_values, A.T @ A), through(extra.expm, A.T @ A), rtol=1e-9)
    assert np.isnan(through(by_values, np.eye(6)))


def test_a_norm_beyond_reach_raises_where_it_cannot_be_read():
    np.testing.assert_array_equal(extra.expm(-1e20 * np.eye(2)), 0)
    with pytest.raises(ValueError, match="norm"):
        vmap(extra.expm)(-1e20 * np.eye(2)[None])


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolutions_of_any_rank(backend, mode, long):
    shapes = [((4, 5), (2, 3)), ((2, 3), (4, 4)), ((3, 4, 5), (2, 1, 4)), ((2, 7), (5, 2))]
    for pair in shapes[: 3 if mode == "valid" else 4][:: 1 if long or not backend.slow else 3]:
        x, taps = [RNG.normal(size=shape).astype("float32") for shape in pair]
        found = extra.convolve(backend.array(x), backend.array(taps), mode=mode)
        right = signal.convolve(x, taps, mode, "direct")
        np.testing.assert_allclose(backend.to_numpy(found), right, atol=1e-5, strict=True)


@pytest.mark.parametrize("order", [0, 1])
def test_resampling_at_the_edges(backend, order):
    steps = [-0.4, 0, 0.5, 1.5, 2, 2.4, 5]
    places = np.float32([*itertools.product(steps, steps, [0, 0.2])]).T
    x = A[:3, :, None].astype("float32")
    found = extra.map_coordinates(backend.array(x), backend.array(places), order=order)
    right = ndimage.map_coordinates(x, places, order=order)
    np.testing.assert_allclose(backend.to_numpy(found), right, atol=1e-6)


def test_mistakes():
    for kind, mistake in [
        (ValueError, lambda: extra.lstsq(A, B[:3])),
        (ValueError, lambda: extra.expm(B)),
        (ValueError, lambda: extra.lu_solve((A, np.arange(6) + 1), B)),
        (TypeError, lambda: extra.lu_solve(A, B)),
        (ValueError, lambda: extra.matrix_function(A, np.sum)),
        (ValueError, lambda: extra.diag(A[None])),
        (ValueError, lambda: extra.convolve(A, B[0])),
        (ValueError, lambda: extra.convolve(A[:2], B, mode="valid")),
        (ValueError, lambda: extra.map_coordinates(A, A, order=1)),
        (ValueError, lambda: extra.map_coordinates(A, A[:2], order=3)),
        (ValueError, lambda: extra.trapezoid(A, A[0, :3])),
        (TypeError, lambda: extra.put_along_axis(np.arange(3), np.arange(1), 0.5, axis=0)),
        (IndexError, lambda: extra.put_along_axis(A[0], np.array([6]), 0.5, axis=0)),
    ]:
        with pytest.raises(kind, match=r"\(\): "):
            mistake()


@pytest.mark.library("dask")
def test_a_materialized_loop_computes_each_step_once(backend):
    x, calls = backend.whole(A), []
    for _ in range(5):
        x = extra.materialize(x.map_blocks(lambda b: calls.append(1) or b + 1, meta=A[:0, :0]))
    assert backend.is_native(x)
    np.testing.assert_allclose(backend.to_numpy(x), A + 5)
    assert len(calls) == 5
