"""POT and TensorLy run on their adapters. `conformance.dependents` runs their own tests."""

import numpy as np
import pytest

from arrayshim import to_numpy, unwrap
from arrayshim.transforms import grad

pytestmark = pytest.mark.library("dask", "mlx", "numpy", "torch")
RNG = np.random.default_rng(0)


def test_pot(backend):
    ot = pytest.importorskip("ot")
    from examples.adapters.pot_backend import register

    nx, weights, costs = register(backend.xp), np.ones(4) / 4, RNG.random((4, 4))
    a, m = nx.from_numpy(weights, costs)
    plan = ot.sinkhorn(a, a, m, 1.0, numItermax=3, warn=False)
    assert backend.is_native(unwrap(plan))
    right = ot.sinkhorn(weights, weights, costs, 1.0, numItermax=3, warn=False)
    np.testing.assert_allclose(to_numpy(plan), right)
    slope = grad(lambda m: ot.emd2(a, a, m))(m)
    np.testing.assert_allclose(to_numpy(slope), ot.emd(weights, weights, costs))


def test_tensorly(backend):
    tensorly, _ = pytest.importorskip("tensorly"), pytest.importorskip("tensorly.decomposition")
    from examples.adapters.tensorly_backend import use

    def fitted(x):
        options = {"n_iter_max": 2, "init": "random", "random_state": 0, "tol": 0}
        return tensorly.cp_to_tensor(
            tensorly.decomposition.parafac(tensorly.tensor(x), 2, **options)
        )

    x = RNG.random((3, 4, 2))
    with tensorly.backend_context("numpy"):
        use(backend.xp)
        tensorly.set_backend("arrayshim")
        found = fitted(x)
    assert backend.is_native(unwrap(found))
    np.testing.assert_allclose(to_numpy(found), fitted(x))
