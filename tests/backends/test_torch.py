"""What is peculiar to PyTorch outside torch.compile: its keywords and its symbolic sizes."""

import numpy as np
import pytest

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
        return *grids, xp.repeat(x, n), xp.reshape(x, (n, 1), copy=True), xp.add(x, n)

    graph = make_fx(lambda x: function(x), tracing_mode="symbolic")(xp.ones(3))
    longer = np.arange(5, dtype="float32")
    for got, right in zip(graph(xp.asarray(longer)), function(longer, np), strict=True):
        np.testing.assert_array_equal(backend.to_numpy(got), right)
