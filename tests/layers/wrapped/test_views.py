"""Views share writes with their base exactly where NumPy's do."""

import copy
import gc
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arrayshim import (
    AutoCastVariable,
    Spec,
    infer,
    move_to,
    narrow,
    to_numpy,
    unwrap,
    wrap,
    wrapped,
)
from arrayshim._layers.wrapped.paths import Index, Permutation, Reshape
from tests.harness.checks import outputs
from tests.harness.derivatives import differentiating, slope
from tests.harness.verdicts import assert_all_hold, evaluate, value_verdict
from tests.harness.wrapping import assert_holds


@pytest.fixture
def xp(backend):
    return wrapped(backend.xp)


@pytest.fixture
def make(backend):
    return lambda values: wrap(backend.array(values))


# `x` has 6 elements, `m` is 2 by 3, `z` is complex and `i` is a 0-d index.
PROGRAMS = [
    *["v = x[1:]; v[0] = 9; x", "v = x[1:]; x[2] = 9; v", "v = x[::-2]; v += 10; x"],
    *["m[0][1] = 9; m", "a, b = x[:4], x[2:]; a[3] = 9; b", "v = x[1:][::-1][1:3]; v *= 2; x"],
    *["v = xp.reshape(x, (3, 2)); v[1, :] = 9; x", "v = xp.reshape(m, (-1,)); m[1, 0] = 9; v"],
    *["m.T[0, 1] = 9; m", "m.mT[2, :] = 9; m", "xp.permute_dims(m, (1, 0))[0, 1] = 9; m"],
    *["xp.moveaxis(m, 0, -1)[2, 0] = 9; m", "xp.flip(m, axis=1)[0, 0] = 9; m"],
    *["xp.flip(m)[0, :] = x[:3]; m", "xp.expand_dims(x, axis=0)[0, 1] = 9; x"],
    *["xp.squeeze(m[:1, :], axis=0)[1] = 9; m", "xp.unstack(m, axis=1)[1][0] = 9; m"],
    *["rows = list(m); rows[1][0] = 9; m", "v = x[1:]; v[v > 3] = 0; x", "m[i][0] = 9; m"],
    *["v = x[1:]; v[xp.asarray([0, 2])] = 9; x", "x[1:] += x[:-1]; x", "v = x[...]; v += 1; x"],
    *["v = x[2, ...]; v[...] = 9; x", "v = x[None, 1:]; v[0, 0] = 9; x", "v = x[:0]; v += 1; x"],
    *["xp.real(z)[0] = 9; z", "xp.imag(z[::-1])[0] = 9; z", "xp.real(x)[0] = 9; x"],
    *["xp.asarray(x[1:])[0] = 9; x", "xp.astype(x[1:], x.dtype, copy=False)[0] = 9; x"],
    *["v = xp.broadcast_to(x, (2, 6)); x[0] = 9; v", "v = xp.linalg.diagonal(m); m += 1; v"],
    *["xp.broadcast_arrays(m, x[:3])[0][0, 0] = 9; m"],
    *["v = xp.broadcast_arrays(m, x[:3])[1]; x[0] = 9; v"],
    *["v = x[i, ...]; v += 1; x", "v = xp.reshape(x[1:2], ()); v[...] = 9; x"],
    *["s = xp.sum(x); s = xp.asarray(s); s[None][0] = 9; s", "v = m[i]; i -= 1; m += 1; v"],
    *["xp.asarray(x, device=x.device)[0] = 9; x", "xp.from_dlpack(x[1:])[0] = 9; x"],
    *["v = m[::-1]; v[:, 1:] *= 2; m", "v = x[1:]; v[:2] += v[:2]; x", "x[::-1] = x[::-1]; x"],
    *["v = m\nfor _ in range(9): v = xp.reshape(v[::-1, ::-1], (2, 3)).T.T\nv[0, 1] = 9; m"],
    *["v = z\nfor _ in range(9): v = xp.reshape(v[::-1], (2,))\nxp.imag(v)[0] = 9; z"],
    # NumPy copies in these.
    *["xp.reshape(m.T, (-1,))[0] = 9; m", "xp.reshape(x, (6,), copy=True)[0] = 9; x"],
    *["x[xp.asarray([0, 1])][0] = 9; x", "v = x[0]; x[0] = 9; v", "v = x[1:] + 0; v[0] = 9; x"],
    *["v = copy.copy(x[1:]); v[0] = 9; x", "v = xp.asarray(x[1:], copy=True); x[1] = 9; v"],
    *["v = x[::-1]; v[0], v[1] = v[1], v[0]; x", "v = xp.reshape(m[:, :2], (4,)); m += 1; v"],
]


