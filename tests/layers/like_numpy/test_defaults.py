"""64-bit defaults, and how the option combines with the others."""

import pickle

import numpy as np
import pytest

from arrayshim import array_namespace, move_to, narrow, to_numpy, unwrap, wrap, wrapped
from tests.harness import DATA
from tests.harness.verdicts import evaluate
from tests.released.pickling import references

AS_IN_NUMPY = [
    *["asarray(0.1)", "asarray([1, 0.1])", "asarray([])", "asarray([[1], [2]])", "asarray(True)"],
    *["asarray([i[0], 0.1])", "asarray(f)", "asarray(range(2))", "asarray(np.float32(2))"],
    *["zeros(2)", "ones(shape=(2,))", "empty(0)", "eye(2)", "full(2, 0.1)", "full(2, 1)"],
    *["full(shape=2, fill_value=0.1)", "arange(3)", "arange(1, step=0.1)", "arange(0.1, 1)"],
    *["linspace(0, 1, 4)", "linspace(0, 1, num=4, dtype=f.dtype)", "zeros_like(f)"],
    *["divide(i, 3)", "divide(i, i)", "multiply(i, 0.1)", "subtract(0.1, i)", "add(i, 1)"],
    *["sqrt(i)", "mean(i)", "var(i)", "sum(i)", "where(i > 1, i, 0.1)", "multiply(f, 0.1)"],
    *["less(i + 2**24, 2**24 + 1.5)", "asarray(i / 3)", "asarray(0.1 * i)", "argmax(f)"],
    *["fft.fftfreq(3)", "hypot(i, 2)", "linalg.vector_norm(i)", "ones(1, dtype=f.dtype)"],
    "zeros(1, dtype=xp.result_type(i, 0.5))",
]


@pytest.mark.parametrize("text", AS_IN_NUMPY)
def test_dtypes_and_values_are_numpys(backend, xp, make, text):
    if backend.in_gap(text.partition("(")[0], "float64"):
        pytest.skip("a declared gap")
    data = {"i": np.int32([1, 2, 7]), "f": np.float32([1, 2])}
    expected = evaluate(f"xp.{text}", xp=np, **data)
    result = evaluate(f"xp.{text}", xp=xp, **{name: make(x) for name, x in data.items()})
    assert array_namespace(result) is xp
    rtol = 1e-6 if expected.dtype == "float32" else 1e-14
    np.testing.assert_allclose(to_numpy(result), expected, rtol=rtol, strict=True)


@pytest.mark.parametrize("shape", [(), (2,), (1, 2, 3)])
def test_any_rank_is_transposed(make, shape):
    values = np.arange(np.prod(shape), dtype="float32").reshape(shape)
    np.testing.assert_array_equal(to_numpy(make(values).T), values.T, strict=True)


def test_the_defaults_are_reported(backend, xp):
    defaults = xp.__array_namespace_info__().default_dtypes()
    assert defaults["real floating"] == xp.float64
    assert defaults["integral"] == defaults["indexing"] == xp.int64
    if "complex64" in backend.dtypes:
        widest = xp.complex128 if "complex128" in backend.dtypes else xp.complex64
        assert xp.asarray(1j).dtype == defaults["complex floating"] == widest


def test_it_is_passed_on_and_changes_nothing_else(backend, xp, make):
    plain, like = wrap(backend.array(np.float32([1]))), make(np.float32([2]))
    results = [plain + like, like + plain, wrap(like), wrap([plain], like_numpy=True)[0]]
    results += [move_to(np.ones(1, "float32"), xp)]
    assert {array_namespace(x) for x in results} == {xp}
    assert array_namespace(plain, like) is wrapped(xp) is xp
    assert array_namespace(plain + plain) is wrapped(backend.xp) is not xp
    for mistake in (lambda: narrow(xp), lambda: wrapped(narrow(backend.xp), like_numpy=True)):
        with pytest.raises(ValueError, match=r"like_numpy.*narrow"):
            mistake()


@pytest.mark.library("jax")
def test_jax_needs_x64(backend, xp):
    import jax

    x = backend.array(np.float32([1]))
    with jax.enable_x64(False):
        for call in ("wrap(x, like_numpy=True)", "wrapped(xp, like_numpy=True)", "xp.ones(1)"):
            with pytest.raises(ValueError, match=r"like_numpy.*x64"):
                evaluate(call, wrap=wrap, wrapped=wrapped, xp=xp, x=x)


def test_pickles_name_nothing_private(backend, xp, make):
    objects = [xp, xp.linalg, xp.zeros, xp.linalg.det, xp.__array_namespace_info__]
    assert pickle.loads(pickle.dumps(objects)) == objects
    info = pickle.loads(pickle.dumps(xp.__array_namespace_info__()))
    assert info.default_dtypes()["real floating"] == xp.float64
    if backend.library != "dask":  # whose graph names its tasks
        named = references(pickle.dumps([objects, info, make(np.float32([1, 2]))[::-1]]))
        assert [module for module, _ in named if "._" in module] == []


def test_format_2_pickles_keep_opening():
    array, view, namespace = pickle.loads((DATA / "format-2.pickle").read_bytes())
    assert namespace is array_namespace(array, view) is wrapped(np, like_numpy=True)
    assert (to_numpy(array).tolist(), to_numpy(view).tolist()) == ([1.5, 2.5, 4], [4, 2.5])
    array[::-1][0] = 7
    assert float(array[2]) == 7


def test_a_numpy_array_is_an_operand_but_loses_no_write(backend):
    x, host = wrap(backend.array(np.ones(2, "float32")), like_numpy=True), np.float32([1, 2])
    for found in (x + host, host + x, array_namespace(x).add(host, x)):
        assert backend.is_native(unwrap(found))
        np.testing.assert_array_equal(to_numpy(found), [2, 3])
    if backend.library != "numpy":
        with pytest.raises(TypeError, match="move_to"):
            host += x
