"""Arrays past the sizes at which backends change kernels, over each dtype's whole range."""

import numpy as np
import pytest

from tests.harness.checks import assert_agree, assert_no_faults, fault
from tests.harness.samples import case, each

SHAPE = (200, 200)  # PyTorch's sort changes at 32768 elements

GROUPS = {
    "order": [
        *each("sort argsort", "flat", "flat, descending=True"),
        *each("searchsorted", "ordered, flat", "ordered, flat, side='right'"),
    ],
    "sets": ["unique_all(flat)", "unique_values(flat)", "isin(flat, few)"],
    "arithmetic": [
        *each("bitwise_left_shift bitwise_right_shift", "x, shifts"),
        *each("floor_divide remainder add subtract multiply less maximum", "x, y"),
        "pow(x, exponents)",
        "matmul(x, y)",
    ],
    "reductions": [
        *each("argmax max min sum", "flat"),
        *each("argmin cumulative_sum prod count_nonzero flip", "x, axis=1"),
    ],
}


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("dtype", ["uint16", "uint32", "uint64", "int64"])
def test_whole_range_integers(backend, dtype, group):
    if backend.slow and dtype != "uint64":
        pytest.skip("a slow backend runs only the widest unsigned dtype")
    rng, info = np.random.default_rng(1), np.iinfo(dtype)
    x, y = rng.integers(info.min, info.max, (2, *SHAPE), dtype, endpoint=True)
    shifts = rng.integers(0, info.bits, SHAPE, dtype)
    x[0, :5] = info.min + 1, 0, info.max // 2, info.max // 2 + 1, info.max
    x[100:120] = x[:20]  # ties, to show whether a sort is stable
    y >>= shifts.T  # divisors of every magnitude
    y[y == 0] = 1
    flat = x.ravel()
    inputs = {"x": x, "y": y, "flat": flat, "ordered": np.sort(flat), "few": flat[:50]}
    inputs |= {"shifts": shifts, "exponents": shifts % 7}
    assert_agree(backend, [case(text, **inputs) for text in GROUPS[group]])


def test_long_float32_sums_do_not_drift(backend):
    x = np.full(10**6, 0.1, "float32")
    right = {"sum(x)": 1e5, "mean(x)": 0.1}
    assert_no_faults(fault(backend, case(t, x=x), np.float32(v)) for t, v in right.items())


def test_eight_dimensions(backend):
    x = np.arange(256, dtype="float32").reshape((2,) * 8)
    inputs = {"x": x, "y": x[:1, :, :1, :, :1, :, :1], "z": x[:, :1, :, :1, :, :1, :, :1]}
    texts = ["add(y, z)", "where(xp.greater(y, z), y, z)", "flip(x)", "fft.rfftn(x)", "nonzero(x)"]
    texts += each("argmax cumulative_sum sort sum", "x, axis=3")
    assert_agree(backend, [case(text, **inputs) for text in texts])
