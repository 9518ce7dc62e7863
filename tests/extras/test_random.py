"""Threefry's published vectors, `jax.random`'s numbers, and the distributions."""

import functools
import pickle

import numpy as np
import pytest
import scipy.stats

import arrayshim
from arrayshim import random
from arrayshim._assembly.extras import extras_of
from arrayshim._functions.random.keys import Streams
from tests.harness.verdicts import assert_all_hold, evaluate, read_all, refusal_verdict

from .cases import fault

SEED = 2**40 + 7
ARRAYS = {
    "logits": np.log([[0.2, 0.3, 0.5], [0.9, 0.05, 0.05]], dtype="float32"),
    "p": np.array([0.125, 0, 0.5, 0.25, 0.125], "float32"),
    "table": np.arange(15, dtype="int32").reshape(5, 3),
}
# Ours, and the same in `jax.random` with its default dtypes.
DRAWS = {
    "split(key, 3)": "",
    "fold_in(key, 2**31 + 5)": "",
    "uniform(key)": "uniform(key, (), 'float32')",
    "bits(key, (2, 3))": "bits(key, (2, 3), 'uint32')",
    "uniform(key, (7,))": "uniform(key, (7,), 'float32')",
    "normal(key, (3, 2))": "normal(key, (3, 2), 'float32')",
    "integers(key, (9,), -3, 1000)": "randint(key, (9,), -3, 1000, 'int32')",
    "bernoulli(key, p, (4, 5))": "",
    "categorical(key, logits, shape=(6, 2))": "",
    "permutation(key, table)": "",
    "choice(key, 5, (2, 9), p=p)": "",
}
MORE_DRAWS = {
    "split(key, 0)": "",
    "fold_in(key, table[1, 1])": "",
    "bits(key)": "bits(key, (), 'uint32')",
    "bits(key, (0, 2))": "bits(key, (0, 2), 'uint32')",
    "bits(key, (70001,))": "bits(key, (70001,), 'uint32')",
    **{f"bits(key, (5,), dtype=xp.uint{n})": "" for n in (8, 16, 64)},
    "uniform(key, (5,), dtype=xp.float16)": "uniform(key, (5,), 'float32').astype('float16')",
    "uniform(key, (5,), dtype=xp.float64)": "",
    **{f"normal(key, (5,), dtype=xp.{name})": "" for name in ("float64", "complex64")},
    **{
        f"integers(key, (9,), {bounds}, dtype=xp.{name})": f"randint(key, (9,), {bounds}, '{name}')"
        for name, bounds in [
            ("int8", "-128, 128"),
            ("uint16", "3, 50000"),
            ("int32", "-2**31, 2**31"),
            ("uint32", "0, 2**31"),
            ("int32", "0, 10**6"),
            ("int64", "-5, 2**50"),
            ("uint64", "7, 1000"),
        ]
    },
    "integers(key, (5, 3), table, 20)": "randint(key, (5, 3), table, 20, 'int32')",
    "integers(key, (4,), 6)": "randint(key, (4,), 0, 6, 'int32')",
    "bernoulli(key, 0.3, (20,))": "bernoulli(key, np.float32(0.3), (20,))",
    "categorical(key, logits, axis=0)": "",
    "permutation(key, 2000)": "",
    "permutation(key, table, axis=1)": "",
    "choice(key, table, (4,))": "table[randint(key, (4,), 0, 5, 'int32')]",
    "choice(key, table, (2,), replace=False, axis=1)": "",
    "choice(key, 5, (3,), replace=False, p=p)": "",
}
MISTAKES = {
    TypeError: "uniform(7); uniform(xp.astype(key, xp.int32)); key_(0.5, xp=xp); key_(0); "
    "uniform(key, dtype=xp.int32); bits(key, dtype=xp.int32); integers(key, (), 1.5); "
    "split(key, 2.0)",
    ValueError: "uniform(split(key)); uniform(key, (-1,)); key_(2**64, xp=xp); "
    "fold_in(key, 2**32); "
    "integers(key, (), 3, 3); integers(key, (), 2**31 + 1); bernoulli(key, 1.5); "
    "bernoulli(key, p, (2,)); bernoulli(key, p, ()); choice(key, 2, (3,), replace=False); "
    "choice(key, 0); choice(key, 4, p=p); permutation(key, -1); categorical(key, logits, axis=2)",
    (ValueError, MemoryError): "bits(key, (2**40, 2**40))",
}


