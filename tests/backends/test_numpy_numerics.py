"""NumPy's long sums, norms and ranges, in the forms and layouts that the sweeps leave out."""

import numpy as np
import pytest

import arrayshim.numpy as xp

ROWS = 300_000
FORMS = {
    "plain": lambda x: x,
    "column-major": np.asfortranarray,
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "reversed": lambda x: x[::-1].copy()[::-1],
    "spaced": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "masked": np.ma.array,
    "subclass": lambda x: x.view(type("Subclass", (np.ndarray,), {})),
}
SUMS = [
    *["sum(x, axis=0)", "sum(x)", "sum(x.T, axis=-1, keepdims=True)", "mean(x, axis=0)"],
    *["sum(x, 0, x.dtype.type)", "sum(x, axis=0, where=x != 0)", "mean(x, axis=(1, 0))"],
    *["var(x, axis=0)", "std(x, axis=0, correction=1.5)", "cumulative_sum(x, axis=0)[-1]"],
    *["cumulative_sum(x.T, axis=1, include_initial=True)[:, -1]", "linalg.matrix_norm(x, ord=1)"],
    *["linalg.vector_norm(x, axis=0)", "linalg.vector_norm(x, axis=(0,), ord=3)"],
    *["matmul(x.T, x)", "matmul(x[:, 0], x)", "matmul(x.T, x[:, 0])", "matmul(x.T[None], x)"],
    *["vecdot(x, x, axis=0)", "vecdot(x.T, x[:, 0])", "tensordot(x, x, axes=(0, 0))"],
]


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("form", FORMS)
def test_long_sums_do_not_drift(form, dtype):
    x = np.tile(np.asarray([[0.1, 0.7], [0.1, 0.7], [0.3, 0.1]], dtype), (ROWS // 3, 1))
    held, wide = FORMS[form](x), x.astype(np.result_type(x, np.float64))
    for call in SUMS:
        if form == "masked" and any(word in call for word in ("where", "matmul", "vecdot")):
            continue  # NumPy refuses these
        got, right = [eval(f"xp.{call}", {"xp": xp, "x": one}) for one in (held, wide)]
        assert got.real.dtype == np.float32, call
        np.testing.assert_allclose(got, right, rtol=1e-4, err_msg=call)


@pytest.mark.parametrize("length", [3, 5000])
@pytest.mark.parametrize("form", [form for form in FORMS if form != "spaced"])
@pytest.mark.parametrize("power", [-100, 100])
def test_squares_stay_in_range_whatever_the_error_state(form, length, power):
    x = np.random.default_rng(0).random((2, length), "float32") + np.float32(1)
    held = FORMS[form](np.ldexp(x, power))
    for call in ["std(x)", "std(x, axis=1)", "linalg.vector_norm(x)", "linalg.matrix_norm(x)"]:
        with np.errstate(all="raise"):
            got = eval(f"xp.{call}", {"xp": xp, "x": held})
        right = eval(f"np.{call}", {"np": np, "x": x})
        np.testing.assert_allclose(np.ldexp(got, -power), right, rtol=1e-5, err_msg=call)


@pytest.mark.parametrize(
    "bounds", [(2**24, 2**24 + 9, 1), (2**30, 0, -(10**8) - 1), (1000, 1001.0, 1e-5), (0.5, 9, 2)]
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_arange_rounds_each_value_by_itself(bounds, dtype):
    start, stop, step = bounds
    right = start + step * np.arange(np.ceil((stop - start) / step))
    got = xp.arange(*bounds, dtype=getattr(xp, dtype))
    np.testing.assert_array_equal(got, right.astype(dtype), strict=True)


def test_arange_counts_to_the_ends_of_a_small_dtype():
    assert xp.arange(255, -1, -5, dtype=xp.uint8).tolist() == list(range(255, -1, -5))
    assert xp.arange(250, 0, -5, dtype=xp.uint8).tolist() == list(range(250, 0, -5))
    assert xp.arange(-128, 127, 200, dtype=xp.int8).tolist() == [-128, 72]
    with pytest.raises(OverflowError):
        xp.arange(129, dtype=xp.int8)
