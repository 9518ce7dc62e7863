"""DLPack's `dl_device` and `copy`, in both directions."""

import numpy as np
import pytest

from arrayshim import to_numpy, wrap
from arrayshim._core.capsules import versioned

CPU, CUDA = (1, 0), (2, 0)


class OnAGpu:
    """It exports only what it is asked to copy to the host."""

    def __dlpack_device__(self):
        return CUDA

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if dl_device is None or tuple(dl_device) != CPU or copy is False:
            raise BufferError("It stays on the GPU.")
        return np.ones(2, "float32").__dlpack__(max_version=max_version)


@pytest.fixture
def x(backend):
    if backend.gpu:
        pytest.skip("these are about a consumer on the host")
    return wrap(backend.array(np.ones(2, "float32")))


def test_a_producer_is_asked_for_the_device(x):
    xp = x.__array_namespace__()
    assert to_numpy(xp.from_dlpack(OnAGpu(), device=x.device)).tolist() == [1, 1]
    with pytest.raises((BufferError, ValueError)):
        xp.from_dlpack(OnAGpu(), device=x.device, copy=False)


def test_an_export_honours_its_options(x):
    first, second = np.from_dlpack(x, device="cpu"), np.from_dlpack(x, copy=True)
    assert first.tolist() == second.tolist() == [1, 1] and not np.shares_memory(first, second)
    with pytest.raises((BufferError, ValueError)):
        x.__dlpack__(dl_device=CUDA, max_version=(1, 0), copy=False)


@pytest.mark.library("numpy")
def test_a_copy_is_flagged_as_one(x):
    copied, lent = (x.__dlpack__(max_version=(1, 0), copy=copy) for copy in (True, None))
    if versioned(copied) is None:
        pytest.skip("this release exports the older capsule, which has no flags")
    assert (versioned(copied).flags, versioned(lent).flags) == (2, 0)


@pytest.mark.library("torch")
def test_pytorch_passes_on_that_no_copy_is_wanted(backend):
    class Copying:
        def __dlpack_device__(self):
            return CPU

        def __dlpack__(self, *, copy=None, **options):
            if copy is False:
                raise BufferError("It has to copy.")
            return np.ones(2).__dlpack__(**options)

    assert backend.xp.from_dlpack(Copying()).tolist() == [1, 1]
    with pytest.raises(BufferError):
        backend.xp.from_dlpack(Copying(), copy=False)
