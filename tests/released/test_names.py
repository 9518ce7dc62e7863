"""Every public name of the release still exists, and takes the arguments that it took."""

import functools
import importlib
import inspect
import warnings

import pytest

import arrayshim
import arrayshim.testing
from tests.harness.checks import assert_no_faults

from .names import broken_bindings, modules_of, parameters
from .records import read_json

RECORD = read_json("names.json")
# The namespaces that array-api-compat also offers, each with the module whose names it keeps.
KEEPS_NAMES_OF = {"numpy": "numpy", "torch": "torch", "jax": "jax.numpy", "dask": "dask.array"}
KEEPS_NAMES_OF |= {"cupy": "cupy"}


def member(root, path):
    return functools.reduce(getattr, path.split("."), root)


def is_same(ours, own):
    """A submodule that was not loaded yet has a stand-in, until its first use."""
    return ours is own or (inspect.ismodule(own) and ours == own)


def signature_faults(root, recorded):
    for path, text in recorded.items():
        function = member(root, path)
        if text is not None and (broken := broken_bindings(text, function)):
            yield f"{path}{parameters(function)} was {text}, and refuses {' '.join(broken)}"


def listing_faults(library):
    for label, module in modules_of(library).items():
        name, listing = RECORD["modules"][label]
        recorded = set(RECORD["listings"][listing].split())
        if name != module.__name__ and repr(module) != f"<namespace {name}>":
            yield f"{label} is called {module!r}, not {name}"
        if lost := recorded - (set(module.__all__) & set(dir(module))):
            yield f"{label} does not list {sorted(lost)}"
        if lost := [name for name in recorded if not hasattr(module, name)]:
            yield f"{label} lacks {sorted(lost)}"


def own_name_faults(library):
    modules = modules_of(library)
    for part in ("", "linalg", "fft") if library in KEEPS_NAMES_OF else ():
        ours = modules[f"{library} native {part}".strip()]
        theirs = importlib.import_module(f"{KEEPS_NAMES_OF[library]}.{part}".strip("."))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of deprecated names
            names = {n for n in dir(theirs) if not n.startswith("_") and hasattr(theirs, n)}
            # PyTorch rebinds manual_seed when its compiler is imported, which may be after we were.
            for name in sorted(names - set(ours.__all__) - {"manual_seed"}):
                own = getattr(theirs, name)
                # A submodule joins its package when it is imported, which may be after ours was.
                is_late = isinstance(own, type(theirs)) and not hasattr(ours, name)
                if not is_late and not is_same(getattr(ours, name, None), own):
                    yield f"{ours.__name__}.{name} is not {theirs.__name__}'s"
        if not part and ours.__dict__.get("__version__") != getattr(theirs, "__version__", None):
            yield f"{ours.__name__}.__version__ is not {theirs.__name__}'s"


def test_top_level_exports():
    assert set(RECORD["exports"]["arrayshim"].split()) <= set(arrayshim.__all__)
    testing = {path[8:] for path in RECORD["objects"] if path.startswith("testing.")}
    assert testing <= set(arrayshim.testing.__all__)


def test_functions_and_members_take_what_they_took():
    assert_no_faults(list(signature_faults(arrayshim, RECORD["objects"])))


def test_namespace_lists_its_names(backend):
    assert_no_faults(list(listing_faults(backend.library)))


@pytest.mark.library(*KEEPS_NAMES_OF)
def test_namespace_keeps_its_librarys_names(backend):
    assert_no_faults(list(own_name_faults(backend.library)))


def test_cupy_without_a_gpu():
    pytest.importorskip("cupy")
    signatures = signature_faults(importlib.import_module("arrayshim.cupy"), RECORD["cupy"])
    assert_no_faults([*listing_faults("cupy"), *own_name_faults("cupy"), *signatures])


@pytest.mark.parametrize(
    "narrower",
    [lambda x, /, *, axis=0, **k: 0, lambda x, /, dim=0: 0, lambda x, /, axis, **k: 0],
    ids=["keyword only", "renamed", "required"],
)
def test_a_narrower_signature_is_noticed(narrower):
    assert broken_bindings("(x, /, axis=0, **kwargs)", narrower)
    assert not broken_bindings("(x, /, axis=0, **kwargs)", lambda x, axis=0, more=1, **k: 0)
