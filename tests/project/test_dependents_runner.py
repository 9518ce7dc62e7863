"""The runner of the dependents' suites: its verdicts, and its resumption after a crash."""

import sys

import pytest

from conformance.dependents.__main__ import main, report, verdicts
from conformance.dependents.run import Outcome, Run, RunError
from conformance.dependents.suites import SUITES, Known, known_failures

pytestmark = pytest.mark.tooling

KNOWN = Known(["torch"], ["*::test_listed"], ["ZeroDivisionError"], "It divides by zero.")
FAILED = Outcome("failed", "ZeroDivisionError: division by zero")


@pytest.fixture
def run(tmp_path):
    return Run("extra", "torch", str(tmp_path))


def columns(run, outcomes):
    for case, outcome in outcomes.items():
        run.reference().record(case, Outcome("passed"))
        if outcome is not None:
            run.record(case, outcome)
    return [verdicts(run, [KNOWN])[case][0] for case in outcomes]


def test_a_known_failure_needs_its_test_and_its_error(run, capsys):
    outcomes = {
        "a.py::test_listed[1]": FAILED,
        "a.py::test_listed[2]": Outcome("failed", "ValueError"),
        "a.py::test_other": FAILED,
        "a.py::test_never_collected": None,
        "a.py::test_good": Outcome("passed"),
    }
    assert columns(run, outcomes) == ["known", *["unexpected"] * 3, "passed"]
    assert report([run], {"extra": [KNOWN]}) == 1
    assert "FAILED on torch: a.py::test_other" in capsys.readouterr().out


def test_only_what_the_reference_passes_counts(run):
    run.reference().record("a.py::test_broken", FAILED)
    run.record("a.py::test_broken", FAILED)
    assert report([run], {"extra": []}) == 1, "a run in which nothing passed is no success"
    assert columns(run, {"a.py::test_good": Outcome("passed")}) == ["passed"]
    assert report([run], {"extra": []}) == 0


def test_a_run_goes_on_after_a_crash_and_is_not_repeated(run, monkeypatch):
    code = f"""
import os
from conformance.dependents.run import Outcome, Run
run = {run!r}
if not run.outcomes():
    run.record("crash", Outcome("failed", "It ended the process."))
    os._exit(0)
run.record("next", Outcome("passed"))
print("=== 1 passed ===")
"""
    monkeypatch.setattr(Run, "command", lambda self: [sys.executable, "-c", code])
    for _ in range(2):
        run.execute(print)
    assert list(run.outcomes()) == ["crash", "next"]
    assert len(run.log.read_text().splitlines()) == 2


def test_a_run_without_progress_stops(run, monkeypatch):
    monkeypatch.setattr(Run, "command", lambda self: [sys.executable, "-c", "import missing"])
    with pytest.raises(RunError, match="No module named 'missing'"):
        run.execute(print)


def test_every_known_failure_names_its_error():
    assert all(known_failures(suite) for suite in SUITES)
    with pytest.raises(ValueError, match="needs backends, tests, errors and a reason"):
        Known(["torch"], ["*"], [], "No error is named.")


def test_a_bad_share_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["numpy", "--share", "0"])
    assert "--share" in capsys.readouterr().err
