"""Each distribution against its exact law, where a plain way of drawing is biased."""

import tracemalloc

import numpy as np
import pytest
import scipy.stats

from arrayshim import random

pytestmark = pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask", "cupy")
KEY = np.array([0, 7], "uint32")


def assert_follows(counts, probabilities):
    """No count lies further out in its binomial law than one in a million does."""
    law = scipy.stats.binom(np.sum(counts), np.asarray(probabilities) / np.sum(probabilities))
    assert np.minimum(law.cdf(counts), law.sf(np.asarray(counts) - 1)).min() > 1e-6, counts


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [(0, 2**33 // 5, "int32"), (-(2**31), 2**30, "int32"), (5, 2**65 // 5, "uint64")],
)
def test_integers_over_a_wide_span(run, xp, low, high, dtype):
    def draws(key, end):
        by_number = random.integers(key, 20000, low, high, dtype=getattr(xp, dtype))
        return by_number, random.integers(key, 20000, low, end, dtype=getattr(xp, dtype))

    got, by_array = run(draws, KEY, np.array(high, dtype))
    assert np.array_equal(got, by_array)
    assert low <= got.min() <= got.max() < high
    assert_follows(np.histogram(got, 5, (low, high))[0], [1] * 5)
    assert_follows(np.bincount((got % 6).astype(int)), [1] * 6)


@pytest.mark.library("numpy")
def test_a_wide_span_keeps_each_fair_remainder(backend):
    span, (first, second) = 2**62 + 2**61 + 1, random.split(KEY)
    words = (
        *random.bits(first, (2, 500), dtype=np.uint64),
        random.bits(second, 500, dtype=np.uint64),
    )
    right = [
        c % span if c < 2 * span else ((a << 64) + b) * span >> 128
        for a, b, c in zip(*[x.tolist() for x in words], strict=True)
    ]
    assert random.integers(KEY, 500, span, dtype=np.uint64).tolist() == right


def test_bernoulli_in_the_tails(run):
    key = np.array([0, 46], "uint32")  # among whose first uniform numbers one is 0

    def draws(key, half):
        rare = [random.bernoulli(key, p, 2**16) for p in (0, 1e-30, 1 - 1e-15, 1)]
        return [*rare, random.bernoulli(key, half, 400_000)]

    *rare, by_half = run(draws, key, np.array(1e-4, "float16"))
    assert [x.mean() for x in rare] == [0, 0, 1, 1]
    assert_follows(np.bincount(by_half), [1 - 1e-4, 1e-4])


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_half_precision_is_rounded_once(run, xp, backend, name):
    if backend.library == "dask" and name == "bfloat16":
        pytest.skip("Dask has no such dtype")
    half = getattr(xp, name)

    def draws(key):
        pair = random.normal(key, 200_000, dtype=half), random.uniform(key, 200_000, dtype=half)
        return [xp.astype(x, xp.float32) for x in pair]

    normal, uniform = [x.astype(float) for x in run(draws, KEY)]
    edges = np.array([-np.inf, -3.49, -1.001, 0, 1.001, 3.49, np.inf])
    assert_follows(np.histogram(normal, edges)[0][[0, -1]], [1, 1])
    assert abs(normal).max() > 4
    assert abs(normal.mean()) < 0.01
    assert 0 <= uniform.min() <= uniform.max() < 1
    assert abs(uniform.mean() - 0.5) < 0.002
    assert 0 < (uniform < 2**-12).sum() < 100


@pytest.mark.parametrize("offset", [-1e9, 3e38, np.inf])
def test_categorical_at_any_scale(run, offset):
    logits = np.array([offset, -np.inf, offset, offset], "float32")
    got = run(lambda key, x: random.categorical(key, x, shape=6000), KEY, logits)
    assert_follows(np.bincount(got), [1, 0, 1, 1])


def test_many_draws_among_many_classes(run):
    logits = np.full((3000, 2), -6, "float32")
    logits[0], logits[1:1500, 1], logits[-1] = (2, 0), -np.inf, -np.inf
    got = run(lambda key, x: random.categorical(key, x, axis=0, shape=(4000, 2)), KEY, logits)
    groups = [0, 1, 1500, 2999]
    for draws, weights in zip(got.T, np.exp(logits.T.astype(float)), strict=True):
        assert_follows(np.histogram(draws, [*groups, 3000])[0], np.add.reduceat(weights, groups))


@pytest.mark.library("numpy")
def test_categorical_holds_no_score_for_each_draw_and_class(backend):
    tracemalloc.start()
    random.categorical(KEY, np.zeros(50_000, "float32"), shape=50_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.library("numpy")
def test_unlikely_classes_add_up(backend):
    """With 23 bits for its noise, such a class could hardly ever win."""
    logits = np.full((400, 2**16), -13.5, "float32")
    logits[:, 0] = 0
    share = (2**16 - 1) * np.exp(-13.5)
    assert_follows(np.bincount(random.categorical(KEY, logits) > 0), [1, share])


@pytest.mark.parametrize("scale", [1, 3e38, 1e-20])
def test_choice_resolves_small_weights(run, scale):
    weights = np.full(2**19, 2.0**-26 * scale, "float32")
    weights[0], weights[-1] = scale, 0
    got = run(lambda key, p: random.choice(key, 2**19, 100_000, p=p), KEY, weights)
    small = got[got > 0]
    assert got.max() < 2**19 - 1
    assert_follows([len(got) - len(small), len(small)], [1, 2.0**-7])
    assert_follows(np.bincount(small % 8), [1] * 8)


@pytest.mark.library("jax")
def test_choice_is_the_same_without_float64(backend):
    import jax

    weights = np.random.default_rng(0).random(1000).astype("float32")
    with jax.enable_x64(False):
        got = random.choice(backend.array(KEY), 1000, 2000, p=backend.array(weights))
    assert (np.asarray(got) != random.choice(KEY, 1000, 2000, p=weights)).sum() <= 1


@pytest.mark.parametrize("logits", [[-np.inf, -np.inf], [0, np.nan]])
def test_logits_that_stand_for_no_law(backend, logits):
    with pytest.raises(ValueError, match="logits"):
        backend.to_numpy(random.categorical(backend.array(KEY), backend.array(np.array(logits))))


@pytest.mark.parametrize("number", [2**32 + 1, -(2**31) - 1])
def test_fold_in_refuses_what_it_would_truncate(backend, number):
    with pytest.raises(ValueError, match="32 bits"):
        backend.to_numpy(random.fold_in(backend.array(KEY), backend.array(np.array(number))))


@pytest.mark.library("jax")
def test_an_impossible_draw_is_refused_before_it_is_compiled(backend):
    key = backend.array(KEY)
    with pytest.raises(MemoryError):
        random.uniform(key, 10**13)
