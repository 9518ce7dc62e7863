"""`to_numpy` and `move_to`, and conversion by a wrapped namespace."""

import functools

import array_api_strict as strict
import ml_dtypes
import numpy as np
import pytest

import arrayshim.dask.array
import arrayshim.numpy
from arrayshim import Array, array_namespace, device, move_to, narrow, to_numpy, wrap, wrapped
from arrayshim._core.lattice import INTEGER_RANGE, NAMES, NARROWED
from arrayshim.transforms import stop_gradient
from tests.harness.backends import discover
from tests.harness.derivatives import differentiating, slope
from tests.harness.held_data import FORMS
from tests.harness.processes import run_python

MUTABLE = ("numpy", "torch", "cupy")


@pytest.fixture(
    params=[pytest.param(b, id=b.id, marks=[pytest.mark.gpu] * b.gpu) for b in discover().values()]
)
def target(request):
    if reason := request.param.unavailable():
        pytest.skip(reason)
    with request.param.settings():
        yield request.param


def extremes(name):
    """Values that any detour through another dtype would change."""
    if name == "bool":
        return np.array([[True, False]])
    if name in INTEGER_RANGE:
        return np.array([INTEGER_RANGE[name]], name)
    limits = ml_dtypes.finfo(name)
    parts = [[limits.max, limits.smallest_subnormal, 1 + limits.eps], [np.nan, -np.inf, -0.0]]
    real = np.array(parts, limits.dtype)
    return np.stack([real, real[::-1]], -1).view(name)[..., 0] if "complex" in name else real


def held(backend):
    return [name for name in NAMES if name in backend.xp.__all__]


def assert_identical(actual, expected):
    assert type(actual) is np.ndarray
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def aligned(values):
    """Libraries share only memory that is aligned to their liking."""
    spare = np.zeros(values.nbytes + 16384, np.uint8)
    host = spare[-spare.ctypes.data % 16384 :][: values.nbytes].view(values.dtype)
    host[...] = values
    return host


def test_every_dtype_between_every_pair(backend, target):
    for name in held(backend):
        values = extremes(name)
        x = move_to(values, backend.xp)
        assert backend.is_native(x)
        if name not in held(target):
            with pytest.raises(TypeError, match=f"cannot hold {name}.*narrow"):
                move_to(x, target.xp)
            continue
        moved = move_to(x, target.xp)
        assert target.is_native(moved) and moved.dtype == getattr(target.xp, name)
        assert_identical(to_numpy(moved), values)
        if name in target.dtypes:
            assert_identical(np.asarray(target.to_numpy(moved)), values)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3)])
def test_shapes_without_axes_or_elements(backend, target, shape):
    values = np.full(shape, 3, "float32")
    assert_identical(to_numpy(move_to(backend.array(values), target.xp)), values)


def test_wrapped_and_narrowed(backend, target):
    values = np.array([1, -(2**31)], "int64")
    x = wrap(backend.array(values))
    assert_identical(to_numpy(x), values)
    assert target.is_native(move_to(x, target.xp))
    assert target.is_native(move_to(x, narrow(target.xp)))
    assert_identical(to_numpy(move_to(x, narrow(target.xp))), values.astype("int32"))
    for xp, dtype in [(wrapped(target.xp), "int64"), (wrapped(narrow(target.xp)), "int32")]:
        moved = move_to(x, xp)
        assert type(moved) is Array and array_namespace(moved) is xp
        assert_identical(to_numpy(moved), values.astype(dtype))


def test_narrowing_wraps_no_integer(xp):
    with pytest.raises(OverflowError, match="int32"):
        move_to(np.array([2**40 + 5]), narrow(xp))
    for wide, name in NARROWED.items():
        if hasattr(xp, name):
            assert_identical(to_numpy(move_to(np.ones(2, wide), narrow(xp))), np.ones(2, name))


@pytest.mark.parametrize("function", ["asarray", "from_dlpack"])
def test_a_wrapped_namespace_converts_other_arrays(backend, target, function):
    if target.in_gap(function, "float32") or (backend.gpu and not target.gpu):
        pytest.skip("a declared gap, or a transfer that has to be asked for")
    values = np.array([[1.5, -2, 3]], "float32")
    native = backend.array(values)
    exports = function == "asarray" or hasattr(native, "__dlpack__")
    for x in [native, wrap(native)] if exports else [wrap(native)]:
        result = getattr(wrapped(target.xp), function)(x)
        assert array_namespace(result) is wrapped(target.xp)
        assert_identical(to_numpy(result), values)


def test_a_foreign_library(backend):
    values = np.array([1.5, -2], "float32")
    other = strict.Device("device1")
    for xp in (strict, wrapped(strict), narrow(strict)):
        x = move_to(backend.array(values), xp, device=other)
        assert x.device == other
        assert_identical(to_numpy(move_to(x, backend.xp)), values)
        x[0] = 0  # not read-only, wherever it came from
    with pytest.raises(TypeError, match=r"cannot hold float64.*narrow"):
        move_to(np.ones(2), strict, device=strict.Device("no_float64"))


def test_the_same_library_is_left_alone(backend, xp):
    x = backend.array(np.ones(2, "float32"))
    assert move_to(x, xp) is x
    assert move_to(held := wrap(x), wrapped(xp)) is held
    assert device(move_to(np.ones(2, "float32"), xp, device=device(x))) == device(x)


