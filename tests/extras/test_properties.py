"""`extra` against NumPy on drawn shapes, keys and options, with ties, infinities and NaN."""

import math
import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from arrayshim import extra, special

from . import cases

NUMBERS = [-3.0, -1.0, -0.0, 0.0, 0.5, 1.0, 2.0]
WILD = [*NUMBERS, *NUMBERS, math.inf, -math.inf, math.nan, -math.nan]
METHODS = """linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf hazen weibull
    closest_observation interpolated_inverted_cdf median_unbiased normal_unbiased"""


def floats(draw, shape, elements=WILD):
    return draw(hnp.arrays("float64", shape, elements=st.sampled_from(elements), fill=st.nothing()))


def shapes(least=1, side=0, longest=4):
    return hnp.array_shapes(min_dims=least, max_dims=3, min_side=side, max_side=longest)


def axes(ndim):
    return st.none() | st.integers(-ndim, ndim - 1) | hnp.valid_tuple_axes(ndim)


@pytest.fixture
def holds(backend, long):
    """Runs a `case(draw, array)`, which gives our result and the right one."""

    def run(case):
        @settings(
            max_examples=(40 if backend.slow else 300) if long else (3 if backend.slow else 20)
        )
        @given(st.data())
        def test(data):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                got, right = map(cases.outputs, case(data.draw, lambda x: backend.array(x, data)))
            got = [np.asarray(backend.to_numpy(x)) for x in got]
            assert not cases.fault("It", got, list(map(np.asarray, right)))

        test()

    return run


def _key(draw, shape):
    """Any of NumPy's: integers, slices, new axes, an ellipsis, index arrays, and one mask."""
    key, length, axis = [], draw(st.integers(0, 4)), 0
    with_mask = draw(st.booleans())
    while axis < len(shape) and draw(st.integers(0, 5)):
        size, kind = shape[axis], draw(st.sampled_from(["array", "array", "slice", "int", "new"]))
        if kind == "new":
            key.append(None)
            continue
        if kind == "slice" or not size:
            key.append(draw(st.slices(size)))
        elif kind == "int":
            key.append(draw(st.integers(-size, size - 1)))
        elif not with_mask:
            own = draw(st.sampled_from([(length,), (1,), (2, 1), ()]))
            key.append(draw(hnp.arrays("int64", own, elements=st.integers(-size, size - 1))))
        else:
            width = draw(st.integers(1, len(shape) - axis))
            return (*key, draw(hnp.arrays(bool, shape[axis : axis + width])))
        axis += 1
    return (*key, ...) if draw(st.booleans()) else tuple(key)


def test_at(holds):
    def case(draw, array):
        operation = draw(st.sampled_from(["set", "add", "subtract", "multiply", "min", "max"]))
        x = floats(draw, draw(shapes(least=0)))
        key = _key(draw, x.shape)
        selected = x[key].shape
        kept = selected[draw(st.integers(0, len(selected))) :]
        value = floats(draw, tuple(draw(st.sampled_from([n, 1])) for n in kept))
        ours = tuple(array(part) if isinstance(part, np.ndarray) else part for part in key)
        got = getattr(extra.at(array(x))[ours], operation)(array(value))
        return got, cases.at(x, key, operation, value)

    holds(case)


def test_segments(holds):
    def case(draw, array):
        name, count = draw(st.sampled_from(["sum", "min", "max"])), draw(st.integers(0, 4))
        x = floats(draw, draw(shapes(longest=6)))
        ids = draw(hnp.arrays("int32", len(x), elements=st.integers(-2, count - 1)))
        got = getattr(extra, f"segment_{name}")(array(x), array(ids), num_segments=count)
        return got, cases.segments(x, ids, count, name.replace("sum", "add"))

    holds(case)


