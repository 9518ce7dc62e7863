"""What is particular to TensorFlow: variables, graphs, limits on rank, and its global state."""

import logging
import operator
from math import inf, nan

import numpy as np
import pytest

import arrayshim
from arrayshim import Array, array_namespace, unwrap, wrap
from tests.harness.checks import assert_agree, assert_no_faults, fault, supports
from tests.harness.processes import run_python
from tests.harness.samples import BY_PATH, case, each, inputs_for, sample_cases

pytestmark = pytest.mark.library("tensorflow")

VALUES = np.array([[1, -2, 3], [-4, 5, 6]], "float32")


@pytest.fixture
def tf(backend):
    import tensorflow

    return tensorflow


def assert_equal(x, expected):
    np.testing.assert_array_equal(arrayshim.to_numpy(x), expected, strict=True)


def test_the_namespace_is_closed(xp):
    for name in ("einsum", "reduce_sum", "median", "tf", "ops"):
        assert not hasattr(xp, name)


# Variables


def test_every_function_takes_variables(backend, tf):
    assert_no_faults(
        fault(backend, one, make_array=tf.Variable)
        for path in BY_PATH
        for one in sample_cases(path, ["float32", "int32", "complex64", "bool"], thin=True)
        if supports(backend, one)
    )


def test_a_wrapped_variable_is_written_through(tf):
    variable = tf.Variable(VALUES)
    x = wrap(variable)
    x[0, ::-2] = 0.0
    x[x < 0] = 7.0
    x *= 2
    x[tf.Variable([False, False])] = tf.Variable(1.0)
    assert unwrap(x) is variable
    assert_equal(variable, np.array([[0, 14, 0], [14, 10, 12]], "float32"))


def test_an_autocast_variable_is_written_through(tf):
    stored = tf.Variable([1.0, 2.0])
    variable = arrayshim.AutoCastVariable(stored)

    @tf.function
    def step(variable):
        with arrayshim.autocast("float16"):
            variable.assign_add(tf.constant([2**-14, 0]))
            variable.scatter_add(tf.constant([1, 1]), tf.constant([1.0, 2.0]))
            return variable * 1

    assert_equal(step(variable), np.array([1, 5], "float16"))
    assert_equal(stored, np.array([1 + 2**-14, 5], "float32"))


def test_a_wrapped_tensor_rebinds(tf):
    tensor = tf.constant(VALUES)
    x = wrap(tensor)
    x += 1
    assert_equal(x, VALUES + 1)
    assert_equal(tensor, VALUES)


def test_only_views_follow_a_variable(tf):
    x = wrap(tf.Variable(VALUES))
    xp = array_namespace(x)
    results = [+x, xp.clip(x), xp.asarray(x, copy=True), np.asarray(x)]
    results += [xp.astype(x, x.dtype), np.from_dlpack(x)]
    views = [x[...], xp.real(x), xp.broadcast_to(x, x.shape)]
    x += 1
    for result in results:
        assert_equal(result, VALUES)
    for view in views:
        assert_equal(view, VALUES + 1)


def test_a_variable_is_updated_inside_a_function(tf):
    variable = tf.Variable(VALUES)

    @tf.function
    def step(x):
        x -= 1
        x[0, 0] = 9.0

    step(wrap(variable))
    step(wrap(variable))
    assert_equal(variable, np.array([[9, -4, 1], [-6, 3, 4]], "float32"))


def test_gradients_of_a_selection_are_dense(tf, xp):
    variable, rows = tf.Variable(VALUES), tf.constant([1, -1])
    for select in (lambda: xp.take(variable, rows, axis=0), lambda: wrap(variable)[rows, :]):
        with tf.GradientTape() as tape:
            loss = xp.sum(unwrap(select()))
        gradient = tape.gradient(loss, variable)
        assert isinstance(gradient, tf.Tensor)
        assert gradient.numpy().tolist() == [[0, 0, 0], [2, 2, 2]]


# Wrapped arrays among TensorFlow's own functions


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "lt", "eq"])
def test_a_tensor_on_the_left(tf, name):
    function = getattr(operator, name)
    result = function(tf.constant(VALUES), wrap(tf.constant(VALUES[0])))
    assert_equal(result, function(VALUES, VALUES[0]))


