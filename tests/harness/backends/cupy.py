import numpy as np

from . import Backend
from .numpy import traced_gradient


class CuPy(Backend):
    gradient = traced_gradient
    id = library = "cupy"
    namespace = "arrayshim.cupy"
    gpu = True
    flushes_subnormals = True  # CuPy compiles its kernels with -ftz=true

    def unavailable(self):
        if reason := super().unavailable():
            return reason
        return None if self.xp.__array_namespace_info__().devices() else "CuPy finds no CUDA GPU"

    def array(self, values, data=None):
        import cupy

        # Flat, because CuPy turns a 0-d -0.0 into 0.0.
        return cupy.array(np.ravel(values)).reshape(np.shape(values))

    def strided(self, values):
        # Spaced out, in column-major order.
        return self.array(np.stack([values.T, values.T], axis=-1))[..., 1].T

    def is_native(self, x):
        import cupy

        return isinstance(x, cupy.ndarray)

    def to_numpy(self, x):
        return x.get()
