"""A write reaches the array that it names, or raises."""

import asyncio
import dataclasses
import operator

import numpy as np
import pytest

from arrayshim import Array, is_writeable_array, portable, to_numpy, unwrap, wrap

IMMUTABLE = ("jax", "tensorflow")


def fresh(backend, values=(1, 2), dtype="float32"):
    return backend.array(np.array(values, dtype))


# Arguments of a portable function


@dataclasses.dataclass
class Box:
    x: object


def _plainly(x):
    x[0] = 5


def _generating(x):
    yield
    x[0] = 5


async def _awaited(x):
    x[0] = 5


WRITERS = {
    "assignment": portable(_plainly),
    "through a view": portable(lambda x: _plainly(x[:1])),
    "by keyword": lambda x: portable(_plainly)(x=x),
    "in a list": lambda x: portable(lambda xs: _plainly(xs[0]))([x]),
    "in a dataclass": lambda x: portable(lambda box: _plainly(box.x))(Box(x)),
    "beside a wrapped array": lambda x: portable(lambda x, _: _plainly(x))(x, wrap(np.ones(1))),
    "with another result": portable(lambda x: _plainly(x) or x + 1),
    "in a generator": lambda x: list(portable(_generating)(x)),
    "in a coroutine": lambda x: asyncio.run(portable(_awaited)(x)),
}


@pytest.mark.parametrize("way", WRITERS)
def test_a_write_into_an_argument(backend, way):
    x, held = fresh(backend), wrap(fresh(backend))
    if backend.library in IMMUTABLE:
        with pytest.raises(TypeError, match="wrote into an argument"):
            WRITERS[way](x)
    else:
        WRITERS[way](x)
        assert to_numpy(x).tolist() == [5, 2]
    WRITERS[way](held)
    assert to_numpy(held).tolist() == [5, 2]


def test_a_written_argument_may_be_returned(backend):
    result = portable(lambda x: {"box": Box(_plainly(x) or x)})(fresh(backend))
    assert to_numpy(result["box"].x).tolist() == [5, 2]


def test_a_numpy_scalar_is_a_number():
    assert portable(lambda x: operator.iadd(x, 1) * 2)(np.float64(1)) == 4


def test_a_change_to_a_container_reaches_the_caller(backend):
    @portable
    def step(state, history, box):
        state["w"] = state["w"] * 2
        del state["old"]
        state["inner"].append(state["w"] + 1)
        history.append(history[0] + 1)
        box.x = -box.x

    x = fresh(backend)
    inner, history, box = [x], [x], Box(x)
    state = {"w": x, "old": 1, "inner": inner}
    step(state, history, box)
    assert list(state) == ["w", "inner"] and state["inner"] is inner
    assert inner[0] is history[0] is x
    found = [state["w"], inner[1], history[1], box.x]
    assert all(map(backend.is_native, found))
    assert [to_numpy(y).tolist() for y in found] == [[2, 4], [3, 5], [2, 3], [-1, -2]]


@pytest.mark.library("torch")
def test_containers_under_torch_compile(backend):
    @portable
    def step(state, box):
        state["w"] = state["w"][::-1] + box.x

    state = {"w": fresh(backend)}
    backend.transforms["compile"](step)(state, Box(fresh(backend)))
    assert state["w"].tolist() == [3, 3]


# NumPy's view of an array


@pytest.mark.parametrize("like_numpy", [False, True])
@pytest.mark.parametrize("key", [..., slice(None, None, -1), slice(1)])
def test_a_write_through_numpy(backend, key, like_numpy):
    x = wrap(fresh(backend, [1, 1]), like_numpy=like_numpy)
    host = np.asarray(x if key is ... else x[key])
    if host.flags.writeable:
        host[...] = 5
        assert to_numpy(x)[0] == 5
    else:
        assert backend.library != "numpy"
    assert np.array(x[key]).flags.writeable


def test_what_is_read_only_says_so(backend):
    x = wrap(fresh(backend))
    wide = x.__array_namespace__().broadcast_to(x, (2, 2))
    assert is_writeable_array(x[::-1]) and not is_writeable_array(wide[0])


# A native array on the left

UPDATES = "iadd isub imul ifloordiv imod ipow iand ior ixor ilshift irshift itruediv"


@pytest.mark.library("numpy", "torch", "mlx")
@pytest.mark.parametrize("name", UPDATES.split())
def test_in_place_operators_of_a_native_array(backend, name):
    dtype = "float32" if name == "itruediv" else "int32"
    update, other = getattr(operator, name), np.array([1, 2], dtype)
    expected = update(np.array([12, 6], dtype), other)
    for spelt in (update, lambda x, y: getattr(x, f"__{name}__")(y)):
        x = fresh(backend, [12, 6], dtype)
        assert spelt(x, wrap(backend.array(other))) is x
        assert to_numpy(x).tolist() == expected.tolist()


@pytest.mark.library("numpy", "torch", "mlx")
@pytest.mark.parametrize("shape", [(), (2,)])
def test_no_operator_depends_on_its_spelling(backend, shape):
    x, y = fresh(backend, [1, 3], "int32"), wrap(backend.array(np.full(shape, 1.5, "float32")))
    assert to_numpy(x * y).tolist() == to_numpy(operator.mul(x, y)).tolist() == [1.5, 4.5]
    assert to_numpy(x < y).tolist() == to_numpy(operator.lt(x, y)).tolist() == [True, False]
    assert complex(y[...][(0,) * len(shape)]) == 1.5


def test_numpy_scalars_on_the_left(backend):
    x = wrap(fresh(backend))
    for result, expected in ((np.float32(2) * x, [2, 4]), (np.float32(1) < x, [False, True])):
        assert isinstance(result, Array) and to_numpy(result).tolist() == expected


def test_ufuncs_lose_no_write(backend):
    x = wrap(fresh(backend))
    assert np.negative(x).tolist() == [-1, -2] and np.add.reduce(x) == 3
    for write in (lambda: np.negative(np.ones(2), out=x), lambda: np.add.at(x, [0], 1)):
        with pytest.raises(TypeError):
            write()


@pytest.mark.library("numpy", "torch")
def test_a_wrapped_key_or_value_in_a_native_array(backend):
    x = fresh(backend, [1, 2, 3])
    x[wrap(fresh(backend, [0, 2], "int64"))] = wrap(fresh(backend, [7, 8]))
    assert unwrap(x).tolist() == [7, 2, 8]
