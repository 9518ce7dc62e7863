"""One mistake raises one class of exception on every backend, with a message that helps."""

import functools
import pickle
import re

import pytest

import arrayshim
from tests.harness.mistakes import CLASSES, MISTAKES
from tests.released.expressions import Inapplicable, attempt, input_names, values_of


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


def fault(backend, layer, mistake):
    error = attempt(mistake.text, backend, layer)
    if isinstance(error, Inapplicable) or is_declared_gap(backend, mistake, error):
        return None
    is_ours = layer == "wrapped" or not is_librarys_own(backend, mistake.path)
    if not isinstance(error, Exception):
        return f"gives {error}" if is_ours and not mistake.may_be_extension else None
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
    mistakes = [m for m in MISTAKES if m.kind == kind and layer in m.layers]
    faults = [
        f"{mistake.text} {found}"
        for mistake in mistakes
        if (found := fault(backend, layer, mistake))
    ]
    if faults:
        pytest.fail("\n".join([f"{len(faults)} of {len(mistakes)}:", *faults]), pytrace=False)


@pytest.mark.parametrize("text", ["xp.sum(x, 0)", "xp.squeeze(column)", "xp.ones(2, xp.float32)"])
def test_a_wrapped_namespace_has_the_standards_signature_alone(backend, text):
    assert isinstance(attempt(text, backend, "wrapped"), TypeError)


def test_an_exception_is_of_the_class_that_it_prints(backend):
    error = attempt("xp.sum(x, axis=2)", backend, "wrapped")
    assert type(error) is arrayshim.AxisError
    assert type(pickle.loads(pickle.dumps(error))) is arrayshim.AxisError
