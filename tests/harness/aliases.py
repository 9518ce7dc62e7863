"""Find out whether two arrays are independent."""

import numpy as np

from arrayshim import unwrap

# Their native arrays take `x[key] = value`.
writable_libraries = ("cupy", "dask", "mlx", "ndonnx", "numpy", "torch")


def aligned(values):
    """A copy on a 64-byte boundary, where every library can borrow it."""
    values = np.asarray(values)
    space = np.zeros(values.nbytes + 64, "uint8")
    start = -space.ctypes.data % 64
    result = space[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    result[...] = values
    return result


def writing_changes(backend, target, others):
    """The positions of the native arrays that change when `target` is overwritten."""
    before = [np.array(backend.to_numpy(x)) for x in others]
    for value in (False, True):
        try:
            target[...] = value if target.dtype == backend.xp.bool else 77 * value
        except (TypeError, ValueError, RuntimeError):  # a scalar, or a read-only view
            return []
    after = map(backend.to_numpy, others)
    return [i for i, x in enumerate(after) if np.asarray(x).tobytes() != before[i].tobytes()]


def is_alias(backend, result, source):
    """Whether `result` lives in the memory of `source`, which is overwritten to find out."""
    result, source = unwrap(result), unwrap(source)
    if isinstance(source, np.ndarray):
        before = np.array(backend.to_numpy(result)) if backend.library != "dask" else source.copy()
        source[...] = 77
        return not np.array_equal(backend.to_numpy(result), before)
    if backend.library == "jax":
        return result.unsafe_buffer_pointer() == source.unsafe_buffer_pointer()
    if backend.library == "tensorflow":
        return np.shares_memory(np.from_dlpack(result), np.from_dlpack(source))
    return bool(writing_changes(backend, result, [source]))
