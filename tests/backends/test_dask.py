"""What is particular to Dask: any chunking, unknown sizes, laziness and mutable array objects."""

import functools
import os
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from arrayshim import unwrap, wrap, wrapped
from tests.functions.test_functions import EDGE_CALLS
from tests.harness.backends import discover
from tests.harness.backends.dask import chunked, chunkings, no_compute
from tests.harness.checks import arguments, assert_no_faults, difference, fault, outputs, reference
from tests.harness.samples import (
    BY_PATH,
    CALLS,
    CHAPTERS,
    accepted,
    case,
    each,
    inputs_for,
    sample_cases,
)

pytestmark = [
    pytest.mark.library("dask"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*degrees of freedom"),
]
EFFORT = int(os.environ.get("ARRAYSHIM_DASK_EFFORT", "1"))  # multiplies the numbers of examples
DTYPES = ("float64", "complex64", "int16", "bool")
NUMPY = discover()["numpy"]


def examples(count):
    # Each example builds many graphs, so shrinking a failure would take minutes.
    return settings(max_examples=count * EFFORT, phases=["generate"])


def getitem(block, keep, axis):
    return np.compress(keep, block, axis)


def hidden(values, chunks, axes):
    """These values, with sizes that are unknown along some axes, as they are after a mask.

    Dask's own masking is spelled out, because it fails on some of these chunks.
    """
    import dask.array as da

    x, labels = chunked(values, chunks), tuple(range(values.ndim))
    for axis in axes:
        keep = chunked(np.ones(values.shape[axis], bool), (chunks[axis],))
        options = {"adjust_chunks": {axis: np.nan}, "align_arrays": False, "meta": x._meta}
        x = da.blockwise(getitem, labels, x, labels, keep, (axis,), axis=axis, **options)
    return x


def drawn(data, values, *, unknown):
    chunks = data.draw(chunkings(values.shape))
    if not (unknown and values.ndim):
        return chunked(values, chunks)
    return hidden(values, chunks, data.draw(st.sets(st.integers(0, values.ndim - 1), min_size=1)))


def lazy_fault(backend, one, make_array, expected=None):
    """`fault`, with the graph built where computing is forbidden."""
    run = one.call.run

    class Lazily:
        def __getattr__(self, name):
            return getattr(one.call, name)

        def run(self, *args):
            with no_compute():
                return run(*args)

    expected = reference(one) if expected is None else expected
    return fault(backend, one._replace(call=Lazily()), expected, make_array=make_array)


def cases_in(chapter):
    edges = [text for texts in EDGE_CALLS.values() for text in texts if "[" not in text]
    for path, function in BY_PATH.items():
        if function.chapter == chapter and function.result != "metadata":
            cases = list(sample_cases(path, DTYPES, thin=True))
            yield from cases[:1] if chapter == "elementwise" else cases
            texts = [text for text in edges if text.startswith(f"{path}(")]
            name = accepted(function, DTYPES)[0]
            yield from (case(text, **inputs_for(name)) for text in texts)


@pytest.mark.parametrize("unknown", [False, True], ids=["known", "unknown"])
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_function_on_drawn_chunks(backend, chapter, unknown):
    # `unstack` cannot tell how many arrays to give, and "[:" is Dask's own slicing.
    cases = [c for c in cases_in(chapter) if c.call.path != "unstack" or not unknown]

    @examples(3)
    @given(st.data())
    def agree(data):
        make_array = functools.partial(drawn, data, unknown=unknown)
        assert_no_faults(lazy_fault(backend, c, make_array) for c in cases if "[:" not in str(c))

    agree()


ONE_MASK = [
    *each("add hypot less broadcast_arrays isin vecdot", "x, y"),
    *each("concat stack", "[x, y], axis=1"),
    *each("argmax argmin max mean var cumulative_sum", "x, axis=0"),
    *each("nonzero tril unique_counts linalg.svdvals linalg.pinv linalg.qr", "x"),
    *["matmul(xp.matrix_transpose(x), y)", "where(x > 0, x, xp.zeros_like(y))"],
    *["linalg.svd(x, full_matrices=False)", "reshape(x, (-1,))", "add(x, xp.flip(y, axis=0))"],
]


@pytest.mark.parametrize("kept", ["1011001101", "0000000110", "0000010000"])
@pytest.mark.parametrize("wrapper", [wrap, unwrap])
def test_arrays_after_one_mask(backend, xp, kept, wrapper):
    keep = np.asarray([digit == "1" for digit in kept])
    x, y = np.random.default_rng(0).normal(size=(2, 10, 3)).astype("float32")
    mask = wrapper(chunked(keep, ((2, 0, 4, 4),)))
    sources = {"x": chunked(x, ((2, 0, 4, 4), (2, 1))), "y": chunked(y, ((2, 0, 4, 4), (3,)))}
    for one in [case(text, x=x[keep], y=y[keep]) for text in ONE_MASK]:
        with no_compute():
            operands = [unwrap(wrapper(sources[name])[mask]) for name in one.call.names]
            results = outputs(one.call.run(xp, *operands))
        got = [backend.to_numpy(result) for result in results]
        assert difference(one.call, got, reference(one, NUMPY)) is None, one.call.text


def test_one_mask_keeps_the_blocks_apart(xp):
    x = xp.reshape(xp.arange(40.0, chunks=10), (20, 2))
    kept = x[x[:, 0] > 5]
    centred = xp.subtract(kept, xp.mean(kept, axis=0))
    assert xp.multiply(centred, kept * 2).numblocks == x.numblocks == (4, 1)
    assert xp.linalg.qr(centred).Q.numblocks == (4, 1)


@pytest.mark.parametrize("wrapper", [wrap, unwrap])
def test_different_masks_are_not_paired_block_by_block(xp, wrapper):
    x = wrapper(xp.arange(8, chunks=4))
    left, right = unwrap([x[(x == 0) | (x > 4)], x[x % 2 == 0]])  # blocks of 1 and 3; 2 and 2
    assert xp.add(left, right).compute().tolist() == [0, 7, 10, 13]
    assert xp.add(left, xp.arange(4, chunks=2)).compute().tolist() == [0, 6, 8, 10]


@pytest.mark.parametrize("text", ["add(x, y)", "stack([x, y])", "vecdot(x, y)"])
def test_blocks_that_only_seem_alike_raise(xp, text):
    def unknown(chunks):
        return chunked(np.arange(4), (chunks,)).map_blocks(np.copy, chunks=((np.nan,) * 2,))

    with pytest.raises(ValueError, match="turned out"):
        case(text, x=None, y=None).call.run(xp, unknown((1, 3)), unknown((3, 1))).compute()


@pytest.mark.parametrize(
    "text", [*each("matmul vecdot repeat", "x, y"), *each("stack", "[x, y]", "[y, x]")]
)
def test_size_one_matches_an_unknown_size_without_broadcasting(backend, text):
    one = case(text, x=np.r_[3], y=np.r_[2])
    operands = chunked(np.r_[3], 1), hidden(np.r_[2], ((0, 1, 0),), [0])
    got = backend.to_numpy(one.call.run(backend.xp, *operands))
    assert difference(one.call, [got], reference(one)) is None


def test_an_unknown_size_is_none_when_wrapped(xp):
    with no_compute():
        x = wrapped(xp).ones((4, 3))
        kept = x[x[:, 0] > 0]
        assert (kept.shape, kept.size, kept.ndim) == ((None, 3), None, 2)
        assert "shape=(None, 3)" in repr(kept)
        assert wrapped(xp).reshape(kept, kept.shape).shape == (None, 3)
        with pytest.raises(ValueError, match="size of axis 0, which is unknown"):
            wrapped(xp).unstack(kept)
    assert float(wrapped(xp).sum(kept)) == 12


@pytest.mark.parametrize("name", ["argmax", "argmin", "max", "min"])
def test_extremes_of_nothing_raise(xp, name):
    x = xp.arange(4, chunks=2)
    with pytest.raises(ValueError, match="empty"):
        getattr(xp, name)(x[x > 9]).compute()


WITH_NANS = st.sampled_from([0.0, -0.0, 1.0, -2.0, np.inf, -np.inf, np.nan])
BY_VALUE = [
    *each("nonzero unique_all unique_counts unique_inverse unique_values", "x"),
    *each("argmax argmin max min var", "x", "x, axis=0"),
    *["repeat(x, counts, axis=0)", "repeat(x, 2)", "searchsorted(ordered, x, side='right')"],
]


@examples(15)
@given(data=st.data(), unknown=st.booleans())
def test_results_that_depend_on_values(backend, data, unknown):
    x = data.draw(hnp.arrays("f4", hnp.array_shapes(max_dims=2, max_side=5), elements=WITH_NANS))
    counts = data.draw(hnp.arrays("u8", len(x), elements=st.integers(0, 3)))
    cases = [case(text, x=x, counts=counts, ordered=np.sort(x, axis=None)) for text in BY_VALUE]
    make_array = functools.partial(drawn, data, unknown=unknown)
    assert_no_faults(lazy_fault(backend, c, make_array, reference(c, NUMPY)) for c in cases)


@examples(60)
@given(data=st.data(), sizes=st.lists(st.integers(1, 4), min_size=1, max_size=4))
def test_reshape(backend, xp, data, sizes):
    def shape():
        factors = data.draw(st.permutations(sizes))
        (parts,) = data.draw(chunkings([len(factors)]))
        return tuple(int(np.prod(part)) for part in np.split(factors, np.cumsum(parts)[:-1]))

    values, wanted = np.arange(np.prod(sizes)).reshape(shape()), shape()
    x = drawn(data, values, unknown=data.draw(st.booleans()))
    result = xp.reshape(x, data.draw(st.sampled_from([wanted, (-1, *wanted[1:])])))
    np.testing.assert_array_equal(backend.to_numpy(result), values.reshape(wanted), strict=True)


@st.composite
def keys(draw, shape):
    parts = []
    for size in shape:
        bound = st.none() | st.integers(-size - 2, size + 2)
        options = [st.builds(slice, bound, bound, st.sampled_from([None, -1, 2, -2]))]
        options += [st.just(slice(None)), hnp.arrays(bool, size)]
        if size:
            index = st.integers(-size, size - 1)
            options += [index, hnp.arrays("i2", st.sampled_from([(), 2, (3, 1)]), elements=index)]
        parts += [None] * draw(st.integers(0, 4).map(lambda n: n == 4)) + [draw(st.one_of(options))]
    if draw(st.integers(0, 5)) == 5:
        return (draw(hnp.arrays(bool, shape[: draw(st.integers(0, len(shape)))])),)
    return tuple(parts)


@examples(150)
@given(data=st.data(), shape=hnp.array_shapes(max_dims=3, min_side=0, max_side=5))
def test_reading_and_assigning(backend, data, shape):
    def lazy(part):
        if not isinstance(part, np.ndarray):
            return part
        return wrap(drawn(data, part, unknown=data.draw(st.integers(0, 2)) == 2))

    values, key = np.arange(np.prod(shape)).reshape(shape), data.draw(keys(shape))
    try:
        selected = np.array(values[key])
    except IndexError:  # its index arrays do not broadcast
        return
    new = np.asarray(-1 - selected if data.draw(st.booleans()) else -1)
    x, lazy_key, lazy_new = lazy(values), tuple(map(lazy, key)), lazy(new)
    native = unwrap(x)
    with no_compute():
        read = +x[lazy_key]  # no view
        x[lazy_key] = lazy_new
    values[key] = new
    np.testing.assert_array_equal(backend.to_numpy(unwrap(read)), selected, strict=True)
    np.testing.assert_array_equal(backend.to_numpy(native), values, strict=True)


@pytest.mark.parametrize("index", [4, -5])
def test_take_out_of_bounds_raises(xp, index):
    with pytest.raises(IndexError):
        xp.take(xp.arange(4, chunks=2), xp.asarray([0, index])).compute()


@examples(12)
@given(data=st.data(), rows=st.integers(6, 14), dtype=st.sampled_from(["f8", "c8"]))
def test_tall_and_wide_matrices(backend, data, rows, dtype):
    real, imag = np.random.default_rng(rows).normal(size=(2, rows, 3))
    tall = (real + 1j * imag if dtype == "c8" else real).astype(dtype)
    texts = each("linalg.qr linalg.svdvals linalg.pinv linalg.matrix_rank", "x")
    make_array = functools.partial(drawn, data, unknown=data.draw(st.booleans()))
    assert_no_faults(
        lazy_fault(backend, case(text, x=x), make_array)
        for text in [*texts, "linalg.svd(x, full_matrices=False)"]
        for x in (tall, tall.T)
    )


BLOCKED = [
    *each("argmax cumulative_sum diff flip max mean std sum linalg.vector_norm", "x, axis=0"),
    *each("linalg.qr linalg.pinv linalg.svdvals linalg.matrix_rank tril nonzero", "x"),
    *["linalg.svd(x, full_matrices=False)", "matmul(xp.matrix_transpose(x), x)", "roll(x, 3)"],
    *["sort(x, axis=1)", "fft.rfft(x)", "take(x, xp.arange(5) * 70, axis=0)", "reshape(x, (-1,))"],
]


@pytest.mark.parametrize("text", BLOCKED)
def test_no_task_holds_a_long_axis_whole(xp, text):
    import dask
    from dask.callbacks import Callback

    x = chunked(np.random.default_rng(0).normal(size=(400, 4)), (50, 2))
    sizes = []
    with Callback(posttask=lambda key, result, *_: sizes.append(getattr(result, "size", 0))):
        results = outputs(case(text, x=x).call.run(xp, x))
        dask.compute(*[result.to_delayed().ravel().tolist() for result in results])
    assert 0 < max(sizes) <= 50 * 4


@pytest.mark.parametrize("name", ["argmax", "max", "mean", "std", "sum"])
def test_reductions_read_their_input_once(xp, name):
    """Waiting for a second pass would keep every block in memory."""
    import dask.array as da
    from dask.callbacks import Callback

    def count_blocks(key, result, graph, state, worker):
        held.append(sum(getattr(value, "size", 0) == 100 for value in state["cache"].values()))

    held = []
    x = da.random.default_rng(0).random(6400, chunks=100)
    with Callback(posttask=count_blocks):
        getattr(xp, name)(x).compute()
    assert held and max(held) < 16  # of 64


def test_merging_an_axis_keeps_blocks_within_the_configured_size(xp):
    x = xp.ones((20_000, 20_000))
    assert np.prod(xp.fft.rfft(x).chunksize) * 8 <= 128 * 2**20
    assert xp.sort(x).chunks == x.chunks


def test_creation_takes_chunks_and_no_memory(xp):
    size = 10**11
    texts = each("arange empty ones zeros fft.fftfreq", "n, chunks=n // 10")
    texts += ["full(n, 1, chunks=n // 10)", "linspace(0, 1, n, chunks=n // 10)"]
    with no_compute():
        for text in texts:
            assert xp.ones_like(case(text, n=size).call.run(xp, size)).numblocks == (10,), text
    assert np.array_equal(xp.eye(5, 4, k=-1, chunks=2).compute(), np.eye(5, 4, k=-1))
    assert np.allclose(xp.linspace(1, 2j, 7, chunks=2).compute(), np.linspace(1, 2j, 7))


def test_conversions_do_not_compute(xp):
    x = xp.arange(3)
    with no_compute():
        nested = xp.asarray([[x[0], 1.5], (wrap(x)[2], x[1])])
        assert xp.can_cast(x, xp.int64) and xp.result_type(x, 1) == xp.int64
        assert xp.from_dlpack(wrap(x)) is x and xp.asarray(wrap(x)) is x
        filled, spaced = xp.full(2, x[2]), xp.linspace(x[1], x[2], 3)
        with pytest.raises(TypeError, match="Python scalars"):
            xp.arange(x[2])
    assert nested.compute().tolist() == [[0, 1.5], [2, 1]]
    assert filled.compute().tolist() == [2, 2]
    assert spaced.compute().tolist() == [1, 1.5, 2]


def test_asarray_copies_what_it_is_given(xp):
    values = np.zeros(2)
    x = xp.asarray(values)
    values[0] = 1
    x.compute()[1] = 1
    assert x.compute().tolist() == [0, 0]


NO_OPS = [
    *each("broadcast_to reshape", "x, (2, 3)"),
    *each("concat", "[x]", "[x, empty]"),
    *each("flip squeeze sum fft.fftshift", "x, ()"),
    *each("broadcast_arrays clip positive real conj", "x"),
    *["diff(x, n=0)", "expand_dims(x, ())", "moveaxis(x, 0, 0)", "permute_dims(x, (0, 1))"],
    *["repeat(x, 1, axis=0)", "roll(x, 0, axis=0)", "roll(x, (), axis=())", "tile(x, (1, 1))"],
    *["tile(x, ())", "meshgrid(row)", "linalg.matrix_power(square, 1)", "fft.fftn(x, axes=())"],
]


def test_no_result_is_an_argument(backend, xp):
    """Dask assigns by rebinding the array object, so that would tie the two together."""
    texts = [call.text for calls in CALLS.values() for call in calls if "asarray" not in call.text]
    for text in [*NO_OPS, *texts]:
        one = case(text, **inputs_for("int16" if "bitwise" in text else "float64"))
        if one.call.function.result != "metadata" and "False" not in text and "dlpack" not in text:
            operands = arguments(backend, one, lambda values: chunked(values, -1))
            results = outputs(one.call.run(xp, *operands))
            assert not {*map(id, results)} & {*map(id, operands)}, text


def test_assignment_reaches_the_native_array_and_no_other(xp):
    native = xp.zeros(4, chunks=2)
    x, source = wrap(native), wrap(xp.ones(4, chunks=2))
    views, earlier = [x[...], x[:]], +x
    x[...] = source
    x[0] = 5
    x *= 2
    source[1] = 7
    assert native.compute().tolist() == [10, 2, 2, 2]
    assert np.asarray(source).tolist() == [1, 7, 1, 1]
    assert [np.asarray(view).tolist() for view in views] == [[10, 2, 2, 2]] * 2
    assert not np.asarray(earlier).any()


def test_a_new_axis_broadcasts_after_dask_fuses_the_graph(xp):
    column, x = xp.arange(4, chunks=2), xp.ones((4, 4), chunks=2)
    result = xp.add(xp.expand_dims(column, 1), x).compute()
    np.testing.assert_array_equal(result, np.arange(4)[:, None] + np.ones((4, 4)), strict=True)


def test_scalars_that_print_alike_get_their_own_tasks(xp):
    x = xp.ones(1)
    signs = [xp.copysign(x, nan) for nan in (np.nan, -np.nan, xp.full(1, -np.nan))]
    assert xp.concat(signs).compute().tolist() == [1, -1, -1]


def test_half_precision_accumulates_in_float32_across_blocks(xp):
    x = chunked(np.tile(np.float16([5, -5]), 20_000), 9_000)
    assert xp.var(x).compute() == 25 and xp.var(x).dtype == xp.float16
    assert xp.mean(xp.abs(x)).compute() == 5
    assert xp.linalg.vector_norm(x).compute() == 1000


def test_names_and_keywords_beyond_the_standard(xp):
    import dask.array as da

    x = xp.arange(4.0, chunks=2)
    assert (xp.einsum, xp.linalg.lu, xp.fft.fft2) == (da.einsum, da.linalg.lu, da.fft.fft2)
    assert xp.sum(x, split_every=2).compute() == 6
    assert xp.var(x, ddof=1).compute() == xp.var(x, correction=1).compute()
    assert xp.add(x, 1, dtype=xp.float32).dtype == xp.float32
    assert xp.add(x, np.ones(4)).compute().tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("unknown", [[], [0]], ids=["known", "unknown"])
@pytest.mark.parametrize("name", ["std", "var"])
def test_dasks_keywords_allow_for_an_empty_chunk(xp, name, unknown):
    values = np.float32([[1, 2], [4, 8], [16, -3]])
    x, out = hidden(values, ((2, 0, 1), (2,)), unknown), xp.zeros(2, dtype=xp.float32)
    ours, numpys = getattr(xp, name), getattr(np, name)
    for options in ({"ddof": 1}, {"dtype": np.float64}, {"out": out}):
        got = ours(x, axis=0, **options).compute()
        expected = numpys(values, axis=0, ddof=options.get("ddof", 0), dtype=options.get("dtype"))
        np.testing.assert_allclose(got, expected, rtol=1e-6, strict=True)
    np.testing.assert_allclose(out.compute(), numpys(values, axis=0), rtol=1e-6)


def test_keywords_reach_only_their_own_call(xp):
    assert xp.full((4, 6), xp.asarray(2), chunks=(2, 3)).numblocks == (2, 2)
    assert xp.full((2, 3), [1, 2, 3], chunks=(2, 3)).compute().tolist() == [[1, 2, 3]] * 2
    assert xp.reshape(xp.ones((0, 2)), (2, 0), merge_chunks=False).shape == (2, 0)
    with pytest.raises(ValueError, match="negative"):
        xp.zeros(-1, chunks=1)
    assert xp.zeros(4).numblocks == (1,)


def test_a_new_array_cannot_have_an_unknown_size(xp):
    x = xp.arange(4)
    with pytest.raises(TypeError, match="known sizes"):
        xp.zeros(x[x > 1].shape)


def test_functions_and_graphs_pickle_without_cloudpickle(backend, xp):
    for path, function in BY_PATH.items():
        for one in list(sample_cases(path, DTYPES))[: function.result != "metadata"]:
            for result in outputs(one.call.run(xp, *arguments(backend, one)))[:1]:
                assert pickle.loads(pickle.dumps(result)).name == result.name, path
    assert pickle.loads(pickle.dumps(xp.linalg.det)) is xp.linalg.det
