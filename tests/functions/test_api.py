"""Names, signatures, inspection, copies and exceptions."""

import inspect
import math
import operator
from inspect import Parameter
from types import MethodType

import array_api_strict
import numpy as np
import pytest

from arrayshim._core.lattice import HALF, KINDS, STANDARD
from arrayshim._core.standard import API_VERSION, CONSTANTS, EXTENSIONS
from arrayshim._functions import FUNCTIONS, functions_in
from tests.harness.checks import assert_no_faults, fault, metadata, raise_fault
from tests.harness.samples import case, each, inputs_for


def signature_of(function):
    return inspect.signature(MethodType(function.body, function))


def test_function_table_matches_array_api_strict():
    for function in FUNCTIONS:
        theirs = inspect.signature(operator.attrgetter(function.path)(array_api_strict))
        assert list(signature_of(function).parameters) == list(theirs.parameters), function.path
    for extension in (None, *EXTENSIONS):
        module = getattr(array_api_strict, extension) if extension else array_api_strict
        theirs = {name for name in module.__all__ if inspect.isfunction(getattr(module, name))}
        standard = {name for name in theirs if "array_api_strict" not in name and name[0] != "_"}
        assert standard <= {function.name for function in functions_in(extension)}


def test_all_is_the_standard_and_half_precision(backend, xp):
    functions = {function.name for function in functions_in(None)}
    names = {name for name in xp.__all__ if not name.startswith("__")}
    assert names - set(HALF) == {*functions, *CONSTANTS, *EXTENSIONS, *backend.dtypes}
    assert [name for name in xp.__all__ if not hasattr(xp, name)] == []
    for extension in EXTENSIONS:
        assert set(getattr(xp, extension).__all__) == {f.name for f in functions_in(extension)}


def test_constants(xp):
    assert xp.__array_api_version__ == API_VERSION == "2025.12"
    assert (xp.e, xp.pi, xp.inf, xp.newaxis) == (math.e, math.pi, math.inf, None)
    assert math.isnan(xp.nan)


def signature_fault(xp, function):
    """Bind the two extreme ways in which the standard lets a function be called."""
    try:
        actual = inspect.signature(operator.attrgetter(function.path)(xp))
    except ValueError:
        return None  # a built-in function shows no signature, and the sample calls cover it
    standard = signature_of(function).parameters.values()
    required = [p for p in standard if p.default is Parameter.empty]
    for parameters in (required, standard):
        for by_keyword in (
            [Parameter.KEYWORD_ONLY],
            [Parameter.KEYWORD_ONLY, Parameter.POSITIONAL_OR_KEYWORD],
        ):
            keywords = {p.name: None for p in parameters if p.kind in by_keyword}
            try:
                actual.bind(*[None] * (len(parameters) - len(keywords)), **keywords)
            except TypeError as error:
                return f"{function.path}{actual}: {error}"
    return None


def test_signatures(xp):
    assert_no_faults(signature_fault(xp, function) for function in FUNCTIONS)


def test_inspection_lists_the_dtypes(backend, xp):
    info = xp.__array_namespace_info__()
    assert info.dtypes() == {name: getattr(xp, name) for name in backend.dtypes}
    for kind, names in KINDS.items():
        held = set(names) & set(backend.dtypes)
        assert set(info.dtypes(kind=kind)) == held
        assert {name for name in backend.dtypes if xp.isdtype(getattr(xp, name), kind)} == held
    assert set(info.dtypes(kind=("bool", "unsigned integer"))) == {"bool", *STANDARD[5:9]}
    assert {"boolean indexing", "data-dependent shapes", "max dimensions"} <= {*info.capabilities()}
    assert isinstance(info.devices(), tuple)


DEFAULTS = {
    "integral": ["asarray(1)", "asarray([True, 2])", "arange(3)", "full(2, 1)"],
    "real floating": [
        *each("asarray arange", "1.0"),
        *each("empty eye ones zeros fft.fftfreq fft.rfftfreq", "2"),
        *["asarray([1, 2.0])", "full(2, 1.0)", "linspace(0, 1, 3)"],
    ],
    "complex floating": ["asarray(1j)", "full(2, 1j)", "linspace(0, 1j, 3)"],
    "indexing": ["argmax(xp.ones(2))", "argsort(xp.ones(2))", "count_nonzero(xp.ones(2))"],
}


