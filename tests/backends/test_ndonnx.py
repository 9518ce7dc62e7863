"""What is particular to ndonnx: unknown sizes, declared gaps, and running on OpenVINO."""

import functools
import importlib.util
import math
import operator
import runpy

import numpy as np
import pytest

from arrayshim import Spec, array_namespace, narrow, to_numpy, unwrap, wrap, wrapped
from arrayshim._functions import FUNCTIONS
from tests.harness import ROOT
from tests.harness.checks import assert_no_faults, compare, describe, outputs, reference, supports
from tests.harness.processes import run_python
from tests.harness.samples import BY_PATH, CHAPTERS, accepted, sample_cases

ndonnx = pytest.importorskip("ndonnx")
pytestmark = pytest.mark.library("ndonnx")
EXAMPLE = ROOT / "examples" / "openvino_export.py"


def evaluate(inputs, results, values):
    from onnx.reference import ReferenceEvaluator

    model = ndonnx.build(inputs, {f"out{i}": result for i, result in enumerate(results)})
    return [np.asarray(result) for result in ReferenceEvaluator(model).run(None, values)]


def with_batch(values):
    """An argument like these values, but whose first dimension is unknown."""
    shape = (None, *values.shape[1:]) if values.ndim else ()
    return ndonnx.argument(shape=shape, dtype=ndonnx.from_numpy_dtype(values.dtype))


def batch_fault(xp, one):
    arrays = {name: x for name, x in one.inputs.items() if isinstance(x, np.ndarray)}
    inputs = {name: with_batch(x) for name, x in arrays.items()}
    given = [
        inputs.get(name, getattr(xp, x.name) if isinstance(x, np.dtype) else x)
        for name, x in one.inputs.items()
    ]
    expected = reference(one)
    try:
        results = outputs(one.call.run(xp, *given))
        got = evaluate(inputs, results, arrays)
    except Exception as error:
        return f"{one} {describe(error)}"
    for result, right in zip(results, expected, strict=True):
        if any(n not in (None, size) for n, size in zip(result.shape, right.shape, strict=True)):
            return f"{one} declared the shape {result.shape}, not {right.shape}"
    return compare(one, got, expected)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_function_with_an_unknown_batch_size(backend, xp, chapter):
    assert_no_faults(
        batch_fault(xp, one)
        for path, function in BY_PATH.items()
        if function.chapter == chapter and function.result != "metadata" and path != "unstack"
        for one in sample_cases(path, accepted(function, ("float32", "int16", "bool"))[:1])
        if supports(backend, one) and "complex" not in one.call.text
    )


@pytest.mark.parametrize(
    "layer", [wrapped, lambda xp: wrapped(narrow(xp))], ids=["plain", "narrow"]
)
def test_one_graph_serves_every_batch_size(xp, layer):
    def function(x):
        xp = array_namespace(x)
        y = xp.cumulative_prod(x - xp.mean(x, axis=0), axis=0)[::-1, 1:]
        y[:1, 0] = 9.0
        y[y < -1] = 0.0
        return xp.concat([y, xp.roll(xp.sort(y, axis=0), 1, axis=0), xp.ones_like(y)])

    argument = ndonnx.argument(shape=(None, 3), dtype=ndonnx.float32)
    result = function(layer(xp).asarray(argument))
    assert (result.shape, result.size) == ((None, 2), None)
    for size in (1, 2, 9):
        values = np.random.default_rng(size).normal(size=(size, 3)).astype("float32")
        (got,) = evaluate({"x": argument}, [unwrap(result)], {"x": values})
        np.testing.assert_allclose(got, unwrap(function(wrap(values))), rtol=1e-5, strict=True)


def by_elimination(xp, a, b):
    linalg = xp.linalg
    return [
        linalg.det(a),
        *linalg.slogdet(a),
        linalg.inv(a),
        linalg.solve(a, b),
        linalg.solve(a, b[0, :, 0]),
        linalg.solve(a[0, ...], b),
        linalg.cholesky(xp.matmul(a, xp.matrix_transpose(a)), upper=True),
        *[linalg.matrix_power(a, n) for n in (-2, 0, 3)],
        *[linalg.matrix_norm(a, ord=order) for order in ("fro", 1, -math.inf)],
    ]


