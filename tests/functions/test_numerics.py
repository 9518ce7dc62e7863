"""Accuracy, and the special cases of functions that are not elementwise."""

import math
from math import inf, nan

import numpy as np
import pytest

from arrayshim._core.lattice import SIGNED
from tests.harness.checks import assert_no_faults, fault
from tests.harness.samples import case, each

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*degrees of freedom")
floats = pytest.mark.parametrize("dtype", ["float32", "float64"])


def check(backend, text, expected=None, *, ulps=None, **inputs):
    assert_no_faults([fault(backend, case(text, **inputs), expected, ulps=ulps)])


@floats
def test_hypot_neither_overflows_nor_underflows(backend, dtype):
    info = np.finfo(dtype)
    scales = [info.max / 8, info.max**0.5, 1, info.smallest_normal**0.5, info.smallest_normal]
    if not backend.flushes_subnormals:
        scales.append(info.smallest_subnormal * 16)
    x, y = np.outer(scales, [3, -4, 1]).astype(dtype), np.outer(scales, [4, 3, 0]).astype(dtype)
    expected = np.vectorize(math.hypot)(x, y).astype(dtype)
    check(backend, "hypot(x, y)", expected, ulps=2, x=x, y=y)
    check(backend, "abs(z)", expected, ulps=2, z=x + 1j * y)
    check(backend, "hypot(x, y)", np.abs(x[0]), ulps=2, x=x[0], y=y[4])


@floats
def test_division_by_a_scalar_is_correctly_rounded(backend, dtype):
    x = np.arange(1, 1001, dtype=dtype)
    huge = np.asarray([0.25, 0.5], dtype) * np.finfo(dtype).max
    for dividend, divisor in [(x, 7.0), (huge, 0.75 * float(np.finfo(dtype).max))]:
        for y in (divisor, np.asarray(divisor, dtype), np.asarray([divisor], dtype)):
            check(backend, "divide(x, y)", dividend / y, ulps=0, x=dividend, y=y)
    check(backend, "divide(7, x)", 7 / x, ulps=0, x=x)


@floats
def test_remainder_is_exact_for_huge_quotients(backend, dtype):
    large = float(np.finfo(dtype).max) / 3
    x, y = (np.tile(v, 9).astype(dtype) for v in ([large, -large, 1e20], [1e-20, 0.1, -3e-7]))
    expected = np.asarray([a % b for a, b in zip(x.tolist(), y.tolist(), strict=True)], dtype)
    check(backend, "remainder(x, y)", expected, ulps=0, x=x, y=y)


@floats
def test_division_of_operands_of_every_magnitude(backend, dtype):
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    lowest = info.minexp + info.nmant if backend.flushes_subnormals else info.minexp - info.nmant
    sizes = np.ldexp(rng.uniform(1, 1.9, (2, 999)), rng.integers(lowest, info.maxexp, (2, 999)))
    x, y = (sizes * rng.choice([-1, 1], sizes.shape)).astype(dtype)
    check(backend, "remainder(x, y)", np.remainder(x, y), ulps=0, x=x, y=y)
    y = (x / rng.uniform(1, 1000, 999)).astype(dtype) * np.sign(y)
    x, y = x[y != 0], y[y != 0]
    check(backend, "floor_divide(x, y)", np.floor_divide(x, y), ulps=0, x=x, y=y)


@floats
def test_small_arguments_keep_their_precision(backend, dtype):
    x = np.asarray([1e-20, -3e-19], dtype)
    for text in each("asinh atanh expm1 log1p sinh tanh", "x"):
        check(backend, text, x, ulps=4, x=x)


@floats
def test_logaddexp_does_not_overflow(backend, dtype):
    x = np.asarray([1e4, -1e4], dtype)
    check(backend, "logaddexp(x, x)", x + math.log(2), ulps=2, x=x)


@floats
@pytest.mark.parametrize(
    ("correction", "variance"), [(0.5, 3.2), (2.5, 16), (-1, 2), (3, nan), (3.5, nan), (9, nan)]
)
def test_correction(backend, dtype, correction, variance):
    inputs = {"x": np.asarray([[1, 3, 5], [5, 1, 3]], dtype), "c": correction}
    expected = np.full(2, variance, dtype)
    check(backend, "var(x, axis=1, correction=c)", expected, ulps=4, **inputs)
    check(backend, "std(x, axis=1, correction=c)", np.sqrt(expected), ulps=4, **inputs)


