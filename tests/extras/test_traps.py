"""Where the backends' own operations disagree, and bad input."""

import inspect
import itertools
import math
import pickle
import tracemalloc

import numpy as np
import pytest

import arrayshim
from arrayshim import extra, special
from tests.harness.checks import describe
from tests.harness.derivatives import differentiating, slope
from tests.harness.verdicts import assert_all_hold, evaluate, read_all, refusal_verdict

from .cases import fault

inf, nan = math.inf, math.nan

VALUES = {
    "at(f([0, 0, 0]))[i([1, 1, -1])].set(f([5, 6, 7]))": [0, 6, 7],
    "at(f([1, 1, 1]))[[0, 0, -3]].add(2)": [7, 1, 1],
    "at(f([1, 1]), 1).subtract(3)": [1, -2],
    "at(f([1, 1]))[i([0, 0, 1, 1])].max(f([nan, 5, 5, nan]))": [nan, nan],
    "at(f([nan, 1]))[i([0, 1])].min(0)": [nan, 0],
    "at(a([1, 2], 'uint32'))[i([0, 0])].max(a([4e9, 3], 'uint32'))": [4e9, 2],
    "at(a([False, False], 'bool'))[i([0, 0])].add(a([True, True], 'bool'))": [True, False],
    "at(f([1, 2, 3]))[a([255], 'uint8') - 253].set(0)": [1, 2, 0],
    "at(f([1, 2, 3]))[f([1, 2, 3]) > 1].set(f([8, 9]))": [1, 8, 9],
    "segment_max(f([1, 2, 9]), i([0, 0, -1]), num_segments=2)": [2, -inf],
    "segment_sum(a([True, True], 'bool'), i([1, 1]), num_segments=2)": [0, 2],
    "bincount(i([0, 3, 3, 9]), length=4)": [1, 0, 0, 2],
    "bincount(i([]), minlength=2)": [0, 0],
    "histogram(f([-9, 0, 1, 2, 9, nan]), 2, range=(0, 2)).counts": [1, 2],
    "top_k(f([1, 3, 3, 3, 0] * 9), 2).indices": [1, 2],
    "top_k(f([1, -nan, inf, nan] + [0] * 30), 3).indices": [1, 3, 2],
    "top_k(f([0.0, -0.0, nan] + [1] * 30), 2, mode='smallest').indices": [0, 1],
    "top_k(a([1, 4e9, 2], 'uint32'), 1).values": [4e9],
    "median(f([1, 2, 3, 4]))": 2.5,
    "median(f([]))": nan,
    "quantile(f([1, 2, inf]), [0.5, 0.75, 1])": [2, inf, inf],
    "quantile(f([-3e38, 3e38]), 0.5)": 0,
    "quantile(a([1, 2], 'float16'), 0.25)": 1.25,
    "nanstd(f([3e30, nan, -3e30]))": 3e30,
    "pad(f([1, 2]), (3, 0), mode='reflect')": [2, 1, 2, 1, 2],
    "einsum('ij,jk', a([[1, 2]], 'int32'), a([[3], [4]], 'int32'))": [[11]],
    "einsum('i,i', f([2]), a([3, 4], 'float64'))": 14,
    "convolve(a([2**24 + 1, 1], 'int32'), a([1, 2], 'int32'), mode='same')": [2**24 + 1, 2**25 + 3],
    "convolve(f([1, 1, 1]), f([inf, 1]))": [inf, inf, inf, 1],
    "isclose(a([-128], 'int8'), a([127], 'int8'), atol=1)": [False],
    "solve_triangular(f([[1, 2], [9, 0]]), f([1, 1]), upper=True)": [nan, nan],
    "apply_where(f([0, 4]) > 0, f([0, 4]), lambda x: 1 / x, fill_value=0.0)": [0, 0.25],
    "ndtr(a(-10, 'float64')) * 1e24": 7.619853024160527,
    "digamma(f([0.0, -0.0]))": [-inf, inf],
    "xlogy(f([0, 0, 0]), f([nan, 0, inf]))": [nan, 0, 0],
    "logsumexp(f([]))": -inf,
    "logsumexp(f([1, 1]), b=f([1, -2]), return_sign=True)[1]": -1,
}
GRADIENTS = [
    ("at(f([0, 0]))[i([1, 1])].set(x)", [1, 2], [0, 1]),
    ("at(x)[i([1])].set(0)", [1, 2], [1, 0]),
    ("at(x[:1])[i([0, 0, 0])].max(x[1:])", [2, 2, 2, 1], [1 / 3, 1 / 3, 1 / 3, 0]),
    ("at(x[:1])[0].min(x[1])", [2, 2], [0.5, 0.5]),
    ("at(f([2]))[i([0, 0, 0])].multiply(x)", [0, 3, 4], [24, 0, 0]),
    ("segment_max(x, i([0, 0, 0]), num_segments=1)", [5, 1, 5], [0.5, 0, 0.5]),
    ("bincount(i([0, 5]), x, length=2)", [1, 2], [1, 0]),
    ("top_k(x, 1).values", [1, 3, 3], [0, 1, 0]),
    ("cumulative_max(x)", [1, 1, 0], [1, 2, 0]),
    ("median(x)", [1, 1, 1], [0, 1, 0]),
    ("nanmax(x)", [2, nan, 2], [0.5, 0, 0.5]),
    ("nanstd(x)", [2, nan, 2], [0, 0, 0]),
    ("interp(x, f([0, 1, 2]), f([0, 1, 4]))", [-1, 0, 1, 2, 3], [0, 1, 3, 3, 0]),
    ("apply_where(x > 0, x, xp.sqrt, fill_value=0.0)", [-1, 0, 4], [0, 0, 0.25]),
    ("apply_where(x > 0, x, lambda y: xp.log(y - 2), fill_value=0.0)", [-1, -2], [0, 0]),
    ("logsumexp(x)", [-inf, -inf], [0, 0]),
    ("xlogy(x[0], x[1])", [0, 0], [0, 0]),
    ("expit(x)", [-200, 0, 200], [0, 0.25, 0]),
    ("log_expit(x)", [-200, 0, 200], [1, 0.5, 0]),
    ("erf(x)", [0, inf], [2 / math.sqrt(math.pi), 0]),
    ("log_ndtr(x)", [-1000, 0, 50], [1000.001, math.sqrt(2 / math.pi), 0]),
    ("gammaln(x)", [1, 2], [-np.euler_gamma, 1 - np.euler_gamma]),
    ("digamma(x)", [1, 2], [math.pi**2 / 6, math.pi**2 / 6 - 1]),
    ("betaln(x[0], x[1])", [1, 1], [-1, -1]),
    ("i0(x) + i0e(x) + i1(x) + i1e(x)", [0], [1]),
]
MISTAKES = {
    IndexError: """
        at(x)[3].set(0); at(x)[[0, -4]].add(1); at(x)[0, 0].set(0); at(x)[x[:2] > 0].set(0)
        top_k(x, 1, axis=1); median(x, axis=1); softmax(x, axis=-2); nansum(x, axis=2)
    """,
    ValueError: """
        at(x)[:2].set(x); at(x).set(0); at(x)[0][0]; segment_sum(x, i([0]), num_segments=1)
        segment_sum(x, i([0, 0, 0]), num_segments=-1); bincount(i([[0]])); bincount(i([0]), x)
        histogram(x, 0); histogram(x, [2, 1]); histogram(x, range=(1, 0)); top_k(x, 4); top_k(x, -1)
        top_k(x, 1, mode='top'); quantile(x, 1.5); quantile(x, 0.5, method='exact'); nanmax(f([]))
        quantile(f([]), 0.5); quantile(x, 0.5, weights=x); average(x, weights=x[:2]); pad(x, -1)
        pad(f([]), 1, mode='edge'); pad(x, 1, mode='mean'); einsum('ij', x); einsum('i,i', x, x[:2])
        einsum('i->j', x); interp(x, x, x[:2]); convolve(x, f([])); convolve(x, x, mode='half')
        solve_triangular(f([[1, 2]]), x, upper=True); cho_solve(f([[1]]), x); xlogy(x, x[:2])
        isclose(x, x[:2]); cumulative_max(f([[1]]))
    """,
    TypeError: """
        at([1])[0].set(0); at(i([1]))[0].set(0.5); at(i([1]))[0].divide(2); expit(0.5); median([1])
        segment_sum(x, x, num_segments=1); bincount(x); top_k(x, 1.5)
        pad(i([1]), 1, constant_values=0.5)
        apply_where(x > 0, x, abs); histogram(x, 'auto'); pad(x, 0.5); erf('a'); median(x, 0)
    """,
}
MISTAKES_IN_VALUES = {
    IndexError: """
        at(x)[i([3])].set(0); at(x)[i([-4])].add(1); segment_sum(x, i([0, 0, 1]), num_segments=1)
    """,
    ValueError: """
        bincount(i([-1])); average(x, weights=f([1, 0, -1])); interp(x, f([3, 2, 1]), x)
        quantile(x, x)
    """,
}


