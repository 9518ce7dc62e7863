"""What is particular to our own tracer: views, writes, escapes, cost and laziness."""

import gc
import subprocess
import sys
import threading

import numpy as np
import pytest

import arrayshim.numpy as xp
from arrayshim import GradientWarning, array_namespace
from arrayshim._core.traced import Traced
from arrayshim.transforms import grad, hessian, jvp, vmap
from tests.harness.backends.dask import no_compute

X = np.array([1.0, 2.0, 3.0])


def test_a_write_through_a_view_reaches_the_array_and_its_gradient():
    def loss(x):
        y = x * 1
        view = y.reshape(3, 1)[1:]
        view *= x[0]
        y[2] = y[2] + 1
        return xp.sum(view * view)

    np.testing.assert_allclose(grad(loss)(X), [32, 4, 8])
    np.testing.assert_array_equal(X, [1, 2, 3])


@pytest.mark.parametrize("size", [3, 2**16])
def test_a_constant_that_changes_later_leaves_the_gradient_right_or_raises(size):
    constant = np.ones(size)

    def loss(x):
        y = xp.sum(x * constant)
        constant[:] = 5
        return y

    if size == 3:
        np.testing.assert_array_equal(grad(loss)(np.ones(size)), 1)
    else:
        with pytest.raises(ValueError, match="read-only"):
            grad(loss)(np.ones(size))
    assert constant.flags.writeable


def assigned(x):
    plain = np.zeros(3)
    plain[:] = x
    return plain


@pytest.mark.parametrize(
    "escape",
    [np.asarray, np.array, np.sinc, assigned, lambda x: x.tolist(), lambda x: float(x[0])],
)
def test_a_value_that_escapes_raises(escape):
    with pytest.raises(GradientWarning, match="stop_gradient"):
        grad(lambda x: xp.sum(x * xp.asarray(escape(x))))(X)


def test_numpys_own_functions_of_the_standard_are_followed():
    found = grad(lambda x: np.sum(np.sin(x)) + np.dot(x, X) + np.linalg.vector_norm(x))(X)
    np.testing.assert_allclose(found, np.cos(X) + X + X / np.sqrt(14))


def test_vmap_calls_its_function_once():
    calls = []
    found = vmap(grad(lambda x: calls.append(x) or xp.sum(x * x)))(np.ones((50, 2)))
    np.testing.assert_array_equal(found, np.full((50, 2), 2))
    assert len(calls) == 1


def test_an_inner_derivative_is_not_confused_with_an_outer_one():
    one = np.asarray(1.0)
    assert grad(lambda x: x * grad(lambda y: x + y)(one))(one) == 1
    assert jvp(lambda x: x * jvp(lambda y: x + y, (one,), (one,))[1], (one,), (one,))[1] == 1


def test_a_long_loop_needs_no_recursion_and_leaves_nothing_behind():
    def loss(x):
        for _ in range(50_000):
            x = x * 1.00001 + 0.1
        return x

    np.testing.assert_allclose(grad(loss)(np.asarray(1.0)), 1.00001**50_000)
    gc.collect()
    assert sum(issubclass(type(x), Traced) for x in gc.get_objects()) < 100


def test_threads_differentiate_at_once():
    found = {}

    def work(n):
        found[n] = [grad(lambda x: xp.sum(x**n))(X) for _ in range(50)]

    threads = [threading.Thread(target=work, args=(n,)) for n in range(2, 6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for n in range(2, 6):
        np.testing.assert_allclose(found[n], [n * X ** (n - 1)] * 50)


@pytest.mark.library("dask")
def test_dask_stays_lazy(backend):
    def loss(x):
        xp = array_namespace(x)
        return xp.sum(xp.sort(x) ** 3)

    with no_compute():
        found = hessian(loss)(backend.array(X))
    assert backend.is_native(found)
    np.testing.assert_allclose(backend.to_numpy(found), np.diag(6 * X))


def test_code_without_a_gradient_does_not_load_it():
    code = """
import sys, numpy, arrayshim
from arrayshim import special, transforms
x = arrayshim.wrap(numpy.ones(2))
transforms.jit(lambda x: special.expit(x + 1))(x)
transforms.scan(lambda c, y: (c + y, c), 0.0, x)
assert not [name for name in sys.modules if "arrayshim" in name and "tracer" in name]
"""
    subprocess.run([sys.executable, "-c", code], check=True)
