"""The incomplete functions on hard input, and the laws of the samplers that stand on them."""

import itertools

import mpmath
import numpy as np
import pytest
import scipy.special
from scipy import stats

import arrayshim.numpy
from arrayshim import array_namespace, random, special
from arrayshim._assembly.extras import extras_of
from arrayshim._formulas.count_quantiles import CountQuantiles
from arrayshim.transforms import grad, jit, vmap
from tests.harness.derivatives import differentiating

SHAPES = [0.01, 0.3, 1, 2.5, 7.9, 40, 700, 5000]
LEVELS = np.array([1e-250, 1e-30, 1e-8, 1e-3, 0.2, 0.5])
TOLERANCES = {"float32": 1e-5, "float64": 1e-10}
ON_HARD_INPUT = ["gamma", "erfcx", "polygamma", "gammainc", "gammaincc", "betainc", "stdtr"]
EDGES = [-np.inf, -1, 0, 0.5, 1, np.inf, np.nan]


def grid(name):
    """Arguments from one far tail to the other."""
    if name in ("gamma", "erfcx"):
        return [np.array([-25.5, -9.1, -2.999, -0.3, 1e-20, 0.5, 1, 5, 8.7, 33.3, 170.2, 1e6])]
    if name == "polygamma":
        points = [-40.3, -2.001, -0.25, 1e-3, 0.7, 5, 30, 1e4]
        return list(np.array([*itertools.product([0, 1, 2, 5, 20], points)]).T)
    law = {"betainc": stats.beta, "stdtr": stats.t}.get(name, stats.gamma)
    rows = []
    for shapes in itertools.product(SHAPES, repeat=law.numargs):
        points = [*law.ppf(LEVELS, *shapes), *law.isf(LEVELS, *shapes), 1e-4, 0.9]
        rows += [(*shapes, x) for x in points if np.isfinite(x)]
    return list(np.array(rows).T)


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("name", ON_HARD_INPUT)
@pytest.mark.sampled
def test_hard_input(backend, run, name, dtype):
    arguments, exact = [x.astype(dtype) for x in grid(name)], getattr(scipy.special, name)
    wide = [x.astype("float64") for x in arguments]
    if name == "polygamma":
        arguments[0] = wide[0] = arguments[0].astype("int32")
    right, eps = exact(*wide), np.finfo(dtype).eps
    # What rounding an argument does to the result.
    moved = [
        abs(exact(*wide[:i], x * (1 + 1e-12), *wide[i + 1 :]) - right) * (float(eps) / 1e-12)
        for i, x in enumerate(wide)
        if x.dtype.kind == "f"
    ]
    allowed = np.fmax(TOLERANCES[dtype] * abs(right), 4 * np.nansum(moved, axis=0))
    limits, got = np.finfo(dtype), run(getattr(special, name), *arguments)
    counts = (abs(right) > float(limits.tiny) * 1e3) & (abs(right) < limits.max)
    counts &= ~((abs(wide[-1]) < limits.tiny) & (wide[-1] != 0))  # which may be flushed
    wrong = counts & ~(abs(got - right) <= allowed)
    assert got.dtype == dtype
    assert counts.mean() > 0.5
    assert not wrong.any(), np.array([*wide, got / right - 1, allowed / right]).T[wrong][:6]


@pytest.mark.parametrize("name", ["gamma", "gammainc", "gammaincc", "betainc", "stdtr"])
@pytest.mark.sampled
def test_edges_are_scipys(backend, name):
    exact = getattr(scipy.special, name)
    arguments = np.array(
        [*itertools.product(EDGES, repeat={"gamma": 1, "betainc": 3}.get(name, 2))], "float32"
    ).T
    got = backend.to_numpy(getattr(special, name)(*map(backend.array, arguments)))
    np.testing.assert_allclose(got, exact(*arguments), rtol=1e-5)


@pytest.mark.library("jax", "mlx", "torch")
def test_betainc_of_tiny_shapes_and_points(backend):
    rows = [(1.7, 1e-6, 0.81), (3.9, 1e-18, 0.83), (0.01, 0.01, 2e-38), (1e-27, 1e-21, 1e-29)]
    arguments = np.array(rows, "float32").T
    got = backend.to_numpy(special.betainc(*map(backend.array, arguments)))
    np.testing.assert_allclose(got, scipy.special.betainc(*arguments.astype(float)), rtol=1e-5)


