"""Norms, determinants and eigenvalues near both ends of the range, where the answer fits.

Each function here is homogeneous. So we multiply an ordinary input by a power of two, which is
exact, divide the result by the power that follows, and compare with the ordinary result.
"""

import functools
import math
from types import SimpleNamespace

import numpy as np
import pytest

from tests.harness.backends import discover
from tests.harness.checks import assert_swept, compare, difference, execution_faults, wide_reference
from tests.harness.samples import accepted, case, each, inputs_for, parse

DTYPES = ("float32", "complex64", "float64", "complex128")
ULPS = 840  # 1e-4 in float32
DET_ULPS = 4096  # a float64 determinant found through its logarithm may lose a factor of 700


def with_degrees(degrees, texts):
    """The degree of a result is the power of the input's factor that it takes on."""
    return [(text, degrees) for text in texts]


def vector_norms(*orders):
    return [f"linalg.vector_norm(row, axis=-1, ord={order})" for order in orders]


def matrix_norms(*orders):
    return [f"linalg.matrix_norm(tall, ord={order})" for order in orders]


GROUPS = {
    "vector_norm": [
        *with_degrees([1], vector_norms(2, 1, 3, 10, 0.5, -1, -2, "inf", "-inf")),
        *with_degrees([0], vector_norms(0)),
        *with_degrees([1], ["linalg.vector_norm(tall, axis=(-2, -1))"]),
    ],
    "matrix_norm": with_degrees([1], matrix_norms("'fro'", 2, "'nuc'", -2, 1, -1, "inf", "-inf")),
    "det": with_degrees([2], ["linalg.det(two)"])
    + with_degrees([3], ["linalg.det(three)"])
    + with_degrees([5], ["linalg.det(five)"]),
    "eig": [
        *with_degrees([1], each("linalg.eigvals", "three", "two", "five")),
        *with_degrees([1, 0], ["linalg.eig(three)", "linalg.eigh(hermitian)"]),
        *with_degrees([1], ["linalg.eigvalsh(hermitian)", "linalg.svdvals(tall)"]),
    ],
    "neighbours": [
        *with_degrees([1], ["std(row, axis=-1)", "hypot(row, other)", "abs(row)"]),
        *with_degrees([2], ["var(row, axis=-1)"]),
    ],
}


@functools.cache
def ordinary(dtype):
    """Inputs whose elements lie between 1/64 and 4, and whose results are near 1."""
    samples = inputs_for(dtype)
    noise = samples["wide"].ravel()[:25].reshape(5, 5)
    five = (noise / 8 + np.diag([1, -1.5, 0.75, 2, -0.5])).astype(dtype)
    named = {"row": samples["row"], "other": samples["x"][1], "tall": samples["tall"], "five": five}
    three = five[:3, :3]
    return named | {"two": five[:2, :2], "three": three, "hermitian": three + three.conj().T}


def exponents(dtype, degree=1):
    """Powers of two that keep a result of this degree normal, down to its last place."""
    info = np.finfo(dtype)
    top, bottom = info.maxexp - 6, info.minexp + info.nmant + 8
    # The middle two are where squares leave the range, and the inner two where fourth powers do.
    steps = [top, bottom, top * 0.6, bottom * 0.85, top * 0.35, bottom * 0.45]
    return [int(step / max(degree, 1)) for step in steps]


def scaled(x, exponent):
    """`x` times 2**exponent. An array of exponents goes with the first axis of `x`."""
    exponent = np.reshape(exponent, np.shape(exponent) + (1,) * (x.ndim - np.ndim(exponent)))
    if x.dtype.kind != "c":
        return np.asarray(np.ldexp(x, exponent))
    parts = np.stack([np.ldexp(x.real, exponent), np.ldexp(x.imag, exponent)], axis=-1)
    return parts.view(x.dtype)[..., 0]


def rescaled(text, dtype, exponent):
    """A case at this scale, and the same at the ordinary one. A list gives a stack of scales."""
    inputs = ordinary(dtype)
    if isinstance(exponent, list):
        inputs = {name: np.stack([x] * len(exponent)) for name, x in inputs.items()}
    one = case(text, **{name: scaled(x, exponent) for name, x in inputs.items()})
    return one._replace(note=f"times 2**{exponent}"), case(text, **inputs)


