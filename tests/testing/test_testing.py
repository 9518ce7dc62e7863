"""`assert_close`, `assert_equal`, `check_portable` and Hypothesis's strategies."""

import inspect
import warnings

import array_api_strict as strict
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.array_api import make_strategies_namespace

from arrayshim import array_namespace, device, move_to, narrow, to_numpy, wrap, wrapped
from arrayshim.testing import assert_close, assert_equal, check_portable
from tests.harness.backends.torch import require_dynamo
from tests.harness.processes import run_python

nan, inf = np.nan, np.inf
X = np.array([1.0, -2.0, 4.0, 3.0])


@pytest.mark.parametrize("check", [assert_close, assert_equal])
def test_each_property_is_checked(backend, check):
    def array(values, dtype="float32"):
        return backend.array(np.array(values, dtype))

    x = array([1, nan, inf])
    check(x, array([1, nan, inf]))
    check(wrap(x), wrap(x))
    check(x, [1, nan, inf])
    check(x, strict.asarray([1, nan, inf]), check_namespace=False, check_dtype=False)
    for actual, expected, message in [
        (x, strict.asarray([1, nan, inf], dtype=strict.float32), "Namespaces differ"),
        (wrap(x), x, "Namespaces differ"),
        (array([1]), array([1], "int32"), "Dtypes differ: got float32, expected int32"),
        (array([1]), array(1), r"Shapes differ: got \(1,\), expected \(\)"),
        (array([1, 1]), 1, "Shapes differ"),
        (x, array([2, nan, inf]), r"1 of 3 elements.*\n  at \[0\]: got 1.0, expected 2.0"),
        (x, array([1, 0, -inf]), "2 of 3 elements"),
        (x, [1, nan, 1e300], "1 of 3 elements"),
        (1.0, array(1), "Not an array: got float"),
    ]:
        with pytest.raises(AssertionError, match=message):
            check(actual, expected)


def test_devices_are_checked():
    here, there = strict.ones(2), strict.ones(2, device=strict.Device("device1"))
    with pytest.raises(AssertionError, match=r"Devices differ.*device1"):
        assert_equal(there, here)
    with pytest.raises(AssertionError, match="Devices differ"):
        assert_equal(wrap(there), here, check_namespace=False)
    assert_equal(there, here, check_device=False)


@pytest.mark.parametrize(
    ("dtype", "near", "far"),
    [
        ("bfloat16", 1e-2, 5e-2),
        ("float16", 1e-3, 5e-3),
        ("float32", 5e-6, 5e-5),
        ("complex64", 5e-6, 5e-5),
        ("float64", 5e-11, 5e-10),
        ("complex128", 5e-11, 5e-10),
    ],
)
def test_tolerance_follows_the_dtype(dtype, near, far):
    dtype = getattr(array_namespace(X), dtype)
    one, close, distant = [np.array([(1 + error) / 1024], dtype) for error in (0, near, far)]
    assert_close(close, one)
    assert_close(distant, one, rtol=2 * far)
    assert_close(distant, one, atol=far)
    for check, actual in [(assert_close, distant), (assert_equal, close)]:
        with pytest.raises(AssertionError, match="Values differ"):
            check(actual, one)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (np.array([2**62]), np.array([2**62 + 1])),
        (np.array([1, 2**63], "uint64"), [1, 2**63 + 1]),
        (np.array([1, 2**62 + 1]), [1.0, 2**62]),
        (np.array([1, 2**62]), [1.0, 2**62 + 1]),
        (np.array([2**53 + 1]), [2.0**53]),
        (np.array([10**12 + 1]), [1e12]),
        (np.array([1]), [1.5]),
        (np.array([True]), [False]),
        (np.array([1.0]), [1 + 1j]),
        (np.array([1e-30]), [2e-30]),
        (np.array([1.7e308]), [-1.7e308]),
        (np.array([0j]), [complex(1.7e308, 1.7e308)]),
        (np.ma.array([1, 2], mask=[0, 1]), np.array([1, 2])),
    ],
)
def test_small_differences_are_not_lost(actual, expected):
    with pytest.raises(AssertionError, match="differ"):
        assert_close(actual, expected)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128", "uint64"])
def test_large_integers_are_not_compared_as_floats(dtype):
    integers, rounded = np.array([2**62, 2**62 + 1]), np.full(2, 2**62, dtype)
    for check, actual, expected in [
        (assert_equal, integers, rounded),
        (assert_equal, rounded, integers),
        (assert_close, integers, rounded),
    ]:
        check(actual[:1], expected[:1], check_dtype=False)
        with pytest.raises(AssertionError, match="1 of 2 elements"):
            check(actual, expected, check_dtype=False)
    assert_close(integers, rounded, atol=1, check_dtype=False)
    assert_close(np.array([3]), [3.0000000000000004])


