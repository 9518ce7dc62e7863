"""What is particular to each dependent's suite, and which of its failures are known."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from ..backend import DataError, matches
from ..checkout import cache_directory

REFERENCE = "array_api_strict"  # the cases that it passes are the ones that count
BACKENDS = ("numpy", "torch", "jax", "tensorflow", "mlx", "dask")
_SCIPY = (
    "special stats fft signal cluster integrate differentiate optimize spatial.transform ndimage"
)
_POT = Path(os.environ.get("POT_CHECKOUT") or cache_directory() / "POT")


@dataclass(frozen=True)
class Suite:
    packages: list[str]
    word: str  # a test module without it has no such case, and collecting it only takes time
    cases_per_function: int | None = None
    environment: dict[str, str] = field(default_factory=dict)
    # With an adapter, the cases that count are those that the library's own NumPy backend passes.
    has_adapter: bool = False
    checkout: Path | None = None  # of its repository, if its wheel has no tests


SUITES = {
    "extra": Suite(["array_api_extra.tests.main"], "xp"),
    "pot": Suite(
        [str(_POT / "test")],
        "nx",
        environment={
            f"POT_BACKEND_DISABLE_{name}": "1" for name in ("CUPY", "JAX", "PYTORCH", "TENSORFLOW")
        },
        has_adapter=True,
        checkout=_POT,
    ),
    "tensorly": Suite(["tensorly"], "test", has_adapter=True),
    "scipy": Suite(
        [f"scipy.{name}" for name in _SCIPY.split()],
        "xp",
        cases_per_function=2,
        environment={"SCIPY_ARRAY_API": f'["{REFERENCE}"]'},
    ),
    "sklearn": Suite(
        ["sklearn"], "_array_api_for_tests", environment={"SKLEARN_SKIP_NETWORK_TESTS": "1"}
    ),
}


@dataclass(frozen=True)
class Known:
    """Failures that share one cause, which is not in arrayshim."""

    backends: list[str]
    tests: list[str]  # patterns, as `matches` reads them
    errors: list[str]  # a failure's traceback must contain one of these
    reason: str

    def __post_init__(self) -> None:
        if not set(self.backends) <= set(BACKENDS):
            raise ValueError(f"backends must be drawn from {BACKENDS}, not {self.backends!r}")
        lists = (self.backends, self.tests, self.errors)
        if not self.reason or not all(type(one) is list and one and all(one) for one in lists):
            raise ValueError(f"a known failure needs backends, tests, errors and a reason: {self}")

    def excuses(self, backend: str, case: str, traceback: str) -> bool:
        return (
            backend in self.backends
            and any(error in traceback for error in self.errors)
            and any(matches(pattern, case) for pattern in self.tests)
        )


def known_failures(suite: str) -> list[Known]:
    path = Path(__file__).parent / "known" / f"{suite}.toml"
    try:
        return [Known(**entry) for entry in tomllib.loads(path.read_text("utf-8"))["known"]]
    except (TypeError, ValueError) as error:
        raise DataError(f"{path}: {error}") from None
