"""Every function beyond the standard, in each dtype, at size, and under each transform."""

import numpy as np
import pytest

import arrayshim
from arrayshim import extra, special, transforms
from tests.harness import held_data
from tests.harness.checks import STRICT, describe
from tests.harness.derivatives import differentiating, finite_differences, grad
from tests.harness.verdicts import assert_all_hold

from .cases import CASES, EXTRA, cases_for, fault, inputs, verdict

OTHER_DTYPES = "bool int8 uint8 int32 uint32 int64 uint64 complex64 complex128 float16 float64"
SMALL = 5


def some(cases, long, step, start=0):
    return cases if long else cases[start % step :: step]


def test_every_function_has_a_case():
    functions = {name for module in (extra, special) for name in module.__all__ if name.islower()}
    assert functions - {case.function for case in CASES} == {"shape"}


def test_float32(backend, long):
    cases = some(cases_for("float32"), long, 3 if backend.library in ("jax", "ndonnx") else 1)
    assert_all_hold(verdict(backend, case, "float32", SMALL) for case in cases)


def test_a_library_that_we_do_not_adapt():
    assert_all_hold(verdict(STRICT, case, "float32", SMALL) for case in cases_for("float32"))


@pytest.mark.library("jax")
def test_jax_without_x64(backend, long):
    import jax

    def verdicts():
        for case in some(cases_for("float32"), long, 9):
            values = [inputs("float32", SMALL)[name] for name in case.names]
            got = case.bound(backend.xp, SMALL)(*map(jax.numpy.asarray, values))
            yield fault(case.text, list(map(np.asarray, got)), case.expected(SMALL, *values))

    with jax.enable_x64(False):
        assert_all_hold(verdicts())


def test_other_dtypes(backend, long):
    assert_all_hold(
        verdict(backend, case, dtype, SMALL)
        for number, dtype in enumerate(OTHER_DTYPES.split())
        if dtype in (*backend.dtypes, "float16")
        for case in some(cases_for(dtype), long, 32 if backend.slow else 1, number)
    )


def test_a_million_elements(backend, long):
    n = 2500 if backend.slow_at_size else 250_000
    cases = some(cases_for("float32"), long, 20, len(backend.id))
    assert_all_hold(verdict(backend, case, "float32", n) for case in cases)


def test_transforms(backend, transform, long):
    through, shapes_only = backend.transforms[transform], transform in backend.shape_only_transforms
    cases = some(cases_for("float32"), long, 10, len(transform))
    if transform == "batch":
        cases = [case for case in cases if case.function != "convolve"]  # it needs the lengths
    if transform == "vmap":  # the other rows are reversed, and so their knots would descend
        through = _between_other_draws(backend, backend.vmap)
    assert_all_hold(
        verdict(
            backend,
            case,
            "float32",
            SMALL,
            through(case) if transform == "vmap" else through,
            shapes_only=shapes_only,
        )
        for case in cases
    )


@differentiating
@pytest.mark.long
def test_our_vmap(backend):
    through = _between_other_draws(backend, transforms.vmap)
    assert_all_hold(verdict(backend, c, "float32", SMALL, through(c)) for c in cases_for("float32"))


def _between_other_draws(backend, vmap):
    def for_case(case):
        others = [backend.array(inputs("float32", SMALL, seed=1)[name]) for name in case.names]

        def transform(function):
            def run(*arrays):
                batches = [backend.xp.stack([a, b, a]) for a, b in zip(others, arrays, strict=True)]
                return [result[1] for result in vmap(function)(*batches)]

            return run

        return transform

    return for_case


@pytest.mark.library("mlx", "torch")
@pytest.mark.long
@pytest.mark.parametrize("n", [SMALL, 250_000])  # a long loop is vectorised, by other kernels
def test_compilers_that_build_kernels(backend, n):
    assert_all_hold(verdict(backend, c, "float32", n, transforms.jit) for c in cases_for("float32"))


@pytest.mark.library("jax", "mlx", "torch")
def test_vmap_over_one_argument(backend, long):
    def only(place):
        def transform(function):
            def run(*arrays):
                mapped = backend.vmap(lambda x: function(*arrays[:place], x, *arrays[place + 1 :]))
                return [result[1] for result in mapped(backend.xp.stack([arrays[place]] * 2))]

            return run

        return transform

    pairs = [(c, i) for c in cases_for("float32") if c.names[1:] for i in range(len(c.names))]
    assert_all_hold(
        verdict(backend, c, "float32", SMALL, only(i)) for c, i in some(pairs, long, 12)
    )


