"""array-api-extra's functions, as installed, on our native and wrapped namespaces."""

import re

import array_api_extra as xpx
import numpy as np
import pytest

from arrayshim import array_namespace, move_to, portable, to_numpy, unwrap, wrapped
from tests.harness.processes import run_python

INPUTS = {
    "x": np.array([[1.5, -2, 0], [4, 3, 0.25]], "float32"),
    "n": np.array([[1, np.nan, 3], [np.inf, 5, 2]], "float32"),
    "z": np.array([1 + 1j, -2j], "complex64"),
    "i": np.array([3, 1, 1, 0], "int32"),
    "j": np.array([1, 2], "int32"),
}
CALLS = """
    angle(z); apply_where(x > 0, x, abs, fill_value=0.0); argpartition(x, 1)[:, 1]
    at(x, (0, 1)).set(7.0, copy=True); at(x, x < 0).add(1.0, copy=True); atleast_nd(x, ndim=3)
    cov(x); create_diagonal(x, offset=1); deg2rad(x); diag_indices(2)[0]; isclose(x, n); isin(i, j)
    kron(x, x); lazy_apply(xp.abs, x); nan_to_num(n); nanmax(n, axis=1); nanmean(n, axis=0)
    nanmin(n); nansum(n, axis=1); nunique(i); one_hot(i, 4, dtype=xp.float32); pad(x, 1)
    partition(x, 1)[:, 1]; rad2deg(x); searchsorted(xp.sort(x), x); setdiff1d(i, j); sinc(x)
    tril_indices(3)[1]; triu_indices(3)[1]; union1d(i, j); unravel_index(i, (2, 2))[0]
""".strip()
CALLS = [call.strip() for line in CALLS.splitlines() for call in line.split(";")]


# array-api-extra works round Dask's unknown sizes only in a namespace that it knows by name.
NEED_DASK_BY_NAME = ("apply_where", "at(x, x < 0)", "isclose")


def evaluate(call, xp, *, pass_xp=True):
    arrays = {
        name: move_to(host.copy(), xp)
        for name, host in INPUTS.items()
        if hasattr(xp, host.dtype.name)
    }
    head, _, tail = call.rpartition(")")
    text = f"xpx.{head}, xp=xp){tail}" if pass_xp else f"xpx.{call}"
    return eval(text, {"xpx": xpx, "xp": xp, **arrays})


def test_every_function_is_called():
    left_out = {"__version__", "testing", "default_dtype", "broadcast_shapes", "expand_dims"}
    assert {call.partition("(")[0] for call in CALLS} == set(xpx.__all__) - left_out


@pytest.mark.parametrize("wrap", [False, True], ids=["native", "wrapped"])
def test_functions(backend, xp, wrap):
    if backend.library in ("tensorflow", "mlx") and not wrap:
        pytest.skip("array-api-extra uses the array's own attributes and indexing, so needs wrap")
    xp = wrapped(xp) if wrap else xp
    faults = {}
    for call in CALLS:
        if "(z)" in call and not hasattr(xp, "complex64"):
            continue
        if backend.library == "dask" and call.startswith("setdiff1d"):
            continue  # array-api-extra refuses arrays of unknown size here
        by_name = backend.library == "dask" and not wrap and call.startswith(NEED_DASK_BY_NAME)
        expected = evaluate(call, np)
        try:
            result = evaluate(call, xp, pass_xp=not by_name)
            assert array_namespace(result) is xp and backend.is_native(unwrap(result))
            np.testing.assert_allclose(to_numpy(result), expected, rtol=1e-5, atol=1e-6)
        except Exception as error:
            faults[call] = f"{type(error).__name__}: {error}"
    assert faults == {}


UNDER_JIT = """
    isclose(x, n); apply_where(x > 0, x, abs, fill_value=0.0); nunique(i); lazy_apply(xp.abs, x)
    at(x, x < 1).set(7.0, copy=True); at(x, x < 1).add(1.0, copy=True)
    at(x, x > 1).divide(2.0, copy=True); at(x, x > 1).min(2.0, copy=True)
""".strip()


@pytest.mark.library("jax")
@pytest.mark.parametrize("call", re.split(r"\s*[;\n]\s*", UNDER_JIT))
def test_wrapped_arrays_under_jit(backend, call):
    import jax

    @jax.jit
    @portable
    def run(arrays):
        return eval(f"xpx.{call}", {"xpx": xpx, "xp": array_namespace(arrays["x"]), **arrays})

    result = run({name: backend.array(host) for name, host in INPUTS.items()})
    np.testing.assert_allclose(result, evaluate(call, np))


def test_a_vendored_copy_keeps_its_fast_paths(tmp_path):
    package = tmp_path / "mylib"
    package.mkdir()
    (package / "array_api_extra").symlink_to(xpx.__path__[0])
    (package / "_array_api_compat_vendor.py").write_text("from arrayshim import *")
    run_python(f"""
        import sys
        from unittest import mock
        sys.path.insert(0, {str(tmp_path)!r})
        import array_api_extra as installed, arrayshim.numpy as xp
        from mylib import array_api_extra as vendored

        for xpx, calls in (installed, 0), (vendored, 1):
            with mock.patch.object(xp, "nan_to_num") as fast_path:
                xpx.nan_to_num(xp.ones(2), xp=xp)
            assert fast_path.call_count == calls, xpx
    """)
