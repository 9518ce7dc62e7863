"""One mistake raises one class of exception on every backend, with a message that helps."""

import functools
import re

import pytest

from tests.harness.mistakes import CLASSES, MISTAKES
from tests.released.expressions import Inapplicable, attempt, input_names, is_caught_by, values_of
from tests.released.records import (
    read_json,
    read_outcomes,
    recorded_version_is_installed,
    version_of,
)


def is_librarys_own(backend, path):
    function = functools.reduce(getattr, path.split("."), backend.xp)
    return not (getattr(function, "__module__", None) or "").startswith("arrayshim")


def is_declared_gap(backend, mistake, error):
    dtypes = [values_of(name).dtype.name for name in input_names(mistake.text)]
    return isinstance(error, NotImplementedError) and backend.in_gap(mistake.path, *dtypes)


def omissions(mistake, message):
    """What the message should mention, and does not."""
    name = mistake.path.rpartition(".")[2]
    culprits = map(values_of, mistake.at_fault)
    details = [str(x.shape if mistake.kind == "shape" else x.dtype) for x in culprits]
    missing = [detail for detail in details if detail not in message]
    return missing if re.search(rf"\b{name}\b", message) else [name, *missing]


def fault(backend, layer, mistake, released):
    """`released` is "accepted", "gap", the classes that the release raised, or None if unknown."""
    error = attempt(mistake.text, backend, layer)
    is_error = isinstance(error, Exception)
    if isinstance(error, Inapplicable):
        return None
    if mistake.may_be_extension and released == "accepted":
        return f"was accepted, and raises {error!r:.150}" if is_error else None
    if is_declared_gap(backend, mistake, error):
        return None
    is_ours = layer == "wrapped" or not is_librarys_own(backend, mistake.path)
    if not is_error:
        takes_lists = mistake.kind == "not an array" and backend.library in ("numpy", "dask")
        may_pass = mistake.may_be_extension and (takes_lists or released in (None, "gap"))
        return f"gives {error}" if is_ours and not may_pass else None
    if released not in (None, "accepted", "gap") and not is_caught_by(error, released.split()):
        return f"was {released}, and is {error!r:.150}"
    if not is_ours:
        return None
    if lacking := [cls.__name__ for cls in CLASSES[mistake.kind] if not isinstance(error, cls)]:
        return f"is no {' or '.join(lacking)}: {error!r:.150}"
    keeps_own_words = (backend.library, layer) == ("numpy", "native")
    if mistake.path and not keeps_own_words and (missing := omissions(mistake, str(error))):
        return f"does not mention {', '.join(missing)}: {error!r:.150}"
    return None


@pytest.mark.parametrize(
    ("kind", "layer"), sorted({(m.kind, layer) for m in MISTAKES for layer in m.layers})
)
def test_mistakes(backend, kind, layer):
    is_recorded = not backend.gpu and recorded_version_is_installed(backend.library)
    released = read_outcomes("mistakes.txt")[backend.library, layer] if is_recorded else {}
    if (
        released
        and version_of(backend.library) != read_json("names.json")["versions"][backend.library]
    ):
        # A newer library may raise other classes of its own.
        released = {text: was for text, was in released.items() if was in ("accepted", "gap")}
    mistakes = [m for m in MISTAKES if m.kind == kind and layer in m.layers]
    faults = [
        f"{mistake.text} {found}"
        for mistake in mistakes
        if (found := fault(backend, layer, mistake, released.get(mistake.text)))
    ]
    if faults:
        pytest.fail("\n".join([f"{len(faults)} of {len(mistakes)}:", *faults]), pytrace=False)
