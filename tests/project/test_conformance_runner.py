"""The conformance runner, against a miniature stand-in for the upstream suite."""

import json
import subprocess

import pytest

from conformance import backend, checkout
from conformance.__main__ import _resolve, main

pytestmark = pytest.mark.tooling

CONFTEST = """
from hypothesis import settings

def pytest_addoption(parser):
    parser.addoption("--max-examples", type=int)

def pytest_configure(config):
    settings.register_profile("suite", max_examples=config.getoption("--max-examples"))
    settings.load_profile("suite")
"""

TESTS = """
import os, time
import pytest
from hypothesis import given, strategies as st

def test_crash():
    os.kill(os.getpid(), 9)

def test_exit():
    os._exit(0)

def test_hang():
    time.sleep(60)

def test_skip():
    pytest.skip("not today")

@pytest.mark.parametrize("name", ["good", "bad"])
def test_listed(name):
    assert name == "good"

@given(st.integers())
def test_given(n):
    assert abs(n) < 1000

@pytest.mark.filterwarnings("ignore")
def test_example():
    pytest.skip(str([st.integers().example() for _ in range(3)]))

def test_last():
    print("noise on standard output")
    assert os.environ["FLAVOUR"] == "plain"
    assert os.environ["ARRAY_API_TESTS_VERSION"] == "2025.12"
"""

SETTINGS = """
namespace = "math"
library = "cmath"
environment = { FLAVOUR = "plain" }

[[known]]
tests = ["test_a.py::test_listed[b*]", "test_a.py::test_last"]
error = "AssertionError"
kind = "array object"
reason = "A stand-in."
"""


def git(directory, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    command = ["git", "-C", directory, *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def suite(tmp_path, tmp_path_factory, monkeypatch):
    files = {
        "suite/conftest.py": CONFTEST,
        "suite/array_api_tests/test_a.py": TESTS,
        "suite/array-api/standard.txt": "",
        "backends/fake.toml": SETTINGS,
        "backends/shared.toml": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    root = tmp_path / "suite"
    for part, file in ((".", "conftest.py"), ("array-api", "standard.txt")):
        git(root / part, "init")
        git(root / part, "add", file)
        git(root / part, "commit", "-m", "Start")
        monkeypatch.setitem(checkout.COMMITS, part, git(root / part, "rev-parse", "HEAD"))
    monkeypatch.setattr(backend, "DIRECTORY", tmp_path / "backends")
    monkeypatch.setenv("ARRAY_API_TESTS_DIR", str(root))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))
    return root


def run(suite, *arguments):
    output = suite.parent / "results.json"
    status = main(["--json", str(output), *arguments])
    return status, json.loads(output.read_text())["runs"]


def test_run_resumes_after_a_crash_or_an_exit(suite):
    status, [result] = run(suite, "-k", "test_crash or test_exit or test_last", "fake")
    assert (status, result["unexpected"], result["passed"]) == (1, 2, 1)
    assert "status 0" in result["tests"]["test_a.py::test_exit"]["message"]


def test_run_resumes_after_a_hang(suite):
    status, [result] = run(suite, "--timeout", "2", "-k", "test_hang or test_last", "fake")
    assert (status, result["unexpected"], result["passed"]) == (1, 1, 1)
    assert "no answer within 0:00:02" in result["tests"]["test_a.py::test_hang"]["message"]


def test_known_and_foreign_failures_are_shown_but_tolerated(suite, capsys):
    before = set(suite.rglob("*"))
    selection = "test_listed or test_last or test_skip"
    status, [ours, foreign] = run(suite, "-k", selection, "fake", "bare:fake")
    assert status == 0
    assert [ours[key] for key in ("passed", "skipped", "array object")] == [2, 1, 1]
    assert (foreign["namespace"], foreign["unexpected"]) == ("cmath", 1)
    assert ours["stale_entries"] == {"test_a.py::test_last": "now passes"}
    printed = capsys.readouterr().out
    assert "now passes: test_a.py::test_last" in printed
    assert "skipped 1: not today" in printed
    assert set(suite.rglob("*")) == before


def test_seed_decides_the_examples(suite):
    _, runs = run(suite, "-k", "test_given or test_example", "--seed", "1", "1", "2", "fake")
    for test in ("test_a.py::test_given", "test_a.py::test_example"):
        first, again, other = (result["tests"][test]["message"] for result in runs)
        assert first == again != other
    assert "n=" in runs[0]["tests"]["test_a.py::test_given"]["message"]


def test_collection_error_is_a_failure(suite, capsys):
    (suite / "array_api_tests/test_b.py").write_text("raise KeyError('at import')")
    status, [result] = run(suite, "-k", "test_last", "fake")
    assert (status, result["unexpected"], result["passed"]) == (1, 1, 1)
    assert "at import" in capsys.readouterr().out


def test_run_without_tests_is_a_failure(suite, capsys):
    assert main(["-k", "nothing_is_called_this", "fake"]) == 1
    assert "no test was selected" in capsys.readouterr().out
    (backend.DIRECTORY / "fake.toml").write_text('namespace = "not_installed"')
    assert main(["fake"]) == 1
    assert "No module named 'not_installed'" in capsys.readouterr().out


def test_missing_checkout_has_its_own_status(suite, capsys):
    assert main(["--check-suite"]) == 0
    assert main(["--check-suite", "--suite", str(suite / "absent")]) == 3
    assert f"git clone {checkout.URL}" in capsys.readouterr().err


@pytest.mark.parametrize(("part", "file"), [(".", "conftest.py"), ("array-api", "standard.txt")])
def test_wrong_checkout_is_refused(suite, capsys, part, file):
    (suite / part / file).write_text("# edited")
    assert main(["fake"]) == 2
    assert f"has modified files: {file}" in capsys.readouterr().err
    git(suite / part, "commit", "-am", "Edit")
    assert main(["fake"]) == 2
    assert f"not {checkout.COMMITS[part]}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("array object", "suite", "citation"),
        ("array object", "bug", "kind"),
        ("env", "v", "viron"),
        ('error = "AssertionError"', "", "'error'"),
        *[('"AssertionError"', blank, "text of its error") for blank in ('""', "[]", '["a", " "]')],
    ],
)
def test_malformed_data_file_is_refused(suite, capsys, old, new, complaint):
    (backend.DIRECTORY / "fake.toml").write_text(SETTINGS.replace(old, new))
    assert main(["fake"]) == 2
    assert complaint in capsys.readouterr().err.partition("fake.toml: ")[2]


