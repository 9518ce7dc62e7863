"""Faults of MLX that we cannot mend. Each test passes, and so fails the run, once it is cured."""

import numpy as np
import pytest

from arrayshim import to_numpy, unwrap, wrap
from tests.harness.dynamic import mlx_export

pytestmark = pytest.mark.library("mlx")
mx = pytest.importorskip("mlx.core")


@pytest.mark.xfail(raises=TypeError, strict=True, reason="MLX's `@` raises instead of deferring")
def test_native_matmul_wrapped(xp):
    x = xp.eye(2)
    assert unwrap(x @ wrap(x)).tolist() == x.tolist()


@pytest.mark.xfail(raises=AssertionError, strict=True, reason="a shapeless graph holds no rule")
def test_gradient_of_a_huge_divisor_in_a_shapeless_graph(xp):
    x = xp.asarray(1e25)
    graph = mlx_export(lambda x: [mx.grad(lambda v: xp.divide(1e25, v))(x)], [x])
    np.testing.assert_allclose(to_numpy(graph(x)[0]), -1e-25, rtol=1e-4)
