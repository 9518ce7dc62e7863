"""Each elementwise function over its whole range, against long double: see `tools/accuracy.py`."""

import functools

import numpy as np
import pytest

from tests.harness.checks import assert_swept, execution_faults
from tests.harness.samples import BY_PATH, accepted, case
from tools import accuracy

pytestmark = pytest.mark.skipif(not accuracy.HAS_REFERENCE, reason="long double is only float64")


def judge(one, results, expected, flushes):
    (got,), (like,), operands = results, expected, list(one.inputs.values())
    if (got.dtype, got.shape) != (like.dtype, like.shape):
        return f"{one} gave {got.dtype}{got.shape}"
    errors = accuracy.errors(one.call.path, operands, got, flushes)
    over = errors > accuracy.LIMITS[operands[0].dtype.name]
    if not over.any():
        return None
    i = errors.argmax()
    right = accuracy.reference(one.call.path, [x[i : i + 1] for x in operands])[0].astype(got.dtype)
    return (
        f"{one} at {', '.join(str(x[i]) for x in operands)} gave {got[i]!s}, not {right[0]!s}: "
        f"{float(errors[i]):.3g} ULP ({over.sum()} of {over.size} over)"
    )


def expectation(name, operands):
    """A case, and an array with the dtype and shape of its result."""
    inputs = dict(zip("xy", operands, strict=False))
    like = operands[0].real if name == "abs" else operands[0]
    return case(f"{name}({', '.join(inputs)})", **inputs), [like]


def sweep(backend, execution, dtype, seeds, draws):
    if dtype not in backend.dtypes:
        pytest.skip(f"{backend.library} has no {dtype}")
    flushes = backend.flushes_subnormals
    expectations = [expectation(*call) for call in accuracy.calls(dtype, flushes, seeds, draws)]
    verdict = functools.partial(judge, flushes=flushes)
    assert_swept(backend, execution_faults(backend, execution, expectations, verdict))


@pytest.mark.library(*accuracy.BACKENDS)
@pytest.mark.parametrize("dtype", accuracy.LIMITS)
def test_eager(backend, dtype, long):
    if backend.slow and not long and dtype in ("float64", "complex128"):
        pytest.skip("a slow backend runs double precision only under --long")
    sweep(backend, "eager", dtype, *((accuracy.SEEDS, accuracy.DRAWS) if long else ([0], 100)))


@pytest.mark.long
@pytest.mark.library(*accuracy.BACKENDS)
@pytest.mark.parametrize("dtype", accuracy.LIMITS)
def test_other_kernels(backend, execution, dtype):
    if execution == "eager":
        pytest.skip("test_eager covers it")
    if execution in backend.costly_compilers and dtype != "float32":
        pytest.skip("a compiler that runs C++ gets float32 only")
    sweep(backend, execution, dtype, [len(accuracy.SEEDS)], accuracy.DRAWS // 2)


def test_every_function_that_rounds_is_measured():
    exact = "clip conj copysign imag maximum minimum negative nextafter positive real"
    for dtype in ("float32", "complex64"):
        assert {name for name, _ in accuracy.calls(dtype, False, [0], 1)} == {
            path
            for path, function in BY_PATH.items()
            if function.chapter == "elementwise" and function.result != "bool"
            if accepted(function, [dtype]) and path not in exact.split()
        }


PLANTED = [
    ("sin", "float32", lambda x: np.sin(x) * np.float32(1 + 5e-6)),
    ("sinh", "float32", lambda x: np.where(abs(x) > 88.73, x * np.inf, np.sinh(x))),
    ("expm1", "float64", lambda x: np.exp(x) - 1),
    ("hypot", "float64", lambda x, y: np.sqrt(x * x + y * y)),
    ("tanh", "float32", lambda x: np.where(x == 0, np.nan, np.tanh(x))),
    ("sqrt", "complex64", lambda z: np.sqrt(z + 0)),  # loses the side of the cut
    ("log1p", "complex128", lambda z: np.log(1 + z)),
]


@pytest.mark.parametrize(("name", "dtype", "faulty"), PLANTED, ids=[row[0] for row in PLANTED])
@np.errstate(all="ignore")
def test_a_planted_fault_is_noticed(name, dtype, faulty):
    operands = dict(accuracy.calls(dtype, False, [0], 20))[name]
    one, like = expectation(name, operands)
    right = accuracy.reference(name, operands)[0].astype(dtype)
    assert judge(one, [right], like, flushes=False) is None
    assert " ULP " in judge(one, [faulty(*operands)], like, flushes=False)


def test_the_page_shows_each_figure_and_marks_those_over_the_limit():
    worst = accuracy.measure("numpy", [0], 1)
    worst |= {("sin", "float32", "numpy"): 0.51, ("sin", "float32", "torch"): 16.5}
    worst |= {("sin", "float32", "jax"): np.inf}
    page = accuracy.render(worst)
    assert "| `sin` | 0.6 | **16.5** | **inf** | no such dtype | no such dtype |" in page
    assert page.count("\n| `") == len(worst) - 2
