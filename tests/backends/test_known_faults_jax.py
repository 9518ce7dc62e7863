"""Faults of JAX that we cannot mend. Each test passes, and so fails the run, once it is cured."""

import numpy as np
import pytest

from tests.harness.isolation import isolated_verdicts

pytestmark = pytest.mark.library("jax")
jax = pytest.importorskip("jax")
FUSES = (0, 10) <= jax.__version_info__ < (0, 12)  # 0.8 and 0.12.2 have neither fault


@pytest.mark.xfail(FUSES, raises=AssertionError, strict=True, reason="the method is not ours")
def test_the_arrays_own_max_keeps_nan(xp):
    assert np.isnan(xp.full(5000, xp.nan).max())


@pytest.mark.xfail(
    FUSES, raises=AssertionError, strict=True, reason="vmap hides the width from sum"
)
def test_a_sum_of_the_arrays_own_product_under_vmap(xp):
    x, matrix = np.arange(3 * 32769, dtype="float32").reshape(-1, 3), xp.eye(3, dtype=xp.float32)
    found = jax.jit(jax.vmap(lambda row: xp.sum((matrix @ row) ** 2)))(x)
    np.testing.assert_allclose(found, np.sum(x**2, axis=1), rtol=1e-5)


@pytest.mark.xfail(raises=NotImplementedError, strict=True, reason="StableHLO has no such op")
def test_a_transform_of_symbolic_length_is_exported(xp):
    spec = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n"), "complex64")
    exported = jax.export.export(jax.jit(xp.fft.fft))(spec)
    assert exported.call(np.ones(2, "complex64")).tolist() == [2, 0]


def exports_a_failed_result(backend, probe):
    xp = backend.xp
    with pytest.raises(jax.errors.JaxRuntimeError):
        np.asarray(xp.subtract(xp.ones((10**6, 1)), xp.ones(10**6)))


@pytest.mark.long
@pytest.mark.xfail(raises=AssertionError, strict=True, reason="JAX aborts in the buffer protocol")
def test_numpy_may_read_a_result_that_failed_to_allocate(backend):
    assert isolated_verdicts(backend, [(exports_a_failed_result, "np.asarray")]) == [None]


@pytest.mark.xfail(raises=NotImplementedError, strict=True, reason="JAX refuses by design")
def test_eigvals_has_a_second_derivative(xp):
    def largest(t):
        return xp.max(xp.real(xp.linalg.eigvals(xp.asarray([[t * t, 1], [0, -1]]))))

    np.testing.assert_allclose(jax.grad(jax.grad(largest))(3.0), 2, rtol=1e-5)