def _gradient_verdict(backend, case, order, through=None):
    """Along a random line through the floating arguments."""
    xp, rng = backend.xp, np.random.default_rng(1)
    values = [inputs("float64", SMALL)[name] for name in case.names]
    steps = [rng.uniform(-1, 1, x.shape) if x.dtype.kind == "f" else None for x in values]
    first = case.expected(SMALL, *values)[0]
    weights, counts = rng.uniform(0.5, 1, first.shape), np.isfinite(first)

    def true_loss(t):
        moved = [x if step is None else x + t * step for x, step in zip(values, steps, strict=True)]
        return np.sum(np.where(counts, case.expected(SMALL, *moved)[0], 0) * weights)

    def loss(ts):
        moved = [
            backend.array(x) if step is None else backend.array(x) + ts[0] * backend.array(step)
            for x, step in zip(values, steps, strict=True)
        ]
        result = xp.where(backend.array(counts), case.bound(xp, SMALL)(*moved)[0], 0.0)
        return xp.sum(result * backend.array(weights)) + 0 * ts[0]

    right, error = finite_differences(
        true_loss, [1e-6, 1e-5, 1e-4, 1e-3], order, 1e-15 * max(abs(true_loss(0)), 1)
    )
    slope = grad(backend, loss)
    function = slope if order == 1 else grad(backend, lambda ts: slope(ts)[0])
    if through:
        function = through(function)
    elif backend.batching_transform:
        function = backend.transforms[backend.batching_transform](function)
    try:
        got = backend.to_numpy(function([backend.array(np.zeros(()))])[0])
    except Exception as error:
        return f"{case.text} {describe(error)}"
    assert error < 1e-3 * max(abs(right), 1), case.text
    return None if abs(got - right) <= error + 1e-6 else f"{case.text} has {got}, not {right}"


@differentiating
@pytest.mark.parametrize("order", [1, pytest.param(2, marks=pytest.mark.long)])
def test_derivatives(backend, order, long):
    cases = some([c for c in cases_for("float64") if c.is_smooth], long, 9 if backend.slow else 1)
    assert_all_hold(_gradient_verdict(backend, case, order) for case in cases)


@pytest.mark.library("mlx", "torch")
@pytest.mark.long
def test_derivatives_in_built_kernels(backend):
    cases = [c for c in cases_for("float64") if c.is_smooth]
    assert_all_hold(_gradient_verdict(backend, case, 1, transforms.jit) for case in cases)


@pytest.mark.parametrize("like_numpy", [False, True])
def test_wrapped_arrays_stay_wrapped(backend, like_numpy, long):
    options = {
        "xp": arrayshim.wrapped(backend.xp, like_numpy=like_numpy),
        "array": lambda x: arrayshim.wrap(backend.array(x), like_numpy=like_numpy),
    }
    cases = some(cases_for("float32"), long, 8, like_numpy)
    assert_all_hold(verdict(backend, case, "float32", SMALL, **options) for case in cases)


def test_narrowed_arrays_stay_narrow(backend):
    xp = arrayshim.wrapped(arrayshim.narrow(backend.xp))
    x = xp.asarray([3, 1, 3])
    results = [*extra.top_k(x, 2), extra.bincount(x, length=4), special.expit(x), extra.median(x)]
    assert [one.dtype for one in results] == [xp.int32] * 3 + [xp.float32] * 2
    assert all(arrayshim.array_namespace(one) is xp for one in results)


@pytest.mark.library("numpy")
@pytest.mark.parametrize("form", held_data.FORMS)
def test_data_as_users_hold_it(backend, form):
    def verdicts(dtype):
        for case in cases_for(dtype, EXTRA if dtype == "bool" else CASES):
            values = [inputs(dtype, SMALL)[name] for name in case.names]
            try:
                got = [
                    held_data.plain(x) for x in case.bound(backend.xp, SMALL)(*map(form, values))
                ]
            except Exception as error:
                got = error
            yield fault(case.text, got, case.expected(SMALL, *values))

    assert_all_hold([*verdicts("float32"), *verdicts("bool")])