MISDECLARED = {
    "dtype": lambda x: x.map_blocks(np.float64, dtype="float32"),
    "dtype of a later chunk": lambda x: x.map_blocks(
        lambda block: np.float64(block) if block[0] > 1 else block, dtype="float32"
    ),
    "chunks": lambda x: x.map_blocks(np.positive, chunks=((1, 3),)),
}


@pytest.mark.library("dask")
@pytest.mark.parametrize("fault", MISDECLARED)
def test_a_lazy_array_has_to_be_what_it_declares(backend, xp, fault):
    right = xp.asarray(X, dtype=xp.float32).rechunk(2)
    wrong = MISDECLARED[fault](right)
    for pair in [(wrong, right), (right, wrong), (wrap(wrong), wrap(right)), (wrong, X.tolist())]:
        with pytest.raises(AssertionError, match=r"differ: declared"):
            assert_equal(*pair)

    def function(x):
        return x if isinstance(x, np.ndarray) else MISDECLARED[fault](x)

    with pytest.raises(AssertionError, match=r"differ: declared"):
        check_portable(function, np.float32(X), backends="dask")


@pytest.mark.library("dask")
def test_a_dask_array_that_only_computes_the_right_dtype_is_refused(backend, xp):
    right = xp.asarray(X)
    with pytest.raises(AssertionError, match="declared float32, computed float64"):
        assert_close(right.map_blocks(np.positive, dtype="float32"), right)
    assert_equal(right[right > 0], [1, 4, 3])
    assert_equal(xp.sum(right), 6)


def test_integer_tolerances_do_not_wrap():
    assert_close(np.array([0], "uint8"), np.array([1], "uint8"), atol=1)
    with pytest.raises(AssertionError):
        assert_close(np.array([-128], "int8"), np.array([127], "int8"), atol=1)


def portable(x, options, *, power=2):
    xp = array_namespace(x)
    weights = xp.arange(x.shape[0], dtype=x.dtype, device=device(x))
    centred = x - xp.mean(x)
    return {"spread": xp.sum(weights * centred**power), "rest": (x * options["by"], None, x.ndim)}


def hidden_numpy(x):
    xp = array_namespace(x)
    host = np.asarray(x)  # fault
    return xp.asarray(host * 2, device=device(x))


def branch_on_a_value(x):
    xp = array_namespace(x)
    if xp.any(x < 0):  # fault
        return -x
    return x


def write_in_place(x):
    doubled = x * 2
    x += 1  # fault
    return doubled


def non_standard_name(x):
    xp = array_namespace(x)
    middle = xp.median(x)  # fault
    return x - middle


def forgotten_device(x):
    xp = array_namespace(x)
    return x + xp.ones(x.shape, dtype=x.dtype)  # fault


def default_dtype(x):
    xp = array_namespace(x)
    steps = xp.linspace(0, 1, 3, device=device(x))  # fault
    return steps * 2


def swallowed_compute(x):
    try:
        scale = float(x[0])  # fault
    except RuntimeError:
        scale = 1.0
    return x * scale


def failures(function, *args, **options):
    """The failed rows of the table, by backend and mode."""
    try:
        check_portable(function, *args, **options)
    except AssertionError as error:
        rows = [line.split(maxsplit=3) for line in str(error).splitlines() if " FAILED " in line]
        return {f"{backend} {mode}": place for backend, mode, _, place in rows}
    return {}


@pytest.mark.parametrize("wrap", [False, True])
def test_a_portable_function_passes(backend, wrap, capsys):
    if backend.library == "torch":
        require_dynamo()
    check_portable(portable, X, {"by": X[::-1]}, backends=[backend.library], wrap=wrap)
    title, *rows = capsys.readouterr().out.splitlines()
    compiles = backend.library in ("torch", "jax", "tensorflow", "mlx")
    modes = ["lazy"] if backend.library == "dask" else ["eager", "compiled"][: 1 + compiles]
    assert title == f"check_portable(portable): 0 of {len(modes)} runs failed"
    assert [row.split() for row in rows] == [[backend.library, mode, "ok"] for mode in modes]


CANNOT_READ_VALUES = ["jax compiled", "tensorflow compiled", "mlx compiled", "dask lazy"]
PLANTED = {
    hidden_numpy: ["array_api_strict eager", *CANNOT_READ_VALUES],
    branch_on_a_value: ["torch compiled", *CANNOT_READ_VALUES],
    non_standard_name: ["array_api_strict eager", "torch eager", "torch compiled"],
    forgotten_device: ["array_api_strict eager"],
    default_dtype: ["torch eager", "torch compiled"],
    swallowed_compute: ["dask lazy"],
}


