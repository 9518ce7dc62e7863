"""Every function on both sides of the sizes at which backends change kernels.

A call's free names are the attributes of `Inputs`. The whole product of calls, dtypes and sizes is
too large, so each call has a list of trials, the most telling first, and runs as many as its
backend can afford.
"""

import functools
import itertools
import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np
import pytest

from tests.harness.backends import discover
from tests.harness.checks import (
    assert_swept,
    difference,
    execution_faults,
    reference,
    wide_reference,
)
from tests.harness.samples import BY_PATH, Case, accepted, each, parse

BANDS = (
    (7, 15, 16, 17, 31, 33, 63, 64, 65, 127, 129, 255, 257),  # vector widths, and unrolled loops
    (1023, 1025, 2049, 4095, 4096, 4097, 8191, 8193),  # blocks and buffers
    (16383, 16384, 16385, 32767, 32768, 32769, 65537),  # threads, tiles and other algorithms
)
PAST_THRESHOLDS = 32771
DTYPES = ("float32", "int8", "uint64", "complex64", "uint8", "float64", "int32", "bool", "uint16")
DTYPES += ("int64", "complex128", "uint32", "int16")
SUMS_ULPS = 840  # 1e-4 in float32
DECOMPOSITION_ULPS = 8400
DOUBLE_ULPS = 45000  # 1e-11, which allows for adding one element at a time


