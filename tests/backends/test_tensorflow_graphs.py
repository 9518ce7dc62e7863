"""TensorFlow's mends for drift and for derivatives, where the sweeps do not take them."""

import numpy as np
import pytest

from tests.harness.backends.tensorflow import compiled, traced
from tests.harness.checks import assert_agree
from tests.harness.samples import case, each

pytestmark = pytest.mark.library("tensorflow")

RANDOM = np.random.default_rng(0).normal(size=(4, 3))


@pytest.fixture
def tf(backend):
    import tensorflow

    return tensorflow


def of_unknown_sizes(tf, function, *arrays, **options):
    specs = [tf.TensorSpec([None] * x.ndim, x.dtype) for x in arrays]
    return tf.function(function, specs, autograph=False, **options)(*arrays)


def slope(tf, function):
    def derivative(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            result = function(x)
        return tape.gradient(result, x, unconnected_gradients="zero")

    return derivative


@pytest.mark.parametrize("size", [0, 5, 10**6 + 3])
def test_sums_along_unknown_sizes(tf, xp, size):
    def sums(x):
        line, last = x[:, 0], xp.cumulative_sum(x, axis=0, include_initial=True)[-1]
        products = xp.matmul(line, line), xp.matmul(line, x), xp.matmul(tf.transpose(x), x)
        return [xp.sum(x, axis=0) / 0.1, last / 0.1, *[product / 0.01 for product in products]]

    for total in of_unknown_sizes(tf, sums, tf.fill((size, 2), 0.1)):
        np.testing.assert_allclose(total, size, rtol=1e-4)


@pytest.mark.parametrize("jit_compile", [False, True])
def test_gradient_of_a_product_of_unknown_sizes(tf, xp, jit_compile):
    gradient = slope(tf, lambda x: xp.sum(xp.mean(xp.matmul(tf.transpose(x), x), axis=0)))
    for size in (5, 9001):
        found = of_unknown_sizes(tf, gradient, tf.ones((size, 2)), jit_compile=jit_compile)
        np.testing.assert_allclose(found, 2)


@pytest.mark.parametrize(("rows", "columns"), [(1, 4), (4, 1), (2, 2)])
def test_compiled_products_of_unknown_sizes(tf, xp, rows, columns):
    a, b = tf.fill((rows, 10**6), 0.1), tf.fill((10**6, columns), 0.1)
    product = of_unknown_sizes(tf, xp.matmul, a, b, jit_compile=True)
    np.testing.assert_allclose(product, np.full((rows, columns), 1e4), rtol=1e-4)


def test_blocks_keep_their_places(backend):
    rng = np.random.default_rng(0)
    shapes = {"x": (2, 3, 17001), "y": (17001, 2), "line": (17001,), "cube": (3, 2050, 2, 5)}
    inputs = {name: rng.integers(4, size=shape).astype("float32") for name, shape in shapes.items()}
    texts = [*each("matmul", "x, y", "x, line", "line, y", "line, line")]
    texts += each("sum", "cube, axis=(3, 1)", "cube, axis=(0, 1), keepdims=True", "y, axis=0")
    assert_agree(backend, [case(text, **inputs) for text in texts])


@pytest.mark.parametrize("shape", [(10**5, 2), (2, 10**5)])
def test_compiled_svd_of_a_long_matrix(tf, xp, shape):
    x = np.random.default_rng(0).normal(size=shape)
    u, values, vh = compiled(lambda x: xp.linalg.svd(x, full_matrices=False))(tf.constant(x))
    np.testing.assert_allclose(u * values @ vh, x, atol=1e-8)


def test_norms_of_an_axis_that_turns_out_empty(tf, xp):
    def norms(x):
        return [xp.linalg.vector_norm(x, ord=order) for order in (1, 2, 3, np.inf)]

    np.testing.assert_array_equal(of_unknown_sizes(tf, norms, tf.zeros(0)), 0)


def test_xla_checks_unknown_sizes(tf, xp):
    def compiled_anew(function, *sizes):
        return of_unknown_sizes(tf, function, *map(tf.ones, sizes), jit_compile=True)

    assert compiled_anew(xp.vecdot, 3, 3) == 3
    assert compiled_anew(lambda x: xp.max(x[x > 0]) + xp.vecdot(x[x > 0], x[x > 0]), 3) == 4
    with pytest.raises(tf.errors.InvalidArgumentError, match="differ"):
        compiled_anew(xp.vecdot, 3, 1)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no_result"):
        compiled_anew(xp.max, 0)


def test_sums_of_a_selection_under_xla(tf, xp):
    def sums(x):
        rows = x[x[:, 0] > 0]
        products = xp.matmul(xp.matrix_transpose(rows), rows), xp.matmul(rows[:, 0], rows[:, 0])
        return [xp.sum(rows, axis=0), xp.var(rows, axis=0) + 2, *products]

    for total in compiled(sums)(tf.constant([[1.0, 1], [-1, 5], [1, 1]])):
        np.testing.assert_array_equal(total, 2)


def test_ranges_between_tensors(tf, xp):
    for numbers in [(5, 0, 1), (7, -2, -3), (0.5, 2.0, 0.25), (2**60, 2**60 + 3, 2)]:
        found = of_unknown_sizes(tf, xp.arange, *map(tf.constant, numbers))
        np.testing.assert_array_equal(found, np.arange(*numbers))
    with pytest.raises(tf.errors.InvalidArgumentError, match="other than 0"):
        of_unknown_sizes(tf, lambda step: xp.arange(0, 3, step), tf.constant(0))
    with pytest.raises(tf.errors.InvalidArgumentError, match="uint8"):
        of_unknown_sizes(tf, lambda n: xp.arange(n, dtype=xp.uint8), tf.constant(257))


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="long double is only float64")
def test_large_powers_of_bases_near_one(tf, xp):
    steps = np.concatenate([np.arange(1, 33), 3.0 ** np.arange(4, 32)])
    base = np.concatenate([1 + steps * 2.0**-52, 1 - steps * 2.0**-53])
    for logarithm in (-700, 700):
        exponent = np.round(logarithm / np.log(base))
        for power in (xp.pow, traced(xp.pow)):
            for signed in (base, -base):
                right = signed.astype(np.longdouble) ** exponent
                found = power(tf.constant(signed), tf.constant(exponent)).numpy()
                assert np.abs(found / right - 1).max() < 8 * 2.0**-52


