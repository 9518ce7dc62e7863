import asyncio
import contextlib
import copy
import functools
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arrayshim import (
    AutoCastVariable,
    GradientWarning,
    array_namespace,
    autocast,
    to_numpy,
    unwrap,
    wrap,
    wrapped,
)
from arrayshim.transforms import jit
from tests.harness.processes import run_python
from tests.harness.wrapping import assert_holds, make

SCATTERS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
}


def variable(backend, values):
    return AutoCastVariable(backend.array(np.asarray(values, "float32")))


def dtype_name(x):
    return to_numpy(x).dtype.name


def test_it_reads_as_the_scope_says(backend, xp):
    v = variable(backend, [1, 2])
    assert array_namespace(v) is wrapped(xp)

    def reads():
        results = [
            v + 1,
            2 * v,
            v * v,
            -v,
            v[0],
            wrapped(xp).sum(v),
            wrapped(xp).stack([v]),
            unwrap(v),
        ]
        assert v.dtype == xp.float32
        assert all(result.dtype == results[0].dtype for result in results)
        return results[0].dtype

    assert reads() == xp.float32
    with autocast("float16"):
        assert reads() == xp.float16
        for off in (None, "int32", xp.bool):
            with autocast(off):
                assert reads() == xp.float32
        with pytest.raises(KeyError), autocast(xp.float32):
            assert reads() == xp.float32
            raise KeyError
        assert reads() == xp.float16
    with autocast(xp.float16):
        assert reads() == xp.float16
    assert reads() == xp.float32


def test_scopes_are_per_thread():
    v, seen, scope = AutoCastVariable(np.ones(1, "float32")), [], autocast("float16")

    def other():
        seen.append(unwrap(v).dtype)
        with scope:
            seen.append(unwrap(v).dtype)

    with scope:
        thread = threading.Thread(target=other)
        thread.start()
        thread.join()
        seen.append(unwrap(v).dtype)
    assert seen == ["float32", "float16", "float16"]


def test_updates_act_on_the_stored_value(backend):
    v, small = variable(backend, [1, 1, 1]), np.float32(1e-4)
    expected = np.ones(3, "float32")
    with autocast("float16"):
        alias = v.assign_add(1e-4).assign_sub(make(backend, [0, 0, 3e-4], "float32"))
        v += variable(backend, [0, 1e-4, 0])
        v[0] = 1.0002
        v.scatter_add([1], 1e-4)
        other = variable(backend, [0, 0, 0]).assign(v)
        duplicate = copy.copy(v)
    expected += small
    expected[0], expected[1] = 1.0002, expected[1] + small + small
    expected[2] -= np.float32(3e-4)
    assert alias is v
    for result in (v, other, duplicate):
        assert_holds(backend, result, expected)


PARTS = {
    "w[0, 0] += 1e-4": [[1.0002, 2], [3.0003, 1e5]],
    "w[0, 0], w[1, 0] = w[1, 0], w[0, 0]": [[3.0003, 2], [1.0001, 1e5]],
    "w[0][1] = 5": [[1.0001, 5], [3.0003, 1e5]],
    "w.T[0] += 1e-4": [[1.0002, 2], [3.0004, 1e5]],
    "w.__array_namespace__().reshape(w, (4,))[3] = 1": [[1.0001, 2], [3.0003, 1]],
    "w[0] = [w[1, 1], w[1, 0]]": [[1e5, 3.0003], [3.0003, 1e5]],
    "w[0] += w[1]": [[4.0004, 100_002], [3.0003, 1e5]],
    "view = w[:]; w *= 2; w[:] = view": [[2.0002, 4], [6.0006, 2e5]],
    "row = w[0]; row[0] += 1e-4; w[1] = row": [[1.0002, 2], [1.0002, 2]],
    "whole = w[...]; whole += 1": [[2.0001, 3], [4.0003, 100_001]],
}


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("text", PARTS)
def test_parts_are_written_back_unrounded(backend, text):
    w = variable(backend, [[1.0001, 2], [3.0003, 1e5]])
    with autocast("float16"):
        exec(text, {"w": w})
    np.testing.assert_allclose(backend.to_numpy(unwrap(w)), PARTS[text], rtol=2e-7)


def test_a_variable_that_another_thread_changed_can_be_read(backend):
    w, step = variable(backend, [1, 2]), make(backend, [1, 1], "float32")

    def update():
        with backend.settings():
            w.assign(step).assign_add(step).scatter_mul([0], 3.0)
            w[1] = 5
            w.__isub__(step)

    thread = threading.Thread(target=update)
    thread.start()
    thread.join()
    assert_holds(backend, w, [5, 4], "float32")