def test_writes_go_both_ways(backend, xp, make):
    def verdict(text):
        def names(convert):
            x, z = np.arange(6, dtype="float32"), np.complex64([1 + 2j, 3 + 4j])
            data = {"x": x, "m": x.reshape(2, 3) + 10, "i": np.int64(1)}
            data |= {"z": z} if "z" in text else {}
            return {"copy": copy} | {name: convert(values) for name, values in data.items()}

        expected = evaluate(text, xp=np, **names(lambda values: values))
        given = names(lambda values: make(np.asarray(values)))
        return value_verdict(backend, text, lambda: evaluate(text, xp=xp, **given), expected)

    assert_all_hold(verdict(t) for t in PROGRAMS if "z" not in t or "complex64" in backend.dtypes)


def random_step(rng, shape):
    """The text of a view, or of a reshape that may have to copy."""
    order = tuple(rng.sample(range(len(shape)), len(shape)))
    parts = [rng.choice([":", ":", "1:", ":-1", "::-1", "::2", "-1" if n else ":"]) for n in shape]
    parts.insert(rng.randrange(len(parts) + 1), rng.choice(["None", "...", "..."]))
    count = int(np.prod(shape))
    first = rng.choice([n for n in range(1, count + 1) if count % n == 0] or [1])
    return rng.choice(
        [
            *[f"v[{', '.join(parts)}]"] * 3,
            f"xp.permute_dims(v, {order})",
            f"xp.reshape(v, {(first, count // first)})",
            f"xp.reshape(v, {tuple(shape[axis] for axis in order)})",
        ]
    )


def test_random_chains_of_views(backend, xp, make, long):
    rng = random.Random(0)
    for _ in range(3 if backend.slow and not long else 60):
        values = np.arange(48, dtype="int32").reshape(4, 2, 6)
        pairs = [(values, make(values.copy()))]
        for _ in range(5):
            theirs, ours = rng.choice(pairs[-2:])
            text = random_step(rng, theirs.shape)
            if isinstance(view := evaluate(text, xp=np, v=theirs), np.ndarray):
                # The order of a copy in memory is NumPy's own choice.
                view = view if np.shares_memory(view, theirs) else view.copy()
                pairs.append((view, evaluate(text, xp=xp, v=ours)))
        for mark in (100, 200):
            theirs, ours = rng.choice(pairs)
            theirs += mark
            ours += mark
        for theirs, ours in pairs:
            assert_holds(backend, ours, theirs)


def test_a_reshape_is_a_view_just_where_numpy_makes_one():
    rng, values = random.Random(1), np.zeros((4, 6, 2, 3), "int8")
    for _ in range(2000):
        key = tuple(slice(None, None, rng.choice([1, 1, 2, -1])) for _ in range(4))
        order = rng.choice([(0, 1, 2, 3), rng.sample(range(4), 4)])
        view = values[key].transpose(order)
        first = rng.choice([n for n in range(1, view.size + 1) if view.size % n == 0])
        shape = (first, 1, view.size // first)
        source = Permutation(Index(None, values.shape, key), values[key].shape, order)
        shares = np.shares_memory(view.reshape(shape), values)
        assert Reshape(source, view.shape, shape).needs_copy != shares


def test_a_broadcast_view_takes_no_write(backend, xp, make):
    x = make(np.float32([1, 2]))
    with pytest.raises(ValueError, match="read-only"):
        xp.broadcast_to(x[::-1], (2, 2))[0, 0] = 5
    assert_holds(backend, x, [1, 2], "float32")


@pytest.mark.library("torch", "mlx")
def test_slicing_in_a_loop_builds_no_chain(backend, make):
    x = rest = make(np.zeros(300, "int32"))
    rest = rest[::-1]
    for _ in range(299):
        rest = rest[1:]
    rest[0] = 7
    assert len(rest._link.path.steps()) == 1
    assert to_numpy(x)[0] == 7


@pytest.mark.library("torch", "mlx", "jax", "tensorflow")
def test_a_loop_of_writes_to_views_holds_no_more_as_it_goes(backend, xp, make):
    m = view = make(np.zeros((2, 2), "float32"))

    def held_after(steps):
        """Objects of ours, since the bytes in a backend's caches vary from run to run."""
        nonlocal view
        for _ in range(steps):
            view = xp.reshape(view[::-1, ::-1], (2, 2))
            view[0] += 1
        gc.collect()
        return sum("arrayshim._layers" in str(type(x).__module__) for x in gc.get_objects())

    first, second = held_after(10), held_after(40)
    assert 0 < second <= first
    assert to_numpy(m).tolist() == [[25, 25], [25, 25]]


@pytest.mark.library("mlx")
def test_a_loop_of_writes_leaves_a_short_graph(backend, make):
    import io

    import mlx.core as mx

    m = make(np.zeros((2, 2), "float32"))
    for _ in range(2000):
        m[0][1] = 5
    mx.export_to_dot(drawing := io.StringIO(), unwrap(m))
    assert drawing.getvalue().count("SliceUpdate") <= 256


def test_threads_lose_no_write_through_views(backend, make):
    m = make(np.zeros((4, 6), "int32"))
    rows = list(m)

    def fill(i):
        with backend.settings():
            for j in range(6):
                m[i][j : j + 1] += j

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, range(4)))
    assert [to_numpy(row).tolist() for row in rows] == [list(range(6))] * 4