def test_only_a_wrapped_array_on_the_left_promotes(tf):
    small, large = tf.constant([1], tf.int8), wrap(tf.constant([300], tf.int16))
    assert_equal(large + small, np.array([301], "int16"))
    with pytest.raises(tf.errors.InvalidArgumentError):  # once this goes, so can the docs' warning
        small + large


def test_the_tape_sees_through_wrapped_arrays(tf):
    x = wrap(tf.constant(VALUES))
    with tf.GradientTape() as tape:
        tape.watch(x)
        loss = tf.reduce_sum(tf.constant(VALUES) * x + tf.square(x))
    gradient = tape.gradient(loss, x)
    assert isinstance(gradient, Array)
    assert_equal(gradient, 3 * VALUES)


@pytest.mark.parametrize("jit_compile", [False, True])
def test_wrapped_arguments_and_results(tf, caplog, jit_compile):
    @tf.function(jit_compile=jit_compile)
    def centre(x):
        xp = array_namespace(x)
        return {"centred": x - xp.max(x, axis=0)[None, :]}

    with caplog.at_level(logging.WARNING, "tensorflow"):
        for values in (VALUES, -VALUES):
            result = centre(wrap(tf.constant(values)))["centred"]
            assert isinstance(result, Array)
            assert_equal(result, values - values.max(axis=0))
    assert centre.experimental_get_tracing_count() == 1
    assert "AutoGraph" not in caplog.text


# Graphs


def test_unknown_sizes(tf):
    @tf.function(input_signature=[tf.TensorSpec([None, 3])])
    def positive_rows(x):
        x = wrap(x)
        xp = array_namespace(x)
        assert (x.shape, x.size, arrayshim.is_lazy_array(x)) == ((None, 3), None, True)
        rows = x[x[:, 0] > 0]
        rows[::-1, 1] = xp.cumulative_sum(xp.ones_like(rows[:, 1]))
        assert xp.hypot(rows[:, :1], xp.ones(3)).shape == rows.shape == (None, 3)
        return rows, xp.unique_values(rows), xp.repeat(rows[:, 0], xp.asarray([2]))

    rows, unique, twice = positive_rows(np.concatenate([VALUES, -VALUES]))
    assert_equal(rows, np.array([[1, 2, 3], [4, 1, -6]], "float32"))
    assert_equal(unique, np.array([-6, 1, 2, 3, 4], "float32"))
    assert_equal(twice, np.array([1, 1, 4, 4], "float32"))


def test_a_shape_may_come_from_the_graph(tf, xp):
    @tf.function(input_signature=[tf.TensorSpec([None, 3])])
    def ones(x):
        with pytest.raises(ValueError, match=r"tf\.shape"):
            xp.ones(x.shape)
        return xp.ones(tf.shape(x)) + xp.broadcast_to(x[0], (tf.shape(x)[0], 3))

    assert_equal(ones(VALUES), VALUES[[0, 0]] + 1)


def test_a_traced_array_has_no_values(tf):
    with pytest.raises(TypeError, match="no values"):
        tf.function(lambda x: float(wrap(x)), autograph=False)(tf.constant(1.0))


@pytest.mark.parametrize("index", [3, -4])
def test_an_index_out_of_range_is_refused(tf, index):
    def corner(x, column):
        return wrap(x)[0, wrap(column)]

    x, column = tf.constant(VALUES), tf.constant([index])
    with pytest.raises(IndexError):
        corner(x, column)
    with pytest.raises(tf.errors.InvalidArgumentError, match="out of bounds"):
        tf.function(corner, autograph=False)(x, column)


def test_shapes_that_do_not_broadcast_are_named(tf, xp):
    for add in (xp.add, tf.function(xp.add)):
        with pytest.raises(ValueError, match=r"\(2, 3\) and \(2,\)"):
            add(tf.ones((2, 3)), tf.ones(2))


def test_autograph_keeps_the_class_of_a_mistake(tf, xp):
    x = tf.ones((2, 3))
    for kind in (ValueError, IndexError):
        with pytest.raises(kind, match="out of bounds"):
            tf.function(lambda x: xp.sum(x, axis=2))(x)
    with pytest.raises(TypeError, match="float32"):
        tf.function(lambda x: xp.bitwise_invert(x))(x)


