"""Changing `array_api_compat` to `arrayshim` in the imports, and vendoring."""

import fnmatch
import importlib
import inspect
import operator
import os
import re
import shutil
import subprocess
import sys
from inspect import Parameter
from pathlib import Path

import array_api_compat
import numpy as np
import pytest

import arrayshim
from arrayshim._functions import FUNCTIONS
from arrayshim.testing import assert_close
from tests.harness import ROOT
from tests.harness.processes import run_python

# array-api-compat's tests that fail on purpose. docs/migration.md lists each difference.
DIFFERENCES = {
    "test_array_namespace[[]jax.numpy-*-True]": "JAX is adapted, so use_compat=True is valid",
    "test_array_namespace[[]jax.numpy-None-None]": "JAX arrays get arrayshim.jax",
    "test_array_namespace[[]ndonnx-*-True]": "ndonnx is adapted, so use_compat=True is valid",
    "test_array_namespace[[]ndonnx-*-None]": "ndonnx arrays get arrayshim.ndonnx",
    "test_compat_doesnt_add_names[[]numpy-]": "bfloat16 is added",
    "test_compat_doesnt_add_names[[]dask.array-]": "float16 and bfloat16 are added",
    "test_array_api_names[[]dask.array-]": "the functions that array-api-compat lacks are there",
    "test_array_api_names[[]dask.array-linalg]": "the same",
    "test_view_or_copy[[]conj-torch]": "conj is physical, and never gives its argument",
    "test_view_or_copy[[]positive-torch]": "nor does positive",
    "TestResultType::test_one_arg": "result_type of a string raises TypeError",
    "TestResultType::test_two_args": "result_type needs an array or a dtype, as the standard says",
}
# These start interpreters that would import array-api-compat itself. The first asks for jax.numpy,
# and test_no_backend_is_imported_unasked runs the body of the second.
IN_SUBPROCESSES = "not test_jax_backwards_compat and not test_numpy_dependency"


