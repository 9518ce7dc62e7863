"""A native namespace still takes its library's own keywords, with the results that it gave."""

import pytest

from tests.harness.verdicts import assert_all_hold

from .expressions import agree, attempt
from .records import read_json, require_recorded_version


@pytest.mark.library("numpy", "torch", "jax", "dask")
def test_own_keywords(backend):
    require_recorded_version(backend.library)
    if backend.gpu:
        pytest.skip("recorded on the CPU, where NumPy arrays mix with the backend's")

    def verdict(text, expected):
        got = attempt(text, backend)
        is_same = not isinstance(got, Exception) and agree(got, expected)
        return None if is_same else f"{text}: was {expected}, is {got!r:.200}"

    assert_all_hold(verdict(*row) for row in read_json("calls.json")[backend.library].items())


@pytest.mark.parametrize("got", ["float32[3]~1.51", "float64[3]~1.5", "float32[1,3]~1.5"])
def test_a_difference_is_noticed(got):
    assert agree("float32[3]~1.501", "float32[3]~1.5")
    assert not agree(got, "float32[3]~1.5")
