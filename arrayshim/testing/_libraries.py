"""The libraries that tests can run on."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Iterable
from typing import Any

from .._core.backend import Backend
from .._core.foreign import backend_of
from .._core.libraries import LIBRARIES
from .._core.types import Device
from .._tools.predicates import device

STRICT = "array_api_strict"
NAMES = ("numpy", STRICT, *(name for name in LIBRARIES if name != "numpy"))

# What `--xp` chose in each pytest session now running, the innermost last.
selections: list[tuple[str, ...]] = []


def parse(names: str | Iterable[str]) -> tuple[str, ...]:
    """Backend names, from a sequence or from text such as "torch,jax"."""
    given = names.split(",") if isinstance(names, str) else names
    parsed = tuple(dict.fromkeys(str(name).strip().replace("-", "_") for name in given))
    for name in parsed or ("",):
        if name not in NAMES:
            raise ValueError(f"There is no backend {name!r}. Choose from {', '.join(NAMES)}.")
    return parsed


def installed() -> tuple[str, ...]:
    return tuple(name for name in NAMES if importlib.util.find_spec(name) is not None)


def namespace(name: str) -> Any:
    return importlib.import_module(STRICT) if name == STRICT else LIBRARIES[name].namespace()


def backend(name: str) -> Backend:
    return backend_of(namespace(name))


def obstacle(name: str) -> str | None:
    """Why this backend cannot run here, if it cannot."""
    if name not in installed():
        return f"{name} is not installed"
    return LIBRARIES[name].obstacle() if name in LIBRARIES else None


def require(names: str | Iterable[str]) -> tuple[str, ...]:
    """As `parse`, for backends that were asked for and so must be able to run."""
    parsed = parse(names)
    for name in parsed:
        if reason := obstacle(name):
            raise ValueError(f"The backend {name!r} was asked for, but {reason}.")
    return parsed


def other_device(xp: Any) -> Device:
    """A device that holds values and is not the default one, or else the default one."""
    if xp.__name__ == STRICT:
        return xp.Device("device1")
    default = device(xp.empty(0))
    for one in xp.__array_namespace_info__().devices():
        # A library may list a device that its arrays never report.
        if str(one) != "meta" and one != default and device(xp.empty(0, device=one)) == one:
            return one
    return default
