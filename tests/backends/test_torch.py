"""What is peculiar to PyTorch outside torch.compile: its keywords, kernels and symbolic sizes."""

import numpy as np
import pytest

from tests.harness.dynamic import torch_export

pytestmark = pytest.mark.library("torch")

X = np.asarray([[3, 1, 2], [0, 5, 4]], "float32")


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "max", "std", "argmax"])
def test_dim_and_keepdim_mean_axis_and_keepdims(backend, xp, name):
    got = getattr(xp, name)(backend.array(X), dim=1, keepdim=True)
    np.testing.assert_allclose(backend.to_numpy(got), getattr(np, name)(X, 1, keepdims=True), 1e-6)


def test_allocation_keywords_keep_the_standards_options(backend, xp):
    for got, right in [
        (xp.eye(3, k=1, requires_grad=True), np.eye(3, k=1)),
        (xp.linspace(0, 1, 4, endpoint=False, requires_grad=True), [0, 0.25, 0.5, 0.75]),
        (xp.full(2, 1.5, requires_grad=True), [1.5, 1.5]),
    ]:
        assert got.requires_grad
        assert got.is_leaf
        np.testing.assert_array_equal(backend.to_numpy(got), right)


def test_from_dlpack_takes_a_capsule(backend, xp):
    got = xp.from_dlpack(backend.array(X).__dlpack__())
    np.testing.assert_array_equal(backend.to_numpy(got), X)


def test_symbolic_sizes_stay_symbolic(backend, xp):
    from torch.fx.experimental.proxy_tensor import make_fx

    def function(x, xp=xp):
        n = x.shape[0]
        grids = xp.zeros((n, 2)), xp.full(n, 2.5), xp.eye(n), xp.tile(x, (n,))
        return (
            *grids,
            xp.repeat(x, n),
            xp.reshape(x, (n, 1), copy=True),
            xp.add(x, n),
            xp.sinh(x * 0),
        )

    graph = make_fx(lambda x: function(x), tracing_mode="symbolic")(xp.ones(3))
    longer = np.arange(5, dtype="float32")
    for got, right in zip(graph(xp.asarray(longer)), function(longer, np), strict=True):
        np.testing.assert_array_equal(backend.to_numpy(got), right)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("size", [*(2**k + d for k in range(1, 7) for d in (-1, 0)), 2**19 + 1])
def test_sinh_and_cosh_reach_the_top_of_the_range_at_each_size(backend, xp, size, dtype):
    x = np.full(size, -np.log(np.finfo(dtype).max) - 0.5, dtype)
    for name in ("sinh", "cosh"):
        got = backend.to_numpy(getattr(xp, name)(backend.array(x)))
        np.testing.assert_allclose(got, getattr(np, name)(x), 4 * np.finfo(dtype).eps)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("size", [40, 2**16, 100_003])