def run_migrated(package, folders, selection, tmp_path):
    """Each outcome of another package's installed tests, by name, with arrayshim swapped in."""
    root = Path(importlib.util.find_spec(package).origin).parent
    (tmp_path / "pytest.ini").touch()
    command = [
        *(sys.executable, "-m", "pytest", "-p", "tests.harness.migrated", "--assert=plain"),
        *("-p", "no:cacheprovider", "-c", tmp_path / "pytest.ini", "--rootdir", root),
        *("-q", "--tb=no", "-rfEp", "-k", selection, *[root / folder for folder in folders]),
    ]
    environment = {**os.environ, "COLUMNS": "300", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout[-3000:] + done.stderr[-3000:]
    rows = re.findall(r"^(PASSED|FAILED|ERROR) \S+?\.py::(.*?)(?: - (.*))?$", done.stdout, re.M)
    return {name: (outcome, message) for outcome, name, message in rows}


def test_array_api_compats_own_tests(tmp_path):
    outcomes = run_migrated(
        "array_api_compat", ["tests", "vendor_tests"], IN_SUBPROCESSES, tmp_path
    )
    failed = {name: text for name, (outcome, text) in outcomes.items() if outcome != "PASSED"}
    expected = {name for pattern in DIFFERENCES for name in fnmatch.filter(outcomes, pattern)}
    assert {name: failed[name] for name in failed.keys() - expected} == {}
    assert expected - failed.keys() == set(), "no longer a difference"
    assert len(outcomes) - len(failed) > 150


def test_no_backend_is_imported_unasked():
    run_python("""
        import tests.harness.migrated
        from array_api_compat.tests.test_no_dependencies import _test_dependency
        for name in "cupy numpy torch dask.array jax.numpy mparray sparse array_api_strict".split():
            _test_dependency(name)
    """)


def test_array_api_extras_own_tests_with_its_fast_paths(tmp_path):
    # Its Hypothesis test and its deprecation tests rely on settings that its wheel leaves out.
    selection = (
        "(numpy or torch) and not (gpu or readonly or dask or jax or hypothesis or deprecat)"
    )
    outcomes = run_migrated("array_api_extra", ["tests/main"], selection, tmp_path)
    assert {name: row for name, row in outcomes.items() if row[0] != "PASSED"} == {}
    assert len(outcomes) > 500


def test_the_helpers_have_the_same_signatures():
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    helpers = dict(inspect.getmembers(array_api_compat, inspect.isfunction))
    assert len(helpers) > 20
    for name, theirs in helpers.items():
        assert parameters(getattr(arrayshim, name)) == parameters(theirs), name


# Deprecated spellings, which only the older of the supported NumPy and JAX releases still show.
REMOVED_UPSTREAM = [("reshape", "newshape"), ("clip", "a")]
BEFORE = {
    "numpy": "array_api_compat.numpy",
    "torch": "array_api_compat.torch",
    "dask": "array_api_compat.dask.array",
    "cupy": "array_api_compat.cupy",
    "jax": "jax.numpy",
}


@pytest.fixture
def before(backend):
    """The namespace that array-api-compat gives for the same arrays."""
    return importlib.import_module(BEFORE[backend.library])


@pytest.mark.library(*BEFORE)
def test_no_name_is_lost(backend, xp):
    # In a new process, since each package has the names that the library had when it was imported.
    run_python(f"""
        import {BEFORE[backend.library]} as before, {xp.__name__} as xp
        for ours, theirs in [(xp, before), (xp.linalg, before.linalg), (xp.fft, before.fft)]:
            names = [n for n in dir(theirs) if not n.startswith("_")]
            lost = [n for n in names if hasattr(theirs, n) and not hasattr(ours, n)]
            assert not lost, lost
    """)


@pytest.mark.library(*BEFORE)
def test_every_optional_argument_is_still_accepted(xp, before):
    refused = []
    for function in FUNCTIONS:
        try:
            theirs, ours = [
                inspect.signature(operator.attrgetter(function.path)(m)) for m in (before, xp)
            ]
        except (ValueError, AttributeError):
            continue  # a built-in shows no signature, and array-api-compat lacks some functions
        parameters = [p for p in theirs.parameters.values() if not p.name.startswith("_")]
        parameters = [p for p in parameters if (function.name, p.name) not in REMOVED_UPSTREAM]
        if any(p.kind == p.VAR_POSITIONAL for p in parameters):
            continue
        positional = [p for p in parameters if p.kind <= Parameter.POSITIONAL_OR_KEYWORD]
        optional = [
            p for p in parameters if p.default is not p.empty and p.kind != p.POSITIONAL_ONLY
        ]
        for args, keywords in [(positional, []), *[([], [p.name]) for p in optional]]:
            try:
                ours.bind_partial(*args, **dict.fromkeys(keywords))
            except TypeError as error:
                refused.append(f"{function.path}: {error}")
    assert refused == []


@pytest.mark.library("numpy", "jax", "dask", "cupy")
def test_clip_takes_the_older_names_of_its_bounds(backend, xp):
    x = backend.array(np.array([1, 5, 9], "float32"))
    assert_close(xp.clip(x, a_min=2, a_max=6), [2, 5, 6])
    assert_close(xp.clip(x, 2.0, a_max=6.0), [2, 5, 6])
    with pytest.raises(TypeError, match="same argument"):
        xp.clip(x, 2, a_min=3)


@pytest.mark.library("numpy", "dask", "tensorflow", "mlx")
def test_results_are_of_the_namespaces_classes(xp):
    m, linalg = xp.eye(2), xp.linalg
    assert type(xp.unique_all(m)) is xp.UniqueAllResult
    assert type(xp.unique_counts(m)) is xp.UniqueCountsResult
    assert type(xp.unique_inverse(m)) is xp.UniqueInverseResult
    for name in "Eig", "Eigh", "QR", "Slogdet", "SVD":
        assert type(getattr(linalg, name.lower())(m)) is getattr(linalg, f"{name}Result")


def test_a_layers_name_is_a_dotted_path_that_no_library_has(xp):
    wrapped, narrowed = arrayshim.wrapped(xp), arrayshim.narrow(xp)
    assert wrapped.__name__ == f"{xp.__name__}.wrapped"
    assert arrayshim.wrapped(narrowed).linalg.__name__ == f"{xp.__name__}.narrow.wrapped.linalg"
    assert repr(wrapped) == f"<namespace arrayshim.wrapped({xp.__name__})>"


@pytest.mark.library("torch")
def test_conj_is_physical(xp):
    assert xp.conj(xp.asarray([1j])).numpy().tolist() == [-1j]  # which a lazy one refuses


BEYOND_THE_STANDARD = {
    "numpy": """
        sum(x, 0, None, None, True); max(x, 1, None, True); mean(x, 0, xp.float64); any(x, 0, None)
        argmax(x, 0, None); take(x, i + 5, 1, None, "wrap"); take(x, indices=i, axis=1)
        repeat(x, repeats=2); count_nonzero(x, 0, True); sum(x, where=x > 1, initial=3)
        linalg.vecdot(x, x, keepdims=True); asarray(xp.can_cast(x.dtype, xp.float16, "same_kind"))
        pow(x, 2, out=xp.empty_like(x)); einsum("ij->j", x); sort(x, axis=None); std(x, where=x > 0)
        """,
    "torch": """
        cumulative_sum(x, axis=0, out=xp.empty(0)); linalg.outer(x[0], x[1], out=xp.empty(0))
        linalg.eigvals(x, out=xp.empty(0, dtype=xp.complex64))
        linalg.matrix_norm(x, 1, (0, 1), True)
        linalg.eig(x, out=[xp.empty(0, dtype=xp.complex64) for _ in "ab"])[0]
        moveaxis(x, source=0, destination=1); argmax(x, 0); stack([x, x], dim=1); add(x, x, alpha=2)
        fft.fft(x, dim=0); einsum("ij->j", x); zeros(2, requires_grad=True); tile(x, (2,))
        """,
    "jax": """
        arange(0, 4, 1, xp.int8); asarray(x, xp.int8, "K"); linspace(0, 1, 3, False); eye(2, M=3)
        full_like(x, 1, None, (3,)); take(x, i + 5, 1, None, "wrap"); isin(i, i, False, True)
        sum(x, 0, None, None, True, 2); mean(x, 0, None, None, True); repeat(x, repeats=2)
        linalg.svd(x, False, False); linalg.pinv(x, None, False); linalg.matrix_rank(x, 1e-3)
        take_along_axis(x, i[None] + 5, 1, "clip"); add.reduce(x); einsum("ij->j", x)
        """,
    "dask": """
        sum(x, 0); mean(x, 0, dtype=xp.float64); max(x, axis=0, split_every=2); ones(4, chunks=2)
        einsum("ij->j", x); argmax(x, 0); asarray([1, 2], chunks=1); repeat(x, 2, 0); stack([x], 1)
        """,
}


@pytest.mark.library(*BEYOND_THE_STANDARD)
def test_calls_beyond_the_standard_give_the_same(backend, xp, before):
    x, i = backend.array(np.array([[1, 2], [4, 3]], "float32")), backend.array(np.array([1, 0]))
    for call in re.split(r"\s*[;\n]\s*", BEYOND_THE_STANDARD[backend.library].strip()):
        ours, theirs = [eval(f"xp.{call}", {"xp": m, "x": x, "i": i}) for m in (xp, before)]
        try:
            assert_close(ours, theirs)
        except AssertionError as error:
            pytest.fail(f"{call}: {error}")


def test_vendoring(tmp_path):
    """Two copies, with the installed package out of reach. The nested one meets every backend."""
    names = ["shim", "mylib._vendor.shim"]
    for name in names:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "arrayshim", tmp_path.joinpath(*name.split(".")), ignore=ignored)
    run_python(f"""
        import importlib, importlib.util, pickle, sys
        sys.path.insert(0, {str(tmp_path)!r})
        sys.modules["arrayshim"] = None
        import numpy as np

        for name in {names}:
            shim = importlib.import_module(name)
            testing = importlib.import_module(name + ".testing")
            registry = importlib.import_module(name + "._core.libraries")
            for key, library in registry.LIBRARIES.items():
                obstacle = importlib.import_module(name + ".testing._libraries").obstacle
                if (name == "shim" and key != "numpy") or obstacle(key):
                    continue
                xp = library.namespace()
                assert xp.__name__.startswith(name), key
                x = shim.move_to(np.array([3, 4], "float32"), xp)
                assert shim.array_namespace(x) is xp, key
                assert getattr(shim, f"is_{{key}}_namespace")(xp), key
                for layer in (shim.wrapped(xp), shim.wrapped(shim.narrow(xp))):
                    y = pickle.loads(pickle.dumps(layer.asarray(x)))
                    assert type(y) is shim.Array and shim.array_namespace(y) is layer, key
                    assert pickle.loads(pickle.dumps(layer)) is layer, key
                    testing.assert_close(layer.sqrt(layer.sum(y * y)), 5)
            testing.check_portable(abs, np.ones(2), backends="numpy")
    """)
