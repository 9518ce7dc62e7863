"""`jit(f)` means `f`: writes arrive, and no trace is stale."""

import gc
import math
import sys
import weakref

import numpy as np
import pytest

from arrayshim import extra, to_numpy, wrap
from arrayshim._transforms.watching import Watch
from arrayshim.transforms import cond, grad, jit, scan, vmap, while_loop

pytestmark = pytest.mark.usefixtures("without_inductor")
compiling = pytest.mark.library("torch", "jax", "tensorflow", "mlx")
anywhere = pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask")
RATE = 1.0


@pytest.fixture
def w(backend):
    return lambda values, dtype="float32": wrap(backend.array(np.array(values, dtype)))


def listed(*arrays):
    return [to_numpy(x).tolist() for x in arrays]


class Model:
    def __init__(self, weight):
        self.weight, self.rate = weight, 1.0

    @jit
    def apply(self, x):
        return x * self.weight * self.rate

    @jit
    def train(self, x):
        self.weight = self.weight + x


@anywhere
def test_a_write_into_an_argument_arrives(w, backend):
    traces = []

    @jit
    def fill(out, x):
        traces.append(1)
        out[0] += x[1]
        return out, x + 1

    base, x = w([[0, 0], [1, 1]]), w([2, 3])
    for _ in range(2):
        row = base[1]
        assert fill(row, x)[0] is row
    assert listed(base, x) == [[[0, 0], [7, 1]], [2, 3]]
    assert len(traces) == (2 if backend.library in ("numpy", "dask") else 1)


@pytest.mark.library("torch", "mlx")
def test_a_write_into_a_native_argument_arrives(backend):
    def fill(out):
        out[0] = 5

    x = backend.array(np.zeros(2, "float32"))
    jit(fill)(x)
    assert listed(x) == [[5, 0]]


@anywhere
def test_arguments_that_share_elements(w):
    @jit
    def shift(a, b):
        a += 1
        return b * 1

    x = w([0, 0])
    assert listed(shift(w([0, 0]), x), shift(x, x), shift(x, x[::-1]), x) == [
        [0, 0],
        [1, 1],
        [2, 2],
        [2, 2],
    ]


@compiling
def test_an_objects_arrays_are_inputs(w):
    traces = []
    apply = jit(lambda model, x: traces.append(1) or x * model.inner["a"].weight)
    for weight in 2, 3:
        outer = Model(None)
        outer.inner = {"a": Model(w([weight]))}
        assert listed(apply(outer, w([1]))) == [[weight]]
    assert len(traces) == 1


@anywhere
def test_attributes_change_outside_and_inside(w):
    model, x = Model(w([2])), w([1])
    first = model.apply(x)
    model.rate = 10.0
    model.train(x)
    model.train(x)
    assert listed(first, model.apply(x)) == [[2], [40]]
    watcher = weakref.ref(model)
    del model
    gc.collect()
    assert watcher() is None


@anywhere
def test_what_is_captured_may_change(w, monkeypatch):
    model, scale, table, offset = Model(1.0), w([1]), {"a": [1.0]}, 0.0

    def helper(x):
        return x * RATE * table["a"][0]

    f, x = jit(lambda x: helper(x) * scale * model.rate + offset), w([1])
    found = [f(x)]
    scale[0] = 2
    found.append(f(x))
    monkeypatch.setattr(sys.modules[__name__], "RATE", 3.0)
    found.append(f(x))
    table["a"][0] = 5.0
    found.append(f(x))
    model.rate = 7.0
    found.append(f(x))
    offset = 1.0
    assert listed(*found, f(x)) == [[1], [2], [6], [30], [210], [211]]


@compiling
def test_objects_among_the_results(w):
    make = jit(lambda x: (Model(x + 1), Model("constant")))
    for number in 1, 2:
        first, second = make(w([number]))
        assert (listed(first.weight), second.weight) == ([[number + 1]], "constant")


@compiling
def test_an_attribute_that_is_not_read_costs_no_trace(w):
    traces, model = [], Model(2.0)
    f = jit(lambda x: traces.append(1) or x * model.weight)
    for model.steps in range(3):
        f(w([1]))
    assert len(traces) == 1


@anywhere
def test_a_write_into_what_is_captured_arrives(w):
    total, log = w([0]), []

    @jit
    def add(x):
        total[...] += x
        log.append(x * 2)

    for step in 1, 2:
        add(w([step]))
    assert listed(total, *log) == [[3], [2], [4]]