class Inputs:
    """Operands of about `n` elements, or with an axis of that length, made on demand.

    Floats are multiples of 1/256, so they have ties, and no quotient rounds to a whole number.
    """

    def __init__(self, dtype, n, seed):
        self.dtype, self.n, self.rng = np.dtype(dtype), n, np.random.default_rng([n, seed])
        self.kind, self.side = self.dtype.kind, math.isqrt(n - 1) + 1
        self.order = min(self.side, 130)  # past LAPACK's blocks of 32, 64 and 128
        self.scalar = {"b": True, "i": 3, "u": 3, "f": 1.5, "c": 1.5 - 0.5j}[self.kind]
        self.extremes = {"b": [True, False], "f": [np.nan, np.inf, -np.inf]}.get(self.kind)
        if self.kind in "iu":
            self.extremes = [np.iinfo(dtype).max, np.iinfo(dtype).min]
        elif self.kind == "c":  # libraries may differ on complex infinities
            self.extremes = [complex(np.nan, np.nan)]

    def draw(self, *shape):
        """Values that are neither 0 nor extreme. Floats lean positive, so sums do not cancel."""
        if self.kind == "b":
            return self.rng.random(shape) < 0.5
        if self.kind in "iu":
            x = self.rng.integers(self.extremes[1] + 1, self.extremes[0], shape, self.dtype)
            return np.where(x == 0, self.dtype.type(1), x)
        parts = self.rng.integers(50, 620, (1 + (self.kind == "c"), *shape)) / 256
        parts[self.rng.random(parts.shape) < 0.25] *= -1
        return (parts[0] + 1j * parts[1] if self.kind == "c" else parts[0]).astype(self.dtype)

    def plant(self, x, values):
        """Put each value somewhere in `x`: at an end as likely as anywhere between."""
        for value in values:
            x.flat[self.rng.choice([0, x.size - 1, *self.rng.integers(x.size, size=2)])] = value
        return x

    def sprinkled(self, *, zeros):
        """An elementwise operand, an eighth of which is special."""
        specials = [*self.extremes, *[0] * (zeros and self.kind != "c")]
        if self.kind == "f":
            huge = np.finfo(self.dtype).max
            specials += [-0.0, 0, 1, -1, huge / 64, np.log(huge) + 0.5, -np.log(huge) - 0.5]
        elif self.kind == "u" and not zeros:
            specials.remove(0)
        x, places = self.draw(self.n), self.rng.random(self.n) < 1 / 8
        places[-1] = True
        x[places] = self.rng.choice(np.asarray(specials, self.dtype), places.sum())
        return x

    def lanes(self, x):
        """Leave row 0 alone, and plant extremes at the start, at the end and within the others."""
        x[1, 0] = x[2, -1] = x[3, self.rng.integers(self.n)] = self.extremes[0]
        self.plant(x[4], self.extremes[1:2])
        self.plant(x[5], self.extremes[1:])
        return x

    def near_identity(self, *shape):
        noise = self.draw(*shape) * self.rng.choice([-1, 1], shape) / (8 * math.sqrt(shape[-1]))
        return (np.eye(shape[-1]) + noise).astype(self.dtype)

    x = cached_property(lambda self: self.sprinkled(zeros=True))
    y = cached_property(lambda self: self.sprinkled(zeros=False))  # an integer one can divide
    clean = property(lambda self: self.draw(self.n))
    other = property(lambda self: self.draw(self.n))
    flat = property(lambda self: self.plant(self.clean, self.extremes[:1]))  # has a single NaN
    rows = property(lambda self: self.lanes(self.draw(6, self.n)))
    columns = property(lambda self: self.rows.T.copy())
    cube = property(lambda self: self.rows.reshape(2, 3, -1).mT.copy())
    block = property(lambda self: self.plant(self.draw(self.side, self.side), self.extremes[:1]))
    dense = property(lambda self: self.draw(self.side, self.side))
    tall = property(lambda self: self.draw(self.n, 3))
    little = property(lambda self: self.draw(3, 3))
    ordered = property(lambda self: np.sort(self.clean))
    few = property(lambda self: self.draw(50))
    sparse = property(lambda self: self.plant(np.zeros(self.n, self.dtype), self.extremes[:1]))
    one_zero = property(lambda self: self.plant(self.flat, [0]))
    mask = property(lambda self: self.rng.random(self.n) < 0.5)
    indices = property(lambda self: self.rng.integers(-self.n, self.n, self.n))
    indices_2d = property(lambda self: self.rng.integers(self.n, size=(6, self.n)))
    counts = property(lambda self: self.rng.integers(3, size=self.n))
    shifts = property(
        lambda self: self.rng.integers(0, 8 * self.dtype.itemsize, self.n, self.dtype)
    )
    powers = property(lambda self: self.rng.integers(7, size=self.n).astype(self.dtype))
    square = property(lambda self: self.near_identity(self.order, self.order))
    matrices = property(lambda self: self.near_identity(self.n // 4, 3, 3))
    hermitian = property(lambda self: (x := self.square) @ x.conj().mT)
    count = property(lambda self: min(self.n, self.extremes[0]) if self.kind in "iu" else self.n)
    # The 0 with which a kernel may pad its last vector lies beyond all of these.
    positive = property(lambda self: self.rng.integers(4, 100, self.n).astype(self.dtype))
    negative = property(lambda self: -self.positive)

    @property
    def factors(self):
        """Rows whose products neither overflow nor, for integers, wrap to 0."""
        if self.kind in "iu":
            return self.draw(6, self.n) | 1
        x = self.rng.choice([-1, 1], (6, self.n)).astype(self.dtype)
        return self.lanes(self.plant(x, [2, 0.5, 3, 1.5] * 3))


def _elementwise(count, besides):
    chosen = [f for f in BY_PATH.values() if f.chapter == "elementwise"]
    return " ".join(f.path for f in chosen if len(f.operands) == count and f.path not in besides)


_SHIFTS = "bitwise_left_shift bitwise_right_shift"
_AXES = ("flat", "rows, axis=1", "columns, axis=0", "rows, axis=0", "cube, axis=1")
GROUPS = {
    "unary": [*each(_elementwise(1, ["clip"]), "x"), "clip(x, 1, 2)", "clip(x, min=y)"],
    "binary": [
        *each(_elementwise(2, ["pow", *_SHIFTS.split()]), "x, y"),
        *each(_SHIFTS, "x, shifts"),
        *each("pow", "clean, powers", "x, 2"),
        *each("divide floor_divide maximum remainder", "x, scalar"),
        *each("minimum subtract", "rows, clean"),
        *each("where", "mask, x, y"),
    ],
    "extremes": [
        *each("max argmax", "negative", *_AXES),
        *each("min argmin", "positive", *_AXES),
        *each("max min", "block", "cube, axis=(0, 1)"),
    ],
    "reductions": [
        *each("sum mean var std", "clean", *_AXES),
        *each("prod cumulative_prod", "factors, axis=1", "xp.matrix_transpose(factors), axis=0"),
        *each("cumulative_sum", *_AXES),
        *each("all count_nonzero", "one_zero", "rows, axis=1"),
        *each("any", "sparse", "columns, axis=0"),
        *each("linalg.vector_norm", "flat", "rows, axis=1", "columns, axis=0, ord=1"),
        *each("linalg.vector_norm", "flat, ord=inf", "rows, axis=1, ord=-inf", "flat, ord=0"),
        *each("linalg.matrix_norm", "dense", "block, ord=1", "tall, ord=inf", "columns, ord=-inf"),
        *each("linalg.trace", "dense"),
    ],
    "fused": [
        *each("sum", "xp.square(xp.matmul(little, xp.matrix_transpose(tall))), axis=0"),
        *each("sum", "xp.matmul(little, xp.matrix_transpose(tall)), axis=0"),
        *each("sum", "xp.maximum(flat, 1)", "xp.minimum(rows, 1), axis=1", "xp.clip(flat, 1, 2)"),
        *each("sum mean max", "xp.matmul(tall, little), axis=1", "xp.multiply(flat, other)"),
        *each("sum", "xp.matmul(dense, dense), axis=0", "xp.where(mask, x, 0)"),
        *each("max min", "xp.abs(flat)", "xp.negative(columns), axis=0"),
        *each("subtract", "rows, xp.max(rows, axis=1, keepdims=True)"),
        *each("any", "xp.isnan(xp.maximum(flat, other))"),
        *each("argmin", "xp.sum(xp.square(xp.subtract(tall, little[0, :])), axis=1)"),
    ],
    "products": [
        *each(
            "matmul", "clean, other", "rows, tall", "tall, little", "block, dense", "rows, clean"
        ),
        *each("tensordot", "clean, other, axes=1", "rows, tall, axes=1"),
        *each("vecdot", "flat, other", "tall, tall, axis=-2"),
        *each("linalg.matmul", "little, xp.matrix_transpose(tall)"),
        *each("linalg.tensordot", "dense, dense"),
        *each("linalg.vecdot", "rows, clean"),
        *each("linalg.outer", "flat, little[0, :]"),
        *each("linalg.cross", "tall, little[0, :]"),
    ],
    "ordering": [
        *each("sort argsort", "x", "clean, descending=True", "columns, axis=0", "rows, axis=0"),
        *each("searchsorted", "ordered, x", "ordered, few, side='right'"),
        *each("nonzero", "x", "sparse"),
        *each("unique_all unique_counts unique_inverse", "one_zero"),
        *each("unique_values", "clean"),
        *each("isin", "x, few", "few, y"),
    ],
    "layout": [
        *each("arange", "count, dtype=dtype"),
        *each("empty ones zeros", "n, dtype=dtype"),
        *each("eye", "side, k=1, dtype=dtype"),
        *each("full", "n, scalar, dtype=dtype"),
        *each("linspace", "0, scalar, n, dtype=dtype"),
        *each("asarray empty_like flip from_dlpack ones_like zeros_like", "x"),
        *each("full_like", "x, scalar"),
        *each("astype", "x, xp.bool", "mask, dtype"),
        *each("tril triu linalg.diagonal matrix_transpose linalg.matrix_transpose", "block"),
        *each("meshgrid", "x, little[0, :]"),
        *each("take", "x, indices", "columns, indices, axis=0"),
        *each("take_along_axis", "rows, indices_2d"),
        *each("broadcast_to", "x, (2, n)"),
        *each("broadcast_arrays", "x, rows"),
        *each("concat stack", "[x, y]"),
        *each("expand_dims", "x, 0"),
        *each("flip unstack", "rows, axis=0"),
        *each("moveaxis", "cube, 0, -1"),
        *each("permute_dims", "cube, (1, 2, 0)"),
        *each("repeat", "x, 2", "x, counts"),
        *each("reshape", "columns, (3, -1)"),
        *each("roll", "x, 5", "rows, -3, axis=1"),
        *each("squeeze", "rows[:1, :], 0"),
        *each("tile", "x, (2, 2)"),
        *each("diff", "flat", "columns, axis=0"),
    ],
    "decompositions": [
        *each("linalg.det linalg.inv linalg.slogdet", "square", "matrices"),
        *each("linalg.eig linalg.eigvals linalg.matrix_rank linalg.pinv", "square"),
        *each("linalg.qr linalg.svd linalg.svdvals", "square"),
        *each("linalg.cholesky linalg.eigh linalg.eigvalsh", "hermitian"),
        *each("linalg.qr linalg.svdvals", "tall"),
        *each("linalg.matrix_power", "square, 3"),
        *each("linalg.solve", "square, hermitian", "matrices, little"),
    ],
    "fft": [
        *each("fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft", "clean"),
        *each("fft.fft fft.rfft", "tall, axis=0"),
        *each("fft.fftn fft.ifftn fft.rfftn fft.irfftn", "dense"),
        *each("fft.fftshift fft.ifftshift", "x"),
        *each("fft.fftfreq fft.rfftfreq", "n, dtype=dtype"),
    ],
}
FRAGILE = ("extremes", "fused")  # where kernels have been seen to differ most
GENERATED = (*FRAGILE, "unary", "binary", "reductions")  # a C++ compiler builds their kernels


def trials(call, turn, dtypes):
    """(dtype, size) pairs: a size past all thresholds, and then each dtype in each band."""
    names = [name for name in DTYPES if name in dtypes]
    for path in call.paths:
        names = accepted(BY_PATH[path], names)
    if not names:
        return
    yield names[0], PAST_THRESHOLDS
    if {"positive", "negative"} & set(call.names):  # less than one vector of bytes
        yield from (("int8", 18), ("uint8", 18))
    for lap, step in itertools.product(range(len(BANDS)), range(1, len(names) + 1)):
        band = BANDS[(turn // 2 + lap + step) % len(BANDS)]
        yield names[(turn + step) % len(names)], band[(turn + step + lap) % len(band)]


def effort(backend, execution, group, long):
    """The step between the calls that run, and how many trials each gets."""
    fragile = group in FRAGILE
    if execution in backend.costly_compilers:
        if not long or group not in GENERATED:
            pytest.skip("a compiler that runs C++ gets the kernels it builds, under --long")
        return (1, 3) if group == "extremes" else (1, 1) if fragile else (2, 1)
    if execution == "whole" and not long:
        pytest.skip("it runs under --long")
    if backend.slow or execution in backend.compilers:
        if long:
            return 1, 3 if fragile else 2 if execution == "eager" else 1
        return (2 if fragile else 12), 1
    if execution == "strided":
        return (1, 5) if long else (2, 1)
    return 1, len(DTYPES) + 6 if long else 3 if fragile else 1


def expected_outputs(one):
    x = one.inputs.get("x")
    if one.call.path == "floor_divide" and x.dtype.kind == "f":  # NumPy's is Python's at infinity
        return [np.floor(x / one.inputs.get("y", one.inputs.get("scalar")))]
    if one.call.text == "astype(x, xp.bool)":  # the reference refuses complex numbers
        return [x != 0]
    return reference(one) if one.call.function.chapter == "elementwise" else wide_reference(one)


def expectations(group, dtypes, stride, depth):
    for turn, call in list(enumerate(map(parse, GROUPS[group])))[::stride]:
        for dtype, n in itertools.islice(trials(call, turn, dtypes), depth):
            inputs = Inputs(dtype, n, turn)
            one = Case(call, {name: getattr(inputs, name) for name in call.names}, f"n={n}")
            yield one, expected_outputs(one)


def judge(one, got, expected, ulps=SUMS_ULPS):
    if {"float64", "complex128"} & set(one.dtypes):
        ulps = max(ulps, DOUBLE_ULPS)
    problem = difference(one.call, got, expected, normwise=ulps)
    return problem and f"{one} {problem}"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.sampled
def test_sizes(backend, execution, group, long):
    if all(backend.in_gap(parse(text).path, "float32") for text in GROUPS[group][:2]):
        pytest.skip(f"{backend.library} declares a gap")
    chosen = expectations(group, backend.dtypes, *effort(backend, execution, group, long))
    ulps = DECOMPOSITION_ULPS if group == "decompositions" else SUMS_ULPS
    verdict = functools.partial(judge, ulps=ulps)
    # JAX's CPU threads can deadlock over several large stacks of matrices in one compiled function.
    together = 1 if group == "decompositions" else 48
    assert_swept(backend, execution_faults(backend, execution, chosen, verdict, together=together))


def test_every_function_that_gives_arrays_is_swept():
    swept = {parse(text).path for texts in GROUPS.values() for text in texts}
    assert swept == {path for path, f in BY_PATH.items() if f.result != "metadata"}


PLANTED = {
    "loses-nan": ("max", lambda x, **k: (np.nanmax if x.size >= 4096 else np.max)(x, **k)),
    "pads-with-zero": ("min", lambda x, **k: np.min(x, **k, initial=0 if x.size == 18 else None)),
    "last-tie": (
        "argmax",
        lambda x, **k: np.argmax(x, **k) if k else x.size - 1 - x[::-1].argmax(),
    ),
}


@pytest.mark.parametrize("name", PLANTED)
@np.errstate(all="ignore")
def test_a_planted_fault_is_noticed(name):
    path, faulty = PLANTED[name]
    broken = type(discover()["numpy"])()
    broken.in_gap = lambda candidate, *dtypes, text="": candidate != path
    for function, is_faulty in ((getattr(np, path), False), (faulty, True)):
        broken.xp = SimpleNamespace(**{path: function})
        faults = execution_faults(broken, "eager", expectations("extremes", DTYPES, 1, 3), judge)
        assert any(faults) == is_faulty
        assert not any(" raised " in fault for fault in faults if fault)


def test_a_sweep_in_which_nothing_ran_fails():
    with pytest.raises(AssertionError, match="No call ran"):
        assert_swept(discover()["numpy"], [])
