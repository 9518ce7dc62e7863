"""What differs off the CPU: on a GPU where there is one, and else by a stand-in or a lowering."""

import functools

import numpy as np
import pytest

import arrayshim
from arrayshim import extra, special, wrap
from tests.harness.processes import run_python

from . import on_any_gpu
from .test_devices import without_float64

each_check = pytest.mark.parametrize("check", on_any_gpu.CHECKS, ids=lambda check: check.__name__)


@pytest.mark.library("cupy", "torch", "jax")
@each_check
def test_on_each_device(backend, check):
    if backend.library == "jax":
        import jax

        with jax.default_matmul_precision(None):  # which the harness sets
            check(backend.xp, backend.array)
    else:
        check(backend.xp, backend.array)


@pytest.mark.tooling
def test_cupy_on_a_stand_in():
    run_python("""
        from tests.devices import cupy_stand_in
        cupy_stand_in.install()
        import cupy, arrayshim.cupy
        from tests.devices.on_any_gpu import CHECKS
        for check in CHECKS:
            check(arrayshim.cupy, cupy.asarray)
        assert {"add.at", "maximum.at", "erf", "solve_triangular"} <= set(cupy_stand_in.calls)
        assert "argsort" not in cupy_stand_in.calls
    """)


@pytest.mark.library("torch", "jax", "tensorflow", "mlx")
def test_a_repeated_index_where_assignment_has_no_order(backend, monkeypatch):
    kind = type(backend.xp.__backend__)
    own = kind.set_item

    def without_arrays(self, x, key, value):
        assert not [part for part in key if self.owns(part)]
        return own(self, x, key, value)

    monkeypatch.setattr(kind, "assigns_in_order", lambda *_: False)
    monkeypatch.setattr(kind, "set_item", without_arrays)
    on_any_gpu.a_repeated_index_keeps_the_last_value(backend.xp, backend.array)


def _lowered(function, *arrays, platform):
    import jax

    return jax.jit(function).trace(*arrays).lower(lowering_platforms=(platform,)).as_text()


@pytest.mark.library("jax")
@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_jax_asks_for_every_digit_unless_the_caller_has_chosen(xp, platform):
    import jax

    def products(x):
        by_name = xp.tensordot(x, x, axes=1), xp.vecdot(x, x), xp.linalg.matrix_power(x, 3)
        return *by_name, wrap(x) @ wrap(x), extra.einsum("ij,jk", x, x)

    for chosen, wanted in (None, "HIGHEST"), ("bfloat16", "DEFAULT"):
        with jax.default_matmul_precision(chosen):
            text = _lowered(products, xp.ones((8, 8), dtype=xp.float32), platform=platform)
        lines = [line for line in text.splitlines() if "dot_general" in line]
        assert len(lines) >= 3
        assert all(wanted in line for line in lines)


@pytest.mark.library("jax")
def test_jax_lists_its_devices_without_a_cpu(xp, monkeypatch):
    import jax

    found = jax.devices()

    def devices(platform=None):
        if platform:
            raise RuntimeError(f"Unknown backend {platform}")
        return found

    monkeypatch.setattr(jax, "devices", devices)
    monkeypatch.setattr(type(jax.config), "jax_platforms", "cuda")
    assert xp.__array_namespace_info__().devices() == tuple(found)


@pytest.mark.library("tensorflow")
def test_tensorflow_keeps_float32_products_from_a_gpus_short_units(xp, monkeypatch):
    import tensorflow as tf

    from arrayshim._backends.tensorflow.kernels import sums

    def factors():
        def products(x):
            return xp.matmul(x, x), extra.convolve(x[0], x[1])

        graph = tf.function(products).get_concrete_function(tf.ones((40, 40))).graph
        found = [op for op in graph.get_operations() if "MatMul" in op.type or "Conv" in op.type]
        return {op.inputs[0].dtype for op in found}

    assert factors() == {tf.float32}
    monkeypatch.setattr(sums, "has_gpu", lambda: True)
    assert factors() == {tf.float64}
    monkeypatch.setattr(tf.config.experimental, "tensor_float_32_execution_enabled", lambda: False)
    assert factors() == {tf.float32}


@pytest.mark.library("torch")
def test_integers_take_no_float64_path_on_a_device_without_it(xp, monkeypatch):
    import torch

    x = torch.ones(4, dtype=torch.int64, device="meta")
    calls = [extra.median, extra.nanmean, special.erf, special.logsumexp, xp.linalg.vector_norm]
    calls += [functools.partial(f, x) for f in (xp.hypot, xp.logaddexp)]
    calls += [lambda x: extra.interp(x, x, x), lambda x: extra.average(x, weights=x)]
    calls += [lambda x: extra.quantile(x, 0.3), lambda x: extra.histogram(x).edges]
    with without_float64(monkeypatch):
        assert {call(x).dtype for call in calls} == {torch.float32}
        with pytest.raises(ValueError, match="needs float64"):
            arrayshim.wrapped(xp, like_numpy=True)


@pytest.mark.library("torch")
def test_what_an_apple_gpu_has_no_kernel_for(backend, xp, monkeypatch):
    import torch

    if backend.gpu:
        pytest.skip("the CPU stands in")
    z = np.random.default_rng(0).normal(size=(2, 2, 2, 4, 8)).astype("float32").view("complex64")
    fftn = torch.fft.fftn
    monkeypatch.setattr(type(xp.__backend__), "kinds_without_float64", ("cpu",))
    for module, name in (torch.special, "ndtri"), (torch.linalg, "lu_factor_ex"):
        monkeypatch.setattr(module, name, None)
    with torch.profiler.profile() as profile:
        transformed = xp.fft.fftn(backend.array(z))
    assert sum(event.name == "aten::_fft_c2c" for event in profile.events()) > 1
    np.testing.assert_allclose(transformed, fftn(backend.array(z)), atol=1e-4)
    np.testing.assert_allclose(xp.linalg.det(backend.array(z)), np.linalg.det(z), 1e-4)
    np.testing.assert_allclose(special.ndtri(torch.tensor(0.975)), 1.959964, 1e-6)


@pytest.mark.library("mlx")
def test_mlx_without_float64(backend, xp, monkeypatch):
    monkeypatch.setattr(type(xp.__backend__), "has_float64", lambda *_: False)
    running = xp.cumulative_sum(xp.full(10**6, 0.1, dtype=xp.float32))
    np.testing.assert_allclose(backend.to_numpy(running)[-1], 1e5, 1e-4)
    with pytest.raises(TypeError, match="no float64"):
        xp.asarray(np.ones(2))
    assert xp.asarray(np.ones(2), dtype=xp.float32).tolist() == [1, 1]


@pytest.mark.library("torch")
def test_jit_without_a_cpp_compiler(backend):
    run_python("""
        import os
        os.environ["CXX"] = "no-such-compiler"
        import torch
        from arrayshim import transforms
        assert transforms.jit(lambda x: x * 2 + 1)(torch.ones(2)).tolist() == [3, 3]
    """)


@pytest.mark.library("numpy")
def test_narrow_takes_both_c_types_of_one_width(xp):
    for dtype in np.longlong, np.dtype("q"), np.long:
        assert arrayshim.narrow(xp).zeros(1, dtype=dtype).dtype == np.int32