def names(backend):
    def typed(dtype):
        return lambda values: backend.array(np.asarray(values, dtype))

    makers = {"f": typed("float32"), "i": typed("int64"), "a": lambda x, dtype: typed(dtype)(x)}
    return {**vars(extra), **vars(special), **makers, "xp": backend.xp}


def _verdict(text, compute, right):
    try:
        return fault(text, compute(), [np.asarray(right)])
    except Exception as error:
        return f"{text} {describe(error)}"


def test_values(backend):
    assert_all_hold(
        _verdict(text, lambda text=text: read_all(backend, evaluate(text, **names(backend))), right)
        for text, right in VALUES.items()
    )


@differentiating
def test_gradients_at_ties_and_edges(backend):
    def found(text, at):
        return lambda: [slope(backend, lambda x: evaluate(text, x=x, **names(backend)), at)]

    assert_all_hold(_verdict(text, found(text, at), right) for text, at, right in GRADIENTS)


def _refusals(backend, mistakes):
    scope = {**names(backend), "x": backend.array(np.asarray([1, 2, 3], "float32"))}
    return [
        refusal_verdict(backend, text, lambda text=text: evaluate(text.strip(), **scope), kind)
        for kind, texts in mistakes.items()
        for text in texts.strip().replace("\n", ";").split(";")
    ]


