"""Data as users hold it, and their mistakes, through wrapped arrays, `narrow` and `move_to`."""

import functools
import pickle

import numpy as np
import pytest

from arrayshim import Array, move_to, narrow, to_numpy, unwrap, wrap, wrapped
from tests.harness.held_data import byte_swapped, entry_verdicts, plain, subclass, unaligned
from tests.harness.refusals import SHAPE_MISTAKES, refusal_verdicts
from tests.harness.samples import BY_PATH, each
from tests.harness.verdicts import assert_all_hold, evaluate, value_verdict
from tests.harness.wrapping import make

ENTRIES = [
    *["move_to(host, xp)", "move_to(wrap(host), wrapped(xp))", "move_to(host, narrow(xp))"],
    *["wrapped(xp).asarray(host)", "narrow(xp).asarray(host)"],
]
NAMES = {"move_to": move_to, "narrow": narrow, "wrap": wrap, "wrapped": wrapped}


@pytest.mark.parametrize("text", ENTRIES)
def test_bringing_numpy_data_in(backend, xp, text, long):
    def enter(host):
        return unwrap(evaluate(text, xp=xp, host=host, **NAMES))

    dtypes = ["bool", "float32", *["int16", "uint32", "complex64"] * long]
    assert_all_hold(
        entry_verdicts(backend, text, enter, [d for d in dtypes if d in backend.dtypes])
    )


@pytest.mark.library("dask", "numpy")
@pytest.mark.parametrize("form", [byte_swapped, subclass, unaligned])
def test_operators_and_keys_on_numpy_data(backend, xp, form):
    texts = [
        *[f"x {operator} y" for operator in ("+", "*", "//", "%", "**", "@", "<", "==")],
        *[f"x {operator}= {y}; x" for operator in ("+", "-", "*", "//") for y in ("y", "2")],
        *["-x", "abs(x)", "x[i]", "x[i[0]]", "x[x > 2]", "x[i] = 7; x", "x[:] = y; x"],
        *["x[x > 2] = 1; x", "float(x[1])", "int(i[0])", "[5, 6, 7][i[0]]", "xp.take(x, i)"],
        *["x.dtype == xp.asarray(x).dtype", "xp.isdtype(x.dtype, 'numeric')", "xp.sum(x)"],
    ]

    def verdict(text, dtype):
        data = {"x": np.asarray([2, 3, 4], dtype), "y": np.asarray([1, 2, 3], dtype)}
        data["i"] = np.int32([2, 0])
        held = {name: form(x) for name, x in data.items()}
        if backend.library == "dask":
            import dask.array as da

            held = {name: da.from_array(x, chunks=2) for name, x in held.items()}

        def compute():
            return plain(unwrap(evaluate(text, xp=wrapped(xp), **wrap(held))))

        return value_verdict(backend, f"{text} [{dtype}]", compute, evaluate(text, xp=np, **data))

    assert_all_hold(verdict(text, dtype) for text in texts for dtype in ("float32", "int16"))


@pytest.mark.library("jax")
def test_without_x64_no_large_integer_wraps(backend, xp):
    import jax

    texts = [
        *ENTRIES,
        *["x + 2**32", "x == 2**32 + 1", "x < 2**31", "x[0] = 2**32 + 1; x", "x[:] = host; x"],
        *["x[:] = [2**32 + 1, 1]; x", "u > x", "u == -x", "x < u", "u // x", "u / x"],
    ]
    data = {"x": np.asarray([1, 5]), "u": np.uint32([2**32 - 1, 2**31])}
    host, verdicts = np.asarray([2**32 + 1]), []
    with jax.enable_x64(False):
        for text in texts:
            given = {name: make(backend, x) for name, x in data.items()}
            compute = functools.partial(evaluate, text, xp=xp, host=host, **given, **NAMES)
            copies = {name: x.copy() for name, x in data.items()}
            right = host if text in ENTRIES else evaluate(text, host=host, **copies)
            errors = (OverflowError, TypeError, ValueError)
            verdicts += [value_verdict(backend, text, compute, right, or_raises=errors, rtol=1e-6)]
    assert_all_hold(verdicts)