def scales(dtype, degree, execution):
    """A stack of all scales, in which each needs its own factor; and eagerly each alone too."""
    stack = exponents(dtype, degree)
    return [stack, *stack] if execution == "eager" else [stack]


def homogeneous_faults(backend, execution, dtype, calls):
    expectations, powers = [], {}
    for text, degrees in calls:
        for exponent in scales(dtype, degrees[0], execution):
            one, plain = rescaled(text, dtype, exponent)
            powers[id(one.inputs)] = [np.multiply(exponent, -degree) for degree in degrees]
            expectations.append((one, wide_reference(plain)))

    def judge(one, got, expected):
        if problem := compare(one, got, expected, values=False):
            return problem
        got = list(map(scaled, got, powers[id(one.inputs)]))
        if not all(np.isfinite(x).all() for x in got):
            return f"{one} gave {got[0].tolist()}, scaled back"
        ulps = (
            DET_ULPS if one.call.path == "linalg.det" and "64" in got[0].real.dtype.name else ULPS
        )
        try:
            problem = difference(one.call, got, expected, normwise=ulps)
        except np.linalg.LinAlgError:
            problem = "gave dependent eigenvectors"
        return problem and f"{one}, scaled back, {problem}"

    return execution_faults(backend, execution, expectations, judge)


def one_for_each_call(verdicts):
    """Only the first fault of each call. That of its stack shows every scale."""
    first = {}
    for fault in verdicts:
        first.setdefault(fault and fault.partition(" times ")[0], fault)
    return list(first.values())


def choose(backend, execution, dtype, long, paths):
    """Skip what the backend lacks, and what a quick run cannot afford."""
    if dtype not in backend.dtypes or all(backend.in_gap(path, dtype) for path in paths):
        pytest.skip(f"{backend.library} lacks the dtype, or declares a gap")
    if not long and (execution != "eager" or (backend.slow and dtype != "float32")):
        pytest.skip("it runs under --long")
    if execution in backend.costly_compilers and dtype != "float32":
        pytest.skip("a compiler that runs C++ gets float32 only")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.sampled
def test_scaled_inputs(backend, execution, group, dtype, long):
    calls = [pair for pair in GROUPS[group] if accepted(parse(pair[0]).function, [dtype])]
    if (execution, group, dtype) == ("xla", "eig", "complex128"):
        pytest.skip("XLA has none of these in full precision, so they raise")
    if execution == "xla" and dtype in ("float64", "complex128"):  # see the known faults
        calls = [pair for pair in calls if parse(pair[0]).path != "linalg.eigh"]
    choose(backend, execution, dtype, long, [parse(text).path for text, _ in calls])
    if execution in backend.costly_compilers or (backend.slow and not long):
        calls = calls[:3]
    assert_swept(backend, one_for_each_call(homogeneous_faults(backend, execution, dtype, calls)))


def uneven_rows(dtype):
    """Rows on which scaling by the largest element, or by any one factor, can go wrong."""
    big, small = (2.0**k for k in exponents(dtype)[:2])
    rows = [[big, 1, small], [small, -small, 0], [0, 0, 0], [small, np.inf, big], [big, np.nan, 0]]
    return np.asarray([*rows, [np.finfo(dtype).max / 2, 1, -1]], dtype)


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp <= 1024, reason="long double is only float64")
@pytest.mark.parametrize("dtype", DTYPES)
def test_norms_of_uneven_rows(backend, execution, dtype, long):
    choose(backend, execution, dtype, long, ["linalg.vector_norm"])
    x, expectations = uneven_rows(dtype), []
    for order in (2, 1, 3, -1, -2):
        right = np.sum(abs(x).astype(np.longdouble) ** order, axis=-1) ** (1 / np.longdouble(order))
        one = case(f"linalg.vector_norm(x, axis=-1, ord={order})", x=x)
        expectations.append((one, [right.astype(x.real.dtype)]))

    def judge(one, got, expected):
        problem = difference(one.call, got, expected, ulps=ULPS)
        return problem and f"{one} {problem}"

    assert_swept(backend, execution_faults(backend, execution, expectations, judge))


