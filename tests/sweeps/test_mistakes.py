"""Arguments that a backend would misread have to raise, and harmless ones must not warn."""

import warnings

import numpy as np
import pytest

from tests.harness.refusals import SHAPE_MISTAKES, refusal_verdicts
from tests.harness.samples import BY_PATH, accepted, each
from tests.harness.verdicts import assert_all_hold, value_verdict


def assert_refused(backend, calls):
    assert_all_hold(refusal_verdicts(backend, [f"xp.{call}" for call in calls]))


def test_floats_are_no_indices_or_counts(backend):
    calls = [
        *each("take take_along_axis", "three, fractions, axis=0", "three, whole, axis=0"),
        *each("repeat", "three, fractions", "three, whole", "three, 1.9", "three, fractions[:1]"),
        *each("searchsorted", "three, three, sorter=fractions", "three, three, sorter=whole"),
        *["tile(three, (1.9,))", "zeros((1.9,))", "eye(1.9)", "linspace(0, 1, 2.9)"],
    ]
    assert_refused(backend, calls)


def test_a_mask_is_no_index(backend):
    calls = each("take take_along_axis", "three, mask, axis=0")
    assert_refused(backend, [*calls, "searchsorted(three, three, sorter=mask)"])


def test_shapes_that_do_not_fit(backend):
    assert_refused(backend, SHAPE_MISTAKES)


def test_an_axis_given_twice(backend):
    calls = [
        *each("moveaxis", "cube, (0, 1), (2, 2)", "cube, (0, 0), (1, 2)", "cube, (0, 1), (2, -1)"),
        *each("sum max mean var all flip linalg.vector_norm", "cube, axis=(2, -1)"),
        *["permute_dims(cube, (0, 1, 1))", "expand_dims(two, (0, 0))"],
        *["squeeze(column, (1, -1))", "tensordot(square, square, axes=([0, 0], [0, 1]))"],
    ]
    assert_refused(backend, calls)


def test_arange_past_its_dtype(backend, xp, long):
    calls, verdicts = [], []
    for dtype in accepted(
        BY_PATH["iinfo"], backend.dtypes if long or not backend.slow else ["uint8"]
    ):
        low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        past = [(high - 2, high + 2, 1), (low + 2, low - 2, -1), (0, 2 * high, high // 2)]
        calls += [f"xp.arange(*{bounds}, dtype=xp.{dtype})" for bounds in past]
        # Only the end, which is left out, is past it.
        for bounds in [(high - 2, high + 1, 1), (low + 2, low - 1, -1)]:

            def compute(bounds=bounds, dtype=dtype):
                return xp.arange(*bounds, dtype=getattr(xp, dtype))

            right = np.asarray(list(range(*bounds)), dtype)
            verdicts.append(value_verdict(backend, f"arange{bounds} [{dtype}]", compute, right))
    assert_all_hold([*refusal_verdicts(backend, calls), *verdicts])


@pytest.mark.library("numpy")
@pytest.mark.parametrize(("dtype", "needle"), [("float16", 100_000), ("float32", 1e300)])
def test_searching_for_a_scalar_out_of_range_does_not_warn(xp, dtype, needle):
    with warnings.catch_warnings(), np.errstate(all="warn"):
        warnings.simplefilter("error")
        assert xp.searchsorted(np.ones(3, dtype), needle) == 3
