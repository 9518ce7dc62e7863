"""Each backend's settings and known failures, read from backends/NAME.toml.

The keys of a file are the fields of `Backend`; those of a `[[known]]` table, the fields of `Known`.
The entries of backends/shared.toml apply to every backend.
"""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DIRECTORY = Path(__file__).parent / "backends"
MODES = ("native", "wrapped", "narrow")
KINDS = ("array object", "suite", "gap")


class DataError(Exception):
    """A file in backends/ is malformed."""


@dataclass(frozen=True)
class Known:
    """Failures that share one cause which arrayshim cannot mend."""

    tests: Sequence[str]  # patterns, as `matches` reads them
    kind: str
    reason: str
    error: str | list[str]  # a failure's message must contain this, or one of these
    citation: str = ""  # what the standard says; required of the kind "suite"
    modes: Sequence[str] = MODES

    def __post_init__(self) -> None:
        if not isinstance(self.tests, list) or not self.tests or not self.reason:
            raise ValueError("a known failure needs a list of tests and a reason")
        if not self.errors or not all(isinstance(e, str) and e.strip() for e in self.errors):
            raise ValueError(f"a known failure needs the text of its error: {self.tests[0]}")
        if self.kind not in KINDS:
            raise ValueError(f"kind must be one of {KINDS}, not {self.kind!r}")
        if not set(self.modes) <= set(MODES):
            raise ValueError(f"modes must be a list drawn from {MODES}, not {self.modes!r}")
        if self.kind == "suite" and not self.citation:
            raise ValueError(f"a fault of the suite needs a citation: {self.tests[0]}")

    @property
    def errors(self) -> list[str]:
        return self.error if isinstance(self.error, list) else [self.error]

    def excuses(self, test: str, message: str) -> bool:
        has_error = any(error in message for error in self.errors)
        return has_error and any(matches(pattern, test) for pattern in self.tests)

    def applies(self, mode: str) -> bool:
        # Wrapping replaces the array object, so that excuse holds for native arrays only.
        return mode in self.modes and (self.kind != "array object" or mode == "native")


@dataclass(frozen=True)
class Backend:
    name: str = ""
    namespace: str = ""  # ours
    library: str = ""  # the library's own, which bare:NAME means
    examples: int = 100
    skip_dtypes: Sequence[str] = ()
    data_dependent_shapes: bool = True
    environment: dict[str, str] = field(default_factory=dict)
    known: Sequence[Known] = ()


def matches(pattern: str, test: str) -> bool:
    """`*` is the only wildcard, and a test's bare name covers all its `[parameters]`."""
    expression = ".*".join(map(re.escape, pattern.removeprefix("array_api_tests/").split("*")))
    return re.fullmatch(expression + r"(\[.*\])?", test, re.DOTALL) is not None


def names() -> list[str]:
    return sorted(path.stem for path in DIRECTORY.glob("*.toml") if path.stem != "shared")


def load(name: str) -> Backend:
    return _read(name, shared=_read("shared", shared=()).known)


def _read(name: str, shared: Sequence[Known]) -> Backend:
    path = DIRECTORY / f"{name}.toml"
    try:
        data: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8"))
        known = [Known(**entry) for entry in data.pop("known", [])]
        return Backend(name=name, known=[*known, *shared], **data)
    except (TypeError, ValueError) as error:
        raise DataError(f"{path}: {error}") from None
