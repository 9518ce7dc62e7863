import collections
import copy
import math
import operator
import pickle
import pickletools

import array_api_strict
import numpy as np
import pytest

import arrayshim
from arrayshim import Array, AutoCastVariable, array_namespace, narrow, unwrap, wrap, wrapped
from arrayshim._functions import FUNCTIONS
from tests.harness import DATA
from tests.harness.processes import run_python
from tests.harness.wrapping import assert_holds, make, read

ARITHMETIC = ["add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]


def test_wrap_holds_the_array_itself(backend, xp):
    native = backend.array(np.arange(3, dtype="int32"))
    x = wrap(native)
    assert unwrap(x) is native and wrap(x) is x and unwrap(native) is native
    assert x.dtype == xp.int32
    assert array_namespace(native) is xp
    assert (
        array_namespace(x) is array_namespace(native, x, 1) is wrapped(xp) is wrapped(wrapped(xp))
    )


def test_containers_keep_their_types():
    Pair = collections.namedtuple("Pair", "left right")
    native = np.ones(2)
    given = {
        "a": [native, (native, None)],
        "b": Pair(native, 2.0),
        "c": collections.OrderedDict(k=native),
    }
    result = wrap(given)
    assert type(result["a"][1][0]) is type(result["b"].left) is type(result["c"]["k"]) is Array
    back = unwrap(result)
    assert back["a"][1] == (native, None) and back["b"] == Pair(native, 2.0)
    assert type(back["c"]) is collections.OrderedDict and back["c"]["k"] is native
    assert given["a"][0] is native


def test_bad_arguments():
    with pytest.raises(TypeError, match="needs an array, not object"):
        wrap(object())
    with pytest.raises(TypeError, match="wrap"):
        Array(np.ones(2))
    with pytest.raises(TypeError, match="namespace"):
        wrapped(np.ones(2))


def test_a_library_that_we_do_not_adapt_can_be_wrapped():
    x = wrap(array_api_strict.asarray([1.0, 2.0]))
    assert array_namespace(x) is wrapped(array_api_strict)
    assert float(array_namespace(x).sum(x[::-1] * 2)) == 6


def test_the_namespace_is_closed(backend, xp):
    wxp = wrapped(xp)
    assert {f.name for f in FUNCTIONS if "." not in f.path} < set(wxp.__all__)
    assert not any(hasattr(wxp, name) for name in ("median", "bincount", "random", "einsum"))
    assert not hasattr(wxp.linalg, "norm")
    x = make(backend, [1.0], "float32")
    with pytest.raises(TypeError, match="'out'"):
        wxp.sin(x, out=x)
    assert pickle.loads(pickle.dumps(wxp)) is wxp


def test_attributes(backend):
    values = np.arange(6, dtype="float32").reshape(2, 3)
    x = make(backend, values)
    assert (x.shape, x.ndim, x.size, len(x)) == ((2, 3), 2, 6, 2) and type(x.shape) is tuple
    assert_holds(backend, x.T, values.T)
    assert_holds(backend, x[None].mT, values[None].mT)
    assert [read(backend, row).tolist() for row in x] == values.tolist()
    assert x.to_device(x.device).device == x.device == arrayshim.device(x)
    assert arrayshim.size(x) == 6 and arrayshim.is_writeable_array(x)
    with pytest.raises(ValueError, match="2 dimensions"):
        x[0].T  # noqa: B018
    for function in (len, iter, hash):
        with pytest.raises(TypeError):
            function(x[0, 0])


@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_operators(backend, dtype):
    a, b = np.array([40, 7, 9], dtype), np.array([3, 7, 2], dtype)
    x, y = make(backend, a), make(backend, b)
    for name in ARITHMETIC + COMPARISONS:
        apply = getattr(operator, f"__{name}__")
        assert_holds(backend, apply(x, y), apply(a, b))
        assert_holds(backend, apply(x, unwrap(y)), apply(a, b))
        assert_holds(backend, apply(x, 2), apply(a, 2))
        assert_holds(backend, apply(2, y), apply(2, b))
    for name in ARITHMETIC:
        z = alias = make(backend, a)
        z = getattr(operator, f"__i{name}__")(z, y)
        assert z is alias
        assert_holds(backend, z, getattr(operator, f"__{name}__")(a, b))
    assert_holds(backend, x, a)


def test_mixed_signs_compare_by_value(backend):
    assert_holds(backend, make(backend, [0, 9], "uint8") > make(backend, -3, "int8"), [True, True])


@pytest.mark.library("numpy", "torch", "jax", "dask")
def test_a_native_array_on_the_left_defers(backend):
    native, x = backend.array(np.array([3, 4], "float32")), make(backend, [1, 2], "float32")
    assert_holds(backend, native - x, [2, 2], "float32")
    assert_holds(backend, native > x, [True, True])
    assert_holds(backend, native @ x, 11, "float32")


def test_numpy_scalars_are_numbers(backend):
    x = make(backend, [1, 2], "float32")
    assert_holds(backend, np.float32(2) * x + np.float32(1), [3, 5], "float32")


def test_another_backend_is_refused(backend):
    x, other = make(backend, [1, 2], "float32"), array_api_strict.ones(2)
    names = f"{backend.xp.__backend__.library}.*array_api_strict"
    for operand in (other, wrap(other)):
        with pytest.raises(TypeError, match=names):
            x + operand
        with pytest.raises(TypeError, match=names):
            array_namespace(x).concat([x, operand])
        with pytest.raises(TypeError, match=names):
            x[...] = operand
    if backend.library != "numpy":
        with pytest.raises(TypeError, match="NumPy"):
            x * np.ones(2)
    assert (x == None) is False  # noqa: E711


def test_in_place_operators_keep_dtype_and_shape(backend):
    x = make(backend, [1, 2], "int8")
    with pytest.raises(TypeError, match="dtype"):
        x += make(backend, [1, 1], "float32")
    with pytest.raises(TypeError, match="dtype"):
        x *= 0.5
    with pytest.raises(ValueError, match="shape"):
        x += make(backend, [[1], [1]], "int8")
    assert_holds(backend, x, [1, 2], "int8")


@pytest.mark.parametrize(
    ("dtype", "wider"), [("int8", "int32"), ("float16", "float32"), ("float32", "float64")]
)
def test_in_place_operators_cast_within_a_kind(backend, dtype, wider):
    x = make(backend, [1, 2], dtype)
    x += make(backend, [3, 4], wider)
    x *= make(backend, 2, wider)
    assert_holds(backend, x, [8, 12], dtype)


def test_in_place_operators_do_not_cast_signed_to_unsigned(backend):
    x = make(backend, [1, 2], "uint8")
    with pytest.raises(TypeError, match="from uint8 to int16"):
        x += make(backend, [-3, 1], "int8")
    assert_holds(backend, x, [1, 2], "uint8")


def test_writes_go_through_or_rebind(backend):
    native = backend.array(np.zeros(3, "float32"))
    x = wrap(native)
    same, separate = array_namespace(x).asarray(x), array_namespace(x).asarray(x, copy=True)
    x += 1
    x[0] = 5
    x[x == 1] = 2
    assert_holds(backend, same, [5, 2, 2], "float32")
    assert_holds(backend, separate, [0, 0, 0], "float32")
    seen = backend.to_numpy(native).tolist()
    assert seen == ([5, 2, 2] if unwrap(x) is native else [0, 0, 0])
    if backend.library in ("numpy", "torch", "cupy"):
        assert unwrap(x) is native


def test_a_0d_result_can_be_updated(backend):
    x = make(backend, [1, 2], "float32")
    total = array_namespace(x).sum(x)
    total += 1
    total[...] = total * 2
    assert float(total) == 8


def test_python_scalars(backend):
    x = make(backend, -2.5, "float32")
    assert (float(x), int(x), complex(x), bool(x), f"{x:.2f}") == (-2.5, -2, -2.5, True, "-2.50")
    assert "abc"[make(backend, 1, "uint8")] == "b"
    assert math.isnan(complex(make(backend, math.nan, "float32")).imag)
    for convert, value, error in [
        (int, math.inf, OverflowError),
        (int, math.nan, ValueError),
        (operator.index, 1.0, TypeError),
        (float, [1.0, 2.0], TypeError),
        (bool, [1.0, 2.0], ValueError),
    ]:
        with pytest.raises(error):
            convert(make(backend, value, "float32"))


def test_export(backend):
    values = np.arange(4, dtype="float32")
    x = make(backend, values)
    np.testing.assert_array_equal(np.asarray(x), values, strict=True)
    assert np.asarray(x, dtype="float64").dtype == "float64"
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), values, strict=True)
    assert np.from_dlpack(x[1], device="cpu") == 1