def assert_refused(backend, texts, exception):
    convert = functools.partial(make, backend)
    xp = wrapped(backend.xp)
    assert_all_hold(refusal_verdicts(backend, texts, exception, convert=convert, xp=xp))


def test_a_higher_kind_is_not_assigned_into_a_lower(backend):
    values = ["1.5", "[1.5, 2.5]", "(1, 2.5)", "np.float32(1.5)", "np.asarray([1.5, 2.5])", "two"]
    values += ["[two[0], two[1]]", "[np.float64(1.5), 1]"]
    texts = [f"pair[{key}] = {v}; pair" for key in (":", "pair == 0", "pair") for v in values]
    texts += ["grid[...] = [[1, 2], [3, 4.5]]; grid", "pair[0] = 1.5; pair", "pair += 1.5; pair"]
    texts += ["mask[:] = [2, 0, 1]; mask", "two[:] = [1j, 2]; two", "two[0] = 1j; two"]
    assert_refused(backend, texts, TypeError)


def test_masks_and_floats_are_no_indices(backend):
    texts = [
        *each("xp.take xp.take_along_axis", "three, mask, axis=0", "three, whole, axis=0"),
        *each("xp.searchsorted", "three, three, sorter=mask", "three, three, sorter=whole"),
        *["xp.repeat(three, whole)", "three[whole]", "three[1.0]", "three[whole] = 0; three"],
        *["three[[0.5]]", "three[1.5:]"],
    ]
    assert_refused(backend, texts, (TypeError, IndexError))


def test_shapes_that_do_not_fit_raise_value_error(backend):
    texts = [
        f"xp.{t}" for t in SHAPE_MISTAKES if not backend.in_gap(t.partition("(")[0], "float32")
    ]
    texts.remove("xp.take_along_axis(tall, grid, axis=1)")  # NumPy's IndexError is as good
    texts += [f"three {operator} two" for operator in ("+", "*", "/", "@", "<", "==")]
    texts += ["three += two; three", "one += two; one", "three[:] = two; three"]
    assert_refused(backend, texts, ValueError)


@pytest.mark.library("cupy", "jax", "mlx", "ndonnx", "tensorflow", "torch")
def test_a_list_is_no_array(backend):
    unary = [f.path for f in BY_PATH.values() if f.operands == ("x",)]
    chapters = ("elementwise", "statistical", "sorting", "set", "utility", "searching")
    paths = [path for path in unary if BY_PATH[path].chapter in chapters]
    texts = [f"xp.{path}([1.0, 2.0])" for path in paths if not backend.in_gap(path, "float32")]
    texts += each("xp.add xp.matmul xp.maximum", "two, [1.0, 2.0]", "[1.0, 2.0], two")
    assert_refused(backend, texts, TypeError)


@pytest.mark.library("cupy", "dask", "numpy")
def test_the_rank_of_a_vector_is_an_array_or_an_error(backend, xp):
    try:
        rank = wrapped(xp).linalg.matrix_rank(make(backend, np.ones(3, "float32")))
    except (ValueError, NotImplementedError):
        return
    assert isinstance(rank, Array) and backend.is_native(unwrap(rank))
    assert rank.shape == ()


@pytest.mark.parametrize("layer", [wrapped, narrow])
def test_the_functions_of_a_layer_pickle_by_name(xp, layer):
    def verdict(path):
        function = evaluate(f"xp.{path}", xp=layer(xp))
        try:
            return None if pickle.loads(pickle.dumps(function)) is function else f"{path} differs"
        except (pickle.PicklingError, AttributeError, TypeError):
            return f"{path} does not pickle"

    assert_all_hold(map(verdict, BY_PATH))


@pytest.mark.library("jax", "mlx", "tensorflow", "torch")
@pytest.mark.parametrize("shape", [(), (1,), (0,)])
def test_bfloat16_goes_to_numpy(xp, shape):
    host = to_numpy(xp.ones(shape, dtype=xp.bfloat16))
    np.testing.assert_array_equal(host.astype("float32"), np.ones(shape, "float32"), strict=True)
