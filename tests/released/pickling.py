"""What `record.py` pickles."""

import contextlib
import io
import pickle

import arrayshim
from tests.harness.checks import arguments, outputs
from tests.harness.samples import BY_PATH, sample_cases

from .expressions import evaluate, summary

_DTYPES = "bool int8 uint8 uint32 int64 uint64 float16 float32 float64 complex64 complex128"
_NAMESPACES = ["xp", "arrayshim.wrapped(xp)", "arrayshim.narrow(xp)"]
_NAMESPACES += ["arrayshim.wrapped(arrayshim.narrow(xp))"]
_TUPLES = ["unique_all(ties)", "unique_counts(ties)", "unique_inverse(ties)"]
_TUPLES += [f"linalg.{name}(hermitian)" for name in ("eig", "eigh", "qr", "slogdet", "svd")]

VALUES = [
    *[f"arrayshim.wrap(x_{dtype})" for dtype in _DTYPES.split()],
    *["arrayshim.wrap(point)", "arrayshim.wrap(empty)", "arrayshim.wrap(cube)[:, ::-1, 1]"],
    "arrayshim.wrap(xp.astype(x, xp.bfloat16))",
    *[f"{_NAMESPACES[3]}.asarray({name})" for name in ("x_float64", "x_int64")],
    *[f"arrayshim.AutoCastVariable({x})" for x in ("x", "x_float64", "x_float16")],
    f"arrayshim.AutoCastVariable({_NAMESPACES[3]}.asarray(x))",
    *[f"{namespace}.{call}" for namespace in _NAMESPACES[:2] for call in _TUPLES],
    "arrayshim.Spec((None, 3), 'float32')",
]
# These have to load as the very object that the text gives.
OBJECTS = [
    *[f"{namespace}{part}" for namespace in _NAMESPACES[1:] for part in ("", ".linalg", ".fft")],
]
_DASK_INDEXING = [
    *["x[mask]", "x[grid - 1, grid]", "x[:, ::-1]", "x[two - 1, ...]", "row[indices]", "x[None]"],
    *["assign(x, mask, 0)", "assign(x, (0, slice(None)), row)", "assign(row, indices, vector)"],
    *["assign(x, mask, row)", "assign(x, (grid - 1, grid), 1)", "cube[mask]", "x @ tall"],
    *[f"xp.{name}(x[mask])" for name in ("sort", "argsort", "mean", "var", "flip", "argmax")],
    *[f"xp.{name}(x[mask])" for name in ("cumulative_sum", "unique_values", "diff", "ones_like")],
    *["xp.concat([x[mask], row])", "xp.reshape(x[mask], (-1, 1))", "xp.take(x[mask], indices)"],
    *["xp.roll(x[mask], 1)", "xp.repeat(x[mask], 2)", "x[mask] + x[mask]", "x[mask][1:]"],
    *["xp.isin(x, x[mask])", "xp.searchsorted(xp.sort(x[mask]), x)", "xp.tile(x[mask], (2,))"],
    *["xp.fft.fft(x[mask])", "xp.nonzero(x[mask])", "xp.sum(x_float16)", "xp.var(x_float16)"],
    *["xp.cumulative_sum(row_float16)", "xp.full_like(x[mask], 2)", "xp.broadcast_to(row, (0, 3))"],
    *["xp.broadcast_arrays(x[mask], point)", "xp.concat([tall[row > 0]] * 2, axis=1)"],
    *["xp.linalg.qr(tall[row > -9])", "xp.linalg.svd(tall[row > -9], full_matrices=False)"],
    "arrayshim.narrow(xp).sum(x_int64)",
    "arrayshim.narrow(xp).astype(x_int64, xp.int64)",
    "arrayshim.AutoCastVariable(x).scatter_add([0, 0], y)",
]


def references(data):
    """The (module, qualified name) pairs in arrayshim that a pickle names."""
    found = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            if module.partition(".")[0] == "arrayshim":
                found.add((module, name))
            return super().find_class(module, name)

    Noting(io.BytesIO(data)).load()
    return found


def lookup(text, xp):
    return eval(text, {"xp": xp, "arrayshim": arrayshim})


def _ours(value):
    """The pickle of a value, if it has one and that names something in arrayshim."""
    try:
        data = pickle.dumps(value, protocol=4)
    except (pickle.PicklingError, TypeError, AttributeError):
        return None
    return data if references(data) else None


def _objects(texts, xp):
    return {text: (data, None) for text in texts if (data := _ours(lookup(text, xp)))}


def object_pickles(xp):
    return _objects(OBJECTS, xp)


def about(value, backend, text):
    """A summary that also tells which namespace a wrapped array belongs to."""
    found = summary(value, backend, text)
    is_wrapped = isinstance(value, arrayshim.Array)
    if not is_wrapped:
        return found
    return f"{found} of {repr(value.__array_namespace__()).removeprefix('<namespace ')[:-1]}"


def _values(backend):
    for text in VALUES:
        with contextlib.suppress(Exception):  # a dtype or a function that this backend lacks
            yield text, evaluate(text, backend)


def _dask_graphs(backend):
    for text in _DASK_INDEXING:
        with contextlib.suppress(Exception):
            yield text, evaluate(text, backend, "wrapped")
    dtypes = ["float32", "complex64", "int32", "uint64", "bool"]
    for case in (case for path in BY_PATH for case in sample_cases(path, dtypes)):
        with contextlib.suppress(Exception):
            result = case.call.run(backend.xp, *arguments(backend, case))
            if all(map(backend.is_native, outputs(result))):
                yield str(case), tuple(map(arrayshim.wrap, outputs(result)))


def value_pickles(backend):
    pickles = {
        text: (data, about(value, backend, text))
        for text, value in _values(backend)
        if (data := _ours(value))
    }
    # A graph names the functions of its tasks. Keep one graph for each combination of them.
    seen = []
    for text, value in _dask_graphs(backend) if backend.library == "dask" else ():
        if (data := _ours(value)) and (named := references(data)) not in seen:
            seen.append(named)
            pickles[text] = data, about(value, backend, text)
    return pickles
