"""Mends of JAX that the sweeps do not reach."""

import numpy as np
import pytest

pytestmark = pytest.mark.library("jax")
jax = pytest.importorskip("jax")
jnp = jax.numpy

LITTLE = np.float32([[1, 2, 0], [0, 1, 3], [1, 0, 1]])
TALL = (np.arange(3 * 32771).reshape(-1, 3) % 7).astype("float32")


def assert_close(got, right, rtol=1e-5):
    np.testing.assert_allclose(np.asarray(got), right, rtol=rtol)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_nan_survives_an_axis_that_vmap_adds_to_a_jitted_function(xp, dtype):
    def reductions(row):
        kept = [xp.sum(xp.maximum(row, 0)), xp.minimum(xp.sum(row), 1), xp.sum(xp.clip(row, 0, 1))]
        return xp.stack([*kept, xp.max(row), xp.min(row), xp.linalg.vector_norm(row, ord=xp.inf)])

    x = np.ones((5000, 4), dtype)
    x[7, 1] = np.nan
    for found in np.asarray(jax.jit(jax.vmap(jax.jit(reductions)))(x)).T:
        assert np.flatnonzero(np.isnan(found)).tolist() == [7]


def test_nan_survives_the_options_beyond_the_standard(xp):
    x = jnp.ones(5000).at[7].set(np.nan)
    assert np.isnan(xp.max(x, initial=0))
    assert xp.max(x, initial=0, where=x == x) == 1


def test_exp_does_not_overflow_early_beside_a_sum(xp):
    x = np.zeros((5000, 2), "float32")
    x[0, 0] = 88.5
    for function in (lambda x: xp.sum(xp.exp(x), axis=1), lambda x: xp.expm1(xp.sum(x, axis=1))):
        assert_close(jax.jit(function)(x)[0], np.exp(88.5))


def test_a_wide_product_and_its_sum(xp):
    right = np.sum((LITTLE @ TALL.T) ** 2, axis=0)
    for function in (
        lambda a, b: xp.sum((a @ b.T) ** 2, axis=0),
        lambda a, b: (xp.matmul(a, b.T) ** 2).sum(axis=0),
        jax.vmap(lambda a, row: xp.sum(xp.matmul(a, row) ** 2), in_axes=(None, 0)),
    ):
        assert_close(jax.jit(function)(LITTLE, TALL), right)


def test_a_wide_product_in_a_gradient(xp):
    def loss(bias, x, weights, factors):
        return xp.sum(xp.matmul(x + bias, weights) * factors)

    found = jax.jit(jax.grad(loss))(TALL[:, 0], TALL.T, TALL, LITTLE)
    assert_close(found, np.sum(LITTLE @ TALL.T, axis=0))


def test_a_sum_over_many_axes_survives(xp):
    a, b = jnp.ones((10, 4, 6, 1, 1, 1, 1, 1), "float32"), jnp.ones((10, 4, 6, *[5] * 5), "float32")
    assert_close(jax.jit(lambda a, b: xp.log(xp.sum(a * b, axis=2)))(a, b), np.log(6))


def test_long_products_do_not_drift(xp):
    n = 10**6 + 7
    x = jnp.full((3, n), 0.1, "float32")
    for found in (xp.matmul(x, x[0]), xp.matmul(x[0], x.T), xp.vecdot(x, x[0])):
        assert_close(found, n / 100, 1e-4)
    assert np.isposinf(xp.matmul(x.at[0, 5].set(np.inf), x[1])[0])
    assert_close(jax.grad(lambda v: xp.sum(xp.matmul(x, v)))(x[0]), 0.3)


def test_a_chain_of_quotients_stays_in_range(xp):
    chain = jax.jit(lambda a, b: xp.divide(xp.divide(a, b), b))
    assert_close(chain(np.float32(1e30), np.float32(1e25)), 1e-20)


def test_a_large_integer_power_is_accurate(xp):
    x = np.linspace(0.999, 1.001, 101, dtype="float32")
    assert_close(xp.pow(jnp.asarray(-x), 9999), -(x.astype(float) ** 9999), 2e-6)


def test_the_gradient_of_det_where_an_early_pivot_is_zero(xp):
    found = jax.grad(xp.linalg.det)(jnp.diag(jnp.asarray([0.0, 1, 2, 3])))
    np.testing.assert_allclose(found, np.diag([6, 0, 0, 0]), atol=1e-12)


def test_arange_keeps_gradients(xp):
    found = jax.grad(lambda a, step: xp.sum(xp.arange(a, 9.0, step)), (0, 1))(3.0, 2.0)
    assert found == (3, 3)


def test_integers_of_either_sign_compare_exactly(xp):
    unsigned, signed = np.uint64([2**63 + 1, 2**62 + 1, 0]), np.int64([-1, 2**62, 0])
    assert xp.greater(jnp.asarray(unsigned), jnp.asarray(signed)).tolist() == [True, True, False]
    assert not jax.jit(xp.equal)(np.int8(44), 300)


def test_a_traced_uint32_that_becomes_int32_is_loud(xp):
    with jax.enable_x64(False), pytest.warns(RuntimeWarning, match="x64"):
        jax.jit(xp.maximum)(np.uint32([1]), np.int32([1]))


def test_asarray_drops_no_mask(xp):
    with pytest.raises(TypeError, match="masked"):
        xp.asarray(np.ma.array([1.0, 300.0], mask=[0, 1]))
