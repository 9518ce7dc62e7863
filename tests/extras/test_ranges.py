"""Integers stay exact, and nothing overflows or drifts on the way to a result that fits."""

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from arrayshim import extra, special, transforms

pytestmark = pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask", "cupy")
STARTS = [np.int32(1_700_000_000), np.int64(1_700_000_000 * 10**9), np.uint64(2**64 - 300)]


def f32(*numbers):
    return np.array(numbers, "float32")


def i32(*numbers):
    return np.array(numbers, "int32")


def after(start, *offsets):
    return np.array([int(start) + n for n in offsets], start.dtype)


@pytest.mark.parametrize("start", STARTS, ids=lambda x: x.dtype.name)
def test_interp_between_large_integers(run, start):
    def heights(x, knots, values):
        plain = extra.interp(x, knots, values, left=-1.0, right=-2.0)
        number = extra.interp(int(start) + 5, knots, values)
        return plain, number, extra.interp(x, knots, values, period=1000)

    arrays = after(start, -1, 0, 5, 12, 30, 31), after(start, 0, 10, 30), f32(0, 10, 50)
    plain, number, periodic = run(heights, *arrays)
    assert_allclose(plain, [-1, 0, 5, 14, 50, -2], 1e-6)
    assert_allclose(number, 5, 1e-6)
    assert_allclose(periodic[1:5], [0, 5, 14, 50], 1e-6)


def test_interp_of_floats_between_integers_and_back(run):
    knots, values = i32(2**30 - 10, 2**30 + 30), f32(0, 40)
    assert_allclose(run(extra.interp, f32(2**30), knots, values), [10])
    got = run(extra.interp, i32(2**30 - 1, 2**30 + 32), f32(2**30, 2**30 + 128), values)
    assert_allclose(got, [0, 10])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_interp_at_the_ends_of_the_range(run, dtype):
    big = np.finfo(dtype).max * 0.75
    for x, knots, values, right in [
        ([-inf, 0, 2.5, 9, inf], [-inf, 1, 4, inf], [7, 2, 8, 3], [7, 2, 5, 8, 3]),
        ([0, big / 2], [-big, big], [0, 4], [2, 3]),
        ([0.25, 0.5], [0, 1], [-big, big], [-big / 2, 0]),
        ([4 / big * 2**10], [0, 8 / big * 2**10], [0, big], [big / 2]),
    ]:
        got = run(extra.interp, *[np.array(one, dtype) for one in (x, knots, values)])
        assert_allclose(got, right, 1e-6)


@pytest.mark.parametrize("start", STARTS, ids=lambda x: x.dtype.name)
def test_histogram_of_large_integers(run, start):
    first = int(start)

    def counts(x, edges):
        listed = [first, first + 100, first + 200]
        ways = [{"bins": edges}, {"bins": listed}, {"bins": 2, "range": listed[::2]}, {"bins": 2}]
        return [extra.histogram(x, **way).counts for way in ways]

    got = run(counts, after(start, -1, 0, 99, 100, 200, 201), after(start, 0, 100, 200))
    assert [x.tolist() for x in got] == [[2, 2], [2, 2], [2, 2], [3, 3]]


def test_histogram_of_integers_between_floats(run):
    x = i32(*[2**30 + n for n in (-1, 0, 127, 128, 256, 257)])
    edges = f32(2**30, 2**30 + 128, 2**30 + 256)
    assert run(lambda *arrays: extra.histogram(*arrays).counts, x, edges).tolist() == [2, 2]


def test_histogram_with_many_bins(backend):
    x = np.linspace(0.1, 0.7, 1000)
    counts, edges = extra.histogram(backend.array(x), 10**5, range=(0.1, 0.7))
    right = np.histogram(x, 10**5, (0.1, 0.7))
    assert_array_equal(backend.to_numpy(edges), right[1])
    assert_array_equal(backend.to_numpy(counts), right[0])
    with pytest.raises(ValueError, match="fewer than"):
        extra.histogram(backend.array(x), 10**12, range=(0, 1))


@pytest.mark.parametrize("method", ["inverted_cdf", "averaged_inverted_cdf"])
def test_quantile_on_a_step(run, method):
    x, q = np.arange(10.0), np.arange(21) / 20
    got = run(lambda x, q: extra.quantile(x, q, method=method), x, q)
    assert_array_equal(got, np.quantile(x, q, method=method))


def test_weights_near_the_end_of_the_range(run):
    def results(x, weights):
        middle = extra.quantile(x, 0.5, method="inverted_cdf", weights=weights)
        return middle, extra.average(x, weights=weights)

    assert_allclose(run(results, f32(1, 2, 6), f32(3e38, 3e38, 3e38)), [2, 3], 1e-6)
    assert_allclose(run(results, f32(1e-20, 2e-20, 6e-20), f32(*[1e-30] * 3)), [2e-20, 3e-20], 1e-6)


