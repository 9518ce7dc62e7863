"""Functions traced at one size and run at another."""

import functools
import re

import numpy as np
import pytest

from tests.harness import dynamic
from tests.harness.checks import arguments, compare, describe, outputs, reference, supports
from tests.harness.isolation import isolated_verdicts
from tests.harness.refusals import SHAPE_MISTAKES, operands
from tests.harness.samples import BY_PATH, CALLS, accepted, case, inputs_for
from tests.harness.verdicts import assert_all_hold, refusal_verdict, results_or_errors

SMALL, LARGER = (3, 4, 5), (6, 7, 9)
# Past the sizes at which a reduction is done in blocks.
WIDE, WIDER = (64, 65, 66), (70, 72, 200)
# Each has a size or a number of results that its text fixes.
FIXED = ("unstack(", "linalg.cross(")


@functools.cache
def resized_inputs(dtype, sizes):
    """The sample inputs, with these three sizes in place of 2, 3 and 4."""
    (m, n, k), rng = sizes, np.random.default_rng(4)
    inputs, size_of = dict(inputs_for(dtype)), dict(zip((2, 3, 4), sizes, strict=True)) | {6: k}
    for name, x in inputs_for(dtype).items():
        if isinstance(x, np.ndarray) and x.size > 1:
            inputs[name] = rng.choice(x.ravel(), [size_of.get(size, size) for size in x.shape])
    if np.dtype(dtype).kind in "fc":
        noise = rng.uniform(-1, 1, (m, n, n)).astype(dtype)
        inputs["square"] = noise + np.diag(2 * np.arange(2, n + 2)).astype(dtype)
        inputs["hermitian"] = inputs["square"] @ inputs["square"].conj().mT
        for name in ("tall", "cube"):  # of full rank
            inputs[name] = inputs[name] + rng.uniform(-1, 1, inputs[name].shape).astype(dtype)
    if np.dtype(dtype).kind != "c":
        inputs["ordered"], inputs["order"] = (
            np.sort(inputs["ordered"]),
            np.argsort(inputs["vector"]),
        )
    return inputs


def cases_at(text, dtype, *sizes):
    return [case(text, **resized_inputs(dtype, each)) for each in sizes]


def resizable(backend, stride, dtype_count):
    """The (text, dtype) of each traceable call that is defined at both sizes."""
    dtypes = [name for name in ("float32", "uint32", "complex64", "bool") if name in backend.dtypes]
    for call in [call for calls in CALLS.values() for call in calls][::stride]:
        if (
            call.traceable
            and call.function.result != "metadata"
            and not call.text.startswith(FIXED)
        ):
            for dtype in accepted(call.function, dtypes)[:dtype_count]:
                pair = cases_at(call.text, dtype, SMALL, LARGER)
                try:
                    expected = [reference(one) for one in pair]
                except ValueError:  # its text names a size
                    continue
                if any(map(np.ndim, pair[0].inputs.values())) and supports(
                    backend, pair[0], expected[0]
                ):
                    yield call.text, dtype


def rerun(backend, tracer, pairs, xp=None):
    """The outputs of each pair's second case, from one function traced on the first cases."""
    given = [[arguments(backend, one) for one in cases] for cases in zip(*pairs, strict=True)]
    first, second = ([x for row in rows for x in row if backend.is_native(x)] for rows in given)
    constants = [[None if backend.is_native(x) else x for x in row] for row in given[0]]
    runs, xp = [one.call.run for one, _ in pairs], xp or backend.xp

    def together(*arrays):
        remaining, results = list(arrays), []
        for run, row in zip(runs, constants, strict=True):
            results += outputs(run(xp, *[remaining.pop(0) if x is None else x for x in row]))
        return results

    results = list(map(backend.to_numpy, tracer(together, first)(*second)))
    return [[results.pop(0) for _ in reference(one)] for _, one in pairs]


def verdicts(backend, tracer, pairs):
    batches = [pairs[start : start + 8] for start in range(0, len(pairs), 8)]
    run = functools.partial(rerun, backend, tracer)
    found = [got for batch in batches for got in results_or_errors(run, batch)]

    def verdict(pair, got):
        one = pair[1]
        if not isinstance(got, Exception):
            return compare(one, got, reference(one))
        # PyTorch decides while tracing whether a transform of a given length pads or cuts.
        is_guarded = one.call.path.startswith("fft.") and "Guard failed" in str(got)
        if is_guarded or dynamic.is_the_tracers_limit(backend, got, functools.partial(run, [pair])):
            return None
        return f"{one} {describe(got)}"

    return list(map(verdict, pairs, found))


def sweep(backend, tracer, long):
    is_cheap = backend.library == "tensorflow"
    calls = resizable(backend, 1 if long else 16 if is_cheap else 48, 2 if is_cheap else 1)
    pairs = [cases_at(text, dtype, SMALL, LARGER) for text, dtype in calls]
    assert_all_hold(verdicts(backend, tracer, pairs))


@pytest.mark.library("jax", "tensorflow", "torch")
def test_sample_calls(backend, long):
    sweep(backend, dynamic.TRACERS[backend.library][0], long)


@pytest.mark.library("torch")
def test_sample_calls_under_dynamic_compile(backend, long):
    sweep(backend, dynamic.torch_compile, long)


