import numpy as np

from . import Backend


def traced_gradient(self, function, arrays):
    from arrayshim.transforms import grad

    return grad(lambda given: function(*given))(list(arrays))


class NumPy(Backend):
    gradient = traced_gradient
    id = library = "numpy"
    namespace = "arrayshim.numpy"

    def array(self, values, data=None):
        return np.array(values)

    def strided(self, values):
        # Reversed and spaced out along every axis, in column-major order.
        spaced = np.zeros([2 * n for n in values.shape], values.dtype, order="F")
        view = spaced[(..., *[slice(None, None, -2)] * values.ndim)]
        view[...] = values
        return view

    def is_native(self, x):
        return isinstance(x, np.ndarray | np.generic)
