import numpy as np
import pytest

from tests.harness.processes import run_python


@pytest.fixture(params=["float16", "bfloat16"])
def half(request, xp):
    if request.param == "bfloat16" and xp.__backend__.library in ("CuPy", "ndonnx"):
        pytest.skip("the backend has no bfloat16")
    return getattr(xp, request.param)


def test_dtype_functions(backend, xp, half):
    assert xp.isdtype(half, "real floating") and not xp.isdtype(half, "integral")
    limits = xp.finfo(half)
    assert (limits.bits, limits.dtype) == (16, half)
    assert limits.eps == (2**-10 if half == xp.float16 else 2**-7)
    assert xp.result_type(half, 1.5) == half
    assert xp.result_type(half, xp.int8) == (xp.float32 if backend.library == "ndonnx" else half)
    assert xp.result_type(half, xp.float32) == xp.float32
    x = xp.astype(backend.array(np.array([1.5, 1 + 2**-12], "float32")), half)
    assert x.dtype == xp.multiply(x, 1.5).dtype == xp.where(xp.greater(x, 1), x, 0.5).dtype == half
    assert backend.to_numpy(xp.astype(x, xp.float32)).tolist() == [1.5, 1]


def test_the_two_halves_promote_to_float32(backend, xp, half):
    a, b = xp.ones(2, dtype=xp.float16), xp.ones(2, dtype=half)
    expected = xp.float16 if half == xp.float16 else xp.float32
    assert xp.result_type(a, b) == expected
    for result in (
        xp.add(a, b),
        xp.where(xp.equal(a, b), a, b),
        xp.concat([a, b]),
        xp.stack([a, b]),
    ):
        assert result.dtype == expected


def test_accumulation_is_in_float32(backend, xp, half):
    signs = np.tile(np.array([[5, 1], [-5, 1]], "float32"), (20_000, 1))
    x = xp.astype(backend.array(signs), half)
    results = {
        "var": (xp.var(x, axis=0), [25, 0]),
        "std": (xp.std(x, axis=0), [5, 0]),
        "mean": (xp.mean(xp.abs(x), axis=0), [5, 1]),
        "sum": (xp.sum(x, axis=0), [0, 40_000]),
        "sum to dtype": (xp.sum(backend.array(signs), axis=0, dtype=half), [0, 40_000]),
        "cumulative_sum": (xp.cumulative_sum(x[:4096, :], axis=0)[-1, :], [0, 4096]),
    }
    if not backend.in_gap("linalg.vector_norm"):
        results["vector_norm"] = xp.linalg.vector_norm(x, axis=0), [1000, 200]
    if not backend.in_gap("linalg.matrix_norm"):
        results["matrix_norm"] = xp.linalg.matrix_norm(x[:, :1]), 1000
    for name, (result, expected) in results.items():
        assert result.dtype == half, name
        values = backend.to_numpy(xp.astype(result, xp.float32))
        np.testing.assert_allclose(values, expected, rtol=xp.finfo(half).eps, err_msg=name)


def test_numpy_works_without_ml_dtypes():
    code = """
        import sys
        sys.modules["ml_dtypes"] = None
        import arrayshim, arrayshim.numpy as xp
        print(hasattr(xp, "bfloat16"), hasattr(arrayshim.narrow(xp), "bfloat16"))
        print(xp.finfo(xp.float16).max)
    """
    assert run_python(code).split() == ["False", "False", "65504.0"]
