"""The fixtures, the marks and the `--xp` option."""

from __future__ import annotations

from typing import Any

import pytest

from .._core.types import Device
from . import _libraries

# `xp` gets its parameter through this fixture, so a project can still define an `xp` of its own.
_NAME_FIXTURE = "_arrayshim_backend"
_SELECTED = pytest.StashKey[tuple[str, ...]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("arrayshim").addoption(
        "--xp",
        dest="arrayshim_backends",
        metavar="NAMES",
        help=f"test only these backends, such as torch,jax; from {', '.join(_libraries.NAMES)}",
    )


def pytest_configure(config: pytest.Config) -> None:
    for line in (
        "skip_xp(*backends, reason): skip the test on these backends",
        "xfail_xp(*backends, reason, strict=True, raises=None): expect failure on these backends",
    ):
        config.addinivalue_line("markers", line)
    # Hypothesis doubts a namespace whose arrays lack `__array_namespace__`, as tensors do.
    doubt = rf"Could not determine whether module {__name__.partition('.')[0]}\."
    config.addinivalue_line("filterwarnings", f"ignore:{doubt}")
    option = config.getoption("arrayshim_backends", None)
    if option is None:
        config.stash[_SELECTED] = _libraries.installed()
        return
    try:
        config.stash[_SELECTED] = _libraries.require(option)
    except ValueError as error:
        raise pytest.UsageError(f"--xp: {error}") from None
    _libraries.selections.append(config.stash[_SELECTED])
    config.add_cleanup(_libraries.selections.pop)  # type: ignore[arg-type]


def pytest_report_header(config: pytest.Config) -> str:
    return f"arrayshim backends: {', '.join(config.stash[_SELECTED])}"


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _NAME_FIXTURE in metafunc.fixturenames:
        metafunc.parametrize(_NAME_FIXTURE, metafunc.config.stash[_SELECTED], indirect=True)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        backend = item.callspec.params.get(_NAME_FIXTURE) if hasattr(item, "callspec") else None
        for mark in list(item.iter_markers("skip_xp")):
            if backend in _backends_of(item, mark):
                item.add_marker(pytest.mark.skip(reason=f"{backend}: {mark.kwargs['reason']}"))
        for mark in list(item.iter_markers("xfail_xp")):
            if backend in _backends_of(item, mark, "strict", "raises"):
                reason = f"{backend}: {mark.kwargs['reason']}"
                item.add_marker(
                    pytest.mark.xfail(**{"strict": True, **mark.kwargs, "reason": reason})
                )


def _backends_of(item: pytest.Item, mark: pytest.Mark, *options: str) -> tuple[str, ...]:
    where = f"{mark.name} on {item.nodeid}"
    if not mark.kwargs.get("reason"):
        raise pytest.UsageError(f"{where} needs a reason=.")
    if unknown := mark.kwargs.keys() - {"reason", *options}:
        raise pytest.UsageError(f"{where} does not take {min(unknown)}=.")
    try:
        return _libraries.parse(mark.args)
    except ValueError as error:
        raise pytest.UsageError(f"{where}: {error}") from None


# Session scope lets Hypothesis tests and fixtures of any scope use these.


@pytest.fixture(scope="session")
def _arrayshim_backend(request: pytest.FixtureRequest) -> str:
    if reason := _libraries.obstacle(request.param):
        pytest.skip(reason)  # never one that `--xp` asked for, since those were checked
    return request.param


@pytest.fixture(scope="session")
def xp(_arrayshim_backend: str) -> Any:
    """The namespace of each installed backend in turn, or of each that `--xp` names."""
    return _libraries.namespace(_arrayshim_backend)


@pytest.fixture(scope="session")
def device(_arrayshim_backend: str) -> Device:
    """A device of `xp`: where there is a choice, not the default one."""
    return _libraries.other_device(_libraries.namespace(_arrayshim_backend))
