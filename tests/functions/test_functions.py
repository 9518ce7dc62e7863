"""Every function on every dtype that it accepts, against array-api-strict."""

import copy
import types

import numpy as np
import pytest

from arrayshim._core.lattice import STANDARD
from tests.harness.checks import (
    STRICT,
    arguments,
    assert_agree,
    assert_no_faults,
    difference,
    fault,
    outputs,
    reference,
    sweep_faults,
)
from tests.harness.samples import (
    BY_PATH,
    CALLS,
    CHAPTERS,
    accepted,
    case,
    each,
    inputs_for,
    sample_cases,
)


def test_every_function_has_a_sample_call():
    assert [path for path, calls in CALLS.items() if not calls] == []


@np.errstate(invalid="ignore")
def test_the_comparison_notices_value_dtype_and_shape():
    call, right = CALLS["sin"][0], np.asarray([0.5, np.nan, np.inf])
    assert difference(call, [right.copy()], [right]) is None
    wrong = [right + 1e-12, right[[0, 0, 2]], right[[0, 1, 0]], right.astype("f4"), right[None]]
    assert all(difference(call, [values], [right]) for values in wrong)


@pytest.mark.parametrize(("dtype", "error"), [("float32", 5e-6), ("float64", 1e-14)])
def test_the_comparison_notices_a_small_error_in_any_element(dtype, error):
    right = np.sin(np.asarray([1e-20, 1e-3, 0.5, np.pi / 2], dtype))
    assert difference(CALLS["sin"][0], [np.nextafter(right, 2)], [right]) is None
    for planted in np.eye(right.size, dtype=dtype) * error:
        assert difference(CALLS["sin"][0], [right + planted], [right])
        assert difference(CALLS["sin"][0], [right * (1 + planted)], [right])


@pytest.mark.library("numpy")
def test_the_samples_notice_a_small_error_planted_in_sin(backend):
    broken = copy.copy(backend)
    broken.xp = types.SimpleNamespace(__backend__=backend.xp.__backend__)
    broken.xp.sin = lambda x: np.sin(x) + 5e-6
    one = next(sample_cases("sin", ["float32"]))
    assert fault(backend, one) is None
    assert "sin(x) [float32] gave" in fault(broken, one)


def test_the_samples_notice_a_sum_that_drops_the_tail_of_a_long_row():
    def without_tail(one):
        inputs = {k: v[..., :64] if np.ndim(v) else v for k, v in one.inputs.items()}
        return reference(one._replace(inputs=inputs))

    cases = sample_cases("sum", ["float32"])
    assert any(difference(one.call, without_tail(one), reference(one)) for one in cases)


@pytest.mark.parametrize("path", BY_PATH)
@pytest.mark.sampled
def test_sample_calls(backend, path):
    cases = list(sample_cases(path, backend.dtypes, thin=backend.slow))
    assert_no_faults(fault(backend, one) for one in cases[:1])  # at least one is not compiled
    assert_agree(backend, cases[1:])


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_non_contiguous_inputs(backend, chapter):
    if backend.strided is None:
        pytest.skip(f"{backend.library} has no non-contiguous arrays")
    assert_no_faults(
        fault(backend, one, make_array=backend.strided)
        for path, function in BY_PATH.items()
        if function.chapter == chapter
        for one in sample_cases(path, backend.dtypes, thin=True)
    )


def few_dtypes(backend, function, turn):
    """Every accepted dtype or, on a slow backend, the one whose turn it is."""
    names = accepted(function, backend.dtypes)
    return [names[turn % len(names)]] if backend.slow and names else names


@pytest.mark.parametrize("shape", [(), (0, 3)], ids=["0-d", "empty"])
def test_elementwise_edge_shapes(backend, shape):
    def shrunk(value):
        return np.full(shape, value[0, 1]) if isinstance(value, np.ndarray) else value

    cases = [
        plain._replace(inputs={k: shrunk(v) for k, v in plain.inputs.items()})
        for turn, (path, function) in enumerate(BY_PATH.items())
        if function.chapter == "elementwise"
        for name in few_dtypes(backend, function, turn)
        for plain in [case(CALLS[path][0].text, **inputs_for(name))]
    ]
    assert_agree(backend, cases)


