"""Run the tests of libraries that would depend on arrayshim, unmodified, on wrapped arrays."""

import argparse
import collections
import sys
import tempfile
from multiprocessing.pool import ThreadPool
from pathlib import Path

from ..backend import DataError
from .run import Outcome, Run, RunError
from .suites import BACKENDS, REFERENCE, SUITES, Known, known_failures

UNEXPECTED_FAILURE, BAD_SETUP = 1, 2
COLUMNS = ("cases", "passed", "skipped", "known", "unexpected")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m conformance.dependents", description=__doc__)
    add = parser.add_argument
    add("backends", nargs="+", choices=BACKENDS)
    add("--suite", action="append", choices=list(SUITES), help="(default: those without adapters)")
    add("--logs", type=Path, metavar="DIR", help="keep results here, and resume from those it has")
    add("--share", type=float, default=1, help="run only this share of the test modules")
    add("--seed", type=int, default=0, help="which of them")
    add("--cases", type=int, metavar="N", help="run only so many of each test function")
    add("--jobs", type=int, default=1, help="runs at a time")
    add("--timeout", type=int, default=30, metavar="S", help="for each case (default: 30)")
    return parser


def _progress(run: Run) -> None:
    total = "" if run.backend == REFERENCE else f"/{len(run.reference().passed())}"
    print(f"{run.suite} on {run.backend}: {len(run.outcomes())}{total}", file=sys.stderr)


def verdicts(run: Run, known: list[Known]) -> dict[str, tuple[str, Outcome]]:
    """For each case that counts, its column in the table and its outcome."""
    outcomes, found = run.outcomes(), {}
    for case in sorted(run.reference().passed()):
        outcome = outcomes.get(case, Outcome("failed", "It was not collected."))
        column = outcome.result
        if column == "failed":
            is_known = any(one.excuses(run.backend, case, outcome.traceback) for one in known)
            column = "known" if is_known else "unexpected"
        found[case] = column, outcome
    return found


def report(runs: list[Run], known: dict[str, list[Known]]) -> int:
    table, status = [f"{'':<22}" + "".join(f"{name:>12}" for name in COLUMNS)], 0
    for run in runs:
        found = verdicts(run, known[run.suite])
        for case, (column, outcome) in found.items():
            if column == "unexpected":
                last_line = outcome.traceback.strip().rpartition("\n")[2]
                print(f"FAILED on {run.backend}: {case}\n    {last_line[:200]}")
        counts = collections.Counter(column for column, _ in found.values())
        counts["cases"] = len(found)
        table += [f"{run.suite:<10}{run.backend:<12}" + "".join(f"{counts[c]:12}" for c in COLUMNS)]
        if counts["unexpected"] or not counts["passed"]:
            status = UNEXPECTED_FAILURE
    print(*table, sep="\n")
    return status


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if not 0 < options.share <= 1 or min(options.jobs, options.timeout) < 1:
        parser.error("--share must lie in (0, 1], and --jobs and --timeout must be positive")
    folder = (options.logs or Path(tempfile.mkdtemp(prefix="dependents-"))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Results and tracebacks go to {folder}; --logs resumes from there.", file=sys.stderr)
    suites = options.suite or [name for name, suite in SUITES.items() if not suite.has_adapter]
    shared = options.share, options.seed, options.timeout, options.cases
    runs = [Run(s, backend, str(folder), *shared) for s in suites for backend in options.backends]
    try:
        known = {suite: known_failures(suite) for suite in suites}
        with ThreadPool(options.jobs) as pool:  # unlike an executor, it stops at Ctrl-C
            for stage in (dict.fromkeys(run.reference() for run in runs), dict.fromkeys(runs)):
                pool.map(lambda run: run.execute(_progress), stage, chunksize=1)
    except (DataError, RunError) as error:
        print(error, file=sys.stderr)
        return BAD_SETUP
    return report(runs, known)


if __name__ == "__main__":
    sys.exit(main())