def test_mistakes(backend):
    assert_all_hold(_refusals(backend, MISTAKES))


@pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx")
def test_bad_values_that_are_at_hand(backend):
    if backend.gpu:
        pytest.skip("nothing waits for a GPU")
    assert_all_hold(_refusals(backend, MISTAKES_IN_VALUES))


def test_indices_out_of_range_under_the_callers_own_compiler(backend, transform):
    def function(x, places):
        results = [
            extra.at(x)[places].set(9),
            extra.at(x)[places].add(1),
            extra.at(x)[places].max(5),
        ]
        return [
            *results,
            extra.segment_sum(x, places, num_segments=2),
            extra.bincount(places, length=2),
        ]

    arrays = backend.array(np.ones(4, "float32")), backend.array(np.array([1, -5, 4, 2**40]))
    if backend.library in ("dask", "tensorflow") and "xla" not in transform:  # the graph checks
        with pytest.raises(Exception, match="out of bounds"):
            read_all(backend, backend.transforms[transform](function)(*arrays))
        return
    got = read_all(backend, backend.transforms[transform](function)(*arrays))
    right = [[1, 9, 1, 1], [1, 2, 1, 1], [1, 5, 1, 1], [0, 1], [0, 1]]
    if transform in backend.shape_only_transforms:
        right = [[0] * len(one) for one in right]
    assert [x.tolist() for x in got] == right


