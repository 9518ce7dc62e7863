"""Copies, overlapping assignment, masks and indexed updates of wrapped arrays and variables."""

import copy
import functools

import numpy as np
import pytest

import arrayshim
from arrayshim import AutoCastVariable, autocast, move_to, narrow, to_numpy, unwrap, wrap, wrapped
from tests.harness.aliases import aligned, is_alias
from tests.harness.verdicts import assert_all_hold, evaluate, value_verdict
from tests.harness.wrapping import assert_holds, make

OPERATORS = ["+", "-", "*", "/", "//", "%", "**"]


@pytest.mark.parametrize("holder", [wrap, AutoCastVariable])
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copies_are_independent(backend, holder, duplicate):
    original = holder(backend.array(np.float32([1, 2])))
    twin = duplicate(original)
    assert type(twin) is type(original)
    twin[0] = 5
    original[1] = 7
    assert (to_numpy(original).tolist(), to_numpy(twin).tolist()) == ([1, 7], [5, 2])


def test_a_deep_copy_keeps_one_array_one(backend):
    x = make(backend, [1, 2], "float32")
    first, second = copy.deepcopy([x, x])
    assert first is second is not x


@pytest.mark.parametrize("layer", [wrapped, narrow])
def test_the_layers_copy_when_asked(backend, xp, layer):
    def verdict(text):
        values = np.arange(8, dtype="float32")
        x, host = backend.array(values), aligned(values)
        given = wrap(x) if layer is wrapped else x
        result = evaluate(f"xp.{text}", xp=layer(xp), x=given, host=host)
        return is_alias(backend, result, host if "host" in text else x) and f"{text} is an alias"

    texts = ["asarray(x, copy=True)", "asarray(host, copy=True)", "astype(x, x.dtype)"]
    assert_all_hold(map(verdict, [*texts, "reshape(x, (-1,), copy=True)"]))


def test_numpy_gets_a_copy_when_it_asks(backend):
    x = make(backend, [1, 2], "float32")
    np.array(x, copy=True)[0] = 9
    assert_holds(backend, x, [1, 2], "float32")


def test_writing_into_a_moved_array_leaves_an_immutable_source_alone(backend):
    x = backend.array(np.ones(64, "float32"))
    moved = move_to(x, arrayshim.array_namespace(np.ones(1)))
    if moved.flags.writeable and backend.library in ("jax", "tensorflow"):
        moved[...] = 7
    np.testing.assert_array_equal(backend.to_numpy(x), 1)


# `x` has 6 elements, `m` is 3 by 3, `i` is a permutation and `b` is a mask.
OVERLAPPING = [
    *["x[1:] = x[:-1]; x", "x[:-1] = x[1:]; x", "x[::-1] = x; x", "x[...] = x[::-1]; x"],
    *["x[::2] = x[:3]; x", "x[:3] = x[::2]; x", "x[4:0:-1] = x[:4]; x", "x[:] = x[2]; x"],
    *["x[x > 1] = x[::-1][:4]; x", "x[x > 1] = x[:4]; x", "x[x > 1] = x[3]; x"],
    *["x[i] = x[:3]; x", "x[i] = x[i][::-1]; x", "x[i] = x[1]; x", "x[None] = x[::-1]; x"],
    *["i[i] = 0; i", "i[i] = i; i", "i[i[0]] = 9; i", "b[b] = False; b", "b[b[::-1]] = False; b"],
    *["b[b[::-1], ...] = False; b", "i[i[::-1], ...] = i + 1; i"],
    *["m[...] = m.T; m", "m[:, 0] = m[0, :]; m", "m[1, :] = m[:, 0]; m", "m[:, :] = m[1, :]; m"],
    *["m[i, i] = m[0, :]; m", "m[m > 5] = m[:, 2]; m", "m[1:, ::-1] = m[:2, :]; m"],
    *["x[1:] += x[:-1]; x", "x += x[::-1]; x", "x -= x[1]; x", "x[i] += x[:3]; x"],
    *["m += m.T; m", "m *= m[1, :]; m", "m @= m; m", "x[x > 1] += x[:4]; x"],
    *["x[0], x[1] = x[1], x[0]; x", "m[0, 1], m[1, 0] = m[1, 0], m[0, 1]; m"],
    *["x[i[0]], x[i[1]] = x[i[1]], x[i[0]]; x", "x[i], x[i + 3] = x[i + 3], x[i]; x"],
    *["x[x < 3], x[x > 9] = x[x > 2], x[x > 9]; x", "first = x[0]; x[0] = 9; first"],
    *["x[-1], x[0] = x[0], x[-1]; x", "items = list(x); x[...] = 0; items[3]"],
]


