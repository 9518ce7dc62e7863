import os
from typing import ClassVar

import numpy as np

from arrayshim._core.lattice import STANDARD

from . import Backend, amid_other_rows

# On the CPU, evaluating a compiled function runs a C++ compiler for each fused kernel: minutes for
# the sweeps. So they check only the traced shapes and dtypes, unless this is set.
BUILDS_KERNELS = bool(os.environ.get("ARRAYSHIM_MLX_KERNELS"))


def with_kernels(function):
    import mlx.core as mx

    return mx.compile(function)


def compiled(function):
    import mlx.core as mx

    def traced(*arrays):
        return [mx.zeros(x.shape, x.dtype) for x in mx.compile(function)(*arrays)]

    return with_kernels(function) if BUILDS_KERNELS else traced


def vmapped(function):
    import mlx.core as mx

    def reverse(x):
        return x.reshape(-1)[::-1].reshape(x.shape)

    return amid_other_rows(mx.vmap, mx.stack, reverse)(function)


class Mlx(Backend):
    id = library = "mlx"
    namespace = "arrayshim.mlx"
    dtypes = tuple(name for name in STANDARD if name != "complex128")
    transforms: ClassVar = {"compile": compiled, "vmap": vmapped}
    shape_only_transforms = () if BUILDS_KERNELS else ("compile",)
    compilers: ClassVar = {"kernels": with_kernels}
    costly_compilers = ("kernels",)

    def vmap(self, function):
        import mlx.core as mx

        return mx.vmap(function)

    def settings(self):
        import mlx.core as mx

        return mx.stream(mx.cpu)

    def array(self, values, data=None):
        import mlx.core as mx

        values = np.array(values, order="C")
        if values.dtype.name == "bfloat16":
            return mx.array(values.view("int16")).view(mx.bfloat16)
        name = {"bool": "bool_", "complex128": "complex64"}.get(values.dtype.name)
        return mx.array(values, getattr(mx, name or values.dtype.name))

    def is_native(self, x):
        import mlx.core as mx

        return isinstance(x, mx.array)

    def to_numpy(self, x):
        import mlx.core as mx

        mx.eval(x)  # an error while NumPy reads the buffer would be lost
        if x.dtype == mx.bfloat16:
            import ml_dtypes

            return np.array(x.view(mx.int16)).view(ml_dtypes.bfloat16)
        return np.array(x)

    def gradient(self, function, arrays):
        import mlx.core as mx

        return list(map(self.to_numpy, mx.grad(lambda xs: function(*xs))(arrays)))
