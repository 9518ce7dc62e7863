"""Inputs on which a bare backend dies, hangs or swells must get a result or a quick exception."""

import contextlib
import importlib
import sys
import threading

import numpy as np
import pytest

from arrayshim import to_numpy, wrap
from tests.harness.backends import discover
from tests.harness.checks import describe, outputs
from tests.harness.isolation import isolated_verdicts
from tests.harness.samples import BY_PATH, accepted, each
from tests.harness.verdicts import assert_all_hold, evaluate, read_all


class Producer:
    """An array of some other library, known only through DLPack."""

    def __init__(self, host):
        self.__dlpack__, self.__dlpack_device__ = host.__dlpack__, host.__dlpack_device__


def run(backend, text):
    def array(values, dtype="float32"):
        return backend.array(np.asarray(values, dtype))

    def ones(*shape, dtype="float32"):
        return backend.xp.ones(shape, dtype=getattr(backend.xp, dtype))

    names = {"array": array, "ones": ones, "Producer": Producer, "wrap": wrap}
    return evaluate(text, xp=backend.xp, **names)


def survives(backend, text):
    with contextlib.suppress(Exception):
        for x in outputs(run(backend, text)):
            to_numpy(x)


def survives_asking(backend, text):
    """A Dask array may be of any size, until it is computed."""
    if backend.library != "dask":
        return survives(backend, text)
    with contextlib.suppress(Exception):
        run(backend, text)


def is_true(backend, text):
    try:
        return None if np.all(read_all(backend, run(backend, text))) else f"{text} is false"
    except NotImplementedError:
        return None
    except Exception as error:
        return f"{text} {describe(error)}"


def is_true_or_dlpack_refuses(backend, text):
    verdict = is_true(backend, text)
    return None if "from_dlpack" in text and verdict != f"{text} is false" else verdict


def _requests(n, side):
    """Calls whose result has about `n` elements, which is `side` squared."""
    calls = [
        *each("empty ones zeros arange fft.fftfreq fft.rfftfreq", n),
        *each("empty ones zeros", f"({side}, {side})"),
        *[f"full({n}, 1)", f"eye({side})", f"eye(1, {n})", f"linspace(0, 1, {n})"],
        *[f"arange(0, 1, 1 / {n})", f"tile(ones(2), ({side}, {side}))", f"repeat(ones(2), {n})"],
        f"repeat(ones(2), array([1, {n}], 'int64'))",
        *each("fft.fft fft.ifft fft.irfft fft.hfft", f"ones(2, dtype='complex64'), n={n}"),
        *each("fft.rfft fft.ihfft", f"ones(2), n={n}"),
        *each(
            "fft.fftn fft.ifftn fft.irfftn",
            f"ones(2, 2, dtype='complex64'), s=({side}, {side}), axes=(0, 1)",
        ),
        f"fft.rfftn(ones(2, 2), s=({side}, {side}), axes=(0, 1))",
        *each("negative ones_like zeros_like tril", f"xp.broadcast_to(ones(), ({side}, {side}))"),
        *each("astype", f"xp.broadcast_to(ones(), ({n},)), xp.int32"),
        *each("asarray", f"xp.broadcast_to(ones(), ({n},)), copy=True"),
        *each("sum", f"ones({n}, 0), axis=1"),
        f"matmul(ones({side}, 0), ones(0, {side}))",
    ]
    return [f"xp.{call}" for call in calls]


# More than a process can address, and more than a machine has.
IMPOSSIBLE = [*_requests("2**62", "2**31"), "xp.ones((2**30,) * 3)", "xp.ones(2**64)"]
TOO_LARGE = _requests("10**12", "10**6")
_COLUMN, _ROW, _INDICES = "ones(10**6, 1)", "ones(10**6)", "ones(10**6, dtype='int32')"
# Small inputs with a result of 10**12 elements.
ACCIDENTAL = [
    f"xp.{call}"
    for call in [
        *each("subtract divide hypot less maximum pow clip", f"{_COLUMN}, {_ROW}"),
        *[f"sum(xp.sort(xp.subtract({_COLUMN}, {_ROW})))", f"where({_COLUMN} > 0, {_ROW}, 0.0)"],
        *[f"linalg.outer({_ROW}, {_ROW})", f"tensordot({_ROW}, {_ROW}, axes=0)"],
        *[f"matmul({_COLUMN}, ones(1, 10**6))", f"vecdot(ones(10**6, 1, 1), {_COLUMN})"],
        f"matmul(ones(10**6, 1, dtype='int32'), xp.reshape({_INDICES}, (1, -1)))",
        f"negative(xp.meshgrid({_ROW}, {_ROW})[0])",
        f"negative(xp.broadcast_arrays({_COLUMN}, {_ROW})[0])",
        *[f"take(ones(10**6, 2), {_INDICES}, axis=1)", f"tile({_ROW}, (10**6,))"],
        f"take_along_axis(ones(10**6, 2), xp.reshape({_INDICES}, (1, -1)), axis=1)",
        *[f"repeat({_ROW}, 10**6)", "linalg.cross(ones(10**6, 1, 3), ones(10**6, 3))"],
        *each(
            "linalg.svd", "ones(10**6, 2)", "ones(2, 10**6)", "ones(10**6, 2, dtype='complex64')"
        ),
        *each("linalg.qr", "ones(10**6, 2), mode='complete'"),
        "linalg.solve(ones(10**6, 1, 1, 1), ones(10**6, 1, 1))",
    ]
]


