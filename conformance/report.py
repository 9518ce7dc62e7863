"""Showing results: progress, failures, the table and the JSON."""

import sys
import textwrap
from collections import Counter
from dataclasses import asdict
from typing import Any

from .backend import KINDS, matches
from .run import FOREIGN, WHOLE_RUN, Run

MESSAGE_LINES = 24
MESSAGE_WIDTH = 240


def progress(run: Run, test: str, *, verbose: bool) -> None:
    done = len(run.results)
    line = f"{run.label}: {done}/{run.collected}, {len(run.unexpected)} unexpected"
    if verbose:
        result = run.results[test]
        print(f"{run.label}: {result.outcome} {test} ({result.seconds:.1f} s)", file=sys.stderr)
    elif sys.stderr.isatty():
        print(f"\r{line}\033[K", end="\n" if done == run.collected else "", file=sys.stderr)
    elif done % 400 == 0:
        print(line, file=sys.stderr)


def counts(run: Run) -> dict[str, int]:
    tally = Counter(result.known or result.outcome for result in run.results.values())
    return {
        **{name: tally[name] for name in ("passed", "skipped", *KINDS)},
        "unexpected": tally["failed"],
    }


def stale_entries(run: Run) -> dict[str, str]:
    """The patterns of known failures that excused nothing in this run, and why."""
    stale = {}
    for pattern in (pattern for entry in run.known for pattern in entry.tests):
        outcomes = {r.outcome for test, r in run.results.items() if matches(pattern, test)}
        if "passed" in outcomes and "failed" not in outcomes:
            stale[pattern] = "now passes"
        elif not outcomes and not run.keyword and WHOLE_RUN not in run.results:
            stale[pattern] = "matches no test"
    return stale


def _heading(run: Run) -> dict[str, Any]:
    return {
        "namespace": run.namespace,
        "mode": run.mode,
        "seed": run.seed,
        "examples": run.examples,
        **counts(run),
        "seconds": round(run.seconds),
    }


def as_json(run: Run) -> dict[str, Any]:
    return {
        **_heading(run),
        "keyword": run.keyword,
        "device": run.device,
        "skip_dtypes": run.skip_dtypes,
        "stale_entries": stale_entries(run),
        "tests": {test: asdict(result) for test, result in run.results.items()},
    }


def table(runs: list[Run]) -> str:
    headings = [_heading(run) for run in runs]
    rows = [list(headings[0]), *([str(value) for value in row.values()] for row in headings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[i]) if i < 2 else cell.rjust(widths[i]) for i, cell in enumerate(row)
        )
        for row in rows
    )


def findings(run: Run, *, verbose: bool) -> list[str]:
    """Unexpected failures, reasons for skips, and stale entries."""
    lines = []
    for test, result in run.unexpected.items():
        if run.mode != FOREIGN or verbose or test == WHOLE_RUN:
            lines += [f"FAILED {test}", textwrap.indent(_shorten(result.message), "    ")]
    skips = Counter(r.message for r in run.results.values() if r.outcome == "skipped")
    lines += [f"skipped {count}: {_shorten(reason)}" for reason, count in skips.most_common()]
    lines += [f"known failure {why}: {pattern}" for pattern, why in stale_entries(run).items()]
    return [f"== {run.label}", *lines, ""] if lines else []


def _shorten(message: str) -> str:
    lines = [
        line if len(line) <= MESSAGE_WIDTH else line[:MESSAGE_WIDTH] + "..."
        for line in message.splitlines()
        if line.strip()
    ]
    if len(lines) > MESSAGE_LINES:  # the error comes first and the example last
        lines[MESSAGE_LINES // 2 : -MESSAGE_LINES // 2] = ["..."]
    return "\n".join(lines)
