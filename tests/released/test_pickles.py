"""Pickles that the release wrote still open, as what they were."""

import importlib
import pickle

import pytest

from .expressions import agree
from .pickling import about, lookup
from .records import LIBRARIES, read_pickles, require_recorded_version


def fault(text, data, expected, xp, backend):
    loaded = pickle.loads(data)
    if expected is None:
        wanted = lookup(text, xp)
        return None if loaded is wanted else f"loads as {loaded!r}, not {wanted!r}"
    got = about(loaded, backend, text)
    return None if agree(got, expected) else f"was {expected}, is {got}"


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


@pytest.mark.library(*LIBRARIES)
def test_backend(backend):
    require_recorded_version(backend.library)
    assert_all_open(backend.library, backend.xp, backend)


def test_cupy_without_a_gpu():
    pytest.importorskip("cupy")
    assert_all_open("cupy", importlib.import_module("arrayshim.cupy"))
