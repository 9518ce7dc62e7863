import itertools
import pickle

import numpy as np
import pytest

from arrayshim import AutoCastVariable, array_namespace, narrow, unwrap, wrap, wrapped
from arrayshim._core.lattice import NAMES, NARROWED, STANDARD
from arrayshim._functions import FUNCTIONS
from tests.harness import checks
from tests.harness.processes import run_python
from tests.harness.samples import CALLS, accepted, case, inputs_for
from tests.harness.wrapping import assert_holds, make

WIDE = ("int64", "uint64", "float64", "complex128")


def name_of(xp, x):
    return xp.__backend__.dtypes.name_of(x)


def ones(backend, dtype):
    return backend.array(np.ones(2, dtype))


def test_it_is_cached_and_leaves_the_plain_namespace_alone(backend, xp):
    nx = narrow(xp)
    assert nx is narrow(xp) is narrow(nx) is pickle.loads(pickle.dumps(nx))
    assert narrow(wrapped(xp)) is wrapped(nx) is not wrapped(xp)
    assert xp.add(ones(backend, "int64"), 1).dtype == xp.int64
    assert not hasattr(nx, "einsum")


def test_threads_get_one_namespace():
    code = """
        import concurrent.futures, sys, numpy, arrayshim, arrayshim.numpy
        sys.setswitchinterval(1e-6)
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            built = pool.map(lambda xp: arrayshim.wrapped(arrayshim.narrow(xp)), [numpy] * 8)
        print(len(set(built)))
    """
    assert run_python(code).strip() == "1"


def test_inspection(xp):
    nx = narrow(xp)
    info = nx.__array_namespace_info__()
    assert set(info.dtypes()) == set(xp.__array_namespace_info__().dtypes()) - set(WIDE)
    defaults = info.default_dtypes()
    assert defaults["real floating"] == xp.float32
    assert defaults["integral"] == defaults["indexing"] == xp.int32
    assert nx.finfo(nx.float64).bits == nx.iinfo(nx.uint64).bits == 32
    assert nx.can_cast(nx.int64, nx.int32) and not nx.can_cast(nx.int64, nx.int16)


def test_defaults_and_requests(backend, xp):
    nx = narrow(xp)
    for dtype, arrays in {
        "int32": [nx.asarray([1, True]), nx.arange(3), nx.full(2, 1), nx.ones(1, dtype=nx.int64)],
        "float32": [
            *(nx.asarray([]), nx.asarray(1.5), nx.arange(3, step=0.5), nx.eye(2), nx.zeros(1)),
            *(nx.linspace(0, 1, 3), nx.full_like(ones(backend, "float64"), fill_value=2)),
            *(nx.asarray(np.ones(2)), nx.from_dlpack(np.ones(2)), nx.asarray([np.float64(1), 2])),
            nx.astype(ones(backend, "int8"), nx.float64),
        ],
        "uint32": [nx.asarray([1], dtype=nx.uint64), nx.sum(ones(backend, "uint8"))],
        "bool": [nx.asarray([True])],
    }.items():
        assert [name_of(xp, x) for x in arrays] == [dtype] * len(arrays)
    with pytest.raises(ValueError, match="copy"):
        nx.asarray(ones(backend, "float64"), copy=False)


@pytest.mark.parametrize("path", [f.path for f in FUNCTIONS if f.result != "metadata"])
@pytest.mark.sampled
def test_every_function_matches_numpy_on_narrowed_input(backend, xp, path):
    """The values and dtypes are those of a call that was 32-bit to begin with."""
    call = CALLS[path][0]
    names = [n for n in accepted(call.function, backend.dtypes) if n in WIDE][-1:] or ["bool"]
    if names[0] not in accepted(call.function, backend.dtypes) or backend.in_gap(path, *names):
        pytest.skip("no such dtype here")
    small = case(call.text, **inputs_for(NARROWED.get(names[0], names[0])))

    def widened(value):
        is_typed = isinstance(value, np.ndarray | np.dtype)
        if not is_typed or str(getattr(value, "dtype", value)) != NARROWED.get(names[0]):
            return value
        return np.dtype(names[0]) if isinstance(value, np.dtype) else value.astype(names[0])

    wide = small._replace(inputs={name: widened(value) for name, value in small.inputs.items()})
    try:
        expected = checks.outputs(call.run(narrow(np), *small.inputs.values()))
    except OverflowError:  # a total of full-range integers
        assert call.function.result == "accumulated"
        return
    if any(x.dtype.name not in backend.dtypes for x in expected):
        pytest.skip("no such dtype here")
    got = checks.outputs(call.run(narrow(xp), *checks.arguments(backend, wide)))
    got = [backend.to_numpy(x) for x in got]
    assert not any(x.dtype.name in WIDE for x in got)
    assert checks.difference(call, got, [np.asarray(x) for x in expected]) is None


