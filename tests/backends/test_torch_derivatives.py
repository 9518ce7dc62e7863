"""The forms that PyTorch's functions take while they are differentiated, in each of its modes."""

import functools
import itertools
import math

import numpy as np
import pytest

from tests.harness import derivatives
from tests.harness.samples import CALLS
from tests.harness.verdicts import assert_all_hold
from tests.sweeps.test_derivatives import AWKWARD, cases_of, line_of

pytestmark = [
    pytest.mark.library("torch"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning:torch"),
]


def by_permutations(x):
    """The determinant as a polynomial, all of whose derivatives are exact."""
    rows, total = list(range(len(x))), 0
    for columns in itertools.permutations(rows):
        swaps = sum(a > b for a, b in itertools.combinations(columns, 2))
        total = total + (-1) ** swaps * x[rows, list(columns)].prod()
    return total


def awkward_matrices(order, dtype):
    rng = np.random.default_rng(order)
    real, imag = rng.integers(-3, 4, (2, order, order))
    dense = real + 1j * imag if dtype == "complex128" else real
    yield from (dense, np.eye(order), np.eye(order, k=1), np.eye(order)[::-1], np.ones_like(dense))
    for rank in range(order):
        yield dense[:, :rank] @ dense[:rank]
        yield np.diag(np.arange(order) >= order - rank)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_det_has_its_derivatives_at_every_rank(backend, xp, order, dtype):
    from torch.func import grad, jvp, vmap

    x = backend.array(np.stack(list(awkward_matrices(order, dtype))).astype(dtype))
    direction = backend.array(np.random.default_rng(0).normal(size=(order, order)).astype(dtype))

    def both(det):
        first = grad(lambda x: xp.real(det(x)))
        return vmap(lambda x: jvp(first, (x,), (direction,)))(x)

    for got, right in zip(both(xp.linalg.det), both(by_permutations), strict=True):
        np.testing.assert_allclose(backend.to_numpy(got), backend.to_numpy(right), atol=1e-7)


@pytest.mark.parametrize("order", [3, 6, 14, 150])
def test_det_keeps_its_value_and_gradient_in_range(backend, xp, order):
    sizes = np.ones(order)
    sizes[: order // 2], sizes[-(order // 2) :] = 2.0**70, 2.0**-70
    x = backend.array(np.diag(sizes).astype("float32"))
    assert xp.linalg.det(x).item() == 1
    value = xp.linalg.det(x.requires_grad_())
    value.backward()
    assert value.item() == 1
    np.testing.assert_allclose(backend.to_numpy(x.grad), np.diag(1 / sizes), 1e-4)


STEEP = {
    "asinh": (lambda xp, x: xp.asinh(x), 1e25, 1e-25),
    "acosh": (lambda xp, x: xp.acosh(x), 1e25, 1e-25),
    "atan2": (lambda xp, x: xp.atan2(x, 1e-25), 1e-25, 5e24),
    "complex asin": (lambda xp, x: xp.imag(xp.asin(x * 1j)), 1e25, 1e-25),
    "sinh": (lambda xp, x: xp.sinh(x), 89, math.cosh(89)),
    "vector_norm": (lambda xp, x: xp.linalg.vector_norm(x[None], axis=0), 1e25, 1),
}


@pytest.mark.parametrize("mode", ["forward", "dual", "through vmap", "compiled"])
@pytest.mark.parametrize("name", STEEP)
def test_every_mode_gets_the_derivative_that_is_in_range(backend, xp, name, mode):
    import torch
    from torch.autograd import forward_ad

    call, at, slope = STEEP[name]
    x, ones = (backend.array(np.full(40, value, "float32")) for value in (at, 1))

    def function(x):
        return call(xp, x)

    if mode == "forward":
        got = torch.func.jvp(function, (x,), (ones,))[1]
    elif mode == "dual":
        with forward_ad.dual_level():
            got = forward_ad.unpack_dual(function(forward_ad.make_dual(x, ones))).tangent
    else:
        torch.compiler.reset()
        compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
        run = compiled if mode == "compiled" else torch.vmap(function)
        (got,) = torch.autograd.grad(run(x.requires_grad_()), x, ones)
    np.testing.assert_allclose(backend.to_numpy(got), slope, 1e-5)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_recording_changes_no_value(backend, xp, dtype):
    numbers = [0.0, -0.0, 0.5, -1, 3, 1e4, -1e-30, 1e30, -3e38, np.inf, -np.inf, np.nan]
    with np.errstate(over="ignore"):
        a, b = (grid.ravel() for grid in np.meshgrid(numbers, numbers))
        z = np.stack([a, b], -1).view(complex)[:, 0]
        calls = dict.fromkeys(["acos", "acosh", "asin", "asinh", "atan", "atanh"], (z,))
        if dtype != "complex64":
            calls = {"acosh": (a,), "asinh": (a,), "atan2": (a, b), "logaddexp": (a, b)}
        calls = {name: [backend.array(x.astype(dtype)) for x in xs] for name, xs in calls.items()}
    for name, xs in calls.items():
        plain = backend.to_numpy(getattr(xp, name)(*xs))
        recorded = backend.to_numpy(getattr(xp, name)(*[x.clone().requires_grad_() for x in xs]))
        for part in (np.real, np.imag):
            got, right = part(recorded), part(plain)
            np.testing.assert_allclose(got, right, 4 * np.finfo(dtype).eps, err_msg=name)
            assert np.array_equal(np.signbit(got[right == 0]), np.signbit(right[right == 0])), name


def test_half_precision_asinh_squares_nothing(backend, xp):
    x = backend.array(np.float16([500])).requires_grad_()
    xp.asinh(x).backward()
    np.testing.assert_allclose(backend.to_numpy(x.grad), 0.002, 1e-3)


@pytest.mark.parametrize("dtype", ["float64", pytest.param("complex128", marks=pytest.mark.long)])
def test_forward_mode_can_be_nested(backend, dtype, long):
    """Some of PyTorch's forward rules are right once, and take a saved result for a constant."""
    from torch.func import jvp

    def derivative(function):
        return lambda t: jvp(function, (t,), (t.new_ones(()),))[1]

    def verdict(line):
        second = derivative(derivative(functools.partial(derivatives._loss, backend, line)))
        try:
            got = backend.to_numpy(second(backend.array(line.t)))
        except NotImplementedError:  # PyTorch has no forward rule, and says so
            return None
        except Exception as error:
            got = error
        return derivatives._verdict(line, 2, got)

    texts = [call.text for calls in CALLS.values() for call in calls]
    texts = texts + AWKWARD if long else [text for text in texts if text.startswith("linalg.s")]
    assert_all_hold(verdict(line_of(one, 2)) for one in cases_of(backend, texts, dtype))


def test_arange_keeps_the_gradient_of_its_start_and_step(backend, xp):
    start, step = (backend.array(np.float32(value)).requires_grad_() for value in (3, -1))
    xp.sum(xp.arange(start, -1, step)).backward()
    assert (start.grad, step.grad) == (4, 6)