@pytest.mark.parametrize("name", SCATTERS)
@settings(max_examples=4)
@given(indices=st.lists(st.integers(-3, 2), min_size=5, max_size=5))
@pytest.mark.sampled
def test_scatter(backend, name, indices):
    expected = np.arange(1, 7, dtype="float32").reshape(3, 2)
    updates = 2.0 ** np.arange(-4, 6, dtype="float32").reshape(5, 2)
    v = variable(backend, expected)
    with autocast("float16"):
        getattr(v, f"scatter_{name}")(make(backend, indices, "int8"), make(backend, updates))
    SCATTERS[name].at(expected, indices, updates)
    assert_holds(backend, v, expected)


def test_bad_input_changes_nothing(backend):
    with pytest.raises(TypeError, match="floating"):
        AutoCastVariable(backend.array(np.ones(2, "int32")))
    with pytest.raises(ValueError, match="flaot16"):
        autocast("flaot16")
    v, three = variable(backend, [1, 2]), make(backend, [1, 1, 1], "float32")
    for attempt in (v.assign, v.assign_add, v.assign_sub, lambda x: v.scatter_add([0], x)):
        for value in (three, three[:1, None]):
            with pytest.raises(ValueError, match="shape"):
                attempt(value)
    with pytest.raises(ValueError, match="shape"):
        v.assign(1.0)
    if backend.library != "dask":  # which raises when it computes
        with pytest.raises(IndexError, match="out of bounds"):
            v.scatter_add([0, 2], 1.0)
    assert_holds(backend, v, [1, 2], "float32")


def test_gradients_have_the_stored_dtype(backend):
    if backend.gradient is None:
        pytest.skip("no automatic differentiation")

    def loss(x):
        v = AutoCastVariable(x)
        with autocast("float16"):
            return unwrap(array_namespace(v).sum(v * v))

    (gradient,) = backend.gradient(loss, [backend.array(np.array([1, 3], "float32"))])
    np.testing.assert_array_equal(backend.to_numpy(gradient), np.float32([2, 6]), strict=True)


def test_a_scope_inside_a_transform(backend, transform):
    def function(x):
        v = AutoCastVariable(x)
        with autocast("float16"):
            inside = v * 2
        return [unwrap(inside), unwrap(v * 2)]

    results = backend.transforms[transform](function)(backend.array(np.ones((1, 2), "float32")))
    assert [backend.to_numpy(x).dtype.name for x in results] == ["float16", "float32"]


@pytest.mark.library("torch", "jax")
def test_a_scope_outside_retraces(backend, xp):
    compiler = backend.transforms["compile" if backend.library == "torch" else "jit"]
    double, v = compiler(lambda v: v * 2), variable(backend, [1])
    for name in (None, "float16", "bfloat16", None, "float16"):
        with autocast(name):
            assert double(v).dtype == getattr(xp, name or "float32")


@pytest.mark.library("jax")
def test_jax_imported_inside_a_scope(backend):
    code = """
        from arrayshim import AutoCastVariable, autocast, unwrap

        with autocast("float16"):
            import jax
            f = jax.jit(lambda x: unwrap(AutoCastVariable(x) * 2))
            print(f(jax.numpy.ones(1)).dtype, f(jax.numpy.ones(1)).dtype)
        print(f(jax.numpy.ones(1)).dtype)
    """
    assert run_python(code).split() == ["float16", "float16", "float32"]


@pytest.mark.library("torch")
def test_a_trainable_tensor_is_updated_in_place(backend):
    leaf = backend.array(np.ones(2, "float32")).requires_grad_()
    v = AutoCastVariable(leaf)
    with autocast("bfloat16"):
        unwrap(v * 3).sum().backward()
        v.assign_sub(leaf.grad)
        v[0] = 7.0
    assert leaf.tolist() == [7, -2] and leaf.is_leaf and leaf.requires_grad


def test_scopes_are_per_task(backend):
    v = variable(backend, [1])

    async def read(name):
        with autocast(name) if name else contextlib.nullcontext():
            await asyncio.sleep(0)
            first = dtype_name(v * 1)
            await asyncio.sleep(0)
            return first, dtype_name(v * 1)

    async def together():
        return await asyncio.gather(read("float16"), read(None), read("float32"))

    assert asyncio.run(together()) == [("float16",) * 2, ("float32",) * 2, ("float32",) * 2]
    assert dtype_name(v * 1) == "float32"


