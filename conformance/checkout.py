"""Finding and verifying the user's checkout of the upstream suite."""

import hashlib
import os
import shlex
import shutil
import subprocess
from pathlib import Path

URL = "https://github.com/data-apis/array-api-tests"
# The suite, and the standard's text from which it derives signatures and special cases.
COMMITS = {
    ".": "55fcc60179efa2680ddd6cd926ddf17b83530e2b",
    "array-api": "5f847a3858875c682ae901aa22b0413bf24be9da",
}
_SEAL = "sealed.txt"


class CheckoutError(Exception):
    """The checkout is not the suite that our results refer to."""


class MissingCheckoutError(CheckoutError):
    """There is no checkout at all."""


def cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "arrayshim"


def find(given: str | None) -> Path:
    """The verified checkout: `given`, else $ARRAY_API_TESTS_DIR, else the one in the cache."""
    place = given or os.environ.get("ARRAY_API_TESTS_DIR") or cache_directory() / "array-api-tests"
    suite = Path(place).expanduser().resolve()
    quoted = shlex.quote(str(suite))
    pin = (
        f"  git -C {quoted} checkout --force {COMMITS['.']}\n"
        f"  git -C {quoted} submodule update --init --force"
    )
    if not suite.is_dir() or not any(suite.iterdir()):
        raise MissingCheckoutError(
            f"There is no checkout of the upstream suite at {suite}.\n"
            "Name one with --suite or ARRAY_API_TESTS_DIR, or get it:\n"
            f"  git clone {URL} {quoted}\n{pin}"
        )
    if (seal := suite / _SEAL).exists():
        if seal.read_text() != _digest(suite):
            raise CheckoutError(f"{suite} has changed since it was copied, or is of other commits.")
        return suite
    if not (suite / ".git").exists():
        raise CheckoutError(
            f"{suite} is not a git checkout. Move it away or choose another place, then run:\n"
            f"  git clone {URL} {quoted}\n{pin}"
        )
    for part, commit in COMMITS.items():
        if fault := _fault(suite / part, commit):
            raise CheckoutError(
                f"{suite / part} {fault}.\nTo get the right suite, discarding local changes:\n"
                f"  git -C {quoted} fetch {URL}\n{pin}"
            )
    return suite


def copy_sealed(suite: Path, target: Path) -> None:
    """Copy what the tests read of a verified checkout, for a machine that may lack git."""
    unread = shutil.ignore_patterns(".*", "__pycache__", "_static", "images")
    shutil.copytree(suite, target, ignore=unread)
    (target / _SEAL).write_text(_digest(target))


def _digest(suite: Path) -> str:
    digest = hashlib.sha256(repr(COMMITS).encode())
    for path in sorted([*suite.rglob("*.py"), *suite.rglob("*.rst")]):
        digest.update(path.relative_to(suite).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def _fault(repository: Path, commit: str) -> str | None:
    if not (repository / ".git").exists():
        return "is not checked out"
    if (head := _git(repository, "rev-parse", "HEAD")) != commit:
        return f"is at commit {head}, not {commit}"
    if changes := _git(repository, "status", "--porcelain", "-uno", "--ignore-submodules"):
        return "has modified files: " + ", ".join(
            line.split(maxsplit=1)[1] for line in changes.splitlines()
        )
    return None


def _git(repository: Path, *arguments: str) -> str:
    # Without --no-optional-locks, `git status` rewrites the index.
    command = ["git", "--no-optional-locks", "-C", str(repository), *arguments]
    try:
        result = subprocess.run(command, capture_output=True, text=True)
    except FileNotFoundError:
        raise CheckoutError("git is needed to verify the checkout, and is not installed.") from None
    if result.returncode:
        raise CheckoutError(f"git cannot read {repository}: {result.stderr.strip()}")
    return result.stdout.strip()