def test_overlapping_assignment_reads_before_it_writes(backend, long):
    def verdict(text, dtype):
        def arrays(convert):
            data = {"x": np.arange(6, dtype=dtype), "m": np.arange(9, dtype=dtype).reshape(3, 3)}
            data |= {"i": np.asarray([2, 0, 1]), "b": np.asarray([True, True, False, True])}
            return {name: convert(values) for name, values in data.items()}

        expected = evaluate(text, **arrays(lambda values: values.view(Unshared)))
        compute = functools.partial(evaluate, text, **arrays(functools.partial(make, backend)))
        return value_verdict(backend, f"{text} [{dtype}]", compute, expected, or_raises=gap)

    class Unshared(np.ndarray):
        def __setitem__(self, key, value):
            super().__setitem__(copy.deepcopy(key), np.array(value))

    gap = NotImplementedError
    dtypes = ["float32", "int64", "uint16"] if long else ["float32"]
    texts = OVERLAPPING[:: 5 if backend.slow and not long else 1]
    assert_all_hold(verdict(text, dtype) for dtype in dtypes for text in texts)


@pytest.mark.library("cupy", "mlx", "numpy", "torch")
def test_a_native_array_is_updated_in_place_by_a_wrapped_one(backend):
    def verdict(operator, dtype):
        text = f"alias = x; alias {operator}= y; x"
        x, y = np.asarray([[6, 9], [3, 5]], dtype), np.asarray([[2, 3], [1, 2]], dtype)
        compute = functools.partial(evaluate, text, x=backend.array(x), y=make(backend, y))
        expected = evaluate(text, x=x.copy(), y=y)
        return value_verdict(backend, f"{text} [{dtype}]", compute, expected, rtol=1e-6)

    pairs = [(operator, "float32") for operator in OPERATORS]
    pairs += [(operator, "int32") for operator in ("+", "&", "|", "^", "<<", ">>")]
    assert_all_hold(verdict(*pair) for pair in pairs)


@pytest.mark.library("numpy")
def test_masked_arrays_keep_their_mask_or_raise(xp):
    def verdict(text, dtype):
        x = np.ma.array([1, 2, 300], mask=[0, 0, 1], dtype=dtype)
        names = {"wrap": wrap, "wrapped": wrapped, "narrow": narrow, "move_to": move_to}
        names |= {"copy": copy, "x": x, "xp": xp, "first": np.asarray([True, False, False])}
        try:
            mask = np.ma.getmaskarray(unwrap(evaluate(text, **names))).tolist()
        except TypeError:
            return None
        return None if mask == [False, False, True] else f"{text} [{dtype}] has the mask {mask}"

    texts = [
        *[f"wrap(x)[{key}] = 0; x" for key in ("first", "0", ":1", "np.asarray([0])")],
        *["wrap(x)[first] = wrap(np.zeros(1, x.dtype)); x", "y = wrap(x); y += 1; y"],
        *["y = wrap(x); y[first] += 1; y", "wrap(x) + 1", "-wrap(x)", "wrap(x)[:]", "wrap(x) > 1"],
        *["wrap(x)[np.arange(3)]", "copy.copy(wrap(x))", "copy.deepcopy(wrap(x))"],
        *["move_to(x, xp)", "move_to(x, narrow(xp))", "move_to(x, wrapped(xp))"],
        *["move_to(wrap(x), wrapped(narrow(xp)))", "narrow(xp).add(x, 1)", "wrapped(xp).abs(x)"],
    ]
    assert_all_hold(verdict(text, dtype) for text in texts for dtype in ("float32", "int64"))


def test_moving_a_masked_array_does_not_reveal_what_it_hides(backend, xp):
    x = np.ma.array(np.float32([1, 2, 300]), mask=[0, 0, 1])
    for target in (xp, narrow(xp), wrapped(xp)):
        try:
            moved = unwrap(move_to(x, target))
        except TypeError:
            continue
        assert np.ma.is_masked(moved.compute() if backend.library == "dask" else moved), target


def test_an_indexed_update_of_a_variable_keeps_the_stored_precision(backend, long):
    def verdict(key, update, half):
        start = np.float32([1.0001, 1e5, 3.0003])
        text = f"w[{key}] {update}; w"
        keys = {"mask": np.asarray([True, True, False]), "i": np.asarray([1, 0])}

        def compute():
            w = AutoCastVariable(backend.array(start))
            with autocast(half):
                evaluate(text, w=w, **{name: make(backend, x) for name, x in keys.items()})
            return to_numpy(w)

        expected = evaluate(text, w=start.copy(), **keys)
        return value_verdict(backend, f"{text} under {half}", compute, expected, rtol=1e-6)

    updates = ["+= 1e-4", "= 1.0002", "-= 1e-4", "*= 1.0001", "/= 1.0001"][: None if long else 2]
    halves = ["float16", "bfloat16"][: 2 if long and backend.library != "ndonnx" else 1]
    keys = [":", "0", "mask", "i", "...", "::-1"][: 2 if backend.slow and not long else None]
    assert_all_hold(verdict(k, update, h) for k in keys for update in updates for h in halves)
