"""Real loops, and branches or steps that do not count."""

import warnings

import numpy as np
import pytest

from arrayshim import array_namespace, extra, to_numpy, wrap, wrapped
from arrayshim.transforms import cond, grad, jit, scan, vmap, while_loop

pytestmark = [
    pytest.mark.usefixtures("without_inductor"),
    pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask"),
]
compiling = pytest.mark.library("torch", "jax", "tensorflow", "mlx")
AROUND = {"eager": lambda f: f, "jit": jit}
eager_and_compiled = pytest.mark.parametrize("around", AROUND.values(), ids=AROUND)


@pytest.fixture
def w(backend):
    return lambda values, dtype="float32": wrap(backend.array(np.array(values, dtype)))


def listed(*arrays):
    return [to_numpy(x).tolist() for x in arrays]


def decayed(rate, xs, seen=None):
    def step(total, x):
        if seen is not None:
            seen.append(1)
        return total * rate + x, total

    end, ys = scan(step, xs[0] * 0, xs)
    return end + array_namespace(ys).sum(ys)


@compiling
def test_a_step_is_traced_as_often_at_any_length(w):
    counts = []
    for length in (64, 128):
        seen = []
        found = jit(lambda rate, xs: decayed(rate, xs, seen))(w(0.5), w([1] * length))  # noqa: B023
        assert listed(found) == [pytest.approx(2 * length - 2)]
        counts.append(len(seen))
    assert counts[0] == counts[1] < 20


@compiling
def test_a_compiled_while_loop_needs_no_bound(w):
    counted = jit(lambda x, by: while_loop(lambda s: s < 300, lambda s: s + by, x))
    assert listed(counted(w(0), w(1)), counted(w(0), w(7)), counted(w(400), w(1))) == [
        300,
        301,
        400,
    ]
    assert listed(vmap(counted)(w([0, 290, 400]), w([100, 7, 1]))) == [[300, 304, 400]]
    assert listed(jit(vmap(counted))(w([0, 290, 400]), w([100, 7, 1]))) == [[300, 304, 400]]


@pytest.mark.library("torch", "jax", "tensorflow")
def test_nested_loops_are_mapped_and_differentiated(w):
    def nested(rate):
        def outer(total, _):
            grown = while_loop(lambda x: x < 2, lambda x: x * rate, total, max_steps=40)
            return grown / 2 + scan(lambda c, _: (c * rate / 2, None), rate, length=3)[0] / 9, None

        return scan(outer, rate * 0 + 1, length=3)[0]

    rates = [1.3, 1.9]
    expected = [listed(grad(nested)(w(rate)))[0] for rate in rates]
    assert listed(jit(vmap(grad(nested)))(w(rates))) == [pytest.approx(expected, rel=1e-4)]


@compiling
def test_a_name_that_changes_after_a_loop_does_not_change_its_gradient(w):
    def f(x):
        scale = x * 2
        end = scan(lambda c, _: (c * scale, None), x, length=2)[0]
        scale = x * 0
        return end + scale

    assert listed(jit(grad(f))(w(1))) == [12]


@eager_and_compiled
def test_a_reversed_scan(w, around):
    found = around(lambda xs: scan(lambda c, x: (c * 2 + x, c), 0.0, xs, reverse=True))(
        w([1, 2, 3])
    )
    assert listed(*found) == [17, [8, 3, 0]]


@eager_and_compiled
def test_reaching_the_bound_warns(w, around):
    doubled = around(lambda x: while_loop(lambda s: s < 9, lambda s: s * 2, x, max_steps=3))
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        assert listed(doubled(w(2)), vmap(doubled)(w([2, 9]))) == [16, [16, 9]]
    for call in (lambda: doubled(w(1)), lambda: vmap(doubled)(w([9, 1]))[1]):
        with pytest.warns(RuntimeWarning, match="max_steps"):
            assert listed(call()) == [8]


@pytest.mark.library("numpy", "torch", "jax", "mlx")
def test_a_bad_value_in_a_loops_test_raises(w):
    walk = jit(lambda x, i: while_loop(lambda i: x[i] > 0, lambda i: i + 1, i))
    assert listed(walk(w([1, 1, 0]), w(0, "int32"))) == [2]
    with pytest.raises(IndexError):
        walk(w([1, 1, 1]), w(0, "int32"))