UNIQUE = "unique_all unique_counts unique_inverse unique_values"
EDGE_CALLS = {
    "0-d": [
        *each("all any count_nonzero max mean min prod std sum var", "point", "point, axis=()"),
        *each("argmax argmin sum max linalg.vector_norm", "point, keepdims=True"),
        *each(f"asarray flip ones_like zeros_like {UNIQUE}", "point"),
        *each("broadcast_to permute_dims reshape squeeze tile", "point, ()"),
        *each("expand_dims repeat roll", "point, 0"),
        *each("isin", "point, point"),
        *each("searchsorted", "ordered, point"),
        *each("stack", "[point, point]"),
        *each("concat", "[point, point], axis=None"),
        *each("tensordot", "point, point, axes=0"),
        *each("where", "mask, point, point"),
        *each("ones zeros", "(), dtype=dtype"),
    ],
    "empty": [
        *each("all any count_nonzero mean prod std sum var", "empty", "empty, axis=0"),
        *each("argmax argmin max min sum mean linalg.vector_norm", "empty, axis=1"),
        *each("argsort sort flip cumulative_prod cumulative_sum", "empty, axis=0"),
        *each("cumulative_prod cumulative_sum", "empty, axis=0, include_initial=True"),
        *each(f"diff matrix_transpose nonzero ones_like sort tril triu {UNIQUE}", "empty"),
        *each("fft.fft fft.irfft fft.rfft fft.fftshift linalg.diagonal linalg.trace", "empty"),
        *each("repeat roll", "empty, 2"),
        *each("repeat", "x, 0"),
        *each("reshape tile", "empty, (3, 0)"),
        *each("concat", "[empty, x]"),
        *each("isin", "empty, x", "x, empty"),
        *each("searchsorted", "ordered, empty", "ordered[:0], x"),
        *each("take", "vector, indices[:0]"),
        *each("matmul", "empty, tall", "x[:, :0], empty"),
        *each("vecdot linalg.cross", "empty, row"),
        *each("vecdot", "empty, empty, axis=-2"),
        *each("linalg.cholesky linalg.det linalg.inv linalg.svdvals", "square[:0, ...]"),
        *each("linalg.det linalg.inv linalg.slogdet", "empty[:, :0]"),
        *each("eye", "0, dtype=dtype"),
        *each("linspace", "0, 1, 0, dtype=dtype", "2, 3, 1, dtype=dtype"),
    ],
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*degrees of freedom")
@pytest.mark.parametrize("kind", EDGE_CALLS)
def test_other_edge_shapes(backend, kind):
    cases = [
        case(text, **inputs_for(name))
        for turn, text in enumerate(EDGE_CALLS[kind])
        for name in few_dtypes(backend, BY_PATH[text.partition("(")[0]], turn)
    ]
    assert_agree(backend, cases)


def test_astype_between_all_dtypes(backend):
    values = np.asarray([0, 1, 100, 127])
    expectations = [
        (case("astype(x, dtype)", x=x, dtype=np.dtype(target)), x.astype(target))
        for i, source in enumerate(STANDARD)
        for x in [values.astype(source)]
        for target in (STANDARD[i % 3 :: 3] if backend.slow else STANDARD)
        if "complex" not in source or "complex" in target or target == "bool"
    ]
    assert_no_faults(sweep_faults(backend, expectations))


def test_tuples_and_their_fields(backend):
    for path in BY_PATH:
        if BY_PATH[path].chapter == "elementwise" or backend.in_gap(path, "float32"):
            continue
        for one in list(sample_cases(path, ["float32"]))[:1]:
            expected = one.call.run(STRICT.xp, *arguments(STRICT, one))
            if isinstance(expected, tuple):
                result = one.call.run(backend.xp, *arguments(backend, one))
                assert isinstance(result, tuple), path
                for position, field in enumerate(getattr(expected, "_fields", ())):
                    assert getattr(result, field) is outputs(result)[position], path
