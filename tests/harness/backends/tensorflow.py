import re
from typing import ClassVar

import numpy as np

from . import Backend

_COMPILED_CHAPTERS = ("elementwise", "searching", "sorting", "statistical", "utility")


def traced(function):
    import tensorflow as tf

    return tf.function(function, autograph=False)


def with_unknown_batch(function):
    import tensorflow as tf

    def run(*arrays):
        shapes = [[None, *x.shape[1:]] if x.shape.rank else [] for x in arrays]
        specs = [tf.TensorSpec(shape, x.dtype) for shape, x in zip(shapes, arrays, strict=True)]
        return tf.function(function, input_signature=specs, autograph=False)(*arrays)

    return run


def compiled(function):
    import tensorflow as tf

    return tf.function(function, jit_compile=True, autograph=False)


class TensorFlow(Backend):
    id = library = "tensorflow"
    namespace = "arrayshim.tensorflow"
    flushes_subnormals = True
    transforms: ClassVar = {"function": traced, "batch": with_unknown_batch, "xla": compiled}
    compilers: ClassVar = {"function": traced, "xla": compiled}

    def sweeps(self, transform, case):
        if transform == "batch":
            return case.call.text != "unstack(x)"  # the number of results would be unknown
        if transform == "xla":  # it is slow, and the special cases cover its complex functions
            is_promised = case.call.function.chapter in _COMPILED_CHAPTERS
            return is_promised and not {"complex64", "int16"} & set(case.dtypes)
        return True

    def compiles(self, compiler, case):
        path, is_complex = case.call.path, any("complex" in name for name in case.dtypes)
        takes_svd = path.endswith(("svd", "svdvals", "pinv", "matrix_rank")) or (
            path == "linalg.matrix_norm" and re.search("ord=(-?2|'nuc')", case.call.text)
        )
        is_lacking = path in ("linalg.eig", "linalg.eigvals") or (takes_svd and is_complex)
        return compiler != "xla" or not is_lacking

    def array(self, values, data=None):
        import tensorflow as tf

        return tf.constant(np.array(values))

    def is_native(self, x):
        import tensorflow as tf

        return isinstance(x, tf.Tensor | tf.Variable)

    def gradient(self, function, arrays):
        import tensorflow as tf

        with tf.GradientTape() as tape:
            tape.watch(arrays)
            loss = function(*arrays)
        return tape.gradient(loss, arrays, unconnected_gradients="zero")
