"""NumPy's methods on a wrapped array, and libraries that go by the package of its class."""

import numpy as np
import pytest

import arrayshim
from arrayshim import extra, to_numpy, wrap

X = np.float32([[1.25, -2, 0], [4, 0.5, 3]])
CALLS = """
    sum() sum(1) sum(axis=0,keepdims=True) prod(0) mean(1) std(ddof=1) var(0) min() max(1,None,True)
    argmin() argmax(axis=1) any(0) all() cumsum() cumprod(1) reshape(3,2) reshape((-1,))
    reshape(3,2,order='F') ravel() flatten() transpose() transpose(1,0) swapaxes(0,-1)
    reshape(1,6,1).squeeze() astype('int32') astype(bool) copy() dot(x.T) clip(0,2) clip(max=1.0)
    conj() round(1) argsort() argsort(axis=None) nonzero()[1] real imag sum(dtype=np.int32)
"""


def test_methods_are_numpys(backend):
    x = wrap(backend.array(X))
    for call in CALLS.split():
        found, right = eval(f"x.{call}", {"x": x, "np": np}), eval(f"x.{call}", {"x": X, "np": np})
        assert isinstance(found, arrayshim.Array), call
        assert to_numpy(found).shape == right.shape, call
        np.testing.assert_allclose(to_numpy(found), right, rtol=1e-6, err_msg=call)


def test_methods_give_views_and_copies_as_numpys_do(backend):
    x = wrap(backend.array(X))
    x.ravel()[0], x.transpose()[0, 1], x.flatten()[1], x.copy()[0, 2] = 7, 8, 9, 9
    np.testing.assert_array_equal(to_numpy(x), [[7, -2, 0], [8, 0.5, 3]])


def test_opt_einsum_and_autoray_stay_on_the_backend(backend):
    opt_einsum, autoray = pytest.importorskip("opt_einsum"), pytest.importorskip("autoray")
    x = wrap(backend.array(X))
    for found, right in [
        (opt_einsum.contract("ij,kj,kl,il->li", x, x, x, x), (X @ X.T @ X * X).T),
        (autoray.do("sum", autoray.do("exp", x), axis=0), np.exp(X).sum(0)),
        (autoray.do("concatenate", [autoray.do("transpose", x)] * 2), np.vstack([X.T] * 2)),
        (autoray.do("linalg.vector_norm", x), np.linalg.norm(X)),
    ]:
        assert backend.is_native(arrayshim.unwrap(found))
        assert isinstance(found, arrayshim.Array)
        np.testing.assert_allclose(to_numpy(found), right, rtol=1e-5)


def test_errors_say_where_a_function_is(backend):
    xp = arrayshim.wrapped(backend.xp)
    for home, name, path in [
        (xp, "einsum", "extra.einsum"),
        (xp.linalg, "lstsq", "extra.lstsq"),
        (xp, "gammaincc", "special.gammaincc"),
        (xp if backend.library in ("numpy", "torch") else backend.xp, "expit", "special.expit"),
    ]:
        with pytest.raises(AttributeError, match=f"arrayshim.{path}"):
            getattr(home, name)
    with pytest.raises(TypeError, match=r"^pad\(\) got an unexpected keyword"):
        extra.pad(backend.array(X), 1, shape=2)
