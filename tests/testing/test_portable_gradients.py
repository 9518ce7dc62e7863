"""`check_portable(gradients=True)`, on right gradients and on planted faults."""

import numpy as np
import pytest

from arrayshim import array_namespace, portable, unwrap, wrap
from arrayshim.testing import check_portable
from tests.harness.derivatives import differentiating

X = np.array([1.5, -2, 0, 3])
LARGE = np.random.default_rng(0).normal(size=(40, 50))


def frozen(x):
    """The same values, without their gradient."""
    return wrap(array_namespace(unwrap(x)).__backend__.stop_gradient(unwrap(x)))


def function_of(text):
    names = {"frozen": frozen, "array_namespace": array_namespace, "nan": np.nan}
    return portable(eval(f"lambda x, y=None: (lambda xp: {text})(array_namespace(x))", names))


def check(backend, text, *args, **options):
    names = [backend.library]
    check_portable(function_of(text), *args, backends=names, modes=[], gradients=True, **options)


RIGHT = [
    ("xp.exp(x) / xp.sum(xp.exp(x))", X),
    ("xp.sum(xp.exp(x) / xp.sum(xp.exp(x)))", X),  # nothing but rounding
    ("{'a': xp.sin(x) * y, 'b': (xp.argmax(x), xp.mean(y), x.ndim)}", X, X[:1]),
    ("xp.take(x, y) ** 3", X, np.array([0, 0, 3])),
    ("xp.abs(x) + xp.floor(x)", X),  # a kink, and jumps
    ("xp.log(x)", np.array([1e-20, 1, 1e20])),
    ("xp.sqrt(x)", np.array([0.0, 1])),  # the edge of its domain
    ("xp.astype(x, xp.float32) ** 2", X),
    ("xp.mean(xp.tanh(xp.matmul(x, x.T) / 50) * xp.max(x, axis=1))", LARGE),
    ("x * 2", np.array(3.0)),
]
WRONG = [
    ("x * frozen(x)", X),
    ("frozen(x)", X),
    ("xp.exp(x) / frozen(xp.sum(xp.exp(x)))", X),
    ("xp.flip(x) + frozen(x - xp.flip(x))", X),  # the sum of the results has the right gradient
    ("x + (x - frozen(x)) / 200", X),
    ("xp.where(x < 1, xp.acos(x), 0.0)", np.array([0.5, 4])),  # NaN, from the other branch
    ("(x * 1e9, x * frozen(y) * 1e-9)", X, X),
    ("frozen(x) + 1e7", X),
    ("xp.concat([x[:-1, :], frozen(x[-1:, :])])", LARGE),
    ("x + xp.where(x == x[7, 7], x - frozen(x), 0.0)", LARGE),  # in one element of 2,000
]


def cast(arrays, dtype):
    return [x.astype(dtype) if x.dtype.kind == "f" else x for x in arrays]


@differentiating
@pytest.mark.parametrize("dtype", ["float32", pytest.param("float64", marks=pytest.mark.long)])
@pytest.mark.parametrize("row", RIGHT, ids=lambda row: row[0])
def test_right_gradients_pass(backend, row, dtype, capsys):
    check(backend, row[0], *cast(row[1:], dtype))
    assert capsys.readouterr().out.split()[-3:] == [backend.library, "gradient", "ok"]


@differentiating
@pytest.mark.parametrize("dtype", ["float32", pytest.param("float64", marks=pytest.mark.long)])
@pytest.mark.parametrize("row", WRONG, ids=lambda row: row[0])
def test_planted_faults_are_found(backend, row, dtype):
    with pytest.raises(AssertionError, match="but finite differences give"):
        check(backend, row[0], *cast(row[1:], dtype))


@differentiating
def test_complex_gradients(backend):
    z = np.complex64([1 + 2j, -0.5 + 1j])
    check(backend, "(xp.exp(x) * xp.conj(x), xp.abs(x), x * y)", z, np.float32([2, 3]))
    with pytest.raises(AssertionError, match=r"\.imag, got"):
        check(backend, "xp.conj(x) + frozen(x - xp.conj(x))", z)


@differentiating
@pytest.mark.parametrize("wrap", [False, True])
def test_half_precision_and_plain_functions(backend, wrap):
    options = {"backends": [backend.library], "modes": ["eager"], "wrap": wrap}
    check_portable(lambda x: x * x, np.float16(X), gradients=True, **options)
    with pytest.raises(AssertionError, match="finite differences"):
        check(backend, "x * frozen(x)", np.float16(X), wrap=wrap)


@portable
def normalised(x):
    total = float(array_namespace(x).sum(x))
    return x / total


@differentiating
def test_a_conversion_that_cuts_a_gradient_is_blamed(backend):
    if backend.library == "dask":
        pytest.skip("the conversion would compute a lazy array, which is blamed first")
    options = {"backends": [backend.library], "modes": ["eager"]}
    check_portable(normalised, np.float32(X), **options)
    with pytest.raises(AssertionError, match=r"gradient  FAILED .*: total = float"):
        check_portable(normalised, np.float32(X), gradients=True, **options)


def test_backends_that_choose_different_slopes_at_a_kink_are_found():
    torch, _ = pytest.importorskip("torch"), pytest.importorskip("jax")

    def relu(x):
        xp = array_namespace(x)
        return xp.where(x > 0 if isinstance(x, torch.Tensor) else x >= 0, x, 0.0)

    options = {"backends": "torch,jax", "modes": [], "gradients": True}
    check_portable(relu, X + 0.25, **options)
    with pytest.raises(AssertionError, match=r"jax +gradient +FAILED.*\n.*from torch's, at \[2\]"):
        check_portable(relu, X, **options)


@pytest.mark.library("torch")
@pytest.mark.parametrize(
    ("text", "x", "message"),
    [
        ("x * 2", np.arange(3), "floating array as an input"),
        ("xp.argmax(x)", X, "and as a result"),
        ("x * nan", X, "results are finite"),
        ("x if x.dtype == xp.float32 else 1 / 0", np.float32(X), "double precision"),
    ],
)
def test_a_check_with_no_gradient_to_compare_is_refused(backend, text, x, message):
    with pytest.raises(ValueError, match=message):
        check(backend, text, x)


def test_some_backend_has_to_have_gradients():
    with pytest.raises(ValueError, match="None of ndonnx has gradients"):
        check_portable(abs, X, backends="ndonnx", gradients=True)


@pytest.mark.library("mlx")
def test_some_backend_has_to_take_a_gradient(backend):
    with pytest.raises(AssertionError, match="no backend took a gradient"):
        check_portable(abs, X + 1j, backends="array_api_strict,mlx", gradients=True)