def test_bincount(holds):
    def case(draw, array):
        x, least = draw(hnp.arrays("uint8", st.integers(0, 9))), draw(st.integers(0, 3))
        weights = floats(draw, len(x)) if draw(st.booleans()) else None
        got = extra.bincount(array(x), None if weights is None else array(weights), minlength=least)
        return got, np.bincount(x, weights, least)

    holds(case)


def test_histogram(holds):
    def case(draw, array):
        span = draw(st.sampled_from([None, (-1, 2), (0, 0), (0.1, 0.7)]))
        x = floats(draw, draw(shapes()), WILD if span else NUMBERS)
        bins = draw(st.integers(1, 7) | st.lists(st.sampled_from(NUMBERS), min_size=2).map(sorted))
        weights = floats(draw, x.shape, NUMBERS) if draw(st.booleans()) else None
        got = extra.histogram(
            array(x), bins, range=span, weights=None if weights is None else array(weights)
        )
        return got, np.histogram(x, bins, span, weights=weights)

    holds(case)


def test_top_k(holds):
    def case(draw, array):
        x = floats(draw, draw(shapes() | st.sampled_from([(40,), (2, 30)])))
        axis = draw(st.integers(-x.ndim, x.ndim - 1))
        k, mode = (
            draw(st.integers(0, min(x.shape[axis], 4))),
            draw(st.sampled_from(["largest", "smallest"])),
        )
        return extra.top_k(array(x), k, axis=axis, mode=mode), cases.top_k(x, k, axis, mode)

    holds(case)


def test_quantile(holds):
    def case(draw, array):
        x = floats(draw, draw(shapes(side=1)), [*NUMBERS * 4, math.nan])
        options = {"axis": draw(axes(x.ndim)), "keepdims": draw(st.booleans())}
        options["method"] = draw(st.sampled_from(METHODS.split()))
        levels = st.sampled_from([0.0, 0.1, 0.25, 0.5, 0.75, 1.0])
        q = draw(levels | st.lists(levels, min_size=1, max_size=3))
        ours = array(np.asarray(q)) if draw(st.booleans()) else q
        return extra.quantile(array(x), ours, **options), np.quantile(x, q, **options)

    holds(case)


def test_weighted_quantile(holds):
    def case(draw, array):
        x = floats(draw, draw(shapes(side=1)), NUMBERS)
        axis = draw(st.integers(0, x.ndim - 1))
        weights = floats(draw, draw(st.sampled_from([x.shape, (x.shape[axis],)])), [0, 1, 1, 2, 4])
        assume(weights.sum(axis if weights.ndim > 1 else 0).all())
        q, options = [0.0, 0.25, 0.5, 1.0], {"axis": axis, "method": "inverted_cdf"}
        got = extra.quantile(array(x), q, weights=array(weights), **options)
        return got, np.quantile(
            x, [1e-9, *q[1:]], weights=weights, **options
        )  # NumPy 2.1 errs at 0

    holds(case)


def test_reductions(holds):
    import scipy.special

    def case(draw, array):
        name = draw(
            st.sampled_from(
                ["nansum", "nanmean", "nanvar", "nanstd", "nanmin", "nanmax", "logsumexp"]
            )
        )
        x = floats(draw, draw(shapes(side=int(name in ("nanmin", "nanmax", "logsumexp")))))
        if name in ("nanvar", "nanstd"):
            x[np.isinf(x)] = 7  # NumPy takes inf - inf for a missing value
        options = {"axis": draw(axes(x.ndim)), "keepdims": draw(st.booleans())}
        ours, theirs = (special, scipy.special) if name == "logsumexp" else (extra, np)
        return getattr(ours, name)(array(x), **options), getattr(theirs, name)(x, **options)

    holds(case)


def test_cumulative_extremes(holds):
    def case(draw, array):
        x = floats(draw, draw(shapes() | st.sampled_from([(77,), (2, 70)])), [*NUMBERS * 9, *WILD])
        name, axis = draw(st.sampled_from(["max", "min"])), draw(st.integers(-x.ndim, x.ndim - 1))
        got = getattr(extra, f"cumulative_{name}")(array(x), axis=axis)
        return got, getattr(np, f"{name}imum").accumulate(x, axis)

    holds(case)


