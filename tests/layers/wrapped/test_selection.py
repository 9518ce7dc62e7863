"""`x[mask]` under `jax.jit`, and what else a wrapped array says of itself there."""

import numpy as np
import pytest

from arrayshim import array_namespace, portable, unwrap, wrap

jax = pytest.importorskip("jax")
pytestmark = [pytest.mark.library("jax"), pytest.mark.usefixtures("backend")]

X, Y = np.array([[-1, 0, 4], [9, -4, 1]], "float32"), np.arange(6, dtype="float32").reshape(2, 3)


def run(statement, x, y):
    xp = array_namespace(x)
    x = xp.asarray(x, copy=True)
    exec(statement, {"xp": xp, "x": x, "y": y, "m": x > 0})
    return x


@pytest.mark.parametrize("like_numpy", [False, True])
@pytest.mark.parametrize(
    "statement",
    [
        "x[m] += 1",
        "x[m] /= y[0, 2]",
        "x[m] = y[m]",
        "x[m] = 2 - xp.sqrt(x[m]) * y[m]",
        "x[m] = xp.where(y[m] > 2, -x[m], xp.clip(y[m], 0, 1))",
        "chosen = x[m]; x += 1; x[m] = chosen",
        "chosen = x[m]; same = chosen; chosen *= 2; x[m] = same",
    ],
)
def test_a_selection_is_computed_on_and_assigned(statement, like_numpy):
    with jax.enable_x64(True):
        traced = jax.jit(lambda *xs: unwrap(run(statement, *wrap(xs, like_numpy=like_numpy))))
        np.testing.assert_array_equal(traced(X, Y), run(statement, X, Y))


def test_what_is_not_selected_puts_no_nan_into_the_gradient():
    def loss(x):
        return portable(run)("x[m] = xp.log(xp.sqrt(x[m]))", x, x).sum()

    gradient = jax.jit(jax.grad(loss))(X)
    np.testing.assert_allclose(gradient, [[1, 1, 1 / 8], [1 / 18, 1, 1 / 2]], rtol=1e-6)


@pytest.mark.parametrize(
    "statement",
    [
        "xp.sum(x[m])",
        "x[m].shape",
        "x[m][0]",
        "x[y > 2] = y[m]",
        "x[m] + y[y > 2]",
        "x[m] + y[0]",
        "y + x[m]",
        "x[0] = y[m]",
    ],
)
def test_any_other_use_raises_the_compilers_error(statement):
    with pytest.raises(jax.errors.NonConcreteBooleanIndexError):
        jax.jit(portable(lambda x, y: run(statement, x, y)))(X, Y)


def test_a_selection_cannot_be_returned():
    with pytest.raises(jax.errors.NonConcreteBooleanIndexError):
        jax.jit(portable(lambda x: x[x > 0]))(X)


def test_a_higher_kind_is_refused():
    with pytest.raises(TypeError, match="dtype"):
        jax.jit(portable(lambda x: run("x[m] += 0.5", x, x)))(X.astype("int32"))


def test_capabilities_follow_the_trace(xp):
    def follows_data():
        return xp.__array_namespace_info__().capabilities()["data-dependent shapes"]

    assert follows_data() and not jax.jit(follows_data)()


@pytest.mark.parametrize("traced", [jax.jit, jax.vmap, jax.jacrev])
def test_a_traced_arrays_device_is_a_device(traced):
    @portable
    def placed(x):
        assert x.device is not None
        ones = array_namespace(x).ones(3, dtype=x.dtype, device=x.device)
        return x + ones.to_device(x.device) + jax.numpy.ones(3, x.dtype, device=x.device)

    x = jax.numpy.asarray(X)
    np.testing.assert_array_equal(traced(placed)(x), traced(lambda x: x + 2)(x))