def shapeless_verdict(backend, probe):
    """Shapeless tracing may refuse. A stale size may also read past the end of an array."""
    tracer, sizes, dtype, text = probe.split(" ", 3)
    pair = cases_at(text, dtype, *((WIDE, WIDER) if sizes == "wide" else (SMALL, LARGER)))
    try:
        (got,) = rerun(backend, getattr(dynamic, tracer), [pair])
    except (ValueError, RuntimeError) as error:
        # The last is how a graph refuses a size other than the one that it holds.
        refusals = r"cannot infer output shapes|[Ss]hapeless|eval|serialize primitive|and \(1,"
        is_refusal = re.search(refusals, str(error))
        return None if is_refusal else f"{probe} {describe(error)}"
    right = reference(pair[1])
    if sizes == "wide" and all(
        a.shape == b.shape and np.allclose(a, b, 1e-3, 1e-3)
        for a, b in zip(got, right, strict=True)
    ):
        return None
    problem = compare(pair[1], got, right)
    return problem and f"{problem}, by {tracer} at {sizes} sizes"


@pytest.mark.library("mlx")
def test_shapeless_tracing_is_right_or_refuses(backend, long):
    calls = list(resizable(backend, 1, 2 if long else 1))
    probes = [f"mlx_export small {dtype} {text}" for text, dtype in calls[:: 1 if long else 3]]
    for text, dtype in calls:
        path = text.partition("(")[0]
        sums = BY_PATH[path].chapter == "statistical" or path.endswith(("vector_norm", "vecdot"))
        if dtype == "float32" and sums and "prod" not in path:
            probes.append(f"mlx_export wide {dtype} {text}")
            probes += [f"mlx_compile small {dtype} {text}"] * (
                long or text in ("mean(x)", "sum(x)")
            )
    # Not everything is refused.
    pairs = [cases_at("add(x, y)", "float32", SMALL, LARGER)]
    assert verdicts(backend, dynamic.mlx_export, pairs) == [None]
    assert_all_hold(isolated_verdicts(backend, [(shapeless_verdict, probe) for probe in probes]))


@pytest.mark.library("jax", "tensorflow", "torch")
def test_a_size_that_is_baked_in_is_found(backend):
    def remembering(function, examples):
        return lambda *arrays: function(*examples)

    pairs = [cases_at("mean(x)", "float32", SMALL, LARGER)]
    assert verdicts(backend, remembering, pairs)[0].startswith("mean(x) [float32] gave")


SYMBOLIC_SIZES = [
    *["xp.divide(x, n)", "xp.ones(n)", "xp.where(x > 5, x, n)", "xp.arange(n)", "xp.eye(n)"],
    *["xp.add(n, x)", "xp.maximum(x, n)", "xp.less(x, n)", "xp.pow(x, n // 4)", "xp.hypot(x, n)"],
    *["xp.remainder(x, n)", "xp.floor_divide(x, n)", "xp.multiply(x, 1 / n)", "xp.clip(x, 0, n)"],
    *["xp.add(xp.astype(x, xp.uint32), n)", "xp.equal(xp.astype(x, xp.int8), n)", "xp.asarray(n)"],
    *["xp.zeros((n, 2))", "xp.full((n,), 2.0)", "xp.full((2,), n)", "xp.full_like(x, n)"],
    *["xp.arange(1, 2 * n, 2)", "xp.arange(n, dtype=xp.float32)", "xp.linspace(0, 1, n)"],
    *["xp.linspace(0, n, 3)", "xp.eye(2, n, k=1)", "xp.reshape(x, (2, n, 2))", "xp.roll(x, n)"],
    *["xp.broadcast_to(x[0, :], (n, 4))", "xp.tile(x[0, :], (n,))", "xp.repeat(x[0, :], n)"],
    *["xp.ones(xp.broadcast_shapes((n, 1), (3,)))", "xp.searchsorted(x[:, 0], n)"],
    *["xp.fft.rfft(x[0, :], n=2 * n)", "xp.fft.fftfreq(n)", "xp.fft.rfftfreq(2 * n)"],
]


def symbolic_sizes_hold(backend, tracer, texts):
    assert_all_hold(dynamic.symbolic_size_verdicts(backend, tracer, texts, backend.xp))


@pytest.mark.library("jax", "torch")
def test_symbolic_sizes_as_scalars_and_shapes(backend, long):
    texts = SYMBOLIC_SIZES[: None if long else 5]
    symbolic_sizes_hold(backend, dynamic.TRACERS[backend.library][0], texts)


@pytest.mark.library("torch")
def test_symbolic_sizes_under_dynamic_compile(backend, long):
    symbolic_sizes_hold(backend, dynamic.torch_compile, SYMBOLIC_SIZES[: None if long else 3])


@pytest.mark.library("tensorflow")
def test_shape_mistakes_raise_when_sizes_are_unknown(backend, xp):
    kinds = pytest.importorskip("tensorflow").errors.InvalidArgumentError, IndexError, ValueError

    def verdict(text):
        arrays = operands(backend.array)
        compute = functools.partial(
            dynamic.with_unknown_sizes, text, arrays, identity, identity, xp=xp
        )
        return refusal_verdict(backend, text, compute, kinds)

    def identity(x):
        return x

    assert verdict("xp.add(two, two)"), "a call that is right has to get through"
    assert_all_hold(verdict(f"xp.{text}") for text in SHAPE_MISTAKES)


@pytest.mark.library("tensorflow")
def test_diagonals_under_xla(backend):
    texts = [call.text for path in ("linalg.diagonal", "linalg.trace") for call in CALLS[path]]

    def compiled(function, examples):
        return backend.transforms["xla"](function)

    pairs = [cases_at(text, "float32", SMALL, LARGER) for text in texts]
    assert_all_hold(verdicts(backend, compiled, pairs))