@functools.cache
def from_jax(text):
    jax = pytest.importorskip("jax")
    with jax.enable_x64(True):
        names = {name: jax.numpy.asarray(x) for name, x in ARRAYS.items()}
        names |= {**vars(jax.random), "xp": jax.numpy, "key": jax.random.PRNGKey(SEED)}
        return np.asarray(evaluate({**DRAWS, **MORE_DRAWS}[text] or text, **names))


def _verdicts(backend, texts, through=lambda function: function):
    source = f"lambda key, {', '.join(ARRAYS)}: [{', '.join(texts)}]"
    function = through(eval(source, {**vars(random), "xp": backend.xp}))
    key = random.key(SEED, xp=backend.xp)
    for text, got in zip(
        texts, read_all(backend, function(key, *map(backend.array, ARRAYS.values()))), strict=True
    ):
        right, is_index = from_jax(text), text.startswith(("categorical", "choice", "permutation"))
        yield fault(
            text, [got], [right], None if is_index else right.dtype, 64 * ("normal" in text)
        )


def test_the_numbers_are_those_of_jax(backend, long):
    texts = (
        [*DRAWS, *MORE_DRAWS]
        if long or not backend.slow
        else [*DRAWS][:: 3 if backend.slow_at_size else 1]
    )
    assert_all_hold(
        _verdicts(
            backend, [t for t in texts if "complex" not in t or "complex64" in backend.dtypes]
        )
    )


def test_under_transforms(backend, transform, long):
    if transform in backend.shape_only_transforms or transform == "batch":
        pytest.skip("it has no values, or no sizes")
    assert_all_hold(
        _verdicts(backend, [*DRAWS][:: 1 if long else 3], backend.transforms[transform])
    )


@pytest.mark.long
def test_under_compilers(backend):
    if not backend.costly_compilers:
        pytest.skip("test_under_transforms builds its kernels")
    assert_all_hold(_verdicts(backend, [*DRAWS], backend.compilers[backend.costly_compilers[0]]))


@pytest.mark.parametrize(
    ("key", "counter", "words"),  # from the known-answer tests of Random123
    [
        ((0, 0), 0, [0x6B200159, 0x99BA4EFE]),
        ((2**32 - 1,) * 2, 2**64 - 1, [0x1CB996FC, 0xBB002BE7]),
        ((0x13198A2E, 0x03707344), 0x243F6A88_85A308D3, [0xC4923A9C, 0x483DF7A0]),
    ],
)
def test_published_vectors(backend, key, counter, words):
    chapter = chapter_of_keys(backend)
    found = chapter.stream(backend.array(np.array(key, "uint32")), counter, 1)
    assert [x.item() for x in read_all(backend, found)] == words


def chapter_of_keys(backend):
    return next(c for c in extras_of(backend.xp.__backend__).chapters if type(c) is Streams)


@pytest.mark.library("numpy")
def test_counters_carry_into_their_high_word(backend):
    chapter, key = chapter_of_keys(backend), random.key(1, xp=np)
    whole = chapter.stream(key, 2**32 - 1, 2)[0].tolist()
    assert whole == [chapter.stream(key, start, 1)[0].item() for start in (2**32 - 1, 2**32)]


@pytest.mark.parametrize("seed", [0, -1, 2**31 - 1, 2**63 - 1])
def test_a_seed_may_be_an_array(backend, seed):
    given = [
        seed,
        *[
            backend.array(np.array(seed, t))
            for t in ("int64", "int32")
            if t == "int64" or seed < 2**31
        ],
    ]
    for key in read_all(backend, [random.key(one, xp=backend.xp) for one in given]):
        assert (key.dtype, key.tolist()) == ("uint32", [seed % 2**64 >> 32, seed % 2**32])