def test_unknown_sizes_that_must_match_are_checked(tf, xp):
    vecdot = tf.function(lambda x, y: xp.vecdot(x, y), [tf.TensorSpec([None])] * 2)
    assert float(vecdot(tf.ones(3), tf.ones(3))) == 3
    with pytest.raises(tf.errors.InvalidArgumentError, match="differ"):
        vecdot(tf.ones(3), tf.ones(1))


def test_elementwise_functions_need_no_rank(tf, xp):
    @tf.function(input_signature=[tf.TensorSpec(None, tf.int32)])
    def roots(x):
        with pytest.raises(ValueError, match="known rank"):
            xp.sum(x)
        return xp.where(xp.greater(x, 0), xp.maximum(xp.sqrt(x), 1.0), 0.0)

    assert_equal(roots(tf.constant([4, -1])), np.array([2, 0], "float32"))


def test_a_variable_may_be_a_number(tf, xp):
    count = tf.Variable(2)
    for arange in (lambda: xp.arange(count), tf.function(lambda: xp.arange(count))):
        assert_equal(arange(), np.arange(2))


def test_compiled_division_is_correctly_rounded(backend, xp, transform):
    x = np.arange(1, 1001, dtype="float32")
    divide = backend.transforms[transform](lambda x, y: [xp.divide(x, 7), xp.divide(x, y)])
    for result in divide(backend.array(x), backend.array(np.float32(7))):
        assert_equal(result, x / 7)