def oversized_requests(backend, long):
    probes = [*ACCIDENTAL, *IMPOSSIBLE, *TOO_LARGE]
    if not long:
        probes = [*probes[::15], "xp.fft.fftfreq(2**62)", "xp.arange(0, 2**62)"]
    probes += ["xp.ones(2**31, dtype=xp.float32)"] * long  # it passes only this process's cap
    return probes


_SQUARE = "linalg.eig linalg.eigvals linalg.eigh linalg.eigvalsh linalg.cholesky linalg.det"
MATRIX_CALLS = [
    *each(f"{_SQUARE} linalg.slogdet linalg.inv linalg.qr", "x"),
    *each("linalg.svd linalg.svdvals linalg.pinv linalg.matrix_rank", "x"),
    *each("linalg.matrix_norm", "x, ord=2", "x, ord='nuc'"),
    *["linalg.solve(x, x)", "linalg.matrix_power(x, -1)"],
]
_REST = "1, 2], [1, 2, 3], [2, 3, 5]]"
MATRICES = [
    *[f"[[inf, {_REST}, 'float64'", f"[[nan, {_REST}, 'float32'", f"[[inf, {_REST}, 'complex64'"],
    *[
        "[[1, 2], [2, 4]]",
        "[[0, 0], [0, 0]], 'complex64'",
        "np.zeros((0, 0))",
        "np.ones((0, 2, 2))",
    ],
    *[f"[[nan, {_REST}, 'float64'", "np.full((3, 3), 3e38)", "np.full((2, 2), -inf)"],
]


def bad_matrices_indices_and_divisors(backend, long):
    matrices = MATRICES if long else MATRICES[: 1 if backend.slow else 4]
    probes = [f"x = array({x}); xp.{call}" for x in matrices for call in MATRIX_CALLS]
    for dtype in ("int32", "int64"):
        x = f"x = array([{np.iinfo(dtype).min}] * 2, '{dtype}')"
        calls = each("floor_divide remainder", f"x, array([-1, -1], '{dtype}')", "x, -1", "x, 0")
        probes += [f"{x}; xp.{call}" for call in calls]
    far = "array([2**40, -(2**40)], 'int64')"
    probes += each("xp.take xp.take_along_axis", f"ones(3), {far}")
    probes += [f"xp.searchsorted(ones(2), ones(2), sorter={far})", "xp.fft.rfft(ones(3), n=0)"]
    probes += ["xp.repeat(ones(2), array([-1, 1], 'int64'))"]
    if long and not backend.slow:  # one inversion in a few hundred has been seen to hang
        inversion = "xp.linalg.inv(array([[1, 2], [2, 4]]))"
        probes += [inversion] * 3000
    return probes[:: 3 if backend.slow and not long else 1]


def quadratic_growth(backend, long):
    """Each needs gigabytes, or many seconds, unless it is close to linear."""
    for dtype in backend.dtypes if long else ["int32"]:
        x = f"x = array(np.arange(400_000) % 100_003, '{dtype}')"
        yield f"{x}; xp.isin(x, x)"
        if long and accepted(BY_PATH["searchsorted"], [dtype]):
            yield f"{x}; xp.searchsorted(xp.sort(x), x) < 400_000"
        if long and dtype in ("int32", "float32", "complex64"):
            yield f"{x}; xp.unique_all(x).counts > 0"
    for dtype in ("float32", "complex64"):
        if dtype in backend.dtypes:
            calls = ["pinv(x)", "svd(x, full_matrices=False).U", "svdvals(x)", "qr(x).Q"]
            calls += ["matrix_rank(x)", "matrix_norm(x, ord=2)", "pinv(xp.matrix_transpose(x))"]
            for call in calls[: None if long else not backend.slow]:
                yield f"x = ones(10**5, 2, dtype='{dtype}'); xp.isfinite(xp.linalg.{call})"
    if long:
        yield "x = ones(1000, 1000, dtype='int32'); xp.matmul(x, x) == 1000"
        yield "xp.repeat(ones(400_000), ones(400_000, dtype='int32')) == 1"