LOSSES = {
    "det": lambda xp, x: xp.linalg.det(x[:3]),
    "slogdet": lambda xp, x: xp.linalg.slogdet(x[:3]).logabsdet,
    "pinv": lambda xp, x: xp.linalg.pinv(x)[0, 1],
    "wide pinv, cut off": lambda xp, x: xp.linalg.pinv(xp.matrix_transpose(x), rtol=0.6)[0, 1],
    "svd": lambda xp, x: xp.linalg.svd(x).U[0, 0] ** 2,
    "null space": lambda xp, x: xp.linalg.svd(x).U[0, 3] ** 2,
    "eigh": lambda xp, x: xp.linalg.eigh(xp.matrix_transpose(x) @ x).eigenvectors[0, 0] ** 2,
    "cumulative_prod": lambda xp, x: xp.cumulative_prod(x, axis=0)[2, 1],
    "atan2": lambda xp, x: xp.sum(xp.atan2(x, x[0]) * xp.hypot(x, x[1])),
}


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("way", ["tiny", "forward", "around a graph", "in a graph"])
def test_derivatives(tf, xp, name, way):
    scale, direction = 1e-12 if way == "tiny" else 1.0, np.cos(np.arange(12.0)).reshape(4, 3)

    def along(t):
        return LOSSES[name](xp, (RANDOM + t * direction) * scale)

    def forward(t):
        with tf.autodiff.ForwardAccumulator(t, tf.ones_like(t)) as accumulator:
            result = slope(tf, along)(t)
        return accumulator.jvp(result)

    low, middle, high = (float(along(tf.constant(t, tf.float64))) for t in (-1e-4, 0, 1e-4))
    function = traced(along) if way == "around a graph" else along
    derivatives = [slope(tf, function), slope(tf, slope(tf, function))]
    if way == "forward":
        derivatives[1] = forward
    elif way == "in a graph":
        derivatives = map(traced, derivatives)
    found = [derivative(tf.zeros((), tf.float64)) for derivative in derivatives]
    np.testing.assert_allclose(found, [(high - low) / 2e-4, (high - 2 * middle + low) / 1e-8], 1e-4)


def test_gradient_of_slogdet_at_uneven_and_discarded_matrices(tf, xp):
    x = tf.constant([[[1, 0], [0, 1e-9]], [[1, 2], [2, 4]]])
    found = slope(tf, lambda x: xp.linalg.slogdet(x).logabsdet[0])(x)
    np.testing.assert_allclose(found, [[[1, 0], [0, 1e9]], [[0, 0], [0, 0]]], rtol=1e-6)


def smooth(xp, x):
    return xp.sum(xp.atan2(x, 2.0) + xp.hypot(x, 1.0) + xp.sinh(x)) + xp.linalg.det(x)


def test_gradients_survive_other_transforms(tf, xp, tmp_path):
    x, module = tf.constant(RANDOM[:2, :2], tf.float32), tf.Module()
    module.smooth = tf.function(lambda x: smooth(xp, x), [tf.TensorSpec(x.shape)], autograph=False)
    tf.saved_model.save(module, str(tmp_path))
    functions = [
        tf.saved_model.load(str(tmp_path)).smooth,
        compiled(lambda x: smooth(xp, x)),
        lambda x: tf.vectorized_map(lambda row: smooth(xp, row), x[None], warn=False),
    ]
    right = slope(tf, lambda x: smooth(xp, x))(x)
    for function in functions:
        np.testing.assert_allclose(slope(tf, function)(x), right, rtol=1e-4)


@pytest.mark.parametrize("name", ["eigh", "eigvalsh"])
def test_xla_refuses_to_decompose_complex128(xp, tf, name):
    compiled = tf.function(getattr(xp.linalg, name), jit_compile=True, autograph=False)
    with pytest.raises(NotImplementedError, match="6 digits"):
        compiled(xp.eye(3, dtype=xp.complex128))
