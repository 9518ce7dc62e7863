"""`special` against mpmath, and against SciPy where a function has no ordinary value."""

import itertools
import math

import numpy as np
import pytest
import scipy.special

from arrayshim import special
from tests.harness.processes import run_python
from tests.harness.verdicts import assert_all_hold
from tools import coefficients
from tools import special_accuracy as accuracy

from .cases import fault
from .test_distributions import ON_HARD_INPUT

EDGES = [-math.inf, -3, -2.5, -1, -0.0, 0, 0.5, 1, 2, math.inf, math.nan]


def _results(backend, execution, calls):
    """One compilation serves all the calls."""

    def function(*arrays):
        rest = iter(arrays)
        return [accuracy.call(name, *[next(rest) for _ in operands]) for name, operands in calls]

    run = backend.compilers.get(execution, lambda function: function)(function)
    return map(backend.to_numpy, run(*[backend.array(x) for _, xs in calls for x in xs]))


def _verdicts(backend, execution, dtype, draws):
    samples = {name: accuracy.samples(name, dtype, draws) for name in accuracy.REFERENCES}
    calls = [(name, operands) for name, (operands, _) in samples.items()]
    for (name, operands), got in zip(calls, _results(backend, execution, calls), strict=True):
        errors = accuracy.errors(name, got, samples[name][1])
        place = [x[np.unravel_index(errors.argmax(), errors.shape)[0]] for x in operands]
        yield None if errors.max() <= accuracy.LIMIT else f"{name}{place}: {errors.max():.0f} ULP"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_accuracy(backend, execution, dtype, long):
    if execution in ("strided", "whole") or (not long and execution != "eager"):
        pytest.skip("it reaches the same kernels, or is for --long")
    assert_all_hold(_verdicts(backend, execution, dtype, accuracy.DRAWS if long else 12))


@pytest.mark.parametrize("dtype", ["float32", pytest.param("float64", marks=pytest.mark.long)])
def test_edges_are_scipys(backend, dtype, long):
    def operands(name):
        pairs = np.array(list(itertools.product(EDGES, EDGES)), dtype)
        is_binary = name in ("betaln", "xlogy", "xlog1py", "rel_entr")
        return [pairs] if name in accuracy.OF_ROWS else list(pairs.T[: 1 + is_binary])

    def expected(name, arrays):
        options = {"axis": -1} if name in accuracy.OF_ROWS else {}
        return getattr(scipy.special, name)(*[x.astype(float) for x in arrays], **options)

    calls = [(name, operands(name)) for name in accuracy.REFERENCES]
    for execution in [backend.batching_transform, *(backend.costly_compilers[:1] if long else ())]:
        pairs = zip(calls, _results(backend, execution, calls), strict=True)
        assert_all_hold(fault(call[0], [got], [expected(*call)]) for call, got in pairs)


def test_the_references_cover_the_module():
    assert sorted([*accuracy.REFERENCES, *ON_HARD_INPUT, "chdtr", "chdtrc"]) == special.__all__


def test_numpy_needs_no_scipy():
    script = """
        import sys; sys.modules["scipy"] = None
        import numpy as np
        from arrayshim import extra, special
        print(f"{special.ndtr(np.array(-10.0)):.9e}", extra.cho_solve(np.eye(2) * 2, np.ones(2)))
    """
    assert run_python(script).split() == ["7.619853024e-24", "[0.25", "0.25]"]


@pytest.mark.long
def test_the_coefficients_are_those_that_the_script_derives():
    assert coefficients.TARGET.read_text(encoding="utf-8") == coefficients.text()
