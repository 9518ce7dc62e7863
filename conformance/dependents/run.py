"""One suite on one backend. Each outcome goes into a log at once, from which a run resumes."""

import dataclasses
import json
import os
import subprocess
import sys
import sysconfig
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

from .suites import REFERENCE, SUITES

PLAN = "ARRAYSHIM_DEPENDENT_RUN"
_ROOT = Path(__file__).parents[2]
_FINISHED = (0, 1, 5)  # pytest's statuses for all passed, some failed, and none left to run


class RunError(Exception):
    """pytest could not start, or made no progress."""


class Outcome(NamedTuple):
    result: str  # "passed", "failed" or "skipped"
    traceback: str = ""
    seconds: float = 0


@dataclasses.dataclass(frozen=True)
class Run:
    suite: str
    backend: str
    folder: str
    share: float = 1  # of the test modules
    seed: int = 0
    timeout: int = 30
    cases: int | None = None  # of each test function

    @property
    def log(self) -> Path:
        sample = "" if self.share == 1 else f"-{self.share}-{self.seed}"
        sample += f"-first-{self.cases}" if self.cases else ""
        return Path(self.folder, f"{self.suite}-{self.backend}{sample}.jsonl")

    def reference(self) -> Self:
        return dataclasses.replace(self, backend=REFERENCE)

    def takes(self, module: str) -> bool:
        """A sample is of whole modules, since collecting one takes longer than its cases do."""
        return zlib.crc32(f"{module} {self.seed}".encode()) < self.share * 2**32

    def record(self, case: str, outcome: Outcome) -> None:
        with self.log.open("a") as log:
            print(json.dumps([case, *outcome]), file=log)

    def outcomes(self) -> dict[str, Outcome]:
        lines = self.log.read_text().split("\n")[:-1] if self.log.exists() else []
        return {case: Outcome(*rest) for case, *rest in map(json.loads, lines)}

    def passed(self) -> set[str]:
        return {case for case, one in self.outcomes().items() if one.result == "passed"}

    def command(self) -> list[str]:
        options = f"-p {__package__}.plugin -p no:cacheprovider -c {os.devnull} --assert=plain"
        options += f" --tb=native --disable-warnings --timeout={self.timeout} --pyargs"
        checkout = SUITES[self.suite].checkout
        if checkout and not checkout.is_dir():
            raise RunError(f"Check out {self.suite}'s repository at {checkout}, for its tests.")
        root = ["--rootdir", str(checkout or sysconfig.get_path("purelib"))]
        root += ["--import-mode=importlib"] if checkout else []  # or its source would be imported
        return [
            sys.executable,
            "-m",
            "pytest",
            *root,
            *options.split(),
            *SUITES[self.suite].packages,
        ]

    def execute(self, progress: Callable[[Self], None]) -> None:
        """Start pytest again after each case that ends the process."""
        environment = {
            **os.environ,
            **{"SCIPY_ARRAY_API": "1", "JAX_ENABLE_X64": "1", "PYTHONHASHSEED": "0"},
            **SUITES[self.suite].environment,
            "PYTHONPATH": str(_ROOT),
            PLAN: json.dumps(dataclasses.asdict(self)),
        }
        done, output = self.log.with_suffix(".done"), self.log.with_suffix(".txt")
        while not done.exists():
            before = len(self.outcomes())
            with output.open("w") as sink:
                process = subprocess.Popen(
                    self.command(), env=environment, cwd=self.folder, stdout=sink, stderr=sink
                )
            status = self._wait(process, progress)
            # A library may also end the process with the status 0.
            if status in _FINISHED and "=== " in output.read_text().rstrip().rpartition("\n")[2]:
                done.touch()
            elif len(self.outcomes()) == before:
                raise RunError(f"pytest ran no case:\n{output.read_text()[-3000:]}")

    def _wait(self, process: subprocess.Popen[bytes], progress: Callable[[Self], None]) -> int:
        while True:
            try:
                return process.wait(20)
            except subprocess.TimeoutExpired:
                progress(self)
