"""On drawn inputs, each backend agrees with array-api-strict and with our NumPy namespace."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from arrayshim._functions import FUNCTIONS
from tests.harness.backends import discover
from tests.harness.checks import assert_no_faults, fault, reference
from tests.harness.samples import BY_PATH, accepted, case
from tests.harness.standard_promotions import PROMOTIONS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*degrees of freedom")

ELEMENTWISE = [f for f in FUNCTIONS if f.chapter == "elementwise"]
# Eighths add up exactly, so the order of a sum cannot matter. Zero has tables of its own.
EIGHTHS = st.integers(-24, 24).filter(bool).map(lambda n: n / 8)


def elements(dtype):
    if np.dtype(dtype).kind == "f":
        return EIGHTHS
    if np.dtype(dtype).kind == "c":
        return st.builds(complex, EIGHTHS, EIGHTHS)
    return hnp.from_dtype(np.dtype(dtype)).map(lambda value: value.item())


def shapes(min_dims=0, min_side=0):
    return hnp.array_shapes(min_dims=min_dims, max_dims=3, min_side=min_side, max_side=3)


def array(draw, dtype, shape, values=None):
    values = elements(dtype) if values is None else values
    return draw(hnp.arrays(dtype, shape, elements=values, fill=st.nothing()))


def function_and_array(draw, paths, shape):
    path = draw(st.sampled_from(paths.split()))
    return path, array(draw, draw(st.sampled_from(accepted(BY_PATH[path]))), shape)


def dtype_pair(draw, path):
    names = accepted(BY_PATH[path])
    return draw(st.sampled_from([pair for pair in PROMOTIONS if set(pair) <= set(names)]))


def one_axis(x):
    return st.integers(-x.ndim, x.ndim - 1)


def axes(x):
    return st.none() | hnp.valid_tuple_axes(x.ndim) | (one_axis(x) if x.ndim else st.nothing())


def unary(draw):
    paths = " ".join(f.path for f in ELEMENTWISE if f.operands == ("x",))
    path, x = function_and_array(draw, paths, shapes())
    return case(f"{path}(x)", x=x)


def binary(draw):
    path = draw(st.sampled_from([f.path for f in ELEMENTWISE if len(f.operands) == 2]))
    left, right = dtype_pair(draw, path)
    if path == "nextafter":  # the standard asks for one dtype
        right = left
    values = elements(right)
    if "int" in right and ("shift" in path or path == "pow"):
        values = st.integers(0, 7)
    elif "int" in right and path in ("floor_divide", "remainder"):
        values = values.filter(lambda n: n not in (0, -1))
    both = draw(hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0, max_side=3))
    x, y = array(draw, left, both.input_shapes[0]), array(draw, right, both.input_shapes[1], values)
    if left == right:
        x, y = draw(st.sampled_from([(x, y), (x, draw(values)), (draw(elements(left)), y)]))
    return case(f"{path}(x, y)", x=x, y=y)


def reduction(draw):
    paths = "all any count_nonzero max mean min prod std sum var argmax argmin linalg.vector_norm"
    path, x = function_and_array(draw, paths, shapes())
    if not x.size and path.endswith(("max", "min")):  # these have no identity
        x = array(draw, x.dtype, shapes(min_side=1))
    axis = draw(axes(x).filter(lambda axis: "arg" not in path or not isinstance(axis, tuple)))
    return case(f"{path}(x, axis=axis, keepdims=keep)", x=x, axis=axis, keep=draw(st.booleans()))


def along_an_axis(draw):
    options = {
        **dict.fromkeys(["argsort", "sort"], "descending=flag"),
        **dict.fromkeys(["cumulative_prod", "cumulative_sum"], "include_initial=flag"),
        "diff": "n=1 + flag",
    }
    path, x = function_and_array(draw, " ".join(options), shapes(min_dims=1))
    inputs = {"x": x, "axis": draw(one_axis(x)), "flag": draw(st.booleans())}
    return case(f"{path}(x, axis=axis, {options[path]})", **inputs)


def rearrangement(draw):
    texts = ["flip(x, axis=axes)", "roll(x, n, axis=axis)", "repeat(x, n % 3, axis=axis)"]
    texts += ["moveaxis(x, axis, 0)", "expand_dims(x, axis)", "take(x, indices, axis=axis)"]
    texts += ["unstack(x, axis=axis)", "unique_all(x)", "unique_values(x)", "nonzero(x)"]
    _, x = function_and_array(draw, "flip", shapes(min_dims=1, min_side=1))
    axis = draw(one_axis(x))
    indices = array(
        draw, "int64", st.integers(0, 4), st.integers(-x.shape[axis], x.shape[axis] - 1)
    )
    inputs = {"axis": axis, "axes": draw(axes(x)), "n": draw(st.integers(-5, 5))}
    return case(draw(st.sampled_from(texts)), x=x, indices=indices, **inputs)


def combination(draw):
    texts = ["concat([x, y], axis=axis)", "stack([x, y], axis=axis)", "where(mask, x, y)"]
    texts += ["vecdot(x, y)", "matmul(x[..., None, :], y[..., None])", "isin(x, y)"]
    text = draw(st.sampled_from([*texts, "tensordot(x, y, axes=([axis], [axis]))"]))
    shape = draw(shapes(min_dims=1))
    x, y = (array(draw, dtype, shape) for dtype in dtype_pair(draw, text.partition("(")[0]))
    return case(text, x=x, y=y, mask=array(draw, "bool", shape), axis=draw(one_axis(x)))


@pytest.mark.parametrize(
    "draw_case", [unary, binary, reduction, along_an_axis, rearrangement, combination]
)
@pytest.mark.sampled
def test_agreement(backend, draw_case):
    @settings(max_examples=10 if backend.slow else 100)
    @given(st.data())
    def agree(data):
        one = draw_case(data.draw)
        make_array = functools.partial(backend.array, data=data)
        assert_no_faults(
            fault(backend, one, expected, make_array=make_array)
            for expected in (reference(one), reference(one, discover()["numpy"]))
        )

    agree()
