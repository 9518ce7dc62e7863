"""One run of the suite: its plan, the worker processes that carry it out, and its results."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .backend import Backend, Known
from .checkout import cache_directory

FOREIGN = "foreign"  # the mode of a namespace that is run only for comparison
WHOLE_RUN = "<run>"  # stands for a test when the failure belongs to none
WIDE_DTYPES = ("int64", "uint64", "float64", "complex128")


@dataclass
class Result:
    outcome: str  # passed, skipped or failed
    message: str = ""
    details: str = ""
    seconds: float = 0.0
    known: str | None = None  # the kind of known failure


@dataclass
class Run:
    namespace: str
    backend: Backend
    mode: str
    seed: int
    examples: int
    keyword: str
    device: str | None
    timeout: float
    collected: int = 0
    seconds: float = 0.0
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.namespace} ({self.mode}, seed {self.seed})"

    @property
    def known(self) -> list[Known]:
        return [entry for entry in self.backend.known if entry.applies(self.mode)]

    @property
    def skip_dtypes(self) -> list[str]:
        return sorted({*self.backend.skip_dtypes, *(WIDE_DTYPES if self.mode == "narrow" else ())})

    @property
    def unexpected(self) -> dict[str, Result]:
        return {t: r for t, r in self.results.items() if r.outcome == "failed" and not r.known}

    def record(self, test: str, result: Result) -> None:
        if result.outcome == "failed" and test != WHOLE_RUN:
            kinds = (e.kind for e in self.known if e.excuses(test, result.message))
            result.known = next(kinds, None)
        self.results[test] = result


Progress = Callable[[Run, str], None]


def execute(run: Run, suite: Path, progress: Progress) -> Run:
    """Fill in `run.results`, starting a new worker whenever one dies in a test."""
    started = time.monotonic()
    finished = False
    while not finished:
        with tempfile.TemporaryDirectory(prefix="conformance-") as scratch:
            finished = _work(run, suite, Path(scratch), progress)
    if not run.results:
        run.record(WHOLE_RUN, Result("failed", "no test was selected"))
    run.seconds = time.monotonic() - started
    return run


def _work(run: Run, suite: Path, scratch: Path, progress: Progress) -> bool:
    """Follow one worker to its end, and say whether the run is over."""
    job, log = scratch / "job.json", scratch / "log"
    job.write_text(json.dumps(_job(run, suite)))
    current, complete = None, False
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.worker", str(job)],
            cwd=scratch,
            env=_environment(run, scratch),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as worker,
    ):
        assert worker.stdout is not None
        for line in worker.stdout:
            if not line.endswith(b"\n"):  # it died while writing
                break
            match json.loads(line):
                case ["collected", count]:
                    run.collected = count
                case ["started", test]:
                    current = test
                case ["result", test, fields]:
                    current = None
                    run.record(test, Result(**fields))
                    progress(run, test)
                case ["complete"]:
                    complete = True
    if complete and current is None:
        return True

    output = log.read_text(errors="replace")[-20_000:].strip()
    if timeout := re.search(r"Timeout \((.*)\)!", output):  # faulthandler's heading
        message = f"no answer within {timeout[1]}"
    else:
        message = f"the process ended early, with status {worker.returncode}"
    if current is None:
        message = "\n".join([message, *output.splitlines()[-8:]])
    run.record(current or WHOLE_RUN, Result("failed", message, output))
    progress(run, current or WHOLE_RUN)
    return current is None


def _job(run: Run, suite: Path) -> dict[str, Any]:
    options = [f"--max-examples={run.examples}", "-k", run.keyword]
    if not run.backend.data_dependent_shapes:
        options.append("--disable-data-dependent-shapes")
    return {
        "suite": str(suite),
        "pycache": str(cache_directory().resolve() / "pycache"),
        "namespace": run.namespace,
        "backend": run.backend.name,
        "mode": run.mode,
        "device": run.device,
        "seed": run.seed,
        "timeout": run.timeout,
        "options": options,
        "done": list(run.results),
    }


def _environment(run: Run, scratch: Path) -> dict[str, str]:
    # Stray settings of the suite or of pytest would silently change what is tested.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ARRAY_API_TESTS_", "PYTEST_", "HYPOTHESIS_"))
    }
    # The worker starts in another directory, and must import what this process would.
    path = [str(Path(__file__).parent.parent), *map(os.path.abspath, sys.path)]
    return {
        "OMP_NUM_THREADS": "1",
        **inherited,
        **run.backend.environment,
        "ARRAY_API_TESTS_VERSION": "2025.12",
        "ARRAY_API_TESTS_SKIP_DTYPES": ",".join(run.skip_dtypes),
        # The suite runs `git describe --dirty`, which would rewrite the checkout's index.
        "GIT_INDEX_FILE": str(scratch / "index"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONHASHSEED": "0",  # the suite samples from sets
        "PYTHONPATH": os.pathsep.join(path),
    }