@pytest.mark.parametrize(
    ("function", "name"),
    [(f, name) for f, runs in PLANTED.items() for name in sorted({r.split()[0] for r in runs})],
)
def test_a_planted_fault_is_found_at_its_line(function, name):
    pytest.importorskip(name)
    if name == "torch":
        require_dynamo()
    source, start = inspect.getsourcelines(function)
    ((number, line),) = [(n, s.strip()) for n, s in enumerate(source, start) if "# fault" in s]
    x = X.copy()
    found = failures(function, x, backends=name)
    assert list(found) == [run for run in PLANTED[function] if run.split()[0] == name]
    assert all(place.endswith(f"test_testing.py:{number}: {line}") for place in found.values())
    assert x.tolist() == X.tolist()


def test_what_a_function_does_to_its_argument_is_compared():
    pytest.importorskip("jax")
    x = X.copy()
    check_portable(write_in_place, x, backends=["numpy", "torch"], modes=["eager"])
    with pytest.raises(AssertionError, match="Input array 1 is not left as on NumPy"):
        check_portable(write_in_place, x, backends="jax", modes=["eager"], wrap=False)
    assert x.tolist() == X.tolist()


def test_a_numpy_result_is_a_fault():
    pytest.importorskip("torch")
    with pytest.raises(AssertionError, match=r"Got numpy\.ndarray.*expected an array of PyTorch"):
        check_portable(lambda x: np.asarray(x), X, backends="torch", modes=["eager"])


def test_options_relax_the_check():
    pytest.importorskip("torch")
    assert not failures(branch_on_a_value, X, backends="torch", modes=["eager"])
    assert not failures(default_dtype, X, backends="torch", check_dtype=False)
    assert not failures(non_standard_name, X, backends="torch", atol=1.5)


def test_many_checks_do_not_exhaust_torch_compile():
    pytest.importorskip("torch")
    require_dynamo()
    for size in range(1, 11):
        check_portable(lambda x: x + 1, np.ones(size), backends="torch", modes=["compiled"])


@pytest.mark.library("mlx")
def test_a_dtype_that_a_backend_lacks_is_reported(backend, capsys):
    check_portable(lambda x: x, X * 1j, backends="mlx,array_api_strict")
    assert "skipped  mlx has no complex128" in capsys.readouterr().out


@pytest.mark.library("mlx")
@pytest.mark.parametrize("names", ["mlx", "numpy,mlx"])
def test_a_check_in_which_nothing_ran_fails(backend, names):
    with pytest.raises(AssertionError, match=r"nothing ran(.|\n)*mlx has no complex128"):
        check_portable(lambda x: x, X * 1j, backends=names)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check_portable(abs, X, backends="tourch"), "no backend 'tourch'"),
        (lambda: check_portable(abs, X, modes=["jit"]), "modes are eager"),
        (lambda: check_portable(abs, X, backends="numpy", modes=["lazy"]), "None of numpy"),
        (lambda: check_portable(abs, 1.0), "needs a NumPy array"),
        (lambda: check_portable(abs, strict.ones(2)), "takes NumPy arrays"),
        (lambda: check_portable(lambda x: object(), X), "returned object"),
        (lambda: assert_close(X, X, rtol=-1), "at least 0"),
        (lambda: assert_close(X, "1234"), "Expected an array"),
    ],
)
def test_misuse(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_pytest_and_other_backends_are_not_imported():
    run_python("""
        import sys, numpy
        from arrayshim.testing import assert_close, check_portable
        assert_close(numpy.ones(2), [1, 1])
        check_portable(abs, numpy.ones(2), backends="numpy")
        assert not {"pytest", "torch", "jax", "dask"} & set(sys.modules)
    """)


@pytest.mark.parametrize(
    "layer",
    [lambda xp: xp, wrapped, narrow, lambda xp: wrapped(narrow(xp))],
    ids=["native", "wrapped", "narrow", "wrapped-narrow"],
)
def test_hypothesis_strategies(xp, layer):
    xp = layer(xp)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        if not hasattr(xp.zeros(1), "__array_namespace__"):
            warnings.filterwarnings("ignore", "Could not determine whether module")
        xps = make_strategies_namespace(xp)
    assert xps.api_version >= "2022.12"

    @settings(max_examples=15, phases=[Phase.generate])
    @given(st.data())
    def check(data):
        # Hypothesis insists on complex dtypes in `scalar_dtypes`.
        dtype = data.draw(xps.scalar_dtypes() if hasattr(xp, "complex64") else xps.real_dtypes())
        shape = data.draw(xps.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3))
        x = data.draw(xps.arrays(dtype, shape))
        assert x.dtype == xp.result_type(dtype) and to_numpy(x).shape == shape
        assert_equal(move_to(to_numpy(x), xp), x, check_device=False)

    check()