def test_array_object_excuses_native_runs_only():
    entry = backend.Known(["test"], "array object", "A reason.", "An error.")
    assert [mode for mode in (*backend.MODES, "foreign") if entry.applies(mode)] == ["native"]


def test_patterns_take_brackets_literally():
    assert backend.matches("a.py::test_add", "a.py::test_add[x1, x2]")
    assert backend.matches("a.py::test_add[__*]", "a.py::test_add[__iadd__(x, s)]")
    assert not backend.matches("a.py::test_add", "a.py::test_add_scalars")
    assert not backend.matches("a.py::test_[ab]", "a.py::test_a")


def test_targets_resolve_with_their_backends_settings():
    for name in backend.names():
        namespace, _, mode = _resolve(name, "wrapped")
        assert (namespace.split(".")[:2], mode) == (["arrayshim", name], "wrapped")
    namespace, settings, mode = _resolve("jax.numpy", "wrapped")
    assert (namespace, mode) == ("jax.numpy", "foreign")
    assert settings.environment["JAX_ENABLE_X64"] == "1"


def test_a_listed_test_that_fails_another_way_is_unexpected(suite):
    (backend.DIRECTORY / "fake.toml").write_text(SETTINGS.replace("AssertionError", "TypeError"))
    status, [result] = run(suite, "-k", "test_listed", "fake")
    assert (status, result["unexpected"], result["array object"]) == (1, 1, 0)


@pytest.mark.parametrize("error", ["is immutable", ["is frozen", "is immutable"]])
def test_a_known_failure_is_tied_to_its_error(error):
    entry = backend.Known(["test_a.py::*"], "array object", "why", error)
    assert entry.excuses("test_a.py::test_x", "TypeError: it is immutable")
    assert not entry.excuses("test_a.py::test_x", "AssertionError: wrong value")
    assert not entry.excuses("test_b.py::test_x", "TypeError: it is immutable")


def test_a_sealed_copy_needs_no_git_and_notices_a_change(tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "test_it.py").write_text("pass")
    checkout.copy_sealed(source, tmp_path / "copy")
    assert checkout.find(str(tmp_path / "copy")) == tmp_path / "copy"
    (tmp_path / "copy" / "test_it.py").write_text("assert True")
    with pytest.raises(checkout.CheckoutError, match="has changed"):
        checkout.find(str(tmp_path / "copy"))
