"""The pytest plugin: it runs a suite's cases for array-api-strict on a wrapped namespace."""

import collections
import importlib
import json
import os
import types
import zlib
from pathlib import Path
from typing import Any

import numpy
import pytest

import arrayshim

from ..backend import load
from .run import PLAN, Outcome, Run
from .suites import REFERENCE, SUITES

run = Run(**json.loads(os.environ[PLAN]))
suite = SUITES[run.suite]
xp: Any = None
if run.backend != REFERENCE:
    xp = arrayshim.wrapped(importlib.import_module(load(run.backend).namespace), like_numpy=True)


def pytest_configure() -> None:
    if run.suite == "tensorly" and xp is not None:
        from examples.adapters.tensorly_backend import use

        use(xp)
    if run.suite != "sklearn":
        return
    from sklearn.utils import _array_api, _testing  # before any test module imports their names

    own = _testing._array_api_for_tests

    def combinations(*args: Any, **kwargs: Any) -> list[tuple[str, None, str]]:
        return [(REFERENCE, None, "float64"), (REFERENCE, None, "float32")]  # without its devices

    def namespace_and_device(array_namespace: str, *args: Any, **kwargs: Any) -> Any:
        if xp is not None and array_namespace == REFERENCE:
            return xp, xp.empty(0).device
        return own(array_namespace, *args, **kwargs)

    _array_api.yield_namespace_device_dtype_combinations = combinations
    _testing._array_api_for_tests = namespace_and_device


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    if not collection_path.match("test_*.py"):
        return None
    has_cases = (
        collection_path.name == "test_common.py" or suite.word in collection_path.read_text()
    )
    return None if has_cases and run.takes(collection_path.name) else True


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    chosen, counts = set(), collections.Counter[str]()
    with_backend = {one.nodeid for one in items if "nx" in getattr(one, "fixturenames", ())}
    for case in sorted((item.nodeid for item in items), key=lambda case: zlib.crc32(case.encode())):
        function, _, parameters = case.partition("[")
        is_ours = REFERENCE in parameters and "strictest" not in parameters
        if is_ours or run.suite == "tensorly" or case in with_backend:
            counts[function] += 1
            if counts[function] <= (run.cases or suite.cases_per_function or len(items)):
                chosen.add(case)
    if xp is not None:
        chosen &= run.reference().passed()
    chosen -= run.outcomes().keys()
    items[:] = [item for item in items if item.nodeid in chosen]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: Any) -> None:
    run.record(item.nodeid, Outcome("failed", "It ended the process."))  # unless a report follows
    if suite.has_adapter:
        numpy.random.seed(0)  # some of their tests draw without a seed
    if run.suite == "pot" and xp is not None:
        from examples.adapters.pot_backend import register

        item.callspec.params["nx"] = register(xp)
    if run.suite == "scipy" and xp is not None and "xp" in item.callspec.params:
        # SciPy's fixture finds a test's marks by `__name__`, and the namespace by `empty`.
        item.callspec.params["xp"] = stand_in = types.ModuleType(REFERENCE)
        vars(stand_in)["empty"] = xp.empty


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: Any) -> None:
    if run.suite == "extra" and xp is not None:
        item.funcargs.update(xp=xp, device=xp.empty(0).device)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" or not report.passed:
        run.record(report.nodeid, Outcome(report.outcome, report.longreprtext, report.duration))
