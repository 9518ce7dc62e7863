"""The `backend` fixture, which runs a test once on each backend in `tests/harness/backends`.

A test that also takes `transform` runs once for each of the backend's transforms, and one that
takes `execution` once for each of its ways to run a call: eagerly in each layout, and compiled.
`--long` adds the tests marked `long`, and makes the `long` fixture true.
"""

import gc
import importlib.util
import itertools
import os
import zlib

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from tests.harness.backends import discover
from tests.harness.backends.torch import require_dynamo

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it on import

# With every backend imported, a collection walks millions of objects.
gc.set_threshold(200_000, 20, 100)

pytest.register_assert_rewrite("tests.harness.checks")

settings.register_profile(
    "arrayshim",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("arrayshim")


def pytest_addoption(parser):
    parser.addoption("--backend", help="test only these backends, such as torch,jax")
    parser.addoption("--long", action="store_true", help="run the sweeps whole, not a sample")


def pytest_configure(config):
    config.addinivalue_line("markers", "library(name): run only on this library's backends")
    config.addinivalue_line("markers", "long: run only under --long")
    config.addinivalue_line(
        "markers", "sampled: JAX and ndonnx run a third, not half, without --long"
    )
    if unknown := set(selected_ids(config)) - set(discover()):
        raise pytest.UsageError(f"No backend {min(unknown)!r}. Choose from {list(discover())}.")


def _is_long(item):
    """JAX compiles each operation, and ndonnx evaluates it in Python, so they run a sample."""
    backend = getattr(item, "callspec", None) and item.callspec.params.get("backend")
    is_shared = not (only := item.get_closest_marker("library")) or len(only.args) > 2
    if is_shared and getattr(backend, "library", None) in ("jax", "ndonnx"):
        step = 3 if item.get_closest_marker("sampled") else 2
        if zlib.crc32(item.name.encode()) % step:
            return True
    return bool(item.get_closest_marker("long"))


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long", False):
        config.hook.pytest_deselected(items=[item for item in items if _is_long(item)])
        items[:] = [item for item in items if not _is_long(item)]


def selected_ids(config):
    option = config.getoption("--backend", None)
    return option.split(",") if option else list(discover())


@pytest.hookimpl(tryfirst=True)  # puts the backend first in each test's id
def pytest_generate_tests(metafunc):
    if "backend" not in metafunc.fixturenames:
        return
    only = metafunc.definition.get_closest_marker("library")
    varied = [name for name in ("transform", "execution") if name in metafunc.fixturenames]
    parameters = []
    for backend in map(discover().get, selected_ids(metafunc.config)):
        if only is None or backend.library in only.args:
            marks = [pytest.mark.gpu] if backend.gpu else []
            rows = itertools.product([backend], *[getattr(backend, f"{name}s") for name in varied])
            parameters += [pytest.param(*r, id="-".join(map(str, r)), marks=marks) for r in rows]
    metafunc.parametrize(["backend", *varied], parameters, indirect=["backend"])


@pytest.fixture
def backend(request):
    if reason := request.param.unavailable():
        pytest.skip(reason)
    with request.param.settings(), np.errstate(all="ignore"):
        yield request.param


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test that gives our code to an older PyTorch's Dynamo is skipped where that refuses it."""
    try:
        return (yield)
    except Exception as error:
        if "torch._dynamo" in f"{type(error).__module__} {error}":
            require_dynamo()
        raise


@pytest.fixture
def xp(backend):
    return backend.xp


@pytest.fixture
def long(request):
    """Whether to run a sweep whole, as `--long` asks, or only a quick sample of it."""
    return request.config.getoption("--long", False)


@pytest.fixture
def without_inductor(long, monkeypatch):
    """PyTorch runs the graph that `jit` traced as it is, since kernels take seconds to build."""
    if not long and importlib.util.find_spec("torch"):
        monkeypatch.setattr("arrayshim._backends.torch.private.can_compile", lambda: False)