@pytest.mark.parametrize("kind", DEFAULTS)
def test_default_dtypes_are_those_reported(backend, xp, kind):
    default = xp.__array_namespace_info__().default_dtypes()[kind]
    name = None if default is None else metadata(backend, default)
    for one in map(case, DEFAULTS[kind]):
        if name and not backend.in_gap(one.call.path, name):
            assert one.call.run(xp).dtype == default, one.call.text


def test_creation_accepts_the_device_of_an_array(backend, xp):
    from arrayshim import device

    x = backend.array(np.ones(2, "float32"))
    texts = each("arange empty eye ones zeros", "2, device=d")
    texts += each("asarray empty_like ones_like zeros_like", "x, device=d")
    texts += ["full(2, 1, device=d)", "full_like(x, 1, device=d)", "linspace(0, 1, 2, device=d)"]
    for text in [*texts, "astype(x, xp.int32, device=d)"]:
        one = case(text, x=x, d=device(x))
        assert device(one.call.run(xp, *one.inputs.values())) == device(x), text


def test_limits_are_python_numbers(backend):
    # `metadata` records each field's type as well as its value.
    assert_no_faults(
        fault(backend, case(f"{'iinfo' if 'int' in name else 'finfo'}({operand})", **inputs))
        for name in backend.dtypes[1:]
        for inputs in [inputs_for(name)]
        for operand in ("dtype", "point")
    )


@pytest.mark.parametrize(
    "text", ["asarray(x, copy=True)", "astype(x, x.dtype)", "reshape(x, (2,), copy=True)"]
)
def test_a_copy_is_independent(backend, xp, text):
    x = backend.array(np.zeros(2, "float32"))
    if not xp.__backend__.is_writeable(x):
        pytest.skip(f"{backend.library} arrays are immutable")
    case(text, x=x).call.run(xp, x)[0] = 1
    assert backend.to_numpy(x).tolist() == [0, 0]


def test_no_copy_gives_the_same_array(backend, xp):
    x = backend.array(np.zeros(2, "float32"))
    assert xp.astype(x, xp.float32, copy=False) is x


def test_reshape_refuses_to_copy(backend, xp):
    if backend.strided is None:
        pytest.skip(f"{backend.library} has no non-contiguous arrays")
    with pytest.raises(ValueError):
        xp.reshape(backend.strided(np.zeros((2, 3), "float32")), (6,), copy=False)


_WITH_AXIS = """all any argmax argmin argsort count_nonzero cumulative_prod cumulative_sum diff flip
    max mean min prod sort std sum unstack var linalg.vector_norm fft.rfft"""
ERRORS = {
    "ValueError": [
        "asarray(x, dtype=xp.int32, copy=False)",
        "asarray([1, 2], copy=False)",
        "broadcast_shapes((2,), (3,))",
        *each("squeeze", "x, 0", "column, (0, 1)"),
    ],
    "IndexError": each("expand_dims", "x, 3", "x, -4", "x, (0, 4)"),
    "AttributeError": ["from_dlpack([1, 2])"],
    "bad axis": [
        *each(_WITH_AXIS, "x, axis=2", "x, axis=-3"),
        *each("all any argmax count_nonzero flip max mean prod sum var", "point, axis=1"),
        *each("concat stack", "[x, x], axis=3"),
        *each("repeat roll", "x, 1, axis=2"),
        *each("vecdot linalg.cross", "x, x, axis=-3"),
        *each("permute_dims", "x, (0, 0)", "x, (0, 2)"),
        *["take(x, indices, axis=2)", "take_along_axis(x, indices_2d, axis=2)", "squeeze(x, 2)"],
        *["moveaxis(x, 2, 0)", "expand_dims(x, (0, 0))"],
    ],
    "bad shape": [
        *each("add equal hypot matmul vecdot linalg.cross", "x, vector"),
        *each("vecdot", "x, column"),  # the contracted axis does not broadcast
        *each("broadcast_to reshape", "x, (4,)"),
        *each("concat stack", "[x, tall]"),
        *each("matmul", "point, point"),
        *each("tensordot", "x, tall", "column, x, axes=1"),
        *each("linalg.cholesky linalg.det linalg.inv cumulative_sum cumulative_prod", "x"),
        *["matrix_transpose(vector)", "nonzero(point)", "zeros(-1)"],
    ],
}
NAMED = {error.__name__: error for error in (ValueError, IndexError, AttributeError)}


@pytest.mark.parametrize("kind", ERRORS)
def test_bad_arguments_raise(backend, kind):
    inputs, exception = inputs_for("float32"), NAMED.get(kind, Exception)
    assert_no_faults(raise_fault(backend, case(text, **inputs), exception) for text in ERRORS[kind])
