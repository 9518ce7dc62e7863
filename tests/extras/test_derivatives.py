"""`jvp`, `vjp`, `jacobian`, `hessian` and custom rules, alone and inside the other transforms."""

import importlib
import itertools

import numpy as np
import pytest

from arrayshim import array_namespace, special, unwrap, wrap
from arrayshim.transforms import (
    custom_jvp,
    custom_vjp,
    grad,
    hessian,
    jacobian,
    jit,
    jvp,
    scan,
    stop_gradient,
    vjp,
    vmap,
    while_loop,
)
from tests.harness.backends.torch import require_dynamo
from tests.harness.derivatives import differentiating, slope

pytestmark = [differentiating, pytest.mark.usefixtures("without_inductor")]
X = np.float32([0.3, -1.2, 2.0])


@pytest.fixture
def close(backend):
    def check(got, expected, rtol=2e-5):
        got = backend.to_numpy(unwrap(got))
        assert got.shape == np.shape(expected)
        np.testing.assert_allclose(got, expected, rtol=rtol, atol=1e-6)

    return check


@pytest.fixture
def x(backend):
    return wrap(backend.array(X))


def sin(x):
    return array_namespace(x).sin(x)


def total(x):
    return array_namespace(x).sum(x)


# Each rule says that the slope of the sine is 3 * x * x, so that a dropped rule shows.
@custom_jvp
def by_forward_rule(x):
    return sin(x)


by_forward_rule.defjvp(lambda xs, ts: (by_forward_rule(*xs), 3 * xs[0] * xs[0] * ts[0]))


@custom_vjp
def by_reverse_rule(x):
    return sin(x)


by_reverse_rule.defvjp(lambda x: (by_reverse_rule(x), x), lambda x, g: (3 * x * x * g,))

# Each takes an elementwise function to one that is its derivative of this order.
WAYS = {
    "jit": (0, jit),
    "vmap": (0, lambda f: lambda x: vmap(f)(x[None, ...])[0, ...]),
    "scan": (0, lambda f: lambda x: scan(lambda c, _: (f(c), None), x, length=1)[0]),
    "grad": (1, lambda f: grad(lambda x: total(f(x)))),
    "jvp": (1, lambda f: lambda x: jvp(f, (x,), (stop_gradient(x) * 0 + 1,))[1]),
    "vjp": (1, lambda f: lambda x: vjp(f, x)[1](stop_gradient(x) * 0 + 1)[0]),
    "jacobian": (1, lambda f: jacobian(lambda x: total(f(x)))),
}
FUNCTIONS = {
    "plain": (sin, [np.sin(X), np.cos(X), -np.sin(X)]),
    "custom_jvp": (by_forward_rule, [np.sin(X), 3 * X * X, 6 * X]),
    "custom_vjp": (by_reverse_rule, [np.sin(X), 3 * X * X, 6 * X]),
}


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_every_nesting_of_two(backend, x, close, kind, long):
    function, derivatives = FUNCTIONS[kind]
    pairs = list(itertools.product(WAYS, repeat=2))
    if not long and backend.library != "numpy":
        pairs = pairs[list(FUNCTIONS).index(kind) :: 6 if backend.slow else 3]
    for outer, inner in pairs:
        (first, around), (second, within) = WAYS[outer], WAYS[inner]
        print(outer, "of", inner)
        close(around(within(function))(x), derivatives[first + second])


@pytest.mark.parametrize("function", [by_forward_rule, by_reverse_rule])
def test_the_librarys_own_gradient_follows_a_rule(backend, function):
    np.testing.assert_allclose(slope(backend, function, X), 3 * X * X, rtol=1e-5)


def test_an_inner_gradient_that_captures_an_array_leaves_it_to_the_outer_one(x, close):
    def loss(x):
        first = grad(lambda y: total(y * x))(stop_gradient(x))
        return total(first + grad(lambda y: total(y * y))(x) + by_forward_rule(x))

    close(grad(loss)(x), 3 + 3 * X * X)


def test_jacobians_have_the_structure_of_result_and_argument(x, close):
    found = jacobian(lambda p: {"y": p[0] * p[1], "s": total(p[0])})([x, total(x)])
    close(found["y"][0], np.eye(3) * X.sum())
    close(found["y"][1], X)
    close(found["s"][0], np.ones(3))
    close(found["s"][1], 0.0)
    close(hessian(lambda x: total(x) ** 2 + total(x**3))(x), 2 + np.diag(6 * X))


def test_complex_derivatives_follow_the_convention_of_grad(backend, close):
    z = wrap(backend.array(np.complex64([1 + 2j])))
    one = z * 0 + 1
    close(jvp(lambda z: z * z, (z,), (one * 1j,))[1], [2j * (1 + 2j)])
    close(vjp(lambda z: z * z, z)[1](one)[0], [2 - 4j])

    square = custom_vjp(lambda z: z * z)
    square.defvjp(lambda z: (z * z, z), lambda z, g: (2 * array_namespace(z).conj(z) * g,))
    close(grad(lambda z: total(array_namespace(z).real(square(z))))(z), [2 - 4j])


def test_a_rule_may_apply_its_function_to_the_tangent(x, close):
    running = custom_jvp(lambda x: array_namespace(x).cumulative_sum(x))
    running.defjvp(lambda xs, ts: (running(*xs), running(*ts)))
    close(grad(lambda x: total(running(x)))(x), [3, 2, 1])


