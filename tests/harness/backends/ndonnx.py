from typing import ClassVar

import numpy as np

from arrayshim._core.lattice import COMPLEX, STANDARD

from . import Backend


def exported(function):
    """Trace with arguments that have no values, then run the model on ONNX's own evaluator."""
    import ndonnx
    from onnx.reference import ReferenceEvaluator

    def run(*arrays):
        inputs = {
            f"x{i}": ndonnx.argument(shape=x.shape, dtype=x.dtype) for i, x in enumerate(arrays)
        }
        outputs = {f"y{i}": y for i, y in enumerate(function(*inputs.values()))}
        feed = {name: x.unwrap_numpy() for name, x in zip(inputs, arrays, strict=True)}
        results = ReferenceEvaluator(ndonnx.build(inputs, outputs)).run(None, feed)
        return [ndonnx.asarray(np.asarray(result)) for result in results]

    return run


class Ndonnx(Backend):
    id = library = "ndonnx"
    namespace = "arrayshim.ndonnx"
    dtypes = tuple(name for name in STANDARD if name not in COMPLEX)
    slow = True
    slow_at_size = True  # each operation copies its constants into a model
    sees_sign_of_nan = False
    transforms: ClassVar = {"export": exported}

    def array(self, values, data=None):
        import ndonnx

        return ndonnx.asarray(np.array(values))

    def is_native(self, x):
        import ndonnx

        return isinstance(x, ndonnx.Array)

    def to_numpy(self, x):
        return x.unwrap_numpy()
