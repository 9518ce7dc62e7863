"""Inputs from public bug reports. Each names its source in `data/cases.json`."""

import builtins
import json
import math
import re

import numpy as np
import pytest

from arrayshim._core.lattice import STANDARD
from tests.harness import DATA

CASES = json.loads((DATA / "cases.json").read_text())


def decode(value):
    if isinstance(value, list):
        return [decode(item) for item in value]
    if isinstance(value, dict):
        return complex(float(value["re"]), float(value["im"]))
    return float(value) if isinstance(value, str) else value


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*degrees of freedom")
@pytest.mark.parametrize("reported", CASES, ids=lambda reported: reported["id"])
def test_reported_case(backend, xp, reported):
    expression = reported["expr"]
    paths = re.findall(r"xp\.([\w.]+)", expression)
    dtypes = [name for name in [*paths, reported["dtype"]] if name in STANDARD]
    if lacking := set(dtypes) - set(backend.dtypes):
        pytest.skip(f"{backend.library} has no {lacking.pop()}")

    def evaluate():
        return eval(expression, {"xp": xp, "inf": math.inf, "nan": math.nan})

    in_gap = any(backend.in_gap(path, *dtypes) for path in paths)
    if in_gap or reported["raises"]:
        with pytest.raises(NotImplementedError if in_gap else vars(builtins)[reported["raises"]]):
            evaluate()
        return

    result = evaluate()
    assert backend.is_native(result)
    got = backend.to_numpy(result)
    expected = np.asarray(decode(reported["value"]), reported["dtype"] or got.dtype)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(got, expected)
    elif ulps := reported.get("ulps", 4 * ("linalg" in expression)):
        np.testing.assert_allclose(got, expected, rtol=ulps * np.finfo(got.dtype).eps)
    else:
        assert repr(got.tolist()) == repr(expected.tolist())  # tells the zeros apart