@pytest.mark.library("numpy", "torch", "mlx", "dask")
def test_a_view_sees_a_write_through_another_wrapper(backend):
    native = backend.array(np.float32([1, 2]))
    view = wrap(native)[::-1]
    wrap(native)[0] = 9
    assert to_numpy(view).tolist() == [2, 9]


def test_other_options_give_a_view(backend, make):
    x = make(np.float32([1, 2, 3]))
    wrap(x, like_numpy=True)[0] = 7
    wrapped(narrow(backend.xp)).asarray(x)[1] = 8
    AutoCastVariable(x)[2] = 9
    assert to_numpy(x).tolist() == [7, 8, 9]


@pytest.mark.library("jax")
def test_without_64_bits(backend):
    import jax

    with jax.enable_x64(False):
        x = wrap(jax.numpy.zeros((2, 2)))
        x[jax.numpy.argmax(jax.numpy.asarray([0, 1]))][0] = 5
        assert x.tolist() == [[0, 0], [5, 0]]


def test_a_total_that_is_converted_without_a_copy(backend):
    xp = wrapped(backend.xp)
    for convert in (xp.asarray, lambda x: xp.astype(x, x.dtype, copy=False)):
        total = xp.sum(xp.ones(3))
        convert(total)[...] = 5
        assert total.item() == 5


def test_a_read_only_view_refuses_even_itself(backend):
    xp = wrapped(backend.xp)
    corner = xp.squeeze(xp.linalg.diagonal(xp.ones((1, 3))), axis=0)
    with pytest.raises(ValueError, match="read-only"):
        corner[...] = corner
    with pytest.raises(ValueError, match="read-only"):
        corner[5] = 0


def program(x):
    x = wrap(x * 1)
    tail = x[::-1][:2]
    tail *= 3
    x[2] += 1
    return unwrap(x * tail[0])


def test_under_transforms(backend, transform):
    if transform in backend.shape_only_transforms or "vmap" in transform:
        pytest.skip("needs a transform of one array that gives values")
    run = backend.transforms[transform](lambda x: [program(x)])
    (result,) = outputs(run(backend.array(np.float32([1, 2, 3]))))
    assert backend.to_numpy(result).tolist() == [10, 60, 100]


@differentiating
def test_gradients_pass_through_a_view(backend):
    np.testing.assert_allclose(slope(backend, program, np.asarray([1.0, 2, 3])), [10, 30, 81])


@pytest.mark.library("jax")
def test_a_view_is_a_pytree_and_keeps_no_tracer(backend, make):
    import jax

    x = make(np.float32([1, 2, 3]))
    view = x[1:]
    x[1] = 5
    assert_holds(backend, jax.jit(lambda a: a + view)(view), [10, 6], "float32")
    assert_holds(backend, view, [5, 3], "float32")
    total = jax.lax.fori_loop(0, 2, lambda _, a: (a + a)[::-1], view)
    assert_holds(backend, total, [20, 12], "float32")


@pytest.mark.library("jax", "tensorflow")
def test_infer_leaves_no_trace_in_a_view(backend, xp, make):
    x = make(np.float32([1, 2, 3]))
    view = x[1:]
    infer(lambda a: view.__iadd__(a), Spec((2,), "float32"), xp=xp)
    assert (to_numpy(x).tolist(), to_numpy(view).tolist()) == ([1, 2, 3], [2, 3])


def test_a_view_stays_one_when_moved_and_pickles_as_its_values(backend, xp, make):
    x = make(np.float32([1, 2, 3]))
    move_to(x[::-1], xp)[0] = 9
    assert_holds(backend, x, [1, 2, 9], "float32")
    loaded = pickle.loads(pickle.dumps(x[1:]))
    loaded[:1][0] = 7
    assert loaded.__array_namespace__() is xp
    assert (to_numpy(loaded).tolist(), to_numpy(x).tolist()) == ([7, 9], [1, 2, 9])
