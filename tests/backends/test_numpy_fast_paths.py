"""NumPy's shortcuts give what the long way gives, bit for bit and for subclasses."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps

import arrayshim.numpy as xp
from arrayshim import unwrap, wrap

LENGTH = 3000  # long enough for the vectorised sorts


@st.composite
def long_arrays(draw):
    """Random, ordered or few-valued rows, with ties, signed zeros and NaNs that differ in bits."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    dtype = np.dtype(draw(st.sampled_from(["f4", "f8", "i4", "i8", "u4", "u8", "i2"])))
    shape = draw(st.sampled_from([(LENGTH,), (3, LENGTH), (2, 1, LENGTH)]))
    spread = draw(st.sampled_from([2, 40, 2000, 2**62]))
    x = rng.integers(-spread, spread, shape).astype(dtype)
    if dtype.itemsize == 8:  # some neighbours differ only in their last bits
        close = rng.random(shape) < draw(st.sampled_from([0, 0.05]))
        x.view("u8")[close] = x.view("u8").flat[0] ^ rng.integers(0, 9, close.sum(), "u8")
    if dtype.kind == "f":
        bits = np.dtype(f"u{dtype.itemsize}")
        nans = (np.full(3, np.nan, dtype).view(bits) + np.arange(3, dtype=bits)).view(dtype)
        odd = np.concatenate([np.array([0.0, -0.0, np.inf, -np.inf], dtype), nans, -nans])
        odd = odd[: draw(st.sampled_from([2, 4, 10]))]
        chosen = rng.random(shape) < draw(st.sampled_from([0, 0.01, 0.1, 0.6]))
        x[chosen] = rng.choice(odd, chosen.sum())
    arrangement = draw(st.sampled_from(["random", "random", "sorted", "reversed"]))
    if arrangement != "random":
        x = np.sort(x, kind="stable")[..., :: 1 if arrangement == "sorted" else -1]
    axis = draw(st.integers(-x.ndim, x.ndim - 1))
    return x.swapaxes(axis, -1), axis


def assert_same_bits(got, expected):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


@settings(max_examples=200)
@given(long_arrays())
def test_sorts_are_the_stable_ones(drawn):
    x, axis = drawn
    before = x.copy()
    assert_same_bits(xp.sort(x, axis=axis), np.sort(x, axis, kind="stable"))
    assert_same_bits(xp.argsort(x, axis=axis), np.argsort(x, axis, kind="stable"))
    order = x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)
    assert_same_bits(xp.argsort(x, axis=axis, descending=True), order)
    assert_same_bits(xp.sort(x, axis=axis, descending=True), np.take_along_axis(x, order, axis))
    assert_same_bits(xp.unique_values(x), np.unique(x, equal_nan=False))
    assert_same_bits(x, before)


@pytest.mark.parametrize("dtype", ["int32", "int64", "uint32", "uint64"])
def test_unique_of_many_integers(dtype):
    rng, info = np.random.default_rng(0), np.iinfo(dtype)
    ranges = [(info.min, info.min + 999), (info.max - 999, info.max), (info.min, info.max)]
    for low, high in ranges:
        x = rng.integers(low, high, (200, 200), dtype, endpoint=True)
        for one in (x, x.T, rng.choice(x[0], x.shape)):
            assert_same_bits(xp.unique_values(one), np.unique(one))


CALLS = [
    *[f"{name}(x)" for name in ("sum", "prod", "mean", "max", "min", "argmax", "any", "all")],
    *[f"{name}(x)" for name in ("std", "var", "tanh", "sign", "ones_like")],
    *["sum(x, axis=0)", "mean(x, axis=1, keepdims=True)", "clip(x, 1.5, 3.5)", "sort(x)"],
    *["reshape(x, (6,))", "permute_dims(x, (1, 0))", "expand_dims(x, 0)", "flip(x)"],
    *["floor_divide(x, 2.0)", "pow(x, 0.5)", "take(x, [1], axis=1)", "roll(x, 1)"],
]


@pytest.mark.parametrize("call", CALLS)
def test_masked_arrays_behave_as_in_numpy(call):
    x = np.ma.array([[1.0, 9.0, 2.0], [4.0, 3.0, 0.0]], mask=[[0, 1, 0], [0, 0, 1]])
    got, expected = eval(f"xp.{call}", {"xp": xp, "x": x}), eval(f"np.{call}", {"np": np, "x": x})
    assert type(got) is type(expected)
    assert got.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "call",
    [
        *["xp.sum(x)", "xp.mean(x)", "xp.asarray(x)", "xp.reshape(x, (-1, 2))", "xp.flip(x)"],
        *["xp.clip(x, 0.0, 1.0)", "xp.astype(x, xp.int64)", "xp.tanh(x)", "xp.pow(x, 2)"],
        *["xp.cumulative_sum(x)", "unwrap(wrap(x) + wrap(x))", "xp.where(mask, x, 0)"],
    ],
)
def test_no_extra_copy(call):
    x = np.ones(100_000)
    names = {"xp": xp, "x": x, "mask": x > 0, "wrap": wrap, "unwrap": unwrap}
    eval(call, names)  # builds whatever is made once
    tracemalloc.start()
    result = eval(call, names)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (0 if np.shares_memory(result, x) else result.nbytes) + x.nbytes / 10


@settings(max_examples=50)
@given(data=st.data())
def test_shortcuts_give_numpy_s_own_bits(data):
    shapes = nps.array_shapes(min_dims=0, max_dims=3, max_side=12)
    dtype = data.draw(st.sampled_from(["float32", "float64"]))
    # NumPy's squares of smaller numbers underflow, which is mended.
    ordinary = st.floats(-1e3, 1e3, width=32).map(lambda value: value * (abs(value) > 1e-9))
    x = data.draw(nps.arrays(dtype, shapes, elements=ordinary))
    axis = data.draw(st.sampled_from([None, *range(x.ndim)]))
    where = {"axis": axis, "keepdims": data.draw(st.booleans())}
    for name in ("sum", "mean", "std", "var", "max"):
        assert_same_bits(getattr(xp, name)(x, **where), getattr(np, name)(x, **where))
    assert_same_bits(xp.linalg.vector_norm(x, **where), np.linalg.vector_norm(x, **where))
    assert_same_bits(xp.stack([x.T, x.T]), np.stack([x.T, x.T]))
