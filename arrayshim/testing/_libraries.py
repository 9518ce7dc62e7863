"""The libraries that tests can run on, and how to compile for each."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .._dispatch import LIBRARIES, namespace_named
from .._helpers import device
from .._types import Device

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
    return importlib.import_module(STRICT) if name == STRICT else namespace_named(name)


def obstacle(name: str) -> str | None:
    """Why this backend cannot run here, if it cannot."""
    if name not in installed():
        return f"{name} is not installed"
    if name == "cupy":
        try:
            importlib.import_module("cupy").empty(1)
        except (ImportError, RuntimeError):
            return "cupy finds no CUDA GPU"
    return None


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
        # Dask lists "cpu" beside its own device, though its arrays never report that.
        if str(one) != "meta" and one != default and device(xp.empty(0, device=one)) == one:
            return one
    return default


def _torch_compile(function: Callable[..., Any]) -> Any:
    # The "eager" backend traces as the others do, but needs no C++ compiler.
    return sys.modules["torch"].compile(function, fullgraph=True, dynamic=False, backend="eager")


COMPILERS: dict[str, Callable[[Callable[..., Any]], Any]] = {
    "torch": _torch_compile,
    "jax": lambda function: sys.modules["jax"].jit(function),
    # AutoGraph would rewrite the branches on values that no other compiler accepts.
    "tensorflow": lambda function: sys.modules["tensorflow"].function(function, autograph=False),
    "mlx": lambda function: sys.modules["mlx.core"].compile(function),
}


def with_64_bits(name: str) -> contextlib.AbstractContextManager[Any]:
    return sys.modules["jax"].enable_x64(True) if name == "jax" else contextlib.nullcontext()


@contextlib.contextmanager
def computing_forbidden() -> Iterator[None]:
    """Fail if Dask computes, even if the code inside swallows the error."""
    attempts: list[Exception] = []

    def refuse(*args: object, **kwargs: object) -> None:
        attempts.append(RuntimeError("This computes a lazy array."))
        raise attempts[-1]

    with sys.modules["dask"].config.set(scheduler=refuse):
        yield
    if attempts:
        raise attempts[0]
