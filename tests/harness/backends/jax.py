import contextlib
from typing import ClassVar

import numpy as np

from . import Backend, amid_other_rows


def jitted(function):
    import jax

    return jax.jit(function)


def vmapped(function):
    import jax

    # One compilation, instead of one for each operation.
    return jax.jit(amid_other_rows(jax.vmap, jax.numpy.stack, jax.numpy.flip)(function))


class Jax(Backend):
    id = library = "jax"
    namespace = "arrayshim.jax"
    platform = "cpu"
    flushes_subnormals = True
    slow = True
    batching_transform = "jit"
    transforms: ClassVar = {"jit": jitted, "vmap": vmapped}
    compilers: ClassVar = {"jit": jitted}

    def vmap(self, function):
        import jax

        return jax.jit(jax.vmap(function))

    @contextlib.contextmanager
    def settings(self):
        import jax

        with (
            jax.enable_x64(True),
            jax.default_device(jax.devices(self.platform)[0]),
            jax.default_matmul_precision("highest"),  # GPUs otherwise multiply in fewer bits
        ):
            yield

    def array(self, values, data=None):
        import jax

        return jax.device_put(np.array(values))

    def is_native(self, x):
        import jax

        return isinstance(x, jax.Array)

    def gradient(self, function, arrays):
        import jax

        gradients = jax.jit(jax.grad(lambda xs: function(*xs)))(arrays)
        return [np.conj(np.asarray(gradient)) for gradient in gradients]


class JaxGpu(Jax):
    id = "jax_gpu"
    platform = "gpu"
    gpu = True

    def unavailable(self):
        if reason := super().unavailable():
            return reason
        import jax

        return None if jax.default_backend() == "gpu" else "JAX finds no GPU"