@pytest.mark.library("torch")
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_searching_for_one_value_makes_no_pass_over_the_table(backend, xp, dtype, side):
    from torch.utils._python_dispatch import TorchDispatchMode

    class Passes(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            is_large = any(getattr(x, "shape", ()) == table.shape for x in args)
            if is_large and not operation.is_view:
                passes.append(operation.__name__)
            return operation(*args, **kwargs or {})

    passes, table = [], backend.array(np.arange(100_000, dtype=dtype))
    with Passes():
        found = xp.searchsorted(table, table[7:8], side=side)
    assert found.tolist() == [7 + (side == "right")]
    # A search by hand may gather from the table, once for each halving.
    assert [
        name for name in passes if not name.startswith(("searchsorted", "index.", "take"))
    ] == []


def dlpack_with_odd_strides(backend, long):
    hosts = ["np.arange(4.0)[::-1]", "np.arange(6).reshape(2, 3)[:, ::-2]"]
    hosts += ["np.broadcast_to(np.float32(2), (3,))", "np.arange(4.0)[::-1][:1]"] * long
    entries = each("xp.asarray xp.from_dlpack", "wrap(h)", "h", "wrap(h), copy=True")
    entries += ["xp.from_dlpack(Producer(h))"]
    return [
        f"h = {host}; xp.equal({entry}, array(h, h.dtype))"
        for host in hosts[: None if long else 1]
        for entry in entries[:: 1 if long else 3]
    ]


# What makes the probes of each kind, and what judges them.
KINDS = {
    oversized_requests: survives_asking,
    bad_matrices_indices_and_divisors: survives,
    quadratic_growth: is_true,
    dlpack_with_odd_strides: is_true_or_dlpack_refuses,
}


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_every_probe(backend, kind):
    trials = [(KINDS[kind], probe) for probe in kind(backend, long=True)]
    assert_all_hold(isolated_verdicts(backend, trials))


@pytest.mark.library("cupy", "jax", "mlx", "numpy", "torch")  # the others take minutes
def test_a_sample_of_each_kind(backend):
    """They share a process, as loading a backend takes longer than they do."""
    trials = [
        (judge, probe) for kind, judge in KINDS.items() for probe in kind(backend, long=False)
    ]
    assert_all_hold(isolated_verdicts(backend, trials))


def imports_together(backend, submodule):
    """Eight threads make the first use of arrayshim, while one of them imports a submodule."""
    x, errors, barrier = backend.array(np.ones(3, "float32")), [], threading.Barrier(8)
    backend.to_numpy(x)

    def use(position):
        barrier.wait()
        try:
            import arrayshim

            if position == 3:
                importlib.import_module(f"{backend.namespace}.{submodule}")
            arrayshim.narrow(arrayshim.array_namespace(x)).sum(x)
        except Exception as error:
            errors.append(error)

    sys.setswitchinterval(1e-5)
    for name in [name for name in sys.modules if name.partition(".")[0] == "arrayshim"]:
        del sys.modules[name]
    threads = [threading.Thread(target=use, args=(position,)) for position in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return f"importing {submodule} among threads {describe(errors[0])}" if errors else None


@pytest.mark.long
@pytest.mark.library("dask", "mlx", "numpy")
def test_threads_importing_submodules(backend):
    """It is a race, and so is tried many times."""
    trials = [(imports_together, submodule) for submodule in ("linalg", "fft")] * 30
    assert_all_hold(isolated_verdicts(backend, trials))


@pytest.mark.long
def test_deaths_and_blow_ups_are_reported():
    probes = [
        "__import__('os').abort()",
        "True",
        "np.ones(2**32, bool)",
        "__import__('os')._exit(0)",
    ]
    trials = [(is_true, probe) for probe in probes]
    aborted, fine, swollen, exited = isolated_verdicts(discover()["numpy"], trials)
    assert "ended the process (-6)" in aborted
    assert fine is None
    assert "MemoryError" in swollen
    assert "ended the process (0)" in exited
