"""Judge many small trials, each of which gives a line of text for a fault and None otherwise."""

import math
import warnings

import numpy as np
import pytest

from arrayshim import unwrap

from .checks import describe, outputs


def assert_all_hold(verdicts):
    """Fail with every fault, and also if nothing was tried."""
    verdicts = list(verdicts)
    assert verdicts, "the sweep found no case"
    if faults := [verdict for verdict in verdicts if verdict]:
        pytest.fail("\n".join([f"{len(faults)} of {len(verdicts)} fail:", *faults]), pytrace=False)


def evaluate(text, **names):
    """The value of source text such as "y = x[1:]; y + 1", whose last part is an expression."""
    statements, _, expression = text.rpartition("; ")
    scope = {"np": np, "inf": math.inf, "nan": math.nan, **names}
    exec(statements, scope)
    return eval(expression, scope)


def read_all(backend, result):
    """The values of a result, native or wrapped, as a list of NumPy arrays."""
    natives = map(unwrap, outputs(result))
    return [np.asarray(backend.to_numpy(x) if backend.is_native(x) else x) for x in natives]


def value_verdict(backend, label, compute, expected, *, or_raises=(), rtol=0):
    """Check that `compute()` gives one array of the expected shape and values."""
    try:
        (got,) = read_all(backend, compute())
    except Exception as error:
        return None if isinstance(error, or_raises) else f"{label} {describe(error)}"
    expected = np.asarray(expected)
    if got.shape == expected.shape and (
        np.allclose(got, expected, rtol, atol=0) if rtol else got.tolist() == expected.tolist()
    ):
        return None
    return f"{label} gave {got.tolist()}, not {expected.tolist()}"[:300]


def refusal_verdict(backend, label, compute, exception):
    """Check that `compute()` raises, at the latest when its values are read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            got = read_all(backend, compute())
    except Exception as error:
        return None if isinstance(error, exception) else f"{label} {describe(error)}"
    return f"{label} did not raise, and gave {[x.tolist() for x in got]}"[:250]


def results_or_errors(run, items):
    """`run(items)`, which has one result for each. Halving finds those on which it raises."""
    try:
        return run(items) if items else []
    except Exception as error:
        if not (half := len(items) // 2):
            return [error]
    return results_or_errors(run, items[:half]) + results_or_errors(run, items[half:])