@pytest.mark.parametrize(("dtype", "number"), [("int8", 300), ("uint32", -1)])
def test_pad_refuses_an_array_that_does_not_fit(backend, dtype, number):
    x = backend.array(np.ones(1, dtype))
    with pytest.raises(OverflowError, match="fit"):
        backend.to_numpy(extra.pad(x, 1, constant_values=backend.array(np.array(number))))
    fits = extra.pad(x, 1, constant_values=backend.array(np.array(7)))
    assert backend.to_numpy(fits).tolist() == [7, 1, 7]


@pytest.mark.parametrize("rows", [1000, 100_000])
def test_skewed_sums_do_not_drift(run, rows):
    ids = np.arange(600_000, dtype="int32") % 6
    ids[ids > 1], ids[::1000], ids[1::5000] = rows - 1, -1, 17
    x = np.full(len(ids), 0.1, "float32")
    got = run(lambda x, ids: extra.segment_sum(x, ids, num_segments=rows), x, ids)
    assert_allclose(got, np.bincount(ids[ids >= 0], x[ids >= 0]), 3e-5)


@pytest.mark.parametrize("rows", [3, 10_000])
def test_sums_that_overflow_on_the_way(run, rows):
    def sums(x, places, values):
        return extra.at(x)[places].add(values)

    x = np.resize(f32(3e38, 1e-30, 1), rows)
    got = run(sums, x, i32(0, 0, 0, 0, 2), f32(3e38, 3e38, -3e38, -2e38, inf))
    assert_allclose(got[:3], [inf, 1e-30, inf])
    got = run(sums, x, i32(0, 0, 0, 0, 2), f32(3e38, 3e38, -3e38, -3.3e38, 2))
    assert_allclose(got, [2.7e38, 1e-30, 3, *x[3:]], 1e-6)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_products_that_leave_the_range_on_the_way(run, dtype):
    big = float(np.finfo(dtype).max) ** 0.75
    turn = 1j if dtype == "complex64" else -1

    def products(x, places, values):
        return extra.at(x)[places].multiply(values), extra.at(x)[places].divide(1 / values)

    x = np.array([1 / big, big, 3, 0, 5, 7], dtype)
    values = np.array([big, big * turn, big, 1 / big, 1 / big, 1 / big, big, 2, 2, 3], dtype)
    for got in run(products, x, i32(0, 0, 1, 1, 2, 2, 2, 3, 4, 4), values):
        assert_allclose(got, [big * turn, big, 3 / big, 0, 30, 7], 2e-6)


@pytest.mark.library("torch", "jax", "tensorflow", "mlx")
def test_the_gradient_of_such_a_product(backend, xp):
    x, places = backend.array(f32(1e30, 2)), backend.array(i32(0, 0, 1, 1))
    slope = transforms.grad(lambda values: xp.sum(extra.at(x)[places].divide(values)))
    got = backend.to_numpy(slope(backend.array(f32(1e20, 1e20, 2, 4))))
    assert_allclose(got, [-1e-30, -1e-30, -0.125, -0.0625], 1e-5)


def test_logsumexp_counts_the_size_of_weights(run):
    x = f32([100, 100], [0, -110], [1e30, 1e30], [nan, 1], [0, 0])
    weights = f32([3e38, 3e38], [1e-30, 1e30], [3e38, 3e38], [0, 2], [3e38, -3e38])
    got = run(lambda x, b: special.logsumexp(x, b=b, axis=1), x, weights)
    assert_allclose(got, [189.28999, -40.92245, 1e30, 1 + np.log(2), -inf], 1e-6)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
@pytest.mark.parametrize("order", [2, 3, 6])
def test_determinants_of_unequal_rows_and_columns(run, xp, dtype, order):
    rng, reach = np.random.default_rng(order), np.finfo(dtype).maxexp * 3 // 4
    core = rng.normal(size=(order, order)) + 1j * rng.normal(size=(order, order))
    core = (core if dtype == "complex64" else core.real) + 3 * np.eye(order)
    far = np.ones(order)
    far[0], far[-1] = 2.0**reach, 2.0**-reach
    near = np.sqrt(far)
    stack = [
        core,
        core * far,
        core * far[:, None],
        core * near * near[::-1, None],
        np.triu(core) * far,
    ]
    right = [np.linalg.det(core)] * 4 + [np.prod(np.diag(core))]
    det, sign, logarithm = run(
        lambda x: (xp.linalg.det(x), *xp.linalg.slogdet(x)), np.array(stack, dtype)
    )
    rtol = 2000 * np.finfo(dtype).eps
    assert_allclose(det, right, rtol)
    assert_allclose(sign * np.exp(logarithm), right, rtol)


def test_a_triangular_matrix_keeps_its_diagonal(run, xp):
    x = f32([1e30, 1e30, 1e30], [0, 1e-30, 1e30], [0, 0, 2])
    assert_allclose(run(xp.linalg.det, x), 2, 1e-4)