def test_compiled_floor_division_is_exact(backend, xp, transform):
    x = np.arange(0, 4100, 41, dtype="float32")
    (result,) = backend.transforms[transform](lambda x: [xp.floor_divide(x, 41)])(backend.array(x))
    assert_equal(result, x // 41)


def test_compiled_integer_powers(backend, xp, transform):
    x, y = np.array([0, -1, 3, 3], "int32"), np.array([64, 65, 70, 2**30 + 1], "int32")
    power = backend.transforms[transform](lambda x, y: [xp.pow(x, y)])
    assert_equal(power(backend.array(x), backend.array(y))[0], x**y)


def test_a_negated_comparison_keeps_nan_unordered(backend, xp, transform):
    not_less = backend.transforms[transform](lambda x: [xp.logical_not(xp.less(x, 1.0))])
    assert_equal(not_less(backend.array([nan, 0.0]))[0], np.array([True, False]))


def test_gradient_inside_a_compiled_function(tf, xp):
    @tf.function(jit_compile=True)
    def gradient(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = xp.sum(xp.add(xp.divide(8.0, x), xp.pow(2.0, xp.multiply(x, 0))))
        return tape.gradient(loss, x)

    assert_equal(gradient(tf.constant([2.0, 4.0])), np.array([-2, -0.5], "float32"))


def test_argmax_and_argmin_of_a_long_array(backend, xp):
    size = 2**19 + 5  # it is searched by blocks, and the last is not whole
    places = [0, 1023, 1024, size - 1025, size - 6, size - 5, size - 1]
    arrays = [np.full(size, -np.inf, "float32"), np.arange(size, dtype="float64") % 3000]
    for place in places:
        for value in (2, nan):
            x = np.ones(size, "float32")
            x[7], x[place], x[-1] = np.inf if value != 2 else 0, value, value
            arrays.append(x)
    for x in arrays:
        found = [int(search(backend.array(x))) for search in (xp.argmax, xp.argmin)]
        assert found == [x.argmax(), x.argmin()]


def test_argmax_refuses_a_tuple_of_axes(xp):
    for axis in [(0,), (0, 1)]:
        with pytest.raises(TypeError):
            xp.argmax(xp.ones((2, 2)), axis=axis)


def test_sort_of_uint16(backend, transform, xp):
    x = np.array([2**16 - 1, 0, 2**15], "uint16")
    (result,) = backend.transforms[transform](lambda x: [xp.sort(x)])(backend.array(x))
    assert_equal(result, np.sort(x))


def test_nan_in_reductions_and_sorts(backend, transform, xp):
    x = np.array([[3, nan, 1, nan], [-inf, np.finfo("float32").min, -inf, -inf]], "float32")
    names = ("max", "min", "argmax", "argmin", "sort", "argsort")

    def run(xp, x):
        return [getattr(xp, name)(x, axis=1) for name in names]

    results = backend.transforms[transform](lambda x: run(xp, x))(backend.array(x))
    expected = [*run(np, x)[:-1], np.argsort(x, stable=True)]
    for result, right in zip(results, expected, strict=True):
        assert_equal(result, right)


# TensorFlow's limits and faults

HIGH_RANK = [
    *each("add hypot less maximum remainder vecdot matmul", "y, z"),
    *each("argmax argsort cumulative_sum flip max sort var unstack", "x, axis=3"),
    *each("flip nonzero tril unique_inverse matrix_transpose fft.rfftn fft.fftshift", "x"),
    *each("linalg.diagonal linalg.matrix_norm linalg.svdvals linalg.trace", "x"),
    *each("concat stack", "[x, x], axis=2"),
    *["where(xp.greater(y, z), y, z)", "broadcast_arrays(y, z)", "tile(y, (2, 1, 2))"],
    *["repeat(y, 2, axis=1)", "roll(x, 1, axis=4)", "take_along_axis(y, indices, axis=1)"],
]


@pytest.mark.parametrize("rank", [8, 10])
def test_high_rank(backend, rank):
    x = np.random.default_rng(0).permutation(2**rank).astype("float32").reshape((2,) * rank) + 1
    y, z = (x[tuple(slice(1 + (i + odd) % 2) for i in range(rank - 2))] for odd in (0, 1))
    inputs = {"x": x, "y": y, "z": z, "indices": (z % 2).astype("int64")}
    texts = HIGH_RANK + (["diff(x, axis=3)"] if rank == 8 else [])
    assert_agree(backend, [case(text, **inputs) for text in texts])

    wrapped, expected = wrap(backend.array(x)), x.copy()
    for key in [(1, ..., None, slice(None, None, -1)), ([0, 1], ..., -1, 0), x > 9]:
        ours = backend.array(key) if isinstance(key, np.ndarray) else key
        assert_equal(wrapped[ours], expected[key])
        wrapped[ours], expected[key] = wrapped[ours] * 2, expected[key] * 2
        assert_equal(wrapped, expected)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_transforms_of_nothing_are_zero(tf, xp, name):
    x = tf.zeros((50, 0), tf.float32 if name in ("rfft", "ihfft") else tf.complex64)

    def transform(x):
        return getattr(xp.fft, name)(x, n=4)

    traced = tf.function(transform, input_signature=[tf.TensorSpec([None, None], x.dtype)])
    for result in (transform(x), traced(x)):
        assert result.shape == (50, 3 if x.dtype == tf.float32 else 4)
        assert not result.numpy().any()


def test_an_unknown_norm_or_device_is_refused(tf, xp):
    x = tf.ones(2)
    for transform in (xp.fft.fft, xp.fft.ifft, xp.fft.hfft, xp.fft.rfftn):
        with pytest.raises(ValueError, match="norm"):
            transform(x, norm="unit")
    for create, first in [(xp.zeros, 2), (xp.eye, 2), (xp.ones_like, x), (xp.asarray, x)]:
        with pytest.raises(ValueError, match="no device"):
            create(first, device="GPU:99")


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("scale", [2.0**90, 2.0**-90])
def test_decompositions_neither_overflow_nor_underflow(tf, xp, dtype, scale):
    linalg, x = xp.linalg, inputs_for(dtype)["hermitian"]
    functions = {
        "qr": lambda x: xp.abs(linalg.qr(x).R),
        "eig": lambda x: xp.sort(xp.abs(linalg.eig(x).eigenvalues)),
        "eigvals": lambda x: xp.sort(xp.abs(linalg.eigvals(x))),
        "eigvalsh": linalg.eigvalsh,
        "svdvals": linalg.svdvals,
        "inv": lambda x: 1 / xp.abs(linalg.inv(x)),
    }
    for name, function in functions.items():
        plain, scaled = (function(tf.constant(m)).numpy() for m in (x, x * scale))
        np.testing.assert_allclose(scaled / scale, plain, rtol=1e-4, err_msg=name)


def test_a_failed_cholesky_factor_is_triangular(tf, xp):
    factor = xp.linalg.cholesky(-tf.eye(20)).numpy()
    assert np.isnan(factor[0, 0])
    assert not np.triu(factor, 1).any()


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64"])
def test_shifts_by_the_width_and_more(backend, dtype):
    info = np.iinfo(dtype)
    x, y = (
        np.array([[info.min], [info.max], [1]], dtype),
        np.arange(info.bits - 1, 100, dtype=dtype),
    )
    assert_agree(
        backend, [case(t, x=x, y=y) for t in each("bitwise_left_shift bitwise_right_shift", "x, y")]
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_logarithms_of_whole_powers_are_exact(tf, xp, dtype):
    exponents = np.arange(11, dtype=dtype)
    assert_equal(xp.log2(tf.constant(2**exponents)), exponents)
    assert_equal(xp.log10(tf.constant(10**exponents)), exponents)


def test_complex_extremes(backend):
    z = np.array([3e30 + 4e30j, -3e-30 + 4e-30j], "complex64")
    zero = np.zeros(1, "complex64")
    assert_agree(backend, [case(text, z=z) for text in each("log log2 sign", "z")])
    assert_agree(backend, [case("log1p(z)", z=z[:1])])  # NumPy's is wrong near 0
    assert_agree(backend, [case("pow(zero, zero)", zero=zero)])


def test_memory_is_shared_only_where_that_is_safe(xp):
    buffer = np.zeros(64, "float32")
    aligned = buffer[-buffer.ctypes.data % 64 // 4 :][:8]
    copied, shared = xp.asarray(aligned), xp.asarray(aligned, copy=False)
    aligned[0] = 1
    assert (float(copied[0]), float(shared[0])) == (0, 1)
    for unfit in (aligned[1:], aligned[::2]):  # TensorFlow aborts on the one and refuses the other
        assert_equal(xp.negative(xp.from_dlpack(unfit)), -unfit)
        with pytest.raises(ValueError, match="aligned"):
            xp.from_dlpack(unfit, copy=False)
    assert not arrayshim.to_numpy(copied).flags.writeable


def test_global_state_and_devices(backend):
    output = run_python("""
        import tensorflow as tf, arrayshim

        (cpu,) = tf.config.list_physical_devices("CPU")
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, halves)
        before = dict(vars(tf.Tensor)), dict(vars(tf.Variable))
        x = arrayshim.wrap(tf.constant([1.0, 2.0]))
        xp = arrayshim.array_namespace(x)

        print(xp.copysign(x, -0.0), tf.constant(0.0).numpy())  # TensorFlow caches scalars
        print(before == (dict(vars(tf.Tensor)), dict(vars(tf.Variable))), hasattr(tf.ones(1), "T"))
        second = [d for d in xp.__array_namespace_info__().devices() if "CPU" in d][1]
        moved = x.to_device("CPU:1")
        made = moved, xp.ones(2, device=second), xp.zeros_like(moved), xp.eye(2, device=second)
        made += xp.linspace(0, 1, 2, device=second), xp.fft.fftfreq(2, device=second)
        made += xp.arange(1, 3, device=second), xp.asarray([1], device=second)
        print({y.device for y in made} == {second})

        tf.experimental.numpy.experimental_enable_numpy_behavior()
        print((x + xp.arange(2))[::-1] / 2)
    """)
    assert output.splitlines() == [
        "Array([-1., -2.], dtype=float32, backend=TensorFlow) 0.0",
        "True False",
        "True",
        "Array([1.5, 0.5], dtype=float32, backend=TensorFlow)",
    ]


def test_the_pca_example(backend):
    output = run_python(
        "import runpy; runpy.run_path('examples/pca_tensorflow.py', run_name='__main__')"
    )
    assert output.splitlines() == [
        "Projected to an EagerTensor of shape (150, 2)",
        "Explained variance: [0.925 0.053]",
        "Same as with NumPy: True",
    ]