def test_shape_can_be_computed_with(backend, transform):
    def function(x):
        return [backend.xp.multiply(x, extra.shape(x)[0])]

    (got,) = read_all(
        backend, backend.transforms[transform](function)(backend.array(np.ones(3, int)))
    )
    assert got.tolist() == [0 if transform in backend.shape_only_transforms else 3] * 3


@pytest.mark.library("dask")
def test_unknown_sizes_on_dask(backend):
    x = backend.array(np.arange(9.0))
    some = x[x > 3]
    results = [
        extra.shape(some)[0],
        extra.median(some),
        extra.top_k(some, 1)[0],
        extra.nanmax(some),
    ]
    assert [x.tolist() for x in read_all(backend, results)] == [5, 6, [8], 8]


def test_crowded_sums_do_not_drift(backend):
    count = 10**4 if backend.slow_at_size else 10**6
    x, ids = backend.array(np.full(count, 0.1, "float32")), backend.array(np.zeros(count, int))
    for total in read_all(
        backend, [extra.segment_sum(x, ids, num_segments=1), extra.bincount(ids, x)]
    ):
        assert total.tolist() == pytest.approx([count * 0.1], rel=2e-5)


@pytest.mark.library("numpy", "dask")
def test_memory_is_not_inputs_times_bins(backend):
    count = 200_000
    ids, x = backend.array(np.arange(count)), backend.array(np.arange(count, dtype=float))
    tracemalloc.start()
    results = [
        extra.at(x)[ids].add(x),
        extra.bincount(ids),
        extra.histogram(x, count, weights=x)[0],
    ]
    read_all(backend, results)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 8 * count


@pytest.mark.library("numpy")
def test_a_mask_is_refused_by_name(backend):
    with pytest.raises(TypeError, match="mask"):
        extra.median(np.ma.array([1.0, 2.0], mask=[True, False]))


def test_an_impossible_size_is_refused_at_once(backend):
    scope = names(backend)
    texts = "pad(f([[1]]), 2**40)", "segment_sum(f([[1] * 9]), i([0]), num_segments=2**62)"
    assert_all_hold(
        refusal_verdict(
            backend, text, lambda text=text: evaluate(text, **scope), (ValueError, MemoryError)
        )
        for text in texts
    )


def test_pickles_name_only_public_modules():
    for thing in (
        extra.top_k(np.arange(3), 1),
        extra.histogram(np.ones(1), 1),
        extra.pad,
        special.erf,
    ):
        assert b"arrayshim._" not in (data := pickle.dumps(thing))
        assert type(pickle.loads(data)) is type(thing)


def test_signatures_and_the_wrapped_namespace():
    assert list(inspect.signature(extra.top_k).parameters) == ["x", "k", "axis", "mode"]
    assert arrayshim.wrapped(arrayshim.array_namespace(np.ones(1))).special is special


@pytest.mark.library("dask")
@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
@pytest.mark.parametrize("chunks", [-1, (3, 4), ((0, 4, 2, 1), (3, 0, 5))])
def test_pad_reaches_up_to_and_past_an_end_block(backend, mode, chunks):
    import dask.array as da

    x = np.arange(56.0).reshape(7, 8)
    options = {"constant_values": [(-1, -2), (-3, -4)]} if mode == "constant" else {}
    for before, after in itertools.product(range(5), repeat=2):
        width = [(before, after), (after, before)]
        padded = extra.pad(da.from_array(x, chunks), width, mode=mode, **options)
        np.testing.assert_array_equal(padded.compute(), np.pad(x, width, mode, **options))
        assert padded.blocks[-1, 0].shape == padded.blocks[-1, 0].compute().shape
