"""`Spec` and `infer`."""

import collections
import pickle
import types

import numpy as np
import pytest

from arrayshim import Array, Spec, array_namespace, infer, narrow, wrapped
from tests.harness.checks import assert_no_faults, describe, outputs, reference, supports
from tests.harness.processes import run_python
from tests.harness.samples import BY_PATH, CHAPTERS, accepted, sample_cases

engines = pytest.mark.library("jax", "tensorflow", "torch")


def floats(*shape):
    return Spec(shape, "float32")


def hypot(x, y):
    return array_namespace(x, y).hypot(x, y)


def test_specs_compare_by_value():
    spec = Spec([None, np.int64(3)], "float32")
    assert spec == floats(None, 3) == pickle.loads(pickle.dumps(spec)) == eval(repr(spec))
    assert len({spec, floats(None, 3), floats(1, 3), Spec((None, 3), "int8")}) == 3
    assert spec != ((None, 3), "float32")
    with pytest.raises(AttributeError):
        spec.shape = ()


@pytest.mark.parametrize(
    ("shape", "dtype", "error"),
    [
        (3, "int8", TypeError),
        ((1.5,), "int8", TypeError),
        ((-1,), "int8", ValueError),
        ((), np.float32, TypeError),
        ((), "float", ValueError),
    ],
)
def test_a_bad_spec_is_refused(shape, dtype, error):
    with pytest.raises(error):
        Spec(shape, dtype)


def test_no_engine_is_imported_unasked():
    run_python("""
        import sys
        from arrayshim import Spec, infer
        assert not {"jax", "torch", "tensorflow", "numpy", "dataclasses"} & set(sys.modules)
    """)


@engines
@pytest.mark.parametrize(
    "layer",
    [lambda xp: xp, wrapped, narrow, lambda xp: wrapped(narrow(xp))],
    ids=["native", "wrapped", "narrow", "wrapped-narrow"],
)
def test_hypot(xp, layer):
    specs = Spec((None, 1), "int16"), Spec((3,), "int32")
    assert infer(hypot, *specs, xp=layer(xp)) == floats(None, 3)


@engines
def test_arguments_are_those_of_the_namespace(xp):
    def total(x):
        assert type(x) is Array
        return array_namespace(x).sum(x, axis=0)

    assert infer(total, Spec((None, 2), "int8"), xp=wrapped(xp)) == Spec((2,), "int64")
    assert infer(total, Spec((None, 2), "int8"), xp=wrapped(narrow(xp))) == Spec((2,), "int32")
    assert infer(lambda x: x, Spec((2,), "float64"), xp=narrow(xp)) == floats(2)


@engines
def test_structures(xp):
    Pair = collections.namedtuple("Pair", "first second")

    def function(batch, scale):
        return {"pair": Pair(batch["x"] * scale, None), "list": [batch["y"][0] > 0]}

    result = infer(function, {"x": floats(None), "y": (floats(2),)}, 2.0, xp=wrapped(xp))
    assert result == {"pair": Pair(floats(None), None), "list": [Spec((2,), "bool")]}
    assert type(result["pair"]) is Pair


UNKNOWN = [
    ("x + y", [(None,), (3,)], (3,)),
    ("x + y", [(None,), (1,)], (None,)),
    ("x + y", [(None,), (None,)], (None,)),
    ("x + y", [(None, 1), (None,)], (None, None)),
    ("x + y", [(None, 4), (5, None)], (5, 4)),
    ("[x + y, x][1]", [(None,), (3,)], (None,)),  # it may still be 1 or 3
    ("x + xp.ones(64, dtype=xp.float32)", [(None,)], (64,)),
    ("x @ y", [(None, None), (3, 4)], (None, 4)),
    ("x @ y", [(None, None), (None, 4)], (None, 4)),
    ("x @ xp.ones((64, 10), dtype=xp.float32)", [(None, None)], (None, 10)),
    ("xp.concat([x, y])", [(None, 2), (3, 2)], (None, 2)),
    ("xp.concat([x, y], axis=1)", [(None, 2), (None, 3)], (None, 5)),
    ("xp.concat([x, y], axis=1)", [(None, 2), (9, 3)], (9, 5)),
    ("xp.stack([x, y])", [(None, None), (None, None)], (2, None, None)),
    ("xp.reshape(x, (-1, 784))", [(None,)], (None, 784)),
    ("xp.reshape(x, (x.shape[0], -1))", [(None, 4, 7)], (None, 28)),
    ("xp.sum(x, axis=0)", [(None, 7)], (7,)),
    ("xp.squeeze(x, axis=0)", [(None, 2)], (2,)),
    ("x[:2]", [(None,)], (None,)),
    ("x[5000:]", [(None,)], (None,)),
    ("xp.linalg.svdvals(x)", [(None, 3)], (None,)),
    ("x[10**6 :, :]", [(None, 4)], (None, 4)),
    ("x[2**35 :]", [(None,)], (None,)),
    ("x[: 2**63 - 1, :] * 1_000_000", [(None, 4)], (None, 4)),
    ("xp.stack([x[4:], y])", [(None,), (None,)], (2, None)),
    ("xp.reshape(x, (-1, 28, 28))", [(None,)], (None, 28, 28)),
    ("xp.stack([x[::100], y])", [(None,), (None,)], (2, None)),
    ("xp.reshape(x, (int(x.shape[0] ** 0.5),) * 2)", [(None,)], (None, None)),
    ("xp.reshape(x, (4, 5))", [(None,)], (4, 5)),
    ("x + xp.ones((3, 4), dtype=xp.float32)", [(None, None)], (3, 4)),
    ("xp.ones(2 + (x.shape[0] == 100), dtype=xp.float32)", [(None,)], (None,)),
    ("xp.ones(2 + (x.shape[0] > 10**6), dtype=xp.float32)", [(None,)], (None,)),
    ("xp.stack([x[10**6 :], y])[0, :]", [(None,), (None,)], (None,)),
    ("[xp.stack([xp.concat([x, x])[1:], xp.concat([y, y, y])]), y][1]", [(None,)] * 2, (None,)),
]