def test_promotion_is_the_same_on_every_backend(backend, xp):
    nx, reference = narrow(xp), narrow(np)
    for a, b in itertools.product(backend.dtypes, repeat=2):
        expected = reference.result_type(np.dtype(a), np.dtype(b)).name
        assert name_of(xp, nx.result_type(getattr(xp, a), getattr(xp, b))) == expected
        if a <= b:
            assert name_of(xp, nx.multiply(ones(backend, a), ones(backend, b))) == expected
    for function, a, b, expected in [
        (nx.add, "uint32", "int8", "int32"),
        (nx.hypot, "int8", "int64", "float32"),
        (nx.divide, "int8", "int8", "float32"),
        (nx.maximum, "bool", "bool", "bool"),
        (nx.pow, "bool", "bool", "int32"),
    ]:
        assert name_of(xp, function(ones(backend, a), ones(backend, b))) == expected
    assert name_of(xp, nx.sin(ones(backend, "int8"))) == "float32"
    assert name_of(xp, nx.add(ones(backend, "int8"), 0.5)) == "float32"


BINARY = [f.name for f in FUNCTIONS if f.chapter == "elementwise" and len(f.operands) == 2]


@pytest.mark.filterwarnings("ignore:Explicitly requested dtype")
@pytest.mark.parametrize("name", [name for name in BINARY if not name.startswith("logical")])
def test_all_pairs_agree_with_jax_in_32_bit_mode(name):
    jax = pytest.importorskip("jax")
    nx, differences = narrow(np), []
    function = next(f for f in FUNCTIONS if f.name == name)
    names = ["bool", *accepted(function, NAMES)] if name != "subtract" else NAMES[1:]
    if function.result == "floating":
        names = [n for n in NAMES if n in names or "int" in n]
    with jax.enable_x64(False), np.errstate(all="ignore"):
        for a, b in itertools.product(names, repeat=2):
            x1, x2 = np.ones(1, getattr(nx, a)), np.ones(1, getattr(nx, b))
            expected = jax.eval_shape(getattr(jax.numpy, name), x1, x2).dtype
            if (got := getattr(nx, name)(x1, x2).dtype) != expected:
                differences.append((a, b, got, expected))
    assert differences == []


def test_hypot_and_bitwise_functions_agree_with_keras(tmp_path):
    pytest.importorskip("jax")
    code = f"""
        import itertools, os
        os.environ.update(KERAS_BACKEND="jax", KERAS_HOME={str(tmp_path)!r})
        import jax, keras, numpy as np, arrayshim

        nx = arrayshim.narrow(np)
        integers = [name for name in {STANDARD} if "int" in name]
        for name, dtypes in [
            ("hypot", [*integers, "float16", "bfloat16", "float32", "float64"]),
            *[(f"bitwise_{{op}}", integers) for op in "and or xor left_shift right_shift".split()],
        ]:
            for a, b in itertools.product(dtypes, repeat=2):
                x1, x2 = np.ones(1, getattr(nx, a)), np.ones(1, getattr(nx, b))
                theirs = jax.eval_shape(getattr(keras.ops, name), x1, x2).dtype
                if theirs != getattr(nx, name)(x1, x2).dtype:
                    print(name, a, b, theirs)
        print("compared")
    """
    assert run_python(code).strip() == "compared"