def hard_determinants(dtype):
    """(name, matrix, the logarithm of its determinant, allowed relative error)."""
    info, log2 = np.finfo(dtype), math.log(2)
    plain = ULPS * info.eps if info.bits == 32 else DET_ULPS * info.eps
    for order in (2, 3, 4):
        # d I + c, whose closed form cancels. Elimination loses only the condition number.
        for c in (1000, 30000) if info.bits == 32 else (1e7, 1e12):
            d = 5
            log = (order - 1) * math.log(d) + math.log(d + order * c)
            yield f"{d} I + {c:g}", d * np.eye(order) + c, log, plain + 2 * order * c / d * info.eps
    # Products of elements overflow, although their difference does not.
    k = info.maxexp // 2 + 2
    yield "nearly singular", np.ldexp([[1, 1], [1, 1 + 2**-10]], k), (2 * k - 10) * log2, plain
    k = int(info.maxexp * 0.6)
    for powers in ([k, k, -k], [-k, -k, k], [k, k, -k, -k], [-k, -k, k, k]):
        yield f"diagonal 2**{powers}", np.diag(np.ldexp(1.0, powers)), sum(powers) * log2, plain


def determinant_faults(backend, execution, dtype):
    expectations, allowed = [], {}

    def expect(one, expected, tolerance):
        allowed[id(one.inputs)] = tolerance
        expectations.append((one, expected))

    real = np.finfo(dtype).dtype
    for name, matrix, log, tolerance in hard_determinants(dtype):
        det, slogdet = (
            case(f"linalg.{f}(x)", x=matrix.astype(dtype))._replace(note=f"{name} {matrix.shape}")
            for f in ("det", "slogdet")
        )
        expect(det, [np.asarray(math.exp(log), dtype)], tolerance)
        expect(slogdet, [np.asarray(1, dtype), np.asarray(log, real)], tolerance)
    for order, name in ((2, "two"), (3, "three"), (5, "five")):  # here `det` itself would not fit
        for exponent in scales(dtype, 1, execution):
            one, plain = rescaled(f"linalg.slogdet({name})", dtype, exponent)
            sign, log = wide_reference(plain)
            log = np.asarray(log + np.multiply(exponent, order * math.log(2)), real)
            expect(one, [sign, log], ULPS * np.finfo(dtype).eps)

    def judge(one, got, expected):
        if problem := compare(one, got, expected, values=False):
            return problem
        tolerance = allowed[id(one.inputs)]
        bounds = [tolerance * abs(expected[0])]
        bounds += [tolerance + 16 * np.finfo(dtype).eps * abs(log) for log in expected[1:]]
        if all((abs(a - b) <= c).all() for a, b, c in zip(got, expected, bounds, strict=True)):
            return None
        return f"{one} gave {[x.tolist() for x in got]}, not {[x.tolist() for x in expected]}"

    return execution_faults(backend, execution, expectations, judge)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.sampled
def test_hard_determinants(backend, execution, dtype, long):
    choose(backend, execution, dtype, long, ["linalg.det", "linalg.slogdet"])
    assert_swept(backend, determinant_faults(backend, execution, dtype))


def numpy_with(**functions):
    """The NumPy backend, with only these functions in `linalg`."""
    backend = type(discover()["numpy"])()
    backend.xp = SimpleNamespace(linalg=SimpleNamespace(**functions))
    backend.in_gap = lambda path, *dtypes, text="": path.removeprefix("linalg.") not in functions
    return backend


@np.errstate(all="ignore")
def test_a_planted_overflow_or_underflow_is_noticed():
    def faults(norm):
        backend = numpy_with(vector_norm=lambda x, axis, ord: norm(x))
        return homogeneous_faults(backend, "eager", "float32", GROUPS["vector_norm"][:1])

    def with_one_factor(x):
        return np.linalg.norm(x / abs(x).max(), axis=-1) * abs(x).max()

    assert faults(lambda x: np.hypot.reduce(x, axis=-1)) == [None] * 7
    assert all(faults(lambda x: np.linalg.norm(x, axis=-1))[:5])
    assert [bool(fault) for fault in faults(with_one_factor)] == [True] + [False] * 6


@np.errstate(all="ignore")
def test_a_planted_closed_form_is_noticed():
    def by_cofactors(x):
        if len(x) == 1:
            return x[0, 0]
        return sum((-1) ** j * a * by_cofactors(np.delete(x[1:], j, 1)) for j, a in enumerate(x[0]))

    assert not any(determinant_faults(numpy_with(det=np.linalg.det), "eager", "float32"))
    found = str(determinant_faults(numpy_with(det=by_cofactors), "eager", "float32"))
    assert all(name in found for name in ("5 I + 30000 (3, 3)", "nearly singular", "diagonal"))
