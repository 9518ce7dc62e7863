"""Long single-precision accumulations stay within 1e-4, along any axis.

Adding a constant is the worst case, because every addition then rounds the same way.
"""

import functools
import itertools
import math

import numpy as np
import pytest

from tests.harness.checks import assert_swept, execution_faults, wide_reference
from tests.harness.samples import accepted, case, each

SIZE = 10**7
TOLERANCE = 1e-4
KEPT = 4096  # elements of a long result that are compared

LINE, TALL, WIDE = (SIZE,), (SIZE // 2, 2), (2, SIZE // 2)
TUBE, CUBE, SQUARES = (2, SIZE // 4, 2), (250, 200, 200), (2, 2236, 2236)
ALONG_ONE = [(TALL, 0), (LINE, 0), (WIDE, 1), (TUBE, 1)]
ALONG_ANY = [*ALONG_ONE, (TALL, None), (CUBE, (0, 1)), (CUBE, (0, 2))]
# (dtype, data). The first goes with every call, and the others take turns.
DATA = [("float32", "constant"), ("complex64", "constant"), ("float32", "random")]
DATA += [("complex64", "random")]


def along(template, layouts):
    return [(template.replace("AXIS", str(axis)), shape) for shape, axis in layouts]


def norms(orders, layouts):
    template = "linalg.vector_norm(x, axis=AXIS, ord={})"
    return [pair for order in orders.split() for pair in along(template.format(order), layouts)]


# (call, shape) pairs. A quick run takes the first of each group.
GROUPS = {
    "sum": along("sum(x, axis=AXIS)", ALONG_ANY),
    "mean": along("mean(x, axis=AXIS)", ALONG_ANY),
    "var": along("var(x, axis=AXIS)", ALONG_ANY),
    "std": along("std(x, axis=AXIS, correction=1)", ALONG_ONE),
    "cumulative_sum": along("cumulative_sum(x, axis=AXIS)", ALONG_ONE),
    "vector_norm": [*norms("2 1", ALONG_ANY[:6]), *norms("0 3 0.5 -1 -2 inf", ALONG_ANY[:2])],
    "matrix_norm": [
        (f"linalg.matrix_norm(x, ord={order})", shape)
        for order in ("'fro'", 1, "inf", -1, "-inf", 2, "'nuc'")
        for shape in (TALL, WIDE)
    ],
    "trace": [("linalg.trace(x)", SQUARES), ("linalg.trace(x, offset=1)", (3163, 3163))],
    "vecdot": along("vecdot(x, x, axis=AXIS)", [(s, axis - len(s)) for s, axis in ALONG_ONE]),
    "matmul": [(text, LINE) for text in each("matmul linalg.matmul", "x, x")],
    "tensordot": [
        ("tensordot(x, x, axes=1)", LINE),
        ("tensordot(x, x, axes=([0], [0]))", TALL),
        ("tensordot(x, x, axes=([1], [1]))", WIDE),
        ("linalg.tensordot(x, x, axes=3)", CUBE),
    ],
}


@functools.lru_cache(len(DATA) + 1)
def values(dtype, data):
    """Slightly more than `SIZE` numbers whose sums do not cancel."""
    count = SIZE + 10**4
    if data == "random":
        parts = np.random.default_rng(0).random(count * (1 + ("complex" in dtype)), "float32")
        return (parts + np.float32(0.5)).view(dtype)
    if data == "periodic":  # a constant's variance is 0. These deviations repeat instead.
        return np.tile(np.asarray([283.3, 283.3, 289.4], dtype), count // 3)
    return np.full(count, 0.1 + 0.03j if "complex" in dtype else 0.1, dtype)


def make_case(text, shape, dtype, data):
    if text.startswith(("var", "std")) and data == "constant":
        data = "periodic"
    x = values(dtype, data)[: math.prod(shape)].reshape(shape)
    return case(text, x=x)._replace(note=f"{data} {shape}")


def thinned(x):
    """Evenly spaced elements, up to the last."""
    flat = x.reshape(-1)
    return flat[:: -(flat.size // KEPT | 1)].copy()


@functools.cache  # for all backends, and so without the whole of a cumulative sum
def right_answer(*key):
    """An array that has the dtype and shape of the result, and some of the result's values."""
    (right,) = wide_reference(make_case(*key))
    return [np.broadcast_to(np.zeros((), right.dtype), right.shape)], thinned(right)


def mismatch(one, got, like, right):
    if (got.dtype, got.shape) != (like.dtype, like.shape):
        return f"{one} gave {got.dtype}{got.shape}, not {like.dtype}{like.shape}"
    got = thinned(got)
    error = np.where(got == right, 0, abs(got - right) / np.maximum(abs(right), 1e-30))
    i = error.argmax()  # of a NaN, if there is one
    if error[i] <= TOLERANCE:
        return None
    return f"{one} gave {got[i]!s}, not {right[i]!s}: off by {error[i]:.1e}"


def drift_faults(backend, execution, keys):
    faults = []
    for key in keys:
        one = make_case(*key)
        if accepted(one.call.function, one.dtypes):
            like, right = right_answer(*key)

            def judge(one, got, like, right=right):
                return mismatch(one, *got, *like, right)

            faults += execution_faults(backend, execution, [(one, like)], judge)
    return faults


def skip_gaps(backend, group):
    if backend.in_gap(case(GROUPS[group][0][0], x=None).call.path, "float32"):
        pytest.skip(f"{backend.library} declares a gap")


@pytest.mark.parametrize("group", GROUPS)
def test_eager(backend, group, long):
    skip_gaps(backend, group)
    if backend.slow_at_size and not long:
        pytest.skip("it runs under --long")
    is_whole_sweep = long and not backend.slow_at_size
    pairs = GROUPS[group] if is_whole_sweep else GROUPS[group][:1]
    keys = [(*pair, *DATA[0]) for pair in pairs]
    if is_whole_sweep:
        others = DATA[2:3] if group in ("var", "std") else DATA[1:]
        keys += [(*pair, *data) for pair, data in zip(pairs, itertools.cycle(others))]
    execution = "whole" if backend.whole else "eager"  # chunks would shorten the accumulations
    assert_swept(backend, drift_faults(backend, execution, keys))


@pytest.mark.long
@pytest.mark.parametrize("group", GROUPS)
def test_other_kernels(backend, execution, group):
    if execution in ("whole" if backend.whole else "eager", "function"):
        pytest.skip("test_eager covers these kernels")
    skip_gaps(backend, group)
    pairs = GROUPS[group][: 1 if execution in backend.costly_compilers else 2]
    assert_swept(backend, drift_faults(backend, execution, [(*p, *DATA[0]) for p in pairs]))


# The count of each is far from a tie, so every library agrees on it.
RANGES = [(1000, 1000.99995, 1e-4), (0, 99999.95, 0.1), (3, -299.9996, -1e-3), (0.1, 3e5, 0.3)]
SPACES = [(0, 1, 10**6), (1000, 1001, 10001), (0.3, -7e4, 999983), (0, 1e38, 1001)]


def sequence_cases(dtype):
    for start, stop, step in RANGES:
        count = math.ceil((stop - start) / step)
        right = start + step * np.arange(count, dtype=np.longdouble)
        yield f"arange({start}, {stop}, {step}, dtype=dtype)", right.astype(dtype)
    for (start, stop, count), endpoint in itertools.product(SPACES, (True, False)):
        right = np.linspace(start, stop, count, endpoint, dtype=np.longdouble)
        text = f"linspace({start}, {stop}, {count}, endpoint={endpoint}, dtype=dtype)"
        yield text, right.astype(dtype)


def sequence_mismatch(one, results, expected):
    (got,), (right,) = results, expected
    if (got.dtype, got.shape) != (right.dtype, right.shape):
        return f"{one} gave {got.dtype}{got.shape}, not {right.dtype}{right.shape}"
    allowed = np.full(right.shape, 4 * np.finfo(right.dtype).eps * abs(right).max())
    allowed[[0, -1] if "endpoint=True" in one.call.text else 0] = 0
    if (wrong := np.flatnonzero(~(abs(got - right) <= allowed))).size:
        return f"{one} gave {got[wrong[-1]]!s}, not {right[wrong[-1]]!s}, at {wrong[-1]}"
    return None


@pytest.mark.parametrize("dtype", ["float32", pytest.param("float64", marks=pytest.mark.long)])
def test_sequences_end_where_they_should(backend, dtype, long):
    pairs = list(sequence_cases(dtype))[:: 1 if long or not backend.slow else 4]
    expectations = [(case(text, dtype=np.dtype(dtype)), [right]) for text, right in pairs]
    assert_swept(backend, execution_faults(backend, "eager", expectations, sequence_mismatch))


def test_a_planted_drift_is_noticed():
    key = ("sum(x, axis=0)", TALL, *DATA[0])
    one, ((like,), right) = make_case(*key), right_answer(*key)
    assert mismatch(one, np.full(2, 5e5, "float32"), like, right) is None
    one_by_one = np.cumsum(one.inputs["x"], axis=0)[-1]
    for wrong in (one_by_one, np.float32([5e5, 5.001e5]), np.float32([np.nan, 5e5])):
        assert "off by" in mismatch(one, wrong, like, right)


def test_a_planted_drift_of_a_sequence_is_noticed():
    text, right = next(sequence_cases("float32"))
    one = case(text, dtype=right.dtype)
    assert sequence_mismatch(one, [right.copy()], [right]) is None
    rounded_step = right[0] + (right[1] - right[0]) * np.arange(right.size, dtype="float32")
    assert sequence_mismatch(one, [rounded_step], [right])
    assert sequence_mismatch(one, [right[:-1]], [right])
