import asyncio
import collections
import dataclasses
import functools
import inspect
import pickle
from typing import NamedTuple

import numpy as np
import pytest

from arrayshim import Array, array_namespace, portable, unwrap, wrap

VALUES = np.array([[1, -2, 3], [-4, 5, 6]], "float32")
CLIPPED = np.array([[0, 0, 1], [36, 25, 0]], "float32")
GRADIENT = [[2, 0, 0], [0, 10, 12]]


@portable
def clipped(x, /, *, power=2):
    """A program that few backends' own arrays can run."""
    y = x[:, ::-1] ** power
    y[x[:, ::-1] < 0] = 0.0
    y[0, 0] = 0.0
    return y


@portable
def total(x):
    return array_namespace(x).sum(clipped(x))


@dataclasses.dataclass(frozen=True, slots=True)
class Fit:
    value: object
    steps: int = 3


class Pair(NamedTuple):
    first: object
    second: object


def test_native_arrays_go_in_and_come_out(backend):
    result = clipped(backend.array(VALUES), power=2)
    assert backend.is_native(result)
    np.testing.assert_array_equal(backend.to_numpy(result), CLIPPED, strict=True)


def test_inside_a_transform(backend, transform):
    (result,) = backend.transforms[transform](lambda x: [total(x)])(backend.array(VALUES))
    assert backend.is_native(result)
    assert transform in backend.shape_only_transforms or backend.to_numpy(result) == 62


def test_gradient(backend):
    if backend.gradient is None:
        pytest.skip("no automatic differentiation")
    (gradient,) = backend.gradient(total, [backend.array(VALUES)])
    assert backend.to_numpy(gradient).tolist() == GRADIENT


@pytest.mark.library("torch", "jax", "tensorflow", "mlx")
def test_the_function_itself_compiles(backend):
    compiled = next(iter(backend.compilers.values()))(clipped)
    np.testing.assert_array_equal(backend.to_numpy(compiled(backend.array(VALUES))), CLIPPED)


@pytest.mark.library("torch")
def test_torch_func(backend):
    import torch

    x = backend.array(VALUES)
    assert torch.func.vmap(torch.func.grad(total))(torch.stack([x, 0 * x]))[0].tolist() == GRADIENT


@pytest.mark.library("torch")
def test_many_functions_compile_whole(backend):
    import torch

    for n in range(12):  # PyTorch compiles one code object eight times at most
        function = portable(eval(f"lambda x, pair: {{'sum': x * {n} + pair[1]}}"))
        compiled = torch.compile(function, fullgraph=True, backend="eager")
        assert compiled(torch.ones(1), (0, torch.ones(1)))["sum"].tolist() == [n + 1]


@pytest.mark.library("torch")
def test_nested_containers_compile_whole(backend):
    import torch

    @portable
    def function(nest):
        ((x, (y,)), [[z]], named) = nest
        return ((x + y, (1,)), [[z * named["a"]["b"]]], {"a": {"b": x}})

    two = torch.full((1,), 2.0)
    nest = ((two, (two,)), [[two]], {"a": {"b": 3}})
    got = torch.compile(function, fullgraph=True, backend="eager")(nest)
    assert got == ((4, (1,)), [[6]], {"a": {"b": 2}})


def test_arguments_are_wrapped_inside_containers_and_keep_their_identity():
    @portable
    def look(x, nested, *, pair):
        assert type(x) is Array
        assert x is nested["a"][0] is pair.first
        assert type(pair) is Pair
        return "seen"

    assert look(VALUES, {"a": [VALUES]}, pair=Pair(VALUES, 1)) == "seen"


def test_a_container_without_arrays_is_passed_as_it_is():
    log = ["start"]
    portable(lambda x, log: log.append("end"))(VALUES, log)
    assert log == ["start", "end"]


def test_results_stay_wrapped_if_any_argument_was():
    assert type(portable(lambda x, y: x + y)(VALUES, wrap(VALUES))) is Array
    assert type(portable(lambda x, ys: x)(VALUES, [wrap(VALUES)])) is Array


def test_a_numpy_scalar_is_a_number_beside_an_array(backend):
    scale = portable(lambda x, factor: x * factor)
    assert backend.is_native(scale(backend.array(VALUES), np.float32(2)))
    assert portable(lambda x: array_namespace(x).sqrt(x))(np.float32(4)) == 2


@pytest.mark.parametrize("route", [unwrap, lambda made: portable(lambda: made)()])
def test_containers_keep_their_types(route):
    from scipy import optimize, stats

    x = wrap(VALUES)
    fit = route(Fit([x]))
    assert type(fit) is Fit
    assert fit.value[0] is VALUES
    for made in (
        collections.OrderedDict(x=x),
        collections.defaultdict(list, x=x),
        optimize.OptimizeResult(x=x),
    ):
        assert type(route(made)) is type(made)
        assert route(made)["x"] is VALUES
        assert made["x"] is x
    kind = type(stats.linregress([0.0, 1, 2], [0.0, 1, 3]))
    line = route(kind(x, 0, 0, 0, 0, intercept_stderr=x))
    assert type(line) is kind
    assert line.slope is line.intercept_stderr is VALUES


def test_methods_leave_self_alone():
    class Model(dict):
        @portable
        def fit(self, x):
            assert self["weights"] is VALUES
            self["seen"] = type(x)
            return self

        @portable
        @classmethod
        def doubled(cls, x):
            return x[::-1] * 2

        @staticmethod
        @portable
        def kind(x):
            return type(x)

    model = Model(weights=VALUES)
    assert model.fit(VALUES) is model
    assert model["seen"] is model.kind(VALUES) is Array
    np.testing.assert_array_equal(Model.doubled(VALUES), VALUES[::-1] * 2, strict=True)


def test_a_generator_yields_and_takes_native_arrays():
    @portable
    def rows(x):
        try:
            yield type((yield x[0]))
        except KeyError:
            return x

    assert inspect.isgeneratorfunction(rows)
    running = rows(VALUES)
    assert type(next(running)) is np.ndarray
    assert running.send(VALUES) is Array
    with pytest.raises(StopIteration) as stop:
        running.throw(KeyError())
    assert stop.value.value is VALUES


def test_a_coroutine_returns_native_arrays():
    @portable
    async def same(x):
        return x

    assert asyncio.run(same(VALUES)) is VALUES


def test_functions_get_native_arrays_and_other_callables_are_left_alone():
    class Model:
        def __call__(self, x):
            return x

        def method(self, x):
            return own(x)

    def own(x):
        assert type(x) is np.ndarray
        return x.sum(axis=0)

    apply = portable(lambda f, x: type(f(x)))
    for function in (own, Model().method, functools.partial(own), np.sum):
        assert apply(function, VALUES) is Array
    for other in (Model(), np.float32, np.dtype("float32")):
        assert portable(lambda f, x, other=other: f is other)(other, VALUES)
    assert portable(lambda f, x: f)(own, VALUES) is own


def test_it_looks_like_the_function_and_pickles():
    assert str(inspect.signature(clipped)) == "(x, /, *, power=2)"
    assert clipped.__doc__.startswith("A program")
    assert pickle.loads(pickle.dumps(clipped)) is clipped


@pytest.mark.parametrize("wrong", [Fit, 3, property(len)])
def test_it_decorates_only_functions(wrong):
    with pytest.raises(TypeError, match="function or a method"):
        portable(wrong)
