"""Pickles that the release wrote still open, as what they were."""

import importlib
import pickle
import re

import pytest

import arrayshim.testing  # noqa: F401
from tests.harness.mistakes import sample_texts
from tests.harness.samples import BY_PATH

from .expressions import agree, attempt, is_caught_by, public_classes
from .pickling import about, lookup
from .records import CODES, read_pickles, require_recorded_version


def fault(text, data, expected, xp, backend):
    loaded = pickle.loads(data)
    if expected is None:
        wanted = lookup(text, xp)
        is_right = loaded is wanted or acts_alike(text, loaded, wanted, backend)
        return None if is_right else f"loads as {loaded!r}, not {wanted!r}"
    if isinstance(loaded, Exception):
        classes, _, message = expected[:-1].partition("(")
        is_right = is_caught_by(loaded, classes.split("+"))
        return None if is_right and str(loaded) == message else f"is {public_classes(loaded)}"
    got = about(loaded, backend, text)
    return None if agree(got, expected) else f"was {expected}, is {got}"


def acts_alike(text, loaded, wanted, backend):
    """A bound method, for one, loads as another object than the namespace's function."""
    path = text.removeprefix("xp.")
    if text.endswith("__array_namespace_info__"):
        return loaded().dtypes() == wanted().dtypes()
    if path not in BY_PATH or loaded.__name__ != wanted.__name__:
        return False
    if backend is None:  # CuPy, which needs a GPU to do more
        return True
    calls = [sample.replace(path, "function", 1) for sample in sample_texts(path)]
    calls += [re.sub(r"\b([xy]|small)\b", r"\1_int32", calls[0])]
    return all(
        repr(attempt(call, backend, function=loaded))
        == repr(attempt(call, backend, function=wanted))
        for call in calls
    )


def assert_all_open(library, xp=None, backend=None):
    pickles, faults = read_pickles(library), []
    assert pickles
    for text, (data, expected) in pickles.items():
        try:
            found = fault(text, data, expected, xp, backend)
        except Exception as error:
            found = f"{error!r:.200}"
        if found:
            faults.append(f"{text}: {found}")
    if faults:
        pytest.fail("\n".join([f"{len(faults)} of {len(pickles)} fail:", *faults]), pytrace=False)


def test_top_level():
    assert_all_open("arrayshim")


@pytest.mark.library(*CODES)
def test_backend(backend):
    require_recorded_version(backend.library)
    assert_all_open(backend.library, backend.xp, backend)


def test_cupy_without_a_gpu():
    pytest.importorskip("cupy")
    assert_all_open("cupy", importlib.import_module("arrayshim.cupy"))
