"""Byte-swapped, read-only and subclassed data, odd booleans, and JAX without its 64-bit dtypes."""

import functools
import warnings

import numpy as np
import pytest

from tests.harness.checks import arguments, compare, describe, outputs, reference, supports
from tests.harness.held_data import FORMS, byte_swapped, entry_verdicts, plain, true_as_255
from tests.harness.samples import BY_PATH, CALLS, accepted, case, each, inputs_for
from tests.harness.verdicts import assert_all_hold, evaluate, read_all, value_verdict


def held_verdict(backend, one, form):
    def hold(values):
        if backend.library == "dask":
            import dask.array as da

            return da.from_array(form(values), chunks=2)
        return backend.xp.asarray(form(values)) if backend.library != "numpy" else form(values)

    def read(x):
        return plain(x.compute() if backend.library == "dask" else backend.to_numpy(x))

    try:
        result = one.call.run(backend.xp, *arguments(backend, one, hold))
        if one.call.function.result == "metadata":
            right = one.call.run(backend.xp, *arguments(backend, one))
            result, right = (x.max if hasattr(x, "bits") else x for x in (result, right))
            return None if result == right else f"{one} gave {result}, not {right}"
        return compare(one, list(map(read, outputs(result))), reference(one))
    except Exception as error:
        return f"{one} {describe(error)}"


def cases_in(backend, dtypes):
    cases = [
        case(call.text, **inputs_for(dtype))
        for path, function in BY_PATH.items()
        if path != "from_dlpack"  # DLPack has no byte order
        for call in CALLS[path]
        for dtype in accepted(function, dtypes)
    ]
    has_array = [c for c in cases if any(isinstance(x, np.ndarray) for x in c.inputs.values())]
    lacks_complex = "complex64" not in backend.dtypes
    held = [one for one in has_array if not (lacks_complex and "xp.complex" in one.call.text)]
    return [one for one in held if supports(backend, one)]


@pytest.mark.library("dask", "numpy")
@pytest.mark.parametrize("form", [form for form in FORMS if form is not true_as_255])
def test_every_function_on_numpy_data(backend, form, long):
    if backend.slow:
        cases = cases_in(backend, ["float32", "int16", "complex128"])
        cases = cases[:: (1 if long else 12) * (1 if form is byte_swapped else 5)]
    else:
        cases = cases_in(backend, backend.dtypes)[:: 1 if long else 5]
    assert_all_hold(held_verdict(backend, one, form) for one in cases)


def test_every_function_on_true_stored_as_255(backend, long):
    cases = cases_in(backend, ["bool"])[:: 1 if long or not backend.slow else 8]
    assert_all_hold(held_verdict(backend, one, true_as_255) for one in cases)


@pytest.mark.library("dask", "numpy")
def test_byte_swapped_half_precision_is_widened_like_any_other(backend, xp):
    values = np.tile(np.float16([45, 35]), 20_000)
    swapped = xp.asarray(byte_swapped(values))
    expected = {"var": 25, "std": 5, "mean": 40, "linalg.vector_norm": 8062.3}

    def verdict(name):
        def compute():
            return np.asarray(evaluate(f"xp.{name}(x)", xp=xp, x=swapped))

        return value_verdict(backend, name, compute, expected[name], rtol=1e-3)

    assert_all_hold(map(verdict, expected))


@pytest.mark.parametrize("name", ["asarray", "from_dlpack"])
def test_bringing_numpy_data_in(backend, xp, name, long):
    dtypes = backend.dtypes if long else ["bool", "float32"]
    refusals = (BufferError, TypeError, ValueError, NotImplementedError) * (name == "from_dlpack")
    assert_all_hold(entry_verdicts(backend, name, getattr(xp, name), dtypes, may_refuse=refusals))


@pytest.fixture
def x32(backend):
    import jax

    with jax.enable_x64(False), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Explicitly requested dtype")
        yield backend


@pytest.mark.library("jax")
@pytest.mark.parametrize(
    "big", [2**32 + 1, *(pytest.param(n, marks=pytest.mark.long) for n in (-(2**31) - 1, 2**31))]
)
def test_without_x64_no_large_integer_wraps(x32, xp, big):
    holders = ["big", "[big]", "[[1], [big]]", "np.int64(big)", "[np.int64(big)]", "host"]
    holders += ["range(big, big + 2)", "[host, host]", "(True, big)"]
    texts = [
        *[f"asarray({x}{dtype})" for x in holders for dtype in ("", ", dtype=xp.int64")],
        *each("full", "2, big", "2, big, dtype=xp.int64", "2, np.int64(big)"),
        *each("full_like", "x, big", "x, big, dtype=xp.int64"),
        *each("arange", "big, big + 2", "big, big + 2, dtype=xp.int64", "0, 2 * big, big"),
        *each("add maximum minimum less equal floor_divide remainder isin", "x, big"),
        *["from_dlpack(host)", "where(x > 0, big, x)", "searchsorted(x, big)"],
        "clip(x, -abs(big), abs(big))",
        *["asarray(np.uint64([abs(big)]))", "asarray(abs(big), dtype=xp.uint64)"],
    ]
    x, host = np.asarray([1, 5]), np.asarray([big])
    assert_all_hold(
        value_verdict(
            x32,
            f"{text} for {big}",
            functools.partial(evaluate, f"xp.{text}", xp=xp, x=x32.array(x), host=host, big=big),
            evaluate(f"xp.{text}", xp=np, x=x, host=host, big=big),
            or_raises=(OverflowError, TypeError, ValueError),
        )
        for text in texts
    )


@pytest.mark.library("jax")
def test_without_x64_uint32_is_not_read_as_negative(x32, xp, long):
    unsigned, signed = np.uint32([5, 2**31, 2**32 - 1]), np.int32([-1, 0, 7])
    binary = "equal not_equal greater greater_equal less less_equal maximum minimum isin"
    texts = [
        *each(f"{binary} searchsorted divide hypot atan2 copysign logaddexp", "u, s", "s, u"),
        *each("floor_divide remainder", "u, s + 2", "s, u"),
        *["bitwise_right_shift(u, s + 2)", "concat([u, s])", "stack([u, s])", "clip(u, min=s)"],
        "where(s > 0, u, s)",
    ]

    def verdict(text, dtype):
        right = evaluate(f"xp.{text}", xp=np, u=unsigned, s=signed.astype(dtype))
        given = {"u": x32.array(unsigned), "s": x32.array(signed.astype(dtype))}
        try:
            (got,) = read_all(x32, evaluate(f"xp.{text}", xp=xp, **given))
        except (OverflowError, TypeError, ValueError):
            return None
        is_right = np.allclose(got, right, 1e-5 * (right.dtype.kind == "f"), 0)
        return None if is_right else f"{text} [uint32, {dtype}] gave {got}, not {right}"

    dtypes = ["int32", "int8"] if long else ["int32"]
    assert_all_hold(verdict(text, dtype) for text in texts[:: 1 if long else 4] for dtype in dtypes)
