"""A result is on its inputs' device, `device=` moves it, and the default device is honoured."""

import array
import contextlib
import functools
import re
import sys

import numpy as np
import pytest

import arrayshim
from arrayshim import random
from tests.harness.checks import describe
from tests.harness.processes import run_python
from tests.harness.verdicts import assert_all_hold

from .sweep import Call, calls

DTYPES = ("bool", "int16", "uint32", "int64", "float32", "complex64")
on_torch = pytest.mark.library("torch")


@pytest.mark.library("jax")
def test_two_jax_devices(backend, long):
    if backend.gpu:
        pytest.skip("the devices are simulated on the CPU")
    script = f"from tests.devices.two_jax_devices import report; report({1 if long else 16})"
    *faults, count = run_python(script, timeout=1200).splitlines()
    assert_all_hold([None] * int(count.split()[0]) + faults)


def _verdict(label, compute, device):
    try:
        found = {x.device.type for x in compute()}
    except Exception as error:
        return f"{label} {describe(error)}"
    return None if found == {device} else f"{label} is on {found}"


@on_torch
def test_results_follow_their_inputs_on_pytorch(backend):
    """Whichever of the two is the default, so that no constant can be made there unseen."""
    import torch

    def verdicts(call):
        arrays = [backend.array(x) for x in call.values]
        with torch.device("meta"):
            yield _verdict(
                call.label,
                functools.partial(call.run, backend.xp, *arrays),
                backend.device if arrays else "meta",
            )
        if arrays and not call.follows_data:
            moved = [x.to("meta") for x in arrays]
            yield _verdict(
                f"meta {call.label}", functools.partial(call.run, backend.xp, *moved), "meta"
            )

    assert_all_hold(verdict for call in calls(DTYPES) for verdict in verdicts(call))


@on_torch
@pytest.mark.parametrize(
    "source",
    [
        np.ones(2),
        np.ones(2, "int8"),
        np.float32(1),
        range(2),
        array.array("d", [1]),
        [np.ones(1)],
        [1],
        1.0,
    ],
    ids=repr,
)
def test_what_comes_from_the_host_goes_to_the_default_device(backend, source):
    import torch

    for xp in (backend.xp, arrayshim.wrapped(backend.xp)):
        with torch.device("meta"):
            assert xp.asarray(source).device.type == random.key(0, xp=xp).device.type == "meta"
            assert xp.asarray(source, device="cpu").device.type == "cpu"
        assert xp.asarray(source, device="meta").device.type == "meta"


@contextlib.contextmanager
def without_float64(monkeypatch):
    """The meta device stands in for an Apple GPU."""
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    class WithoutFloat64(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            result = operator(*args, **kwargs or {})
            assert getattr(result, "dtype", None) not in (torch.float64, torch.complex128), operator
            return result

    import arrayshim.torch as xp

    monkeypatch.setattr(type(xp.__backend__), "kinds_without_float64", ("meta",))
    with torch.device("meta"), WithoutFloat64():
        yield


@on_torch
def test_pytorch_takes_no_float64_path_on_a_device_without_it(backend, monkeypatch):
    cases = [
        (c, [backend.array(x).to("meta") for x in c.values])
        for c in calls(DTYPES, thin=False)
        # These two choose a dtype for their tolerance inside PyTorch, by the real device.
        if not c.follows_data and not c.label.startswith(("linalg.pinv", "linalg.matrix_rank"))
    ]
    with without_float64(monkeypatch):
        assert_all_hold(
            _verdict(c.label, functools.partial(c.run, backend.xp, *xs), "meta") for c, xs in cases
        )


@pytest.mark.library("mlx")
def test_mlx_takes_no_float64_path_on_a_device_without_it(backend, monkeypatch):
    """LAPACK's functions are left out: they run on the CPU wherever the others do."""
    import mlx.core as mx

    seen, astype = [], mx.array.astype

    def watch(frame, event, result):
        if event == "return" and frame.f_globals.get("__name__", "").startswith("arrayshim."):
            seen.extend(x.dtype for x in (result, *frame.f_locals.values()) if type(x) is mx.array)

    def verdict(call):
        seen.clear()
        sys.setprofile(watch)
        try:
            call.run(backend.xp, *map(backend.array, call.values))
        finally:
            sys.setprofile(None)
        return f"{call.label} goes through float64" if mx.float64 in seen else None

    monkeypatch.setattr(mx.array, "astype", lambda x, dtype: seen.append(dtype) or astype(x, dtype))
    assert verdict(Call("", [np.ones(9, "float32")], lambda xp, x: xp.cumulative_sum(x)))
    monkeypatch.setattr(type(backend.xp.__backend__), "has_float64", lambda *_: False)
    lapack = re.compile(r"linalg\.(chol|det|eig|inv|matrix_|pinv|qr|s)|solve_triangular|cho_solve")
    assert_all_hold(verdict(c) for c in calls(DTYPES, thin=False) if not lapack.match(c.label))


@on_torch
def test_integer_matmul_without_a_kernel_needs_little_memory(backend):
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    from arrayshim._backends.torch.kernels.linalg import _default_matmul

    class Largest(TorchDispatchMode):
        size = 0

        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            result = operator(*args, **kwargs or {})
            self.size = max(self.size, result.numel())
            return result

    large = torch.empty((2048, 2048), dtype=torch.int32, device="meta")
    with Largest() as largest:
        _default_matmul(large, large)
    assert largest.size <= 4 * large.numel()
    a, b = np.random.default_rng(0).integers(-99, 99, (2, 2, 300, 300)).astype("int8")
    assert np.array_equal(
        backend.to_numpy(_default_matmul(backend.array(a), backend.array(b[0]))), a @ b[0]
    )
