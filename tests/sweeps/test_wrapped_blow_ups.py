"""Wrapped indexing and the layers neither kill the process nor do needless work."""

import contextlib
import sys

import numpy as np
import pytest

from arrayshim import move_to, narrow, to_numpy, wrap, wrapped
from tests.harness.isolation import isolated_verdicts
from tests.harness.verdicts import assert_all_hold, evaluate
from tests.harness.wrapping import make


def survives(backend, text):
    names = {"xp": wrapped(backend.xp), "move_to": move_to, "narrow": narrow, "wrap": wrap}
    names["x"] = make(backend, np.ones((2, 2), "float32"))
    names["i"] = make(backend, np.zeros(10**6, "int32"))
    names["far"] = make(backend, [2**40, -(2**40)])
    with contextlib.suppress(Exception):
        result = evaluate(text, **names)
        if backend.library != "dask" or result.size < 10**9:
            to_numpy(result)


@pytest.mark.long
def test_process_survives(backend):
    probes = [
        *[
            "x[far, 0]",
            "x[far, 0] = 1; x",
            "x[0, far] += 1; x",
            "x[2**62, 0]",
            "x[: 2**63, ::2**62]",
        ],
        *["x[i[:, None], i]", "i[:, None] - i", "i[:, None] @ i[None, :]"],
        "move_to(np.arange(4.0)[::-1], xp)",
        *["xp.asarray(wrap(np.arange(4.0)[::-1]))", "narrow(xp).ones(2**62)"],
        "narrow(xp).from_dlpack(np.arange(4.0)[::-1])",
        *["(i + -(2**31)) // -1", "(i + -(2**31)) % -1"],
    ]
    assert_all_hold(isolated_verdicts(backend, [(survives, probe) for probe in probes]))


def calls_into(library, function):
    """How many of the library's Python functions run."""
    count = 0

    def profile(frame, event, argument):
        nonlocal count
        count += event == "call" and frame.f_globals.get("__name__", "").startswith(library)

    sys.setprofile(profile)
    try:
        function()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("layer", [narrow, wrapped])
def test_a_list_of_numpy_scalars_is_converted_at_once(backend, xp, layer):
    scalars = list(np.arange(200, dtype="float32"))

    def work(namespace):
        namespace.asarray(scalars)  # the first call may compile
        return calls_into(backend.library, lambda: namespace.asarray(scalars))

    assert work(layer(xp)) <= 3 * work(xp) + 5 * len(scalars)
    np.testing.assert_array_equal(to_numpy(layer(xp).asarray(scalars)), scalars)