def test_one_model_eliminates_for_every_batch_size(xp):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 5, 3, 3))
    a[0, 0, 0] = 0  # so that rows must be exchanged
    inputs = {"a": with_batch(a), "b": with_batch(b)}
    results = by_elimination(xp, *inputs.values())
    for size in (1, 5):
        got = evaluate(inputs, results, {"a": a[:size], "b": b[:size]})
        expected = by_elimination(np, a[:size], b[:size])
        for result, values, right in zip(results, got, expected, strict=True):
            assert result.shape == (None, *right.shape[1:])
            np.testing.assert_allclose(values, right, rtol=1e-9, atol=1e-12, strict=True)


@pytest.mark.parametrize(
    "call",
    [
        *["sum(x, axis=0)", "mean(x, axis=0)", "cumulative_sum(x, axis=0)", "var(x, axis=0)"],
        *["matmul(x[:, 0], x)", "vecdot(x, x, axis=-2)", "linalg.vector_norm(x, axis=0)"],
    ],
)
def test_sums_along_an_unknown_size_do_not_drift(xp, call):
    values = np.tile(np.float32([[0.1, 0.7], [0.1, 0.7], [0.3, 0.1]]), (200_000, 1))
    x = with_batch(values)
    (got,) = evaluate({"x": x}, [eval(f"xp.{call}", {"xp": xp, "x": x})], {"x": values})
    assert got.dtype == np.float32
    right = eval(f"np.{call}", {"np": np, "x": values.astype(float)})
    np.testing.assert_allclose(got, right, rtol=1e-4)


def test_what_needs_a_size_or_a_value_says_so(xp):
    x = ndonnx.argument(shape=(None, 3), dtype=ndonnx.float32)
    assert len(xp.unstack(x, axis=1)) == 3
    with pytest.raises(ValueError, match="size of axis 0"):
        xp.unstack(x)
    with pytest.raises(ValueError, match="unknown dimension"):
        xp.zeros(x.shape)
    with pytest.raises(ValueError, match="matrices' size"):
        xp.linalg.det(ndonnx.argument(shape=(None, None), dtype=ndonnx.float32))
    with pytest.raises(ValueError, match="no values"):
        to_numpy(x)
    with pytest.raises(ValueError, match=r"\(None, 3\) and \(2,\)"):
        xp.add(x, xp.ones(2, dtype=xp.float32))


def test_the_namespace_is_closed(xp):
    for name in ("argument", "build", "utf8", "complex64", "bfloat16"):
        assert not hasattr(xp, name)


def test_gaps_name_the_function_and_a_way_forward(backend, xp):
    x = xp.eye(2)
    refused = [f.path for f in FUNCTIONS if backend.in_gap(f.path)]
    assert {"linalg.svd", "fft.rfft"} <= set(refused)
    for layer in (xp, wrapped(xp), narrow(xp)):
        for path in refused:
            with pytest.raises(NotImplementedError, match=f"{path}.*ndonnx.*another backend"):
                operator.attrgetter(path)(layer)(x)
        for order in (2, -2, "nuc"):
            with pytest.raises(NotImplementedError, match=r"matrix_norm.*ndonnx.*another backend"):
                layer.linalg.matrix_norm(x, ord=order)
        for call in (
            layer.asarray,
            functools.partial(layer.add, x),
            functools.partial(layer.full, 2),
        ):
            with pytest.raises(NotImplementedError, match=r"ndonnx for complex.*two arrays"):
                call(1j)