def test_variance_survives_a_large_mean(backend):
    check(backend, "var(x)", np.float32(1), x=np.asarray([9999, 10001] * 2, "float32"))


@floats
def test_nan_spreads(backend, dtype):
    x = np.asarray([[1, nan, 3], [4, 5, inf]], dtype)
    texts = [
        *each("all any count_nonzero cumulative_prod cumulative_sum", "x, axis=1"),
        *each("max mean min prod std sum var", "x", "x, axis=1"),
        *each("clip", "x, 2, 4", "x, nan, 4.0", "x, 2.0, nan", "y, x", "y, None, x"),
    ]
    assert_no_faults(fault(backend, case(text, x=x, y=np.full_like(x, 2))) for text in texts)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_unique_separates_nans_and_joins_zeros(backend, dtype):
    x = np.asarray([nan, 0.0, 2, -0.0, nan, -inf, 2], dtype)
    values, counts = np.asarray([-inf, 0, 2, nan, nan], dtype), np.asarray([1, 2, 2, 1, 1])
    first, inverse = np.asarray([5, 1, 2, 0, 4]), np.asarray([3, 1, 2, 1, 4, 0, 2])
    check(backend, "unique_values(x)", values, x=x)
    check(backend, "unique_counts(x)", [values, counts], x=x)
    check(backend, "unique_inverse(x)", [values, inverse], x=x)
    check(backend, "unique_all(x)", [values, first, inverse, counts], x=x)


def test_imaginary_numbers_are_nonzero(backend):
    x = np.asarray([1j, 0, 2], "complex64")
    check(backend, "astype(x, xp.bool)", x != 0, x=x)
    for text in [*each("all any count_nonzero", "x, axis=()"), "nonzero(x)"]:
        check(backend, text, x=x)


@pytest.mark.parametrize("dtype", SIGNED)
def test_integer_division_rounds_down(backend, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    pairs = [(a, b) for a in (low, -7, 0, 7, high) for b in (low, -2, 1, 2, high)]
    x, y = np.asarray(pairs, dtype).T
    quotients, remainders = np.asarray([divmod(a, b) for a, b in pairs], dtype).T
    check(backend, "floor_divide(x, y)", quotients, x=x, y=y)
    check(backend, "remainder(x, y)", remainders, x=x, y=y)


def test_64_bit_integers_never_pass_through_floats(backend):
    x = np.asarray([2**62 + 1, 2**62 + 2, 2**62 + 3])
    check(backend, "arange(2**62 + 1, 2**62 + 4, dtype=xp.int64)", x)
    for text in [*each("ceil floor round trunc max diff", "x"), "clip(x, 2**62 + 2, None)"]:
        check(backend, text, x=x)
    top = np.full(2, 2**64 - 1, "uint64")
    check(backend, "full(2, 2**64 - 1, dtype=xp.uint64)", top)
    check(backend, "asarray([2**64 - 1] * 2, dtype=xp.uint64)", top)


def test_python_floats_reach_float64_unrounded(backend):
    x = np.zeros(1)
    for text in ["add(x, 0.1)", "full_like(x, 0.1)", "maximum(0.1, x)", "where(x > 0, x, 0.1)"]:
        check(backend, text, x + 0.1, ulps=0, x=x)


def test_negative_counts_are_refused(backend, xp):
    x = backend.array(np.array([1, 2], "int32"))
    for attempt in (lambda: xp.repeat(x, -1), lambda: xp.tile(x, (-1,))):
        with pytest.raises((ValueError, RuntimeError), match=r"(?i)negative|0 or more"):
            attempt()


def test_the_square_of_an_imaginary_number_is_real(backend, xp):
    if "complex64" not in backend.dtypes:
        pytest.skip("no complex numbers")
    z = backend.array(np.complex64([3j, -2, 1 + 1j]))
    for two in (2, 2.0):
        assert backend.to_numpy(xp.pow(z, two)).tolist() == [-9, 4, 2j]


def test_floats_are_truncated_before_they_have_to_fit(backend, xp):
    assert backend.to_numpy(xp.asarray([[-0.5, 255.5]], dtype=xp.uint8)).tolist() == [[0, 255]]