@eager_and_compiled
def test_a_branch_that_is_not_taken_raises_nothing(backend, w, around):
    xp, table = wrapped(backend.xp), w([1, 2, 3])

    def guarded(i, m):
        inverse = cond(xp.abs(xp.linalg.det(m)) > 1e-6, xp.linalg.inv, xp.zeros_like, m)
        return cond(i < 3, lambda: table[i], lambda: table[0] * 0) + inverse[0, 0]

    places, matrices = w([7, 1], "int32"), w([[[2, 0], [0, 4]], [[1, 2], [2, 4]]])
    assert listed(around(vmap(guarded))(places, matrices)) == [[0.5, 2]]
    assert listed(around(guarded)(places[0], matrices[1] * 1)) == [0]
    assert listed(around(vmap(guarded))(places * 0 + 7, matrices * 0)) == [[0, 0]]


def test_no_nan_reaches_an_array_that_an_object_holds(backend, w):
    class Model:
        def root(self):
            return wrapped(backend.xp).sqrt(self.weight)

    def loss(weight):
        model = Model()
        model.weight = weight
        return cond(weight > 0, model.root, lambda: model.weight * 2)

    assert listed(vmap(grad(loss))(w([-1, 4]))) == [[2, 0.25]]


@eager_and_compiled
def test_a_loop_of_no_trips_has_no_effect(backend, w, around):
    xp, calls = wrapped(backend.xp), w([0])

    def step(total, m):
        calls[0] += 1
        return total + extra.average(m[0], weights=m[1]), xp.linalg.inv(m)

    end, ys = around(lambda ms: scan(step, 1.0, ms))(w(np.zeros((0, 2, 2))))
    assert (listed(end, calls), ys.shape) == ([1, [0]], (0, 2, 2))


@eager_and_compiled
def test_a_step_may_write_into_what_it_has_captured(w, around):
    def f(xs):
        log = xs * 0

        def step(i, x):
            log[i] = x * 2
            x += 1
            return i + 1, None

        scan(step, 0, xs)
        return log

    xs = w([[1], [2]])
    assert listed(around(f)(xs), xs) == [[[2], [4]], [[1], [2]]]


def test_mapped_rows_may_be_written_into_new_and_into_captured_arrays(backend, w):
    xp, total = wrapped(backend.xp), w([0, 0])

    def padded(row):
        y = xp.zeros(3, dtype=row.dtype)
        tail = y[1:]
        y[:2] = row
        return tail

    assert listed(vmap(padded)(w([[1, 2], [3, 4]]))) == [[[2, 0], [4, 0]]]
    if backend.library not in ("mlx", "dask"):
        vmap(total.__iadd__)(w([[1, 2], [3, 4]]))
        assert listed(total) == [[4, 6]]


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_python_scalar_takes_the_dtype_that_it_meets(w, around, dtype):
    xs = w([0.5, 0.25], dtype)
    for start in (0, 0.1):
        total = around(lambda xs: scan(lambda c, x: (c + x, None), start, xs)[0])(xs)  # noqa: B023
        assert total.dtype == xs.dtype
        assert listed(total) == [np.dtype(dtype).type(start) + 0.5 + 0.25]


def test_nested_axes(w):
    def f(batch, pair):
        return {"sum": batch["x"] + batch["bias"] + pair[1], "same": pair[0]}

    mapped = vmap(f, in_axes=({"bias": None, "x": 1}, [0, None]), out_axes={"sum": 1, "same": 0})
    found = mapped({"x": w([[1, 2], [3, 4]]), "bias": w([10, 20])}, (w([5, 6]), 100))
    assert listed(found["sum"], found["same"]) == [[[111, 112], [123, 124]], [5, 6]]
    with pytest.raises(ValueError, match="in_axes"):
        mapped({"x": w([[1]])}, (w([5]), 1))


@pytest.mark.library("torch", "jax", "tensorflow", "mlx")
def test_a_traced_slice_bound_names_the_way_to_write_it(backend, w):
    xp, x, i = wrapped(backend.xp), w([1, 2, 3]), w(1, "int32")
    with pytest.raises(TypeError, match=r"xp\.take"):
        jit(lambda x, i: x[i : i + 2])(x, i)
    assert listed(jit(lambda x, i: xp.take(x, i + xp.arange(2), axis=0))(x, i)) == [[2, 3]]


def test_a_mapped_assignment_through_parted_index_arrays(backend):
    def assigned(x, value):
        y = x * 1
        y[[-1], :, np.array([[3]])] = value
        return y

    x, values = np.zeros((3, 2, 3, 4), "float32"), np.float32([[1], [2], [3]])
    found = vmap(assigned)(wrap(backend.array(x)), wrap(backend.array(values)))
    np.testing.assert_array_equal(to_numpy(found), [*map(assigned, x, values)])