def test_64_bits_take_no_lossy_detour(backend, xp):
    x = xp.asarray([2**64 - 1, 2**63 + 1, 1], dtype=xp.uint64)
    assert to_numpy(xp.sort(x)).tolist() == [1, 2**63 + 1, 2**64 - 1]
    assert int(xp.sum(x[1:])) == 2**63 + 2
    assert int(xp.max(xp.where(xp.less(x, 2**64 - 1), x, 0))) == 2**63 + 1
    assert float(xp.atan(xp.asarray(0.1))) == pytest.approx(math.atan(0.1), rel=1e-15)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_nextafter_by_arithmetic(xp, dtype):
    limits = np.finfo(dtype)
    powers = np.ldexp(1.0, np.arange(limits.minexp - limits.nmant, limits.maxexp)).astype(dtype)
    x = np.concatenate([powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf)])
    x = np.concatenate([x, powers * 1.5, np.asarray([0, limits.max, np.inf], dtype)])
    x = np.concatenate([x, -x])
    for goal in (np.inf, -np.inf, 0.0):
        got = to_numpy(xp.nextafter(xp.asarray(x), goal))
        # In float16, NumPy gives -0.0 for the step from -0.0 to 0.0.
        expected = np.where(x == goal, goal, np.nextafter(x, np.asarray(goal, dtype)))
        assert got.tobytes() == expected.tobytes()


@pytest.fixture(scope="module")
def example():
    if importlib.util.find_spec("openvino") is None:  # importing it here would send telemetry
        pytest.skip("openvino is not installed")
    return runpy.run_path(str(EXAMPLE))


def test_openvino_agrees_with_numpy_at_every_batch_size(backend, example):
    run = example["compile_for_openvino"](example["polar"], Spec((None, 2), "float32"))
    edges = [0, -0.0, 1e-30, 3, -4, 1e30, -1e30, np.inf, -np.inf, np.nan]
    grid = np.stack(np.meshgrid(edges, edges), axis=-1).reshape(-1, 2)
    for points in (grid, grid[:1], np.random.default_rng(0).normal(size=(37, 2))):
        x, y = points.astype("float32").T
        distance, angle = run(points.astype("float32"))
        np.testing.assert_allclose(distance, np.hypot(x, y), rtol=1e-6, strict=True)
        np.testing.assert_allclose(angle, np.arctan2(y, x), rtol=1e-6, atol=1e-37, strict=True)


def test_openvino_multiplies_matrices_in_float32(backend, example):
    rng = np.random.default_rng(0)
    w1, w2, images = rng.normal(size=(64, 32)), rng.normal(size=(32, 10)), rng.random((50, 64))

    def classify(x):
        xp = array_namespace(x)
        scores = xp.maximum(x @ xp.asarray(w1) + 0.5, 0.0) @ xp.asarray(w2)
        return scores, xp.argmax(scores, axis=1)

    scores, classes = example["compile_for_openvino"](classify, Spec((None, 64), "float64"))(images)
    assert (scores.dtype, classes.dtype) == (np.float32, np.int32)
    np.testing.assert_allclose(scores, classify(images)[0], atol=1e-4)
    np.testing.assert_array_equal(classes, classify(images)[1])


def test_openvino_sorts_searches_and_tests_truth(backend, example):
    def function(x):
        xp = array_namespace(x)
        ordered = xp.sort(x)
        counts = xp.count_nonzero(xp.astype(xp.where(xp.isfinite(x), x, 0.0), xp.int32))
        return ordered, xp.searchsorted(ordered, x, side="right"), counts

    x = np.asarray([256, np.nan, -1, np.inf, 0, 256, np.nan, -1, 7], "float32")
    run = example["compile_for_openvino"](function, Spec((None,), "float32"))
    for got, expected in zip(run(x), function(x), strict=True):
        np.testing.assert_array_equal(got, expected)


def test_an_integer_that_openvino_would_wrap_is_refused(backend, example):
    run = example["compile_for_openvino"](lambda x: x - 1, Spec((None,), "int64"))
    assert run(np.asarray([5])).tolist() == [4]
    with pytest.raises(OverflowError):
        run(np.asarray([2**40]))


def test_the_example_runs_without_telemetry(backend, example):
    output = run_python(f"""
        import runpy, sys
        runpy.run_path({str(EXAMPLE)!r}, run_name="__main__")
        assert not [name for name in sys.modules if name.startswith("openvino_telemetry.")]
    """)
    assert "distance  OpenVINO [5.]  NumPy [5.]" in output