@pytest.mark.library("dask", "numpy", "torch")
def test_tails_that_scipy_loses(backend):
    a, b, x, df, t = 3182.3, 36.5, 0.7906, 0.01, -1e180
    found = [
        special.betainc(a, b, backend.array(np.array([x]))),
        special.stdtr(backend.array(np.array([df])), t),
    ]
    right = [
        mpmath.betainc(a, b, 0, x, regularized=True),
        mpmath.betainc(df / 2, 0.5, 0, df / mpmath.mpf(t) ** 2, regularized=True) / 2,
    ]
    for got, exact in zip(found, right, strict=True):
        np.testing.assert_allclose(backend.to_numpy(got), float(exact), rtol=1e-10)


@pytest.mark.library("tensorflow", "torch")
@pytest.mark.parametrize("name", ["gammainc", "gammaincc"])
def test_ordinary_float32_has_all_its_digits(backend, name):
    a = np.array(SHAPES, "float32")[:, None]
    x = a * np.array([0.01, 0.9, 1, 1.1, 1.9], "float32")
    got = backend.to_numpy(getattr(special, name)(backend.array(a), backend.array(x)))
    right = getattr(scipy.special, name)(a.astype(float), x.astype(float))
    np.testing.assert_allclose(got, right, rtol=2e-7, atol=1e-37)


@pytest.mark.parametrize("largest", [64, 1e9])
def test_the_quick_ways_find_the_counts_of_the_search(largest):
    rng, backend = np.random.default_rng(0), arrayshim.numpy.__backend__
    counts, size = CountQuantiles(backend, extras_of(backend)), 20_000
    tail = np.minimum(rng.random(size), 10 ** rng.uniform(-8 if largest == 64 else -19, 9, size))
    sides = np.where(rng.random(size) < 0.5, [tail, 1 - tail], [1 - tail, tail])
    mean, p = largest ** rng.uniform(-0.1, 1, size), np.minimum(rng.random(size), 0.5)
    for name, parameters in (("poisson", [mean]), ("binomial", [np.floor(mean / p), p])):
        quick, search = getattr(counts, name), getattr(counts, f"{name}_by_search")
        np.testing.assert_array_equal(quick(*parameters, *sides), search(*parameters, *sides))


@pytest.mark.library("numpy", "torch")
@pytest.mark.parametrize("point", [(0.01, 0.2), (1, 0), (3, 40), (5000, 4800), (5000, 5003)])
def test_slopes_of_the_incomplete_gamma_function(backend, point):
    found = grad(special.gammaincc, argnums=(0, 1))(*[backend.array(np.float64(x)) for x in point])
    a, x = map(mpmath.mpf, point)
    with mpmath.workdps(40):
        by_shape = mpmath.diff(lambda a: mpmath.gammainc(a, x, regularized=True), a)
        right = [float(by_shape), float(-(x ** (a - 1)) * mpmath.exp(-x) / mpmath.gamma(a))]
    np.testing.assert_allclose([*map(backend.to_numpy, found)], right, rtol=1e-9)


LAWS = [
    ("exponential", (), stats.expon()),
    *[("gamma", (a,), stats.gamma(a)) for a in (0.2, 1.0, 3.5, 1e6)],
    *[("beta", pair, stats.beta(*pair)) for pair in [(0.3, 0.6), (2.0, 5000.0)]],
    *[("poisson", (lam,), stats.poisson(lam)) for lam in (0.01, 3.0, 80.0, 1e9)],
    *[("binomial", pair, stats.binom(*pair)) for pair in [(1, 0.3), (20, 0.9), (10**9, 1e-8)]],
    ("binomial", (10**8, 0.5), stats.binom(10**8, 0.5)),
    *[
        ("truncated_normal", pair, stats.truncnorm(*pair))
        for pair in [(-1.0, 2.0), (-np.inf, np.inf), (30.0, np.inf), (-9.0, -8.5), (0.0, 1e-6)]
    ],
]


def draws(xp, name, parameters, count, **options):
    return getattr(random, name)(random.key(5, xp=xp), *parameters, shape=(count,), **options)


@pytest.mark.parametrize(("name", "parameters", "law"), LAWS, ids=[str(law[:2]) for law in LAWS])
def test_draws_follow_their_law(name, parameters, law):
    x = draws(arrayshim.numpy, name, parameters, 100_000)
    levels = law.cdf(x.astype("float64"))
    if x.dtype.kind == "i":  # spread evenly over each count's step
        levels -= law.pmf(x) * np.random.default_rng(0).random(x.size)
    assert stats.kstest(levels, "uniform").pvalue > 1e-3
    for tail in (levels, 1 - levels):
        assert stats.binomtest(int((tail < 1e-3).sum()), x.size, 1e-3).pvalue > 1e-3