@compiling
def test_static_arguments_that_look_alike(w):
    class Batch(dict):
        pass

    traces, x = [], w([1])
    f = jit(lambda x, s: traces.append(1) or 1 / (x * s))
    assert listed(f(x, np.float32(0.0)), f(x, np.float32(-0.0))) == [[math.inf], [-math.inf]]
    f(x, float("nan")), f(x, float("nan"))
    assert len(traces) == 3
    batches = Batch(x=x), Batch(x=x)
    batches[0].weight, batches[1].weight = w([2]), w([5])
    assert listed(*map(jit(lambda batch: batch["x"] * batch.weight), batches)) == [[2], [5]]


@compiling
def test_results_share_no_memory(w):
    x = w([1, 2])
    results = [*jit(lambda x: (x / 1.0, x / 1.0))(x), *grad(lambda p: (p[0] + p[1])[0])([x, x])]
    results.append(grad(lambda x: x.__array_namespace__().sum(x))(x))
    for place, result in enumerate(results):
        result[0] = place
    assert listed(x, *results) == [[1, 2], [0, 2], [1, 2], [2, 0], [3, 0], [4, 1]]


@anywhere
def test_a_loops_state_and_a_maps_rows_are_their_own(w):
    def step(previous, x):
        previous += x
        return x, previous

    xs = w([[1], [2], [3]])
    assert listed(scan(step, w([0]), xs)[1], xs) == [[[1], [3], [5]], [[1], [2], [3]]]
    twice = vmap(lambda row: [row[[0, 1]]] * 2)(w([[1, 2], [3, 4]]))
    assert listed(*twice) == [[[1, 2], [3, 4]]] * 2


@anywhere
def test_a_mapped_index_assigns_columns(w):
    def assign(x, places, values):
        y = x * 2
        y[:, places] = values
        return y

    got = vmap(assign)(w(np.zeros((1, 2, 3))), w([[2, 0]], "int64"), w([[[1, 2], [3, 4]]]))
    assert listed(got) == [[[[2, 0, 1], [4, 0, 3]]]]


@pytest.mark.library("jax", "tensorflow")
def test_a_bound_too_large_to_count_to(w):
    count = jit(lambda x: while_loop(lambda s: s < 5, lambda s: s + 1, x, max_steps=sys.maxsize))
    assert listed(count(w(0))) == [5]


def _in_a_branch(f):
    return lambda x, i: cond(x[0] < 5, f, lambda x, i: x, x, i)


def _in_a_loop(f):
    return lambda x, i: while_loop(lambda s: s[0] < 1, lambda s: f(s, i) + 1, x, max_steps=2)


def _in_a_scan(f):
    return lambda x, i: scan(lambda s, _: (f(s, i), s), x, length=2)[0]


def _mapped(f):
    return lambda x, i: vmap(f, in_axes=(None, 0))(x, i[None])


@compiling
@pytest.mark.parametrize("around", [jit, _in_a_branch, _in_a_loop, _in_a_scan, _mapped, "grad"])
def test_a_bad_value_raises_under_our_transforms(backend, w, around):
    def update(x, places):
        return extra.at(x)[places].add(1.0)

    f = jit(grad(lambda x, i: update(x, i)[0]) if around == "grad" else around(update))
    f(w([0, 0]), w([1], "int32"))
    on_tensorflow = backend.library == "tensorflow"
    kind = sys.modules["tensorflow"].errors.InvalidArgumentError if on_tensorflow else IndexError
    with pytest.raises(kind, match="out of bounds"):
        f(w([0, 0]), w([7], "int32"))
    if around in (_in_a_branch, _in_a_loop):  # where it is not reached
        assert listed(f(w([9, 0]), w([7], "int32"))) == [[9, 0]]


@compiling
def test_a_branch_that_is_not_taken_does_not_write(w):
    def f(flag, x):
        y = x * 1

        def change():
            y[0] = 100.0
            return y

        return cond(flag, change, lambda: y)

    assert listed(*[jit(f)(w(flag, "bool"), w([1, 2])) for flag in (False, True)]) == [
        [1, 2],
        [100, 2],
    ]


@anywhere
def test_a_number_in_a_state_beside_float64(w):
    total, _ = scan(lambda total, x: (total + x, None), 0.1, w([0.2], "float64"))
    assert listed(total) == [0.1 + 0.2]


def test_watching_stops_at_the_globals_of_other_packages():
    scale = [2.0]

    def f(x):
        return pytest.approx(x), pytest.main, scale

    watch = Watch(f)
    assert len(watch.entries) < 20
    scale[0] = 3.0
    assert not watch.holds()