@engines
@pytest.mark.parametrize(("text", "shapes", "expected"), UNKNOWN, ids=str)
def test_unknown_dimensions(xp, text, shapes, expected):
    function = eval(f"lambda x, y=None: {text}", {"xp": wrapped(xp)})
    assert infer(function, *[floats(*s) for s in shapes], xp=wrapped(xp)) == floats(*expected)


@engines
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_specs_are_those_of_the_real_results(backend, xp, chapter):
    def fault(one):
        def function(*arrays):
            given = [getattr(xp, v.name) if isinstance(v, np.dtype) else v for v in constants]
            remaining = iter(arrays)
            return one.call.run(xp, *[next(remaining) if v is None else v for v in given])

        values = one.inputs.values()
        constants = [None if isinstance(v, np.ndarray) else v for v in values]
        specs = [Spec(v.shape, v.dtype.name) for v in values if isinstance(v, np.ndarray)]
        try:
            got = outputs(infer(function, *specs, xp=xp))
        except Exception as error:
            return f"{one} {describe(error)}"
        expected = [Spec(x.shape, x.dtype.name) for x in reference(one)]
        return got != expected and f"{one} gave {got}, not {expected}"

    assert_no_faults(
        fault(one)
        for path, function in BY_PATH.items()
        if function.chapter == chapter and function.result != "metadata"
        for one in sample_cases(path, accepted(function, ("float32", "int16", "bool"))[:1])
        if one.call.traceable and supports(backend, one)
    )


@engines
def test_nothing_is_allocated_or_changed(backend, xp):
    weights = backend.array(np.ones((3, 2**10), "float32"))

    def function(x):
        huge = xp.ones((2**30, 2**10), dtype=xp.float32)  # 4 TiB
        return xp.add(xp.matmul(x, weights), huge)

    assert infer(function, floats(2**30, 3), xp=xp) == floats(2**30, 2**10)
    assert backend.to_numpy(weights).sum() == 3 * 2**10


@engines
def test_a_bound_that_the_function_looks_up_is_found(xp):
    settings = types.SimpleNamespace(skipped=3_000_000)
    assert infer(lambda x: x[settings.skipped :], floats(None), xp=xp) == floats(None)


@pytest.mark.library("torch")
def test_no_trial_is_too_large_to_loop_over(xp):
    def function(x):
        for _ in range(x.shape[0]):
            pass
        return x[10**12 :, :]

    assert infer(function, floats(None, 4), xp=xp) == floats(None, 4)


@pytest.mark.library("torch")
def test_a_tensor_that_is_updated_in_place_keeps_its_values(backend, xp):
    model = types.SimpleNamespace(total=xp.ones(2), count=xp.ones(()), last=xp.ones(2))

    def function(x):
        model.total += x
        model.count = model.count.mul_(2)
        model.last = xp.add(x, x, out=model.last)
        return x * model.total

    assert infer(function, floats(2), xp=xp) == floats(2)
    assert [x.tolist() for x in vars(model).values()] == [[1, 1], 1, [1, 1]]


@engines
@pytest.mark.parametrize("function", [hypot, lambda x, y: x + y], ids=["hypot", "operator"])
@pytest.mark.parametrize("shapes", [((2,), (3,)), ((None, 2), (4, 3)), ((5, 2), (3,))], ids=str)
def test_shapes_that_cannot_broadcast_are_both_named(xp, function, shapes):
    with pytest.raises(ValueError) as caught:
        infer(function, *[floats(*shape) for shape in shapes], xp=xp)
    assert all(str(shape) in str(caught.value) for shape in shapes)


@engines
@pytest.mark.parametrize("shape", [(4,), (None,)], ids=str)
@pytest.mark.parametrize(
    "text",
    [
        "xp.nonzero(x)",
        "xp.unique_values(x)",
        "xp.unique_all(x)",
        "x[x > 0]",
        "xp.repeat(x, xp.astype(x, xp.int32))",
        "x if xp.any(x > 0) else -x",
        "x * float(xp.sum(x))",
    ],
)
def test_a_data_dependent_shape_is_refused(xp, text, shape):
    function = eval(f"lambda x: {text}", {"xp": wrapped(xp)})
    with pytest.raises(ValueError, match="data-dependent"):
        infer(function, floats(*shape), xp=wrapped(xp))


@engines
def test_a_structure_that_depends_on_an_unknown_size_is_refused(xp):
    with pytest.raises(ValueError, match="depends on an unknown dimension"):
        infer(xp.unstack, floats(None, 2), xp=xp)


@engines
def test_other_errors_are_left_as_they_are(xp):
    with pytest.raises(KeyError):
        infer(lambda x: {}["missing"], floats(None), xp=xp)
    with pytest.raises(TypeError, match="return arrays"):
        infer(lambda x: x.shape[1], floats(None, 2), xp=xp)
    with pytest.raises(TypeError, match="a Spec for each array"):
        infer(hypot, np.ones(2), floats(2), xp=xp)


@pytest.mark.library("numpy", "dask", "mlx", "ndonnx")
def test_a_backend_without_abstract_evaluation_says_so(xp):
    with pytest.raises(NotImplementedError, match=f"{xp.__backend__.library}.*JAX, PyTorch"):
        infer(hypot, floats(2), floats(2), xp=xp)