def test_integers_that_do_not_fit(backend, xp):
    nx, big = narrow(xp), 2**40 + 5
    attempts = [
        lambda: nx.asarray([1, big]),
        lambda: nx.asarray(np.array([big])),
        lambda: nx.from_dlpack(np.array([-big])),
        lambda: nx.asarray(big, dtype=nx.int64),
        lambda: nx.full(1, big),
        lambda: nx.arange(2**31 - 1, 2**31 + 1),
        lambda: nx.add(ones(backend, "int64"), big),
    ]
    wide, top = backend.array(np.array([big])), backend.array(np.array([2**31 - 1, 1], "int32"))
    if xp.__backend__.has_values(wide):
        attempts += [
            lambda: nx.negative(wide),
            lambda: nx.concat([top, wide]),
            lambda: nx.astype(wide, nx.int64),
            lambda: nx.astype(backend.array(np.array([1e12], "float32")), nx.int64),
            lambda: nx.add(backend.array(np.array([2**31], "uint32")), ones(backend, "int8")),
            lambda: nx.sum(top),
        ]
    for attempt in attempts:
        with pytest.raises(OverflowError, match="int32"):
            attempt()
    assert backend.to_numpy(nx.astype(wide, nx.float32)).tolist() == [2**40]
    assert backend.to_numpy(nx.zeros_like(wide)).tolist() == [0]


def test_operators_narrow(backend, xp):
    x, wide = wrapped(narrow(xp)).asarray([1, 2]), make(backend, [0.5, 0.5], "float64")
    for result in (x + wide, wide + x, x + unwrap(wide), 0.5 + x):
        assert_holds(backend, result, [1.5, 2.5], "float32")
        assert array_namespace(result) is array_namespace(wide, x) is wrapped(narrow(xp))


def test_under_a_transform(backend, xp, transform):
    def function(a, b):
        nx = narrow(array_namespace(a))
        x = wrapped(nx).asarray(wrap(a))
        return [nx.hypot(a, b), nx.sum(b, axis=-1), nx.argmax(a, axis=-1), unwrap(x * wrap(b))]

    a, b = np.array([[3.0, 5.0]]), np.array([[4, 12]])
    results = backend.transforms[transform](function)(backend.array(a), backend.array(b))
    results = [backend.to_numpy(x) for x in results]
    assert [x.dtype.name for x in results] == ["float32", "int32", "int32", "float32"]
    if transform not in backend.shape_only_transforms:
        for result, expected in zip(results, [[[5, 13]], [16], [1], [[12, 60]]], strict=True):
            np.testing.assert_allclose(result, expected, rtol=2e-7)


@pytest.mark.library("torch")
def test_no_float64_is_computed(backend, xp):
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    seen = set()

    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **(kwargs or {}))
            seen.add(getattr(result, "dtype", None))
            return result

    nx, x = narrow(xp), ones(backend, "float64")
    with Spy():
        nx.sum(nx.exp(x) * nx.linspace(0, 1, 2) + nx.asarray([0.1, 0.2]))
    assert torch.float32 in seen and torch.float64 not in seen


def test_a_constant_from_outside_a_transform(backend, xp, transform):
    constant = backend.array(np.array([4, 12]))

    def function(a):
        v = AutoCastVariable(xp.multiply(xp.reshape(a, (2,)), 1.0))
        total = narrow(xp).astype(narrow(xp).sum(constant), xp.float32)
        return [xp.add(unwrap(v.scatter_add([1, 1], 1.0)), total)]

    if transform in backend.shape_only_transforms:
        pytest.skip("the constant is on another device, or there are no values to compare")
    (result,) = backend.transforms[transform](function)(backend.array(np.zeros(2, "float32")))
    assert backend.to_numpy(result).tolist() == [16, 18]


@pytest.mark.parametrize(
    ("items", "dtype"),
    [
        ([np.int64(1), np.int64(2)], "int32"),
        ([[np.float64(1), 2]], "float32"),
        ([np.int8(1), np.uint8(2)], "int16"),
        ([np.bool_(True), 2], "int32"),
        ([np.ones(2), np.zeros(2)], "float32"),
        ([np.ones(2, "int8"), np.ones(2, "int64")], "int32"),
    ],
    ids=str,
)
def test_lists_of_numpy_data(backend, xp, items, dtype):
    got = backend.to_numpy(narrow(xp).asarray(items))
    np.testing.assert_array_equal(got, np.asarray(items, dtype), strict=True)
    for large in ([np.int64(2**40)] * 2, [np.int64(2**40), 1], [np.uint32(2**31), np.int8(1)]):
        with pytest.raises(OverflowError):
            narrow(xp).asarray(large)