def test_searching_a_table_that_ends_in_nan(backend, xp, size, side):
    for share in (0, 0.1, 0.9, 1):
        table = np.arange(size, dtype="float32") // 3
        table[:2], table[-9:] = -np.inf, np.inf
        table[size - int(size * share) :] = -np.nan
        values = np.float32([[-np.inf, -1, 0, 2], [size // 4, size, np.inf, np.nan]])
        for x in (values, values[1, 0], values[:0]):
            got = xp.searchsorted(backend.strided(table), backend.array(x), side=side)
            right = np.searchsorted(table, x, side)
            np.testing.assert_array_equal(backend.to_numpy(got), right, strict=True)


def test_searching_a_long_unsigned_table(backend, xp):
    table = np.arange(10**5, dtype="uint32") * 40_000
    got = xp.searchsorted(backend.array(table), backend.array(table[[0, 7, -1]] + 1))
    assert got.tolist() == [1, 8, 10**5]


@pytest.mark.parametrize("axis", [None, 0, 1, 2, (0, 2)])
@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_norms_taken_in_pieces(backend, xp, axis, dtype):
    x = np.random.default_rng(0).random((70, 50, 90))
    for order in (1, 2, 3):
        scaled = backend.array((x * 1e30).astype(dtype))
        got = xp.linalg.vector_norm(scaled, axis=axis, ord=order, keepdims=order == 2)
        right = np.linalg.vector_norm(x, axis=axis, ord=order, keepdims=order == 2) * 1e30
        assert got.shape == right.shape
        np.testing.assert_allclose(backend.to_numpy(got), right, 1e-6)


def test_long_thin_products_and_decompositions_do_not_drift(backend, xp):
    size = 200_003
    for shapes in [((size,), (2, size, 3)), ((2, 1, 3, size), (size,)), ((1, size), (size, 20))]:
        a, b = (np.full(shape, 0.1, "float32") for shape in shapes)
        got = backend.to_numpy(xp.matmul(backend.array(a), backend.array(b)))
        np.testing.assert_allclose(got, np.full_like(a @ b, size / 100), 2e-5, strict=True)
    x, length = backend.array(np.full((size, 1), 0.1, "float32")), size**0.5 / 10
    found = xp.linalg.svd(x, full_matrices=False).S, xp.linalg.svdvals(x), xp.linalg.qr(x).R
    for got in (*found, 1 / (xp.linalg.pinv(x)[0, 0] * size**0.5)):
        assert got.dtype == xp.float32
        np.testing.assert_allclose(abs(backend.to_numpy(got)), length, 1e-6)


def test_complex_powers_of_zero(backend, xp):
    zeros, powers = (backend.array(np.complex64(x * 20)) for x in ([0, 0, 0], [0, 2, 0.5]))
    assert xp.pow(zeros, powers).tolist() == xp.pow(0, powers).tolist() == [1, 0, 0] * 20
    assert xp.pow(zeros, 0).tolist() == [1] * 60


def test_a_reversed_capsule_is_refused(xp):
    with pytest.raises(BufferError, match="reversed"):
        xp.from_dlpack(np.arange(3.0)[::-1].__dlpack__())


def test_grids_are_arrays_of_their_own(backend, xp):
    x = backend.array(X[0])
    grid, _ = xp.meshgrid(x, x)
    grid[0, 0] = 9
    assert (grid[1, 0], x[0]) == (3, 3)


def test_an_exported_transform_both_pads_and_cuts(backend, xp):
    exported = torch_export(lambda x: [xp.fft.rfft(x, n=6)], [xp.ones(4)])
    for size in (3, 6, 9):
        x = np.arange(size, dtype="float32")
        (got,) = exported(backend.array(x))
        np.testing.assert_allclose(backend.to_numpy(got), np.fft.rfft(x, 6), atol=1e-5)


def test_counts_whose_sum_wraps_are_refused(backend, xp):
    for counts in ([2**62] * 4, 2**62):
        with pytest.raises(ValueError, match="too big"):
            xp.repeat(xp.ones(4), backend.array(np.int64(counts)))


def test_determinants_of_rows_or_columns_far_apart_in_size(backend, xp):
    if backend.gpu:
        pytest.skip("only the CPU factorises in double precision")
    rows = np.float32([[1e30, 2e30], [3e-30, 4e-30]])
    for x in map(backend.array, (rows, rows.T)):
        found = [part.item() for part in (xp.linalg.det(x), *xp.linalg.slogdet(x))]
        np.testing.assert_allclose(found, [-2, -1, np.log(2)], 1e-5)


def test_an_exported_range_may_descend(xp):
    exported = torch_export(lambda x: [xp.arange(x.shape[0], 0, -1)], [xp.ones(4)])
    assert exported(xp.ones(3))[0].tolist() == [3, 2, 1]


@pytest.mark.filterwarnings("error")
def test_asarray_takes_a_list_of_numpy_arrays_whole(xp):
    x = xp.asarray([X[0], X[1]])
    assert (x.dtype, x.tolist()) == (xp.float32, X.tolist())


def test_asarray_takes_a_list_of_0d_numpy_arrays(xp):
    x = xp.asarray([[np.array(1.5)], [np.array(2.5)]])
    assert (x.dtype, x.tolist()) == (xp.float64, [[1.5], [2.5]])