def test_keys_travel_and_stay_wrapped(backend):
    key = random.key(3, xp=arrayshim.wrapped(backend.xp))
    moved = arrayshim.move_to(arrayshim.unwrap(pickle.loads(pickle.dumps(key))), np)
    drawn = random.uniform(key, (3,))
    assert isinstance(drawn, arrayshim.Array)
    assert arrayshim.to_numpy(drawn).tolist() == random.uniform(moved, (3,)).tolist()


@pytest.mark.library("numpy", "torch")
def test_a_numpy_scalar_is_a_number(backend):
    key = random.key(0, xp=backend.xp)
    got = random.bernoulli(key, np.float64(0.5), 9), random.permutation(key, np.int64(3))
    right = random.bernoulli(key, 0.5, 9), random.permutation(key, 3)
    assert fault("It", read_all(backend, got), read_all(backend, right)) is None


@pytest.mark.library("jax")
def test_64_bits_are_refused_without_x64(backend):
    import jax

    with jax.enable_x64(False), pytest.raises(TypeError, match="cannot hold float64"):
        random.uniform(random.key(0, xp=backend.xp), dtype=backend.xp.float64)


def test_mistakes(backend):
    scope = {
        **vars(random),
        "xp": backend.xp,
        "key_": random.key,
        "key": random.key(0, xp=backend.xp),
    }
    scope |= {name: backend.array(x) for name, x in ARRAYS.items()}
    assert_all_hold(
        refusal_verdict(backend, text, lambda text=text: evaluate(text, **scope), kind)
        for kind, texts in MISTAKES.items()
        for text in texts.split("; ")
    )


@pytest.mark.library("dask")
@pytest.mark.parametrize("size", ["40B", "12B", "1kB"])
def test_dask_does_not_depend_on_the_chunking(backend, size):
    import dask

    with dask.config.set({"array.chunk-size": size}):
        drawn = random.uniform(random.key(5, xp=backend.xp), (3, 4, 5))
    assert (drawn.npartitions > 1) == (size != "1kB")
    assert (
        backend.to_numpy(drawn).tolist() == random.uniform(random.key(5, xp=np), (3, 4, 5)).tolist()
    )


def _counts_fit(draws, shares):
    counts, shares = np.bincount(draws, minlength=len(shares)), np.asarray(shares, float)
    assert not counts[shares == 0].any()
    expected = len(draws) * shares[shares > 0] / shares.sum()
    return scipy.stats.chisquare(counts[shares > 0], expected).pvalue


def _p_values(key, n=10_000):
    keys, p = iter(random.split(key, 10)), ARRAYS["p"]
    orders = [random.permutation(one, 3) @ [3, 1, 0] for one in random.split(next(keys), 40)]
    firsts = [
        random.choice(one, 5, 2, replace=False, p=p)[0] for one in random.split(next(keys), 40)
    ]
    first, second = [random.normal(next(keys), n) for _ in range(2)]
    return [
        scipy.stats.kstest(random.uniform(next(keys), n), "uniform").pvalue,
        scipy.stats.kstest(first, "norm").pvalue,
        scipy.stats.pearsonr(first, second).pvalue,
        _counts_fit(random.integers(next(keys), n, 7), [1] * 7),
        _counts_fit(random.bernoulli(next(keys), 0.2, n), [4, 1]),
        _counts_fit(random.categorical(next(keys), ARRAYS["logits"][0], shape=n), [2, 3, 5]),
        _counts_fit(random.choice(next(keys), 5, n, p=p * 3), p),
        _counts_fit(firsts, p),
        _counts_fit(orders, [0, 1, 1, 1, 0, 1, 1, 1]),
    ]


def test_distributions():
    """On NumPy alone, since the other backends draw the same numbers."""
    trials = [_p_values(random.key(seed, xp=np)) for seed in range(20)]
    assert scipy.stats.combine_pvalues(trials, axis=0).pvalue.min() > 1e-3