@pytest.mark.parametrize("name", sorted({law[0] for law in LAWS}))
@pytest.mark.sampled
def test_every_backend_gives_the_same_draws(backend, name, long):
    if backend.library == "ndonnx" and name in ("beta", "gamma") and not long:
        pytest.skip("needs --long")
    for _, parameters, _ in [law for law in LAWS if law[0] == name][:: 1 if long else 9]:
        got = backend.to_numpy(draws(backend.xp, name, parameters, 50))
        right = draws(arrayshim.numpy, name, parameters, 50)
        assert got.dtype == right.dtype
        np.testing.assert_allclose(got, right, rtol=1e-4, atol=1e-6 * abs(right).max())


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_counts_are_the_exact_quantiles(dtype):
    xp, key = arrayshim.numpy, random.key(1, xp=arrayshim.numpy)
    levels = random.uniform(key, 2000).astype("float64") + 2.0**-24
    for law, found in [
        *[
            (stats.poisson(m), random.poisson(key, np.dtype(dtype).type(m), 2000))
            for m in (0.5, 64)
        ],
        (stats.binom(12, 0.25), random.binomial(key, 12, xp.asarray(0.25, dtype=dtype), 2000)),
    ]:
        np.testing.assert_array_equal(found, law.ppf(levels))


def test_shares_and_vectors():
    key = random.key(2, xp=arrayshim.numpy)
    for alpha in (np.array([1e-4, 2e-4, 1e-4]), np.array([0.5, 3, 20])):
        x = random.dirichlet(key, alpha, 20_000)
        np.testing.assert_allclose(x.sum(axis=1), 1, rtol=1e-6)
        np.testing.assert_allclose(x.mean(axis=0), alpha / alpha.sum(), rtol=0.05)
    factor = np.array([[1e4, 0], [1e-3, 1e-3], [1, 2]])
    x = random.multivariate_normal(key, np.array([5, 0, -1]), factor @ factor.T, 50_000)
    np.testing.assert_allclose(np.cov(x.T), factor @ factor.T, rtol=0.05)
    np.testing.assert_allclose(x[:, 2] + 1, 2e3 * x[:, 1] - (x[:, 0] - 5) * 1e-4, atol=1e-4)


@differentiating
@pytest.mark.usefixtures("without_inductor")
@pytest.mark.parametrize("way", [jit, vmap])
def test_gradients_keep_the_quantile(backend, way, long):
    if not long and (backend.library, way) not in [
        ("numpy", jit),
        ("numpy", vmap),
        ("torch", vmap),
    ]:
        pytest.skip("needs --long")

    def total(a):
        key = random.key(3, xp=array_namespace(a))
        x = random.gamma(key, a, dtype=a.dtype)
        y = random.truncated_normal(key, a, np.inf, dtype=a.dtype)
        return array_namespace(a).sum(x + y), (x, y)

    a = np.array([0.05, 1, 30, 4000])
    found, results = way(grad(total, has_aux=True))(backend.array(a))
    right = 0
    for law, x in zip((stats.gamma, lambda a: stats.truncnorm(a, np.inf)), results, strict=True):
        level = law(a).cdf(backend.to_numpy(x))
        right += (law(a * (1 + 1e-5)).ppf(level) - law(a * (1 - 1e-5)).ppf(level)) / (2e-5 * a)
    np.testing.assert_allclose(backend.to_numpy(found), right, rtol=1e-5)


def test_bad_parameters():
    key, ones = random.key(0, xp=arrayshim.numpy), np.ones(2)
    for mistake in [
        lambda: random.gamma(key, 0.0),
        lambda: random.gamma(key, ones, (3,)),
        lambda: random.beta(key, 1.0, np.nan),
        lambda: random.dirichlet(key, -ones),
        lambda: random.poisson(key, -1.0),
        lambda: random.poisson(key, 3e9),
        lambda: random.binomial(key, 2.5, 0.5),
        lambda: random.binomial(key, 2, 1.5),
        lambda: random.truncated_normal(key, 1.0, 1.0),
        lambda: random.multivariate_normal(key, ones, np.array([[1.0, 2], [2, 1]])),
        lambda: random.multivariate_normal(key, ones, np.eye(3)),
        lambda: special.polygamma(-1, ones),
    ]:
        with pytest.raises(ValueError, match=r"\(\): "):
            mistake()
