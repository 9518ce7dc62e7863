"""What `check_portable` makes of results: their structure, their integers and their dtypes."""

import dataclasses

import numpy as np
import pytest

from arrayshim import array_namespace, portable
from arrayshim.testing import check_portable
from tests.harness.verdicts import evaluate

X = np.float32([1, -2, 4, 3])


@dataclasses.dataclass
class Fit:
    slope: object
    rest: object


def planted(on_numpy, elsewhere):
    """A function that gives one expression in `x` on NumPy, and another on other backends."""
    right, wrong = [eval(f"lambda x: {text}", {"Fit": Fit}) for text in (on_numpy, elsewhere)]
    return lambda x: right(x) if isinstance(x, np.ndarray) else wrong(x)


def report(function, *args, **options):
    with pytest.raises(AssertionError) as caught:
        check_portable(function, *args, **options)
    return str(caught.value)


@pytest.mark.library("dask", "jax", "mlx", "tensorflow", "torch")
def test_a_dict_is_compared_by_its_keys(backend):
    names = [backend.library]
    right = "{'a': x, 'b': -x}"
    check_portable(planted(right, "{'b': -x, 'a': x}"), X, backends=names)
    table = report(planted(right, "{'b': x, 'a': -x}"), X, backends=names)
    assert " ok" not in table and "In result['a']: Values differ" in table


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("{'a': x}", "{'b': x}"),
        ("{'a': x}", "{'a': x, 'b': None}"),
        ("{0: x}", "[x]"),
        ("x", "(x,)"),
        ("(x, None)", "(None, x)"),
        ("((x, x), x)", "(x, (x, x))"),
        ("None", "x"),
        ("Fit(x, None)", "Fit(x, x)"),
    ],
)
def test_structures_are_compared(right, wrong):
    assert "Structures differ" in report(planted(right, wrong), X, backends="array_api_strict")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("2**62 + 1", "2.0**62"), ("10**12 + 1", "1e12"), ("2**70 + 1", "2**70"), ("1", "'1'")],
)
def test_numbers_are_compared_exactly(right, wrong):
    assert "FAILED" in report(planted(right, wrong), X, backends="array_api_strict")


def test_an_integer_that_went_through_a_float_is_found():
    def function(x):
        return x if isinstance(x, np.ndarray) else array_namespace(x).astype(x, float32)

    float32 = pytest.importorskip("array_api_strict").float32
    options = {"backends": "array_api_strict", "check_dtype": False}
    check_portable(function, np.array([2**24, 3]), **options)
    assert "1 of 2 elements" in report(function, np.array([2**24 + 1, 3]), **options)


def test_a_huge_result_does_not_excuse_the_rest():
    x = np.array([complex(1.5e308, 1.5e308), 1e305])
    assert "Values differ" in report(planted("x", "x / 2"), x, backends="array_api_strict")


def test_a_buffer_that_each_run_overwrites_is_compared_as_it_was():
    buffer = np.zeros(4, "float32")

    def function(x):
        buffer[...] += x
        return buffer

    assert "Values differ" in report(function, X, backends="numpy")


def test_a_mask_is_not_dropped():
    masked = np.ma.array(X, mask=[0, 0, 1, 0])
    check_portable(abs, masked, backends="numpy")
    assert "has no masked arrays" in report(abs, masked, backends="array_api_strict")


@portable
def fit(x, options):
    xp = array_namespace(x)
    centred = xp.asarray(x, copy=True)
    centred[1:] -= xp.mean(x)
    return Fit(xp.sum(centred * options["by"]), {"first": centred[0], "none": None})


@pytest.mark.parametrize("wrap", [False, True])
def test_a_portable_function_passes(backend, wrap):
    check_portable(fit, X, {"by": X[::-1]}, backends=[backend.library], wrap=wrap)


@portable
def branching(x):
    return -x if x[0] < 0 else x


@pytest.mark.library("jax")
def test_a_portable_function_is_blamed_at_its_own_line(backend):
    assert "return -x if x[0] < 0 else x" in report(branching, X, backends="jax")


SCALE = np.float64(2)
SCALINGS = {
    "made": lambda x: x * np.float64(2),
    "reflected": lambda x: (np.float64(2) * x, x),
    "named": lambda x: x / SCALE,
    "computed": lambda x: x * np.sqrt(2),
}


@portable
def scaled(x, options):
    root = options["scale"] ** 0.5
    shifted = x + 1
    product = array_namespace(x).multiply(shifted, root)
    return product - 1


@pytest.mark.library("dask", "jax", "mlx", "ndonnx", "tensorflow", "torch")
def test_a_numpy_scalar_is_named_as_the_cause(backend):
    options = {"backends": [backend.library], "modes": ["eager", "lazy"]}
    table = report(lambda x: scaled(x, {"scale": SCALE}), X, **options)
    assert "got float32, expected float64" in table and "product = " in table
    assert "cause is a NumPy scalar, such as np.float64(2)" in table


@pytest.mark.library("torch")
@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("how", SCALINGS)
def test_a_numpy_scalar_is_found_however_it_is_written(backend, how, wrap):
    options = {"backends": "torch", "modes": ["eager"], "wrap": wrap}
    assert "NumPy scalar" in report(SCALINGS[how], X, **options)


def test_a_numpy_scalar_is_found_without_source_text():
    def function(x):
        return evaluate("x * np.mean([1.0])", x=x)

    assert "NumPy scalar" in report(function, X, backends="array_api_strict", wrap=True)


@pytest.mark.library("torch")
def test_another_cause_is_not_put_down_to_a_numpy_scalar(backend):
    def function(x):
        doubled = x * SCALE
        return array_namespace(x).ones(2), doubled

    table = report(function, np.float64(X), backends="torch", modes=["eager"])
    assert "Dtypes differ" in table and "NumPy scalar" not in table