def test_repr(backend):
    text = repr(make(backend, [1, 2], "int8"))
    ending = f"dtype=int8, backend={backend.xp.__backend__.library})"
    assert text in (f"Array([1, 2], {ending}", f"Array(..., shape=(2,), {ending}")


def test_copies_and_pickles_are_independent(backend):
    x = make(backend, [1, 2], "uint32")
    for duplicate in (copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        duplicate[0] = 7
        assert_holds(backend, duplicate, [7, 2], "uint32")
        assert array_namespace(duplicate) is array_namespace(x)
    assert_holds(backend, x, [1, 2], "uint32")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_pickles_name_only_public_things(backend, xp, dtype):
    if (backend.library, dtype) == ("dask", "float64"):
        pytest.skip("narrowing it adds a task, and a graph names its tasks' functions")
    x = make(backend, [1, 2], dtype)
    for obj in (x, wrapped(narrow(xp)).asarray(x), AutoCastVariable(x)):
        data = pickle.dumps(obj)
        texts = [arg for _, arg, _ in pickletools.genops(data) if isinstance(arg, str)]
        assert {text for text in texts if "arrayshim" in text} <= {"arrayshim", xp.__name__}
        loaded = pickle.loads(data)
        assert loaded.dtype == obj.dtype
        assert type(loaded) is type(obj) and array_namespace(loaded) is array_namespace(obj)


def test_format_1_pickles_keep_opening():
    data = (DATA / "format-1.pickle").read_bytes()
    plain, narrowed, variable = pickle.loads(data)
    assert array_namespace(plain) is wrapped(np) and np.asarray(plain).tolist() == [1, 2**40]
    assert array_namespace(narrowed) is wrapped(narrow(np)) and np.asarray(narrowed).tolist() == [3]
    assert type(variable) is AutoCastVariable and np.asarray(variable).tolist() == [0.5]


def test_a_newer_pickle_is_refused():
    with pytest.raises(ValueError, match="newer"):
        wrap(np.ones(1)).__setstate__({"format": 3})


def test_a_pickled_named_tuple_names_nothing_private():
    x = wrap(np.eye(2))
    data = pickle.dumps(array_namespace(x).linalg.svd(x))
    assert b"arrayshim._" not in data
    code = f"import pickle; print(pickle.loads({data!r}).S)"
    assert run_python(code).strip() == "Array([1., 1.], dtype=float64, backend=NumPy)"