def test_awkward_numpy_arrays(xp):
    values = np.arange(12, dtype="float32").reshape(3, 4)
    record = np.zeros(3, [("pad", "u1"), ("x", "f4")])
    record["x"] = 1, 2, 3
    for host in (
        *(values[::-1, ::-2], values.T, np.broadcast_to(values[0], (2, 4)), record["x"]),
        *(values.astype(">f4"), values[1, 1], values.astype(np.ulonglong)),
    ):
        np.testing.assert_array_equal(to_numpy(move_to(host, xp)), np.asarray(host))


def test_no_promise_about_memory_is_broken(backend, target):
    """A write on one side reaches the other only if both libraries allow writes."""
    if backend.library == target.library:
        return
    ones = np.ones(4096, "float32")
    both_mutable = backend.library in MUTABLE and target.library in MUTABLE
    shares = both_mutable and backend.gpu == target.gpu
    for write_to_source in (True, False):
        x = aligned(ones) if backend.library == "numpy" else backend.array(ones)
        y = move_to(x, target.xp)
        written, other = (x, y) if write_to_source else (y, x)
        if arrayshim.is_writeable_array(written):
            written[0] = 5
            assert to_numpy(other)[0] == (5 if shares else 1)


def test_a_write_to_the_numpy_array_cannot_change_an_immutable_one(backend):
    x = backend.array(np.ones(4096, "float32"))
    host = to_numpy(x)
    if host.flags.writeable:
        host[0] = 5
    assert backend.to_numpy(x)[0] == (5 if backend.id in ("numpy", "torch") else 1)


def test_read_only_memory_is_never_written(xp):
    host = aligned(np.ones(4096, "float32"))
    host.flags.writeable = False
    x = move_to(host, xp)
    if arrayshim.is_writeable_array(x):
        x[0] = 5
    assert host[0] == 1


@differentiating
def test_a_move_that_would_cut_a_gradient_raises(backend, xp):
    def square(move, x):
        return x * move_to(move(x), xp)

    other = arrayshim.dask.array if backend.library == "numpy" else arrayshim.numpy
    for move in (lambda y: move_to(y, other), other.asarray):
        with pytest.raises(arrayshim.GradientWarning, match="stop_gradient"):
            slope(backend, functools.partial(square, move), 3)
    assert slope(backend, lambda x: square(lambda y: move_to(y, narrow(xp)), x), 3) == 6
    move_to(backend.array(np.ones(2, "float32")), np)
    if backend.library != "jax":  # whose tests take gradients under jit, where there are no values
        assert slope(backend, functools.partial(square, to_numpy), 3) == 3
        stopped = functools.partial(square, lambda y: move_to(stop_gradient(y), np))
        assert slope(backend, stopped, 3) == 3


@pytest.mark.parametrize("form", FORMS)
def test_long_arrays_as_users_hold_them(backend, xp, form):
    """Vectorised kernels read a boolean's byte as it is."""
    flags, numbers = np.arange(4096) % 3 > 0, np.arange(4096)
    for layer in (xp, narrow(xp)):
        x = move_to(form(flags), layer)
        found = [xp.count_nonzero(x), xp.sum(xp.astype(x, xp.int32))]
        found += [xp.count_nonzero(xp.logical_not(xp.logical_xor(x, backend.array(flags))))]
        assert [int(to_numpy(n)) for n in found] == [2730, 2730, 4096]
    for dtype in ("int64", "float64"):
        x = move_to(form(numbers.astype(dtype)), narrow(xp))
        np.testing.assert_array_equal(to_numpy(x), numbers.astype(NARROWED[dtype]), strict=True)
    with pytest.raises(OverflowError):
        move_to(form(numbers << 32), narrow(xp))


def test_tensors_with_gradients_and_lazy_views(target):
    torch = pytest.importorskip("torch")
    leaf = torch.tensor([1 + 2j, 3 - 4j], requires_grad=True)
    values = np.array([1 + 2j, 3 - 4j], "complex64")
    cases = [(leaf.real, values.real), (leaf.detach().conj().imag, -values.imag)]
    if "complex64" in held(target):
        cases += [(leaf, values), (leaf.conj(), values.conj())]
    for tensor, expected in cases:
        with torch.no_grad():
            assert_identical(to_numpy(move_to(tensor, target.xp)), expected)
    to_numpy(leaf)[0] = 0
    assert leaf[0] == 1 + 2j
    assert move_to(leaf, narrow(arrayshim.array_namespace(leaf))).requires_grad


def test_jax_in_32_bits_refuses_64():
    jax = pytest.importorskip("jax")
    with jax.enable_x64(False):
        for name in NARROWED:
            with pytest.raises(TypeError, match=f"JAX cannot hold {name}.*narrow"):
                move_to(np.ones(2, name), jax.numpy)
        assert move_to(np.ones(2), narrow(jax.numpy)).dtype == np.float32


def test_bad_input(backend, xp):
    for function in (to_numpy, lambda x: move_to(x, xp)):
        for value in (1.5, [np.ones(2)], None):
            with pytest.raises(TypeError, match="needs an array"):
                function(value)
    with pytest.raises(TypeError, match="Expected an array namespace"):
        move_to(np.ones(2), backend.library)
    if backend.library != "numpy":
        with pytest.raises(TypeError, match="masked"):
            move_to(np.ma.array([1, 2], mask=[0, 1]), xp)
        with pytest.raises(TypeError, match="cannot hold datetime64"):
            move_to(np.zeros(2, "datetime64[s]"), xp)


def test_a_dask_mask_is_not_dropped():
    da = pytest.importorskip("dask.array")
    with pytest.raises(TypeError, match="masked"):
        to_numpy(da.ma.masked_greater(da.arange(3), 1))


def test_importing_arrayshim_imports_no_numpy():
    run_python("import sys; from arrayshim import move_to; assert 'numpy' not in sys.modules")