def test_isclose(holds):
    def case(draw, array):
        pair = draw(hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=2)).input_shapes
        x1, x2 = [floats(draw, shape) for shape in pair]
        options = {"rtol": draw(st.sampled_from([0, 0.5])), "equal_nan": draw(st.booleans())}
        return extra.isclose(array(x1), array(x2), **options), np.isclose(x1, x2, **options)

    holds(case)


def test_einsum(holds):
    def case(draw, array):
        sizes = {label: draw(st.integers(0, 3)) for label in "ijkL"}
        terms = draw(st.lists(st.text("ijkL", max_size=3), min_size=1, max_size=3))
        stacks = [draw(st.sampled_from([(), (1,), (2,)])) for _ in terms]
        arrays = [
            floats(draw, (*s, *map(sizes.get, t)), NUMBERS)
            for s, t in zip(stacks, terms, strict=True)
        ]
        used = draw(st.permutations(sorted(set("".join(terms)))))
        result = draw(st.sampled_from(["", "->..." + "".join(used[: draw(st.integers(0, 4))])]))
        subscripts = ",".join(f"...{term}" for term in terms) + result
        return extra.einsum(subscripts, *map(array, arrays)), np.einsum(subscripts, *arrays)

    holds(case)


def test_pad(holds):
    def case(draw, array):
        mode = draw(st.sampled_from(["constant", "edge", "reflect", "symmetric", "wrap"]))
        x = floats(draw, draw(shapes(side=int(mode != "constant"))))
        pairs = st.tuples(st.integers(0, 7), st.integers(0, 7))
        given = st.integers(0, 3) | pairs | st.lists(pairs, min_size=x.ndim, max_size=x.ndim)
        width, options = draw(given), {"constant_values": draw(given)} if mode == "constant" else {}
        return extra.pad(array(x), width, mode=mode, **options), np.pad(x, width, mode, **options)

    holds(case)


def test_interp(holds):
    def case(draw, array):
        knots = np.array(
            sorted(draw(st.sets(st.sampled_from([-2, -1, 0, 0.5, 1.75]), min_size=1))), float
        )
        x, values = floats(draw, draw(shapes(least=0))), floats(draw, len(knots), NUMBERS)
        options = draw(st.sampled_from([{}, {"left": -9.0}, {"right": math.nan}, {"period": 4.5}]))
        right = np.where(np.isnan(x), np.nan, np.interp(x, knots, values, **options))
        return extra.interp(array(x), array(knots), array(values), **options), right

    holds(case)


def test_convolve(holds):
    def case(draw, array):
        x1, x2 = [
            floats(draw, draw(st.integers(1, 14)), [*NUMBERS * 9, math.inf]) for _ in range(2)
        ]
        mode = draw(st.sampled_from(["full", "same", "valid"]))
        return extra.convolve(array(x1), array(x2), mode=mode), np.convolve(x1, x2, mode)

    holds(case)


def test_solve_triangular(holds, backend):
    def case(draw, array):
        size, upper = (
            draw(st.sampled_from([0, 1, 3, 3 if backend.slow_at_size else 70])),
            draw(st.booleans()),
        )
        stacks = draw(hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=1, max_side=2))
        rng, (first, second) = np.random.default_rng(size), stacks.input_shapes
        a, b = (
            rng.random((*first, size, size)) + size * np.eye(size),
            rng.random((*second, size, 2)),
        )
        unread = np.where(np.tri(size, k=-1, dtype=bool).swapaxes(0, 1 - upper), math.nan, a)
        return extra.solve_triangular(array(unread), array(b), upper=upper), cases.triangular(
            a, b, upper
        )

    holds(case)
