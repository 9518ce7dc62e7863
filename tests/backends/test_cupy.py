"""arrayshim.cupy on the real CuPy. The tests that take `backend` need a GPU, and the rest none."""

import inspect
import operator
import pickle

import numpy as np
import pytest

import arrayshim
from arrayshim._core.lattice import HALF, STANDARD
from arrayshim._core.standard import API_VERSION, CONSTANTS, EXTENSIONS
from arrayshim._functions import FUNCTIONS, functions_in
from tests.functions.test_api import signature_fault
from tests.harness.checks import assert_no_faults
from tests.harness.processes import run_python

cupy = pytest.importorskip("cupy")
on_gpu = pytest.mark.library("cupy")


@pytest.fixture
def namespace():
    import arrayshim.cupy

    return arrayshim.cupy


def test_imports_no_other_gpu_library():
    run_python("""
        import sys, arrayshim.cupy
        assert not {"torch", "jax"} & set(sys.modules)
    """)


def test_has_every_name(namespace):
    expected = {*(f.name for f in functions_in(None)), *CONSTANTS, *EXTENSIONS, *STANDARD, *HALF}
    assert {name for name in namespace.__all__ if name[0] != "_"} == expected
    assert all(callable(operator.attrgetter(f.path)(namespace)) for f in FUNCTIONS)
    assert namespace.__array_api_version__ == API_VERSION
    assert set(arrayshim.wrapped(namespace).__all__) >= expected


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.path)
def test_has_the_standard_signature(namespace, function):
    own = inspect.unwrap(operator.attrgetter(function.path)(namespace))
    if isinstance(own, cupy.ufunc):  # it shows no signature
        assert function.chapter == "elementwise"
        assert own.nin == len(function.operands)
    else:
        assert inspect.signature(own) is not None
        assert_no_faults([signature_fault(namespace, function)])


def test_other_names_are_those_of_cupy(namespace):
    assert namespace.einsum is cupy.einsum
    assert namespace.linalg.lstsq is cupy.linalg.lstsq
    assert namespace.fft.fft2 is cupy.fft.fft2
    assert namespace.add.reduce == cupy.add.reduce
    assert "einsum" not in namespace.__all__
    assert arrayshim.is_cupy_namespace(namespace)


def test_functions_pickle(namespace):
    for function in FUNCTIONS:
        own = operator.attrgetter(function.path)(namespace)
        assert pickle.loads(pickle.dumps(own)) == own, function.path


def test_dtype_functions(namespace):
    xp = namespace
    assert xp.result_type(xp.int32, xp.uint8, 1) == xp.int32
    assert xp.result_type(xp.float32, 1j) == xp.complex64
    assert type(xp.finfo(xp.complex64).eps) is float
    assert xp.broadcast_shapes((2, 1), (3,)) == (2, 3)
    assert set(xp.__array_namespace_info__().dtypes()) == set(STANDARD)


def test_devices_are_those_of_the_driver(namespace):
    devices = namespace.__array_namespace_info__().devices()
    try:
        count = cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError:
        count = 0
    assert [device.id for device in devices] == list(range(count))
    assert isinstance(devices, tuple)


def test_the_host_is_not_a_device(namespace):
    with pytest.raises(ValueError, match="to_numpy"):
        namespace.zeros(2, device="cpu")


def test_host_data_cannot_be_shared(namespace):
    for convert in (namespace.asarray, namespace.from_dlpack):
        with pytest.raises(ValueError, match="without a copy"):
            convert(np.zeros(2), copy=False)


@on_gpu
def test_negative_zero_survives_creation(backend, xp):
    for x in (xp.asarray(-0.0), xp.asarray(np.asarray(-0.0)), xp.full((), -0.0)):
        assert np.signbit(backend.to_numpy(x))


@on_gpu
def test_a_large_int_fills_a_floating_array(backend, xp):
    x = xp.full(1, 2**70, dtype=xp.float32)
    assert (
        backend.to_numpy(x).tolist() == backend.to_numpy(xp.full_like(x, 2**70)).tolist() == [2**70]
    )


@on_gpu
def test_results_stay_on_the_requested_device(backend, xp):
    current = cupy.cuda.Device()
    for device in xp.__array_namespace_info__().devices():
        x = xp.linspace(0, 1, 4, device=device)
        results = [x, xp.remainder(x, 0.3), xp.zeros_like(x), xp.fft.fftfreq(4, device=device)]
        assert all(result.device == device for result in results)
        assert cupy.cuda.Device() == current


@on_gpu
def test_mends_run_on_the_current_stream_without_synchronising(backend, xp):
    x = backend.array(np.asarray([-3.5, 0.0, np.inf], "float32"))

    def mended():
        z = xp.astype(x, xp.complex64)
        return [xp.remainder(x, 2.0), xp.clip(x, -1, 1), xp.argmax(x), xp.log(z), xp.sign(z)]

    # CUDA refuses to synchronise or to copy to the host while it captures a stream, and the
    # graph holds only what was launched on that stream.
    with cupy.cuda.Stream(non_blocking=True) as stream:
        expected = [backend.to_numpy(result) for result in mended()]
        stream.begin_capture()
        results = mended()
        graph = stream.end_capture()
        graph.launch()
        stream.synchronize()
    for result, right in zip(results, expected, strict=True):
        np.testing.assert_array_equal(backend.to_numpy(result), right)


@on_gpu
def test_fftn_resizes_permuted_axes(backend, xp):
    x = np.arange(6, dtype="complex128").reshape(2, 3)
    result = xp.fft.fftn(backend.array(x), s=(2, 3), axes=(1, 0))
    np.testing.assert_allclose(backend.to_numpy(result), np.fft.fftn(x, (2, 3), (1, 0)), atol=1e-12)