@pytest.mark.library("torch", "jax")
def test_tasks_share_no_trace(backend):
    v, x = variable(backend, [1]), backend.array(np.float16([1]))
    compiler = backend.transforms["compile" if backend.library == "torch" else "jit"]
    scaled = compiler(lambda x: unwrap(v * wrap(x)))

    async def read(name):
        with autocast(name) if name else contextlib.nullcontext():
            found = []
            for _ in range(2):
                await asyncio.sleep(0)
                found.append(dtype_name(scaled(x)))
            return found

    async def together():
        return await asyncio.gather(read("float16"), read(None))

    assert asyncio.run(together()) == [["float16"] * 2, ["float32"] * 2]


@pytest.mark.library("tensorflow")
@pytest.mark.parametrize("names", [(None, "float16"), ("float16", None)])
def test_a_stale_tf_function_raises(backend, names, tmp_path):
    import tensorflow as tf

    v, x = variable(backend, [1]), tf.constant(True)
    read = tf.function(lambda x: tf.cond(x, lambda: unwrap(+v), lambda: unwrap(-v)))
    with autocast(names[0]):
        assert dtype_name(read(x)) == dtype_name(read(x)) == (names[0] or "float32")
        (module := tf.Module()).read = read
        tf.saved_model.save(module, tmp_path)
    with autocast(names[1]), pytest.raises(RuntimeError, match="Enter the scope inside"):
        read(x)
    assert dtype_name(tf.saved_model.load(tmp_path).read(x)) == (names[0] or "float32")


@pytest.mark.library("mlx")
def test_a_scope_outside_mx_compile_raises(backend):
    import mlx.core as mx

    v = variable(backend, [1])
    with autocast("float16"):
        with pytest.raises(RuntimeError, match="Enter the scope inside"):
            mx.compile(lambda x: unwrap(v * x))(mx.ones(1))
        slope = mx.grad(lambda w: unwrap(AutoCastVariable(w) * 2)[0])(mx.ones(1))
    assert slope.tolist() == [2]


@pytest.mark.library("jax", "tensorflow", "mlx")
def test_our_jit_follows_the_scope(backend):
    v, x = variable(backend, [1]), backend.array(np.float32([1]))
    read = jit(lambda x: unwrap(+v))
    for name in (None, "float16", None):
        with autocast(name):
            assert dtype_name(read(x)) == (name or "float32")


def checkpointed_gradient(backend, outside, inside, **options):
    """The gradient in `x` of `x * w`, where `w` reads as 1 in a scope, and otherwise as 1.001."""
    from torch.utils.checkpoint import checkpoint

    w, x = variable(backend, [1.001]), backend.array(np.float32([1])).requires_grad_()

    def function(x):
        with autocast(inside) if inside else contextlib.nullcontext():
            return x * unwrap(w * 1).float()

    with autocast(outside):
        y = checkpoint(function, x, **options)
    y.backward()
    return x.grad.item()


@pytest.mark.library("torch")
@pytest.mark.parametrize("use_reentrant", [True, False])
def test_a_checkpoint_is_recomputed_in_its_scope_or_raises(backend, use_reentrant):
    gradient = functools.partial(checkpointed_gradient, backend, use_reentrant=use_reentrant)
    with pytest.raises(RuntimeError, match="Enter the scope inside"):
        gradient("bfloat16", None)
    assert gradient("bfloat16", "bfloat16") == gradient(None, "bfloat16") == 1
    assert gradient(None, None) == np.float32(1.001)
    if not use_reentrant:
        contexts = contextlib.nullcontext(), autocast("bfloat16")
        assert gradient("bfloat16", None, context_fn=lambda: contexts) == 1


@pytest.mark.library("torch", "jax", "tensorflow", "mlx")
def test_an_update_loses_no_gradient(backend):
    def loss(x):
        v = AutoCastVariable(x * 0)
        v.assign(wrap(x) * 2)[0] += wrap(x)[0]
        return unwrap(v[0])

    (gradient,) = backend.gradient(loss, [backend.array(np.float32([1]))])
    assert backend.to_numpy(gradient).tolist() == [3]


@pytest.mark.library("torch")
def test_a_trainable_tensor_refuses_a_recorded_value(backend):
    v, x = [backend.array(np.float32([1])).requires_grad_() for _ in range(2)]
    with pytest.raises(GradientWarning, match="stop_gradient"):
        AutoCastVariable(v).assign(x * 2)
    assert v.tolist() == [1]
