"""One set of promotion rules lies behind `result_type`, `can_cast` and every function."""

import itertools
import operator

import numpy as np
import pytest

from arrayshim._core.lattice import INTEGRAL, JOIN, NAMES
from tests.harness.checks import (
    assert_agree,
    assert_no_faults,
    fault,
    metadata,
    raise_fault,
    sweep_faults,
)
from tests.harness.samples import BY_PATH, CALLS, accepted, case, inputs_for
from tests.harness.standard_promotions import PROMOTIONS

COMPARISONS = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def promoted(backend, *operands):
    given = [getattr(backend.xp, x) if isinstance(x, str) else x for x in operands]
    return metadata(backend, backend.xp.result_type(*given))


def test_lattice_has_the_standards_table():
    assert {(a, b): JOIN[a][b] for a, b in PROMOTIONS} == PROMOTIONS


@pytest.mark.library("jax")
def test_lattice_extends_it_as_jax_does(backend):
    import jax.numpy as jnp

    assert {a: {b: jnp.promote_types(a, b).name for b in NAMES} for a in NAMES} == JOIN


def test_result_type_has_the_standards_table(backend):
    held = {pair: c for pair, c in PROMOTIONS.items() if {*pair, c} <= set(backend.dtypes)}
    assert {pair: promoted(backend, *pair) for pair in held} == held


def test_can_cast_follows_result_type(backend, xp):
    for a, b in itertools.product(backend.dtypes, repeat=2):
        # A promotion that narrows, for lack of the dtype, is no safe cast.
        is_safe = promoted(backend, a, b) == b and JOIN[a][b] in backend.dtypes
        assert xp.can_cast(getattr(xp, a), getattr(xp, b)) is is_safe, (a, b)


@pytest.mark.parametrize(
    "text", ["add(x, y)", "where(mask, x, y)", "concat([x, y], axis=None)", "stack([x[0, ...], y])"]
)
def test_functions_follow_result_type(backend, text):
    pairs = list(itertools.product(backend.dtypes, repeat=2))
    expectations = []
    for a, b in pairs[len(text) % 3 :: 3] if backend.slow else pairs:
        if (a, b, text) != ("bool", "bool", "add(x, y)"):
            # A 0-d operand is the one that backends like to ignore.
            x, y, mask = np.asarray([0, 1], a), np.asarray(1, b), np.asarray([True, False])
            one, result = case(text, x=x, y=y, mask=mask), promoted(backend, a, b)
            operands = {"x": x.astype(result), "y": y.astype(result), "mask": mask}
            expected = one.call.run(np, *[operands[name] for name in one.call.names])
            expectations.append((one, expected))
    assert_no_faults(sweep_faults(backend, expectations))


PAIR_FUNCTIONS = [p for p, f in BY_PATH.items() if f.operands[-2:] == ("x1", "x2")]
MIXED = [("uint32", "int8"), ("uint8", "uint16"), ("float32", "float64"), ("complex64", "float64")]


def test_every_function_of_two_arrays_promotes(backend):
    cases = []
    for turn, path in enumerate(p for p in PAIR_FUNCTIONS if p != "nextafter"):
        call = CALLS[path][0]
        pairs = [pair for pair in MIXED if set(pair) <= set(accepted(BY_PATH[path]))]
        for a, b in pairs[turn % 2 :: 2] if backend.slow else pairs:
            inputs = inputs_for(a) | {call.names[-1]: inputs_for(b)[call.names[-1]]}
            cases.append(case(call.text, **inputs))
    assert_agree(backend, cases)


def test_across_kinds_the_answer_is_the_backends_own(backend):
    expected = "float64" if backend.library in ("numpy", "dask", "cupy", "ndonnx") else "float32"
    assert promoted(backend, "int64", "float32") == expected


def test_python_scalars_take_the_arrays_dtype(backend):
    scalars = {"b": [True], "i": [1], "u": [1], "f": [1, 1.0], "c": [1, 1.0, 1j]}
    for name in backend.dtypes:
        for scalar in scalars[np.dtype(name).kind]:
            assert promoted(backend, name, scalar) == promoted(backend, scalar, name) == name
    if backend.in_gap("result_type", "complex64"):
        return
    x = inputs_for("float32")["x"]
    assert_no_faults(
        fault(backend, case(text, x=x, mask=x > 0))
        for text in ["add(x, 1j)", "multiply(2j, x)", "equal(x, 1j)", "where(mask, x, 1j)"]
    )


def beyond_range(backend):
    """Each integer dtype's extremes, with a Python integer just outside them."""
    for name in ["int8", "uint64"] if backend.slow else INTEGRAL:
        low, high = np.iinfo(name).min, np.iinfo(name).max
        for scalar in (low - 1, high + 1):
            yield np.asarray([low, high], name), scalar


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "floor_divide", "bitwise_and"])
def test_arithmetic_refuses_an_integer_out_of_range(backend, name):
    assert_no_faults(
        raise_fault(backend, case(text, x=x, n=n), OverflowError)
        for x, n in beyond_range(backend)
        for text in (f"{name}(x, n)", f"{name}(n, x)")
    )


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparison_with_an_integer_out_of_range_is_mathematical(backend, name):
    compare = COMPARISONS[name]
    assert_no_faults(
        fault(backend, case(text, x=x, n=n), np.full(2, expected))
        for x, n in beyond_range(backend)
        for text, expected in [(f"{name}(x, n)", compare(0, n)), (f"{name}(n, x)", compare(n, 0))]
    )
