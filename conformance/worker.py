"""The process that runs the suite under pytest, and reports one JSON event a line."""

import faulthandler
import functools
import importlib.util
import json
import os
import random
import sys
import traceback
from collections.abc import Generator
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

import hypothesis
import pytest
from hypothesis.strategies import SearchStrategy

START_UP_SECONDS = 600


class Plugin:
    """Configures Hypothesis and reports results. It touches no assertion."""

    def __init__(self, job: dict[str, Any], events: TextIO) -> None:
        self.job = job
        self.events = events
        self.result: dict[str, Any] = {}

    def send(self, *event: object) -> None:
        print(json.dumps(event), file=self.events, flush=True)

    @pytest.hookimpl(trylast=True)  # after the suite has loaded its own profile
    def pytest_configure(self) -> None:
        hypothesis.settings.register_profile(
            "conformance",
            parent=hypothesis.settings(),
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
            print_blob=False,
            report_multiple_bugs=False,
            suppress_health_check=[hypothesis.HealthCheck.too_slow],
        )
        hypothesis.settings.load_profile("conformance")
        # The suite serialises parameters for a JSON report that we do not ask for. On MLX that
        # fails every test in set-up, because `mx.float32 == None` raises.
        if reporting := sys.modules.get("reporting"):
            vars(reporting)["to_json_serializable"] = lambda value: None

    @pytest.fixture
    def json_metadata(self) -> dict[str, Any]:
        return {}

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            text = report.longreprtext
            message = "\n".join(["in collection:", *text.splitlines()[-4:]])
            result = {"outcome": report.outcome, "message": message, "details": text}
            self.send("result", _name(report.nodeid), result)

    @pytest.hookimpl(trylast=True)  # after -k
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.send("collected", len(items))
        done = set(self.job["done"])
        items[:] = [item for item in items if _name(item.nodeid) not in done]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.result = {"outcome": "passed", "seconds": 0.0}
        random.seed(f"{self.job['seed']} {nodeid}")  # `.example()` shuffles with it
        self.send("started", _name(nodeid))
        _die_after(self.job["timeout"])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        self.result["seconds"] += report.duration
        if not report.passed and self.result["outcome"] != "failed":
            self.result |= {"outcome": report.outcome, "message": report.longreprtext}
            if call.excinfo and report.failed:
                self.result |= _describe(call.excinfo.value)
            elif call.excinfo:
                self.result["message"] = str(call.excinfo.value)
        return report

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        _die_after(START_UP_SECONDS)
        self.send("result", _name(nodeid), self.result)


def _die_after(seconds: float) -> None:
    # The timer is a thread in C, so it ends a hang inside native code too.
    faulthandler.dump_traceback_later(seconds, exit=True)


def _name(nodeid: str) -> str:
    return nodeid.removeprefix("array_api_tests/")


def _describe(error: BaseException) -> dict[str, str]:
    """The error with Hypothesis's notes and the innermost frames; and the whole traceback."""
    frames = [
        f"at {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}: {frame.line}\n"
        for frame in traceback.extract_tb(error.__traceback__)
        if not {"_pytest", "pluggy", "hypothesis"} & set(Path(frame.filename).parts)
    ]
    heading, *notes = traceback.format_exception_only(error)
    return {
        "message": "".join([heading, *frames[-3:], *notes]).strip(),
        "details": "".join(traceback.format_exception(error)),
    }


def _make_examples_repeatable() -> None:
    """`.example()` keeps spare values, so its answer would depend on which tests ran before."""
    example = SearchStrategy.example

    def fresh_example(strategy: SearchStrategy[Any]) -> Any:
        vars(strategy).pop("_SearchStrategy__examples", None)
        return example(strategy)

    SearchStrategy.example = fresh_example  # type: ignore[method-assign, assignment]


def _import_without_complex(suite: Path) -> None:
    """The suite takes the `max` of the complex dtypes on import, and fails if there are none.

    A real dtype stands in for that widest one, so the tests that need it run and fail.
    """
    sys.path.insert(0, str(suite))
    import_module("array_api_tests")
    spec = importlib.util.find_spec("array_api_tests.dtype_helpers")
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    vars(module)["max"] = functools.partial(
        max, default=(sys.modules["namespace_under_test"].float32,)
    )
    spec.loader.exec_module(module)
    del vars(module)["max"]


def _use_device(backend: str, device: str) -> None:
    if backend == "torch":
        import_module("torch").set_default_device(device)
    elif backend == "jax":
        jax = import_module("jax")
        platform, _, index = device.partition(":")
        jax.config.update("jax_default_device", jax.devices(platform)[int(index or 0)])


def _namespace(name: str, mode: str) -> Any:
    xp = import_module(name)
    if mode == "narrow":
        xp = import_module("arrayshim").narrow(xp)
    if mode in ("wrapped", "narrow"):
        xp = import_module("arrayshim").wrapped(xp)
    return xp


def main(job: dict[str, Any]) -> None:
    # Events keep the real standard output; whatever else is printed goes to the log.
    plugin = Plugin(job, os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)
    faulthandler.enable()
    _die_after(START_UP_SECONDS)

    if job["device"]:
        _use_device(job["backend"], job["device"])
    sys.modules["namespace_under_test"] = _namespace(job["namespace"], job["mode"])
    os.environ["ARRAY_API_TESTS_MODULE"] = "namespace_under_test"
    _make_examples_repeatable()
    # Keeps bytecode out of the checkout. Set any earlier, it would recompile the whole backend.
    sys.pycache_prefix = job["pycache"]

    suite = Path(job["suite"])
    if {"complex64", "complex128"} <= set(os.environ["ARRAY_API_TESTS_SKIP_DTYPES"].split(",")):
        _import_without_complex(suite)
    arguments = [
        str(suite / "array_api_tests"),
        f"--rootdir={suite}",
        f"--hypothesis-seed={job['seed']}",
        *("-p", "_hypothesis_pytestplugin", "-p", "no:cacheprovider", "-p", "no:faulthandler"),
        *("-qq", "--capture=no", "--tb=native", "--no-summary", "-Wignore"),
        "--continue-on-collection-errors",
        *job["options"],
    ]
    status = pytest.main(arguments, plugins=[plugin])
    codes = pytest.ExitCode
    if status in (codes.OK, codes.TESTS_FAILED, codes.NO_TESTS_COLLECTED):
        plugin.send("complete")
    sys.stdout.flush()
    os._exit(status)  # a backend's threads could delay an ordinary exit for ever


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