def test_a_rule_replaces_a_loop_that_has_no_gradient(x, close):
    @custom_jvp
    def root(a):
        def is_far(y):
            return array_namespace(y).any(abs(y * y - a) > 1e-6)

        return while_loop(is_far, lambda y: (y + a / y) / 2, a, max_steps=12)

    @root.defjvp
    def _(primals, tangents):
        y = root(*primals)
        return y, tangents[0] / (2 * y)

    first = grad(lambda a: total(root(a)))
    close(first(abs(x)), 0.5 / np.sqrt(abs(X)))
    close(grad(lambda a: total(first(a)))(abs(x)), -0.25 * abs(X) ** -1.5)


def test_mistakes(x):
    without_pair = custom_vjp(sin)
    without_pair.defvjp(lambda x: (sin(x), None), lambda _, g: g)
    wrong_shape = custom_vjp(sin)
    wrong_shape.defvjp(lambda x: (sin(x), None), lambda _, g: (g[:1],))
    mistakes = [
        (TypeError, "tuple of primals", lambda: jvp(sin, x, x)),
        (ValueError, "shape", lambda: jvp(sin, (x,), (x[:1],))),
        (ValueError, "shape", lambda: vjp(sin, x)[1](x[:1])),
        (TypeError, "rule first", lambda: custom_jvp(sin)(x)),
        (TypeError, "tuple with an entry", lambda: grad(lambda x: total(without_pair(x)))(x)),
        (ValueError, "shape", lambda: grad(lambda x: total(wrong_shape(x)))(x)),
    ]
    for kind, text, mistake in mistakes:
        with pytest.raises(kind, match=text):
            mistake()


def test_vectors_have_a_gradient_unless_their_own_value_repeats(backend, xp, close):
    def leading(a):
        u, s, vh = xp.linalg.svd(a, full_matrices=False)
        return xp.sum(u[:, :1] * s[0] * vh[:1, :])

    def rebuilt(a):
        values, vectors = xp.linalg.eigh(a)
        return xp.sum(xp.matmul(vectors * values, xp.matrix_transpose(vectors)))

    for scale in (1, 1e22, 1e-22):
        a = backend.array(np.diag(np.float32([4, 0, 0]) * np.float32(scale)))
        close(grad(leading)(a), [[1, 1, 1], [1, 0, 0], [1, 0, 0]])
    identity = backend.array(np.eye(2, dtype="float32"))
    close(grad(lambda a: xp.sum(xp.linalg.eigh(a)[0]))(identity), np.eye(2))
    skewed = grad(lambda a: rebuilt(a) + xp.linalg.eigh(a)[1][0, 1])(identity)
    assert np.isnan(backend.to_numpy(skewed)).any()


def test_an_overwritten_value_gets_no_gradient(backend, x, close):
    def loss(x, values=None):
        y = array_namespace(x).zeros_like(x)
        y[wrap(backend.array(np.array([1, 1, 0])))] = x if values is None else values
        return total(y * y)

    close(grad(loss)(x), [0, 2 * X[1], 2 * X[2]])
    close(grad(lambda x: loss(x, x[0]))(x), [4 * X[0], 0, 0])


def test_slopes_in_tails_and_near_poles(backend, xp):
    def check(function, at, expected):
        np.testing.assert_allclose(slope(backend, function, at), expected, rtol=1e-4)

    check(special.expit, [-18, 18], 1.522997974471263e-08)
    check(special.digamma, [-2 + 2.0**-23], 2.0**46)
    check(grad(lambda x: xp.sum(special.gammaln(x))), [-12.5, -30.5], [9.7927192, 9.8373491])
    check(lambda x: xp.logaddexp(xp.logaddexp(x[0], x[1]), x[2]), [-np.inf, -np.inf, 0], [0, 0, 1])


@pytest.mark.library("jax", "mlx", "tensorflow", "torch")
def test_the_librarys_own_forward_mode_follows_a_rule_twice(backend):
    def derivative(f):
        def along(x):
            library, one = importlib.import_module(backend.library), backend.xp.ones_like(x)
            if backend.library == "tensorflow":
                with library.autodiff.ForwardAccumulator(x, one) as accumulator:
                    y = f(x)
                return accumulator.jvp(y)
            if backend.library == "mlx":
                return library.core.jvp(f, [x], [one])[1][0]
            return getattr(library, "func", library).jvp(f, (x,), (one,))[1]

        return along

    found = derivative(derivative(by_forward_rule))(backend.array(X))
    np.testing.assert_allclose(backend.to_numpy(found), 6 * X, rtol=1e-5)


@pytest.mark.library("torch")
@pytest.mark.parametrize("function", [by_forward_rule, by_reverse_rule])
def test_a_rule_holds_under_torchs_own_compiler(backend, function):
    import torch

    require_dynamo()
    x = backend.array(X)
    slope_of = torch.compile(torch.func.grad(lambda x: function(x).sum()), backend="aot_eager")
    np.testing.assert_allclose(slope_of(x), 3 * X * X, rtol=1e-5)
    torch.compile(function, backend="aot_eager")(x.requires_grad_()).sum().backward()
    np.testing.assert_allclose(x.grad, 3 * X * X, rtol=1e-5)
